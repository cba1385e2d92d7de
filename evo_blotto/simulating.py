"""This module puts a toolbox's matches under a simulator, for a run, a match or a tournament."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from typing import Any

import numpy as np

from evo_blotto import parallel
from evo_blotto.core import progress
from evo_blotto.core.game import Game
from evo_blotto.core.individual import Genome, genomes
from evo_blotto.core.seeds import reseeded, seeded
from evo_blotto.core.simulation import Simulation, Tally
from evo_blotto.core.simulator import Simulator, Tried
from evo_blotto.core.toolbox import Toolbox, bare
from evo_blotto.engine import loop
from evo_blotto.games.own.from_deap import TO_LEARN
from evo_blotto.games.own.game import Plain
from evo_blotto.games.own.matches import Matches
from evo_blotto.games.own.objectives import own_evaluation
from evo_blotto.games.own.state import check_state
from evo_blotto.runs.plan import Plan
from evo_blotto.settings import InputError

#: These keywords of `evolve` fit `play` and `tournament` too.
OF_A_MATCH = ("repeatable", "timeout", "retries", "on_failure", "cache")
IGNORED_SEED = (
    "generate has drawn nothing from the generators that the run's seed reaches. Give its own "
    "generator another seed for each run, or give repeatable=False if that has none."
)


def simulator_for(keywords: dict[str, Any]) -> Simulator:
    """Take those keywords out of the ones that `play` or `tournament` was given."""
    return Simulator(Simulation(**{name: keywords.pop(name, None) for name in OF_A_MATCH}))


@contextmanager
def lent(game: Game, simulator: Simulator) -> Iterator[None]:
    """Play through the simulator within this block. A run may have the game before and after."""
    before = game.simulator
    game.use(simulator)
    try:
        with simulator.dispatcher.session():
            yield
    finally:
        if before:
            game.use(before)


@contextmanager
def session(toolbox: Toolbox, simulator: Simulator) -> Iterator[None]:
    """Within this block a run's matches pass the simulator, and go to its workers."""
    toolbox.game.use(simulator)
    toolbox.map = its_map = parallel.safe_map(toolbox.map)
    _set_variation_threads(toolbox, simulator.simulation)
    if isinstance(toolbox.game, Plain) and simulator.simulation.repeatable:
        check_state(toolbox.game.script)
        if toolbox.game.players.ignores_the_seed:
            print(IGNORED_SEED, file=sys.stderr)
    processes = parallel.local_processes()
    if processes and processes.were_asked_for:
        simulator.dispatcher.workers = processes.count
    if toolbox.game.simulator and simulator.simulation.is_by_match:
        is_foreign = bare(its_map) not in (parallel.spread, parallel.spread_python)
        simulator.dispatcher.map = its_map if is_foreign or parallel.workers() > 1 else None
        toolbox.map = map  # The simulator hands the matches out.
    try:
        with (
            simulator.dispatcher.session(),
            progress.shown() if toolbox.game.simulator else nullcontext(),
        ):
            yield
    finally:
        toolbox.map = its_map
        simulator.dispatcher.map = None


def _set_variation_threads(toolbox: Toolbox, simulation: Simulation) -> None:
    toolbox.variation_threads = simulation.variation_threads or 1
    if simulation.variation_threads is None:
        return
    if simulation.repeatable:
        raise InputError(
            "variation_threads needs repeatable=False, since threads draw numbers in no fixed order"
        )
    if "mutate" not in toolbox.method.breeding.uses:
        raise InputError("variation_threads would have no effect, since nothing calls mutate")


def after_a_trial(toolbox: Toolbox, plan: Plan, seed: int, given: list[list[Genome]]) -> Toolbox:
    """Return the toolbox for a run. Generation 0 starts early if its matches must show the game.

    If no seed would draw that generation again, `given` gets its genomes.
    """
    simulator = toolbox.game.simulator
    its_map = toolbox.map

    def play_first() -> None:
        assert simulator and plan.size
        if bare(toolbox.evaluate) is own_evaluation:  # Its matches don't pass the simulator.
            return
        progress.meter().start("generation 0")
        with reseeded(seed, 0):
            populations = loop.first_populations(toolbox, plan.size, given)
            if not simulator.simulation.repeatable:
                given[:] = [genomes(population).tolist() for population in populations]
            loop.evaluate(toolbox, populations)

    made = fitted(toolbox, play_first)
    made.map = its_map
    made.variation_threads = toolbox.variation_threads
    return made


def fitted(toolbox: Toolbox, play_first: Callable[[], object] | None = None) -> Toolbox:
    """Return a toolbox for the real form of `play`'s results, if this one only assumes that.

    `play_first` starts the work that is to be done. Its first batch is played, and is kept for when
    the work starts again. If there is none, a few test matches take its place.
    """
    matches = toolbox.game.script
    if not isinstance(matches, Matches) or not matches.refit:
        return toolbox
    simulator = matches.simulator
    simulator.is_on_trial = True
    toolbox.map = map  # The batch must be played through this process's simulator.
    try:
        if play_first:
            play_first()
        with seeded("test"):
            batch = matches.at_random(TO_LEARN if simulator.simulation.repeatable else 1)
        matches.played(batch)
    except Tried as tried:
        (results,) = tried.args
    finally:
        simulator.is_on_trial = False
    if np.isnan(results).all():
        raise Tally(len(results), len(results)).error(simulator.first_error)
    return matches.refit(results)
