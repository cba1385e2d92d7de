"""What a run and its report need to know about a game. `duel.py` adds what the measures need."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from deap.base import Toolbox

from evo_blotto.engine.arrays import Array
from evo_blotto.engine.exhibits import Block
from evo_blotto.engine.individuals import Individual
from evo_blotto.settings import InputError, Settings

if TYPE_CHECKING:
    from evo_blotto.engine.chronicle import Chronicle

Genome = list[Any]
#: Who meets whom: the rows of one array of genomes, and below them the rows of another.
Pairs = Array
STRATEGY_KEYS = ("strategy", "enemy_strategy")
#: The most genes in a population, which keeps a run within a few gigabytes.
MOST_GENES = 50_000_000


def every_pair(first: int, second: int) -> Pairs:
    return np.indices((first, second)).reshape(2, -1)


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


class Game(ABC):
    """Any game. Sides are numbered 0 and 1, and each has a population. Where `sides` is 1, that plays itself."""

    name: str
    rules: Settings
    sides = 1
    genome_word = "strategy"
    match_word = "match"
    matches_word = "matches"
    #: The caption of the fitness plot, where fitness is not points against the opponents of the day.
    about_fitness = ""
    #: The game's own logbook columns that `compare` plots, each with its title.
    curves: tuple[tuple[str, str], ...] = ()
    #: Whether runs log every individual, so that ancestries can be rebuilt.
    keeps_lineage = False
    #: Whether a genome stands for all its orders, played at random. See `Duel.reduced`.
    shuffled = False
    #: Functions of the user's that are part of the rules. A run notes them as it does operators.
    scripted: Mapping[str, Callable[..., Any]] = {}

    def behaviour(self) -> str:
        """Where the rules are a user's code, a hash of what that does in a few test matches."""
        return ""

    @property
    def title(self) -> str:
        return self.name

    def describe(self) -> str:
        """The rules in force, in a sentence or two."""
        return str(self.rules)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Game) and (type(self), vars(self)) == (type(other), vars(other))

    def __hash__(self) -> int:
        return hash(self.rules)

    @abstractmethod
    def sized(self, size: int | None) -> int:
        """A run's size, given the user's or else the method's usual one. Raises InputError if it can't be."""

    def afford(self, toolbox: Toolbox, begun: bool, size: int, generations: int, budget: int | None) -> None:  # noqa: B027
        """Raise InputError if a run this long would outgrow memory. `begun` says that a folder holds its start."""

    def measure_every(self, size: int) -> int:
        """Generations between measurements, so that they cost no more than the evolution."""
        return 10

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
        return ",".join(f"{gene:z.3g}" if isinstance(gene, float) else str(gene) for gene in genome)

    def verdict(self, chronicle: "Chronicle", side: int) -> list[str]:
        """The game's own sentences on how a run went, which come before those of the measures."""
        return []

    def opening(self, chronicle: "Chronicle") -> list[Block]:
        """What the report shows first, such as replays."""
        return []

    def pictures(self, chronicle: "Chronicle", side: int) -> list[Block]:
        """The game's own pictures of a side."""
        return []

    def saved(self, mixtures: list[Mixture]) -> dict[str, Any]:
        """A mixture a side as JSON, in the form that `play` reads."""
        lists = {
            key: [{self.genome_word: genome.tolist(), "probability": float(p)} for genome, p in zip(*mixture)]
            for key, mixture in zip(STRATEGY_KEYS, mixtures)
        }
        return {"game": self.name, "rules": self.rules.asdict(), "shuffled": self.shuffled} | lists


class Breedable(Game):
    """A game whose players are genomes that earn points from each other.

    A genome is a flat list of numbers, and an array of genomes has one per row.
    """

    #: A round robin is cut into tasks of at most this many players a side.
    block = 256
    #: What `earnings` returns for one point. Whole numbers add up exactly, so that equals stay equal.
    point = 1
    #: The largest population. Past it, a single round robin would take hours.
    most_size = 20_000

    @abstractmethod
    def random_genome(self, side: int) -> Genome:
        """A legal genome, drawn from the global generators."""

    @abstractmethod
    def repair(self, individual: Individual) -> None:
        """Make the individual legal for its side, in place, or raise ValueError where it is beyond repair."""

    @abstractmethod
    def earnings(self, first: Array, second: Array, pairs: Pairs, seed: int) -> tuple[Array, int]:
        """A row of both players' points for each pair, and what that adds to the logbook's `played`."""

    def points(self, first: Array, second: Array | None, seed: int) -> tuple[Array, Array, int]:
        """Both groups' total earnings when each of `first` meets each of `second`.

        Without `second`, each of `first` meets the ones after it, and has its points in two parts.
        """
        pairs = np.array(np.triu_indices(len(first), 1)) if second is None else every_pair(len(first), len(second))
        second = first if second is None else second
        earned, played = self.earnings(first, second, pairs, seed)
        ours, theirs = np.zeros(len(first), earned.dtype), np.zeros(len(second), earned.dtype)
        np.add.at(ours, pairs[0], earned[:, 0])
        np.add.at(theirs, pairs[1], earned[:, 1])
        return ours, theirs, played

    def muster(self, *populations: Array) -> list[Array]:
        """Whatever `points` needs of each genome, worked out once for a whole round robin."""
        return list(populations)

    def span(self, side: int) -> float:
        """The largest sum of gene differences between two genomes: the unit of diversity."""
        return 1.0

    def sized(self, size: int | None) -> int:
        assert size
        if size > (most := min(self.most_size, MOST_GENES // len(self.random_genome(0)))):
            raise InputError(f"size must be from 2 to {most:,} for this game, not {size:,}")
        return size
