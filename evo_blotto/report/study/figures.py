"""The figures of an experiment."""

import math
import textwrap
from collections.abc import Mapping
from functools import partial
from itertools import compress
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from evo_blotto.numerics.arrays import Array
from evo_blotto.ratings.significance import interval
from evo_blotto.report.run.comparison import SEARCHED, has_lower_bounds
from evo_blotto.report.run.result import Run
from evo_blotto.report.study.scores import Results, Scores, are_repeats, as_text, decimals_for
from evo_blotto.settings import InputError
from evo_blotto.views import charts
from evo_blotto.views.blocks import Picture

#: By `Metric.better`, this follows a metric's name in a plot.
ARROWS = {+1: " ↑", -1: " ↓", 0: ""}
PANELS_IN_A_ROW = 4
#: A larger heat map has no room for numbers in its squares.
MOST_NUMBERED = 12


class Axis(NamedTuple):
    """It is a setting of a grid, with its values as text."""

    name: str
    values: list[str]


def heading(scores: Scores) -> str:
    return scores.metric.name + ARROWS[np.sign(scores.metric.better)]


def dots(title: str, panels: Mapping[str, Scores], variant: str = "") -> Picture:
    """Return a picture of several scores side by side, with a dot for each variant and seed.

    Args:
        title: The picture's title.
        panels: The scores of each panel, by its heading.
        variant: The label of the axis that lists the variants.
    """
    labels = list(dict.fromkeys(label for scores in panels.values() for label in scores.values))
    rows = math.ceil(len(panels) / PANELS_IN_A_ROW)
    columns = math.ceil(len(panels) / rows)

    def draw_panel(axes: Axes, name: str) -> None:
        for row, label in enumerate(labels):
            values = panels[name].known(label) if label in panels[name].values else np.zeros(0)
            if len(values):
                mean, half = interval(values)
                axes.plot(values, np.full(len(values), row), ".", color="#bbbbbb")
                axes.errorbar(mean, row, xerr=half, fmt="o", color=charts.COLOURS[0], capsize=3)
        axes.set_title(_wrapped(name, 80 // columns))
        axes.set_xlabel(panels[name].bound().strip())
        axes.locator_params("x", nbins=4)
        axes.set(yticks=range(len(labels)), yticklabels=labels, ylim=(len(labels) - 0.5, -0.5))

    def draw(figure: Figure) -> None:
        grid = list(figure.subplots(rows, columns, sharey=True, squeeze=False).flat)
        for axes, name in zip(grid, panels):
            draw_panel(axes, name)
        grid[0].set_ylabel(variant)
        for spare in grid[len(panels) :]:
            spare.remove()

    if any(_has_several_seeds(scores.results) for scores in panels.values()):
        caption = "Grey dots are seeds, and bars are 95% intervals of the mean."
    else:
        caption = "Each dot is one run."
    if any(name.endswith((ARROWS[+1], ARROWS[-1])) for name in panels):
        caption += " ↑ means that more is better, and ↓ that less is."
    if any(scores.bound() for scores in panels.values()):
        caption += " An axis that says “at least” shows lower bounds."
    size = (min(9, 4 + 2 * columns), rows * (1.1 + 0.34 * len(labels)))
    draw_on = partial(draw_panel, name=next(iter(panels))) if len(panels) == 1 else None
    return Picture(title, caption, draw, size, draw_on)


def _wrapped(title: str, letters: int) -> str:
    """A title that is too long breaks at its colon, or else between words, but not at its arrow."""
    if len(title) > letters and ": " in title:
        return title.replace(": ", ":\n", 1)
    for arrow in (ARROWS[+1], ARROWS[-1]):
        title = title.replace(arrow, "\N{NO-BREAK SPACE}" + arrow.strip())
    return textwrap.fill(title, letters, break_on_hyphens=False)


def heat_map(title: str, scores: Scores, down: Axis, across: Axis) -> Picture:
    """The variants of `scores` are the grid's squares, row after row."""
    means = np.reshape([scores.mean(label) for label in scores.values], (len(down.values), -1))
    known = means[np.isfinite(means)]
    decimals = decimals_for(np.abs(known).max(initial=0), known.std() if len(known) else 0, 2)

    def draw_on(axes: Axes) -> None:
        image = axes.imshow(means, "Blues", origin="lower", aspect="auto", interpolation="none")
        axes.figure.colorbar(image, ax=axes, label=scores.bound() + heading(scores))
        axes.set(xlabel=across.name, ylabel=down.name)
        axes.set_xticks(range(len(across.values)), across.values)
        axes.set_yticks(range(len(down.values)), down.values)
        axes.grid(False)
        if max(means.shape) > MOST_NUMBERED:
            axes.tick_params("x", rotation=90)
            return
        for (row, column), mean in np.ndenumerate(means):
            if np.isfinite(mean):
                colour = "white" if mean > known.min() + 0.6 * np.ptp(known) else "black"
                text = f"{mean:z,.{decimals}f}"
                axes.text(column, row, text, ha="center", va="center", color=colour)

    what = "the mean over seeds" if _has_several_seeds(scores.results) else "one run's value"
    size = (min(9, max(6, 2.5 + 0.6 * len(across.values))), min(8, 1.8 + 0.5 * len(down.values)))
    caption = f"{scores.metric.name}: {scores.bound()}{what}."
    return Picture(title, caption, lambda figure: draw_on(figure.add_subplot()), size, draw_on)


def draw_mean(axes: Axes, steps: Array, by_seed: Array, label: str) -> None:
    """Draw the mean over seeds as a line, with its 95% interval as a band.

    Args:
        axes: The matplotlib axes to draw on.
        steps: The points on the x axis, such as generations.
        by_seed: An array with a row for each seed, and a column for each step.
        label: The line's name in the legend.
    """
    mean, half = interval(by_seed)
    style = charts.line_style(len(axes.get_lines()))
    axes.plot(steps, mean, label=label, markevery=max(1, len(steps) // 8), **style)
    axes.fill_between(steps, mean - half, mean + half, color=style["color"], alpha=0.15, lw=0)


def curves(results: Results, column: str, title: str) -> Picture:
    all_runs = [run for runs in results.values() for run in runs]
    for run in all_runs:
        if not column.endswith(SEARCHED) and not len(run.series(column)[0]):
            raise InputError(f"the logbook has no {column}. It has {', '.join(run.columns)}")
    has_bounds = any(has_lower_bounds(run, column) for run in all_runs)
    quantity = f"{title}, at least" if has_bounds else title
    by_run = {label: [run.up_to_the_end(column) for run in results[label]] for label in results}
    return mean_curves(results, by_run, title, quantity)


def mean_curves(
    results: Results, by_run: Mapping[str, list[tuple[Array, Array]]], title: str, quantity: str
) -> Picture:
    """Return a line for each variant, given each run's generations and values.

    Runs on a budget go by matches played, since their generations may differ in cost.
    """
    all_runs = [run for runs in results.values() for run in runs]
    on_a_budget = all(run.setup["budget"] for run in all_runs)
    units = {run.game.view.matches_word for run in all_runs}
    unit = units.pop() if len(units) == 1 else "matches"
    lines = {label: _by_seed(results[label], by_run[label], on_a_budget) for label in results}

    caption = f"{quantity}: a single run each."
    if _has_several_seeds(results):
        caption = f"{quantity}: the mean over seeds, with its 95% interval."
    if any(len(steps) > charts.MOST_POINTS for steps, _ in lines.values()):
        caption += " A long curve is smoothed, by the mean of each stretch of generations."
    for label, (steps, _) in lines.items():
        if not len(steps):
            caption += f" “{as_text(label)}” has too few values for a curve."

    def plot(axes: Axes) -> None:
        charts.by_generation(axes, quantity.lower())
        if on_a_budget:
            axes.set_xlabel(f"{unit} played")
            axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        for label, (steps, by_seed) in lines.items():
            if len(steps) > charts.MOST_POINTS:
                smoothed = [charts.smoothed(steps, row, charts.MOST_POINTS) for row in by_seed]
                steps = smoothed[0][0]
                by_seed = np.array([means for _, means, _, _ in smoothed])
            draw_mean(axes, steps, by_seed, label if len(lines) > 1 else "")

    return charts.on_one_axes(title, caption, plot, (8, 3.6))


def _by_seed(
    runs: list[Run], series: list[tuple[Array, Array]], by_matches: bool
) -> tuple[Array, Array]:
    """Return the steps that all the runs with values span, and a row of values for each run.

    Seeds differ in their gaps and in what they play, so all are read at the first one's points.
    """
    lines = []
    for run, (steps, values) in compress(zip(runs, series), ~are_repeats(runs)):
        if len(steps):
            lines.append((np.interp(steps, *run.series("played")) if by_matches else steps, values))
    start = max((steps[0] for steps, _ in lines), default=math.inf)
    end = min((steps[-1] for steps, _ in lines), default=0)
    if start > end:
        return np.zeros(0), np.zeros((1, 0))
    shared = np.unique(np.clip([start, *lines[0][0], end], start, end))
    return shared, np.array([np.interp(shared, steps, values) for steps, values in lines])


def _has_several_seeds(results: Results) -> bool:
    return any(np.count_nonzero(~are_repeats(runs)) > 1 for runs in results.values())
