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
from evo_blotto.views.blocks import NARROW, Block, Picture
from evo_blotto.views.charts import by_generation, on_one_axes, over_time

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PAINTS = ("#0072B2", "#D55E00")
#: Each team's dashes, and the mark where a path ends, which tell the teams apart in greyscale.
DASHES = ("-", (0, (4, 2)))
MARKS = (".", "x")
ENDINGS = (
    "both bases fell",
    "one base fell",
    "no tank was left",
    "one team had no tank left",
    "time ran out",
)
#: The colour and the hatching of each.
ENDING_LOOKS = (
    ("#000000", ""),
    ("#009E73", ""),
    ("#CC79A7", "//"),
    ("#E69F00", ".."),
    ("#ddd", ""),
)
MOST_STEPS = 200


def draw_paths(axes: "Axes", rocks: Array, film: Array) -> None:
    """The map with a line for each tank in a film, and a mark where it ended."""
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
        axes.plot(*tracks.T, color=colour, linestyle=DASHES[side], linewidth=0.6, alpha=0.4)
        axes.plot(*ends.T, MARKS[side], color=colour, markersize=3)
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
    """Maps of where the tanks went, in the generations whose paths were kept.

    Args:
        log: The run.
        rules: The game's rules.
    """
    kept = kept_paths(log.last)
    if not kept:
        return []
    columns = 3 if len(kept) > 4 else min(2, len(kept))
    narrow_columns = min(2, len(kept))

    def draw(figure: "Figure") -> None:
        across = columns if figure.bbox.width > 6 * figure.dpi else narrow_columns
        rows = math.ceil(len(kept) / across)
        for place, number in enumerate(kept, 1):
            axes = figure.add_subplot(rows, across, place, title=f"generation {number:,}")
            draw_paths(axes, mountains(kept[number].map, rules.mountains), kept[number].paths)

    caption = (
        f"The path of every tank in up to {MOST_PATHS} games of a generation, "
        "with a mark where it ended. "
        "Blue starts on the left, red's paths are dashed, and generation 0 is the start."
    )
    size = (8, _height(len(kept), columns, 8))
    narrow_height = _height(len(kept), narrow_columns, NARROW)
    return [Picture("Where the tanks went", caption, draw, size, narrow_height=narrow_height)]


def _height(maps: int, columns: int, width: float) -> float:
    """The inches that these maps need, each with its title."""
    map_height = width / columns * HALF_HEIGHT / HALF_WIDTH
    return math.ceil(maps / columns) * (map_height + 0.3)


def _counts(log: RunLog) -> Array:
    """The games that ended by each rule (rows) in each generation."""
    return np.array([log.series(f"ended_{way}")[1] for way in kernel.ENDINGS])


def endings(log: RunLog) -> list[Block]:
    if "closed" not in log.columns:
        return []

    counts = _counts(log)
    # On a long run each generation would be thinner than a pixel, so several make one step.
    stride = math.ceil(counts.shape[1] / MOST_STEPS)
    starts = np.arange(0, counts.shape[1], stride)
    games = np.add.reduceat(counts, starts, axis=1)
    shares = games / games.sum(axis=0)

    def plot(axes: "Axes") -> None:
        # The last step comes twice, to give it a right edge.
        edges = np.append(starts, counts.shape[1]) - 0.5
        steps = np.column_stack([shares, shares[:, -1]])
        areas = axes.stackplot(edges, steps, labels=ENDINGS, step="post")
        for area, (colour, hatch) in zip(areas, ENDING_LOOKS):
            area.set(facecolor=colour, hatch=hatch, edgecolor="white", linewidth=0)
        by_generation(axes, "share of games")

    caption = "Each generation's games, by the rule that ended them."
    if stride > 1:
        caption += f" A step holds {stride:,} generations."
    return [on_one_axes("How the games ended", caption, plot)]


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
