"""The results of every player against every other, and how far luck may have moved them.

Two players meet in *rounds* of two matches, one from each seat. The larger sum wins the round.
"""

from collections.abc import Iterator, Mapping
from typing import NamedTuple, Self

import numpy as np

from evo_blotto.numerics.arrays import Array
from evo_blotto.ratings.significance import ROUNDING

#: What a round can pay for each of its matches, where a match pays 1, 0 or -1.
ROUND_PAYOFFS = np.array([1, 0.5, 0, -0.5, -1])
#: Jeffreys' prior is half a win and half a loss.
PRIOR = np.array([0.5, 0, 0, 0, 0.5])


class Pairing(NamedTuple):
    """These are the results of two players against each other, over both seats."""

    #: What each of the two earns in a match, on average, and the covariance of that over rounds.
    earnings: Array
    covariance: Array
    #: The share of the rounds with each of `ROUND_PAYOFFS`. Any other win counts as 1.
    results: Array
    #: How many were played, or 0 if these are exact expectations.
    rounds: int
    #: Whether every match paid one player 1, 0 or -1, and the other the opposite.
    is_win_or_lose: bool

    @classmethod
    def sampled(cls, home: Array, away: Array) -> Self:
        """Sum up some rounds. Both arrays have a row for each player, and a column for each round.

        The first player has the first seat in `home`, and the second seat in `away`.
        """
        earned = (home + away) / 2
        is_win_or_lose = _is_win_or_lose(home) and _is_win_or_lose(away)
        lead = without_rounding_error(earned[0] - earned[1], _tolerance(home, away))
        result = earned[0] if is_win_or_lose else np.sign(lead)
        results = (result == ROUND_PAYOFFS[:, None]).mean(axis=1)
        covariance = np.cov(earned - earned[:, :1])  # It is exactly 0 if nothing varied.
        return cls(earned.mean(axis=1), covariance, results, len(lead), is_win_or_lose)

    @classmethod
    def exact(cls, home: Array, away: Array, home_chances: Array, away_chances: Array) -> Self:
        """Sum up all the matches that can happen, each of which has its chance."""
        earnings = np.average(home, 1, home_chances) + np.average(away, 1, away_chances)
        leads = home[0] - home[1]
        deficits = away[1] - away[0]
        order = np.argsort(deficits)
        cumulative = np.append(0, away_chances[order].cumsum()) / away_chances.sum()
        tolerance = _tolerance(home, away)
        smaller = np.searchsorted(deficits[order], leads - tolerance, "left")
        no_larger = np.searchsorted(deficits[order], leads + tolerance, "right")
        wins = np.average(cumulative[smaller], weights=home_chances)
        losses = 1 - np.average(cumulative[no_larger], weights=home_chances)
        results = np.array([wins, 0, 1 - wins - losses, 0, losses])
        is_win_or_lose = _is_win_or_lose(home) and _is_win_or_lose(away)
        return cls(earnings / 2, np.zeros((2, 2)), results, 0, is_win_or_lose)


def _is_win_or_lose(earned: Array) -> bool:
    lead = np.sign(earned[0] - earned[1])
    return np.array_equal(earned, [lead, -lead])


def _tolerance(home: Array, away: Array) -> Array:
    """Return the rounding error of a lead, which for each home match depends on its own size."""
    return ROUNDING * (np.abs(home).max(axis=0) + np.abs(away).max(axis=0).min())


def without_rounding_error(values: Array, tolerance: Array | float) -> Array:
    return np.where(np.abs(values) > tolerance, values, 0.0)


class Crosstable(NamedTuple):
    """Both tables go by the row's player and the column's."""

    #: What the row earns in a match, as the mean over both seats.
    payoffs: Array
    #: The share of the rounds that the row wins, with a tie as half a win.
    shares: Array

    def among(self, players: Array) -> "Crosstable":
        """Return the table of these rows, in this order. A row may come more than once."""
        cells = np.ix_(players, players)
        return Crosstable(self.payoffs[cells], self.shares[cells])


class Results:
    """It holds all the pairings of a tournament, by the numbers of their two players."""

    def __init__(
        self, players: int, pairings: Mapping[tuple[int, int], Pairing], is_zero_sum: bool
    ) -> None:
        self.players = players
        found = pairings.values()
        # The shapes are spelt out, since copies of a single player have no pairings at all.
        self.cells = np.array(list(pairings), int).reshape(-1, 2).T
        self.earnings = np.reshape([each.earnings for each in found], (-1, 2))
        self.covariances = np.reshape([each.covariance for each in found], (-1, 2, 2))
        self.results = np.reshape([each.results for each in found], (-1, len(PRIOR)))
        self.rounds = np.array([each.rounds for each in found], int)
        self.is_win_or_lose = all(each.is_win_or_lose for each in found)
        # A clean sweep may be luck. Scores that never varied are those of players without chance.
        self.has_luck = self.rounds > 0
        if self.is_win_or_lose:
            self.has_luck &= self.cells[0] != self.cells[1]  # Twins break even.
        elif not is_zero_sum:
            self.has_luck &= self.covariances.any(axis=(1, 2))
        self.counts = (self.results * self.rounds[:, None])[self.has_luck]
        # Elo adds up all of a player's rounds, so its opponents share one prior between them.
        self.posterior = self.counts + PRIOR / max(1, players - 1)

    def table(self) -> Crosstable:
        """Return the estimates. The shares have the prior that their plausible values have."""
        return self._table(self.earnings, self.posterior)

    def plausible_tables(self, count: int, rng: np.random.Generator) -> Iterator[Crosstable]:
        """Yield draws from the posterior of the table that endless matches would give.

        The chances of a round's results have Dirichlet's distribution, so a clean sweep is not
        taken as sure. Any other mean payoff has Student's distribution.
        """
        lucky = self.has_luck
        errors = sampling_errors(self.covariances[lucky], self.rounds[lucky, None], rng)
        for _ in range(count):
            earnings = self.earnings.copy()
            if self.is_win_or_lose:
                weights = rng.gamma(self.counts + PRIOR)
                payoffs = weights @ ROUND_PAYOFFS / weights.sum(axis=1)
                earnings[lucky] = np.column_stack([payoffs, -payoffs])
            else:
                earnings[lucky] += next(errors)
            yield self._table(earnings, rng.gamma(self.posterior))

    def _table(self, earnings: Array, weights: Array) -> Crosstable:
        """A pairing that is missing counts as a tie in which nobody earns anything."""
        results = self.results.copy()
        results[self.has_luck] = weights / weights.sum(axis=1, keepdims=True)
        first, second = self.cells
        payoffs, leads = np.zeros((2, self.players, self.players))
        payoffs[first, second] = earnings[:, 0]
        payoffs[second, first] = earnings[:, 1]
        leads[first, second] = results @ np.sign(ROUND_PAYOFFS)
        return Crosstable(payoffs, 0.5 + (leads - leads.T) / 2)


def sampling_errors(
    covariances: Array, samples: Array | int, rng: np.random.Generator
) -> Iterator[Array]:
    """Yield, without end, plausible errors in rows of means over that many samples each."""
    variances, axes = np.linalg.eigh(covariances)
    standard_errors = np.sqrt(variances.clip(min=0) / samples)
    while True:
        yield np.matvec(axes, standard_errors * rng.standard_t(samples - 1, variances.shape))
