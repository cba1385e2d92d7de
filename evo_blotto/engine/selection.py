"""These selections have DEAP's signature: (individuals, k) gives k parents."""

import math
import random
from typing import Any

import numpy as np

from evo_blotto.core.individual import Population, fitnesses, fittest, weighted
from evo_blotto.core.pieces import Choice, Piece
from evo_blotto.numerics.arrays import Array, distinct_rows
from evo_blotto.settings import InputError, Setting, real, whole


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
    # They are shuffled so that ties are broken at random.
    shuffled = random.sample(list(individuals), len(individuals))
    # Rounded first, since 0.07 * 100 is a hair over 7 as a float.
    kept = math.ceil(round(share * len(individuals), 9))
    best = fittest(shuffled, max(1, kept))
    return [best[i % len(best)] for i in range(k)]


def lexicase(individuals: Population, k: int) -> list[Any]:
    """For each parent, go through the cases in random order, and keep only the best in each.

    So a specialist that beats what few others beat is picked, whatever its sum. From Spector,
    "Assessment of problem modality by differential performance of lexicase selection", 2012.
    """
    # Those who are alike in every case pass or fail together, so they compete as one group.
    rows, group_of = distinct_rows(cases_of(individuals))
    cases = rows.T[np.ptp(rows, axis=0) > 0]  # A case in which all are equal rules nobody out.
    parents = []
    for _ in range(k):
        candidates = np.arange(len(rows))
        for case in np.random.permutation(len(cases)):
            values = cases[case, candidates]
            candidates = candidates[values == values.max()]
            if len(candidates) == 1:
                break
        alike = np.flatnonzero(group_of == candidates[0]).tolist()
        parents.append(individuals[random.choice(alike)])
    return parents


def cases_of(individuals: Population) -> Array:
    """Return a row for each with its value in every case, of which more is better.

    The cases are the opponents. For a fitness with several objectives they are those, as in DEAP.
    """
    weights = individuals[0].fitness.weights
    if len(weights) > 1:
        return np.array(weighted(individuals))
    advice = "Give the evaluation round-robin, hall-of-fame or league, or another selection"
    try:
        rows = [individual.results for individual in individuals]
    except AttributeError as error:
        raise InputError(f"lexicase selection needs cases, and {error}. {advice}") from None
    place = individuals[0].pedigree.place_in_results
    if place and not place[0].has_same_opponents:
        raise InputError(
            "lexicase selection needs the same opponents for all, and in this evaluation each "
            f"has its own. {advice}"
        )
    if np.size(rows[0]) < 2:
        raise InputError(
            "lexicase selection needs several cases, and this evaluation has one opponent or one "
            f"mixture, so it would only pick the best. {advice}"
        )
    return np.reshape(rows, (len(rows), -1)) * np.sign(weights[0])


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
        "lexicase": Piece(lexicase),
    },
)
