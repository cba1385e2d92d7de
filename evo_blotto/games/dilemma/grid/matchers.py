"""Who plays whom. A matcher takes the grid, and returns a row of opponents for each player."""

import numpy as np

from evo_blotto.core.seeds import draw_seed
from evo_blotto.games.dilemma.grid import torus
from evo_blotto.games.dilemma.grid.population import Grid, frozen
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import SHARE, checked


def anyone(grid: Grid, games: int) -> Array:
    """Any other player."""
    return frozen(torus.near_or_far(grid.side, 0, 0.0, games, draw_seed()))


def neighborhood(grid: Grid, games: int, radius: int, bias: float) -> Array:
    """A neighbour with probability `bias`, and otherwise a non-neighbour."""
    torus.check(grid.side, radius, checked("bias", bias, SHARE))
    return frozen(torus.near_or_far(grid.side, radius, float(bias), games, draw_seed()))


def everyone(grid: Grid) -> Array:
    """Each other player once, as in a well-mixed population."""
    players = np.arange(len(grid), dtype=np.uint32)
    opponents = players[:, None] + players[1:]
    opponents %= len(grid)
    return frozen(opponents)


def all_neighbors(grid: Grid, radius: int, self_play: bool) -> Array:
    """Each neighbour once."""
    return grid.neighbors(radius, self_play)
