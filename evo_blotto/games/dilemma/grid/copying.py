"""Moran's and Fermi's updates, compiled. The grid's learners use them, and so does `fixation`.

Each takes the players that are to be updated, and writes their next strategies into `following`.
With a radius of 0 the population is well mixed, and `side` is not read.
"""

import numpy as np

from evo_blotto.games.dilemma.kernel import Seed, U, below, draw
from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.compiling import compiled, inlined


def moran_fitness(gains: Array, intensity: float) -> Array:
    """From payouts per game, none of them negative."""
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
def _spin(running_sums: Array, bits: np.uint64) -> int:
    """A place drawn in proportion to its weight, or any place if all weights are 0."""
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
            following[player] = strategies[_spin(everyones, draw(seed, update))]
        return
    running_sums = np.empty((2 * radius + 1) ** 2 - 1)
    for update, player in enumerate(players):
        total = 0.0
        for which in range(len(running_sums)):
            total += fitness[_neighbor(player, which, side, radius)]
            running_sums[which] = total
        parent = _neighbor(player, _spin(running_sums, draw(seed, update)), side, radius)
        following[player] = strategies[parent]


@compiled
def fermi_updates(
    strategies: Array,
    appeal: Array,
    players: Array,
    side: int,
    radius: int,
    seed: Seed,
    following: Array,
) -> None:
    """Each player may copy a random other. `appeal` is β times the payout per game."""
    for update, player in enumerate(players):
        bits = draw(seed, 2 * update)
        if radius:
            which = int(below(bits, (2 * radius + 1) ** 2 - 1))
            model = _neighbor(player, which, side, radius)
        else:
            model = (player + 1 + below(bits, len(strategies) - 1)) % len(strategies)
        chance = 1 / (1 + np.exp(appeal[player] - appeal[model]))
        if _uniform(draw(seed, 2 * update + 1)) < chance:
            following[player] = strategies[model]
