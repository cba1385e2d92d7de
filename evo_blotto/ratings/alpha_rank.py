"""Alpha-rank, the rating by evolution of Omidshafiei and others (2019).

Everyone in a population plays alike, until a mutant comes and perhaps takes it over. The rank is
the share of all time in which each way to play prevails. The settings are OpenSpiel's defaults.
"""

import numpy as np

from evo_blotto.numerics.arrays import Array

#: How strongly a gain in payoff helps a mutant.
ALPHA = 100
POPULATION = 50


def log_fixation(gains: Array) -> Array:
    """Return the logarithm of the chance that one mutant takes over, if it earns that much more."""
    selection = np.maximum(ALPHA * np.abs(gains), 1e-300)
    if_fitter = np.log(np.expm1(-selection) / np.expm1(-POPULATION * selection))
    return np.where(gains < 0, if_fitter - (POPULATION - 1) * selection, if_fitter)


def alpha_rank(payoffs: Array) -> Array:
    """Rate one population that plays in pairs, by what the row earns against the column.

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
