"""The blocks that a report is made of. A game makes them, and the report shows them without knowing the game."""

from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from evo_blotto.engine.replay import Replay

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


Block = Picture | Table | Heading | Replay
