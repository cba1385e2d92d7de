"""The ability of a zero-sum game to be measured: against fixed opponents, and against replies."""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np

from evo_blotto.core.comparing import Comparing
from evo_blotto.core.individual import Genome, Population, as_list
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.zero_sum import ZeroSum
from evo_blotto.numerics.arrays import Array


class Reply(NamedTuple):
    """The best answer found to a mixture, its expected payoff, and whether none can be better."""

    genome: Genome
    payoff: float
    exact: bool
    #: By how much luck may have raised `payoff`.
    doubt: float = 0.0


class Measuring(Comparing):
    #: How often a reply is `measured`, where once is too few matches to say what it earns.
    retrials = 1

    def __init__(self, zero_sum: ZeroSum, sides: int) -> None:
        self.zero_sum = zero_sum
        self.sides = sides

    @property
    def has_luck(self) -> bool:
        return bool(self.zero_sum.noise)

    def table(self, side: int, mine: Array, company: list[Array], seed: int) -> Array:
        return self.zero_sum.payoffs_for(side, mine, company[self.sides - 1 - side], seed)

    @abstractmethod
    def nudge(self, genome: Genome, side: int) -> Genome:
        """A legal genome near this one, from the global generators: a step of a reply search."""

    def best_reply(self, side: int, theirs: Mixture, seed: int, effort: int) -> Reply | None:
        """That side's best reply, or None to leave it to a search. `effort` scales any search."""
        return None

    def improved(self, side: int, genome: Genome, theirs: Mixture, seed: int) -> Genome:
        """A good reply after some steps uphill, if the game's own search may miss those."""
        return genome

    def doubt(self) -> float:
        """By how much luck may raise what `measured` gives."""
        return 0.0

    def value(self) -> tuple[float, float]:
        """Bounds on the first side's payoff when both play their best."""
        return (0.0, 0.0) if self.sides == 1 else (-1.0, 1.0)

    def measured(self, side: int, genome: Genome, theirs: Mixture, seed: int) -> float:
        """The expected payoff, for a figure that is reported and may be worth more matches."""
        return float(self.zero_sum.expected(side, np.array([genome]), theirs, seed)[0])

    def as_mixture(self, population: Population) -> Mixture:
        """A population as one mixed strategy."""
        return Mixture.of(list(map(as_list, population)))
