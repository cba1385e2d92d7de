"""A user's matches may be slow, so the search for a reply keeps within an allowance."""

import copy
import math
import random
import sys
import time
from functools import lru_cache
from typing import Any, Self

import numpy as np

from evo_blotto.core.individual import Genome
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.payoffs import Payoffs, both_seats
from evo_blotto.core.replies import (
    LEAST_MEASURED,
    Replies,
    Reply,
    Score,
    against,
    best_of,
    check_repeated,
)
from evo_blotto.core.seeds import draw_seed, seeded
from evo_blotto.games.own.frozen import Named
from evo_blotto.games.own.genes import Genes
from evo_blotto.games.own.matches import Matches, OwnPayoffs
from evo_blotto.games.own.play import PLAYING
from evo_blotto.games.own.players import Players
from evo_blotto.numerics.arrays import Array, Lineups, blocks
from evo_blotto.numerics.matrix_game import equilibrium_at_any_scale

#: The genomes in the fixed opponent "uniform", where there are more to choose from.
SAMPLE = 100
#: The most matches behind a figure where there is luck.
MOST_MEASURED = 10_000
#: A measurement seeks replies to the champion, to the population and perhaps to a mixture.
REPLIES = 3
#: A compiled game may always spend this many matches on a measurement.
CHEAP = 20_000
MOST_FOR_HISTORY = 500_000
#: A search with fewer tries would too often report 0 for a strategy that is easily beaten.
LEAST_TRIES = 100
#: The most genomes that a search tries for each unit of effort, and the last one by default.
TRIES = 500
LAST_TRIES = 2000
MOST_IN_A_RESTART = 8000
#: The most matches that are ever spent on an exact answer.
MOST_MATCHES = 500_000
#: A game with at most this many pairs of genomes is always measured exactly, from a table.
MOST_TABULATED_PAIRS = 10_000
#: The seconds between two lines of progress.
QUIET = 3


class MonitoredPayoffs(Payoffs):
    """These are the game's payoffs with progress shown. With a `cache`, no pair plays twice."""

    def __init__(self, inner: OwnPayoffs, cache: dict[Any, Any] | None = None) -> None:
        vars(self).update(vars(inner))
        self.inner = inner
        self.cache = cache
        self.count = 0
        self.due = time.monotonic() + QUIET

    def _count(self, matches: int) -> None:
        """Say on standard error that the measures are at work, once they take a while."""
        self.count += matches
        if time.monotonic() > self.due:
            print(f"measuring: {self.count:,} matches so far", file=sys.stderr, flush=True)
            self.due = time.monotonic() + QUIET

    def outcomes(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        self._count(lineups.shape[1])
        return self.inner.outcomes(groups, lineups, seed)

    def paired(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        if self.cache is None:
            return self._played(groups, lineups, seed)
        ours, theirs = (list(map(tuple, group.tolist())) for group in groups)
        keys = [(ours[row], theirs[column]) for row, column in lineups.T.tolist()]
        new = {key: place for place, key in enumerate(keys) if key not in self.cache}
        if new:
            payoffs = self._played(groups, lineups[:, list(new.values())], seed)
            self.cache.update(zip(new, payoffs[:, 0].tolist()))
        return both_seats(np.array([self.cache[key] for key in keys]))

    def _played(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        if self.noise or self.inner.matches.is_fast:  # Cutting it up would change the luck.
            cuts = [slice(None)]
        else:
            cuts = blocks(lineups.shape[1], 200)
        parts = []
        for cut in cuts:
            parts.append(self.inner.paired(groups, lineups[:, cut], seed))
            self._count(len(parts[-1]) * self.matches_per_payoff)
        return np.concatenate(parts)


class OwnReplies(Replies):
    def __init__(self, game: Any) -> None:
        super().__init__(game)
        self.matches: Matches = game.script
        self.players = self.matches.players
        #: The matches that each search for a reply may take.
        self.allowance = math.inf
        self.history_size = self._history_size(math.inf)

    def within(self, matches: float) -> Self:
        limited = copy.copy(self)
        limited.payoffs = MonitoredPayoffs(self.game.payoffs)
        if self.matches.is_compiled:
            matches = max(matches, CHEAP)
        limited.allowance = matches / self.sides
        if self.payoffs.is_zero_sum:
            limited.allowance = max(0, limited.allowance - self._cost_of_opponents()) / REPLIES
        limited.history_size = self._history_size(matches)
        return limited

    def can_search(self) -> bool:
        return self.allowance >= LEAST_TRIES * self.matches.per_pairing

    def _history_size(self, allowance: float) -> int:
        affordable = math.isqrt(int(min(allowance, MOST_FOR_HISTORY)) // self.matches.per_pairing)
        return max(3, min(100, affordable))

    def _cost_of_opponents(self) -> int:
        named = len(self.matches.opponents[-1])
        if self.matches.luck:
            return (1 + named) * LEAST_MEASURED
        return (SAMPLE + named) * self.matches.per_pairing

    def fixed_opponents(self, side: int) -> dict[str, Mixture]:
        named = {name: Mixture.of([each]) for name, each in self.matches.opponents[side].items()}
        return {"uniform": self.uniform(side)} | named if self.payoffs.is_zero_sum else named

    def uniform_is_a_sample(self, side: int) -> bool:
        return True

    def uniform(self, side: int) -> Mixture:
        return _random_sample(self.players, side, self.matches.hashed)

    def nudge(self, genome: Genome, side: int) -> Genome:
        return self.players.mutated(genome, side)

    def value(self) -> tuple[float, float]:
        if self.sides == 2 and not self.payoffs.is_bounded:
            return -math.inf, math.inf
        return super().value()

    def measure_every(self, size: int) -> int:
        return max(5, math.ceil(500 / size**2)) if self.payoffs.is_zero_sum else 5

    def measured(self, side: int, genome: Genome, theirs: Mixture, seed: int) -> float:
        if not self.matches.luck or not self.payoffs.is_zero_sum:
            return super().measured(side, genome, theirs, seed)
        pairings = math.ceil(self._measured_matches() / self.matches.per_pairing)
        met = theirs.genomes[theirs.spread(pairings, seed)]
        return float(self.table(side, np.array([genome]), [met], seed).mean())

    def margin_of_error(self) -> float:
        """It is two standard errors, at most."""
        if not self.matches.luck:
            return 0.0
        return 2 * self.payoffs.scale / math.sqrt(self._measured_matches())

    def _measured_matches(self) -> float:
        return min(MOST_MEASURED, max(LEAST_MEASURED, self.allowance / 4))

    def best_reply(self, side: int, theirs: Mixture, seed: int, effort: int) -> Reply:
        pairings = self.allowance / self.matches.per_pairing
        if self.matches.luck:
            pairings /= 2  # The rest is for the figures that are reported.
        models = theirs if self.sides == 1 else None
        met = _subsample(theirs, pairings / 30, seed)
        tries = min(pairings / len(met.genomes), TRIES * effort)
        genome = self._evolved(against(self.payoffs, side, met), side, models, tries, seed)
        # The winner of a noisy contest looks better than it is, so it is scored on fresh luck.
        payoff = self.measured(side, genome, theirs, seed + 2)
        return Reply(genome, payoff, False, self.margin_of_error())

    def candidates(self, score: Score, side: int, own: Genome, seed: int, effort: int) -> Array:
        tries = min(self.allowance / self.matches.per_pairing / 2, TRIES * effort)
        return np.array([self._evolved(score, side, Mixture.of([own]), tries, seed)])

    def improved(
        self, side: int, known: Array, theirs: Mixture, seed: int, effort: int, matches: float
    ) -> list[Genome]:
        if self.matches.is_fast:
            matches = max(2 * matches, CHEAP if self.matches.is_compiled else 0)
        pairings = matches / self.matches.per_pairing
        met = _subsample(theirs, pairings / LEAST_TRIES, seed)
        tries = min(pairings / len(met.genomes), LAST_TRIES * (1 + 12 * (effort - 1)))
        genomes = [genome for genome in known.tolist() if type(genome[0]) is not Named]
        if not genomes:
            return []
        score = against(self.payoffs, side, met)
        restarts = math.ceil(tries / MOST_IN_A_RESTART)
        return [
            self._evolved(score, side, Mixture.of(genomes), tries / restarts, seed + 2 * restart)
            for restart in range(restarts)
        ]

    def _evolved(
        self, score: Score, side: int, known: Mixture | None, tries: float, seed: int
    ) -> Genome:
        """Search by a (μ + λ) evolution strategy that scores about that many genomes.

        Only one parent of each score survives, so they stay diverse on a plateau, and μ shrinks as
        the tries run out.
        """
        mu = max(2, int(tries / 20))
        lambda_ = max(2, int(tries / 40))
        generations = max(0, int((tries - mu) / lambda_) - 1)
        with seeded("reply", seed):
            luck = draw_seed()  # All are compared on common random numbers.
            starts = known.genomes[known.spread(mu, seed)].tolist() if known else []
            starts += [self.players.random_genome(side) for _ in range(mu // 2 if known else mu)]
            parents = Mixture.of(starts).genomes
            scores = score(parents, luck)
            for generation in range(generations):
                _, best_first = np.unique(-scores, return_index=True)
                survivors = best_first[: max(3, int(mu * (1 - generation / generations)))]
                pool = parents[survivors].tolist()
                families = [random.choices(pool, k=3) for _ in range(lambda_)]
                children = np.array([self.players.child(family, side) for family in families])
                # Children come first, so that they replace a parent with the same score.
                parents = np.concatenate([children, parents[survivors]])
                scores = np.concatenate([score(children, luck), scores[survivors]])
        finalists = parents[np.argsort(-scores, kind="stable")[: lambda_ if self.has_luck else 1]]
        return best_of(score, finalists, seed + 1).genome


def _subsample(theirs: Mixture, most: float, seed: int) -> Mixture:
    """Many tries against a few opponents teach more than a few tries against many."""
    if len(theirs.genomes) <= most:
        return theirs
    return Mixture.of(theirs.genomes[theirs.spread(max(1, int(most)), seed)].tolist())


@lru_cache(8)  # `behaviour` is in the key, since what the user's functions read may change.
def _random_sample(players: Players, side: int, behaviour: str) -> Mixture:
    with seeded("uniform", turn=PLAYING):
        return Mixture.of([players.random_genome(side) for _ in range(SAMPLE)])


class BoundedReplies(OwnReplies):
    """Replies in a game with bounded genes are exact where all genomes can be tried."""

    def __init__(self, game: Any, genes: Genes) -> None:
        super().__init__(game)
        self.genes = genes

    def within(self, matches: float) -> Self:
        limited = super().within(matches)
        first = self._listed(0)
        second = self._listed(-1)
        if first is None or second is None or self.matches.luck:
            return limited
        if len(first) * len(second) <= MOST_TABULATED_PAIRS:
            limited = super().within(math.inf)
            limited.payoffs = MonitoredPayoffs(
                self.game.payoffs, _table(self.genes, self.matches.hashed)
            )
        return limited

    def uniform_is_a_sample(self, side: int) -> bool:
        every = self._listed(side)
        return every is None or len(every) > SAMPLE

    def uniform(self, side: int) -> Mixture:
        if self.uniform_is_a_sample(side):
            return super().uniform(side)
        return Mixture.of(self._listed(side))

    def best_reply(self, side: int, theirs: Mixture, seed: int, effort: int) -> Reply:
        every = self._enumerated(side, len(theirs.genomes))
        if every is None:
            return super().best_reply(side, theirs, seed, effort)
        earned = self.payoffs.expected(side, every, theirs, seed)
        best = int(earned.argmax())
        # Along the way only the best reply plays again, and in the last measurement all do.
        rows = slice(None) if effort > 1 else slice(best, best + 1)
        check_repeated(self.game.payoffs.expected(side, every[rows], theirs, seed), earned[rows])
        return Reply(every[best].tolist(), float(earned[best]), exact=True)

    def can_search(self) -> bool:
        return super().can_search() or all(
            self._enumerated(side, 1) is not None for side in (0, -1)
        )

    def value(self) -> tuple[float, float]:
        second = self._enumerated(1, 1) if self.sides == 2 else None
        first = None if second is None else self._enumerated(0, len(second))
        if first is None or second is None:
            return super().value()
        known = _table(self.genes, self.matches.hashed)
        if "value" not in known:
            table = self.payoffs.table(0, first, [second])
            known["value"] = equilibrium_at_any_scale(table).value
        return known["value"], known["value"]

    def measure_every(self, size: int) -> int:
        every = self._enumerated(0, size)
        replies = 1000 if every is None else len(every)
        return min(50, math.ceil(replies * 2 / size))

    def _enumerated(self, side: int, opponents: int) -> Array | None:
        """Return all of that side's genomes, if each can meet that many exactly and affordably."""
        every = None if self.matches.luck else self._listed(side)
        if every is None:
            return None
        matches = len(every) * opponents * self.matches.per_pairing
        return every if matches <= min(MOST_MATCHES, self.allowance) else None

    def _listed(self, side: int) -> Array | None:
        return _every_genome(self.genes, side % self.sides, self.matches.hashed)


# These two are not kept on the game, which is pickled with its run. `behaviour` is part of the
# cache's key, since what the user's functions read may change from one run to the next.


@lru_cache(8)
def _every_genome(genes: Genes, side: int, behaviour: str) -> Array | None:
    with seeded("listed", turn=PLAYING):
        return genes.every(side)


@lru_cache(8)
def _table(genes: Genes, behaviour: str) -> dict[Any, float]:
    """It holds the payoffs that the measures have played, and the game's value once known."""
    return {}
