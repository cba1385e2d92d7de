"""What `watch` needs of a game: a grid that goes a turn at a time, and settings that may change."""

from abc import ABC, abstractmethod
from typing import Any, NamedTuple

from evo_blotto.numerics.arrays import Array
from evo_blotto.views.blocks import Key


class Control(NamedTuple):
    name: str
    label: str
    #: Without choices it takes a number.
    choices: tuple[str, ...] = ()
    step: float = 1


class Scene(NamedTuple):
    #: Each square's place in the show's `keys`.
    squares: Array
    #: For the chart: a turn, and then how many squares each key had. The last is the present.
    points: list[list[int]]
    note: str
    #: Each control's value, and the controls that have no effect beside the others' values.
    values: dict[str, Any]
    idle: list[str]


class Watchable(ABC):
    title: str
    about: str
    controls: list[Control]
    keys: list[Key]

    @abstractmethod
    def step(self) -> None:
        """Play a turn."""

    @abstractmethod
    def reset(self) -> None:
        """Go back to the start, with the controls as they are."""

    @abstractmethod
    def adjust(self, values: dict[str, Any]) -> None:
        """Take the controls' values as typed, for the next turn. An InputError changes nothing."""

    @abstractmethod
    def scene(self) -> Scene:
        """What there is to see."""
