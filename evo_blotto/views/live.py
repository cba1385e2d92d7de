"""`watch` needs of a game a grid that goes a turn at a time, and settings that may change."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError
from evo_blotto.views.blocks import Film, Key


class Control(NamedTuple):
    name: str
    label: str
    #: Without choices it takes a number, unless it is a flag.
    choices: tuple[str, ...] = ()
    step: float = 1
    is_flag: bool = False


class ControlError(InputError):
    """The message of this mistake belongs beside one control."""

    control: str

    @classmethod
    @contextmanager
    def about(cls, control: str) -> Iterator[None]:
        try:
            yield
        except InputError as cause:
            error = cls(str(cause))
            error.control = control
            raise error from None


def plain_number(name: str, typed: Any) -> Any:
    """Respell a number as Python does, however books print it or people type it: −1,9 is -1.9."""
    if not isinstance(typed, str):
        return typed
    text = re.sub("^[−–]", "-", typed.strip())
    if re.fullmatch(r"[-+]?[1-9]\d{0,2},\d{3}", text):
        thousands = text.replace(",", "")
        decimal = text.replace(",", ".")
        raise InputError(f"{name} could be {thousands} or {decimal}. Type the one that you mean")
    return text.replace(",", ".") if re.fullmatch(r"[-+]?\d*,\d+", text) else text


class Aside(NamedTuple):
    """It describes an archived run, which `restore` can bring back."""

    number: int
    turn: int
    about: str
    #: The run on offer comes back unless another is asked for.
    is_offered: bool


class Scene(NamedTuple):
    title: str
    #: Each square's place in the show's `keys`.
    squares: Array
    #: For the chart: a turn, and then how many squares each key had. The last is the present.
    points: list[list[int]]
    #: The furthest turn so far.
    reached: int
    aside: list[Aside]
    note: str
    #: Each control's value, and the controls that have no effect beside the others' values.
    values: dict[str, Any]
    idle: list[str]


class Recipe(NamedTuple):
    """With these, `evolve` makes the run that is shown."""

    toolbox: Any
    generations: int
    seed: int


class Watchable(ABC):
    """Its methods take values as a page sent them. One that is refused changes nothing."""

    #: By heading.
    controls: dict[str, list[Control]]
    keys: list[Key]

    @abstractmethod
    def step(self) -> None:
        """Play a turn."""

    @abstractmethod
    def go_to(self, turn: Any) -> None:
        """Show a turn that has been reached. The later ones stay until something is changed."""

    @abstractmethod
    def reset(self) -> None:
        """Set this run aside, and start a new one with the controls as they are."""

    @abstractmethod
    def restore(self, number: Any = None) -> None:
        """Swap this run for the one of that number, or else for the one that is on offer."""

    @abstractmethod
    def adjust(self, values: dict[str, Any]) -> None:
        """Take some controls' values, from the present turn on."""

    @abstractmethod
    def paint(self, name: Any, squares: Any, width: Any) -> None:
        """Give the key of that name to these squares, with a square brush of that width."""

    @abstractmethod
    def scene(self) -> Scene:
        """Return what the page shows now."""

    @abstractmethod
    def film(self) -> Film:
        """Return the run up to the present turn, as pictures."""

    @abstractmethod
    def recipe(self) -> Recipe:
        """Return the run up to the present turn, for a run folder."""
