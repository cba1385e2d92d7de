"""The contract between a game and everything else."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple, Protocol

from evo_blotto.core.data_files import DataFiles
from evo_blotto.core.general_sum import GeneralSum
from evo_blotto.core.individual import Genome, Individual
from evo_blotto.core.limits import Limits
from evo_blotto.core.measuring import Measuring
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.round_robin import RoundRobin
from evo_blotto.core.view import View
from evo_blotto.core.zero_sum import ZeroSum
from evo_blotto.numerics.arrays import Array, Pairs
from evo_blotto.settings import InputError, Settings

STRATEGY_KEYS = ("strategy", "enemy_strategy")


class Game(ABC):
    """The rules of a game: who the players are, and what they earn from each other.

    Sides are numbered 0 and 1, and each has a population. Where `sides` is 1, that plays itself.
    Whatever else a game can do is a separate object, or None. Callers ask for that object.
    """

    name: str
    #: Whether a genome stands for all its orders, played at random. See `Symmetry`.
    shuffled = False

    zero_sum: ZeroSum | None = None
    measuring: Measuring | None = None
    general_sum: GeneralSum | None = None
    native: "Native | None" = None
    real_genes: "RealGenes | None" = None
    symmetry: "Symmetry | None" = None
    script: "Script | None" = None

    def __init__(self, rules: Settings, sides: int = 1) -> None:
        self.rules = rules
        self.sides = sides
        self.view = View(rules)
        self.limits = Limits()
        self.round_robin = RoundRobin(self.earnings)

    @abstractmethod
    def random_genome(self, side: int) -> Genome:
        """A legal genome, drawn from the global generators."""

    @abstractmethod
    def repair(self, individual: Individual) -> None:
        """Make it legal for its side, in place. Raise ValueError where it is beyond repair."""

    @abstractmethod
    def earnings(self, first: Array, second: Array, pairs: Pairs, seed: int) -> tuple[Array, int]:
        """A row of both players' points for each pair, and what that adds to `played`."""

    def span(self, side: int) -> float:
        """The largest sum of gene differences between two genomes: the unit of diversity."""
        return 1.0

    def rival(self, side: int) -> int:
        return self.sides - 1 - side


class RealGenes(NamedTuple):
    """The genes are real numbers, so a step of any size in any direction makes sense."""

    #: For each side, how far random genes lie from their middle: one number, or one a gene.
    scales: Sequence[float | list[float]]


class Symmetry(NamedTuple):
    """Some genomes are the same strategy in another order, which makes for a smaller game."""

    #: That game. It has the same equilibria.
    reduced: Game
    #: Gives one spelling to the genomes that are the same strategy there.
    canonical: Callable[[Array], Array]


class Script(Protocol):
    """The rules are a user's code."""

    @property
    def data_files(self) -> DataFiles | None:
        """The files that it reads, where those are watched."""

    @property
    def functions(self) -> dict[str, Callable[..., Any]]:
        """By name. A run notes them as it does a user's operators."""

    @property
    def can_play(self) -> bool:
        """False in a run that was opened without its script."""

    def behaviour(self) -> str:
        """A hash of what they do in a few test matches."""


class Native(Protocol):
    """A genome stands for an object of the user's own class."""

    def presented(self, genome: Genome, side: int) -> Any:
        """That object, made anew."""

    def presented_member(self, member: Individual) -> Any:
        """The same with the member's fitness."""

    def stored(self, genome: Genome) -> str:
        """JSON for champions.csv."""

    def from_stored(self, value: Any) -> Genome: ...


def zero_sum_of(game: Game) -> ZeroSum:
    if game.zero_sum is None:
        raise InputError(f"this needs zero-sum payoffs, which {game.name} doesn't have")
    return game.zero_sum


def measuring_of(game: Game) -> Measuring:
    if game.measuring is None:
        raise InputError(f"{game.name} has no fixed opponents and no replies to be measured by")
    return game.measuring


def as_document(game: Game, mixtures: list[Mixture]) -> dict[str, Any]:
    """A mixture a side as JSON, in the form that `play` reads."""
    document = {"game": game.name, "rules": game.rules.asdict(), "shuffled": game.shuffled}
    for key, mixture in zip(STRATEGY_KEYS, mixtures):
        document[key] = [
            {game.view.genome_word: genome.tolist(), "probability": float(probability)}
            for genome, probability in zip(*mixture)
        ]
    return document
