"""A replay as data for the page's player, or as a GIF."""

import base64
import io
import zlib
from bisect import bisect_right
from typing import Any

import numpy as np
from PIL import Image, ImageColor, ImageDraw

from evo_blotto.engine.replay import Replay

BACKGROUND, TEXT = "#14181c", "#ffffff"
#: The page keeps poses to this fraction of a unit.
STEPS = 8
GIF_RATE, MOST_FRAMES, HEADER = 20, 2400, 20


def packed(replay: Replay) -> dict[str, Any]:
    """Each track is stored as its changes from tick to tick, which are small and repeat, and so compress."""
    tracks = np.rint(replay.poses * STEPS).astype("<i2").reshape(len(replay.poses), -1).T
    changes = np.diff(tracks, prepend=np.int16(0)).astype("<i2")
    return {
        "size": replay.size,
        "rate": replay.ticks_a_second,
        "ticks": len(replay.poses),
        "sprites": replay.sprites,
        "captions": replay.captions,
        "steps": STEPS,
        "background": BACKGROUND,
        "changes": base64.b64encode(zlib.compress(changes.tobytes(), 9)).decode(),
    }


def speed_up(replay: Replay) -> int:
    """How many times faster than life its GIF runs. A long match is sped up, never cut."""
    return -(-len(replay.poses) * GIF_RATE // (replay.ticks_a_second * MOST_FRAMES))


def gif(replay: Replay) -> bytes:
    (width, height), last = replay.size, len(replay.poses) - 1
    colours = [BACKGROUND, TEXT, *(sprite.colour for sprite in replay.sprites)]
    palette = list(dict.fromkeys(colours))

    def frame(tick: int) -> Image.Image:
        image = Image.new("P", (width, height + HEADER))
        image.putpalette([part for colour in palette for part in ImageColor.getrgb(colour)])
        pen = ImageDraw.Draw(image)
        for (outline, colour), (x, y, angle, scale) in zip(replay.sprites, replay.poses[tick]):
            if scale:
                points = (np.array(outline) @ [1, 1j]) * scale * np.exp(1j * np.radians(angle)) + complex(x, y)
                corners = [(p.real + width / 2, HEADER + height / 2 - p.imag) for p in points]
                pen.polygon(corners, palette.index(colour))
        caption = replay.captions[bisect_right(replay.captions, tick, key=lambda pair: pair[0]) - 1][1]
        pen.text((width / 2, HEADER / 2), caption, 1, anchor="mm", font_size=13)
        pen.line([(0, HEADER), (width, HEADER)], 1)
        return image

    ticks = [*range(0, last, max(1, replay.ticks_a_second * speed_up(replay) // GIF_RATE)), last]
    durations, rest = [1000 // GIF_RATE] * (len(ticks) - 1) + [2000], map(frame, ticks[1:])
    frame(0).save(out := io.BytesIO(), "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return out.getvalue()
