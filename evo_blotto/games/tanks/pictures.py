"""This is how tanks appear in reports: where they went, what they did, and how games ended."""

import math
from typing import TYPE_CHECKING

import numpy as np

from evo_blotto.core.individual import Genome
from evo_blotto.core.memory import trained_on
from evo_blotto.core.run_log import RunLog
from evo_blotto.core.view import View
from evo_blotto.games.neural import show_weights
from evo_blotto.games.tanks import kernel
from evo_blotto.games.tanks.match import BASES, PLACES, TANKS, genes, trial
from evo_blotto.games.tanks.replay import record_game, replay
from evo_blotto.games.tanks.rules import (
    BASE_RADIUS,
    COLOURS,
    HALF_HEIGHT,
    HALF_WIDTH,
    NEW,
    TEAM,
    Rules,
)
from evo_blotto.games.tanks.terrain import mountains
from evo_blotto.games.tanks.training import MILESTONES, MOST, MOST_PATHS, kept_paths
from evo_blotto.numerics.arrays import Array
from evo_blotto.views.blocks import NARROW, Block, Finding, Picture
from evo_blotto.views.charts import by_generation, on_one_axes, over_time
from evo_blotto.wording import counted, percent

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

#: The games from which a report picks a replay.
TAKES = 8
OPPONENTS = {
    "idle": "stands still, and fires at what crosses its line",
    "scripted": "knows the map, and takes the shortest way to the enemy base",
}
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


class TanksView(View):
    title = "tanks"
    genome_word = "weights"
    match_word = "game"
    matches_word = "ticks"
    opponents = OPPONENTS
    about_population = "The population is dealt into teams, which are played as a mixture."
    colours = PAINTS
    curves = (("mean", "Mean fitness"), ("closed", "Tanks that came most of the way"))
    rules: Rules

    def side_name(self, side: int) -> str:
        return f"{COLOURS[side]} team"

    def show(self, genome: Genome, side: int) -> str:
        return f"{TEAM} tanks of {show_weights(genome, genes(self.rules))}"

    def findings(self, log: RunLog, side: int) -> list[Finding]:
        # Only evaluation in teams keeps these columns, and has an absolute fitness.
        findings = _behaviour_findings(log, side) if "closed" in log.columns else []
        rivals = {"idle": "which stands still"}
        if self.rules.map == NEW or trained_on(log.last.memory):
            met = "trained against" if trained_on(log.last.memory) else "never met"
            rivals["scripted"] = f"which races for their base, and which this run {met}"
            rivals["flanking"] = "which goes round the midfield, and which this run never met"
        team = log.last_champion(side).strategy
        for rival, who in rivals.items():
            wins, _, _ = trial(self.rules.on(NEW), team, rival, count=100)
            meaning = f"The last champions, on 100 unseen maps, against the {rival} team, {who}."
            findings.append(Finding(f"Wins against {rival} on new maps", f"{wins:.0%}", meaning))
        return findings

    def opening(self, log: RunLog) -> list[Block]:
        last = log.last.number
        earlier = [number for number in MILESTONES if 0 < number < last]
        replays = []
        for number in [*earlier, last]:
            blue = log.champions_of(0, [number])
            red = log.champions_of(1, [number])
            title = f"Generation {number:,}: the fiercest of {TAKES} games between the champions"
            replays.append(
                replay(record_game(self.rules, blue, red, 0, TAKES))._replace(title=title)
            )
        return [*paths(log, self.rules), *replays, *endings(log)]

    def pictures(self, log: RunLog, side: int) -> list[Block]:
        return _behaviour_plot(log, side)


def _behaviour_findings(log: RunLog, side: int) -> list[Finding]:
    first = log.row(side)
    last = log.row(side - 2)
    findings = []
    if log.last.number:
        change = f"{first['mean']:.3g} → {last['mean']:.3g}"
        findings.append(Finding("Mean fitness", change, "In generation 0, and in the last."))
    enemy = COLOURS[1 - side]
    meaning = f"The last generation's tanks that came {MOST:.0%} of the way to the {enemy} base."
    findings.append(Finding("Came most of the way", percent(last["closed"]), meaning))
    games = counted(sum(last[f"ended_{way}"] for way in kernel.ENDINGS), "game")
    meaning = f"How often the {enemy} base fell in the last generation's {games}."
    findings.append(Finding("Bases destroyed", f"{last['bases_destroyed']:,}", meaning))
    return findings


def draw_paths(axes: "Axes", rocks: Array, film: Array) -> None:
    """Draw the map with a line for each tank in a film, and a mark where it ended."""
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
        # One line with gaps is drawn far sooner than hundreds of lines.
        apart = np.pad(tracks, ((0, 0), (0, 1), (0, 0)), constant_values=np.nan).reshape(-1, 2)
        axes.plot(*apart.T, color=colour, linestyle=DASHES[side], linewidth=0.5, alpha=0.6)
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
    """Return maps of where the tanks went, in the generations whose paths were kept."""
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
    return [
        Picture(
            "Where the tanks went", caption, draw, size, None, narrow_height, depends_on_width=True
        )
    ]


def _height(maps: int, columns: int, width: float) -> float:
    """Return the inches that these maps need, each with its title."""
    map_height = width / columns * HALF_HEIGHT / HALF_WIDTH
    return math.ceil(maps / columns) * (map_height + 0.3)


def _counts(log: RunLog) -> Array:
    """Return the games that ended by each rule (rows) in each generation."""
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


def _behaviour_plot(log: RunLog, side: int) -> list[Block]:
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
