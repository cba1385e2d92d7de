"""A turn on the grid, as the pieces that the one loop calls: play, record, learn."""

import math
import reprlib
from functools import lru_cache
from typing import Any

import numpy as np

from evo_blotto.core.memory import count_played
from evo_blotto.core.run_log import Champion
from evo_blotto.core.seeds import draw_seed
from evo_blotto.core.toolbox import OperatorError, Toolbox, rules_of
from evo_blotto.games.dilemma import kernel
from evo_blotto.games.dilemma.grid import Grid, frozen
from evo_blotto.games.dilemma.rules import UNIT, Rules
from evo_blotto.games.dilemma.strategies import smallest
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError

#: A memory costs about 50 bytes while a turn is played and saved, so this is 2.5 GB.
MOST_MEMORIES = 50_000_000


@lru_cache(maxsize=8)
def cast(rules: Rules) -> tuple[kernel.Terms, Array, Array]:
    """The terms, each strategy's table, and which strategies have one state, and so nothing to remember."""
    machines = [smallest(genome) for genome in rules.genomes]
    return (
        kernel.terms(rules),
        kernel.machines(machines).tables,
        np.array([len(each) == 4 for each in machines]),
    )


def play_turn(toolbox: Toolbox, grid: Grid) -> None:
    """Play the turn's rounds, and set every payout."""
    rules = rules_of(toolbox, Rules)
    terms, tables, forgetful = cast(rules)
    scores = np.zeros(len(grid), np.int64)
    played = 0
    defections = 0
    recall = _Recall(rules, grid)
    for _ in range(rules.rounds):
        opponents = _numbers(
            toolbox, "match", _called(toolbox, "match", grid), len(grid), 2, len(grid), np.uint32
        )
        played += opponents.size
        if forgetful.all() and not terms.noise:
            defections += kernel.play_fixed_round(
                terms, tables[:, 0, 0].copy(), grid.strategies, opponents, scores
            )
        else:
            defections += recall.play_round(opponents, scores)
    recall.put_back()
    grid.payouts = frozen(scores / UNIT)
    grid.cooperation = 1 - defections / (2 * played)
    count_played(toolbox.memory, played)


class _Recall:
    """A grid's memories as a hash table, for one turn. It starts with a little room, and play pauses for it to grow."""

    def __init__(self, rules: Rules, grid: Grid) -> None:
        self.cast = cast(rules)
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
                self.put_back()
                slots = 1 << math.ceil(math.log2(2.5 * (len(grid.memories) + needed) + 4096))
                self.table, self.room = (
                    kernel.hashed(grid.memories, slots),
                    slots // 2 - len(grid.memories),
                )
            player, self.room, more = kernel.play_round(
                *self.cast, grid.strategies, opponents, player, self.table, self.room, seed, scores
            )
            defections += more
        return defections

    def put_back(self) -> None:
        if self.table is not None:
            self.grid.memories = kernel.listed(self.table)
            self.table = None
        if len(self.grid.memories) > MOST_MEMORIES:
            raise InputError(
                f"in turn {self.grid.turn + 1:,} the players came to remember over {MOST_MEMORIES:,} opponents, "
                "which is the limit. Use a smaller grid, or let fewer strangers meet"
            )


def learn_and_mutate(toolbox: Toolbox, grid: Grid, mutation_rate: float = 0) -> Array:
    """Everyone's next strategy, all from the same old grid. A mutant takes any strategy."""
    strategies = _numbers(
        toolbox, "learn", _called(toolbox, "learn", grid), len(grid), 1, len(grid.names), np.uint8
    )
    if mutation_rate:
        mutants = np.random.random(len(grid)) < mutation_rate
        strategies = strategies.copy()
        strategies[mutants] = np.random.randint(len(grid.names), size=np.count_nonzero(mutants))
    return strategies


def admit(toolbox: Toolbox, strategies: Array, side: int, before: Grid | list[Any]) -> Grid:
    """Make a grid of whatever `population` or `breed` returned."""
    names = rules_of(toolbox, Rules).names
    if isinstance(before, Grid):
        return before.followed_by(
            _numbers(toolbox, "breed", strategies, len(before), 1, len(names), np.uint8)
        )
    square = math.isqrt(np.size(strategies)) ** 2
    strategies = _numbers(toolbox, "population", strategies, square, 1, len(names), np.uint8)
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
    row |= zip(grid.names, counts.tolist())
    row |= {f"{name}_payout": round(payout, 6) for name, payout in zip(grid.names, sums.tolist())}
    return row, Champion(
        square, best, list(rules_of(toolbox, Rules).genomes[grid.strategies[square]])
    )


def _called(toolbox: Toolbox, alias: str, grid: Grid) -> Any:
    try:
        return getattr(toolbox, alias)(grid)
    except InputError:
        raise
    except Exception as error:
        raise OperatorError(toolbox, alias, f"failed: {type(error).__name__}: {error}") from error


def _numbers(
    toolbox: Toolbox, alias: str, returned: Any, rows: int, axes: int, limit: int, kind: type
) -> Array:
    """What an operator returned, checked, since the kernels look numbers up without asking."""
    try:
        array = np.asarray(returned)
    except ValueError:  # Rows of unequal length.
        array = np.empty(0)
    fits = array.ndim == axes and len(array) == rows and array.size and array.dtype.kind in "iub"
    if not fits or array.max() >= limit or (array.dtype.kind == "i" and array.min() < 0):
        what = "a strategy" if axes == 1 else "an equally long row of opponents"
        raise OperatorError(
            toolbox,
            alias,
            f"must return {what} for each of the {rows:,} players, as whole numbers from 0 to {limit - 1:,}. "
            f"It returned {reprlib.repr(returned)}",
        )
    # An operator may go on to write into an array that it keeps.
    return frozen(np.array(array, kind, order="C", copy=True if array.flags.writeable else None))
