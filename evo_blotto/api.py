"""Running evolution: the loop, with the measures, the run folder and the report as its observers."""

import sys
from collections.abc import Callable
from contextlib import nullcontext
from os import PathLike
from pathlib import Path
from typing import Any

from evo_blotto import games, parallel
from evo_blotto.core.limits import Extent
from evo_blotto.core.seeds import borrowed, seed_or_new, seeded
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine import loop
from evo_blotto.engine.assembly import check_size_of_game
from evo_blotto.numerics.compiling import interruptible
from evo_blotto.runs import folder, replay
from evo_blotto.runs.files import Mark
from evo_blotto.runs.plan import Plan
from evo_blotto.runs.run import Run
from evo_blotto.runs.setup import Setup, describe, differences, evaluation_of, register_again
from evo_blotto.settings import InputError
from evo_blotto.wording import counted

Folder = str | PathLike[str]


def evolve(
    toolbox: Toolbox,
    size: int | None = None,
    generations: int | None = None,
    seed: int | None = None,
    out: Folder | None = None,
    *,
    report: bool = True,
    overwrite: bool = False,
    watch: Callable[[Run], None] | None = None,
    **plan: Any,
) -> Run:
    """Evolve a population with a game's toolbox. Other keywords are the settings of `Plan`.

    Without `out` nothing is written. Where `out` holds the same run, that run is continued,
    unless `overwrite` asks for a new run in its place.
    `watch` is called with the run after each generation.
    """
    if overwrite and out is None:
        raise InputError("overwrite would have no effect without out")
    begun = out is not None and not overwrite and folder.begun(Path(out))
    wanted = _complete(
        toolbox, Plan.of({"size": size, "generations": generations, "seed": seed} | plan), begun
    )
    parallel.workers()  # Fails at once where SCOOP's workers would each start this run.
    toolbox.map = parallel.safe_map(toolbox.map)
    setup = describe(toolbox, wanted)
    run = Run(
        toolbox.game, evaluation_of(toolbox, setup), setup, None if out is None else Path(out)
    )
    with (
        borrowed(),
        parallel.on_threads(wanted.threads),
        folder.claimed(run.out) if run.out else nullcontext(),
    ):
        if run.out and overwrite:
            folder.clear(run.out)
        marks = _continue(run, toolbox, run.out) if run.out else []
        run.setup["seed"] = seed_or_new(run.setup["seed"])
        course = loop.generations(toolbox, run.setup["size"], run.setup["seed"], run.last)
        with (
            folder.Writer(run, toolbox, marks) if run.out else nullcontext() as writer,
            interruptible(),
        ):
            while not run.finished:
                run.record(toolbox, next(course))
                if writer:
                    writer.append()
                if watch:
                    watch(run)
        if run.out and report:
            from evo_blotto.report.run_page import write_report

            write_report(run, run.out)
    return run


def resume(out: Folder, generations: int | None = None, **options: Any) -> Run:
    """Finish the run in a folder, or extend it to that many generations. Other keywords are as for `evolve`."""
    setup = folder.read_setup(Path(out))
    folder.check_unedited(Path(out), setup)
    toolbox = _toolbox(setup)
    register_again(toolbox, setup)
    plan: dict[str, Any] = {name: setup.get(name) for name, *_ in Plan.declared()}
    given: dict[str, Any] = {
        name: value
        for name, value in ({"generations": generations} | options).items()
        if value is not None
    }
    return evolve(toolbox, out=out, **plan | given)


def load(out: Folder) -> Run:
    """Read a run folder as of its checkpoint, whatever operators made it."""
    setup = folder.read_setup(Path(out))
    folder.check_unedited(Path(out), setup)
    toolbox = _toolbox(setup)
    run = Run(toolbox.game, evaluation_of(toolbox, setup), setup, Path(out))
    folder.restore(run, toolbox)
    if not run.last_champions:
        raise InputError(f"{out} holds no generation yet")
    return run


def _toolbox(setup: Setup) -> Toolbox:
    game = games.package(setup["game"])
    return game.toolbox(game.Rules.of(setup["rules"]), **setup["method"])


def _complete(toolbox: Toolbox, plan: Plan, begun: bool) -> Plan:
    """The plan with the game's usual values wherever the user gave none."""
    if not isinstance(toolbox, Toolbox):
        raise InputError("evolve needs a toolbox made by a game, such as blotto.toolbox()")
    game = toolbox.game
    values = {name: toolbox.method.defaults[name] for name in ("size", "generations", "effort")}
    values |= {name: value for name, value in plan.asdict().items() if value is not None}
    size = game.limits.checked_size(values["size"])
    values["size"] = size
    with seeded("sample"):
        check_size_of_game(toolbox)
    extent = Extent(size, values["generations"], plan.budget, begun, toolbox.replaced())
    game.limits.check_length(extent)
    values.setdefault("measure_every", game.measuring.measure_every(size) if game.measuring else 10)
    return Plan.of(values)


def _continue(run: Run, toolbox: Toolbox, out: Path) -> list[Mark]:
    """Take up what the folder holds, unless that is another run."""
    if not folder.begun(out):  # A run that failed before its first checkpoint has nothing to lose.
        if (out / folder.SETUP).exists():
            seed = folder.read_setup(out)["seed"]
            if run.setup["seed"] is None:
                run.setup["seed"] = seed
        return folder.restore(run, toolbox)

    old = folder.read_setup(out)
    folder.check_unedited(out, old)
    if run.setup["seed"] is None:
        run.setup["seed"] = old["seed"]
    run.setup["versions"] = old["versions"]
    if changed := differences(old, run.setup):
        raise InputError(
            f"{out} holds another run: {'; '.join(changed[:3])}. Choose another folder, or overwrite this one "
            "with overwrite=True or --overwrite"
        )
    marks = folder.restore(run, toolbox)
    run.require(*folder.TABLES)
    length = counted(run.last.number, "generation")
    played = run.series("played")[1]
    budget = run.setup["budget"]
    overspent = budget and (played[:-1] >= budget).any()
    if run.last.number > run.setup["generations"] or overspent:
        raise InputError(f"{out} holds a longer run, of {length}, and a run is never cut short")

    with interruptible():
        warning = replay.check(run, toolbox)
    if run.finished:
        news = f"Returned the saved run in {out}, which had already finished its {length}"
    else:
        news = f"Continued the saved run in {out} from generation {run.last.number:,}"
    print(f"{news}; {warning}." if warning else f"{news}.", file=sys.stderr, flush=True)
    return marks
