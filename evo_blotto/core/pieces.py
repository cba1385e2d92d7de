"""This module declares the pieces that go on a toolbox.

A piece is a plain function, and a declaration of what it takes and needs. The options, their help,
the refusals, setup.json and `resume` all follow from the declarations.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any, NamedTuple

from evo_blotto.core.game import Game
from evo_blotto.core.memory import Memory
from evo_blotto.core.mixture import Mixture
from evo_blotto.settings import InputError, Setting, checked, choice


@dataclass(frozen=True, eq=False)
class Piece:
    """A piece is a function for the toolbox, with the sources of its arguments."""

    #: The function, or "module:name" if importing it would load Numba and so slow --help down.
    function: Callable[..., Any] | str
    #: The setting behind each of its keywords.
    settings: Mapping[str, Setting] = field(default_factory=dict)
    #: Gives the keywords that depend on the game.
    from_game: Callable[[Any], dict[str, Any]] | None = None
    #: Whether the function takes the toolbox first.
    takes_toolbox: bool = False

    def load(self) -> Callable[..., Any]:
        return resolve_name(self.function) if isinstance(self.function, str) else self.function


class Choice(NamedTuple):
    """A choice is a setting that picks one of several pieces. The first is the default."""

    name: str
    help: str
    options: Mapping[str, Piece]

    @property
    def setting(self) -> Setting:
        return Setting(self.name, next(iter(self.options)), self.help, choice(self.options))


class Need(NamedTuple):
    """A need is an ability that a piece requires of the game."""

    words: str
    #: The attribute of `Game` that holds it.
    attribute: str


ZERO_SUM = Need("zero-sum payoffs", "zero_sum")
REAL_GENES = Need("real genes", "real_genes")
TWO_POPULATIONS = Need("two populations", "two_populations")
MEASURING = Need("fixed opponents and replies", "measuring")
GENERAL_SUM = Need("general-sum payoffs", "general_sum")
COMPARING = Need("payoffs that can be compared", "comparing")
COOPERATION = Need("cooperative=True", "cooperative")
SYMMETRY = Need("a symmetry", "symmetry")


class Result(NamedTuple):
    """A result is what a run has found, with the game to play it in."""

    game: Game
    mixture: Mixture


@dataclass(frozen=True, eq=False, kw_only=True)
class Scheme(Piece):
    """A scheme holds what an evaluation and a breeding have in common."""

    #: For --evaluation or --breeding.
    name: str
    #: For messages, as in "a swarm".
    title: str
    #: One sentence for the manual's table.
    about: str
    #: Whether --algorithm takes its name too.
    is_algorithm: bool = False
    #: What a game must be able to do. Any other refuses it, and says why.
    needs: tuple[Need, ...] = ()
    #: By keyword, the settings that only some games have, and what those need.
    only_with: Mapping[str, Need] = field(default_factory=dict)
    #: Raises InputError if the game is too large for it.
    check: Callable[[Game], None] | None = None
    #: The aliases that it calls, which the game or the engine fills.
    uses: tuple[str, ...] = ()
    #: The aliases that it calls and fills itself.
    brings: Mapping[str, Piece] = field(default_factory=dict)
    #: Defaults for the settings of other pieces. A game's own defaults come first.
    suggests: Mapping[str, Any] = field(default_factory=dict)
    #: The name of the only breeding or evaluation that it works with, if it needs a certain one.
    partner: str = ""
    #: What its population is, in words, if that is no list of individuals. It then `brings` the
    #: pieces that make, record and store one.
    population: str = ""
    takes_toolbox: bool = True


@dataclass(frozen=True, eq=False, kw_only=True)
class Evaluation(Scheme):
    """An evaluation decides whom an individual meets, and how that becomes fitness.

    Its function takes the toolbox and a population a side, and sets every fitness.
    """

    #: Reads a side's mixture from its state, if it has one. Without, the result is the champion.
    result: Callable[[Game, Memory, int], Result | None] | None = None
    #: Whether fitness is the sum of the game's own points over all opponents.
    sums_points: bool = False
    #: The caption of the fitness plot, if fitness is not earned against the opponents of the day.
    about_fitness: str = ""
    #: Whether its work grows only in proportion to the population.
    is_linear: bool = False
    #: Whether it also serves more than two players, and players who cooperate.
    takes_any_players: bool = False
    #: Whether all of a population meet the same opponents.
    has_same_opponents: bool = True


@dataclass(frozen=True, eq=False, kw_only=True)
class Breeding(Scheme):
    """A breeding makes the next population.

    Its function takes the toolbox and an evaluated population, which it must not change, and
    returns the next.
    """

    #: Whether it compares two individuals in a way that needs both to have met the same opponents.
    needs_same_opponents: bool = False
    #: It is called with the toolbox and each evaluated population, the first and the last too.
    after_evaluation: Callable[[Any, Any], None] | None = None


@dataclass(eq=False)
class Method:
    """A method is the pieces that were chosen for a run, with the values of their settings.

    A setting counts once something reads it, so nobody keeps a list of those without effect.
    """

    algorithm: str
    evaluation: Evaluation
    breeding: Breeding
    given: dict[str, Any]
    #: The defaults for this game and these pieces. They come before a setting's own.
    defaults: dict[str, Any]
    #: All pieces of the game's menu, chosen or not.
    known: list[Piece]
    #: By alias, each piece with the values of its keywords.
    pieces: dict[str, tuple[Piece, dict[str, Any]]] = field(default_factory=dict)
    #: The settings that have been read, and for each the aliases that read it.
    values: dict[str, Any] = field(default_factory=dict)
    readers: dict[str, set[str]] = field(default_factory=dict)

    def read(self, setting: Setting, reader: str = "game") -> Any:
        name = setting.name
        value = self.given.get(name, self.defaults.get(name, setting.default))
        self.values[name] = checked(name, value, setting.kind)
        self.readers.setdefault(name, set()).add(reader)
        return self.values[name]

    def needs(self, need: Need) -> bool:
        return need in self.evaluation.needs or need in self.breeding.needs

    def refuse_unread(self) -> None:
        for name in sorted(self.given.keys() - self.values.keys()):
            raise InputError(
                f"{name} would have no effect with evaluation {self.evaluation.name}, "
                f"breeding {self.breeding.name} and the other settings"
            )

    def in_force(self, replaced: Collection[str]) -> dict[str, Any]:
        """Return the settings that still count after the user has replaced those pieces."""
        values = {}
        for name, value in self.values.items():
            # The choice of a scheme also decides other defaults, so a user's own choice is kept.
            is_chosen = name in ("algorithm", "evaluation", "breeding") and name in self.given
            readers = self.readers[name]
            if readers.difference(replaced) or (readers and is_chosen):
                values[name] = value
        return values
