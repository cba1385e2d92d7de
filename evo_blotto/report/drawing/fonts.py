"""Fonts for the letters that matplotlib's own font lacks, such as Chinese ones."""

from functools import cache

from matplotlib.font_manager import FontEntry, findfont, fontManager
from matplotlib.ft2font import FT2Font

#: It comes with matplotlib.
USUAL_FONT = "DejaVu Sans"


def fonts_for(text: str) -> list[FontEntry]:
    """Return the installed fonts that the text needs beside the usual one."""
    fonts: list[FontEntry] = []
    for letter in text:
        if letter.isascii() or any(_has(font.fname, letter) for font in fonts):
            continue
        font = _other_font(letter)
        if font:
            fonts.append(font)
    return fonts


@cache
def _other_font(letter: str) -> FontEntry | None:
    if _has(findfont(USUAL_FONT), letter):
        return None
    # Plain fonts come first. The "last resort" has every letter, but draws it as a box.
    installed = sorted(fontManager.ttflist, key=lambda font: (font.weight != 400, font.fname))
    for font in installed:
        if "lastresort" not in font.name.lower().replace(" ", "") and _has(font.fname, letter):
            return font
    return None


def _has(file: str, letter: str) -> bool:
    try:
        return FT2Font(file).get_char_index(ord(letter)) != 0
    except (OSError, RuntimeError):  # Matplotlib's list still has fonts that were removed.
        return False
