"""Replies in a game with bounded genes are exact where all genomes can be tried."""

import math
from functools import lru_cache
from typing import Any, Self

from evo_blotto.core.mixture import Mixture
from evo_blotto.core.replies import Reply, check_repeated
from evo_blotto.core.seeds import seeded
from evo_blotto.games.own.genes import Genes
from evo_blotto.games.own.play import PLAYING
from evo_blotto.games.own.replies import SAMPLE, OwnReplies, Watched
from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.matrix_game import equilibrium_at_any_scale

#: The most matches that are ever spent on an exact answer.
MOST_MATCHES = 500_000
#: A game with at most this many pairs of genomes is always measured exactly, from a table.
MOST_TABULATED_PAIRS = 10_000


class BoundedReplies(OwnReplies):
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
            limited.payoffs = Watched(self.game.payoffs, _table(self.genes, self.matches.hashed))
        return limited

    def uniform_is_a_sample(self, side: int) -> bool:
        every = self._listed(side)
        return every is None or len(every) > SAMPLE

    def uniform(self, side: int) -> Mixture:
        if self.uniform_is_a_sample(side):
            return super().uniform(side)
        return Mixture.of(self._listed(side))

    def best_reply(self, side: int, theirs: Mixture, seed: int, effort: int) -> Reply:
        every = self.few(side, len(theirs.genomes))
        if every is None:
            return super().best_reply(side, theirs, seed, effort)
        earned = self.payoffs.expected(side, every, theirs, seed)
        best = int(earned.argmax())
        # Along the way only the best reply plays again, and in the last measurement all do.
        rows = slice(None) if effort > 1 else slice(best, best + 1)
        check_repeated(self.game.payoffs.expected(side, every[rows], theirs, seed), earned[rows])
        return Reply(every[best].tolist(), float(earned[best]), exact=True)

    def can_search(self) -> bool:
        return super().can_search() or all(self.few(side, 1) is not None for side in (0, -1))

    def value(self) -> tuple[float, float]:
        second = self.few(1, 1) if self.sides == 2 else None
        first = None if second is None else self.few(0, len(second))
        if first is None or second is None:
            return super().value()
        known = _table(self.genes, self.matches.hashed)
        if "value" not in known:
            table = self.payoffs.table(0, first, [second])
            known["value"] = equilibrium_at_any_scale(table).value
        return known["value"], known["value"]

    def measure_every(self, size: int) -> int:
        every = self.few(0, size)
        replies = 1000 if every is None else len(every)
        return min(50, math.ceil(replies * 2 / size))

    def few(self, side: int, opponents: int) -> Array | None:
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
