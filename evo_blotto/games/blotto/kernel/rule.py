"""The scoring and the victory rule, in the form that the kernel reads."""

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


class Course(NamedTuple):
    """For a war whose battles are fought one by one."""

    scoring: int
    goal: int
    #: What each battle scores if it is won, and if it is tied.
    prizes: Array


class KernelRule(NamedTuple):
    victory: int
    #: What winning and losing each battle adds to a war's sum.
    won: Array
    lost: Array
    #: Under majority the sum holds the weight won above these bits, and the weight lost in them.
    mask: int
    half: int
    #: The outcome that is a payoff of 1.
    unit: int
    #: Zero, in a type that can add up outcomes.
    zero: Any
    #: For a rule without code of its own: the outcome of each sum, from the lowest sum up.
    table: Array
    #: With one, `won` and `lost` say only who wins a battle.
    course: Course | None = None


@lru_cache(maxsize=32)
def kernel_rule(rules: Rules) -> KernelRule:
    """An outcome is the payoff times `unit`."""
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
    dtype = _narrowest_type(won.sum())
    has_small_outcomes = dtype is np.int8 or (victory != MARGIN and dtype is np.int16)
    zero = np.int32(0) if has_small_outcomes else np.int64(0)
    unit = total if victory == MARGIN else 1
    return KernelRule(
        victory=victory,
        won=won.astype(dtype),
        lost=lost.astype(dtype),
        mask=mask,
        half=total // 2,
        unit=unit,
        zero=zero,
        table=np.zeros(0, dtype),
    )


@lru_cache(maxsize=32)
def score_rule(rules: Rules) -> KernelRule:
    """An outcome is the army's own score, in `rules.score_unit`."""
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
    dtype = _narrowest_type(out_of_reach)
    counts_worth = victory in (MARGIN, SCORE)
    has_small_outcomes = dtype is np.int8 or (not counts_worth and dtype is np.int16)
    return KernelRule(
        victory=victory,
        won=np.full(rules.battles, 1, dtype),
        lost=np.full(rules.battles, -1, dtype),
        mask=0,
        half=total // 2,
        unit=total if counts_worth else 1,
        zero=np.int32(0) if has_small_outcomes else np.int64(0),
        table=np.zeros(0, dtype),
        course=Course(scoring, min(goal, out_of_reach), prizes.astype(dtype)),
    )


def _narrowest_type(largest: int) -> Any:
    """The narrower the type, the more wars fit in a vector register."""
    for dtype in (np.int8, np.int16):
        if largest <= np.iinfo(dtype).max:
            return dtype
    return np.int64


def _by_table(rules: Rules) -> KernelRule:
    """Each battle is a digit in base 3, so a war's sum says how every battle ended."""
    outcomes, unit = tabulated(rules.victory_rule, rules.worth)
    digits = 3 ** np.arange(rules.battles)[::-1]
    middle = len(outcomes) // 2
    return KernelRule(
        victory=TABLE,
        won=digits,
        lost=-digits,
        mask=0,
        half=middle,
        unit=unit,
        zero=np.int64(0),
        table=np.array(outcomes),
    )
