"""The engine sees wars as zero-sum payoffs, with a fast round robin."""

import math
from typing import Any

import numpy as np

from evo_blotto.core.mixture import Mixture
from evo_blotto.core.payoffs import Payoffs, Totals, both_seats, opponents_in
from evo_blotto.engine.matches import totals
from evo_blotto.games.blotto.kernel import fighting, forces, shuffled, wars
from evo_blotto.games.blotto.kernel.rule import kernel_rule
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.numerics.arrays import Array, Lineups
from evo_blotto.settings import InputError


class Wars(Payoffs):
    """There is no luck, so seeds are ignored."""

    is_zero_sum = True
    block = 512

    def __init__(self, rules: Rules) -> None:
        self.rules = rules

    def outcomes(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        return both_seats(wars.listed(self.rules, groups[0], groups[1], lineups))

    def table(self, side: int, mine: Array, profile: list[Array], seed: int = 0) -> Array:
        return wars.payoffs(self.rules, mine, opponents_in(profile, side))

    def expected(self, side: int, mine: Array, theirs: Mixture, seed: int = 0) -> Array:
        return wars.expected(self.rules, mine, theirs)


class CompiledWars(Wars):
    """Under a built-in scoring rule the kernel adds a round robin up, and lists no pairs."""

    block = 4096

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self.rule = kernel_rule(rules)
        self.unit = self.rule.unit

    def prepare(self, *groups: Array) -> list[Array]:
        return forces.packed_forces(self.rules, *groups)

    def round_robin(self, first: Array, second: Array | None, seed: int) -> Totals:
        front = fighting.front(self.rule, first if second is None else second)
        ours, theirs = fighting.net_outcomes(self.rule, first, front, second is None)
        # A war is 1 point, plus its payoff.
        if second is None:
            return Totals(ours + self.unit * (len(first) - 1), theirs, math.comb(len(first), 2))
        ours += self.unit * len(second)
        theirs += self.unit * len(first)
        return Totals(ours, theirs, len(first) * len(second))


class ShuffledWars(Wars):
    """Each allocation is played in a random order, and a payoff is the mean over all orders."""

    block = 4096

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self.matches_per_payoff = math.factorial(min(rules.battles, shuffled.FEW_BATTLES))

    def outcomes(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        return both_seats(self.table(0, groups[0], groups)[lineups[0], lineups[1]])

    def table(self, side: int, mine: Array, profile: list[Array], seed: int = 0) -> Array:
        return shuffled.payoffs(self.rules, mine, opponents_in(profile, side))

    def expected(self, side: int, mine: Array, theirs: Mixture, seed: int = 0) -> Array:
        parts = [mine[rows] for rows in wars.chunks(mine, theirs.genomes)]
        return np.concatenate([Payoffs.expected(self, side, part, theirs, seed) for part in parts])


def wars_under(rules: Rules) -> Wars:
    return Wars(rules) if rules.own else CompiledWars(rules)


def points(rules: Rules, allocations: Any) -> Array:
    """Return each allocation's total in a round robin of all, on the calling thread.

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
    return totals(wars_under(rules), (rows,), 0).points[0]
