"""Playing every reply in a large shuffled game: now and then while solving, and as the proof."""

import time

import numpy as np

from evo_blotto.core.mixture import Mixture
from evo_blotto.core.replies import Reply
from evo_blotto.games.blotto.game import Blotto
from evo_blotto.games.blotto.replies import halves
from evo_blotto.games.blotto.solving.oracles import Oracle
from evo_blotto.numerics.arrays import Array

#: The share of the time limit that a proof may take.
TIME_SHARE = 0.3
#: The most replies that are kept from playing all, to be tried again in later rounds.
MOST_KEPT = 600
#: The most probability that is cut from a mixture to make its proof fit the time.
MOST_TRIMMED = 0.005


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
        """The mean of the recent mixtures.

        Each has weak spots that the search has missed. They differ, so they are milder in the mean.
        """
        mixtures = [mixture for _, mixture in self.recent[side]]
        listed = np.concatenate([mixture.genomes for mixture in mixtures])
        weights = np.concatenate([mixture.probabilities for mixture in mixtures])
        genomes, rows = np.unique(listed, axis=0, return_inverse=True)
        return Mixture(genomes, np.bincount(rows, weights) / weights.sum())

    def seconds_needed(self) -> float:
        sizes = [len(self.blend(side).genomes) for side in range(self.game.sides)]
        return sum(min(self.most_seconds, size * self.seconds_each) for size in sizes)

    def trimmed(self, mixture: Mixture) -> Mixture | None:
        """The likeliest allocations that there is time for. None if too much would be lost."""
        count = int(self.most_seconds / self.seconds_each)
        genomes, probabilities = mixture.support()
        if not count or probabilities[count:].sum() > MOST_TRIMMED:
            return None
        return Mixture(genomes[:count], probabilities[:count] / probabilities[:count].sum())

    def best_reply(self, side: int, theirs: Mixture) -> Reply:
        replies, earned = self.replies[side].strongest(theirs)
        return Reply(replies[earned.argmax()].tolist(), float(earned.max()), exact=True)

    def helping(self, side: int, search: Oracle) -> Oracle:
        """A search is blind to some replies, so a third of the time goes into playing them all."""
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
                best = np.argsort(-payoffs)[:MOST_KEPT]
                kept = kept[best]
                return np.vstack([found, kept]), np.append(earned, payoffs[best])
            return found, earned

        return Oracle(ask, exact=False)
