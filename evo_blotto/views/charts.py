"""Lines over the generations, as the report and the games draw them."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from evo_blotto.numerics.arrays import Array
from evo_blotto.views.blocks import Picture

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

#: By label: the generations, and the values.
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


def line_style(number: int) -> dict[str, Any]:
    """The colour, dashes and marker of a plot's line, counted from 0, as keywords of `plot`."""
    return {
        "color": COLOURS[number % len(COLOURS)],
        # When the colours come round again, they get other dashes.
        "linestyle": DASHES[(number + number // len(COLOURS)) % len(DASHES)],
        "marker": MARKERS[number % len(MARKERS)],
        "markersize": 4,
    }


def by_generation(axes: "Axes", label: str) -> None:
    axes.set(xlabel="generation", ylabel=label)
    axes.locator_params("x", integer=True, min_n_ticks=1)


def draw_lines(axes: "Axes", lines: Lines, label: str) -> None:
    by_generation(axes, label)
    # An empty line is drawn too, so that it takes its turn of the colours.
    for name, (generations, values) in lines.items():
        style = line_style(len(axes.get_lines()))
        if len(values) >= 12:
            style["marker"] = ""
        axes.plot(generations, values, label=name, **style)


def legend(figure: "Figure", axes: "Axes") -> None:
    """A legend above the plot, where it hides no line."""
    lines = [line for line in axes.get_lines() if np.size(line.get_xdata())]
    # The labels are passed, or one that starts with _ would vanish.
    labels = [str(line.get_label()) for line in lines]
    # In letters: about 11 fit in an inch, and the sample of a line takes the room of 8.
    figure_width = int(figure.get_figwidth() * 11)
    entry_width = max(map(len, labels), default=0) + 8
    columns = max(1, min(len(lines), figure_width // entry_width))
    figure.legend(lines, labels, loc="outside upper center", ncols=columns, handlelength=3)


def over_time(
    title: str,
    caption: str,
    lines: Lines,
    label: str,
    top: float = 0,
    styles: Sequence[dict[str, Any]] = (),
) -> Picture:
    """The plot takes in at least 0 to `top`. `styles` has matplotlib's properties for each line."""

    def draw(figure: "Figure") -> None:
        axes = figure.add_subplot()
        draw_lines(axes, lines, label)
        for line, style in zip(axes.get_lines(), styles):
            line.set(**style)
        axes.update_datalim([(0, 0), (0, top)])
        if any(name != "" for name in lines):
            legend(figure, axes)

    return Picture(title, caption, draw)
