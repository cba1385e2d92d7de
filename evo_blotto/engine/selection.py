"""These selections have DEAP's signature: (individuals, k) gives k parents."""

import math
import random
from typing import Any

import numpy as np

from evo_blotto.core.individual import Population, fitnesses, fittest
from evo_blotto.core.pieces import Choice, Piece
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import Setting, real, whole


def tournament(individuals: Population, k: int, tournsize: int = 3) -> list[Any]:
    """Each parent is the fittest of `tournsize` drawn at random."""
    # A row for each tournament.
    entrants = np.random.randint(len(individuals), size=(k, tournsize))
    fitness = np.array(fitnesses(individuals))
    best_column = fitness[entrants].argmax(axis=1)
    winners = entrants[np.arange(k), best_column]
    return _at(individuals, winners)


def proportional(individuals: Population, k: int) -> list[Any]:
    """Select by roulette, with chances in proportion to fitness."""
    return _spin(individuals, roulette_shares(individuals), k)


def rank(individuals: Population, k: int) -> list[Any]:
    """Select in proportion to rank: 1 for the worst, n for the best, the mean rank for equals."""
    # Individuals of equal fitness form a group, and the groups go from the worst to the best.
    _, group, sizes = np.unique(fitnesses(individuals), return_inverse=True, return_counts=True)
    top_rank = sizes.cumsum()
    mean_rank = top_rank - (sizes - 1) / 2
    return _spin(individuals, mean_rank[group], k)


def universal(individuals: Population, k: int) -> list[Any]:
    """Select by stochastic universal sampling: one roulette spin with k evenly spaced pointers.

    Each individual is a parent once for each pointer in its slice. From Baker, "Reducing bias and
    inefficiency in the selection algorithm", 1987.
    """
    ends = roulette_shares(individuals).cumsum()
    ends = ends / ends[-1] * k  # On this scale the pointers are 1 apart.
    spin = random.random()
    pointers_passed = np.minimum(np.floor(ends + spin), k).astype(int)
    copies = np.diff(pointers_passed, prepend=0)
    parents = np.repeat(np.arange(len(individuals)), copies)
    return _at(individuals, parents)


def truncation(individuals: Population, k: int, share: float = 0.5) -> list[Any]:
    """Select the fittest `share` of the population, equally often."""
    shuffled = random.sample(
        list(individuals), len(individuals)
    )  # So that ties are broken at random.
    # Rounded first, since 0.07 * 100 is a hair over 7 as a float.
    kept = math.ceil(round(share * len(individuals), 9))
    best = fittest(shuffled, max(1, kept))
    return [best[i % len(best)] for i in range(k)]


def roulette_shares(individuals: Population) -> Array:
    """Return the fitness, shifted up if some is negative, and equal if all is zero."""
    slices = np.array(fitnesses(individuals), float)
    slices -= min(slices.min(), 0)
    return slices if slices.any() else np.ones(len(slices))


def _spin(individuals: Population, slices: Array, k: int) -> list[Any]:
    """Draw the number of copies of each at once, which takes linear time."""
    copies = np.random.multinomial(k, slices / slices.sum())
    parents = np.repeat(np.arange(len(slices)), copies)
    return _at(individuals, np.random.permutation(parents))


def _at(individuals: Population, places: Array) -> list[Any]:
    return [individuals[place] for place in places.tolist()]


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
