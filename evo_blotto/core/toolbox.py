"""DEAP's toolbox, with the types of what a run finds on it."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any, Self, TypeVar

from deap import base

from evo_blotto.core.game import Game
from evo_blotto.core.individual import Genome, Individual, Population
from evo_blotto.core.memory import Memory
from evo_blotto.core.method import Method
from evo_blotto.core.run_log import Champion, Row
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError, Settings

GameRules = TypeVar("GameRules", bound=Settings)


def alias_of(alias: str, side: int) -> str:
    """The name of an operator that is for one side alone: mate, enemy_mate, side_2_mate."""
    if side < 2:
        return f"enemy_{alias}" if side else alias
    return f"side_{side}_{alias}"


def shared_alias(alias: str) -> str:
    """The reverse: mate for each of those."""
    return re.sub(r"^(enemy|side_\d+)_", "", alias)


class Toolbox(base.Toolbox):
    """It carries its game, so that `evolve` needs nothing else."""

    individual: Callable[[], Individual]
    population: Callable[..., Any]
    clone: Callable[[Individual], Individual]
    #: Sets every fitness, given a population a side.
    evaluate: Callable[..., None]
    #: Returns the members of the next population, given an evaluated one.
    breed: Callable[[Any], Any]
    select: Callable[[Population, int], Population]
    mate: Callable[[Individual, Individual], tuple[Genome, Genome]]
    mutate: Callable[[Individual], tuple[Genome]]
    repair: Callable[[Individual], None]
    #: Makes a population of new members, given those, their side and the population before.
    admit: Callable[[Any, int, Any], Any]
    #: Returns a population's row of the logbook, and its champion.
    record: Callable[[Any], tuple[Row, Champion]]
    #: Turn a population into arrays for the checkpoint, and back.
    pack: Callable[[Any], dict[str, Array]]
    unpack: Callable[[dict[str, Array], int], Any]
    map: Callable[[Callable[[Any], Any], list[Any]], Iterable[Any]]

    def __init__(self, game: Game, method: Method) -> None:
        super().__init__()
        self.game = game
        self.method = method
        self.memory: Memory = {}
        #: Whether its breeding keeps a state that can't be saved, as a user's `update` does.
        self.has_foreign_state = False
        #: Whether our loop is the one that breeds just now, and not a user's own.
        self.is_in_our_loop = False
        #: By alias, what the method registered. Anything else came from the user.
        self.assembled: dict[str, Callable[..., Any]] = {}

    def register(self, alias: str, function: Any, *arguments: Any, **keywords: Any) -> None:
        """As in DEAP, but the children of `mate` and `mutate` are repaired, as by a decorator."""
        super().register(alias, function, *arguments, **keywords)
        if shared_alias(alias) in ("mate", "mutate") and not self.game.native:
            setattr(self, alias, Repairing.around(getattr(self, alias), self))

    def without_repair(self, alias: str) -> Callable[..., Any]:
        """For the engine, which repairs children itself once it has checked them."""
        piece = getattr(self, alias)
        return piece.bare if type(piece) is Repairing else piece

    def alias_for(self, alias: str, side: int) -> str:
        """The second side uses an operator registered as enemy_ALIAS, where there is one."""
        its_own = alias_of(alias, side)
        return its_own if hasattr(self, its_own) else alias

    def operator(self, alias: str, side: int) -> Callable[..., Any]:
        return getattr(self, self.alias_for(alias, side))

    def replaced(self) -> dict[str, Callable[..., Any]]:
        """By alias, what the user has registered, except `map` and `show`, which decide nothing."""
        return {
            alias: piece
            for alias, piece in vars(self).items()
            if callable(piece) and piece is not self.assembled.get(alias)
            if alias not in ("map", "show")
        }


class Repairing(partial[Any]):
    """So that a hand-written loop, with DEAP's varAnd for one, gets legal children too."""

    bare: Callable[..., Any]
    toolbox: Toolbox

    @classmethod
    def around(cls, registered: partial[Any], toolbox: Toolbox) -> Self:
        repairing = cls(registered.func, *registered.args, **registered.keywords)
        vars(repairing).update(vars(registered), bare=registered, toolbox=toolbox)
        return repairing

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        children = self.bare(*arguments, **keywords)
        if isinstance(children, tuple) and hasattr(self.toolbox, "repair"):
            side = getattr(arguments[0], "side", 0) if arguments else 0
            for child in children:
                legal = Individual(child, side)
                self.toolbox.operator("repair", side)(legal)
                child[:] = legal
        return children


class ForPopulations(partial[Any]):
    """A built-in `evaluate`, which explains itself to DEAP's own algorithms."""

    def __call__(self, /, *populations: Any, **keywords: Any) -> Any:
        if populations and hasattr(populations[0], "fitness"):
            raise InputError(
                "evaluate was given one individual, as by DEAP's eaSimple. Fitness here comes from "
                "playing others, so it takes whole populations, anew in every generation. "
                "Use evolve(toolbox), or call toolbox.evaluate(population) in a loop of your own"
            )
        return super().__call__(*populations, **keywords)


class NamedError(InputError):
    """It names the user's operator already."""


class OperatorError(InputError):
    """An operator that can't work on this game's genomes."""

    def __init__(self, toolbox: Toolbox, alias: str, fault: str) -> None:
        piece = getattr(toolbox, alias)
        function = getattr(piece, "func", piece)
        name = getattr(function, "__name__", function)
        super().__init__(f"the {alias} operator {name} {fault}")

    def __reduce__(self) -> tuple[Any, ...]:
        return InputError, self.args


def rules_of(toolbox: Toolbox, kind: type[GameRules]) -> GameRules:
    """The game's rules, for a piece that is written for one game."""
    if not isinstance(toolbox.game.rules, kind):
        raise InputError(f"this piece is written for another game than {toolbox.game.name}")
    return toolbox.game.rules
