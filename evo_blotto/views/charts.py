"""The report and the games draw their lines over the generations with these functions."""

import math
import textwrap
import unicodedata
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

from evo_blotto.numerics.arrays import Array
from evo_blotto.views.blocks import Picture

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.colors import Colormap
    from matplotlib.figure import Figure

#: It holds each line's generations and values, by its label.
Lines = dict[str, tuple[Array, Array]]

#: Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999"]
#: Each colour has its own dashes and marker, so that lines stay apart in greyscale too.
DASHES = [
    "-",
    (0, (4, 1.5)),
    (0, (1, 1.2)),
    (0, (6, 1.5, 1, 1.5)),
    (0, (10, 2)),
    (0, (4, 1.2, 1, 1.2, 1, 1.2)),
    (0, (2, 3)),
    (0, (7, 1.5, 3, 1.5)),
]
MARKERS = "os^Dvx+P*"
#: A line with more points than this would be a solid block, so it is smoothed.
MOST_POINTS = 400
#: Several jagged lines hide each other much sooner, so they are smoothed past this many points.
MOST_CROWDED = 60
#: A smoothed line has at most this many points, apart from its ends.
SMOOTH_POINTS = 100
#: For laying out a legend: the letters that fit in an inch, the room that a line's sample takes in
#: letters, and the inches of a row.
LETTERS_AN_INCH = 11
SAMPLE_LETTERS = 8
ROW_HEIGHT = 0.21
OUR_LEGEND = "above the plot"


def line_style(number: int) -> dict[str, Any]:
    """Return the colour, dashes and marker of a line, as keywords of `plot`.

    Args:
        number: Which of the plot's lines it is, counted from 0.
    """
    return {
        "color": COLOURS[number % len(COLOURS)],
        # When the colours come round again, they get other dashes.
        "linestyle": DASHES[(number + number // len(COLOURS)) % len(DASHES)],
        "marker": MARKERS[number % len(MARKERS)],
        "markersize": 4,
    }


def loss_to_gain() -> "Colormap":
    """Return colours for payoffs, which get lighter from loss to gain, to survive greyscale."""
    from matplotlib.colors import LinearSegmentedColormap

    return LinearSegmentedColormap.from_list("payoff", ["#67001F", "#969696", "#BFE3FF"])


def by_generation(axes: "Axes", label: str) -> None:
    axes.set(xlabel="generation", ylabel=label)
    whole_ticks(axes, "x")


def whole_ticks(axes: "Axes", which: Literal["x", "y", "both"] = "both") -> None:
    """Put ticks at whole numbers, and so few that a long run's don't touch on a narrow plot.

    Args:
        axes: The plot.
        which: "x", "y" or "both".
    """
    axes.locator_params(which, integer=True, min_n_ticks=1, nbins=6, steps=[1, 2, 5, 10])


def draw_lines(
    axes: "Axes",
    lines: Lines,
    label: str,
    styles: Sequence[dict[str, Any]] = (),
    most: int = MOST_POINTS,
) -> None:
    """`styles` has matplotlib's properties for each line. Past `most` points, it is smoothed."""
    by_generation(axes, label)
    # An empty line is drawn too, so that it takes its turn of the colours.
    for place, (name, (generations, values)) in enumerate(lines.items()):
        number = len(axes.get_lines())
        style = line_style(number)
        if place < len(styles):
            style |= styles[place]
        if len(values) > most:
            generations, values, lowest, highest = smoothed(generations, values, most)
            opacity = 0.3 / (1 + len(lines))  # Bands that overlap must stay faint too.
            axes.fill_between(
                generations, lowest, highest, color=style["color"], alpha=opacity, linewidth=0
            )
        if len(values) >= 12 and number == 0:  # The one solid line needs no markers to stand out.
            style["marker"] = ""
        elif len(values) >= 12:
            gap = math.ceil(len(values) / 8)
            # Staggered, so that lines which coincide still show their markers.
            style["markevery"] = (gap * (3 * number % 8) // 8, gap)
        axes.plot(generations, values, label=name, **style)


def smoothed(generations: Array, values: Array, most: int) -> tuple[Array, Array, Array, Array]:
    """Return the middle generation and the mean, lowest and highest value of each stretch.

    The first and the last value stay as they are. A gap, which is NaN, counts for nothing.
    """
    stretches = min(most - 2, SMOOTH_POINTS)
    inner_edges = np.linspace(1, len(values) - 1, stretches + 1).astype(int)
    starts = np.append(0, inner_edges)
    lengths = np.diff(starts, append=len(values))
    middles = np.add.reduceat(generations, starts) / lengths

    values = values.astype(float)
    is_known = np.isfinite(values)
    values[~is_known] = np.nan
    sums = np.add.reduceat(np.nan_to_num(values), starts)
    counts = np.add.reduceat(is_known, starts)
    means = sums / np.where(counts, counts, np.nan)
    return middles, means, np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)


def about_smoothing(lines: Lines, most: int = MOST_POINTS) -> str:
    """Return the sentence that a caption needs where `draw_lines` smooths, after a space."""
    if all(len(values) <= most for _, values in lines.values()):
        return ""
    return " A line over a faint band is a smoothed mean, and the band spans the single values."


def _entries(axes: "Axes") -> tuple[list[Any], list[str]]:
    """Return the labelled artists and their labels. Matplotlib omits any that start with _."""
    lines = [line for line in axes.get_lines() if np.size(line.get_xdata())]
    labels = {artist: str(artist.get_label() or "") for artist in [*lines, *axes.collections]}
    named = {
        artist: label
        for artist, label in labels.items()
        if label and not label.startswith(("_child", "_nolegend"))
    }
    return list(named), list(named.values())


def _width(text: str) -> float:
    """Estimate how wide a text is, in small letters. Capitals and Chinese letters are wider."""
    width = 0.0
    for letter in text:
        if unicodedata.east_asian_width(letter) in "WF":
            width += 1.8
        elif letter.isupper() or letter in "mw":
            width += 1.4
        else:
            width += 1
    return width


def _wrapped(label: str, room: float) -> str:
    if _width(label) <= room:
        return label
    return textwrap.fill(label, int(len(label) * room / _width(label)))


def legend(figure: "Figure", axes: "Axes") -> None:
    """Put a legend above the plot, where it hides no line. The figure grows to make room for it."""
    artists, labels = _entries(axes)
    if not artists:
        return
    room = int(figure.bbox.width / figure.dpi * LETTERS_AN_INCH)
    labels = [_wrapped(label, room - SAMPLE_LETTERS) for label in labels]
    widest = max(_width(line) for label in labels for line in label.splitlines())
    columns = max(1, min(len(labels), int(room / (widest + SAMPLE_LETTERS))))
    made = figure.legend(artists, labels, loc="outside upper center", ncols=columns, handlelength=3)
    made.set_label(OUR_LEGEND)

    rows = math.ceil(sum(len(label.splitlines()) for label in labels) / columns)
    if figure.figure is figure:  # It is no part of a user's larger figure.
        figure.set_figheight(figure.get_figheight() + ROW_HEIGHT * (rows - 1))


def on_one_axes(
    title: str,
    caption: str,
    plot: Callable[["Axes"], None],
    size: tuple[float, float] = (8, 3.2),
    narrow_height: float | None = None,
) -> Picture:
    """Return a picture on a single pair of axes.

    Args:
        title: Its heading, which also names its file.
        caption: Sentences that explain it.
        plot: A function that draws on the axes. What it labels gets a legend.
        size: Its width and height in inches.
        narrow_height: Its height on a phone, if that is not its usual height.
    """

    def draw(figure: "Figure") -> None:
        axes = figure.add_subplot()
        plot(axes)
        legend(figure, axes)

    def draw_on(axes: "Axes") -> None:
        plot(axes)
        artists, labels = _entries(axes)
        if artists:
            axes.legend(artists, labels, handlelength=3, frameon=True)

    return Picture(title, caption, draw, size, draw_on, narrow_height)


def over_time(
    title: str,
    caption: str,
    lines: Lines,
    label: str,
    top: float = 0,
    styles: Sequence[dict[str, Any]] = (),
    most: int = MOST_POINTS,
) -> Picture:
    """Return a picture of lines over the generations.

    Args:
        title: Its heading, which also names its file.
        caption: Sentences that explain it.
        lines: By each line's label, its generations and its values.
        label: That of the vertical axis.
        top: The plot takes in at least 0 to this.
        styles: For each line, keywords of `plot` in place of the usual ones.
        most: A line with more points is smoothed.
    """

    def plot(axes: "Axes") -> None:
        draw_lines(axes, lines, label, styles, most)
        axes.update_datalim([(0, 0), (0, top)])

    caption += about_smoothing(lines, most)
    return on_one_axes(title, caption.strip(), plot)
