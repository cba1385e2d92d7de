"""Where the tanks went, what they did there, and how their games ended."""

import math
from typing import TYPE_CHECKING

import numpy as np

from evo_blotto.core.run_log import RunLog
from evo_blotto.games.tanks import kernel
from evo_blotto.games.tanks.match import BASES, PLACES, TANKS
from evo_blotto.games.tanks.rules import BASE_RADIUS, HALF_HEIGHT, HALF_WIDTH, TEAM, Rules
from evo_blotto.games.tanks.terrain import mountains
from evo_blotto.games.tanks.training import MOST, MOST_PATHS, kept_paths
from evo_blotto.numerics.arrays import Array
from evo_blotto.views.blocks import Block, Picture
from evo_blotto.views.charts import by_generation, over_time

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PAINTS = ("#0072B2", "#D55E00")
ENDINGS = (
    "both bases fell",
    "one base fell",
    "no tank was left",
    "one team had no tank left",
    "time ran out",
)


def draw_paths(axes: "Axes", rocks: Array, film: Array) -> None:
    """The map with a line for each tank in a film, and a dot where it ended."""
    for left, bottom, right, top in rocks.tolist():
        axes.fill(
            [left, right, right, left], [bottom, bottom, top, top], color="#b5ae9d", linewidth=0
        )
    ring = BASE_RADIUS * np.exp(2j * np.pi * np.arange(32) / 32)
    for side, colour in enumerate(PAINTS):
        by_frame = film[:, :, TANKS[side]].astype(float)
        # A track is one tank's x and y in each frame of one game, and NaN after that game's end.
        tracks = by_frame.swapaxes(1, 2).reshape(-1, film.shape[1], 2)
        last_frames = np.isfinite(tracks[:, :, 0]).sum(axis=1) - 1
        ends = tracks[np.arange(len(tracks)), last_frames]
        axes.plot(*tracks.T, color=colour, linestyle="-", linewidth=0.6, alpha=0.4)
        axes.plot(*ends.T, ".", color=colour, markersize=3)
        x, y = PLACES[BASES[side]]
        axes.fill(x + ring.real, y + ring.imag, facecolor=colour, edgecolor="black", zorder=3)
    axes.set(
        xlim=(-HALF_WIDTH, HALF_WIDTH),
        ylim=(-HALF_HEIGHT, HALF_HEIGHT),
        xticks=[],
        yticks=[],
        aspect=1,
    )
    axes.spines[:].set(visible=True, color="#999999")


def paths(log: RunLog, rules: Rules) -> list[Block]:
    kept = kept_paths(log.last)
    if not kept:
        return []
    columns = 3 if len(kept) > 4 else min(2, len(kept))
    rows = math.ceil(len(kept) / columns)

    def draw(figure: "Figure") -> None:
        for place, number in enumerate(kept, 1):
            axes = figure.add_subplot(rows, columns, place, title=f"generation {number:,}")
            draw_paths(axes, mountains(kept[number].map, rules.mountains), kept[number].paths)

    caption = (
        f"The path of every tank in up to {MOST_PATHS} games of a generation, "
        "with a dot where it ended. "
        "Blue starts on the left, and generation 0 is the random start."
    )
    height = rows * (6.75 / columns + 0.3)
    return [Picture("Where the tanks went", caption, draw, (9, height))]


def _counts(log: RunLog) -> Array:
    """The games that ended by each rule (rows) in each generation."""
    return np.array([log.series(f"ended_{way}")[1] for way in kernel.ENDINGS])


def endings(log: RunLog) -> list[Block]:
    if "closed" not in log.columns:
        return []

    def draw(figure: "Figure") -> None:
        counts = _counts(log)
        axes = figure.add_subplot()
        # The last generation comes twice, to give its step a right edge.
        shares = np.column_stack([counts, counts[:, -1]]) / counts[:, 0].sum()
        colours = ["#000000", "#009E73", "#CC79A7", "#E69F00", "#dddddd"]
        axes.stackplot(
            np.arange(shares.shape[1]) - 0.5, shares, labels=ENDINGS, colors=colours, step="post"
        )
        by_generation(axes, "share of games")
        figure.legend(loc="outside upper center", ncols=3)

    caption = "Each generation's games, by the rule that ended them."
    return [Picture("How the games ended", caption, draw)]


def deeds(log: RunLog, side: int) -> list[Block]:
    if "closed" not in log.columns:
        return []

    generations, closed = log.series("closed", side)
    seats = TEAM * _counts(log).sum(axis=0)
    lines = {
        "came most of the way": (generations, closed),
        "hit a mountain": (generations, log.series("mountain_hits", side)[1] / seats),
        "enemies destroyed": (generations, log.series("kills", side)[1] / seats),
    }
    caption = (
        f"Most of the way is {MOST:.0%} of the distance to the enemy base, at the tank's closest."
    )
    return [over_time("What its tanks did", caption, lines, "share of tanks", 1)]
