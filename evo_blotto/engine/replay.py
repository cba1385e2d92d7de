"""A match as moving shapes, which the report and the GIF writer can show without knowing its game."""

from typing import NamedTuple

from evo_blotto.engine.arrays import Array

Outline = list[tuple[float, float]]


class Sprite(NamedTuple):
    outline: Outline
    colour: str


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
