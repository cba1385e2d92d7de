"""This module turns what a user's `play` returns into each seat's payoff."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from evo_blotto import parallel
from evo_blotto.core.payoffs import Payoffs, both_seats
from evo_blotto.games.own.matches import Matches
from evo_blotto.numerics.arrays import Array, Lineups, Pairs


class OwnPayoffs(Payoffs):
    """In a zero-sum game `play` returns what the first wins, and in any other what each earns.

    Payoffs are shares of the `stakes`, and without those keep the user's own scale. They have the
    sign of their side's `weights`, so more is better for everyone.
    """

    def __init__(
        self,
        matches: Matches,
        stakes: float | None,
        weights: Sequence[tuple[float, ...]] = ((1,), (1,)),
        is_zero_sum: bool = True,
        scale: float = 1,
    ) -> None:
        # It leaves the game out, which would travel with every task.
        self.matches = matches
        self.seats = matches.seats
        self.stakes = stakes
        self.weights = weights
        self.is_zero_sum = is_zero_sum
        self.is_bounded = stakes is not None
        self.scale = scale
        self.matches_per_payoff = matches.per_pairing
        self.repeats = max(1, matches.luck)
        if matches.luck:
            self.noise = scale * min(0.99, 3 / math.sqrt(self.matches_per_payoff))
        self.block = 256 if matches.is_fast else 16
        self.needs_no_tasks = not matches.luck and not (matches.play and matches.play.is_batched)

    def outcomes(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        return self.signed(self.matches.seated(groups, lineups, seed))

    def paired(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        if len(groups) > 2:
            earned = self.outcomes(groups, lineups.repeat(self.repeats, axis=1), seed)
            return first_objective(earned).reshape(-1, self.repeats, len(groups)).mean(axis=1)
        if not self.is_zero_sum:
            earned, _ = self.rewards(groups[0], groups[1], lineups, seed)
            return first_objective(earned)
        results = self.matches.results(groups[0], groups[1], lineups, seed)
        if self.stakes is not None:
            results = np.clip(results / self.stakes, -1, 1)
        leads = results[:, :, 0]
        if self.matches.swaps_seats:
            leads = leads - results[:, :, 1]
        total = np.zeros(len(leads))
        for repeat in leads.T:
            total += repeat
        return self.signed(total / self.matches_per_payoff)

    def rewards(self, first: Array, second: Array, pairs: Pairs, seed: int) -> tuple[Array, int]:
        if self.is_zero_sum:
            return super().rewards(first, second, pairs, seed)
        results = self.matches.results(first, second, pairs, seed).mean(axis=1)
        earned = results[:, 0]
        if self.matches.swaps_seats:
            from_the_other_seat = results[:, 1, ::-1]
            earned = (earned + from_the_other_seat) / 2
        return self.signed(earned), len(earned) * self.matches_per_payoff

    def signed(self, results: Array) -> Array:
        """Return what `play` gave by seat, with the sign turned wherever a side minimises."""
        if self.is_zero_sum:
            # Adding or subtracting from 0 turns -0 into 0.
            return both_seats(0.0 - results if self.weights[0][0] < 0 else results + 0.0)
        if results.ndim == 1:  # They cooperate, and each earns the one number.
            results = results[:, None].repeat(len(self.seats), axis=1)
        objectives = results.shape[2] if results.ndim == 3 else 1
        signs = np.ones((len(self.seats), objectives))
        for seat, side in enumerate(self.seats):
            weights = self.weights[side][:objectives]
            signs[seat, : len(weights)] = np.sign(weights)
        return results * signs.reshape(results.shape[1:]) + 0.0


def first_objective(earned: Array) -> Array:
    return earned[:, :, 0] if earned.ndim == 3 else earned


def map_for(matches: Matches) -> Callable[..., Any]:
    """Compiled code runs on threads. Anything else holds the GIL, and needs processes."""
    return parallel.spread if matches.is_compiled else parallel.spread_python
