"""From a tournament's table to each player's ratings."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.max_entropy import max_entropy_equilibrium
from evo_blotto.ratings.alpha_rank import alpha_rank
from evo_blotto.ratings.crosstable import Crosstable, without_rounding_error
from evo_blotto.ratings.elo import elo
from evo_blotto.ratings.significance import LEVEL, ROUNDING, Measurement


class Ratings(NamedTuple):
    """Each rating has a value, or a row, for each player as listed."""

    payoffs: Array
    #: The mean of the player's row of payoffs.
    mean_score: Array
    elo: Array
    #: The player's probability in the maximum-entropy Nash mixture.
    nash: Array
    #: By how much it outscores that mixture, as half the gap. At most 0, and 0 for its members.
    against_nash: Array
    alpha_rank: Array


def ratings(table: Crosstable, rows: Array, self_play: bool) -> Ratings:
    """`rows` has the row of each listed player, which copies of one player share."""
    # Sorted, so that not even rounding depends on the order in which the players were listed.
    in_order = np.sort(rows)
    _, first_copy, copies = np.unique(in_order, return_index=True, return_counts=True)
    with_copies = table.among(in_order)

    totals = with_copies.payoffs.sum(axis=1)[first_copy]
    if self_play:
        mean_score = totals / len(rows)
    else:
        mean_score = (totals - table.payoffs.diagonal()) / (len(rows) - 1)
    points = elo(with_copies.shares)[first_copy]

    # In a zero-sum game these are the payoffs themselves.
    tolerance = ROUNDING * np.abs(table.payoffs).max()
    leads = without_rounding_error((table.payoffs - table.payoffs.T) / 2, tolerance)
    mixture = max_entropy_equilibrium(leads)
    against_nash = np.where(mixture > 0, 0, leads @ mixture).clip(max=0)
    return Ratings(
        payoffs=without_rounding_error(table.among(rows).payoffs, tolerance),
        mean_score=without_rounding_error(mean_score, tolerance)[rows],
        elo=points.round(6)[rows] + 0.0,  # Adding 0 turns -0 into 0.
        nash=(mixture / copies).round(14)[rows],
        against_nash=without_rounding_error(against_nash, tolerance)[rows],
        alpha_rank=alpha_rank(with_copies.payoffs)[first_copy].round(14)[rows],
    )


def interval(found: Array, draws: Sequence[Array] | Array) -> tuple[Array, Array]:
    """Return both ends of the middle 95% of the draws, stretched to take in what was found.

    That matters at the end of a scale, as for a payoff of 1 after a clean sweep.
    """
    # Unlike NumPy's usual quantiles, Weibull's leave out just 5% however few the draws are.
    low, high = np.quantile(draws, [LEVEL / 2, 1 - LEVEL / 2], axis=0, method="weibull")
    return np.minimum(low, found), np.maximum(high, found)


def lead(found: Array, draws: Array) -> Measurement:
    """Return a lead with its standard error. Draws may be skewed, so their lower tail sets that."""
    low, _ = interval(found, draws)
    return Measurement(float(found), float((found - low) / ndtri(1 - LEVEL / 2)))


def ranks(values: Array) -> list[int]:
    """Give the largest rank 1. Equal values share a rank, and the next ranks are then left out."""
    tolerance = ROUNDING * np.abs(values).max()
    return [1 + int((values > value + tolerance).sum()) for value in values]
