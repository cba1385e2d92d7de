"""These functions make, continue, open and compare runs."""

import inspect
import math
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evo_blotto import parallel, simulating, toolboxes
from evo_blotto.core.seeds import borrowed, seed_or_new, seeded
from evo_blotto.core.simulation import Simulation
from evo_blotto.core.simulator import Simulator
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.games.own.game_class import outline
from evo_blotto.parallel import stopping
from evo_blotto.report.run.result import Run
from evo_blotto.report.showing import in_notebook, notebook_bar
from evo_blotto.runs import continuing, folder, seals, start
from evo_blotto.runs.claiming import claimed
from evo_blotto.runs.defaults import completed
from evo_blotto.runs.plan import Plan
from evo_blotto.runs.run import Callback
from evo_blotto.runs.seals import FIGURES
from evo_blotto.runs.setup import describe, describe_objective, evaluation_of, register_again
from evo_blotto.runs.statistics import fields_of, halls_of, update_halls
from evo_blotto.settings import InputError

if TYPE_CHECKING:
    from evo_blotto.report.run.comparison import Comparison

Folder = str | PathLike[str]
#: The named parameters of `evolve` that say what a plain toolbox plays.
OF_THE_GAME = ("play", "players", "seats", "cooperative", "aggregate")


def evolve(
    toolbox: Any,
    size: int | None = None,
    generations: int | None = None,
    seed: int | None = None,
    out: Folder | None = None,
    *,
    play: Callable[..., Any] | None = None,
    players: int | None = None,
    seats: Sequence[int] | None = None,
    cooperative: bool | None = None,
    aggregate: str | None = None,
    budget: int | None = None,
    time_limit: float | None = None,
    until: Callable[[Run], Any] | None = None,
    start_from: Any = None,
    enemy_start_from: Any = None,
    objective: Callable[[Any], float] | None = None,
    measure_every: int | None = None,
    effort: int | None = None,
    stats: Any = None,
    halloffame: Any = None,
    watch: Callable[[Run], None] | None = None,
    report: bool = True,
    overwrite: bool = False,
    keep_populations: bool = False,
    threads: int | None = None,
    workers: int | None = None,
    repeatable: bool = True,
    timeout: float | None = None,
    retries: int = 0,
    on_failure: str = "stop",
    cache: bool = False,
    measure_budget: float | None = None,
    variation_threads: int | None = None,
    **settings: Any,
) -> Run:
    """Evolve a population, and return the run.

    Args:
        toolbox: A game's toolbox, a plain DEAP toolbox with a `play`, a list with such a toolbox
            for each population, or a `Game` of your own.
        size: The individuals in each population.
        generations: How many to breed after the random start.
        seed: The same seed gives the same run. It is drawn at random unless given.
        out: The run folder. Without it nothing is written. If it holds the same run, that goes on.
        play: For plain toolboxes, the game: a function of the players that returns what each earns.
        players: How many seats one population fills. It is two unless given.
        seats: The population in each seat, such as (0, 0, 0, 1), where some fill several.
        cooperative: Whether `play` returns one number, which all players share.
        aggregate: "mean", "best" or "worst": how an individual's matches become its fitness.
        budget: Also stop once evolution has played this many wars, battles, ticks or matches.
        time_limit: Also stop after this many seconds. Generations then have no end unless given.
        until: Also stop once this function of the run returns True.
        start_from: A list of genomes, or a run or run folder whose last population is taken.
            Random individuals fill the rest of generation 0.
        enemy_start_from: The same for a second side.
        objective: Your own yardstick, which the verdict then goes by: a function of an
            individual, of which more is better.
        measure_every: The generations between two measurements.
        effort: How hard to look for replies. 0 leaves exploitability out.
        stats: DEAP's `Statistics` or `MultiStatistics`, for more columns in the logbook.
        halloffame: DEAP's `HallOfFame` or `ParetoFront`, or a list with one for each side.
        watch: A function that is called with the run after each generation.
        report: Whether to write the report into `out`.
        overwrite: Start a new run in place of the one in `out`.
        keep_populations: Store every generation for `Run.population_at`, up to 500 MB in all.
        threads: The threads for compiled matches. It is all cores unless given.
        workers: The processes for Python code of your own, which else stays in your process.
        repeatable: False says that the code has luck or state that the seed doesn't reach.
        timeout: A match that takes more seconds has failed, and its processes are ended.
        retries: How often a failed match is tried again.
        on_failure: "stop", or "skip" to let a match that still fails count for nobody.
        cache: True says that the game has no luck, so that no match is played twice.
        measure_budget: The most calls of `play` beside evolution's, as a share of those.
        variation_threads: The calls of `mate` and `mutate` that run at once.
        **settings: For a plain toolbox or a `Game`, the method's settings, such as `algorithm`,
            `cxpb` and `mutpb`. A plain toolbox also takes `name`, `luck`, `opponents` and
            `enemy_opponents`.
    """
    started = time.monotonic()
    length = (size, generations, seed, budget, time_limit)
    given = Plan(*length, measure_every, effort, threads, workers, keep_populations)
    simulation = Simulation(
        repeatable, timeout, retries, on_failure, cache, measure_budget, variation_threads
    )
    if overwrite and out is None:
        raise InputError("overwrite would have no effect without out")
    if not all(each is None or callable(each) for each in (until, watch)):
        raise InputError("until and watch must be functions of the run")
    path = None if out is None else Path(out)
    saved_in = path if path and not overwrite and (path / folder.SETUP).is_file() else None
    seed = given.seed
    if seed is None:
        seed = seed_or_new(folder.read_setup(saved_in)["seed"] if saved_in else None)
    of_the_game = dict(zip(OF_THE_GAME, (play, players, seats, cooperative, aggregate)))
    settings |= {name: value for name, value in of_the_game.items() if value is not None}
    saved = folder.read_setup(saved_in) if saved_in and folder.begun(saved_in) else None
    simulator = Simulator(simulation)
    with seeded(seed, "toolbox"):  # A user's `generate` draws its first population here.
        toolbox = toolboxes.runnable(toolbox, settings, simulator, saved)
    sources = start.per_side(toolbox, _opened(start_from), _opened(enemy_start_from))
    plan = completed(toolbox, given, saved, sources)

    parallel.workers()  # Fails at once where SCOOP's workers would each start this run.
    starts = {"start_from": start.prepared(toolbox, sources, plan.size or 0)} if sources else {}
    deadline = math.inf if plan.time_limit is None else started + plan.time_limit
    halls = halls_of(halloffame, toolbox.game.sides)

    with ExitStack() as stack:
        stack.enter_context(borrowed())
        stack.enter_context(parallel.on_threads(plan.threads))
        stack.enter_context(parallel.on_local_processes(plan.workers))
        stack.enter_context(simulating.session(toolbox, simulator))
        first_genomes = start.starting_genomes(starts, toolbox.game)
        if (fitted := simulating.after_a_trial(toolbox, plan, seed, first_genomes)) is not toolbox:
            toolbox, plan = fitted, completed(fitted, given, saved, sources)

        setup = describe(toolbox, plan) | {"seed": seed, "dense_start": given.measure_every is None}
        setup |= simulation.given() | starts
        if toolboxes.is_a_users_class(toolbox.game.name):
            setup["outline"] = outline(toolbox.game)
        run = Run(toolbox.game, evaluation_of(toolbox, setup), setup, path)
        run.first_genomes = first_genomes
        _attach(run, toolbox, stats, halloffame, objective)
        callbacks: list[Callback] = []
        if halls:
            callbacks.append(lambda run: update_halls(halls, run.last))
        if watch:
            callbacks.append(watch)
        if in_notebook():
            show = stack.enter_context(notebook_bar(transient=True))
            callbacks.append(lambda run: show(*run.progress()))
        if path is None:
            run.make(toolbox, callbacks, until, deadline)
            return run
        advice = f"The run in {path} is saved, and can be resumed."
        stack.enter_context(stopping.saved_on_sigterm(advice))
        stack.enter_context(claimed(path, toolbox.game.view.keeps_lineage, overwrite, report))
        marks = continuing.continue_saved(run, toolbox, path, halls)
        saved_generation = run.last.number
        with folder.Writer(run, toolbox, marks) as writer:
            run.make(toolbox, [writer.append, *callbacks, stopping.stop_if_asked], until, deadline)
            writer.write_setup()  # A run that has ended early has fewer generations.
        _finish(run, path, report, is_as_saved=run.last.number == saved_generation)
    return run


def _attach(run: Run, toolbox: Toolbox, stats: Any, halloffame: Any, objective: Any) -> None:
    """Give the run what a script measures for itself."""
    needs_individuals = any(each is not None for each in (stats, halloffame, objective))
    if needs_individuals and toolbox.method.breeding.population:
        raise InputError("stats, halloffame and objective need individuals, and not a grid")
    if stats is not None:
        run.setup["stats"] = fields_of(stats)
        run.stats = stats
    if objective is not None:
        run.setup["objective"] = describe_objective(toolbox, objective)
        run.objective = objective


def _finish(run: Run, out: Path, report: bool, is_as_saved: bool) -> None:
    """Write the last measurements and the report."""
    # What needs the script can't be measured later, from the folder alone.
    needs_the_script = run.game.script or run.objective or "outline" in run.setup
    if report or needs_the_script:
        run.conclude()
    folder.save_conclusions(run)
    if report and not (is_as_saved and _has_its_report(out)):
        from evo_blotto.report.run.page import write_report

        write_report(run, out)


def _has_its_report(out: Path) -> bool:
    """Tell whether the report is there, and was written after all else of the run."""
    written = [out / name for name in (folder.SETUP, folder.CHECKPOINT, folder.FITNESS)]
    if not seals.is_ours(out / folder.REPORT, folder.RUN) or not (out / FIGURES).is_dir():
        return False
    if not all(path.exists() for path in written):
        return False
    latest = max(path.stat().st_mtime_ns for path in [*written, out / FIGURES])
    return latest <= (out / folder.REPORT).stat().st_mtime_ns


def _opened(source: Any) -> Any:
    return load(source) if isinstance(source, str | PathLike) else source


def game_settings(keywords: dict[str, Any]) -> dict[str, Any]:
    """Return those of `evolve`'s keywords that say how a plain toolbox is to be run."""
    ours = inspect.signature(evolve).parameters.keys() - set(OF_THE_GAME)
    return {name: value for name, value in keywords.items() if name not in ours}


def resume(out: Folder, generations: int | None = None, toolbox: Any = None, **options: Any) -> Run:
    """Finish the run in a folder, or extend it, also where a new machine keeps it from a check.

    Args:
        out: The run folder.
        generations: The generations that it is to have. With `time_limit`, they have no end
            unless given.
        toolbox: The toolbox, the list of them or the `Game`, if the run has functions of your own.
        **options: As for `evolve`, such as `play`. A Blotto run with a rule of your own needs its
            `scoring`.
    """
    path = Path(out)
    setup = folder.read_setup(path)
    folder.check_unedited(path, setup)
    keywords: dict[str, Any] = {each.name: setup.get(each.name) for each in Plan.declared()}
    keywords |= Simulation.among(setup).given()
    if toolbox is None:
        if toolboxes.is_a_users_class(setup["game"]):
            raise InputError(f"the game of {out} is in its script. Give resume its toolbox")
        for part in toolboxes.unknown_parts(setup):
            raise InputError(
                f"the {part} of {out}, {setup['method'][part]}, is not in the registry. "
                "To go on, run its script again"
            )
        given = {name: options.pop(name) for name in setup["rules"] if name in options}
        rules = setup["rules"] | {name: value for name, value in given.items() if value is not None}
        toolbox = toolboxes.from_setup(setup | {"rules": rules}, path)
        register_again(toolbox, setup)
    keywords |= toolboxes.settings_for(toolbox, setup)
    keywords["start_from"] = start.starts_in(setup) or None
    if setup.get("dense_start") and not folder.begun(path):
        keywords["measure_every"] = None
    if generations is not None or options.get("time_limit") is not None:
        keywords["generations"] = generations
    keywords |= {name: value for name, value in options.items() if value is not None}
    with continuing.asked_for():
        return evolve(toolbox, out=out, **keywords)


def load(out: Folder, toolbox: Any = None, **settings: Any) -> Run:
    """Read a run folder as of its checkpoint, whatever operators made it.

    Args:
        out: The run folder.
        toolbox: The toolbox or the `Game`, if the game is your own. With it the run can play, and
            has individuals of your own class.
        **settings: For a plain toolbox, what `evolve` was given beside it, such as `play`.
    """
    path = Path(out)
    setup = folder.read_setup(path)
    folder.check_unedited(path, setup)
    if toolbox is None:
        toolbox = toolboxes.from_setup(setup, path)
    else:
        toolbox = toolboxes.for_a_run(toolbox, settings, setup)
        game = toolbox.game
        has_other_rules = "outline" in setup and game.rules.asdict() != setup["rules"]
        if (
            game.name != setup["game"]
            or has_other_rules
            or continuing.plays_otherwise(toolbox, path)
        ):
            raise InputError(f"{out} holds a run of another game than this toolbox's")
    run = Run(toolbox.game, evaluation_of(toolbox, setup), setup, path)
    folder.restore(run, toolbox)
    if not run.last_champions:
        raise InputError(f"{out} holds no generation yet")
    return run


def compare(*runs: Run | Folder | Mapping[str, Run | Folder]) -> "Comparison":
    """Put runs of one game side by side.

    Args:
        *runs: Runs and run folders, or one dict that gives each its label.
    """
    from evo_blotto.report.run.comparison import Comparison, labelled

    by_label = labelled(runs)
    return Comparison({label: _opened(run) for label, run in by_label.items()})
