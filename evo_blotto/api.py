"""Running evolution: the loop, observed by the measures, the run folder and the report."""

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
    path = None if out is None else Path(out)
    begun = path is not None and not overwrite and folder.begun(path)
    given = Plan.of({"size": size, "generations": generations, "seed": seed} | plan)
    wanted = _complete(toolbox, given, begun)

    parallel.workers()  # Fails at once where SCOOP's workers would each start this run.
    toolbox.map = parallel.safe_map(toolbox.map)
    setup = describe(toolbox, wanted)
    run = Run(toolbox.game, evaluation_of(toolbox, setup), setup, path)

    with borrowed(), parallel.on_threads(wanted.threads):
        if path is None:
            _run_to_the_end(run, toolbox, [], watch)
            return run
        with folder.claimed(path):
            if overwrite:
                folder.clear(path)
            marks = _continue(run, toolbox, path)
            _run_to_the_end(run, toolbox, marks, watch)
            if report:
                from evo_blotto.report.run_page import write_report

                write_report(run, path)
    return run


def _run_to_the_end(
    run: Run, toolbox: Toolbox, marks: list[Mark], watch: Callable[[Run], None] | None
) -> None:
    """Breed and record the generations that the run lacks, and save them if it has a folder."""
    run.setup["seed"] = seed_or_new(run.setup["seed"])
    course = loop.generations(toolbox, run.setup["size"], run.setup["seed"], run.last)
    writing = folder.Writer(run, toolbox, marks) if run.out else nullcontext()
    with writing as writer, interruptible():
        while not run.finished:
            run.record(toolbox, next(course))
            if writer:
                writer.append()
            if watch:
                watch(run)


def resume(out: Folder, generations: int | None = None, **options: Any) -> Run:
    """Finish the run in a folder, or extend it to that many generations.

    Other keywords are as for `evolve`.
    """
    setup = folder.read_setup(Path(out))
    folder.check_unedited(Path(out), setup)
    toolbox = _toolbox(setup)
    register_again(toolbox, setup)
    keywords: dict[str, Any] = {each.name: setup.get(each.name) for each in Plan.declared()}
    if generations is not None:
        keywords["generations"] = generations
    keywords |= {name: value for name, value in options.items() if value is not None}
    return evolve(toolbox, out=out, **keywords)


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
    usual_gap = game.measuring.measure_every(size) if game.measuring else 10
    values.setdefault("measure_every", usual_gap)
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
    changed = differences(old, run.setup)
    if changed:
        raise InputError(
            f"{out} holds another run: {'; '.join(changed[:3])}. "
            "Choose another folder, or overwrite this one with overwrite=True or --overwrite"
        )
    marks = folder.restore(run, toolbox)
    run.require(*folder.TABLES)
    _refuse_longer(run)
    with interruptible():
        warning = replay.check(run, toolbox)
    _announce(run, warning)
    return marks


def _refuse_longer(run: Run) -> None:
    """Refuse a saved run that has gone past the generations or the budget now asked for."""
    _, played = run.series("played")
    budget = run.setup["budget"]
    overspent = budget and (played[:-1] >= budget).any()
    if run.last.number > run.setup["generations"] or overspent:
        length = counted(run.last.number, "generation")
        raise InputError(f"{run.out} holds a longer run, of {length}, and a run is never cut short")


def _announce(run: Run, warning: str) -> None:
    """Say that a saved run was taken up, since the user may have expected a new one."""
    if run.finished:
        length = counted(run.last.number, "generation")
        news = f"Returned the saved run in {run.out}, which had already finished its {length}"
    else:
        news = f"Continued the saved run in {run.out} from generation {run.last.number:,}"
    if warning:
        news += f"; {warning}"
    print(f"{news}.", file=sys.stderr, flush=True)
