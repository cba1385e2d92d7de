"""Turning a Picture into a matplotlib figure, an SVG or a PNG, in one style."""

import io
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any

import matplotlib
from cycler import cycler
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontEntry, findfont, fontManager
from matplotlib.ft2font import FT2Font
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.text import Text
from matplotlib.ticker import LogFormatter, ScalarFormatter

from evo_blotto.settings import InputError
from evo_blotto.views.blocks import NARROW, Block, Heading, Picture
from evo_blotto.views.charts import COLOURS, DASHES, OUR_LEGEND, legend
from evo_blotto.wording import listing

STYLE: dict[Any, Any] = {
    "axes.prop_cycle": cycler(color=COLOURS, linestyle=DASHES),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": "medium",
    "axes.titley": 1,  # Finding a title's place would measure all the ticks again.
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "lines.linewidth": 1.4,
    "svg.fonttype": "none",  # Text stays text, which can be edited and searched.
    "svg.hashsalt": "evo-blotto",  # Otherwise the ids in an SVG are random.
    "text.parse_math": False,  # A dollar sign in a folder's name is just that.
}
#: The characters that an SVG can't hold, though a folder's name can.
ILLEGAL = re.compile("[\x00-\x09\x0b-\x1f\ud800-\udfff\ufffe\uffff]")
#: It comes with matplotlib.
USUAL_FONT = "DejaVu Sans"


class NotebookFigure(Figure):
    """Jupyter shows it even where pyplot was never used."""

    def _repr_png_(self) -> bytes:
        content = io.BytesIO()
        self.savefig(content, format="png")
        return content.getvalue()


class Drawing:
    """A picture is drawn once, and saved in any form. The same picture gives the same bytes."""

    def __init__(self, picture: Picture) -> None:
        self.picture = picture
        with _our_style():
            self.figure = figure_of(picture)
            # Laying it out here spares savefig a whole trial drawing.
            self.figure.set_layout_engine(None)
            ConstrainedLayoutEngine().execute(self.figure)

    def svg(self) -> bytes:
        return self._saved("svg", 150, dict.fromkeys(["Creator", "Date", "Format", "Type"]))

    def png(self) -> bytes:
        return self._saved("png", 110, {"Software": None})

    def narrowed(self) -> "Drawing":
        """Narrow it for a phone, where the usual width would shrink the text past reading."""
        size = NARROW, self.picture.narrow_height or self.picture.size[1]
        has_own_legend = any(each.get_label() != OUR_LEGEND for each in self.figure.legends)
        if self.picture.depends_on_width or has_own_legend:
            return Drawing(self.picture._replace(size=size))
        with _our_style():
            self.figure.set_size_inches(size)
            for old in list(self.figure.legends):
                old.remove()
                with matplotlib.rc_context(STYLE):
                    legend(self.figure, self.figure.axes[0])
                _fit_texts(self.figure.legends[0])
            ConstrainedLayoutEngine().execute(self.figure)
        return self

    def _saved(self, kind: str, dpi: int, metadata: dict[str, None]) -> bytes:
        content = io.BytesIO()
        with _our_style(has_fonts=kind == "png"):
            self.figure.savefig(content, format=kind, dpi=dpi, metadata=metadata)
        return content.getvalue()


def figure_of(picture: Picture, axes: Axes | None = None) -> Figure:
    """Draw the picture on `axes`, or else on a new figure, and return the whole figure."""
    with matplotlib.rc_context(STYLE):
        if axes is None:
            figure = NotebookFigure(picture.size, dpi=110, layout="constrained")
            picture.draw(figure)
            _fit_texts(figure)
            return figure
        if not isinstance(axes, Axes):
            raise InputError(f"ax must be one of matplotlib's Axes, not {type(axes).__name__}")
        whole = axes.figure.figure
        if picture.draw_on:
            picture.draw_on(axes)
            _fit_texts(axes)
        else:
            _draw_in_place_of(axes, picture)
        return whole


def _draw_in_place_of(axes: Axes, picture: Picture) -> None:
    """A picture of several panels gets the axes' cell of the figure's grid."""
    cell = axes.get_subplotspec()
    if cell is None:
        raise InputError(f"“{picture.title}” has several panels, so ax must come from subplots")
    part: Any = axes.figure.add_subfigure(cell)
    axes.remove()
    picture.draw(part)
    _fit_texts(part)


def _fit_texts(drawing: Artist) -> None:
    """Wrap labels that would be cut off, and find fonts for letters that the usual one lacks."""
    artists = drawing.findobj(lambda artist: isinstance(artist, Axes | Text))
    panels = [artist for artist in artists if isinstance(artist, Axes)]
    for axes in panels:
        for label in (axes.xaxis.label, axes.yaxis.label, axes.title):
            # Wrapping would take a text with dollar signs for a formula.
            label.set_wrap(len(label.get_text()) > 20 and "$" not in label.get_text())
    for text in (artist for artist in artists if isinstance(artist, Text)):
        text.set_text(ILLEGAL.sub("?", text.get_text()))
        more = [font.name for font in fonts_for(text.get_text())]
        if more:
            text.set_fontfamily([*text.get_fontfamily(), *more])
    for axes in panels:
        _allow_mathtext(axes)


def _allow_mathtext(axes: Axes) -> None:
    """Allow mathtext in labels without a dollar sign. A log scale needs it, and so may a user."""
    texts = [axes.xaxis.label, axes.yaxis.label, axes.title]
    for axis in (axes.xaxis, axes.yaxis):
        if isinstance(axis.get_major_formatter(), ScalarFormatter | LogFormatter):
            for tick in [*axis.majorTicks, *axis.minorTicks]:
                texts += [tick.label1, tick.label2]
    for text in texts:
        if "$" not in text.get_text() or "mathdefault" in text.get_text():
            text.set_parse_math(True)


@contextmanager
def _our_style(has_fonts: bool = False) -> Iterator[None]:
    """A file looks the same whatever style the user's script or notebook has set."""
    with matplotlib.rc_context(), warnings.catch_warnings():
        # An SVG's text stays text, so it is the reader's fonts that must have the letters.
        if not has_fonts:
            warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not")
        matplotlib.rcdefaults()
        matplotlib.rcParams.update(STYLE)
        matplotlib.rcParams["text.parse_math"] = True  # For ticks that the layout adds.
        matplotlib.rcParams["font.sans-serif"] = [USUAL_FONT]
        yield


def named(blocks: Sequence[Block]) -> dict[str, Picture]:
    """Return the pictures among the blocks, by names that serve as file names too.

    A name is made from the title, and from the heading that the picture stands under.
    """
    pictures: dict[str, Picture] = {}
    heading = ""
    for block in blocks:
        if isinstance(block, Heading):
            heading = block.title.removeprefix("The ")
        elif isinstance(block, Picture):
            words = re.findall(r"[^\W_]+", f"{block.title} {heading}".lower().replace("'", ""))
            # A file's name has at most 255 bytes, and a letter takes up to 4.
            stem = "-".join(words).encode()[:200].decode(errors="ignore") or "figure"
            name = stem
            number = 1
            while name in pictures:
                number += 1
                name = f"{stem}-{number}"
            pictures[name] = block
    return pictures


def chosen(pictures: dict[str, Picture], name: str) -> Picture:
    if name not in pictures:
        raise InputError(f"there is no figure {name!r}. There are {listing(list(pictures))}")
    return pictures[name]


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
