"""A grid's film as a GIF, with its turn and its legend in every frame."""

import io
import math

import numpy as np
from matplotlib.font_manager import findfont
from PIL import Image, ImageColor, ImageDraw, ImageFont

from evo_blotto.numerics.arrays import Array
from evo_blotto.report.drawing.figures import USUAL_FONT
from evo_blotto.views.blocks import Film

#: In pixels: the least width of the grid, a line of text, and the smallest square with a mark.
WIDTH = 480
LINE = 24
MARKED = 10
MILLISECONDS = 150
#: The palette has these two, and then the keys' colours.
WHITE = 0
BLACK = 1
FIRST_KEY = 2


def gif(film: Film) -> bytes:
    side = film.squares.shape[1]
    scale = math.ceil(WIDTH / side)
    width = side * scale
    colours = ["white", "black", *(key.colour for key in film.keys)]
    palette = [part for colour in colours for part in ImageColor.getrgb(colour)]
    tiles = _tiles(film, scale)
    swatches = _tiles(film, LINE - 4)
    font = _font(15)

    def frame(squares: Array, turn: int) -> Image.Image:
        image = Image.new("P", (width, width + LINE * (1 + len(film.keys)) + 8), WHITE)
        image.putpalette(palette)
        pixels = tiles[squares].transpose(0, 2, 1, 3).reshape(width, width)
        image.paste(Image.frombytes("P", (width, width), pixels.tobytes()), (0, LINE))
        pen = ImageDraw.Draw(image)
        pen.text((width / 2, LINE / 2), f"Turn {turn:,}", BLACK, font, "mm")
        counts = np.bincount(squares.ravel(), minlength=len(film.keys))
        for place, (key, count) in enumerate(zip(film.keys, counts)):
            top = width + LINE * (1 + place) + 6
            swatch = Image.frombytes("P", swatches[place].shape, swatches[place].tobytes())
            image.paste(swatch, (6, top))
            middle = top + LINE / 2 - 2
            pen.text((LINE + 10, middle), key.name, BLACK, font, "lm")
            pen.text((width - 6, middle), f"{count:,}", BLACK, font, "rm")
        return image

    frames = map(frame, film.squares, film.turns)
    milliseconds = [MILLISECONDS] * len(film.turns)
    milliseconds[0] = milliseconds[-1] = 1500  # Time to take in the start and the end.
    out = io.BytesIO()
    next(frames).save(
        out, "GIF", save_all=True, append_images=frames, duration=milliseconds, loop=0
    )
    return out.getvalue()


def _tiles(film: Film, scale: int) -> Array:
    """Return the pixels of one square for each key."""
    tiles = []
    for place, key in enumerate(film.keys):
        tile = Image.new("P", (scale, scale), FIRST_KEY + place)
        if scale >= MARKED:
            is_light = ImageColor.getcolor(key.colour, "L") > 135  # type: ignore[operator]
            ink = BLACK if is_light else WHITE
            middle = (scale / 2, scale / 2)
            ImageDraw.Draw(tile).text(middle, key.mark, ink, _font(0.7 * scale), "mm")
        tiles.append(np.array(tile))
    return np.array(tiles)


def _font(size: float) -> ImageFont.FreeTypeFont:
    """Pillow's own font has no letters beyond English, which a strategy's name may have."""
    return ImageFont.truetype(findfont(USUAL_FONT), size)
