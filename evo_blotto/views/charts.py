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


def by_generation(axes: "Axes", label: str) -> None:
    axes.set(xlabel="generation", ylabel=label)
    axes.locator_params("x", integer=True, min_n_ticks=1)


def draw_lines(axes: "Axes", lines: Lines, label: str) -> None:
    by_generation(axes, label)
    for name, (
        generations,
        values,
    ) in lines.items():  # An empty one still takes its turn of the colours.
        axes.plot(
            generations, values, label=name, marker="o" if len(values) < 12 else "", markersize=4
        )


def legend(figure: "Figure", axes: "Axes") -> None:
    """Above the plot, where it hides no line. The labels are passed, or one starting with _ would vanish."""
    lines = [line for line in axes.get_lines() if np.size(line.get_xdata())]
    labels = [str(line.get_label()) for line in lines]
    columns = max(
        1,
        min(len(lines), int(figure.get_figwidth() * 11) // (max(map(len, labels), default=0) + 8)),
    )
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
        draw_lines(axes := figure.add_subplot(), lines, label)
        for line, style in zip(axes.get_lines(), styles):
            line.set(**style)
        axes.update_datalim([(0, 0), (0, top)])
        if any(lines):
            legend(figure, axes)

    return Picture(title, caption, draw)
