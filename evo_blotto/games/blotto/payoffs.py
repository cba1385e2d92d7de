"""Wars as the engine sees them: zero-sum payoffs, and a fast round robin."""

import math
from typing import Any

import numpy as np

from evo_blotto.core.mixture import Mixture
from evo_blotto.core.round_robin import RoundRobin
from evo_blotto.core.zero_sum import ZeroSum
from evo_blotto.engine.matches import totals
from evo_blotto.games.blotto.kernel import fighting, forces, shuffled, wars
from evo_blotto.games.blotto.kernel.rule import kernel_rule
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.numerics.arrays import Array, Pairs
from evo_blotto.settings import InputError

#: Against a longer mixture, the last digits of a payoff are not worth their time in training.
LONG_MIXTURE = 2**14


class Wars(ZeroSum):
    """There is no luck, so seeds are ignored."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules

    def paired(self, first: Array, second: Array, pairs: Pairs, seed: int) -> Array:
        return wars.listed(self.rules, first, second, pairs)

    def payoffs(self, first: Array, second: Array, seed: int = 0) -> Array:
        return wars.payoffs(self.rules, first, second)

    def expected(self, side: int, mine: Array, theirs: Mixture, seed: int = 0) -> Array:
        return wars.expected(self.rules, mine, theirs)

    def training_expected(
        self, side: int, mine: Array, theirs: Mixture, seed: int
    ) -> tuple[Array, int]:
        if len(theirs.genomes) <= LONG_MIXTURE or self.rules.own:
            return super().training_expected(side, mine, theirs, seed)
        return wars.roughly_expected(self.rules, mine, theirs), len(mine) * len(theirs.genomes)


class ShuffledWars(Wars):
    """Each allocation is played in a random order, and a payoff is the mean over all orders."""

    training_expected = ZeroSum.training_expected

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self.matches_per_payoff = math.factorial(min(rules.battles, shuffled.FEW_BATTLES))

    def paired(self, first: Array, second: Array, pairs: Pairs, seed: int) -> Array:
        return self.payoffs(first, second)[pairs[0], pairs[1]]

    def payoffs(self, first: Array, second: Array, seed: int = 0) -> Array:
        return shuffled.payoffs(self.rules, first, second)

    def expected(self, side: int, mine: Array, theirs: Mixture, seed: int = 0) -> Array:
        step = max(1, 2**22 // len(theirs.genomes))  # So that the matrix stays small.
        parts = [mine[start : start + step] for start in range(0, len(mine), step)]
        return np.concatenate([ZeroSum.expected(self, side, part, theirs, seed) for part in parts])


class WarRoundRobin(RoundRobin):
    """The kernel adds the outcomes up as it goes, so no pair is ever listed."""

    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.rule = kernel_rule(rules)
        super().__init__(Wars(rules).earnings, block=4096, unit=self.rule.unit)

    def listed(self, first: Array, second: Array, pairs: Pairs, seed: int) -> tuple[Array, int]:
        return self.earnings(first, second, pairs, seed)  # Only `points` counts in units.

    def prepare(self, *groups: Array) -> list[Array]:
        return forces.packed_forces(self.rules, *groups)

    def points(self, first: Array, second: Array | None, seed: int) -> tuple[Array, Array, int]:
        front = fighting.front(self.rule, first if second is None else second)
        ours, theirs = fighting.net_outcomes(self.rule, first, front, second is None)
        # A war is 1 point, plus its payoff.
        if second is None:
            return ours + self.unit * (len(first) - 1), theirs, math.comb(len(first), 2)
        ours += self.unit * len(second)
        theirs += self.unit * len(first)
        return ours, theirs, len(first) * len(second)


def round_robin_of(rules: Rules) -> RoundRobin:
    return RoundRobin(Wars(rules).earnings, block=512) if rules.own else WarRoundRobin(rules)


def points(rules: Rules, allocations: Any) -> Array:
    """Each allocation's total in a round robin of all, on the calling thread.

    Args:
        rules: The game's rules.
        allocations: A row of whole numbers for each player.
    """
    rows = np.asarray(allocations)
    if rows.ndim != 2 or rows.shape[1] != rules.battles or rows.dtype.kind not in "iu":
        raise InputError(
            f"allocations must be rows of {rules.battles} whole numbers, "
            f"not {rows.dtype}{list(rows.shape)}"
        )
    if not len(rows):
        return np.zeros(0, int)
    budget = max(rules.budgets)
    if rows.min() < 0 or rows.max() > budget or rows.sum(axis=1).max() > budget:
        raise InputError(f"an allocation has a negative number, or more than {budget:,} soldiers")
    if (rows > rules.most_troops).any():
        raise InputError("an allocation has more soldiers in a battle than its cap")
    by_side, _ = totals(round_robin_of(rules), (rows,), 0)
    return by_side[0]
