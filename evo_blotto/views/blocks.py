"""A game makes the blocks of a report, which shows them without knowing the game."""

from collections.abc import Callable, Collection, Sequence
from typing import TYPE_CHECKING, NamedTuple

from evo_blotto.numerics.arrays import Array

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

#: The width of a picture on a phone, in inches. Its text is then about 11 pixels high.
NARROW = 4.3


class Picture(NamedTuple):
    """A picture is a figure for a report or a write-up, which is drawn when it is needed.

    Args:
        title: Its heading, which also names its file.
        caption: Sentences that explain it.
        draw: A function that draws it on an empty matplotlib figure.
        size: Its width and height in inches.
        draw_on: One that draws it on axes that the user has made, if it fits on one pair.
        narrow_height: Its height on a phone, if that is not its usual height.
        depends_on_width: Whether `draw` must be called again for a phone.
    """

    title: str
    caption: str
    draw: Callable[["Figure"], None]
    size: tuple[float, float] = (8, 3.2)
    draw_on: Callable[["Axes"], None] | None = None
    narrow_height: float | None = None
    depends_on_width: bool = False


class Table(NamedTuple):
    title: str
    caption: str
    columns: list[str]
    rows: Sequence[Sequence[object]]
    #: A matrix is read both ways, and so keeps its shape on a narrow screen.
    is_matrix: bool = False
    #: If it would fill many pages, only these rows are printed. They count from 0.
    printed: Collection[int] = ()


class Heading(NamedTuple):
    title: str


class Finding(NamedTuple):
    """A finding is a row of the verdict's table.

    Args:
        name: What was measured.
        value: The figure, as text.
        meaning: What it is, in whole sentences, for a reader who doesn't know the term.
    """

    name: str
    value: str
    meaning: str


class Summary(NamedTuple):
    """A summary is one side's verdict."""

    headline: str
    findings: list[Finding]
    #: Sentences that follow the table.
    notes: list[str]


class Key(NamedTuple):
    """A legend's key gives a kind of square a colour, and a mark and dashes for greyscale."""

    name: str
    colour: str
    mark: str
    dashes: tuple[float, ...]


class Film(NamedTuple):
    """A film shows a square grid over time."""

    title: str
    caption: str
    #: By frame, row and column: a place in `keys`.
    squares: Array
    #: Each frame's turn.
    turns: list[int]
    keys: list[Key]


Outline = list[tuple[float, float]]


class Sprite(NamedTuple):
    #: Its corners. An array, outline[tick, corner], is a shape that changes.
    outline: Outline | Array
    colour: str
    #: Below 1 it lets what is behind it show through, and a GIF draws only its edge.
    opacity: float = 1

    def at(self, tick: int) -> Outline | Array:
        return self.outline if isinstance(self.outline, list) else self.outline[tick]


class Replay(NamedTuple):
    title: str
    caption: str
    #: The field's width and height. The origin is its centre, and y points up.
    size: tuple[int, int]
    ticks_a_second: int
    #: Drawn in this order.
    sprites: list[Sprite]
    #: poses[tick, sprite] is its x, y, angle in degrees, and scale. A scale of 0 hides it.
    poses: Array
    #: From which tick on to show which line of text.
    captions: list[tuple[int, str]]


def box(width: float, height: float) -> Outline:
    return [(x * width / 2, y * height / 2) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]


class Flipbook(NamedTuple):
    title: str
    caption: str
    #: Each is a text or a PNG file, under its number in the match, counted from 1.
    frames: dict[int, str | bytes]


Block = Picture | Table | Heading | Replay | Film | Flipbook
