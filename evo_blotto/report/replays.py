"""A replay as data for the page's player, or as a GIF."""

import base64
import io
import zlib
from bisect import bisect_right
from typing import Any

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from evo_blotto.views.replay import Replay, Sprite

BACKGROUND, TEXT = "#14181c", "#ffffff"
#: The page keeps poses to this fraction of a unit.
STEPS = 8
GIF_RATE = 20
MOST_FRAMES = 2400
HEADER = 20


def packed(replay: Replay) -> dict[str, Any]:
    """Each track is stored as its changes from tick to tick, which are small and repeat, and so compress."""
    changing = [sprite.outline for sprite in replay.sprites if not isinstance(sprite.outline, list)]
    columns = np.hstack([part.reshape(len(replay.poses), -1) for part in (replay.poses, *changing)])
    tracks = np.rint(columns * STEPS).astype("<i2").T
    changes = np.diff(tracks, prepend=np.int16(0)).astype("<i2")
    return {
        "size": replay.size,
        "rate": replay.ticks_a_second,
        "ticks": len(replay.poses),
        # A shape that changes gives only its number of corners here. Its tracks follow those of the poses.
        "sprites": [
            (shape if isinstance(shape, list) else shape.shape[1], *look)
            for shape, *look in replay.sprites
        ],
        "captions": replay.captions,
        "steps": STEPS,
        "background": BACKGROUND,
        "changes": base64.b64encode(zlib.compress(changes.tobytes(), 9)).decode(),
    }


def speed_up(replay: Replay) -> int:
    """How many times faster than life its GIF runs. A long match is sped up, never cut."""
    return -(-len(replay.poses) * GIF_RATE // (replay.ticks_a_second * MOST_FRAMES))


def _solid(sprite: Sprite) -> str:
    """A GIF has no opacity, so a faint sprite's edge gets a colour nearer to the background's."""
    if sprite.opacity == 1:
        return sprite.colour
    back, front = (np.array(ImageColor.getrgb(colour)) for colour in (BACKGROUND, sprite.colour))
    return "#" + bytes((back + (front - back) * sprite.opacity**0.5).astype(np.uint8)).hex()


def gif(replay: Replay) -> bytes:
    width, height = replay.size
    last = len(replay.poses) - 1
    colours = [BACKGROUND, TEXT, *map(_solid, replay.sprites)]
    palette = list(dict.fromkeys(colours))

    def frame(tick: int) -> Image.Image:
        image = Image.new("P", (width, height + HEADER))
        image.putpalette([part for colour in palette for part in ImageColor.getrgb(colour)])
        pen = ImageDraw.Draw(image)
        for sprite, colour, (x, y, angle, scale) in zip(
            replay.sprites, colours[2:], replay.poses[tick]
        ):
            if scale:
                points = (np.array(sprite.at(tick)) @ [1, 1j]) * scale * np.exp(
                    1j * np.radians(angle)
                ) + complex(x, y)
                corners = [(p.real + width / 2, HEADER + height / 2 - p.imag) for p in points]
                ink = palette.index(colour)
                pen.polygon(corners, *((ink, None) if sprite.opacity == 1 else (None, ink)))
        caption = replay.captions[
            bisect_right(replay.captions, tick, key=lambda pair: pair[0]) - 1
        ][1]
        pen.text((width / 2, HEADER / 2), caption, 1, anchor="mm", font_size=13)
        pen.line([(0, HEADER), (width, HEADER)], 1)
        return image

    ticks = [*range(0, last, max(1, replay.ticks_a_second * speed_up(replay) // GIF_RATE)), last]
    durations = [1000 // GIF_RATE] * (len(ticks) - 1) + [2000]
    rest = map(frame, ticks[1:])
    frame(0).save(
        out := io.BytesIO(), "GIF", save_all=True, append_images=rest, duration=durations, loop=0
    )
    return out.getvalue()
