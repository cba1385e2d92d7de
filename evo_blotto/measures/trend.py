"""Whether late champions differ from early ones by more than the luck of who became champion.

Where nothing is inherited, all champions are drawn alike, and generation 0's is as likely as any
other to be a weak one. A claim of progress must rule that out.
"""

import math
from itertools import combinations

import numpy as np

from evo_blotto.numerics.arrays import Array
from evo_blotto.ratings.significance import Measurement

MOST_LATE = 12
#: The levels of the two tests. The t-test's is strict, since champions' strengths are often skewed.
PERMUTATION_LEVEL = 0.025
T_LEVEL = 0.001
#: Fewer late champions could all be equally strong by chance.
LEAST_LATE = 6


def early_and_late(last: int, most_late: int = MOST_LATE) -> tuple[list[int], list[int]]:
    """Return the first few generations, and some of the last quarter or, in a short run, more."""
    early = list(range(max(1, min(4 if most_late == MOST_LATE else 3, (last + 1) // 3))))
    start = max(len(early), min(math.ceil(0.75 * last), last + 1 - most_late))
    late = np.unique(np.linspace(min(start, last), last, most_late).round().astype(int))
    return early, late.tolist()


def is_beyond_luck(early: Array, late: Array) -> bool:
    """Tell whether the late strengths differ from the first, `early[0]`, by either of two tests.

    A permutation test finds a rise that takes some generations. A t-test finds one that takes a
    single generation, by asking whether the first champion could be one more of the late ones.
    """
    direction = np.sign(late.mean() - early[0])
    everyone = direction * np.concatenate([early, late])
    totals = everyone[list(combinations(range(len(everyone)), len(early)))].sum(axis=1)
    rounding = 1e-12 * np.abs(everyone).max()
    if 2 * np.mean(totals <= totals[0] + rounding) <= PERMUTATION_LEVEL:
        return True
    if len(late) < LEAST_LATE:
        return False
    mean = Measurement.mean_of(direction * late)
    one_more = mean._replace(standard_error=mean.standard_error * math.sqrt(len(late) + 1))
    return one_more.is_ahead_of(Measurement(direction * early[0]), T_LEVEL)


def change_of(gain: float, is_clear: bool) -> str:
    if not is_clear or not gain:
        return "unclear"
    return "improved" if gain > 0 else "worse"
