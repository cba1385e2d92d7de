"""A run's memory holds what it keeps between generations.

`toolbox.memory` is a dict of arrays and numbers, which the checkpoint saves. A piece describes its
own part of it as a `State`, and no other code reads that part.
"""

import dataclasses
import itertools
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from evo_blotto.settings import InputError

Memory = dict[str, Any]


@dataclass
class State:
    """It is a piece's state. A field holds a number, an array, or a list with an array a side.

    Replace an array to change it. The last generation's memory still holds the old one.
    """

    #: What its keys in the memory start with. None stands for the class's name and a dot.
    prefix: ClassVar[str | None] = None

    @classmethod
    def load(cls, memory: Memory, number: int | None = None) -> Self | None:
        """Return the stored state, or None.

        Args:
            memory: The toolbox's `memory`.
            number: It tells several apart, such as one for each side.
        """
        values = {}
        for each in dataclasses.fields(cls):
            key = cls._key(each.name, number)
            if key in memory:
                values[each.name] = memory[key]
            elif f"{key}0" in memory:
                sides = next(side for side in itertools.count() if f"{key}{side}" not in memory)
                values[each.name] = [memory[f"{key}{side}"] for side in range(sides)]
            else:
                return None
        return cls(**values)

    def store(self, memory: Memory, number: int | None = None) -> None:
        """Keep it for the next generation, and for the checkpoint.

        Args:
            memory: The toolbox's `memory`.
            number: As for `load`.
        """
        for name, value in vars(self).items():
            key = self._key(name, number)
            if isinstance(value, list):
                for side, array in enumerate(value):
                    memory[f"{key}{side}"] = array
            else:
                memory[key] = value

    @classmethod
    def forget(cls, memory: Memory, number: int) -> None:
        for each in dataclasses.fields(cls):
            memory.pop(cls._key(each.name, number), None)

    @classmethod
    def _key(cls, name: str, number: int | None) -> str:
        prefix = f"{cls.__name__}." if cls.prefix is None else cls.prefix
        return prefix + name if number is None else f"{prefix}{name}{number}"


def check_storable(memory: Memory) -> None:
    """Refuse what a script has put there, if a checkpoint couldn't hold it without pickle."""
    for key, value in memory.items():
        try:
            fits = isinstance(value, np.ndarray) or np.asarray(value).dtype != object
        except ValueError:  # It is a list of lists of unequal length.
            fits = False
        if not fits or not isinstance(key, str):
            raise InputError(
                "toolbox.memory holds numbers, texts and arrays under names that are texts, "
                f"and has a {type(value).__name__} under {key!r}"
            )


# The engine's own books follow.


def played(memory: Memory) -> int:
    """Return the logbook's `played`, by which methods are given equal budgets."""
    return int(memory.get("played", 0))


def count_played(memory: Memory, amount: int) -> None:
    memory["played"] = played(memory) + amount


def new_id(memory: Memory) -> int:
    born: int = memory.get("born", 0)
    memory["born"] = born + 1
    return born


def trained_on(memory: Memory) -> str:
    """Return the fixed opponent that fitness is earned against, if there is one."""
    return memory.get("trained_on", "")


def note_trained_on(memory: Memory, opponent: str) -> None:
    memory["trained_on"] = opponent
