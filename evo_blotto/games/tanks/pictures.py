"""Where the tanks went, what they did there, and how their games ended."""

from typing import TYPE_CHECKING

import numpy as np

from evo_blotto.engine.arrays import Array
from evo_blotto.engine.charts import by_generation, over_time
from evo_blotto.engine.chronicle import Chronicle
from evo_blotto.engine.exhibits import Block, Picture
from evo_blotto.games.tanks import kernel as k
from evo_blotto.games.tanks import rules as r
from evo_blotto.games.tanks.match import BASES, PLACES, TANKS
from evo_blotto.games.tanks.terrain import mountains
from evo_blotto.games.tanks.training import MILESTONES, MOST, MOST_PATHS

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PAINTS = ("#0072B2", "#D55E00")
ENDINGS = ("both bases fell", "one base fell", "no tank was left", "one team had no tank left", "time ran out")


def draw_paths(axes: "Axes", rocks: Array, film: Array) -> None:
    """The map with a line for each tank in a film, and a dot where it ended."""
    for left, bottom, right, top in rocks.tolist():
        axes.fill([left, right, right, left], [bottom, bottom, top, top], color="#b5ae9d", linewidth=0)
    ring = r.BASE_RADIUS * np.exp(2j * np.pi * np.arange(32) / 32)
    for side, colour in enumerate(PAINTS):
        tracks = film[:, :, TANKS[side]].astype(float).transpose(0, 2, 1, 3).reshape(-1, film.shape[1], 2)
        ends = tracks[np.arange(len(tracks)), np.isfinite(tracks[:, :, 0]).sum(axis=1) - 1]
        axes.plot(*tracks.T, color=colour, linestyle="-", linewidth=0.6, alpha=0.4)
        axes.plot(*ends.T, ".", color=colour, markersize=3)
        x, y = PLACES[BASES[side]]
        axes.fill(x + ring.real, y + ring.imag, facecolor=colour, edgecolor="black", zorder=3)
    axes.set(xlim=(-r.HALF_WIDTH, r.HALF_WIDTH), ylim=(-r.HALF_HEIGHT, r.HALF_HEIGHT), xticks=[], yticks=[], aspect=1)
    axes.spines[:].set(visible=True, color="#999999")


def paths(chronicle: Chronicle, rules: r.Rules) -> list[Block]:
    memory = chronicle.last.memory
    kept = [number for number in sorted({*MILESTONES, chronicle.last.number}) if f"paths{number}" in memory]
    columns = 3 if len(kept) > 4 else min(2, len(kept))
    if not kept:
        return []
    rows = -(-len(kept) // columns)

    def draw(figure: "Figure") -> None:
        for place, number in enumerate(kept, 1):
            axes = figure.add_subplot(rows, columns, place, title=f"generation {number:,}")
            draw_paths(axes, mountains(memory[f"map{number}"], rules.mountains), memory[f"paths{number}"])

    caption = (
        f"The path of every tank in up to {MOST_PATHS} games of a generation, with a dot where it ended. "
        "Blue starts on the left, and generation 0 is the random start."
    )
    return [Picture("Where the tanks went", caption, draw, (9, rows * (6.75 / columns + 0.3)))]


def _counts(chronicle: Chronicle) -> Array:
    """The games that ended by each rule (rows) in each generation."""
    return np.array([chronicle.series(f"ended_{way}")[1] for way in k.ENDINGS])


def endings(chronicle: Chronicle) -> list[Block]:
    if "closed" not in chronicle.columns:
        return []

    def draw(figure: "Figure") -> None:
        counts, axes = _counts(chronicle), figure.add_subplot()
        shares = np.column_stack([counts, counts[:, -1]]) / counts[:, 0].sum()
        colours = ["#000000", "#009E73", "#CC79A7", "#E69F00", "#dddddd"]
        axes.stackplot(np.arange(shares.shape[1]) - 0.5, shares, labels=ENDINGS, colors=colours, step="post")
        by_generation(axes, "share of games")
        figure.legend(loc="outside upper center", ncols=3)

    return [Picture("How the games ended", "Each generation's games, by the rule that ended them.", draw)]


def deeds(chronicle: Chronicle, side: int) -> list[Block]:
    if "closed" not in chronicle.columns:
        return []

    (generations, closed), seats = chronicle.series("closed", side), r.TEAM * _counts(chronicle).sum(axis=0)
    lines = {
        "came most of the way": (generations, closed),
        "hit a mountain": (generations, chronicle.series("mountain_hits", side)[1] / seats),
        "enemies destroyed": (generations, chronicle.series("kills", side)[1] / seats),
    }
    caption = f"Most of the way is {MOST:.0%} of the distance to the enemy base, at the tank's closest."
    return [over_time("What its tanks did", caption, lines, "share of tanks", 1)]
