"""The contract between a game and everything else."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

import numpy as np

from evo_blotto.core.comparing import Comparing
from evo_blotto.core.data_files import DataFiles
from evo_blotto.core.general_sum import GeneralSum
from evo_blotto.core.individual import Genome, Individual
from evo_blotto.core.limits import Limits
from evo_blotto.core.lineups import Outcomes
from evo_blotto.core.measuring import Measuring
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.real_genes import RealGenes
from evo_blotto.core.round_robin import RoundRobin
from evo_blotto.core.view import View
from evo_blotto.core.zero_sum import ZeroSum
from evo_blotto.numerics.arrays import Array, Lineups, Pairs
from evo_blotto.settings import InputError, Settings

STRATEGY_KEYS = ("strategy", "enemy_strategy")


class Game(ABC):
    """The rules of a game: who the players are, and what they earn from each other.

    Sides are numbered from 0, and each has a population. `seats` says which side fills each seat of
    a match: (0, 1) for two sides, (0, 0) where one population plays itself, and (0, 0, 0, 1) for
    three of one kind and one of another. `outcomes` plays the matches.
    Whatever else a game can do is a separate object, or None. Callers ask for that object.

    Args:
        rules: Its settings, which the run folder keeps.
        sides: The number of populations.
    """

    name: str
    #: Whether a genome stands for all its orders, played at random. See `Symmetry`.
    shuffled = False
    #: How many objectives a player gets from a match.
    objectives = 1
    #: True where all players earn the same, and so make a team.
    cooperative: bool | None = None
    #: How often a lineup is played, for the mean over its luck.
    repeats = 1

    zero_sum: ZeroSum | None = None
    measuring: Measuring | None = None
    general_sum: GeneralSum | None = None
    native: "Native | None" = None
    real_genes: RealGenes | None = None
    symmetry: "Symmetry | None" = None
    script: "Script | None" = None

    def __init__(self, rules: Settings, sides: int = 1) -> None:
        self.rules = rules
        self.sides = sides
        self.seats = (0, 0) if sides == 1 else tuple(range(sides))
        self.view = View(rules)
        self.view.title = getattr(self, "name", View.title)
        self.limits = Limits()
        self.round_robin = RoundRobin(self.earnings)
        #: What lineups are scored by. It travels with a task, and may give several objectives.
        self.lineup_earnings: Outcomes = self.outcomes

    @abstractmethod
    def random_genome(self, side: int) -> Genome:
        """A legal genome, drawn from the global generators.

        Args:
            side: The population, counted from 0.
        """

    @abstractmethod
    def repair(self, individual: Individual) -> None:
        """Make it legal for its side, in place. Raise ValueError where it is beyond repair.

        Args:
            individual: A child, which has its `side` as an attribute.
        """

    def outcomes(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        """Play some matches, and return a row for each of what each seat earns.

        A game for two may leave this to its `zero_sum`, or to `earnings`.

        Args:
            groups: For each seat, the genomes that may take it, in rows.
            lineups: A row for each seat, with each match's row number in that seat's group.
            seed: All luck must come from it.
        """
        if len(groups) == 2 and self.zero_sum:
            payoffs = self.zero_sum.paired(groups[0], groups[1], lineups, seed)
            return np.column_stack([payoffs, 0 - payoffs])
        if len(groups) == 2 and type(self).earnings is not Game.earnings:
            earned, _ = self.earnings(groups[0], groups[1], lineups, seed)
            return earned.reshape(len(earned), 2, -1)[:, :, 0]
        raise InputError(f"a game of {len(groups)} players needs its own method outcomes")

    def earnings(self, first: Array, second: Array, pairs: Pairs, seed: int) -> tuple[Array, int]:
        """What training counts of a game for two: both players' points for each pair, in a row.

        It also returns what that adds to `played`. A game needs its own only to shape the points,
        where beginners would learn nothing from its true outcomes.

        Args:
            first: The genomes for the first seat, in rows.
            second: Those for the second.
            pairs: Two rows, with each match's row numbers in `first` and in `second`.
            seed: All luck must come from it.
        """
        if self.zero_sum:
            return self.zero_sum.earnings(first, second, pairs, seed)
        return self.outcomes([first, second], pairs, seed), pairs.shape[1]

    @property
    def has_luck(self) -> bool:
        """Whether a match can go another way. It is taken to, unless the game says otherwise."""
        return self.zero_sum is None or bool(self.zero_sum.noise)

    def span(self, side: int) -> float:
        """The largest sum of gene differences between two genomes: the unit of diversity."""
        return 1.0

    @property
    def can_play(self) -> bool:
        """False where the rules are a script's, and a run was opened without that."""
        return self.script is None or self.script.can_play

    @property
    def two_populations(self) -> bool | None:
        return True if self.sides == 2 else None

    @property
    def is_a_duel(self) -> bool:
        """Whether it has two players, who each play for themselves."""
        return len(self.seats) == 2 and not self.cooperative

    @property
    def comparing(self) -> Comparing | None:
        return self.measuring or self.general_sum

    def weights(self, side: int) -> tuple[float, ...]:
        """Those of a user's own fitness class, where `earnings` has already applied their signs."""
        return ()

    def rival(self, side: int) -> int:
        """The side that it meets in a game for two."""
        return self.sides - 1 - side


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

    def stored(self, genome: Genome) -> Any:
        """A genome as JSON can hold it."""

    def from_stored(self, value: Any) -> Genome: ...

    def for_the_checkpoint(self, array: Any) -> Any:
        """An array of genomes in a form that needs no pickle. Anything else is left as it is."""

    def from_the_checkpoint(self, array: Array) -> Array: ...


def stored(game: Game, genome: Genome) -> Any:
    """A genome as a run folder's JSON holds it."""
    return game.native.stored(genome) if game.native else genome


def from_stored(game: Game, value: Any) -> Genome:
    return game.native.from_stored(value) if game.native else value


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
    for side, mixture in enumerate(mixtures):
        key = STRATEGY_KEYS[side] if side < 2 else f"side_{side}_strategy"
        document[key] = [
            {game.view.genome_word: stored(game, genome), "probability": probability}
            for genome, probability in zip(mixture.genomes.tolist(), mixture.probabilities.tolist())
        ]
    return document
