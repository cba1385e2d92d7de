"""Matchers decide who plays whom on the grid, and learners decide who copies whom.

A matcher takes the grid, and returns a row of opponents for each player. A learner takes the grid
with its payouts, and returns the next strategies. `fixation` shares the compiled updates of Moran
and Fermi, for which a radius of 0 means a well-mixed population."""

from collections.abc import Callable

import numpy as np

from evo_blotto.core.seeds import draw_seed
from evo_blotto.games.dilemma.grid import torus
from evo_blotto.games.dilemma.grid.population import Grid, frozen
from evo_blotto.games.dilemma.kernel import Seed, U, below, draw
from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.compiling import compiled, inlined
from evo_blotto.settings import SHARE, checked, whole


def anyone(grid: Grid, games: int) -> Array:
    """Match each player with random other players."""
    return frozen(torus.near_or_far(grid.side, 0, 0.0, games, draw_seed()))


def neighborhood(grid: Grid, games: int, radius: int, bias: float) -> Array:
    """Match each player with a neighbour with probability `bias`, or else with a non-neighbour."""
    torus.check(grid.side, radius, checked("bias", bias, SHARE))
    return frozen(torus.near_or_far(grid.side, radius, float(bias), games, draw_seed()))


def everyone(grid: Grid) -> Array:
    """Match each player with every other once, as in a well-mixed population."""
    players = np.arange(len(grid), dtype=np.uint32)
    opponents = players[:, None] + players[1:]
    opponents %= len(grid)
    return frozen(opponents)


def all_neighbors(grid: Grid, radius: int, self_play: bool) -> Array:
    """Match each player with each of its neighbours once."""
    return grid.neighbors(radius, self_play)


def at_random(grid: Grid) -> Array:
    """Give each player a random strategy."""
    return np.random.randint(len(grid.names), size=len(grid))


def overall(grid: Grid) -> Array:
    """Draw strategies in proportion to their summed gains. If none gained, nobody changes."""
    _, sums = torus.census(grid.strategies, grid.gains(), len(grid.names))
    if not sums.any():
        return grid.strategies
    return np.random.choice(len(sums), len(grid), p=sums / sums.sum())


def best_neighbor(grid: Grid, radius: int) -> Array:
    """Give each player its best-paid neighbour's strategy, if that earned strictly more."""
    torus.check(grid.side, radius)
    square = (grid.side, grid.side)
    strategies = grid.strategies.reshape(square)
    payouts = grid.payouts.reshape(square)
    return torus.imitate(strategies, payouts, radius, draw_seed()).ravel()


def moran(grid: Grid, intensity: float = 1, updates: int = 1, radius: int = 0) -> Array:
    """In the Moran process, a random player is replaced by the child of one drawn by fitness.

    With a `radius`, only its neighbours compete for its square. See Nowak, Sasaki, Taylor and
    Fudenberg, "Emergence of cooperation and evolutionary stability in finite populations", 2004.
    """
    fitness = moran_fitness(grid.gains() / grid.games, intensity)
    return _updated(grid, moran_updates, fitness, updates, radius)


def fermi(grid: Grid, beta: float = 1, updates: int = 1, radius: int = 0) -> Array:
    """In pairwise comparison, a random player is likelier to copy another the more that leads.

    With a `radius`, the other is a neighbour. See Traulsen, Nowak and Pacheco, "Stochastic
    dynamics of invasion and fixation", 2006.
    """
    scaled_payouts = beta * grid.payouts / grid.games
    return _updated(grid, fermi_updates, scaled_payouts, updates, radius)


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


def moran_fitness(gains: Array, intensity: float) -> Array:
    """Return 1 − w + w × gains, where the gains are payouts per game and none is negative."""
    return 1 - intensity + intensity * gains


@inlined
def _uniform(bits: np.uint64) -> float:
    return np.float64(bits >> U(11)) * 2.0**-53


@inlined
def _neighbor(player: int, which: int, side: int, radius: int) -> int:
    """The neighbours are numbered row by row, leaving out the player in their middle."""
    width = 2 * radius + 1
    place = which + (which >= width * width // 2)
    row = (player // side + place // width - radius) % side
    column = (player % side + place % width - radius) % side
    return row * side + column


@inlined
def _roulette(running_sums: Array, bits: np.uint64) -> int:
    """Draw a place by roulette selection, or uniformly if all weights are 0."""
    if running_sums[-1] <= 0:
        return int(below(bits, len(running_sums)))
    pointer = _uniform(bits) * running_sums[-1]
    low = 0
    high = len(running_sums) - 1
    while low < high:
        middle = (low + high) // 2
        if running_sums[middle] > pointer:
            high = middle
        else:
            low = middle + 1
    return low


@compiled
def moran_updates(
    strategies: Array,
    fitness: Array,
    players: Array,
    side: int,
    radius: int,
    seed: Seed,
    following: Array,
) -> None:
    """Each player gets the strategy of a parent that is drawn in proportion to fitness."""
    if not radius:
        everyones = np.cumsum(fitness)
        for update, player in enumerate(players):
            following[player] = strategies[_roulette(everyones, draw(seed, update))]
        return
    running_sums = np.empty((2 * radius + 1) ** 2 - 1)
    for update, player in enumerate(players):
        total = 0.0
        for which in range(len(running_sums)):
            total += fitness[_neighbor(player, which, side, radius)]
            running_sums[which] = total
        parent = _neighbor(player, _roulette(running_sums, draw(seed, update)), side, radius)
        following[player] = strategies[parent]


@compiled
def fermi_updates(
    strategies: Array,
    scaled_payouts: Array,
    players: Array,
    side: int,
    radius: int,
    seed: Seed,
    following: Array,
) -> None:
    """Each player may copy a random other. `scaled_payouts` is β times the payout per game."""
    for update, player in enumerate(players):
        bits = draw(seed, 2 * update)
        if radius:
            which = int(below(bits, (2 * radius + 1) ** 2 - 1))
            model = _neighbor(player, which, side, radius)
        else:
            model = (player + 1 + below(bits, len(strategies) - 1)) % len(strategies)
        chance = 1 / (1 + np.exp(scaled_payouts[player] - scaled_payouts[model]))
        if _uniform(draw(seed, 2 * update + 1)) < chance:
            following[player] = strategies[model]
