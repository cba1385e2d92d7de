"""Games of two players in which one's gain is the other's loss. The measures and Nash memory need that."""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np

from evo_blotto.engine.arrays import Array
from evo_blotto.engine.exhibits import Picture
from evo_blotto.engine.game import Breedable, Genome, Mixture
from evo_blotto.engine.individuals import Population


class Reply(NamedTuple):
    """The best answer found to a mixture, its expected payoff, and whether none can be better."""

    genome: Genome
    payoff: float
    exact: bool


class Duel(Breedable):
    """A payoff lies in [-1, 1] and is the first side's unless said otherwise. With one side, the game is fair."""

    #: The matches behind one entry of `payoffs`.
    matches_per_payoff = 1
    #: The luck in one entry of `payoffs`: a smaller payoff proves nothing.
    noise = 0.0
    #: The most champions that the report plays against each other.
    history_size = 256
    #: Exploitability is found at every this many measurements, where it costs far more than the others.
    exploit_every = 1
    #: Each side's colour in plots, where the sides go by their colours.
    paints: tuple[str, ...] = ()

    @abstractmethod
    def nudge(self, genome: Genome, side: int) -> Genome:
        """A legal genome near this one, drawn from the global generators: the step of a search for replies."""

    @abstractmethod
    def payoffs(self, first: Array, second: Array, seed: int) -> Array:
        """The payoff of each of `first` (rows) against each of `second` (columns)."""

    @abstractmethod
    def fixed_opponents(self, side: int) -> dict[str, Mixture]:
        """Named strategies for that side, which training never sees. Reports lead with the first."""

    def mixture_pictures(self, mixture: Mixture, side: int) -> list[Picture]:
        return []

    def fielded(self, population: Population) -> Mixture:
        """A population as one mixed strategy."""
        return Mixture.of(population)

    # The methods below follow from `payoffs`. A game overrides them where it knows a faster way.

    def payoffs_for(self, side: int, mine: Array, theirs: Array, seed: int) -> Array:
        """`payoffs` as that side sees them."""
        return -self.payoffs(theirs, mine, seed).T if side else self.payoffs(mine, theirs, seed)

    def expected(self, side: int, mine: Array, theirs: Mixture, seed: int) -> Array:
        """The mean payoff of each of that side's genomes against a mixture."""
        return (self.payoffs_for(side, mine, theirs.genomes, seed) * theirs.probabilities).sum(axis=1)

    def matches_per_expected(self, theirs: Mixture) -> int:
        return len(theirs.genomes) * self.matches_per_payoff

    def points(self, first: Array, second: Array | None, seed: int) -> tuple[Array, Array, int]:
        """2 for a win, 1 for a tie and 0 for a loss."""
        payoffs = self.payoffs(first, first if second is None else second, seed)
        met = np.ones(payoffs.shape) if second is not None else np.triu(np.ones(payoffs.shape), 1)
        played = int(met.sum()) * self.matches_per_payoff
        return (met * (1 + payoffs)).sum(axis=1), (met * (1 - payoffs)).sum(axis=0), played

    def best_reply(self, side: int, theirs: Mixture, seed: int, effort: int) -> Reply | None:
        """That side's best reply. `effort` multiplies any search. None leaves it to `measures.search`."""
        return None

    def value(self) -> tuple[float, float]:
        """Bounds on the first side's payoff when both play their best."""
        return (0.0, 0.0) if self.sides == 1 else (-1.0, 1.0)

    def reduced(self) -> "Duel":
        """A smaller game with the same equilibria, where the rules have a symmetry."""
        return self

    def canonical(self, genomes: Array) -> Array:
        """One spelling for genomes that are the same strategy."""
        return genomes
