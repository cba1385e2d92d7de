"""This module adds a game to DEAP's toolbox, and calls the operators on it."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import Any, Self, TypeVar

import numpy as np
from deap import base

from evo_blotto.core.game import Game
from evo_blotto.core.individual import Individual, set_genes
from evo_blotto.core.memory import Memory
from evo_blotto.core.pieces import Method
from evo_blotto.core.run_log import Champion, Row
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError, Settings
from evo_blotto.wording import shown

GameRules = TypeVar("GameRules", bound=Settings)


def alias_of(alias: str, side: int) -> str:
    """Return an operator's name for one side alone, such as mate, enemy_mate or side_2_mate."""
    if side < 2:
        return f"enemy_{alias}" if side else alias
    return f"side_{side}_{alias}"


def shared_alias(alias: str) -> str:
    """Return the alias without its side, as mate for enemy_mate."""
    return re.sub(r"^(enemy|side_\d+)_", "", alias)


def bare(registered: Any) -> Any:
    """Return the function that was registered, without the arguments that `register` adds."""
    while isinstance(registered, partial):
        registered = registered.func
    return registered


class Toolbox(base.Toolbox):
    """This is DEAP's toolbox with its game, so that `evolve` needs nothing else."""

    #: The settings that it was configured by.
    method: Method
    individual: Callable[[], Any]
    population: Callable[..., Any]
    clone: Callable[[Any], Any]
    #: Sets every fitness, given a population a side.
    evaluate: Callable[..., None]
    #: Returns the members of the next population, given an evaluated one.
    breed: Callable[[Any], Any]
    #: Makes a population of new members, given those, their side and the population before.
    admit: Callable[[Any, int, Any], Any]
    #: Returns a population's row of the logbook, and its champion.
    record: Callable[[Any], tuple[Row, Champion]]
    #: Turn a population into arrays for the checkpoint, and back.
    pack: Callable[[Any], dict[str, Array]]
    unpack: Callable[[dict[str, Array], int], Any]
    map: Callable[[Callable[[Any], Any], list[Any]], Iterable[Any]]

    def __init__(self, game: Game) -> None:
        super().__init__()
        self.game = game
        self.memory: Memory = {}
        #: Whether its breeding keeps a state that can't be saved, as a user's `update` does.
        self.has_foreign_state = False
        #: The calls of `mate` and `mutate` that may run at once.
        self.variation_threads = 1
        #: By alias, what it held when it was made. Anything else was registered over that later.
        self.assembled: dict[str, Callable[..., Any]] = {}

    def register(self, alias: str, function: Any, *arguments: Any, **keywords: Any) -> None:
        """Register as DEAP does, but have the children of `mate` and `mutate` repaired."""
        super().register(alias, function, *arguments, **keywords)
        if shared_alias(alias) in ("mate", "mutate") and self.game.is_flat:
            setattr(self, alias, Repairing.around(getattr(self, alias), self))

    def alias_for(self, alias: str, side: int) -> str:
        """The second side uses an operator registered as enemy_ALIAS, where there is one."""
        its_own = alias_of(alias, side)
        return its_own if hasattr(self, its_own) else alias

    def operator(self, alias: str, side: int) -> Any:
        """Return a side's operator, which is None where a plain toolbox does without it."""
        return getattr(self, self.alias_for(alias, side))

    def replaced(self) -> dict[str, Callable[..., Any]]:
        """Return by alias what the user has registered, but for `map` and `show`."""
        return {
            alias: piece
            for alias, piece in vars(self).items()
            if callable(piece) and piece is not self.assembled.get(alias)
            if alias not in ("map", "show")
        }


class Repairing(partial[Any]):
    """It repairs an operator's children, so that a hand-written loop gets legal ones too.

    `evolve` bypasses it through `call`, since it checks the children before it repairs them.
    """

    unrepaired: Callable[..., Any]
    toolbox: Toolbox

    @classmethod
    def around(cls, registered: partial[Any], toolbox: Toolbox) -> Self:
        repairing = cls(registered.func, *registered.args, **registered.keywords)
        vars(repairing).update(vars(registered), unrepaired=registered, toolbox=toolbox)
        return repairing

    def __call__(self, /, *arguments: Any, **keywords: Any) -> Any:
        children = self.unrepaired(*arguments, **keywords)
        if isinstance(children, tuple) and hasattr(self.toolbox, "repair"):
            side = getattr(arguments[0], "side", 0) if arguments else 0
            for child in children:
                legal = Individual(child, side)
                set_genes(child, mended(legal, self.toolbox.operator("repair", side)(legal)))
        return children


class ForPopulations(partial[Any]):
    """It wraps a built-in `evaluate`, and refuses the single individuals of DEAP's algorithms."""

    def __call__(self, /, *populations: Any, **keywords: Any) -> Any:
        if populations and hasattr(populations[0], "fitness"):
            raise InputError(
                "evaluate was given one individual, as by DEAP's eaSimple. Fitness here comes from "
                "playing others, so it takes whole populations, anew in every generation. "
                "Use evolve(toolbox), or call toolbox.evaluate(population) in a loop of your own"
            )
        return super().__call__(*populations, **keywords)


class OperatorError(InputError):
    """This error names the operator that went wrong, and the individuals that it was given."""

    def __init__(
        self, toolbox: Any, alias: str, fault: str, individuals: Iterable[Any] = ()
    ) -> None:
        registered = getattr(toolbox, alias)
        function = bare(registered)
        if registered is not function:  # DEAP notes the alias that the user knows it by.
            alias = getattr(registered, "__name__", alias)
        message = f"the {alias} operator {getattr(function, '__name__', function)} {fault}"
        given = " and ".join(shown(each) for each in individuals)
        super().__init__(f"{message} for {given}" if given else message)

    def __reduce__(self) -> tuple[Any, ...]:
        return InputError, self.args


def mended(individual: Any, returned: Any) -> Any:
    """Return the legal genes, from a `repair` that has worked in place or has returned them."""
    if returned is None:
        return individual
    return returned[0] if isinstance(returned, tuple) else returned


def call(toolbox: Any, alias: str, *individuals: Any, **keywords: Any) -> Any:
    """Call an operator without repairing its results, and name it if it fails."""
    function = getattr(toolbox, alias)
    try:
        if type(function) is Repairing:
            return function.unrepaired(*individuals, **keywords)
        return function(*individuals, **keywords)
    except Exception as error:
        fault = f"failed with {type(error).__name__}: {error}"
        given = [each for each in individuals if hasattr(each, "fitness")]
        raise OperatorError(toolbox, alias, fault, given) from error


def checked_children(toolbox: Any, alias: str, parents: Sequence[Any], children: Any) -> Any:
    """Return what `mate` or `mutate` has returned, if that is a child for each parent."""
    is_tuple = type(children) in (tuple, list) and len(children) == len(parents)
    if not is_tuple or any(child is None or np.isscalar(child) for child in children):
        fault = f"must return a tuple of {len(parents)}, as DEAP's operators do,"
        raise OperatorError(toolbox, alias, fault, parents)
    return children


def rules_of(toolbox: Toolbox, kind: type[GameRules]) -> GameRules:
    """Return the game's rules, for a piece that is written for one game."""
    if not isinstance(toolbox.game.rules, kind):
        raise InputError(f"this piece is written for another game than {toolbox.game.name}")
    return toolbox.game.rules
