"""Who copies whom. A learner takes the grid with its payouts, and returns the next strategies."""

import numpy as np

from evo_blotto.core.seeds import draw_seed
from evo_blotto.games.dilemma import torus
from evo_blotto.games.dilemma.grid import Grid
from evo_blotto.numerics.arrays import Array


def at_random(grid: Grid) -> Array:
    """Any strategy."""
    return np.random.randint(len(grid.names), size=len(grid))


def overall(grid: Grid) -> Array:
    """A strategy drawn in proportion to its summed gains. If none gained, nobody changes."""
    _, sums = torus.census(grid.strategies, grid.gains(), len(grid.names))
    if not sums.any():
        return grid.strategies
    return np.random.choice(len(sums), len(grid), p=sums / sums.sum())


def best_neighbor(grid: Grid, radius: int) -> Array:
    """The best-paid neighbour's strategy, if it earned strictly more."""
    torus.check(grid.side, radius)
    square = (grid.side, grid.side)
    strategies = grid.strategies.reshape(square)
    payouts = grid.payouts.reshape(square)
    return torus.imitate(strategies, payouts, radius, draw_seed()).ravel()
