"""From what a user's `play` returns to the engine's payoffs and earnings."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from evo_blotto import parallel
from evo_blotto.core.lineups import in_company
from evo_blotto.core.round_robin import Earnings, RoundRobin
from evo_blotto.core.zero_sum import ZeroSum
from evo_blotto.games.own.matches import Matches
from evo_blotto.numerics.arrays import Array, Lineups, Pairs, every_pair


class OwnZeroSum(ZeroSum):
    """`play` returns what the first wins from the second."""

    def __init__(
        self, matches: Matches, stakes: float | None, scale: float = 1, sign: int = 1
    ) -> None:
        """Payoffs are shares of the `stakes`. Without those they keep the user's own scale.

        `sign` is -1 where the first side minimises what `play` returns.
        """
        self.matches = matches
        self.sign = sign
        self.stakes = stakes
        self.is_bounded = stakes is not None
        self.scale = scale
        self.matches_per_payoff = matches.per_pairing
        if matches.luck:
            self.noise = scale * min(0.99, 3 / math.sqrt(self.matches_per_payoff))

    def by_seat(self, results: Array) -> Array:
        """What each seat earns, on the scale of `play`."""
        return np.outer(results, [self.sign, -self.sign]) + 0.0

    def seated(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        return self.by_seat(self.matches.seated(groups, lineups, seed))

    def paired(self, first: Array, second: Array, pairs: Pairs, seed: int) -> Array:
        results = self.matches.results(first, second, pairs, seed)
        if self.stakes is not None:
            results = np.clip(results / self.stakes, -1, 1)
        payoffs = results[:, :, 0]
        if self.matches.swaps_seats:
            payoffs = payoffs - results[:, :, 1]
        total = np.zeros(len(payoffs))
        for repeat in payoffs.T:
            total += repeat
        return self.sign * total / self.matches_per_payoff + 0.0  # Adding 0 turns -0 into 0.

    def earnings(self, first: Array, second: Array, pairs: Pairs, seed: int) -> tuple[Array, int]:
        if self.is_bounded:
            return super().earnings(first, second, pairs, seed)
        payoffs = self.paired(first, second, pairs, seed)
        return np.column_stack([payoffs, 0 - payoffs]), len(payoffs) * self.matches_per_payoff


class OwnEarnings:
    """`play` returns what each earns: a number, one for each objective, or one for them all."""

    def __init__(self, matches: Matches, weights: tuple[tuple[float, ...], ...]) -> None:
        self.matches = matches
        self.weights = weights

    def by_seat(self, results: Array) -> Array:
        """What each seat earns in its first objective."""
        return self.signed(results).reshape(len(results), len(self.matches.seats), -1)[:, :, 0]

    def signed(self, results: Array) -> Array:
        """Results by seat, with the sign turned wherever the seat's side minimises."""
        if results.ndim == 1:  # They cooperate, and each earns the one number.
            results = results[:, None].repeat(len(self.matches.seats), axis=1)
        objectives = results.shape[2] if results.ndim == 3 else 1
        signs = np.ones((len(self.matches.seats), objectives))
        for seat, side in enumerate(self.matches.seats):
            weights = self.weights[side][:objectives]
            signs[seat, : len(weights)] = np.sign(weights)
        return results * signs.reshape(results.shape[1:]) + 0.0

    def seated(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        return self.signed(self.matches.seated(groups, lineups, seed))

    def _mean_outcomes(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        repeats = max(1, self.matches.luck)
        earned = self.by_seat(self.matches.seated(groups, lineups.repeat(repeats, axis=1), seed))
        return earned.reshape(-1, repeats, len(groups)).mean(axis=1)

    def earnings(self, first: Array, second: Array, pairs: Pairs, seed: int) -> tuple[Array, int]:
        results = self.matches.results(first, second, pairs, seed).mean(axis=1)
        earned = results[:, 0]
        if self.matches.swaps_seats:
            from_the_other_seat = results[:, 1, ::-1]
            earned = (earned + from_the_other_seat) / 2
        return self.signed(earned), len(earned) * self.matches.per_pairing

    def table(self, side: int, mine: Array, company: list[Array], seed: int) -> Array:
        """As `Comparing.table`, in the first objective."""
        if len(self.matches.seats) > 2:
            return in_company(self._mean_outcomes, self.matches.seats, side, mine, company, seed)
        theirs = company[len(company) - 1 - side]
        pairs = every_pair(len(mine), len(theirs))
        if side == 0:
            earned, _ = self.earnings(mine, theirs, pairs, seed)
        else:
            earned, _ = self.earnings(theirs, mine, pairs[::-1], seed)
        return earned[:, side].reshape(len(mine), len(theirs), -1)[:, :, 0]


def round_robin_for(matches: Matches, earnings: Earnings) -> RoundRobin:
    round_robin = RoundRobin(earnings, block=256 if matches.is_fast else 16)
    round_robin.needs_no_tasks = not matches.luck and not (matches.play and matches.play.is_batched)
    return round_robin


def map_for(matches: Matches) -> Callable[..., Any]:
    """Compiled code runs on threads. Anything else holds the GIL, and needs processes."""
    return parallel.spread if matches.is_compiled else parallel.spread_python
