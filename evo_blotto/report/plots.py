"""The plots that every game's report has."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure

from evo_blotto.core.game import zero_sum_of
from evo_blotto.measures.history import Holder
from evo_blotto.numerics.arrays import Array
from evo_blotto.report.verdict import cycle_in_words
from evo_blotto.runs.run import Run
from evo_blotto.views.blocks import Picture
from evo_blotto.views.charts import (
    MOST_CROWDED,
    about_smoothing,
    draw_lines,
    on_one_axes,
    over_time,
    whole_ticks,
)
from evo_blotto.wording import counted, listing

CHALLENGERS = (
    " In this run a champion is only the mixture's latest challenger, and isn't meant to improve."
)


def _up_to_last(run: Run, column: str, side: int, last: float) -> tuple[Array, Array]:
    """A measure's series, ending on the final measurement."""
    generations, values = run.series(column, side)
    earlier = generations < run.last.number
    return np.append(generations[earlier], run.last.number), np.append(values[earlier], last)


def fitness(run: Run) -> Picture:
    sides = range(run.game.sides)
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
    return over_time("Fitness", caption, lines, "fitness", styles=styles)


def about_fitness(run: Run) -> str:
    size = run.setup["size"]
    if run.trained_on:
        return (
            f"Fitness is earned against {run.trained_on} alone, "
            "so it says little about other opponents."
        )
    if run.has_own_evaluation:
        return "Fitness is what the script's own evaluate operator gives."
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


def fixed_opponents(run: Run, side: int) -> Picture:
    scores = run.audits[side].scores
    lines = {name: _up_to_last(run, f"vs_{name}", side, scores[name]) for name in scores}

    def draw(figure: Figure) -> None:
        panels = figure.subplots(len(scores), sharex=True, squeeze=False)
        for axes, (name, line) in zip(panels.flat, lines.items()):
            draw_lines(axes, {name: line}, "payoff")
            axes.set_title(f"against {name}")
            axes.axhline(0, color="grey", linewidth=0.8)
            axes.label_outer()

    is_bounded = run.game.zero_sum and run.game.zero_sum.is_bounded
    scale = ", from −1 to +1" if is_bounded else ""
    caption = f"Each champion's mean payoff against fixed opponents{scale}."
    trained = run.opponents_trained_on(side)
    if trained:
        caption += f" This run was bred against {listing(trained)}, and never met the rest."
    elif not run.has_own_evaluation:
        caption += " Training never uses them."
    caption += CHALLENGERS if run.has_mixture else " Progress against them shows as a rise."
    caption += about_smoothing(lines)
    # On given axes all opponents share one plot, where jagged lines would hide each other.
    together = over_time("Against fixed opponents", "", lines, "payoff", most=MOST_CROWDED)
    return together._replace(caption=caption, draw=draw, size=(8, 0.6 + 1.4 * len(scores)))


def exploitability(run: Run, side: int) -> Picture:
    lines = {}
    exploits = run.audits[side].exploits
    for name, last in exploits.items():
        prefix = "" if name == "champion" else name + "_"
        all_exact = last.exact and run.series(prefix + "exact", side)[1].all()
        label = name if all_exact else f"{name} (at least)"
        lines[label] = _up_to_last(run, prefix + "exploitability", side, last.amount)
    caption = "What the best reply earns beyond the game's value: 0 is unbeatable. "
    caption += run.game.view.about_population
    if exploits["champion"].shared:
        caption += (
            " The value is not known, so each figure is the mean of both sides, "
            "from which it drops out."
        )
    if zero_sum_of(run.game).noise:
        caption += " Matches involve luck, so the figures are estimates."
    return over_time("Exploitability", caption, lines, "exploitability")


def diversity(run: Run, side: int) -> Picture:
    generations, distinct = run.series("distinct", side)
    if "diversity" not in run.columns:
        share = {"distinct": (generations, distinct / run.setup["size"])}
        return over_time(
            "Diversity", "The share of the population that is distinct.", share, "share"
        )
    lines = {
        "mean distance": run.series("diversity", side),
        "distinct": (generations, distinct / run.setup["size"]),
    }
    caption = (
        "The mean distance between two members, where 1 is as far apart as two can be, "
        "and the share of the population that is distinct."
    )
    return over_time("Diversity", caption, lines, "share")


def champion_against_champion(run: Run) -> Picture:
    history = run.history
    game = run.game
    cycle = history.cycle()
    if game.sides == 2:
        row_name = f"{game.view.side_name(0)}:\nits champion"
        column_name = f"{game.view.side_name(1)}:\nits champion"
    else:
        row_name = "champion"
        column_name = "opponent"

    def plot(axes: Axes) -> None:
        axes.set(ylabel=f"{row_name}, by generation", xlabel=f"{column_name}, by generation")
        # Each cell is centred on its generation, so the image juts out by half a cell.
        last = history.generations[-1]
        cell = max(1, last) / max(1, len(history.generations) - 1)
        low = -cell / 2
        high = last + cell / 2
        most = 1 if zero_sum_of(game).is_bounded else float(np.abs(history.payoffs).max()) or 1
        extent = (low, high, low, high)
        # The aspect is free, since the layout pushes the labels of square axes off the figure.
        image = axes.imshow(history.payoffs, "RdBu", aspect="auto", extent=extent, origin="lower")
        image.set(clim=(-most, most), interpolation="nearest")
        whole_ticks(axes)
        axes.grid(False)
        axes.figure.colorbar(image, ax=axes, label="payoff for the row", ticks=[-most, 0, most])
        _ring_wins(axes, cycle)

    caption = "Blue is a gain for the row, and red a loss." + _what_progress_looks_like(run)
    if history.noise:
        count = zero_sum_of(game).matches_per_payoff
        if game.sides == 1:  # Each pair has met twice.
            count *= 2
        caption += f" A cell is the mean of {counted(count, 'try', 'tries')}, "
        caption += f"so a payoff within ±{history.noise:.2g} is taken for luck."
    if cycle:
        caption += f" The rings mark a cycle: {cycle_in_words(game, cycle)}."
    if history.is_sample:
        caption += f" An even sample of {len(history.generations)} generations is shown."
    return on_one_axes("Champion against champion", caption, plot, (6.4, 5.2), 3.4)


def _ring_wins(axes: Axes, cycle: list[Holder]) -> None:
    """Put a ring on the cell of each win in the cycle."""
    for place, winner in enumerate(cycle):
        loser = cycle[place - 1]  # The first beats the last.
        row = winner if winner.side == 0 else loser
        column = loser if winner.side == 0 else winner
        axes.scatter(
            column.generation,
            row.generation,
            s=130,
            c="none",
            edgecolors="#E69F00",
            linewidths=2.5,
            clip_on=False,
            zorder=3,
        )


def _what_progress_looks_like(run: Run) -> str:
    if run.has_mixture:
        return CHALLENGERS
    if run.trained_on:
        return (
            f" These champions were bred against {run.trained_on}, "
            "so a later one need not beat an earlier."
        )
    if run.has_own_evaluation or any(run.minimises(side) for side in range(run.game.sides)):
        return ""
    if run.game.sides == 2:
        return (
            " Progress of the rows' side makes each column bluer upward, "
            "and of the other each row redder to the right."
        )
    return " Steady progress would be blue above the diagonal and red below it."


def ancestry(run: Run, side: int) -> Picture:
    family = run.ancestry(run.last_champion(side).id)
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
    if not family[-1].parents:
        caption = "It has no parents: it was not bred from others in this run."
    return on_one_axes("The last champion's ancestry", caption, plot)
