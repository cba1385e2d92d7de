"""The ability of a zero-sum game to be measured: against fixed opponents, and against replies."""

from abc import ABC, abstractmethod
from typing import NamedTuple, Self

import numpy as np

from evo_blotto.core.individual import Genome, Population
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.zero_sum import ZeroSum


class Reply(NamedTuple):
    """The best answer found to a mixture, its expected payoff, and whether none can be better."""

    genome: Genome
    payoff: float
    exact: bool
    #: By how much luck may have raised `payoff`.
    doubt: float = 0.0


class Measuring(ABC):
    #: How often a reply is `measured`, where once is too few matches to say what it earns.
    retrials = 1
    #: The most champions that the report plays against each other.
    history_size = 256
    #: Exploitability is found at every this many measurements, where it costs far more than they.
    exploit_every = 1

    def __init__(self, zero_sum: ZeroSum, sides: int) -> None:
        self.zero_sum = zero_sum
        self.sides = sides

    @abstractmethod
    def fixed_opponents(self, side: int) -> dict[str, Mixture]:
        """Named strategies for that side, unseen in training. Reports lead with the first."""

    @abstractmethod
    def nudge(self, genome: Genome, side: int) -> Genome:
        """A legal genome near this one, from the global generators: a step of a reply search."""

    def best_reply(self, side: int, theirs: Mixture, seed: int, effort: int) -> Reply | None:
        """That side's best reply, or None to leave it to a search. `effort` scales any search."""
        return None

    def value(self) -> tuple[float, float]:
        """Bounds on the first side's payoff when both play their best."""
        return (0.0, 0.0) if self.sides == 1 else (-1.0, 1.0)

    def measured(self, side: int, genome: Genome, theirs: Mixture, seed: int) -> float:
        """The expected payoff, for a figure that is reported and may be worth more matches."""
        return float(self.zero_sum.expected(side, np.array([genome]), theirs, seed)[0])

    def standard_error(self, side: int, genome: Genome, theirs: Mixture) -> float:
        """That of `measured`, where a game may be measured in very few matches."""
        return 0.0

    def as_mixture(self, population: Population) -> Mixture:
        """A population as one mixed strategy."""
        return Mixture.of(population)

    def within(self, matches: float) -> Self:
        """For a measurement that should take no more matches than that. Fast games ignore it."""
        return self

    def measure_every(self, size: int) -> int:
        """Generations between measurements, so that they cost no more than the evolution."""
        return 10
