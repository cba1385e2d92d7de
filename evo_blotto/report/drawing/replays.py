"""A replay as data for the page's player, or as a GIF."""

import base64
import io
import math
import zlib
from bisect import bisect_right
from typing import Any

import numpy as np
from PIL import Image, ImageColor, ImageDraw, ImageFont

from evo_blotto.numerics.arrays import Array
from evo_blotto.report.drawing.figures import fonts_for
from evo_blotto.views.blocks import Replay, Sprite

BACKGROUND = "#14181c"
TEXT = "#ffffff"
#: The page keeps poses to this fraction of a unit.
STEPS = 8
GIF_RATE = 20
MOST_FRAMES = 2400
HEADER = 20


def packed(replay: Replay) -> dict[str, Any]:
    """Return the replay as the page's player reads it.

    A track is one number over time. It is stored as its changes from tick to tick, which are small
    and repeat, and so compress.
    """
    ticks = len(replay.poses)
    sprites: list[tuple[Any, str, float]] = []
    columns = [replay.poses.reshape(ticks, -1)]
    for outline, colour, opacity in replay.sprites:
        if isinstance(outline, list):
            sprites.append((outline, colour, opacity))
        else:
            # A shape that changes gives only its number of corners. Its tracks follow the poses'.
            sprites.append((outline.shape[1], colour, opacity))
            columns.append(outline.reshape(ticks, -1))
    tracks = np.rint(np.hstack(columns) * STEPS).astype("<i2").T
    changes = np.diff(tracks, prepend=np.int16(0)).astype("<i2")
    return {
        "size": replay.size,
        "rate": replay.ticks_a_second,
        "ticks": ticks,
        "sprites": sprites,
        "captions": replay.captions,
        "steps": STEPS,
        "background": BACKGROUND,
        "changes": base64.b64encode(zlib.compress(changes.tobytes(), 9)).decode(),
    }


def speed_up(replay: Replay) -> int:
    """Return how many times faster than life its GIF runs. A long match is sped up, never cut."""
    frames = len(replay.poses) * GIF_RATE / replay.ticks_a_second
    return math.ceil(frames / MOST_FRAMES)


def _solid(sprite: Sprite) -> str:
    """A GIF has no opacity, so a faint sprite's edge gets a colour nearer to the background's."""
    if sprite.opacity == 1:
        return sprite.colour
    back = np.array(ImageColor.getrgb(BACKGROUND))
    front = np.array(ImageColor.getrgb(sprite.colour))
    blend = back + (front - back) * sprite.opacity**0.5
    return "#" + bytes(blend.astype(np.uint8)).hex()


def _corners(replay: Replay, sprite: Sprite, pose: Array, tick: int) -> list[tuple[float, float]]:
    """Return the sprite's corners in the image, whose origin is at the top left."""
    width, height = replay.size
    x, y, angle, scale = pose
    # As complex numbers, points are turned by a multiplication.
    points = np.array(sprite.at(tick)) @ [1, 1j]
    turn = np.exp(1j * np.radians(angle))
    points = points * scale * turn + complex(x, y)
    return [(point.real + width / 2, HEADER + height / 2 - point.imag) for point in points]


def _caption(replay: Replay, tick: int) -> str:
    begun = bisect_right(replay.captions, tick, key=lambda caption: caption[0])
    _, text = replay.captions[begun - 1]
    return text


def gif(replay: Replay) -> bytes:
    width, height = replay.size
    colours = [_solid(sprite) for sprite in replay.sprites]
    palette = list(dict.fromkeys([BACKGROUND, TEXT, *colours]))
    text_ink = palette.index(TEXT)
    # The captions name the sides, which may be folders with any letters in their names.
    others = fonts_for("".join(text for _, text in replay.captions))
    font = ImageFont.truetype(others[0].fname, 13) if others else ImageFont.load_default(13)

    def frame(tick: int) -> Image.Image:
        image = Image.new("P", (width, height + HEADER))
        image.putpalette([part for colour in palette for part in ImageColor.getrgb(colour)])
        pen = ImageDraw.Draw(image)
        for sprite, colour, pose in zip(replay.sprites, colours, replay.poses[tick]):
            scale = pose[3]
            if not scale:
                continue
            corners = _corners(replay, sprite, pose, tick)
            ink = palette.index(colour)
            if sprite.opacity == 1:
                pen.polygon(corners, fill=ink)
            else:
                pen.polygon(corners, outline=ink)
        middle = (width / 2, HEADER / 2)
        pen.text(middle, _caption(replay, tick), text_ink, font, anchor="mm")
        pen.line([(0, HEADER), (width, HEADER)], text_ink)
        return image

    last = len(replay.poses) - 1
    ticks_a_frame = max(1, replay.ticks_a_second * speed_up(replay) // GIF_RATE)
    ticks = [*range(0, last, ticks_a_frame), last]
    milliseconds = [1000 // GIF_RATE] * len(ticks)
    milliseconds[-1] = 2000  # Time to read the result.
    rest = map(frame, ticks[1:])
    out = io.BytesIO()
    frame(0).save(out, "GIF", save_all=True, append_images=rest, duration=milliseconds, loop=0)
    return out.getvalue()
