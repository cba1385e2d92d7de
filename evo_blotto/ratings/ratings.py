"""From a tournament's table to each player's ratings."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.max_entropy import max_entropy_equilibrium
from evo_blotto.ratings.alpha_rank import alpha_rank
from evo_blotto.ratings.crosstable import Crosstable
from evo_blotto.ratings.elo import elo

#: A difference below this share of the largest payoff comes from rounding.
ROUNDING = 1e-12


class Ratings(NamedTuple):
    """Each has a value, or a row, for each player as listed."""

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
    dust = ROUNDING * np.abs(table.payoffs).max()
    leads = _without_dust((table.payoffs - table.payoffs.T) / 2, dust)
    mixture = max_entropy_equilibrium(leads)
    against_nash = np.where(mixture > 0, 0, leads @ mixture).clip(max=0)
    return Ratings(
        payoffs=_without_dust(table.among(rows).payoffs, dust),
        mean_score=_without_dust(mean_score, dust)[rows],
        elo=points.round(6)[rows] + 0.0,  # Adding 0 turns -0 into 0.
        nash=(mixture / copies).round(14)[rows],
        against_nash=_without_dust(against_nash, dust)[rows],
        alpha_rank=alpha_rank(with_copies.payoffs)[first_copy].round(14)[rows],
    )


def intervals(found: Ratings, plausible: Iterable[Ratings]) -> tuple[Ratings, Ratings]:
    """The lower and the upper ends of the middle 95% of the plausible ratings.

    An interval is stretched to take in what was found, which after a clean sweep is at its end.
    """
    lows = []
    highs = []
    for value, draws in zip(found, zip(*plausible)):
        low, high = np.quantile(draws, [0.025, 0.975], axis=0)
        lows.append(np.minimum(low, value))
        highs.append(np.maximum(high, value))
    return Ratings(*lows), Ratings(*highs)


def ranks(values: Array) -> list[int]:
    """1 for the largest. Equal values share a rank, and the next ranks are then left out."""
    dust = ROUNDING * np.abs(values).max()
    return [1 + int((values > value + dust).sum()) for value in values]


def _without_dust(values: Array, dust: float) -> Array:
    return np.where(np.abs(values) > dust, values, 0.0)
