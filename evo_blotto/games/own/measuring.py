"""The measures of a user's game. They are exact where all genomes can be tried."""

import math
from functools import lru_cache

import numpy as np

from evo_blotto.core.individual import Genome
from evo_blotto.core.measuring import Measuring, Reply
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.seeds import seeded
from evo_blotto.games.own.genes import Genes
from evo_blotto.games.own.matches import PLAYING, ScriptedMatches
from evo_blotto.measures.search import best_of
from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.matrix_game import equilibrium

#: The most matches that are spent on an exact answer.
MOST_MATCHES = 500_000
#: The genomes in the fixed opponent "uniform", where there are more to choose from.
SAMPLE = 100
#: The matches behind a measure where there is luck, which leave a standard error of at most 0.01.
MEASURED = 10_000


class OwnMeasuring(Measuring):
    zero_sum: ScriptedMatches

    def __init__(self, matches: ScriptedMatches, sides: int) -> None:
        super().__init__(matches, sides)
        self.rules = matches.rules
        self.genes = matches.genes
        affordable = math.isqrt(MOST_MATCHES // matches.matches_per_payoff)
        self.history_size = max(8, min(100, affordable))

    def fixed_opponents(self, side: int) -> dict[str, Mixture]:
        every = self._listed(side)
        if every is not None and len(every) <= SAMPLE:
            opponents = {"uniform": Mixture.of(every)}
        else:
            with seeded("uniform", turn=PLAYING):
                drawn = [self.genes.random(side) for _ in range(SAMPLE)]
            opponents = {"uniform": Mixture.of(drawn)}
        if side == self.sides - 1:
            for name, genome in (self.rules.opponents or {}).items():
                opponents[name] = Mixture.of([genome])
        return opponents

    def nudge(self, genome: Genome, side: int) -> Genome:
        return self.genes.nudged(genome, side)

    def best_reply(self, side: int, theirs: Mixture, seed: int, effort: int) -> Reply | None:
        every = self.few(side, len(theirs.genomes))
        if every is None:
            return None
        return best_of(self.zero_sum, side, theirs, every, seed, exact=True)

    def value(self) -> tuple[float, float]:
        value = _exact_value(self, self.zero_sum.hashed)
        return super().value() if value is None else (value, value)

    def measured(self, side: int, genome: Genome, theirs: Mixture, seed: int) -> float:
        if not self.rules.luck:
            return super().measured(side, genome, theirs, seed)
        pairings = math.ceil(MEASURED / self.zero_sum.matches_per_payoff)
        met = theirs.genomes[theirs.spread(pairings, seed)]
        return float(self.zero_sum.payoffs_for(side, np.array([genome]), met, seed).mean())

    def measure_every(self, size: int) -> int:
        every = self.few(0, size)
        replies = 1000 if every is None else len(every)
        return min(50, math.ceil(replies * 2 / size))

    def few(self, side: int, opponents: int) -> Array | None:
        """Every genome of that side, if playing each against that many is exact and quick."""
        every = None if self.rules.luck else self._listed(side)
        if every is None:
            return None
        matches = len(every) * opponents * self.zero_sum.matches_per_payoff
        return every if matches <= MOST_MATCHES else None

    def _listed(self, side: int) -> Array | None:
        return _every_genome(self.genes, side, self.zero_sum.hashed)


# These two are not kept on the game, which travels with every task. `behaviour` is part of the
# cache's key, since what the user's functions read may change from one run to the next.


@lru_cache(8)
def _every_genome(genes: Genes, side: int, behaviour: str) -> Array | None:
    with seeded("listed", turn=PLAYING):
        return genes.every(side)


@lru_cache(8)
def _exact_value(measuring: OwnMeasuring, behaviour: str) -> float | None:
    if measuring.sides != 2:
        return None
    second = measuring.few(1, 1)
    if second is None:
        return None
    first = measuring.few(0, len(second))
    if first is None:
        return None
    return equilibrium(measuring.zero_sum.payoffs(first, second, 0)).value
