"""The blocks of a report. A game makes them, and the report shows them without knowing the game."""

from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from evo_blotto.numerics.arrays import Array
from evo_blotto.views.flipbook import Flipbook
from evo_blotto.views.replay import Replay

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

#: The width of a picture on a phone, in inches. Its text is then about 11 pixels high.
NARROW = 4.3


class Picture(NamedTuple):
    title: str
    caption: str
    draw: Callable[["Figure"], None]
    size: tuple[float, float] = (8, 3.2)
    #: Draws it on axes that the user has made, if it fits on one pair.
    draw_on: Callable[["Axes"], None] | None = None
    #: Its height at the width NARROW, if that is not its usual height.
    narrow_height: float | None = None


class Table(NamedTuple):
    title: str
    caption: str
    columns: list[str]
    rows: Sequence[Sequence[object]]
    #: Whether it is read both ways, and so must keep its shape on a narrow screen.
    is_matrix: bool = False
    #: If it would fill many pages: the rows to print, counted from 0.
    printed: Collection[int] = ()


class Heading(NamedTuple):
    title: str


class Finding(NamedTuple):
    """A row of the verdict's table."""

    name: str
    value: str
    #: What the figure is, in whole sentences, for a reader who doesn't know the term.
    meaning: str


class Summary(NamedTuple):
    """One side's verdict."""

    headline: str
    findings: list[Finding]
    #: Sentences that follow the table.
    notes: list[str]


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


Block = Picture | Table | Heading | Replay | Film | Flipbook
