"""A replay is a match as moving shapes, which a report or a GIF shows without knowing its game."""

from typing import NamedTuple

from evo_blotto.numerics.arrays import Array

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
