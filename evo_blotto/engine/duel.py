"""Games of two players in which one's gain is the other's loss. The measures and Nash memory need that."""

from abc import abstractmethod
from typing import NamedTuple

import numpy as np

from evo_blotto.engine.arrays import Array
from evo_blotto.engine.exhibits import Picture
from evo_blotto.engine.game import Breedable, Genome, Mixture, Pairs, every_pair
from evo_blotto.engine.individuals import Population


class Reply(NamedTuple):
    """The best answer found to a mixture, its expected payoff, and whether none can be better."""

    genome: Genome
    payoff: float
    exact: bool


class Duel(Breedable):
    """A payoff lies in [-1, 1] and is the first side's unless said otherwise. With one side, the game is fair."""

    #: The matches behind one payoff.
    matches_per_payoff = 1
    #: The luck in one payoff: a smaller payoff proves nothing.
    noise = 0.0
    #: How often a reply is `measured`, where once is too few matches to say what it earns.
    retrials = 1
    #: The most champions that the report plays against each other.
    history_size = 256
    #: Exploitability is found at every this many measurements, where it costs far more than the others.
    exploit_every = 1
    #: Each side's colour in plots, where the sides go by their colours.
    paints: tuple[str, ...] = ()
    about_population = "The population is played as a mixture, with each member equally likely."

    @abstractmethod
    def nudge(self, genome: Genome, side: int) -> Genome:
        """A legal genome near this one, drawn from the global generators: the step of a search for replies."""

    @abstractmethod
    def paired(self, first: Array, second: Array, pairs: Pairs, seed: int) -> Array:
        """The payoff in each pair."""

    @abstractmethod
    def fixed_opponents(self, side: int) -> dict[str, Mixture]:
        """Named strategies for that side, which training never sees. Reports lead with the first."""

    def mixture_pictures(self, mixture: Mixture, side: int) -> list[Picture]:
        return []

    def fielded(self, population: Population) -> Mixture:
        """A population as one mixed strategy."""
        return Mixture.of(population)

    # The methods below follow from `paired`. A game overrides them where it knows a faster way.

    def earnings(self, first: Array, second: Array, pairs: Pairs, seed: int) -> tuple[Array, int]:
        """2 for a win, 1 for a tie and 0 for a loss."""
        payoffs = self.paired(first, second, pairs, seed)
        return np.column_stack([1 + payoffs, 1 - payoffs]), len(payoffs) * self.matches_per_payoff

    def payoffs(self, first: Array, second: Array, seed: int) -> Array:
        """The payoff of each of `first` (rows) against each of `second` (columns)."""
        return self.paired(first, second, every_pair(len(first), len(second)), seed).reshape(len(first), len(second))

    def payoffs_for(self, side: int, mine: Array, theirs: Array, seed: int) -> Array:
        """`payoffs` as that side sees them."""
        return -self.payoffs(theirs, mine, seed).T if side else self.payoffs(mine, theirs, seed)

    def expected(self, side: int, mine: Array, theirs: Mixture, seed: int) -> Array:
        """The mean payoff of each of that side's genomes against a mixture."""
        return (self.payoffs_for(side, mine, theirs.genomes, seed) * theirs.probabilities).sum(axis=1)

    def matches_per_expected(self, theirs: Mixture) -> int:
        return len(theirs.genomes) * self.matches_per_payoff

    def measured(self, side: int, genome: Genome, theirs: Mixture, seed: int) -> float:
        """`expected` for a figure that is reported, which may be worth more matches."""
        return float(self.expected(side, np.array([genome]), theirs, seed)[0])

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
