"""From a tournament's table to each player's ratings: Elo, the Nash mixture and alpha-rank."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import expit, log_expit, ndtri

from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.max_entropy import max_entropy_equilibrium
from evo_blotto.ratings.crosstable import Crosstable, without_rounding_error
from evo_blotto.ratings.significance import LEVEL, ROUNDING, Measurement

#: The prior: each pair is credited with one tie for every so many of its rounds. Without it, a
#: player that wins or loses everything would have no finite rating.
ROUNDS_PER_TIE = 1000
#: A lead of 400 points stands for odds of 10 to 1.
POINTS_PER_LOG_ODDS = 400 / math.log(10)
#: Alpha-rank's selection intensity and population size are OpenSpiel's defaults.
ALPHA = 100
POPULATION = 50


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


def elo(shares: Array) -> Array:
    """Return the likeliest ratings under Bradley and Terry's model (1952), with a mean of 0.

    `shares[i, j]` is the share of their rounds that i wins against j, with a tie as half a win.
    Every pair weighs the same. The likelihood is concave, and Newton's method climbs it.
    """
    shares = (ROUNDS_PER_TIE * shares + 0.5) / (ROUNDS_PER_TIE + 1)
    ratings = np.zeros(len(shares))
    while True:
        step = _newton_step(shares, ratings)
        if np.abs(step).max() < 1e-9:
            return (ratings + step) * POINTS_PER_LOG_ODDS
        # A long step can overshoot the top.
        fit = _log_likelihood(shares, ratings)
        while np.abs(step).max() > 0.1 and _log_likelihood(shares, ratings + step) < fit:
            step /= 2
        ratings += step


def _log_likelihood(shares: Array, ratings: Array) -> float:
    return (shares * log_expit(ratings[:, None] - ratings)).sum()


def _newton_step(shares: Array, ratings: Array) -> Array:
    expected = expit(ratings[:, None] - ratings)
    gradient = (shares - expected).sum(axis=1)
    weights = expected * expected.T
    curvature = np.diag(weights.sum(axis=1)) - weights
    # Only differences of ratings matter. Adding 1 picks the step whose mean is 0.
    return np.linalg.solve(curvature + 1, gradient)


def log_fixation(gains: Array) -> Array:
    """Return the logarithm of the chance that one mutant takes over, if it earns that much more."""
    selection = np.maximum(ALPHA * np.abs(gains), 1e-300)
    if_fitter = np.log(np.expm1(-selection) / np.expm1(-POPULATION * selection))
    return np.where(gains < 0, if_fitter - (POPULATION - 1) * selection, if_fitter)


def alpha_rank(payoffs: Array) -> Array:
    """Rate one population that plays in pairs, by what the row earns against the column.

    This is the rating of Omidshafiei and others (2019). All play alike until a mutant takes over,
    and the rank is the share of all time in which each way to play prevails.

    Of any two, one takes over from the other at least as often as by drift. So the time spent
    doesn't hang on tiny chances, and plain linear equations give it.
    """
    moves = np.exp(log_fixation(payoffs.T - payoffs))  # From the row's player to the column's.
    np.fill_diagonal(moves, 0)
    balance = moves.T - np.diag(moves.sum(axis=1))
    balance[-1] = 1  # One equation follows from the others, and says instead that all sum to 1.
    totals = np.zeros(len(payoffs))
    totals[-1] = 1
    return np.linalg.solve(balance, totals).clip(min=0)
