"""What the engine, the measures and the report need to know about a game."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from evo_blotto.engine.arrays import Array
from evo_blotto.engine.individuals import Individual
from evo_blotto.engine.replay import Replay
from evo_blotto.settings import Settings

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Genome = list[Any]
STRATEGY_KEYS = ("strategy", "enemy_strategy")


class Mixture(NamedTuple):
    """A mixed strategy: genomes in rows, and how likely each is to be played."""

    genomes: Array
    probabilities: Array

    @classmethod
    def of(cls, genomes: Any) -> "Mixture":
        """Each row equally likely, with duplicates merged."""
        counts: dict[tuple[Any, ...], int] = {}
        for genome in genomes:
            key = tuple(genome)
            counts[key] = counts.get(key, 0) + 1
        return cls(np.array(list(counts)), np.array(list(counts.values())) / len(genomes))

    def spread(self, count: int, seed: int) -> Array:
        """That many row numbers, each about as often as its probability says."""
        marks = (np.arange(count) + np.random.default_rng(seed).random()) / count
        return np.minimum(np.searchsorted(self.probabilities.cumsum(), marks), len(self.genomes) - 1)

    def support(self) -> "Mixture":
        """The genomes that are played at all, likeliest first."""
        order = np.argsort(-self.probabilities, kind="stable")[: np.count_nonzero(self.probabilities)]
        return Mixture(self.genomes[order], self.probabilities[order])


class Reply(NamedTuple):
    """The best answer found to a mixture, its expected payoff, and whether none can be better."""

    genome: Genome
    payoff: float
    exact: bool


class Picture(NamedTuple):
    title: str
    caption: str
    draw: Callable[["Figure"], None]
    size: tuple[float, float] = (8, 3.2)


class Game(ABC):
    """A two-player zero-sum game. A payoff lies in [-1, 1] and is the first side's unless said otherwise.

    A genome is a flat list of numbers, and an array of genomes has one per row. Sides are numbered
    0 and 1. Where `sides` is 1 the game is fair, and one population plays itself.
    """

    name: str
    rules: Settings
    sides = 1
    genome_word = "strategy"
    match_word = "match"
    matches_word = "matches"
    #: A round robin is cut into tasks of at most this many players a side.
    block = 256
    #: What `points` returns for one point. Whole numbers add up exactly, so that equals stay equal.
    point = 1
    #: The matches behind one entry of `payoffs`.
    matches_per_payoff = 1
    #: The luck in one entry of `payoffs`: a smaller payoff proves nothing.
    noise = 0.0
    #: The most champions that the report plays against each other.
    history_size = 256
    #: Exploitability is found at every this many measurements, where it costs far more than the others.
    exploit_every = 1
    #: Whether runs log every individual, so that ancestries can be rebuilt.
    keeps_lineage = False
    #: Whether a genome stands for all its orders, played at random. See `reduced`.
    shuffled = False

    @abstractmethod
    def random_genome(self, side: int) -> Genome:
        """A legal genome, drawn from the global generators."""

    @abstractmethod
    def repair(self, individual: Individual) -> None:
        """Make the individual legal for its side, in place, or raise ValueError where it is beyond repair."""

    @abstractmethod
    def nudge(self, genome: Genome, side: int) -> Genome:
        """A legal genome near this one, drawn from the global generators: the step of a search for replies."""

    @abstractmethod
    def payoffs(self, first: Array, second: Array, seed: int) -> Array:
        """The payoff of each of `first` (rows) against each of `second` (columns)."""

    @abstractmethod
    def fixed_opponents(self, side: int) -> dict[str, Mixture]:
        """Named strategies for that side, which training never sees. Reports lead with the first."""

    @abstractmethod
    def describe(self) -> str:
        """The rules in force, in a sentence or two."""

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Game) and (type(self), vars(self)) == (type(other), vars(other))

    def __hash__(self) -> int:
        return hash(self.rules)

    def rival(self, side: int) -> int:
        return self.sides - 1 - side

    def side_name(self, side: int) -> str:
        return ("first side", "second side")[side]

    def spelt(self, genome: Genome, side: int) -> list[Any]:
        """A genome as users write it in JSON."""
        return genome

    def explain(self, genome: Genome, side: int) -> str:
        """What a genome does, in words."""
        return ""

    def show(self, genome: Genome, side: int) -> str:
        return ",".join(f"{gene:.3g}" if isinstance(gene, float) else str(gene) for gene in genome)

    def span(self, side: int) -> float:
        """The largest sum of gene differences between two genomes: the unit of diversity."""
        return 1.0

    def pictures(self, generations: list[int], champions: Array, side: int) -> list[Picture]:
        """The game's own pictures of a side's champions."""
        return []

    def replays(self, champions: dict[int, Genome]) -> list[Replay]:
        """The champions of those generations at play."""
        return []

    def mixture_pictures(self, mixture: Mixture, side: int) -> list[Picture]:
        return []

    # The methods below follow from `payoffs`. A game overrides them where it knows a faster way.

    def payoffs_for(self, side: int, mine: Array, theirs: Array, seed: int) -> Array:
        """`payoffs` as that side sees them."""
        return -self.payoffs(theirs, mine, seed).T if side else self.payoffs(mine, theirs, seed)

    def expected(self, side: int, mine: Array, theirs: Mixture, seed: int) -> Array:
        """The mean payoff of each of that side's genomes against a mixture."""
        return (self.payoffs_for(side, mine, theirs.genomes, seed) * theirs.probabilities).sum(axis=1)

    def matches_per_expected(self, theirs: Mixture) -> int:
        return len(theirs.genomes) * self.matches_per_payoff

    def muster(self, *populations: Array) -> list[Array]:
        """Whatever `points` needs of each genome, worked out once for a whole round robin."""
        return list(populations)

    def points(self, first: Array, second: Array | None, seed: int) -> tuple[Array, Array, int]:
        """Both groups' points when each of `first` meets each of `second`: 2 a win, 1 a tie, 0 a loss.

        Without `second`, each of `first` meets the ones after it, and has its points in two parts.
        The last number is what that adds to the logbook's `played`.
        """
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

    def measure_every(self, size: int) -> int:
        """Generations between measurements, so that they cost no more than the evolution."""
        return 10

    def reduced(self) -> "Game":
        """A smaller game with the same equilibria, where the rules have a symmetry."""
        return self

    def canonical(self, genomes: Array) -> Array:
        """One spelling for genomes that are the same strategy."""
        return genomes

    def saved(self, mixtures: list[Mixture]) -> dict[str, Any]:
        """A mixture a side as JSON, in the form that `play` reads."""
        lists = {
            key: [{self.genome_word: genome.tolist(), "probability": float(p)} for genome, p in zip(*mixture)]
            for key, mixture in zip(STRATEGY_KEYS, mixtures)
        }
        return {"game": self.name, "rules": self.rules.asdict(), "shuffled": self.shuffled} | lists
