"""Where the solver gets its replies from: a list of all, a dynamic program, or a search."""

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from evo_blotto.core.mixture import Mixture
from evo_blotto.games.blotto.game import Blotto
from evo_blotto.games.blotto.kernel.rule import kernel_rule
from evo_blotto.games.blotto.replies import knapsack
from evo_blotto.numerics.arrays import Array

#: The most wars that it may take to play every reply against one allocation.
MOST_LISTING_COST = 3 * 10**7
#: The most bytes kept for each allocation of the mixture, to save playing its wars again.
MOST_KEPT = 250_000


class Oracle(NamedTuple):
    #: From a mixture and the number wanted, to candidate replies and their payoffs.
    ask: Callable[[Mixture, int], tuple[Array, Array]]
    #: Whether a best reply is always among them.
    exact: bool


def oracle(game: Blotto, side: int, seed: int) -> Oracle:
    rng = np.random.default_rng([seed, side])
    if knapsack.applies(game.rules, game.budgets[side]):
        return Oracle(partial(_programmed, game, side, rng=rng), exact=True)
    if game.replies.listing_cost(side) <= MOST_LISTING_COST:
        return Oracle(_Listed(game, side), exact=True)

    def searched(theirs: Mixture, wanted: int) -> tuple[Array, Array]:
        found = game.replies.search(side, theirs, wanted, int(rng.integers(2**32)))
        return found, game.payoffs.expected(side, found, theirs)

    return Oracle(searched, exact=False)


def _programmed(
    game: Blotto, side: int, theirs: Mixture, wanted: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """The best reply under margin, and others that are best once one battle's troops are fixed."""
    won, lost = knapsack.gains(game.rules, game.budgets[side], theirs)
    gain = won - lost
    battles = np.arange(game.rules.battles)
    if game.shuffled:
        gain[:] = gain.mean(axis=0)
    gain = knapsack.capped(game.rules, gain)
    splits = [knapsack.best_split(gain)]
    # The (battle, troops) that gain more than one soldier fewer would.
    useful = np.argwhere(np.diff(gain, prepend=-1) > 0)
    affordable = 10 * knapsack.MOST_STEPS // gain.size // gain.shape[1]
    for battle, troops in rng.permutation(useful)[: min(wanted, affordable)]:
        forced = gain.copy()
        forced[battle, troops] += 2  # No other choice can make up for this.
        splits.append(knapsack.best_split(forced))
    found = np.array(splits)
    return game.replies.canonical(found), gain[battles, found].sum(axis=1)


class _Listed:
    """Plays every reply. While they are few, it keeps their payoffs against each allocation met."""

    def __init__(self, game: Blotto, side: int) -> None:
        self.game = game
        self.side = side
        self.replies = game.replies.every(side)
        self.unit = kernel_rule(game.rules).unit
        if game.shuffled:
            self.unit *= math.factorial(game.rules.battles)
        self.dtype = np.dtype(np.int16 if self.unit < 2**15 else float)
        self.kept: dict[bytes, Array] = {}

    def __call__(self, theirs: Mixture, wanted: int) -> tuple[Array, Array]:
        if len(self.replies) * self.dtype.itemsize > MOST_KEPT:
            return self.replies, self.game.payoffs.expected(self.side, self.replies, theirs)
        payoffs = np.zeros(len(self.replies))
        kept = {}
        for allocation, probability in zip(theirs.genomes, theirs.probabilities):
            key = allocation.tobytes()
            column = self.kept.get(key)
            if column is None:
                column = self._against(allocation)
            kept[key] = column
            payoffs += column * (probability / self.unit)
        self.kept = kept if len(kept) > 1000 else self.kept | kept
        return self.replies, payoffs

    def _against(self, allocation: Array) -> Array:
        """Every reply's payoff against one allocation, times `unit` to make it a whole number."""
        theirs = self.game.payoffs.table(0, allocation[None], [self.replies])[0]
        return np.rint(-self.unit * theirs).astype(self.dtype)
