"""Running evolution: the loop, observed by the measures, the run folder and the report."""

import inspect
import sys
from collections.abc import Callable, Mapping
from contextlib import nullcontext
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from deap import base, tools

from evo_blotto import games, parallel
from evo_blotto.core.limits import Extent
from evo_blotto.core.run_log import Generation
from evo_blotto.core.seeds import borrowed, seed_or_new, seeded
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.assembly import check_size_of_game
from evo_blotto.engine.menu import PARTS
from evo_blotto.numerics.compiling import interruptible
from evo_blotto.report.notebook_bar import in_notebook, notebook_bar
from evo_blotto.report.reported import ReportedRun
from evo_blotto.runs import folder, start
from evo_blotto.runs.claiming import claimed
from evo_blotto.runs.continuing import take_up
from evo_blotto.runs.files import Mark
from evo_blotto.runs.plan import Plan
from evo_blotto.runs.run import Run
from evo_blotto.runs.setup import Setup, describe, evaluation_of, register_again
from evo_blotto.runs.statistics import fields_of
from evo_blotto.settings import InputError, refuse_unknown

if TYPE_CHECKING:
    from evo_blotto.report.comparison import Comparison

Folder = str | PathLike[str]


def evolve(
    toolbox: base.Toolbox,
    size: int | None = None,
    generations: int | None = None,
    seed: int | None = None,
    out: Folder | None = None,
    *,
    report: bool = True,
    overwrite: bool = False,
    watch: Callable[[Run], None] | None = None,
    stats: Any = None,
    halloffame: Any = None,
    start_from: Any = None,
    enemy_start_from: Any = None,
    **plan: Any,
) -> ReportedRun:
    """Evolve a population with a game's toolbox, or with a plain DEAP toolbox that has a `play`.

    Other keywords are the settings of `Plan`, and for a plain toolbox those of `from_deap`.
    `stats` and `halloffame` are DEAP's.

    `start_from` is a list of genomes, or a run or run folder whose last population is taken.
    Random individuals fill the rest of generation 0. `enemy_start_from` is for a second side.

    Without `out` nothing is written. Where `out` holds the same run, that run is continued,
    unless `overwrite` asks for a new run in its place.
    `watch` is called with the run after each generation.
    """
    if overwrite and out is None:
        raise InputError("overwrite would have no effect without out")
    if not isinstance(toolbox, Toolbox):
        toolbox = runnable(toolbox, {name: plan.pop(name) for name in game_settings(plan)})
    path = None if out is None else Path(out)
    begun = path is not None and not overwrite and folder.begun(path)
    given = Plan.of({"size": size, "generations": generations, "seed": seed} | plan)
    sources = start.per_side(toolbox, _opened(start_from), _opened(enemy_start_from))
    wanted = _complete(toolbox, given, begun, sources)

    parallel.workers()  # Fails at once where SCOOP's workers would each start this run.
    toolbox.map = parallel.safe_map(toolbox.map)
    setup = describe(toolbox, wanted)
    if sources:
        setup["start_from"] = start.prepared(toolbox, sources, setup["size"])
    run = ReportedRun(toolbox.game, evaluation_of(toolbox, setup), setup, path)
    if (stats is not None or halloffame is not None) and toolbox.method.breeding.population:
        raise InputError("stats and halloffame need individuals, and this run has a grid")
    if stats is not None:
        setup["stats"] = fields_of(stats)
        run.stats = stats
    halls = _halls(halloffame, run.sides)

    def observe(run: Run) -> None:
        _update(halls, run, run.last)
        if show:
            show(*run.progress())
        if watch:
            watch(run)

    with (
        borrowed(),
        parallel.on_threads(wanted.threads),
        parallel.on_local_processes(wanted.workers),
        notebook_bar(transient=True) if in_notebook() else nullcontext() as show,
    ):
        if path is None:
            _run_to_the_end(run, toolbox, [], observe)
            return run
        with claimed(path, toolbox.game.view.keeps_lineage, overwrite, report):
            marks = take_up(run, toolbox, path)
            _catch_up(halls, run, toolbox)
            _run_to_the_end(run, toolbox, marks, observe)
            if report:
                from evo_blotto.report.run_page import write_report

                write_report(run, path)
    return run


def _opened(source: Any) -> Any:
    return load(source) if isinstance(source, str | PathLike) else source


def game_settings(keywords: dict[str, Any]) -> dict[str, Any]:
    """Those of `evolve`'s keywords that say how a plain toolbox is to be run."""
    ours = {*inspect.signature(evolve).parameters, *(each.name for each in Plan.declared())}
    return {name: value for name, value in keywords.items() if name not in ours}


def runnable(toolbox: Any, settings: dict[str, Any]) -> Toolbox:
    """A game's toolbox as it is, or one that is made from a plain DEAP toolbox."""
    if isinstance(toolbox, Toolbox):
        refuse_unknown(settings, [setting.name for setting in Plan.declared()])
        return toolbox
    if not isinstance(toolbox, base.Toolbox):
        raise InputError("evolve needs a toolbox, such as blotto.toolbox()")
    return games.package("plain").from_deap(toolbox, **settings)


def _halls(halloffame: Any, sides: int) -> list[Any]:
    """One for the first side, or in a list one for each."""
    if halloffame is None:
        return []
    halls = halloffame if isinstance(halloffame, list | tuple) else [halloffame]
    if len(halls) > sides or not all(isinstance(hall, tools.HallOfFame) for hall in halls):
        raise InputError(
            "halloffame must be DEAP's HallOfFame or ParetoFront, or one for each side"
        )
    return list(halls)


def _update(halls: list[Any], run: Run, generation: Generation) -> None:
    for hall, population in zip(halls, generation.populations):
        hall.update(run.as_the_users(population))


def _catch_up(halls: list[Any], run: Run, toolbox: Toolbox) -> None:
    """A folder doesn't hold the past populations that the halls must see, so breed them again."""
    if halls and run.last.number >= 0:
        print("Breeding the saved generations again for halloffame.", file=sys.stderr, flush=True)
        course = run.course(toolbox)
        for _ in range(run.last.number + 1):
            _update(halls, run, next(course))


def _run_to_the_end(
    run: Run, toolbox: Toolbox, marks: list[Mark], watch: Callable[[Run], None]
) -> None:
    """Breed and record the generations that the run lacks, and save them if it has a folder."""
    run.setup["seed"] = seed_or_new(run.setup["seed"])
    course = run.course(toolbox, run.last)
    writing = folder.Writer(run, toolbox, marks) if run.out else nullcontext()
    with writing as writer, interruptible():
        while not run.finished:
            run.record(toolbox, next(course))
            if writer:
                writer.append()
            watch(run)
    run.stats = None  # It may hold lambdas, which would keep the run from being pickled.


def resume(
    out: Folder, generations: int | None = None, toolbox: Any = None, **options: Any
) -> ReportedRun:
    """Finish the run in a folder, or extend it to that many generations.

    A run with a user's own functions needs its `toolbox`, and one with a scoring rule of the user's
    just that, as `scoring`. Other keywords are as for `evolve`.
    """
    setup = folder.read_setup(Path(out))
    folder.check_unedited(Path(out), setup)
    keywords: dict[str, Any] = {each.name: setup.get(each.name) for each in Plan.declared()}
    if toolbox is None:
        for part in _unknown_parts(setup):
            raise InputError(
                f"the {part} of {out}, {setup['method'][part]}, is not in the registry. "
                "To go on, run its script again"
            )
        given = {name: options.pop(name) for name in setup["rules"] if name in options}
        rules = setup["rules"] | {name: value for name, value in given.items() if value is not None}
        toolbox = _toolbox(setup | {"rules": rules})
        register_again(toolbox, setup)
    keywords |= _settings_for(toolbox, setup)
    keywords |= dict(zip(start.KEYWORDS, start.starts_in(setup)))
    if generations is not None:
        keywords["generations"] = generations
    keywords |= {name: value for name, value in options.items() if value is not None}
    return evolve(toolbox, out=out, **keywords)


def load(out: Folder, toolbox: Any = None, **settings: Any) -> ReportedRun:
    """Read a run folder as of its checkpoint, whatever operators made it.

    With the `toolbox` of a user's own game, the run can play, and has the user's own individuals.
    """
    setup = folder.read_setup(Path(out))
    folder.check_unedited(Path(out), setup)
    if toolbox is None:
        toolbox = _toolbox(setup)
    else:
        toolbox = runnable(toolbox, _settings_for(toolbox, setup) | settings)
        script = toolbox.game.script
        behaviour = script.behaviour() if script else None
        if toolbox.game.name != setup["game"] or behaviour != setup.get("behaviour"):
            raise InputError(f"{out} holds a run of another game than this toolbox's")
    run = ReportedRun(toolbox.game, evaluation_of(toolbox, setup), setup, Path(out))
    folder.restore(run, toolbox)
    if not run.last_champions:
        raise InputError(f"{out} holds no generation yet")
    return run


def compare(*runs: Run | Folder | Mapping[str, Run | Folder]) -> "Comparison":
    """Runs or run folders of one game, side by side. A dict of them gives each its label."""
    from evo_blotto.report.comparison import Comparison, labelled

    by_label = labelled(runs)
    return Comparison({label: _opened(run) for label, run in by_label.items()})


def _settings_for(toolbox: Any, setup: Setup) -> dict[str, Any]:
    """A plain toolbox has no settings of its own, so it gets those that its run had."""
    if isinstance(toolbox, Toolbox):
        return {}
    return setup["method"] | {name: setup["rules"].get(name) for name in ("name", "luck")}


def _toolbox(setup: Setup) -> Toolbox:
    game = games.package(setup["game"])
    settings = setup["method"]
    unknown = _unknown_parts(setup)
    if unknown:  # The run can be read all the same, with just the game's own settings.
        names = [setting.name for setting in game.MENU.settings]
        settings = {name: settings[name] for name in names if name in settings}
        if "evaluation" in unknown:
            settings["evaluation"] = "round-robin"
        else:
            settings["evaluation"] = setup["method"].get("evaluation")
    return game.toolbox(game.Rules.of(setup["rules"]), **settings)


def _unknown_parts(setup: Setup) -> list[str]:
    """Of the evaluation and the breeding, those that a script added to the registry."""
    menu = games.package(setup["game"]).MENU
    chosen = {part: setup["method"][part] for part in PARTS if part in setup["method"]}
    return [part for part, name in chosen.items() if name not in menu.all_schemes(part)]


def _complete(toolbox: Toolbox, plan: Plan, begun: bool, sources: list[Any]) -> Plan:
    """The plan with the game's usual values wherever the user gave none."""
    game = toolbox.game
    values = {name: toolbox.method.defaults[name] for name in ("size", "generations", "effort")}
    values["size"] = start.usual_size(sources, values["size"])
    values |= {name: value for name, value in plan.asdict().items() if value is not None}
    size = game.limits.checked_size(values["size"])
    values["size"] = size
    with seeded("sample"):
        check_size_of_game(toolbox)
    extent = Extent(size, values["generations"], plan.budget, begun, toolbox.replaced())
    game.limits.check_length(extent)
    measures = game.measuring or game.general_sum
    usual_gap = measures.measure_every(size) if measures else 10
    values.setdefault("measure_every", toolbox.method.defaults.get("measure_every", usual_gap))
    return Plan.of(values)
