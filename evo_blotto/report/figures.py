"""Turning a Picture into a PNG, in one style."""

import io

from cycler import cycler
from matplotlib import rc_context
from matplotlib.figure import Figure

from evo_blotto.views.blocks import Picture

# Okabe and Ito's colours, which stay apart for colour-blind readers.
COLOURS = ["#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999"]
STYLE = {
    "axes.prop_cycle": cycler(linestyle=["-", "--", ":"]) * cycler(color=COLOURS),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": "medium",
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "lines.linewidth": 1.4,
    "text.parse_math": False,  # A dollar sign in a folder's name is just that.
}


def png(picture: Picture) -> bytes:
    with rc_context(STYLE):  # type: ignore[arg-type]
        figure = Figure(picture.size, dpi=110, layout="constrained")
        picture.draw(figure)
        content = io.BytesIO()
        figure.savefig(content, format="png", metadata={"Software": None})
    return content.getvalue()
