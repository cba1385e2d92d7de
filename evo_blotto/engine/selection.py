"""Selection with DEAP's signature: (individuals, k) gives k parents."""

import math
import random

import numpy as np

from evo_blotto.core.individual import Population, fitnesses
from evo_blotto.core.pieces import Choice, Piece
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import Setting, real, whole


def tournament(individuals: Population, k: int, tournsize: int = 3) -> Population:
    """Each parent is the fittest of `tournsize` drawn at random."""
    drawn = np.random.randint(len(individuals), size=(k, tournsize))
    winners = drawn[np.arange(k), np.array(fitnesses(individuals))[drawn].argmax(axis=1)]
    return [individuals[i] for i in winners.tolist()]


def proportional(individuals: Population, k: int) -> Population:
    """A roulette wheel: chances in proportion to fitness."""
    return _spin(individuals, _slices(individuals), k)


def rank(individuals: Population, k: int) -> Population:
    """Chances in proportion to rank: 1 for the worst, n for the best, the mean rank for equals."""
    _, group, sizes = np.unique(fitnesses(individuals), return_inverse=True, return_counts=True)
    return _spin(individuals, (sizes.cumsum() - (sizes - 1) / 2)[group], k)


def universal(individuals: Population, k: int) -> Population:
    """Stochastic universal sampling: one spin of the roulette wheel, with k evenly spaced pointers."""
    edges = _slices(individuals).cumsum()
    passed = np.minimum(np.floor(edges / edges[-1] * k + random.random()), k).astype(int)
    copies = np.diff(passed, prepend=0)
    return [individuals[i] for i in np.repeat(np.arange(len(individuals)), copies).tolist()]


def truncation(individuals: Population, k: int, share: float = 0.5) -> Population:
    """The fittest `share` of the population, equally often."""
    shuffled = random.sample(individuals, len(individuals))
    best = fittest(shuffled, max(1, math.ceil(round(share * len(individuals), 9))))
    return [best[i % len(best)] for i in range(k)]


def fittest(individuals: Population, k: int) -> Population:
    """The best k, best first. Among equals the earlier comes first, so a champion keeps its title on a tie."""
    return sorted(individuals, key=lambda individual: individual.fitness.wvalues, reverse=True)[:k]


def _slices(individuals: Population) -> Array:
    """Fitness as slices of a wheel: shifted up where some is negative, and equal where all is zero."""
    slices = np.array(fitnesses(individuals), float)
    slices -= min(slices.min(), 0)
    return slices if slices.any() else np.ones(len(slices))


def _spin(individuals: Population, slices: Array, k: int) -> Population:
    """Draw the number of copies of each at once, which takes linear time."""
    copies = np.random.multinomial(k, slices / slices.sum())
    return [
        individuals[i]
        for i in np.random.permutation(np.repeat(np.arange(len(slices)), copies)).tolist()
    ]


TOURNAMENT_SIZE = Setting(
    "tournament_size", 3, "Individuals in each selection tournament.", whole(1, 100)
)
TRUNCATION = Setting(
    "truncation", 0.5, "The share that truncation selection keeps.", real(0.001, 1)
)
SELECTION = Choice(
    "selection",
    "How parents are picked.",
    {
        "tournament": Piece(tournament, {"tournsize": TOURNAMENT_SIZE}),
        "proportional": Piece(proportional),
        "rank": Piece(rank),
        "universal": Piece(universal),
        "truncation": Piece(truncation, {"share": TRUNCATION}),
    },
)
