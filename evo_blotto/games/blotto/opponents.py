"""Blotto's built-in strategies are the fixed opponents of the measures, and names for `play`."""

from functools import lru_cache

import numpy as np

from evo_blotto.core.mixture import Mixture
from evo_blotto.core.seeds import seeded
from evo_blotto.games.blotto.operators import apportion, random_allocation, within
from evo_blotto.games.blotto.replies import allocations
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.numerics.arrays import Array

#: Past this many allocations, `uniform` is a fixed sample of that size.
SAMPLE = 4096
#: The fixed samples of the other two.
EVEN_DRAWS = 64
FOCUSED_DRAWS = 256


@lru_cache(maxsize=16)
def opponents(rules: Rules, side: int) -> dict[str, Mixture]:
    soldiers = rules.budgets[side]
    battles = rules.battles
    caps = rules.caps
    with seeded("opponents"):
        if allocations.count(soldiers, battles, caps=caps) <= SAMPLE:
            uniform = allocations.every(soldiers, battles, caps=caps).tolist()
        else:
            uniform = [random_allocation(soldiers, battles, caps) for _ in range(SAMPLE)]
        even = [within(_split(np.array(rules.worth), soldiers), caps) for _ in range(EVEN_DRAWS)]
        focused = [
            within(_split(_bare_majority(rules), soldiers), caps) for _ in range(FOCUSED_DRAWS)
        ]
    return {
        "uniform": Mixture.of(uniform),
        "even": Mixture.of(even),
        "focused": Mixture.of(focused),
    }


def sampled(rules: Rules) -> dict[str, int]:
    """Return the opponents for which a sample stands, each with its number of draws."""
    draws = {"focused": FOCUSED_DRAWS}
    for soldiers in rules.budgets:
        if allocations.count(soldiers, rules.battles, caps=rules.caps) > SAMPLE:
            draws["uniform"] = SAMPLE
        if rules.caps or any(soldiers * worth % sum(rules.worth) for worth in rules.worth):
            draws["even"] = EVEN_DRAWS
    return draws


def _split(shares: Array, soldiers: int) -> list[int]:
    """Split the soldiers in proportion, and send the odd ones to random battles."""
    order = np.random.permutation(len(shares))
    shuffled = np.array(apportion(shares[order].tolist(), soldiers))
    return shuffled[order.argsort()].tolist()


def _bare_majority(rules: Rules) -> Array:
    """Return the weights of random battles that just pass half of all, and 0 for the rest."""
    worth = np.array(rules.worth)
    order = np.random.permutation(rules.battles)
    running_total = worth[order].cumsum()
    needed = np.searchsorted(2 * running_total, worth.sum(), "right") + 1
    worth[order[needed:]] = 0
    return worth
