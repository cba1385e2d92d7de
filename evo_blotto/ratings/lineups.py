"""Rating a field in a game for many, from what each seat earns in every lineup."""

import math
from typing import NamedTuple

import numpy as np

from evo_blotto.core.payoffs import Seats, seats_of
from evo_blotto.numerics.arrays import Array, Lineups
from evo_blotto.numerics.compiling import compiled, inlined
from evo_blotto.ratings.ratings import log_fixation

#: A term whose logarithm is lower by this much doesn't change a sum.
NEGLIGIBLE = 40


class LineupRatings(NamedTuple):
    alpha_rank: Array
    mean_score: Array


def count_profiles(seats: Seats, players: int) -> int:
    turns = [seats.count(side) for side in set(seats)]
    return math.prod(math.comb(players + each - 1, each) for each in turns)


class Profiles:
    """A profile is all the lineups that differ only in the order within a side's seats."""

    def __init__(self, seats: Seats, players: int) -> None:
        self.seats = seats
        self.players = players
        self.shape = (players,) * len(seats)
        #: Every lineup there is.
        self.lineups: Lineups = np.indices(self.shape).reshape(len(seats), -1)
        in_order = self.lineups.copy()
        for side in set(seats):
            its_seats = seats_of(seats, side)
            in_order[its_seats] = np.sort(self.lineups[its_seats], axis=0)
        numbers = np.ravel_multi_index(tuple(in_order), self.shape)
        _, first, self.of_lineup = np.unique(numbers, return_index=True, return_inverse=True)
        #: One lineup for each profile.
        self.examples: Lineups = self.lineups[:, first]

    def payoffs(self, earned: Array) -> Array:
        """Return, by lineup and seat, what that player earns on that side over the profile."""
        sides = np.array(self.seats)
        kinds = (self.of_lineup[:, None] * len(sides) + sides) * self.players + self.lineups.T
        totals = np.bincount(kinds.ravel(), earned.ravel())
        return totals[kinds] / np.bincount(kinds.ravel())[kinds]

    def alpha_rank(self, payoffs: Array) -> Array:
        """Return the share of time in each profile, where every seat has its own population."""
        from evo_blotto.ratings.lineups import stationary

        count = self.examples.shape[1]
        log_rates = np.full((count, count), -np.inf)
        before = np.ravel_multi_index(tuple(self.examples), self.shape)
        for seat in range(len(self.seats)):
            for mutant in range(self.players):
                changed = self.examples.copy()
                changed[seat] = mutant
                after = np.ravel_multi_index(tuple(changed), self.shape)
                gains = payoffs[after, seat] - payoffs[before, seat]
                moves = np.arange(count), self.of_lineup[after]
                log_rates[moves] = np.logaddexp(log_rates[moves], log_fixation(gains))
        return stationary(log_rates)

    def by_player(self, shares: Array) -> Array:
        """Return each player's part of all seats, given the profiles' shares of the time."""
        by_seat = [np.bincount(row, shares, self.players) for row in self.examples]
        return np.mean(by_seat, axis=0).round(9)  # Rounding errors must not split ranks.

    def mean_scores(self, earned: Array) -> Array:
        """Return each player's mean over all seats and all opponent profiles."""
        players = self.lineups.T.ravel()
        return np.bincount(players, earned.ravel()) / np.bincount(players)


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
