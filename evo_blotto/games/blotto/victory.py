"""A victory rule says how the battles decide a war.

A rule needs only its `payoff`. Each fast path, and each claim that a result is exact, asks the rule
for the property that it relies on. So a rule that declares nothing is slower, and still right.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from itertools import product

from evo_blotto.settings import InputError

#: A war's battles in order, each 1 if it was won, 0 if tied and -1 if lost.
Outcomes = Sequence[int]
#: How the compiled kernel turns a war's sum into its payoff. It looks any other rule up in a table.
PLURALITY, MAJORITY, MARGIN, TABLE = range(4)


@dataclass(frozen=True)
class Victory:
    #: For people. {what} is "battles", or "weight" where they differ in worth.
    about: str
    #: From the outcomes and each battle's worth to a payoff in [-1, 1]. The enemy's is opposite.
    payoff: Callable[[Outcomes, Sequence[int]], Fraction | int]
    #: The payoff is the worth won less the worth lost, as a share of all.
    is_additive: bool = False
    #: Battles of equal worth can change places.
    is_order_free: bool = False
    #: A better outcome in one battle never lowers the payoff.
    is_monotone: bool = False
    #: Pairs (a, b), such that a best reply to a single allocation is among the allocations that
    #: make a × worth won − b × worth lost largest.
    aims: tuple[tuple[int, int], ...] = ()
    kernel: int = TABLE


def _won_and_lost(outcomes: Outcomes, worth: Sequence[int]) -> tuple[int, int]:
    won = sum(weight for outcome, weight in zip(outcomes, worth) if outcome > 0)
    lost = sum(weight for outcome, weight in zip(outcomes, worth) if outcome < 0)
    return won, lost


def plurality(outcomes: Outcomes, worth: Sequence[int]) -> int:
    won, lost = _won_and_lost(outcomes, worth)
    if won == lost:
        return 0
    return 1 if won > lost else -1


def majority(outcomes: Outcomes, worth: Sequence[int]) -> int:
    won, lost = _won_and_lost(outcomes, worth)
    if 2 * won > sum(worth):
        return 1
    if 2 * lost > sum(worth):
        return -1
    return 0


def margin(outcomes: Outcomes, worth: Sequence[int]) -> Fraction:
    won, lost = _won_and_lost(outcomes, worth)
    return Fraction(won - lost, sum(worth))


VICTORIES = {
    "plurality": Victory(
        "whoever wins more {what} wins the war",
        plurality,
        is_order_free=True,
        is_monotone=True,
        aims=((1, 1),),
        kernel=PLURALITY,
    ),
    "majority": Victory(
        "winning the war takes more than half of all {what}, and anything less is a tie",
        majority,
        is_order_free=True,
        is_monotone=True,
        aims=((1, 0), (0, 1)),
        kernel=MAJORITY,
    ),
    "margin": Victory(
        "the payoff is {what} won less {what} lost, as a share of all",
        margin,
        is_additive=True,
        is_order_free=True,
        is_monotone=True,
        aims=((1, 1),),
        kernel=MARGIN,
    ),
}


def tabulated(victory: Victory, worth: Sequence[int]) -> tuple[list[int], int]:
    """Return every war's payoff as a whole number, and the number for a payoff of 1.

    A war's place in the list has its outcomes as digits in base 3, with 0 for a lost battle.
    """
    wars = product((-1, 0, 1), repeat=len(worth))
    payoffs = [Fraction(victory.payoff(outcomes, worth)) for outcomes in wars]
    from_the_other_side = reversed(payoffs)
    for ours, theirs in zip(payoffs, from_the_other_side):
        if ours != -theirs or abs(ours) > 1:
            raise InputError("a victory rule must pay from -1 to 1, and the enemy the opposite")
    unit = math.lcm(*{payoff.denominator for payoff in payoffs})
    return [int(payoff * unit) for payoff in payoffs], unit
