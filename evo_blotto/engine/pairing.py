"""Who meets whom. An evaluator takes the toolbox and one population a side, and sets every fitness."""

from collections.abc import Iterator
from functools import partial
from itertools import combinations_with_replacement, pairwise, product
from typing import Any

import numpy as np
from deap.base import Toolbox

from evo_blotto.engine.arrays import Array
from evo_blotto.engine.chance import draw_seed
from evo_blotto.engine.duel import Duel
from evo_blotto.engine.game import Breedable, Mixture
from evo_blotto.engine.individuals import Population, assign, genomes

MOST_BLOCKS = 32


def round_robin(toolbox: Toolbox, *populations: Population) -> None:
    """Everyone meets everyone else once, or with two sides, everyone on the other side."""
    for population, points in zip(populations, meet(toolbox, *map(genomes, populations))):
        assign(population, points)


def meet(toolbox: Toolbox, *groups: Array) -> list[Array]:
    """`totals` on the toolbox's workers, counted as played."""
    points, played = totals(toolbox.game, groups, draw_seed(), toolbox.map)
    count_played(toolbox, played)
    return points


def count_played(toolbox: Toolbox, matches: int) -> None:
    """Add to the logbook's `played`, by which methods are given equal budgets."""
    toolbox.memory["played"] = int(toolbox.memory.get("played", 0)) + matches


def totals(game: Breedable, groups: tuple[Array, ...], seed: int, map: Any = map) -> tuple[list[Array], int]:
    """Round-robin points within one group or between two, and how much was played. Memory is linear."""
    mustered = game.muster(*groups)
    cuts = [blocks(len(group), game.block) for group in groups]
    within = len(groups) == 1
    pairs = list(combinations_with_replacement(cuts[0], 2) if within else product(*cuts))
    tasks = [
        (mustered[0][rows], None if within and rows == columns else mustered[-1][columns], seed + number)
        for number, (rows, columns) in enumerate(pairs)
    ]
    points: list[Array] = []
    played = 0
    for (rows, columns), (first, second, count) in zip(pairs, map(partial(_call, game, "points"), tasks), strict=True):
        points = points or [np.zeros(len(group), first.dtype) for group in groups]
        points[0][rows] += first
        points[-1][columns] += second
        played += count
    return points if game.point == 1 else [part / game.point for part in points], played


def blocks(n: int, most: int) -> list[slice]:
    """Even slices of range(n). They depend on n alone, so results don't depend on the number of workers."""
    count = min(MOST_BLOCKS, max(1, -(-n // most)))
    return [slice(start, stop) for start, stop in pairwise(n * i // count for i in range(count + 1))]


def payoff_columns(toolbox: Toolbox, side: int, mine: Array, theirs: Array, seed: int) -> Iterator[tuple[slice, Array]]:
    """That side's payoff matrix, a few whole columns at a time, so that it is never held at once."""
    width = max(1, toolbox.game.block**2 // 16 // len(mine))
    cuts = [slice(start, start + width) for start in range(0, len(theirs), width)]
    for start in range(0, len(cuts), MOST_BLOCKS):
        batch = cuts[start : start + MOST_BLOCKS]
        tasks = [(side, mine, theirs[columns], seed + columns.start) for columns in batch]
        yield from zip(batch, toolbox.map(partial(_call, toolbox.game, "payoffs_for"), tasks), strict=True)


def expected(toolbox: Toolbox, game: Duel, side: int, mine: Array, theirs: Mixture) -> Array:
    """`Duel.expected` on the toolbox's workers, counted as played."""
    seed = draw_seed()
    count_played(toolbox, len(mine) * game.matches_per_expected(theirs))
    tasks = [(side, mine[rows], theirs, seed) for rows in blocks(len(mine), game.block)]
    return np.concatenate(list(toolbox.map(partial(_call, game, "expected"), tasks)))


def _call(game: Breedable, method: str, arguments: tuple[Any, ...]) -> Any:
    """A task that SCOOP can pickle, which a bound method is not."""
    return getattr(game, method)(*arguments)
