"""The engine's loop calls these pieces for a turn on the grid: play, record and learn."""

import math
import reprlib
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.core.memory import count_played
from evo_blotto.core.run_log import Champion
from evo_blotto.core.seeds import draw_seed
from evo_blotto.core.toolbox import OperatorError, Toolbox, rules_of
from evo_blotto.games.dilemma import kernel
from evo_blotto.games.dilemma.genome import minimised, states
from evo_blotto.games.dilemma.grid import rounds
from evo_blotto.games.dilemma.grid.population import Grid, frozen
from evo_blotto.games.dilemma.grid.timeline import timeline_of
from evo_blotto.games.dilemma.rules import Rules
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError

#: A memory costs about 50 bytes while a turn is played and saved, so this is 2.5 GB.
MOST_MEMORIES = 50_000_000


class KernelRules(NamedTuple):
    """These are the rules and the strategies as the kernel reads them."""

    terms: kernel.Terms
    tables: Array
    #: None where all the machines are deterministic.
    thresholds: Array | None
    #: Whether each strategy has one state, and so nothing to remember.
    memoryless: Array


@lru_cache(maxsize=8)
def kernel_rules(rules: Rules) -> KernelRules:
    machines = [minimised(genome) for genome in rules.genomes]
    memoryless = np.array([len(states(machine)) == 1 for machine in machines])
    everyone = kernel.machines(machines)
    thresholds = None if everyone.deterministic else kernel.thresholds_of(everyone, rules.noise)
    return KernelRules(kernel.terms(rules), everyone.tables, thresholds, memoryless)


def play_turn(toolbox: Toolbox, grid: Grid) -> None:
    """Play the turn's rounds, and set every payout."""
    in_force = timeline_of(toolbox).in_force(grid.turn, toolbox)
    rules = rules_of(in_force, Rules)
    terms, tables, thresholds, memoryless = kernel_rules(rules)
    scores = np.zeros(len(grid), np.int64)
    played = 0
    defections = 0
    memories = _MemoryTable(rules, grid)
    for _ in range(rules.rounds):
        matched = _called(in_force, "match", grid)
        opponents = _numbers(
            toolbox, "match", matched, rows=len(grid), axes=2, limit=len(grid), kind=np.uint32
        )
        played += opponents.size
        if memoryless.all() and thresholds is None and not terms.noise:
            moves = tables[:, 0, kernel.MOVE].copy()
            defections += rounds.play_fixed_round(terms, moves, grid.strategies, opponents, scores)
        else:
            defections += memories.play_round(opponents, scores)
    memories.put_back()
    grid.payouts = frozen(scores / rules.unit)
    grid.cooperation = 1 - defections / (2 * played)
    grid.games = played // len(grid)
    grid.lowest_payoff = min(rules.payoffs)
    count_played(toolbox.memory, played)


class _MemoryTable:
    """It holds a grid's memories as a hash table for one turn. Play pauses while it grows."""

    def __init__(self, rules: Rules, grid: Grid) -> None:
        self.kernel_rules = kernel_rules(rules)
        self.grid = grid
        self.room = 0
        self.table: Array | None = None

    def play_round(self, opponents: Array, scores: Array) -> int:
        grid = self.grid
        needed = 2 * opponents.shape[1]
        player = 0
        defections = 0
        seed = draw_seed()
        while player < len(grid):
            if self.table is None or self.room < needed:
                self.table = self._larger_table(needed)
                self.room = len(self.table) // 2 - len(grid.memories)
            player, self.room, more = rounds.play_round(
                *self.kernel_rules,
                grid.strategies,
                opponents,
                player,
                self.table,
                self.room,
                seed,
                scores,
            )
            defections += more
        return defections

    def _larger_table(self, needed: int) -> Array:
        self.put_back()
        least_slots = 2.5 * (len(self.grid.memories) + needed) + 4096
        slots = 2 ** math.ceil(math.log2(least_slots))
        return rounds.hashed(self.grid.memories, slots)

    def put_back(self) -> None:
        if self.table is not None:
            self.grid.memories = rounds.listed(self.table)
            self.table = None
        if len(self.grid.memories) > MOST_MEMORIES:
            raise InputError(
                f"in turn {self.grid.turn + 1:,} the players came to remember over "
                f"{MOST_MEMORIES:,} opponents, which is the limit. "
                "Use a smaller grid, or let fewer strangers meet"
            )


def learn_and_mutate(toolbox: Toolbox, grid: Grid, mutation_rate: float = 0) -> Array:
    """Return everyone's next strategy, all from the same old grid. A mutant takes any strategy."""
    in_force = timeline_of(toolbox).in_force(grid.turn, toolbox)
    if in_force is not toolbox:
        return in_force.breed(grid)
    learned = _called(toolbox, "learn", grid)
    strategies = _strategies(toolbox, "learn", learned, len(grid), grid.names)
    if mutation_rate:
        mutants = np.random.random(len(grid)) < mutation_rate
        strategies = strategies.copy()
        strategies[mutants] = np.random.randint(len(grid.names), size=np.count_nonzero(mutants))
    return strategies


def admit(toolbox: Toolbox, strategies: Array, side: int, before: Grid | list[Any]) -> Grid:
    """Make a grid of whatever `population` or `breed` returned."""
    names = rules_of(toolbox, Rules).names
    timeline = timeline_of(toolbox)
    if isinstance(before, Grid):
        strategies = _strategies(toolbox, "breed", strategies, len(before), names)
        return before.followed_by(timeline.painted(before.turn + 1, strategies))
    players = math.isqrt(np.size(strategies)) ** 2
    strategies = _strategies(toolbox, "population", strategies, players, names)
    strategies = timeline.painted(0, strategies)
    return Grid(names, strategies, film=(strategies,))


def record(toolbox: Toolbox, grid: Grid) -> tuple[dict[str, Any], Champion]:
    """The champion is the best-paid player, and its id is its square."""
    counts, sums = grid.census()
    square = int(grid.payouts.argmax())
    best = float(grid.payouts[square])
    row = {
        "best": best,
        "mean": round(float(sums.sum()) / len(grid), 9),
        "cooperation": round(grid.cooperation, 6),
    }
    for name, count in zip(grid.names, counts.tolist()):
        row[name] = count
    for name, payout in zip(grid.names, sums.tolist()):
        row[f"{name}_payout"] = round(payout, 6)
    genome = rules_of(toolbox, Rules).genomes[grid.strategies[square]]
    return row, Champion(square, best, list(genome))


def _called(toolbox: Toolbox, alias: str, grid: Grid) -> Any:
    try:
        return getattr(toolbox, alias)(grid)
    except InputError:
        raise
    except Exception as error:
        raise OperatorError(toolbox, alias, f"failed: {type(error).__name__}: {error}") from error


def _strategies(
    toolbox: Toolbox, alias: str, returned: Any, players: int, names: list[str]
) -> Array:
    return _numbers(toolbox, alias, returned, rows=players, axes=1, limit=len(names), kind=np.uint8)


def _numbers(
    toolbox: Toolbox, alias: str, returned: Any, rows: int, axes: int, limit: int, kind: type
) -> Array:
    """Check what an operator returned, since the kernels index with it unchecked."""
    try:
        array = np.asarray(returned)
    except ValueError:  # Rows of unequal length.
        array = np.empty(0)
    has_shape = array.ndim == axes and len(array) == rows and array.size > 0
    if not has_shape or not _whole_and_below(array, limit):
        what = "a strategy" if axes == 1 else "an equally long row of opponents"
        raise OperatorError(
            toolbox,
            alias,
            f"must return {what} for each of the {rows:,} players, "
            f"as whole numbers from 0 to {limit - 1:,}. It returned {reprlib.repr(returned)}",
        )
    if array.flags.writeable:  # An operator may go on to write into an array that it keeps.
        return frozen(np.array(array, kind, order="C"))
    return frozen(np.asarray(array, kind, order="C"))


def _whole_and_below(array: Array, limit: int) -> bool:
    if array.dtype.kind not in "iub":  # Signed, unsigned or Boolean.
        return False
    if array.dtype.kind == "i" and array.min() < 0:
        return False
    return array.max() < limit
