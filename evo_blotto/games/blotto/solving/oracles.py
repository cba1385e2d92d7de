"""The solver's oracles find replies: by enumeration, by dynamic programming, or by a search."""

import math
import time
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from evo_blotto.core.mixture import Mixture
from evo_blotto.core.replies import Reply
from evo_blotto.games.blotto.game import Blotto
from evo_blotto.games.blotto.kernel.rule import kernel_rule
from evo_blotto.games.blotto.replies import halves, knapsack
from evo_blotto.numerics.arrays import Array

#: The most wars that it may take to play every reply against one allocation.
MOST_LISTING_COST = 3 * 10**7
#: The most bytes kept for each allocation of the mixture, to save playing its wars again.
MOST_KEPT_BYTES = 250_000
#: The share of the time limit that a proof may take.
TIME_SHARE = 0.3
#: The most replies that are kept from playing all, to be tried again in later rounds.
MOST_KEPT_REPLIES = 600
#: The most probability that is cut from a mixture to make its proof fit the time.
MOST_TRIMMED = 0.005


class Oracle(NamedTuple):
    #: From a mixture and the number wanted, to candidate replies and their payoffs.
    ask: Callable[[Mixture, int], tuple[Array, Array]]
    #: Whether a best reply is always among them.
    exact: bool


def oracle(game: Blotto, side: int, seed: int) -> Oracle:
    rng = np.random.default_rng([seed, side])
    if knapsack.applies(game.rules, game.budgets[side]):
        return Oracle(partial(_by_dynamic_program, game, side, rng=rng), exact=True)
    if game.replies.listing_cost(side) <= MOST_LISTING_COST:
        return Oracle(_Enumeration(game, side), exact=True)

    def searched(theirs: Mixture, wanted: int) -> tuple[Array, Array]:
        found = game.replies.search(side, theirs, wanted, int(rng.integers(2**32)))
        return found, game.payoffs.expected(side, found, theirs)

    return Oracle(searched, exact=False)


def _by_dynamic_program(
    game: Blotto, side: int, theirs: Mixture, wanted: int, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Return the best reply under margin, and the best with one battle's troops fixed."""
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


class _Enumeration:
    """It plays every reply. While they are few, it caches their payoffs against each opponent."""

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
        if len(self.replies) * self.dtype.itemsize > MOST_KEPT_BYTES:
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
        """Return every reply's payoff against one allocation, times `unit` to make it whole."""
        theirs = self.game.payoffs.table(0, allocation[None], [self.replies])[0]
        return np.rint(-self.unit * theirs).astype(self.dtype)


def weighted_mixture(allocations: Array, weights: Array) -> Mixture:
    distinct, rows = np.unique(allocations, axis=0, return_inverse=True)
    return Mixture(distinct, np.bincount(rows, weights) / weights.sum())


class Prover:
    def __init__(self, game: Blotto, time_limit: float) -> None:
        self.game = game
        self.started = time.monotonic()
        self.deadline = self.started + time_limit
        #: For each side, the mixtures of the last third of the time so far, and when each came.
        self.recent: list[list[tuple[float, Mixture]]] = [[] for _ in range(game.sides)]
        self.replies = [halves.EveryReply(game.rules, each) for each in game.budgets[: game.sides]]
        self.most_seconds = TIME_SHARE * time_limit / game.sides
        rng = np.random.default_rng(0)
        shares = rng.dirichlet(np.full(game.rules.battles, 2), 6)
        trial = rng.multinomial(game.budgets[0], shares)
        self.replies[-1].strongest(Mixture.of(trial[:1]))  # It may have to compile.
        started = time.monotonic()
        self.replies[-1].strongest(Mixture.of(trial))
        #: For each allocation in a mixture.
        self.seconds_each = (time.monotonic() - started) / len(trial)

    @staticmethod
    def applies(game: Blotto) -> bool:
        return game.shuffled and all(halves.applies(game.rules, each) for each in game.budgets)

    def _note(self, side: int, mixture: Mixture, now: float) -> None:
        since = now - (now - self.started) / 3
        self.recent[side] = [each for each in self.recent[side] if each[0] >= since]
        self.recent[side].append((now, mixture))

    def blend(self, side: int) -> Mixture:
        """Return the mean of the recent mixtures.

        Each has weak spots that the search has missed. They differ, so they are milder in the mean.
        """
        mixtures = [mixture for _, mixture in self.recent[side]]
        listed = np.concatenate([mixture.genomes for mixture in mixtures])
        weights = np.concatenate([mixture.probabilities for mixture in mixtures])
        return weighted_mixture(listed, weights)

    def seconds_needed(self) -> float:
        sizes = [len(self.blend(side).genomes) for side in range(self.game.sides)]
        return sum(min(self.most_seconds, size * self.seconds_each) for size in sizes)

    def trimmed(self, mixture: Mixture) -> Mixture | None:
        """Return the likeliest allocations that fit the time, or None if too much is lost."""
        count = int(self.most_seconds / self.seconds_each)
        genomes, probabilities = mixture.support()
        if not count or probabilities[count:].sum() > MOST_TRIMMED:
            return None
        return Mixture(genomes[:count], probabilities[:count] / probabilities[:count].sum())

    def best_reply(self, side: int, theirs: Mixture) -> Reply:
        replies, earned = self.replies[side].strongest(theirs)
        return Reply(replies[earned.argmax()].tolist(), float(earned.max()), exact=True)

    def with_enumeration(self, side: int, search: Oracle) -> Oracle:
        """Wrap a search, which misses some replies, so that a third of the time plays them all."""
        kept = np.zeros((0, self.game.rules.battles), int)
        last_listed = time.monotonic()

        def ask(theirs: Mixture, wanted: int) -> tuple[Array, Array]:
            nonlocal kept, last_listed
            cost = len(theirs.genomes) * self.seconds_each * self.game.sides
            now = time.monotonic()
            self._note(self.game.rival(side), theirs, now)
            if last_listed + 2 * cost < now < self.deadline - 3 * cost:
                listed, _ = self.replies[side].strongest(theirs)
                kept = np.unique(np.vstack([kept, listed]), axis=0)
                last_listed = time.monotonic()
            found, earned = search.ask(theirs, wanted)
            if len(kept):
                payoffs = self.game.payoffs.expected(side, kept, theirs)
                best = np.argsort(-payoffs)[:MOST_KEPT_REPLIES]
                kept = kept[best]
                return np.vstack([found, kept]), np.append(earned, payoffs[best])
            return found, earned

        return Oracle(ask, exact=False)
