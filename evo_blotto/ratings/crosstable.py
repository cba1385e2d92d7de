"""The results of every player against every other, and how far luck may have moved them."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

import numpy as np

from evo_blotto.numerics.arrays import Array


class Seating(NamedTuple):
    """The matches of one player in the first seat against one in the second."""

    #: What each of the two earns in a match, on average, and the covariance of that over matches.
    earnings: Array
    covariance: Array
    #: The shares of the matches that the first wins, ties and loses.
    results: Array
    #: How many were played, or 0 if these are exact expectations.
    matches: int
    #: Whether every match paid the first 1, 0 or -1, and the second the opposite.
    is_win_or_lose: bool

    @classmethod
    def of(cls, earned: Array, chances: Array | None = None) -> "Seating":
        """From what each player earned, in a row for each and a column for each match.

        With `chances` the matches are all that can happen, and each is that likely.
        """
        lead = np.sign(earned[0] - earned[1])
        is_win_or_lose = np.array_equal(earned, [lead, -lead])
        results = np.average([lead > 0, lead == 0, lead < 0], axis=1, weights=chances)
        earnings = np.average(earned, axis=1, weights=chances)
        if chances is not None:
            return cls(earnings, np.zeros((2, 2)), results, 0, is_win_or_lose)
        return cls(earnings, np.cov(earned), results, len(lead), is_win_or_lose)


class Crosstable(NamedTuple):
    """By the row's player and the column's, as means over both seats."""

    #: What the row earns in a match.
    payoffs: Array
    #: The share of the matches that the row wins, with a tie as half a win.
    shares: Array

    def among(self, players: Array) -> "Crosstable":
        """The table of these rows, in this order. A row may come more than once."""
        cells = np.ix_(players, players)
        return Crosstable(self.payoffs[cells], self.shares[cells])


class Results:
    """All the seatings of a tournament, by the numbers of their first and second player."""

    def __init__(self, players: int, seatings: Mapping[tuple[int, int], Seating]) -> None:
        self.players = players
        # The shapes are spelt out, since copies of a single player have no seatings at all.
        self.cells = tuple(np.array(list(seatings), int).reshape(-1, 2).T)
        self.earnings = np.reshape([each.earnings for each in seatings.values()], (-1, 2))
        self.covariances = np.array([each.covariance for each in seatings.values()])
        self.results = np.reshape([each.results for each in seatings.values()], (-1, 3))
        self.matches = np.array([each.matches for each in seatings.values()])
        self.is_win_or_lose = all(each.is_win_or_lose for each in seatings.values())

    @property
    def is_exact(self) -> bool:
        return not self.matches.any()

    def table(self) -> Crosstable:
        return self._table(self.earnings, self.results)

    def plausible_tables(self, count: int, rng: np.random.Generator) -> Iterator[Crosstable]:
        """Tables that endless matches might give, drawn by how well they fit the matches played.

        The chances of a win, a tie and a loss are drawn from Dirichlet's distribution. Half a win
        and half a loss are added, as in Jeffreys' interval, so a clean sweep is not taken as sure.
        Any other mean payoff is drawn from Student's distribution.
        """
        sampled = self.matches > 0
        matches = self.matches[sampled, None]
        counts = self.results[sampled] * matches + [0.5, 0, 0.5]
        variances, axes = np.linalg.eigh(self.covariances[sampled])
        standard_errors = np.sqrt(variances.clip(min=0) / matches)

        for _ in range(count):
            results = self.results.copy()
            weights = rng.gamma(counts)
            results[sampled] = weights / weights.sum(axis=1, keepdims=True)

            earnings = self.earnings.copy()
            if self.is_win_or_lose:
                lead = results[sampled, 0] - results[sampled, 2]
                earnings[sampled] = np.column_stack([lead, -lead])
            else:
                errors = standard_errors * rng.standard_t(matches - 1, standard_errors.shape)
                earnings[sampled] += np.einsum("sij,sj->si", axes, errors)
            yield self._table(earnings, results)

    def _table(self, earnings: Array, results: Array) -> Crosstable:
        """A seating that is missing counts as a tie in which nobody earns anything."""
        as_first, as_second, lead = np.zeros((3, self.players, self.players))
        as_first[self.cells] = earnings[:, 0]
        as_second[self.cells] = earnings[:, 1]
        lead[self.cells] = results[:, 0] - results[:, 2]
        payoffs = (as_first + as_second.T) / 2
        shares = 0.5 + (lead - lead.T) / 4
        return Crosstable(payoffs, shares)
