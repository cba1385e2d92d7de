"""Turning a Picture into a matplotlib figure, an SVG or a PNG, in one style."""

import io

from cycler import cycler
from matplotlib import rc_context
from matplotlib.figure import Figure

from evo_blotto.views.blocks import Picture
from evo_blotto.views.charts import COLOURS, DASHES

STYLE = {
    "axes.prop_cycle": cycler(color=COLOURS, linestyle=DASHES),
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.grid": True,
    "axes.axisbelow": True,
    "axes.titlesize": "medium",
    "grid.color": "#e6e6e6",
    "legend.frameon": False,
    "lines.linewidth": 1.4,
    "svg.fonttype": "none",  # Text stays text, which can be edited and searched.
    "svg.hashsalt": "evo-blotto",  # Otherwise the ids in an SVG are random.
    "text.parse_math": False,  # A dollar sign in a folder's name is just that.
}


def svg(picture: Picture) -> bytes:
    """The same picture gives the same bytes."""
    return _saved(picture, "svg", {"Creator": None, "Date": None, "Format": None, "Type": None})


def png(picture: Picture) -> bytes:
    return _saved(picture, "png", {"Software": None})


def _saved(picture: Picture, kind: str, metadata: dict[str, None]) -> bytes:
    with rc_context(STYLE):  # type: ignore[arg-type]
        figure = Figure(picture.size, dpi=110, layout="constrained")
        picture.draw(figure)
        content = io.BytesIO()
        figure.savefig(content, format=kind, metadata=metadata)
    return content.getvalue()
