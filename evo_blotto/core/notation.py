"""How the players of a game are written: by name, as typed, in a file, or in Python."""

import json
from collections.abc import Iterable
from typing import Any

import numpy as np

from evo_blotto.core.mixture import Mixture
from evo_blotto.core.player import Player
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError


class Notation:
    """Unless a subclass says otherwise, a strategy is typed as a JSON list of numbers."""

    #: The endings of the files that a folder of players holds, if the game takes such folders.
    suffixes: tuple[str, ...] = ()
    #: Whether a strategy can be in a file of its own.
    has_files = True
    #: How many populations a run must have had to play here, if that matters.
    sides: int | None = None
    #: What a JSON list must be, for the error.
    form = "a JSON list of weights"

    def __init__(self, names: Iterable[str] = ()) -> None:
        #: The built-in strategies.
        self.names = tuple(names)

    def names_for(self, side: int) -> tuple[str, ...]:
        return self.names

    def named(self, text: str, side: int) -> Player | None:
        """Return the built-in strategy, if this is the name of one."""
        return Player(text.lower()) if text.lower() in self.names else None

    def program(self, given: Any, label: str) -> Mixture | None:
        """Return the strategy, if the game takes players that are code and this is one."""
        return None

    def typed(self, text: str) -> Mixture:
        """Read a strategy as typed. Raise ValueError if the text is none."""
        if not text.lstrip().startswith("["):
            raise ValueError(text)
        try:
            return Mixture(np.array([json.loads(text)], float), np.ones(1))
        except (ValueError, TypeError, OverflowError, RecursionError):
            raise InputError(f"{text[:60]} must be {self.form}") from None

    def document(self, content: str, label: str) -> Mixture | None:
        """Return the strategy in a file, if that is in a format of the game's own."""
        return None

    def individuals(self, strategy: Array, genes: int) -> list[Array]:
        """Split a strategy into individuals that have that many genes."""
        return [strategy]

    def from_run(self, mixture: Mixture, side: int, label: str) -> Mixture:
        """Return a run's strategy. A built-in game's referee checks later that it is legal."""
        return mixture

    def from_python(self, strategy: Any, side: int, label: str) -> Mixture:
        """Read a strategy that is given as an object, such as a list."""
        try:
            return self.typed(json.dumps(strategy, default=lambda numbers: numbers.tolist()))
        except InputError:
            raise
        except (ValueError, TypeError, AttributeError, ArithmeticError):
            raise InputError(f"{label} is no strategy, built-in name, file or run") from None
