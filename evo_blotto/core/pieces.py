"""Declarations of the pieces that go on a toolbox.

A piece is a plain function, and a declaration of what it takes and needs. The options, their help,
the refusals, setup.json and `resume` all follow from the declarations.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pkgutil import resolve_name
from typing import Any, NamedTuple

from evo_blotto.core.game import Game
from evo_blotto.core.memory import Memory
from evo_blotto.core.mixture import Mixture
from evo_blotto.settings import Setting, choice


@dataclass(frozen=True, eq=False)
class Piece:
    """A function for the toolbox, and where its arguments come from."""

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
    """A setting that picks one of several pieces. The first is the default."""

    name: str
    help: str
    options: Mapping[str, Piece]

    @property
    def setting(self) -> Setting:
        return Setting(self.name, next(iter(self.options)), self.help, choice(self.options))


class Need(NamedTuple):
    """An ability that a piece needs of the game."""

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


class PopulationKind(NamedTuple):
    """What a population is, and by alias the pieces that make, store and record one."""

    words: str
    pieces: Mapping[str, Piece]


class Result(NamedTuple):
    """What a run has found, and the game to play it in."""

    game: Game
    mixture: Mixture


@dataclass(frozen=True, eq=False, kw_only=True)
class Scheme(Piece):
    """What an evaluation and a breeding have in common."""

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
    #: None stands for a list of individuals.
    population: PopulationKind | None = None
    takes_toolbox: bool = True


@dataclass(frozen=True, eq=False, kw_only=True)
class Evaluation(Scheme):
    """Whom an individual meets, and how that becomes fitness.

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


@dataclass(frozen=True, eq=False, kw_only=True)
class Breeding(Scheme):
    """How the next population comes about.

    Its function takes the toolbox and an evaluated population, which it must not change, and
    returns the next.
    """
