"""A side of `play` or `tournament` is typed as its numbers of soldiers, or is a built-in name.

The measures use a fixed sample for each name. Here that would pass for the strategy itself, so a
name's allocations are all listed, or else a new one is drawn for each war.
"""

import math
from collections.abc import Iterator
from functools import lru_cache, partial
from itertools import combinations

import numpy as np

from evo_blotto.core.mixture import Mixture
from evo_blotto.core.notation import Notation, Player
from evo_blotto.core.seeds import seeded
from evo_blotto.games.blotto.operators import random_allocation, within
from evo_blotto.games.blotto.opponents import SAMPLE, opponents
from evo_blotto.games.blotto.replies import allocations
from evo_blotto.games.blotto.rules import Rules, split_list
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import checked, exactly, plainly, whole


class BlottoNotation(Notation):
    def typed(self, text: str) -> Mixture:
        numbers = [exactly(troops) for troops in split_list(text)]
        what = f"each number in {text.strip():.60}"
        allocation = [checked(what, plainly(number), whole(0, 10**9)) for number in numbers]
        return Mixture.of([allocation])


NOTATION = BlottoNotation(["uniform", "even", "focused"])


@lru_cache(maxsize=48)
def named_player(name: str, rules: Rules, side: int) -> Player:
    every = _every_allocation(name, rules, rules.budgets[side])
    if every is not None:
        return Player(name, Mixture.of(every))
    sampler = partial(_drawn, name, rules, rules.budgets[side])
    return Player(name, opponents(rules, side)[name], sampler=sampler)


def _every_allocation(name: str, rules: Rules, soldiers: int) -> list[list[int]] | None:
    """Return the allocations that a name plays, if they are few and all equally likely."""
    battles = rules.battles
    if name == "uniform":
        if allocations.count(soldiers, battles, caps=rules.caps) > SAMPLE:
            return None
        return allocations.every(soldiers, battles, caps=rules.caps).tolist()

    total = sum(rules.worth)
    if name == "even" and all(soldiers * worth % total == 0 for worth in rules.worth):
        every = [[soldiers * worth // total for worth in rules.worth]]
    elif len(set(rules.worth)) == 1:
        manned = battles if name == "even" else battles // 2 + 1
        if math.comb(battles, manned) * math.comb(manned, soldiers % manned) > SAMPLE:
            return None
        every = list(_equal_splits(soldiers, battles, manned))
    else:
        return None
    is_over_a_cap = rules.caps and (np.array(every) > rules.caps).any()
    return None if is_over_a_cap else every


def _equal_splits(soldiers: int, battles: int, manned: int) -> Iterator[list[int]]:
    """Yield every way to spread the soldiers as evenly as can be over that many battles."""
    each, odd = divmod(soldiers, manned)
    for chosen in combinations(range(battles), manned):
        for larger in combinations(chosen, odd):
            allocation = np.zeros(battles, int)
            allocation[list(chosen)] = each
            allocation[list(larger)] += 1
            yield allocation.tolist()


def _drawn(name: str, rules: Rules, soldiers: int, count: int, rng: np.random.Generator) -> Array:
    if name == "uniform" and rules.caps:
        with seeded(rng.integers(2**62)):
            drawn = [random_allocation(soldiers, rules.battles, rules.caps) for _ in range(count)]
        return np.array(drawn)
    if name == "uniform":
        # With chances that are themselves drawn evenly, every allocation is equally likely.
        return rng.multinomial(soldiers, rng.dirichlet(np.ones(rules.battles), count))

    shares = np.tile(np.array(rules.worth, float), (count, 1))
    if name == "focused":
        shares = _bare_majorities(shares, rng)
    splits = _splits(shares, soldiers, rng)
    if not rules.caps:
        return splits
    with seeded(rng.integers(2**62)):
        return np.array([within(split, rules.caps) for split in splits.tolist()])


def _bare_majorities(worth: Array, rng: np.random.Generator) -> Array:
    """Each row keeps random battles that together just pass half of its worth."""
    orders = rng.random(worth.shape).argsort(axis=1)
    shuffled = np.take_along_axis(worth, orders, axis=1)
    before = shuffled.cumsum(axis=1) - shuffled
    shuffled[2 * before > worth[0].sum()] = 0
    return np.take_along_axis(shuffled, orders.argsort(axis=1), axis=1)


def _splits(shares: Array, soldiers: int, rng: np.random.Generator) -> Array:
    """Do `operators.apportion` for all rows at once, each with its battles in a random order."""
    orders = rng.random(shares.shape).argsort(axis=1)
    edges = np.take_along_axis(shares, orders, axis=1).cumsum(axis=1)
    offsets = rng.uniform(0, 0.999999, (len(shares), 1))
    due = (edges / edges[:, -1:] * soldiers + offsets).astype(int)
    shuffled = np.diff(due, axis=1, prepend=0)
    return np.take_along_axis(shuffled, orders.argsort(axis=1), axis=1)
