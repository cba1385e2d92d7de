"""What becomes of a field of players in which the successful multiply."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from evo_blotto.numerics.arrays import Array

#: The shares get intervals at no more than this many generations.
MOST_MARKS = 101


class EcologyIntervals(NamedTuple):
    """How far the luck of the matches may have moved the shares."""

    #: Evenly spread, from the first to the last.
    generations: Array
    #: By those generations and by player, the ends of the 95% intervals.
    low: Array
    high: Array
    #: For each player, the chance that nobody ends with a larger share.
    chance_of_largest: Array


def ecology(payoffs: Array, generations: int) -> Array:
    """Each player's share of the population, in a row for the equal start and for each generation.

    These are the ecological rounds of Axelrod (1984), "The Evolution of Cooperation", chapter 2:
    a player's next share is in proportion to its share times what it earns against the population.
    Nobody can have fewer than no offspring, so negative payoffs are counted from the lowest.
    """
    return np.concatenate(list(_rounds(payoffs[None], generations)))


def ecology_intervals(found: Array, plausible_payoffs: Array) -> EcologyIntervals:
    """From the same rounds on each plausible table. An interval takes in what was `found`."""
    last = len(found) - 1
    marks = np.unique(np.linspace(0, last, MOST_MARKS).round().astype(int))
    rounds = enumerate(_rounds(plausible_payoffs, last))
    marked = np.array([shares for generation, shares in rounds if generation in marks])
    low, high = np.quantile(marked, [0.025, 0.975], axis=1)
    return EcologyIntervals(
        generations=marks,
        low=np.minimum(low, found[marks]),
        high=np.maximum(high, found[marks]),
        chance_of_largest=is_largest(marked[-1]).mean(axis=0),
    )


def is_largest(shares: Array) -> Array:
    """Along the last axis. Shares that differ by rounding alone are equal."""
    return np.isclose(shares, shares.max(axis=-1, keepdims=True), rtol=1e-9, atol=0)


def _rounds(tables: Array, generations: int) -> Iterator[Array]:
    """At the start and after each generation, the shares by table and player."""
    tables = tables - tables.min(axis=(1, 2), keepdims=True).clip(max=0)
    # Kept as logarithms, so that a share too small for a float can still come back.
    log_shares = np.zeros(tables.shape[:2])
    shares = softmax(log_shares, axis=1)
    yield shares
    for _ in range(generations):
        earned = np.matvec(tables, shares)
        earned[np.vecdot(shares, earned) == 0] = 1  # Where nobody earns anything, nothing changes.
        with np.errstate(divide="ignore"):
            log_shares += np.log(earned / earned.max(axis=1, keepdims=True))
        shares = softmax(log_shares, axis=1)
        yield shares
