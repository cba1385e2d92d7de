"""This module turns what a user's `play` returns into payoffs."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from evo_blotto.core.batch import Batch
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
        self.follow_the_simulation()

    def follow_the_simulation(self) -> None:
        matches = self.matches
        #: By seat, the least that a player has earned under this simulator.
        self.lowest: Any = np.nan
        spread = self.scale * min(0.99, 3 / math.sqrt(self.matches_per_payoff))
        self.noise = spread if matches.luck else 0.0
        self.block = 256 if matches.is_fast else 16
        self.needs_no_tasks = not matches.luck and not (matches.play and matches.play.is_batched)
        if matches.simulator.simulation.is_by_match:  # The simulator cuts a batch up itself.
            self.block = 512

    def outcomes(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        batch = self.matches.seated(groups, lineups, seed)
        return self._earned(self.matches.played(batch), batch)

    def _earned(self, results: Array, batch: Batch) -> Array:
        earned = self.signed(results)
        if not self.matches.may_skip:
            return earned
        self.lowest = np.fmin(self.lowest, np.fmin.reduce(earned))
        return _without_failures(earned, batch, np.nan_to_num(self.lowest))

    def paired(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        if len(groups) > 2:
            earned = self.outcomes(groups, lineups.repeat(self.repeats, axis=1), seed)
            return first_objective(earned).reshape(-1, self.repeats, len(groups)).mean(axis=1)
        return first_objective(self._in_pairs(groups[0], groups[1], lineups, seed))

    def rewards(self, first: Array, second: Array, pairs: Pairs, seed: int) -> tuple[Array, int]:
        if self.is_zero_sum:
            return super().rewards(first, second, pairs, seed)
        return self._in_pairs(first, second, pairs, seed), pairs.shape[1] * self.matches_per_payoff

    def _in_pairs(self, first: Array, second: Array, pairs: Pairs, seed: int) -> Array:
        """Return what both players of each pair earn, as the mean over its repeats and seatings."""
        batch = self.matches.in_every_seating(first, second, pairs, seed)
        results = self.matches.played(batch)
        if self.stakes is not None:
            results = np.clip(results / self.stakes, -1, 1)
        by_pair = (pairs.shape[1], self.repeats, 1 + self.matches.swaps_seats)
        # One number serves both players, which is quicker.
        if self.is_zero_sum and not self.matches.may_skip:
            results = results.reshape(by_pair)
            leads = results[:, :, 0]
            if self.matches.swaps_seats:
                leads = leads - results[:, :, 1]
            total = np.zeros(len(leads))
            for repeat in leads.T:
                total += repeat
            return self.signed(total / self.matches_per_payoff)
        earned = self._earned(results, batch)
        earned = earned.reshape(*by_pair, *earned.shape[1:]).mean(axis=1)
        if self.matches.swaps_seats:
            from_the_other_seat = earned[:, 1, ::-1]
            return (earned[:, 0] + from_the_other_seat) / 2
        return earned[:, 0]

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


def _without_failures(earned: Array, batch: Batch, lowest: Array) -> Array:
    """Give the players of a failed match what they usually earn, so that it counts for nobody.

    That is the seat's mean, and what the player earns beyond it in its other matches. A player with
    no result at all gets the `lowest` that anyone has had.
    """
    has_failed = np.isnan(earned).reshape(len(earned), -1).any(axis=1)
    if has_failed.all():
        return np.broadcast_to(lowest, (len(earned), *lowest.shape)).copy()
    played = earned[~has_failed]
    by_seat = played.mean(axis=0)
    # Each seat of each match gets the number of its player, among those of all pools.
    pools = [id(pool) for pool in batch.pools]
    offsets = np.array([pools.index(pool) for pool in pools]) * (batch.lineups.max() + 1)
    players = batch.lineups.T + offsets
    totals = np.zeros((players.max() + 1, *earned.shape[2:]))
    np.add.at(totals, players[~has_failed], played - by_seat)
    counts = np.bincount(players[~has_failed].ravel(), minlength=len(totals))
    leads = (totals.T / np.maximum(1, counts)).T
    leads[counts == 0] = -np.inf
    earned[has_failed] = np.clip(by_seat + leads[players[has_failed]], lowest, played.max(axis=0))
    return earned
