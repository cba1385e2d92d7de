"""This module puts the scoring rule and the victory rule in the form that the kernel reads."""

import math
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.games.blotto.rules import Rules
from evo_blotto.games.blotto.scoring import FIRST_TO, IN_A_ROW
from evo_blotto.games.blotto.victory import MAJORITY, MARGIN, TABLE, tabulated
from evo_blotto.numerics.arrays import Array

#: In place of a victory rule: the outcome is the army's own score.
SCORE = -1


class Sequential(NamedTuple):
    """It describes a scoring rule under which the battles are fought one by one."""

    scoring: int
    goal: int
    #: What each battle scores if it is won, and if it is tied.
    prizes: Array


class KernelRule(NamedTuple):
    victory: int
    #: What winning and losing each battle adds to a war's sum.
    won: Array
    lost: Array
    half: int
    #: The outcome that is a payoff of 1.
    unit: int
    #: Zero, in a type that can add up outcomes.
    zero: Any
    #: Under majority the sum holds the weight won above these bits, and the weight lost in them.
    mask: int = 0
    #: For a rule without code of its own: the outcome of each sum, from the lowest sum up.
    table: Array = np.zeros(0, np.int64)
    #: With one, `won` and `lost` say only who wins a battle.
    sequential: Sequential | None = None


@lru_cache(maxsize=32)
def kernel_rule(rules: Rules) -> KernelRule:
    """Return the rule whose outcome is the payoff times `unit`."""
    victory = rules.victory_rule.kernel
    if rules.scoring_rule.kernel in (FIRST_TO, IN_A_ROW):
        return _one_by_one(rules, victory)
    if victory == TABLE:
        return _by_table(rules)
    worth = np.array(rules.worth)
    total = sum(rules.worth)
    mask = 2 ** total.bit_length() - 1
    if victory == MAJORITY:
        won = worth * (mask + 1)
        lost = worth
    else:
        won = worth
        lost = -worth
    dtype, zero = _narrowest_types(won.sum(), counts_worth=victory == MARGIN)
    unit = total if victory == MARGIN else 1
    return KernelRule(victory, won.astype(dtype), lost.astype(dtype), total // 2, unit, zero, mask)


@lru_cache(maxsize=32)
def score_rule(rules: Rules) -> KernelRule:
    """Return the rule whose outcome is the army's own score, in `rules.score_unit`."""
    return _one_by_one(rules, SCORE)


def _one_by_one(rules: Rules, victory: int) -> KernelRule:
    worth = np.array(rules.worth)
    prizes = np.column_stack([2 * worth, worth] if rules.ties else [worth, 0 * worth])
    total = int(prizes[:, 0].sum())
    out_of_reach = total + 1
    scoring = rules.scoring_rule.kernel
    if scoring == IN_A_ROW:
        goal = int(rules.scoring_rule.goal)
    elif scoring == FIRST_TO:
        goal = math.ceil(rules.scoring_rule.goal / rules.score_unit)
    else:
        scoring = FIRST_TO
        goal = out_of_reach
    counts_worth = victory in (MARGIN, SCORE)
    dtype, zero = _narrowest_types(out_of_reach, counts_worth)
    unit = total if counts_worth else 1
    won = np.ones(rules.battles, dtype)
    sequential = Sequential(scoring, min(goal, out_of_reach), prizes.astype(dtype))
    return KernelRule(victory, won, -won, total // 2, unit, zero, sequential=sequential)


def _narrowest_types(largest: int, counts_worth: bool) -> tuple[Any, Any]:
    """Return the type of a war's sum, and a zero in the type that adds up many outcomes.

    The narrower they are, the more wars fit in a vector register.
    """
    if largest <= np.iinfo(np.int8).max:
        return np.int8, np.int32(0)
    if largest <= np.iinfo(np.int16).max:
        return np.int16, np.int64(0) if counts_worth else np.int32(0)
    return np.int64, np.int64(0)


def _by_table(rules: Rules) -> KernelRule:
    """Each battle is a digit in base 3, so a war's sum says how every battle ended."""
    outcomes, unit = tabulated(rules.victory_rule, rules.worth)
    digits = 3 ** np.arange(rules.battles)[::-1]
    middle = len(outcomes) // 2
    return KernelRule(TABLE, digits, -digits, middle, unit, np.int64(0), table=np.array(outcomes))
