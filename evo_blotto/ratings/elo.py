"""Elo ratings, fitted to a whole table of results at once."""

import math

import numpy as np
from scipy.special import expit, log_expit

from evo_blotto.numerics.arrays import Array

#: The prior: each pair is credited with one tie for every so many of its rounds. Without it, a
#: player that wins or loses everything would have no finite rating.
ROUNDS_PER_TIE = 1000
#: A lead of 400 points stands for odds of 10 to 1.
POINTS_PER_LOG_ODDS = 400 / math.log(10)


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
