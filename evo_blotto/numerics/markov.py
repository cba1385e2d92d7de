"""This module finds a Markov chain's stationary distribution, even if rates underflow a float."""

import math

import numpy as np

from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.compiling import compiled, inlined

#: A term whose logarithm is lower by this much doesn't change a sum.
NEGLIGIBLE = 40


@inlined
def _log_of_sum(first: float, second: float) -> float:
    higher = max(first, second)
    lower = min(first, second)
    if lower <= higher - NEGLIGIBLE:
        return higher
    return higher + math.log1p(math.exp(lower - higher))


@compiled
def stationary(log_rates: Array) -> Array:
    """Return the share of time in each state, given the logarithms of the transition rates.

    It removes the states one by one, as Grassmann, Taksar and Heyman do. That never subtracts, so
    it can work on logarithms throughout. Every state must be able to reach every other.
    """
    rates = log_rates.copy()
    count = len(rates)
    for last in range(count - 1, 0, -1):
        leaving = -np.inf
        for target in range(last):
            leaving = _log_of_sum(leaving, rates[last, target])
        for source in range(last):
            rates[source, last] -= leaving
            detour = rates[source, last]
            if detour == -np.inf:
                continue
            for target in range(last):
                through_last = detour + rates[last, target]
                rates[source, target] = _log_of_sum(rates[source, target], through_last)

    log_shares = np.full(count, -np.inf)
    log_shares[0] = 0
    for state in range(1, count):
        for source in range(state):
            arriving = log_shares[source] + rates[source, state]
            log_shares[state] = _log_of_sum(log_shares[state], arriving)
    shares = np.exp(log_shares - log_shares.max())
    return shares / shares.sum()
