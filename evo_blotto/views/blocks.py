"""The blocks of a report. A game makes them, and the report shows them without knowing the game."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from evo_blotto.numerics.arrays import Array
from evo_blotto.views.replay import Replay

if TYPE_CHECKING:
    from matplotlib.figure import Figure


class Picture(NamedTuple):
    title: str
    caption: str
    draw: Callable[["Figure"], None]
    size: tuple[float, float] = (8, 3.2)


class Table(NamedTuple):
    title: str
    caption: str
    columns: list[str]
    rows: Sequence[Sequence[object]]


class Heading(NamedTuple):
    title: str


class Key(NamedTuple):
    """How one kind of square looks. Its mark and dashes tell it apart where its colour can't."""

    name: str
    colour: str
    mark: str
    dashes: tuple[float, ...]


class Film(NamedTuple):
    """A square grid over time."""

    title: str
    caption: str
    #: By frame, row and column: a place in `keys`.
    squares: Array
    #: Each frame's turn.
    turns: list[int]
    keys: list[Key]


Block = Picture | Table | Heading | Replay | Film
