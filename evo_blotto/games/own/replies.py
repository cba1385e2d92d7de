"""A user's matches may be slow, so the search for a reply keeps within an allowance."""

import copy
import math
import random
from functools import lru_cache
from typing import Any, Self

import numpy as np

from evo_blotto.core import budget
from evo_blotto.core.individual import Genome
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.payoffs import Payoffs, both_seats
from evo_blotto.core.replies import (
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
from evo_blotto.games.own.matches import Matches
from evo_blotto.games.own.payoffs import OwnPayoffs
from evo_blotto.games.own.play import PLAYING
from evo_blotto.games.own.players import Players
from evo_blotto.numerics.arrays import Array, Lineups
from evo_blotto.numerics.matrix_game import equilibrium_at_any_scale

#: The genomes in the fixed opponent "uniform", where there are more to choose from.
SAMPLE = 100
#: A small budget cuts that sample, and the matches behind a figure under luck, down to this.
LEAST = 8
#: The most matches behind a figure where there is luck.
MOST_MEASURED = 10_000
MOST_FOR_HISTORY = 500_000
#: Many tries against a few opponents teach more than a few tries against many.
LEAST_TRIES = 100
#: Where failed matches are tried again, this share of an allowance is kept for that.
FOR_RETRIES = 0.3
#: The most genomes that a search tries for each unit of effort, and the last one by default.
TRIES = 500
LAST_TRIES = 2000
MOST_IN_A_RESTART = 8000
#: The most matches that are ever spent on an exact answer.
MOST_MATCHES = 500_000
#: A game with at most this many pairs of genomes can be measured from a table.
MOST_TABULATED_PAIRS = 10_000


class TabulatedPayoffs(Payoffs):
    """These payoffs are looked up in a table. A new pair plays twice, to show that it is exact."""

    def __init__(self, inner: OwnPayoffs, known: dict[Any, Any]) -> None:
        vars(self).update(vars(inner))
        self.inner = inner
        self.known = known

    def paired(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        ours, theirs = (list(map(tuple, group.tolist())) for group in groups)
        keys = [(ours[row], theirs[column]) for row, column in lineups.T.tolist()]
        new = {key: place for place, key in enumerate(keys) if key not in self.known}
        if new:
            lineups = lineups[:, list(new.values())]
            payoffs = self.inner.paired(groups, lineups, seed)
            check_repeated(self.inner.paired(groups, lineups, seed), payoffs)
            self.known.update(zip(new, payoffs[:, 0].tolist()))
        return both_seats(np.array([self.known[key] for key in keys]))


class OwnReplies(Replies):
    def __init__(self, game: Any) -> None:
        super().__init__(game)
        self.matches: Matches = game.script
        self.players = self.matches.players
        self._allow(math.inf)

    def within(self, share: float) -> Self:
        if self.matches.simulator.simulation.retries:
            share *= 1 - FOR_RETRIES
        limited = copy.copy(self)
        limited._allow(share * budget.left())
        return limited

    def _allow(self, matches: float) -> None:
        self.pairings = matches / self.matches.per_pairing
        affordable = math.isqrt(int(min(matches, MOST_FOR_HISTORY)) // self.matches.per_pairing)
        self.history_size = max(3, min(100, affordable))
        # A figure for each fixed opponent must fit, or else one beside a search.
        for_a_figure = matches / max(2, 1 + len(self.matches.opponents[-1]))
        self.least_measured = int(max(LEAST, min(Replies.least_measured, for_a_figure)))
        self.measured_matches = min(MOST_MEASURED, max(self.least_measured, for_a_figure / 2))

    def fixed_opponents(self, side: int) -> dict[str, Mixture]:
        named = self.matches.opponents[side]
        if not self.payoffs.is_zero_sum:
            return dict(named)
        most = (
            math.inf if self.matches.luck else max(LEAST, self.pairings - self._fixed_genomes(side))
        )
        return {"uniform": self.uniform(side).subsample(most, 0)} | named

    def _fixed_genomes(self, side: int) -> int:
        return sum(len(mixture.genomes) for mixture in self.matches.opponents[side].values())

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
        pairings = math.ceil(self.measured_matches / self.matches.per_pairing)
        met = theirs.genomes[theirs.spread(pairings, seed)]
        return float(self.table(side, np.array([genome]), [met], seed).mean())

    def margin_of_error(self) -> float:
        """It is two standard errors, at most."""
        if not self.matches.luck:
            return 0.0
        return 2 * self.payoffs.scale / math.sqrt(self.measured_matches)

    def best_reply(self, side: int, theirs: Mixture, seed: int, effort: int) -> Reply:
        # The rest is for the figure that is reported.
        pairings = self.pairings / 2 if self.matches.luck else self.pairings - len(theirs.genomes)
        models = theirs if self.sides == 1 else None
        met = theirs.subsample(pairings / 30, seed)
        tries = min(pairings / len(met.genomes), TRIES * effort)
        genome = self._evolved(against(self.payoffs, side, met), side, models, tries, seed)
        # The winner of a noisy contest looks better than it is, so it is scored on fresh luck.
        payoff = self.measured(side, genome, theirs, seed + 2)
        return Reply(genome, payoff, False, self.margin_of_error())

    def candidates(self, score: Score, side: int, own: Genome, seed: int, effort: int) -> Array:
        tries = min(self.pairings / 2, TRIES * effort)
        return np.array([self._evolved(score, side, Mixture.of([own]), tries, seed)])

    def improved(
        self, side: int, known: Array, theirs: Mixture, seed: int, effort: int
    ) -> list[Genome]:
        met = theirs.subsample(self.pairings / LEAST_TRIES, seed)
        tries = min(self.pairings / len(met.genomes), LAST_TRIES * (1 + 12 * (effort - 1)))
        genomes = [genome for genome in known.tolist() if type(genome[0]) is not Named]
        if not genomes:
            return []
        score = against(self.payoffs, side, met)
        restarts = max(1, math.ceil(tries / MOST_IN_A_RESTART))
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
        generations = max(0, int((tries - 1.5 * mu) / lambda_) - 1)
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
                children = np.array([self._child(family, side) for family in families])
                # Children come first, so that they replace a parent with the same score.
                parents = np.concatenate([children, parents[survivors]])
                scores = np.concatenate([score(children, luck), scores[survivors]])
        finalists = parents[np.argsort(-scores, kind="stable")[: lambda_ if self.has_luck else 1]]
        return best_of(score, finalists, seed + 1).genome

    def _child(self, parents: list[Genome], side: int) -> Genome:
        if self.matches.simulator.simulation.variation_threads:  # The operators are slow.
            return self.players.random_genome(side)
        return self.players.child(parents, side)


@lru_cache(8)  # `behaviour` is in the key, since what the user's functions read may change.
def _random_sample(players: Players, side: int, behaviour: str) -> Mixture:
    with seeded("uniform", turn=PLAYING):
        return Mixture.of([players.random_genome(side) for _ in range(SAMPLE)])


class BoundedReplies(OwnReplies):
    """Replies in a game with bounded genes are exact where all genomes can be tried."""

    def __init__(self, game: Any, genes: Genes) -> None:
        super().__init__(game)
        self.genes = genes

    def within(self, share: float) -> Self:
        limited = super().within(share)
        if limited.pairings == math.inf and self.cost_of_table() < math.inf:
            known = _table(self.genes, self.matches.hashed)
            limited.payoffs = TabulatedPayoffs(self.game.payoffs, known)
        return limited

    def cost_of_table(self) -> float:
        first, second = self._listed(0), self._listed(-1)
        if first is None or second is None or self.matches.luck:
            return math.inf
        if len(first) * len(second) > MOST_TABULATED_PAIRS:
            return math.inf
        pairs = len(first) * (len(second) + self._fixed_genomes(-1))
        return 2 * pairs * self.matches.per_pairing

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
        check_repeated(self.payoffs.expected(side, every[rows], theirs, seed), earned[rows])
        return Reply(every[best].tolist(), float(earned[best]), exact=True)

    def value(self) -> tuple[float, float]:
        second = self._enumerated(1, 1) if self.sides == 2 else None
        first = None if second is None else self._enumerated(0, len(second))
        # It takes a whole table, which only a game that can be measured without limit gets.
        if first is None or second is None or self.pairings < math.inf:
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
        # An exact figure is worth more than its share, and is played twice.
        return every if matches <= min(MOST_MATCHES, budget.left() / 3) else None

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
