"""This module reads what a script has registered, in one DEAP toolbox or in a list of them."""

import itertools
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

from deap import base, gp

from evo_blotto.core.toolbox import Toolbox, alias_of, bare, shared_alias
from evo_blotto.settings import InputError

#: These aliases say what a side's individuals are.
MAKERS = ("individual", "population", "generate", "update")
OPERATORS = ("clone", "select", "mate", "mutate", "repair", "breed", "behaviour")
#: These are for the game as a whole.
FOR_ALL = ("play", "evaluate", "record", "show")
LIKELY_SLIPS = {"selection": "select", "crossover": "mate", "mutation": "mutate"}


class Operators(NamedTuple):
    """These are one side's operators. Those that the script lacks are None."""

    individual: Any
    population: Any
    generate: Any
    update: Any
    clone: Any
    select: Any
    mate: Any
    mutate: Any
    repair: Any
    breed: Any
    behaviour: Any


class SharedMemory(dict[str, Any]):
    """A script's toolbox has this as its `memory`, and so has the one that the engine runs."""


class Registered:
    """In one toolbox, a further population has aliases of its own, such as enemy_individual."""

    def __init__(self, given: Any, play: Callable[..., Any] | None) -> None:
        self.is_a_list = isinstance(given, list | tuple)
        self.toolboxes: Sequence[Any] = given if self.is_a_list else [given]
        if not self.toolboxes or not all(map(_is_plain, self.toolboxes)):
            raise InputError("a list must hold a plain DEAP toolbox for each population")
        if play is not None and not callable(play):
            raise InputError(f"play must be a function, not {play!r}")
        self.first = self.toolboxes[0]
        self.play = play or getattr(self.first, "play", None)
        if self.is_a_list:
            self._check_the_list(play)
        elif not (self.play or hasattr(self.first, "evaluate")) or not _sides_in(self.first):
            raise InputError(
                "evolve needs a game's toolbox, such as blotto.toolbox(), or a DEAP toolbox with "
                'an "individual" and a "play" registered'
            )
        self.memory = _shared_memory(self.toolboxes)
        #: Each population's operators by their plain aliases.
        self.operators: list[Operators] = []
        for toolbox in self.toolboxes:
            _check_aliases(toolbox)
            self.operators += [_operators_of(toolbox, side) for side in range(_sides_in(toolbox))]

    def _check_the_list(self, given_play: Any) -> None:
        if self.play is None:
            raise InputError("a list of toolboxes needs play=, a function of one player from each")
        for number, toolbox in enumerate(self.toolboxes, 1):
            which = f"toolbox {number} of the list"
            if _sides_in(toolbox) != 1:
                raise InputError(f'{which} must have an "individual", and no "enemy_individual"')
            for alias in ("record", "show") if given_play else ("record", "show", "play"):
                if hasattr(toolbox, alias) and not _same(toolbox, self.first, alias):
                    raise InputError(f"nothing calls the {alias} of {which}: the first serves all")

    def psets(self) -> list[Any]:
        """Return the primitive sets that are attributes, or arguments of what is registered."""
        found: dict[int, Any] = {}
        seen = set()
        waiting = [value for each in self.toolboxes for value in vars(each).values()]
        for value in waiting:
            if id(value) in seen:
                continue
            seen.add(id(value))
            if isinstance(value, gp.PrimitiveSetTyped):
                found[id(value)] = value
            elif isinstance(value, partial):
                waiting += [value.func, *value.args, *value.keywords.values()]
            elif isinstance(value, list | tuple):
                waiting += value
            elif isinstance(value, type):
                waiting.append(getattr(value, "pset", None))
        return list(found.values())

    def functions(self) -> dict[str, Any]:
        """Return what a run notes of the script, to know it again."""
        noted = {}
        for side, toolbox in enumerate(self.toolboxes):
            for alias, function in vars(toolbox).items():
                if callable(function) and alias not in ("map", "clone", "show"):
                    noted[alias_of(alias, side)] = function
        return noted | ({"play": self.play} if self.play else {})


def _shared_memory(toolboxes: Sequence[Any]) -> SharedMemory:
    """Give them all one. Anything that the script itself has put under that name is left alone."""
    memory = getattr(toolboxes[0], "memory", None)
    if not isinstance(memory, SharedMemory):
        memory = SharedMemory()
    for toolbox in toolboxes:
        present = getattr(toolbox, "memory", memory)
        if isinstance(present, SharedMemory) or (type(present) is dict and not present):
            toolbox.memory = memory
    return memory


def _is_plain(toolbox: Any) -> bool:
    return isinstance(toolbox, base.Toolbox) and not isinstance(toolbox, Toolbox)


def _same(toolbox: Any, other: Any, alias: str) -> bool:
    return bare(getattr(toolbox, alias, None)) is bare(getattr(other, alias, None))


def _sides_in(toolbox: base.Toolbox) -> int:
    def has_individuals(side: int) -> bool:
        return any(hasattr(toolbox, alias_of(maker, side)) for maker in MAKERS)

    return next(side for side in itertools.count() if not has_individuals(side))


def _check_aliases(toolbox: base.Toolbox) -> None:
    aliases = set(vars(toolbox))
    sides = _sides_in(toolbox)
    for side in range(sides):
        if (alias_of("generate", side) in aliases) != (alias_of("update", side) in aliases):
            raise InputError("generate and update work only together, so register both")
    for alias in vars(toolbox):
        shared = shared_alias(alias)
        if shared != alias and shared in FOR_ALL:
            raise InputError(f"nothing calls {alias}, since {shared} serves all sides")
        is_of_a_side = alias in [alias_of(shared, side) for side in range(sides)]
        if shared in (*OPERATORS, *MAKERS) and not is_of_a_side:
            missing = alias_of("individual", sides)
            raise InputError(f"nothing calls {alias}, since there is no {missing}")
        meant = LIKELY_SLIPS.get(shared)
        if meant and alias.replace(shared, meant) not in aliases:
            raise InputError(f"nothing calls an operator registered as {alias!r}. Use {meant!r}")


def _operators_of(toolbox: base.Toolbox, side: int) -> Operators:
    """A side has its own individuals, and shares any other operator of its toolbox."""
    found = {}
    for alias in (*MAKERS, *OPERATORS):
        function = getattr(toolbox, alias_of(alias, side), None)
        if function is None and alias not in MAKERS:
            function = getattr(toolbox, alias, None)
        found[alias] = function
    return Operators(**found)
