"""This is the contract between a game and everything else."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from evo_blotto.core.data_files import DataFiles
from evo_blotto.core.individual import FLAT, Encoding, Genome, Individual
from evo_blotto.core.limits import Limits
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.payoffs import Payoffs, Seats
from evo_blotto.core.replies import Replies
from evo_blotto.core.simulator import Simulator
from evo_blotto.core.view import View
from evo_blotto.numerics.arrays import Array, Lineups, Pairs
from evo_blotto.settings import InputError, Settings

STRATEGY_KEYS = ("strategy", "enemy_strategy")


class Game(ABC):
    """A game says who the players are, and what they earn from each other.

    Sides are numbered from 0, and each has a population. `seats` says which side fills each seat of
    a match: (0, 1) for two sides, (0, 0) where one population plays itself, and (0, 0, 0, 1) for
    three of one kind and one of another. A subclass needs `random_genome`, `repair` and `outcomes`.
    Every other figure is a function of `outcomes`, in `payoffs`.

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
    #: What the measures need, or None for a game that has none of them.
    replies: Replies | None = None
    #: Where genes are real numbers, how far random ones lie from their middle. It has an item for
    #: each side, which is one number or one a gene.
    real_genes: list[Any] | None = None
    symmetry: "Symmetry | None" = None
    script: "Script | None" = None
    #: Every match passes it, where the rules are a user's `play`.
    simulator: Simulator | None = None

    def __init__(self, rules: Settings, sides: int = 1) -> None:
        self.rules = rules
        self.sides = sides
        self.seats: Seats = (0, 0) if sides == 1 else tuple(range(sides))
        self.encodings: list[Encoding] = [FLAT] * sides
        #: For each side, the largest sum of gene differences between two genomes, or else 0.
        self.spans: list[float] = [1.0] * sides
        self.view = View(rules)
        self.view.title = getattr(self, "name", View.title)
        self.limits = Limits()
        self.payoffs = Payoffs(self)

    @abstractmethod
    def random_genome(self, side: int) -> Genome:
        """Return a legal genome, drawn from the global generators."""

    @abstractmethod
    def repair(self, individual: Individual) -> None:
        """Make it legal for its side, in place. Raise ValueError where it is beyond repair.

        Args:
            individual: A child, which has its `side` as an attribute.
        """

    def use(self, simulator: Simulator) -> None:
        """Play through this simulator from now on."""
        for name in simulator.simulation.for_a_play():
            raise InputError(
                f"{name} needs a game whose rules are a function play, as on a plain toolbox "
                f"or in own.toolbox. {self.view.title} plays its matches itself"
            )

    def repair_rows(self, rows: Array, side: int) -> bool:
        """Repair a whole array of real genes in place, and tell whether the game could do that."""
        return False

    def outcomes(self, groups: list[Array], lineups: Lineups, seed: int) -> Array:
        """Play some matches, and return a row for each of what each seat earns.

        A game for two may leave this to `earnings`.

        Args:
            groups: For each seat, the genomes that may take it, in rows.
            lineups: A row for each seat, with each match's row number in that seat's group.
            seed: All luck must come from it.
        """
        if len(groups) == 2 and self.shapes_rewards:
            earned, _ = self.earnings(groups[0], groups[1], lineups, seed)
            return earned.reshape(len(earned), 2, -1)[:, :, 0]
        raise InputError(f"a game of {len(groups)} players needs its own method outcomes")

    def earnings(self, first: Array, second: Array, pairs: Pairs, seed: int) -> tuple[Array, int]:
        """Return both players' shaped rewards for each pair, and the amount that was played.

        Evolution counts these, and the measures count `outcomes`. A game for two needs its own only
        where beginners would learn nothing from its true outcomes.

        Args:
            first: The genomes for the first seat, in rows.
            second: Those for the second.
            pairs: Two rows, with each match's row numbers in `first` and in `second`.
            seed: All luck must come from it.
        """
        return self.outcomes([first, second], pairs, seed), pairs.shape[1]

    @property
    def shapes_rewards(self) -> bool:
        return type(self).earnings is not Game.earnings

    @property
    def has_luck(self) -> bool:
        """A match is taken to depend on luck, unless the game says otherwise."""
        return not self.payoffs.is_zero_sum or bool(self.payoffs.noise)

    @property
    def is_flat(self) -> bool:
        """Genomes are flat rows of genes, except on a plain toolbox, where each is frozen whole."""
        return self.encodings[0].is_flat

    @property
    def can_play(self) -> bool:
        """This is false where the rules are a script's, and a run was opened without that."""
        return self.script is None or self.script.can_play

    @property
    def two_populations(self) -> bool | None:
        return True if self.sides == 2 else None

    @property
    def is_a_duel(self) -> bool:
        """A duel has two players, who each play for themselves."""
        return len(self.seats) == 2 and not self.cooperative

    @property
    def zero_sum(self) -> Payoffs | None:
        """These are its payoffs, if one player's gain is the other's loss."""
        return self.payoffs if self.payoffs.is_zero_sum else None

    @property
    def comparing(self) -> Replies | None:
        """This is the manual's name for its replies, whatever its sum."""
        return self.replies

    @property
    def measuring(self) -> Replies | None:
        """These are its replies, if it is zero-sum."""
        return self.replies if self.payoffs.is_zero_sum else None

    @property
    def general_sum(self) -> Replies | None:
        """These are its replies, if both players can gain."""
        return None if self.payoffs.is_zero_sum else self.replies

    def weights(self, side: int) -> tuple[float, ...]:
        """Return the weights of a user's fitness class, if the payoffs already have their signs."""
        return ()

    def rival(self, side: int) -> int:
        """Return the side that this one meets in a game for two."""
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
        """These are the files that it reads, where those are watched."""

    @property
    def functions(self) -> dict[str, Callable[..., Any]]:
        """These are its functions by name. A run notes them as it does a user's operators."""

    @property
    def can_play(self) -> bool:
        """It is false in a run that was opened without its script."""

    def behaviour(self) -> str:
        """Return a hash of what its functions do in a few test matches."""

    def check_repeatable(self) -> None:
        """Play a few matches twice, if the run has started without its test matches."""


def stored(game: Game, genome: Genome) -> Any:
    """Return a genome as a run folder's JSON holds it."""
    return game.encodings[0].stored(genome)


def from_stored(game: Game, value: Any) -> Genome:
    return game.encodings[0].from_stored(value)


def zero_sum_of(game: Game) -> Payoffs:
    if game.zero_sum is None:
        raise InputError(f"this needs zero-sum payoffs, which {game.name} doesn't have")
    return game.zero_sum


def measuring_of(game: Game) -> Replies:
    if game.measuring is None:
        raise InputError(f"{game.name} has no fixed opponents and no replies to be measured by")
    return game.measuring


def as_document(game: Game, mixtures: list[Mixture]) -> dict[str, Any]:
    """Return a mixture for each side as JSON, in the form that `play` reads."""
    document = {"game": game.name, "rules": game.rules.asdict(), "shuffled": game.shuffled}
    for side, mixture in enumerate(mixtures):
        key = STRATEGY_KEYS[side] if side < 2 else f"side_{side}_strategy"
        document[key] = [
            {game.view.genome_word: stored(game, genome), "probability": probability}
            for genome, probability in zip(mixture.genomes.tolist(), mixture.probabilities.tolist())
        ]
    return document
