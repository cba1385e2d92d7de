"""Who copies whom. A learner takes the grid with its payouts, and returns every player's next strategy."""

import numpy as np

from evo_blotto.core.seeds import draw_seed
from evo_blotto.games.dilemma import torus
from evo_blotto.games.dilemma.grid import Grid
from evo_blotto.numerics.arrays import Array


def at_random(grid: Grid) -> Array:
    """Any strategy."""
    return np.random.randint(len(grid.names), size=len(grid))


def overall(grid: Grid) -> Array:
    """A strategy drawn in proportion to its summed payout. Where nobody earned anything, nobody changes."""
    _, sums = grid.census()
    return (
        np.random.choice(len(sums), len(grid), p=sums / sums.sum())
        if sums.any()
        else grid.strategies
    )


def best_neighbor(grid: Grid, radius: int) -> Array:
    """The best-paid neighbour's strategy, if it earned strictly more."""
    torus.check(grid.side, radius)
    square = (grid.side, grid.side)
    return torus.imitate(
        grid.strategies.reshape(square), grid.payouts.reshape(square), radius, draw_seed()
    ).ravel()
