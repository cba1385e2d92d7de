"""From what a user's `play` returns to the engine's payoffs and earnings."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from evo_blotto import parallel
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.round_robin import Earnings, RoundRobin
from evo_blotto.core.zero_sum import ZeroSum
from evo_blotto.games.scripted.matches import ScriptedMatches
from evo_blotto.numerics.arrays import Array, Pairs, every_pair


class ScriptedZeroSum(ZeroSum):
    """`play` returns what the first wins from the second."""

    def __init__(self, matches: ScriptedMatches, stakes: float | None, scale: float = 1) -> None:
        """Payoffs are shares of the `stakes`. Without those they keep the user's own scale."""
        self.matches = matches
        self.stakes = stakes
        self.is_bounded = stakes is not None
        self.scale = scale
        self.matches_per_payoff = matches.per_pairing
        if matches.luck:
            self.noise = scale * min(0.99, 3 / math.sqrt(self.matches_per_payoff))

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
        return total / self.matches_per_payoff

    def earnings(self, first: Array, second: Array, pairs: Pairs, seed: int) -> tuple[Array, int]:
        if self.is_bounded:
            return super().earnings(first, second, pairs, seed)
        payoffs = self.paired(first, second, pairs, seed)
        return np.column_stack([payoffs, 0 - payoffs]), len(payoffs) * self.matches_per_payoff


class ScriptedEarnings:
    """`play` returns what each earns: a number, or one for each objective."""

    def __init__(self, matches: ScriptedMatches) -> None:
        self.matches = matches

    def earnings(self, first: Array, second: Array, pairs: Pairs, seed: int) -> tuple[Array, int]:
        results = self.matches.results(first, second, pairs, seed).mean(axis=1)
        earned = results[:, 0]
        if self.matches.swaps_seats:
            from_the_other_seat = results[:, 1, ::-1]
            earned = (earned + from_the_other_seat) / 2
        return earned, len(earned) * self.matches.per_pairing

    def expected(self, side: int, mine: Array, theirs: Mixture, seed: int) -> Array:
        """What each of that side's genomes earns against a mixture, in its first objective."""
        pairs = every_pair(len(mine), len(theirs.genomes))
        if side == 0:
            earned, _ = self.earnings(mine, theirs.genomes, pairs, seed)
        else:
            earned, _ = self.earnings(theirs.genomes, mine, pairs[::-1], seed)
        ours = earned[:, side].reshape(len(mine), len(theirs.genomes), -1)
        return ours[:, :, 0] @ theirs.probabilities


def round_robin_for(matches: ScriptedMatches, earnings: Earnings) -> RoundRobin:
    return RoundRobin(earnings, block=256 if matches.is_fast else 16)


def map_for(matches: ScriptedMatches) -> Callable[..., Any]:
    """Compiled code runs on threads. Anything else holds the GIL, and needs processes."""
    runs_on_threads = matches.play and matches.play.is_compiled and matches.is_fast
    return parallel.spread if runs_on_threads else parallel.spread_python
