"""What becomes of a field of players in which the successful multiply."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from scipy.special import chdtri, softmax

from evo_blotto.numerics.arrays import Array
from evo_blotto.ratings.ratings import interval
from evo_blotto.ratings.significance import LEVEL

#: The shares get intervals at no more than this many generations.
MOST_MARKS = 101


class EcologyIntervals(NamedTuple):
    """They tell how far the luck of the matches may have moved the shares."""

    #: Evenly spread, from the first to the last.
    generations: Array
    #: By those generations and by player, the ends of the 95% intervals.
    low: Array
    high: Array
    #: For each player, the chance that nobody ends with a larger share.
    chance_of_largest: Array


def ecology(payoffs: Array, generations: int) -> Array:
    """Return the players' shares, in a row for the equal start and for each generation.

    These are the ecological rounds of Axelrod (1984), "The Evolution of Cooperation", chapter 2:
    a player's next share is in proportion to its share times what it earns against the population.
    Nobody can have fewer than no offspring, so negative payoffs are counted from the lowest.
    """
    return np.array(list(_rounds(payoffs, generations)))


def ecology_intervals(found: Array, payoffs: Array, plausible: Array) -> EcologyIntervals:
    """Run the same rounds on the `plausible` tables, which lie around the measured `payoffs`.

    A share hangs on a player's lead over all its rivals at once, so that plain percentiles would
    miss the truth too often. The errors are therefore widened by Scheffé's factor (1953), which
    covers every contrast between the players' fitnesses together.
    """
    last = len(found) - 1
    marks = np.unique(np.linspace(0, last, MOST_MARKS).round().astype(int))
    scheffe = np.sqrt(chdtri(len(payoffs) - 1, LEVEL) / chdtri(1, LEVEL))
    widened = payoffs + scheffe * (plausible - payoffs)
    # A payoff below both the table's and 0 would shift all the others.
    widened = widened.clip(min=plausible.min(axis=(1, 2), keepdims=True).clip(max=0))
    rounds = enumerate(_rounds(np.stack([plausible, widened]), last))
    marked = np.array([shares for generation, shares in rounds if generation in marks])
    # The widened tables may skip over an outcome that lies close by, so both kinds count.
    lows, highs = interval(found[marks, None], np.moveaxis(marked, 2, 0))
    chances = is_largest(marked[-1, 0]).mean(axis=0)
    return EcologyIntervals(marks, lows.min(axis=1), highs.max(axis=1), chances)


def is_largest(shares: Array) -> Array:
    """Compare along the last axis. Shares that differ by rounding alone are equal."""
    return np.isclose(shares, shares.max(axis=-1, keepdims=True), rtol=1e-9, atol=0)


def _rounds(tables: Array, generations: int) -> Iterator[Array]:
    """Yield the shares by table and player, at the start and after each generation."""
    tables = tables - tables.min(axis=(-2, -1), keepdims=True).clip(max=0)
    # Kept as logarithms, so that a share too small for a float can still come back.
    log_shares = np.zeros(tables.shape[:-1])
    shares = softmax(log_shares, axis=-1)
    yield shares
    for _ in range(generations):
        earned = np.matvec(tables, shares)
        earned[np.vecdot(shares, earned) == 0] = 1  # Where nobody earns anything, nothing changes.
        with np.errstate(divide="ignore"):
            log_shares += np.log(earned / earned.max(axis=-1, keepdims=True))
        shares = softmax(log_shares, axis=-1)
        yield shares
