"""These are the kinds of strategy that are code, and how each is started for a match."""

import hashlib
import inspect
import os
import random
import sys
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from types import CodeType, ModuleType
from typing import Any, NamedTuple

#: Gets a side's own moves so far and the opponent's, and should return "C" or "D".
Move = Callable[[list[str], list[str]], Any]


class MatchAttributes(NamedTuple):
    """This is what the Axelrod library tells its players about a match."""

    #: Reward, sucker, temptation and punishment.
    payoffs: tuple[float, float, float, float]
    noise: float
    #: Infinite where the match ends by chance.
    length: float


class NoMoveError(Exception):
    """A file lacks the function that the message names."""


class WrapperError(Exception):
    """The organiser's file could not be loaded, which is no entry's fault."""


@dataclass(frozen=True)
class Program(ABC):
    label: str

    def __str__(self) -> str:
        """Return what tells it from other players. Its seed depends on this."""
        return self.label

    def libraries(self) -> list[str]:
        """Return the modules that it is known to need."""
        return []

    @abstractmethod
    def start(self, terms: MatchAttributes, modules: dict[str, Any]) -> Move:
        """Make it anew. It adds any modules that it brings along to `modules`."""


@dataclass(frozen=True)
class PythonFile(Program):
    path: str
    source: str
    #: The organiser's file whose move(module, mine, theirs) is called in place of this one's move.
    wrapper: "PythonFile | None" = None

    def __str__(self) -> str:
        return f"{self.label} {hashlib.sha256(self.source.encode()).hexdigest()}"

    def start(self, terms: MatchAttributes, modules: dict[str, Any]) -> Move:
        if not self.wrapper:
            return _move_of(self._loaded("__strategy__", modules), "move(mine, theirs)")
        try:
            module = self.wrapper._loaded("__wrapper__", modules)
            move = _move_of(module, "move(module, mine, theirs)")
            inspect.signature(move).bind(module, [], [])
        except BaseException as error:
            raise WrapperError from error
        return partial(move, self._loaded("__strategy__", modules))

    def _loaded(self, name: str, modules: dict[str, Any]) -> ModuleType:
        # Its folder comes last, so that a classmate's random.py hides no library.
        sys.path.append(os.path.dirname(self.path))
        module = ModuleType(name)
        module.__file__ = self.path
        modules[name] = sys.modules[name] = module
        exec(compiled(self.source, self.path), vars(module))
        return module


def _move_of(module: ModuleType, signature: str) -> Any:
    if not callable(getattr(module, "move", None)):
        raise NoMoveError(signature)
    return module.move


@cache
def compiled(source: str, path: str) -> CodeType:
    return compile(source, path, "exec", dont_inherit=True)


@dataclass(frozen=True)
class Function(Program):
    #: As `parallel.parcel` packs it.
    content: bytes

    def libraries(self) -> list[str]:
        return ["evo_blotto.parallel.parcel"]

    def start(self, terms: MatchAttributes, modules: dict[str, Any]) -> Move:
        from evo_blotto.parallel.parcel import unpacked

        function, its_modules = unpacked(self.content)
        modules.update(its_modules)
        sys.modules.update(its_modules)
        return function


@dataclass(frozen=True)
class AxelrodPlayer(Function):
    """Its content is a function that makes the player."""

    def libraries(self) -> list[str]:
        return [*super().libraries(), "axelrod"]

    def start(self, terms: MatchAttributes, modules: dict[str, Any]) -> Move:
        import axelrod

        make_player: Any = super().start(terms, modules)
        player = make_player()
        player.set_match_attributes(terms.length, axelrod.Game(*terms.payoffs), terms.noise)
        player.set_seed(random.getrandbits(32))
        # All that the player learns of its opponent is its moves.
        opponent = axelrod.Player()

        def move(mine: list[str], theirs: list[str]) -> Any:
            if mine:
                played = axelrod.Action[mine[-1]]
                met = axelrod.Action[theirs[-1]]
                player.update_history(played, met)
                opponent.update_history(met, played)
            action = player.strategy(opponent)
            return action.name if isinstance(action, axelrod.Action) else action

        return move
