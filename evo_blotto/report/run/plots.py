"""These are a report's plots of the fitness, the ancestry, the elites and a user's statistics."""

import itertools
import math

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from evo_blotto.engine.map_elites import Elites
from evo_blotto.runs.run import RecordedRun
from evo_blotto.views.blocks import Block, Picture
from evo_blotto.views.charts import (
    Lines,
    on_one_axes,
    over_time,
    whole_ticks,
)
from evo_blotto.wording import counted

#: The lines of more sides couldn't be told apart.
MOST_SIDES = 4


def fitness(run: RecordedRun) -> Picture:
    sides = range(min(run.game.sides, MOST_SIDES))
    lines = {}
    for side in sides:
        whose = f", {run.game.view.side_name(side)}" if len(sides) > 1 else ""
        for column in ("best", "mean"):
            lines[column + whose] = run.series(column, side)
    # A side's two lines share its colour, and every line keeps its own dashes.
    styles = [{"color": paint} for paint in run.game.view.colours for _ in range(2)]
    caption = about_fitness(run)
    if any(run.minimises(side) for side in sides):
        caption += " Where its weight is negative, the best is the lowest."
    if len(sides) < run.sides:
        caption += f" These are the first {len(sides)} of {run.sides} sides."
    return over_time("Fitness", caption, lines, "fitness", styles=styles)


def about_fitness(run: RecordedRun) -> str:
    size = run.setup["size"]
    if run.trained_on:
        return (
            f"Fitness is earned against {run.trained_on} alone, "
            "so it says little about other opponents."
        )
    if run.has_own_evaluation:
        return "Fitness is what the script's own evaluate operator gives."
    if run.has_mixture:
        whose = "the mixture" if run.sides == 1 else "the other side's mixture"
        return (
            f"Fitness is earned against {whose} as it stood in each generation. "
            "It falls as that gets harder to beat."
        )
    if "best_2" in run.columns:
        return "This is the first objective, which decides who is the champion."
    if run.evaluation and run.evaluation.about_fitness:
        return run.evaluation.about_fitness
    if run.evaluation and run.evaluation.sums_points:
        if run.game.view.about_points:
            return run.game.view.about_points
        means = sum(run.series("mean", side)[1] for side in range(run.game.sides))
        if run.game.zero_sum and run.game.sides == 1 and np.allclose(means, size - 1):
            return (
                f"The mean is flat at {size - 1:,} because a pairing hands out 2 points, "
                "however well anyone plays."
            )
        if run.game.zero_sum and run.game.sides == 2 and np.allclose(means, 2 * size):
            return (
                f"The two means always add up to {2 * size:,}, "
                "because a pairing hands out 2 points."
            )
    return (
        "Fitness is earned against the opponents of the day, "
        "so it can't be compared between generations or runs."
    )


def ancestry(run: RecordedRun, side: int) -> list[Picture]:
    """Return its one plot, or none where the champion has no parents."""
    family = run.ancestry(run.last_champion(side).id)
    if not family[-1].parents:
        return []
    place = {birth.id: (birth.generation, birth.fitness) for birth in family}
    line = [family[-1].id]
    first_parent = {birth.id: birth.parents[0] for birth in family if birth.parents}
    while line[-1] in first_parent:
        line.append(first_parent[line[-1]])

    def plot(axes: Axes) -> None:
        axes.set(xlabel="generation of birth", ylabel="fitness at birth")
        links = [
            (place[parent], place[birth.id])
            for birth in family[-20_000:]
            for parent in birth.parents
        ]
        opacity = min(1, 0.2 + 200 / len(place))
        lines = LineCollection(links, colors="#999999", linewidths=0.4, alpha=opacity)
        axes.add_collection(lines)
        generations, fitnesses = zip(*place.values())
        (dots,) = axes.plot(generations, fitnesses, ".", markersize=2.5, label="ancestors")
        for crowd in (lines, dots):  # As shapes, thousands would make an SVG of megabytes.
            crowd.set_rasterized(len(place) > 500)
        generations, fitnesses = zip(*[place[id] for id in line])
        axes.plot(generations, fitnesses, ".-", label="the line of first parents")
        whole_ticks(axes, "x")

    founders = sum(birth.generation == 0 for birth in family[:-1])
    ancestors = counted(len(family) - 1, "ancestor")
    caption = (
        f"It has {ancestors}, {founders:,} of them in generation 0. lineage.csv holds them all."
    )
    return [on_one_axes("The last champion's ancestry", caption, plot)]


def further_objectives(run: RecordedRun, side: int) -> list[Block]:
    blocks: list[Block] = []
    for number in itertools.count(2):
        generations, best = run.series(f"best_{number}", side)
        if not len(best):
            break
        lines = {"best": (generations, best), "mean": run.series(f"mean_{number}", side)}
        caption = "The best value that any member has, and the mean."
        blocks.append(over_time(f"Objective {number}", caption, lines, "fitness"))
    return blocks


def statistics(run: RecordedRun, side: int) -> list[Block]:
    """Return a plot for each chapter of the user's statistics."""
    chapters: dict[str, Lines] = {}
    for column, (chapter, name) in run.setup.get("stats", {}).items():
        lines = chapters.setdefault(chapter, {})
        try:
            generations, values = run.series(column, side)
        except ValueError:  # Lists of unequal length make no line.
            continue
        if values.ndim == 1:
            lines[name] = (generations, values)
        elif values.ndim == 2 and values.shape[1] <= 8:
            for place, line in enumerate(values.T, 1):
                lines[f"{name} {place}"] = (generations, line)
    caption = "As the script's own statistics give them."
    return [
        over_time(f"Statistics: {chapter}" if chapter else "Statistics", caption, lines, chapter)
        for chapter, lines in chapters.items()
        if lines
    ]


def elite_map(run: RecordedRun, side: int) -> list[Picture]:
    """Return its one picture, or none for a run of another breeding."""
    elites = Elites.load(run.last.memory, side)
    if elites is None:
        return []
    is_a_strip = len(elites.cells) == 1
    across = elites.cells[0]
    up = np.array([0, 1, 1]) if is_a_strip else elites.cells[1]
    best = np.full((int(up[2]), int(across[2])), np.nan)
    for cell, row in elites.rows_by_cell().items():
        square = (0 if is_a_strip else cell[1], cell[0])
        best[square] = np.fmax(best[square], elites.wvalues[row, 0])
    weights = run.game.weights(side) or run.last.populations[side][0].fitness.weights

    def draw_on(axes: Axes) -> None:
        image = axes.imshow(
            best / weights[0],
            "viridis_r" if run.minimises(side) else "viridis",
            origin="lower",
            extent=(across[0], across[1], up[0], up[1]),
            aspect="auto",
            interpolation="none",
        )
        axes.figure.colorbar(image, ax=axes, label="fitness")
        axes.grid(False)
        if is_a_strip:
            axes.set(xlabel="behaviour", yticks=[])
        else:
            axes.set(xlabel="behaviour, first coordinate", ylabel="second coordinate")

    cells = counted(int(math.prod(elites.cells[:, 2])), "cell")
    caption = (
        f"Elites fill {len(elites.ids):,} of {cells}, and the empty ones are blank. The colour is "
        "an elite's fitness when it last played, against the opponents of that generation."
    )
    if len(elites.cells) > 2:
        caption += (
            f" Each square shows its fittest over the rest of the {len(elites.cells)} coordinates."
        )
    size = (8, 1.8) if is_a_strip else (6, 4.4)
    title = "The map of elites"
    return [Picture(title, caption, lambda figure: draw_on(figure.add_subplot()), size, draw_on)]
