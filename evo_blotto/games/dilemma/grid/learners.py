"""Who copies whom. A learner takes the grid with its payouts, and returns the next strategies."""

from collections.abc import Callable

import numpy as np

from evo_blotto.core.seeds import draw_seed
from evo_blotto.games.dilemma.grid import copying, torus
from evo_blotto.games.dilemma.grid.population import Grid
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import checked, whole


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


def moran(grid: Grid, intensity: float = 1, updates: int = 1, radius: int = 0) -> Array:
    """The Moran process: a random player is replaced by the child of one drawn by fitness.

    With a `radius`, only its neighbours compete for its square. From Nowak, Sasaki, Taylor and
    Fudenberg, "Emergence of cooperation and evolutionary stability in finite populations", 2004.
    """
    fitness = copying.moran_fitness(grid.gains() / grid.games, intensity)
    return _updated(grid, copying.moran_updates, fitness, updates, radius)


def fermi(grid: Grid, beta: float = 1, updates: int = 1, radius: int = 0) -> Array:
    """Pairwise comparison: a random player copies another with a chance that rises with its lead.

    With a `radius`, the other is a neighbour. From Traulsen, Nowak and Pacheco, "Stochastic
    dynamics of invasion and fixation", 2006.
    """
    appeal = beta * grid.payouts / grid.games
    return _updated(grid, copying.fermi_updates, appeal, updates, radius)


def _updated(
    grid: Grid, update: Callable[..., None], scores: Array, updates: int, radius: int
) -> Array:
    """Each update is for another player, and all look at the same old grid."""
    if radius:
        torus.check(grid.side, radius)
    if checked("updates", updates, whole(1, len(grid))) == 1:
        players = np.random.randint(len(grid), size=1)
    else:
        players = np.random.permutation(len(grid))[:updates]
    following = grid.strategies.copy()
    update(grid.strategies, scores, players, grid.side, radius, draw_seed(), following)
    return following
