"""An experiment's results as Markdown with figures: means over seeds, with 95% intervals."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Student's quantile, without the half second that scipy.stats takes to load.
from scipy.special import stdtrit

from evo_blotto.numerics.arrays import Array
from evo_blotto.report.figures import png
from evo_blotto.runs.run import Run
from evo_blotto.views.blocks import Picture
from evo_blotto.views.charts import draw_lines, legend

#: The runs of each variant, in the order of their seeds.
Results = dict[str, list[Run]]
#: By `Measure.better`, what follows a measure's name in a plot.
ARROWS = {+1: " ↑", -1: " ↓", 0: ""}


class Measure(NamedTuple):
    """One number for a run, comparable between runs."""

    name: str
    of: Callable[[Run], float]
    #: +1 where more is better, -1 where less is, and 0 where neither is.
    better: int = 0


def late(column: str) -> Callable[[Run], float]:
    return lambda run: run.late(column)


def interval(values: Array) -> tuple[Array, Array]:
    """The mean over the first axis, and half the width of its 95% interval by Student's t.

    One seed has no interval, so its width is NaN.
    """
    n = len(values)
    mean = values.mean(axis=0)
    if n < 2:
        return mean, mean * np.nan
    t = stdtrit(n - 1, 0.975)
    return mean, t * values.std(axis=0, ddof=1) / n**0.5


def with_interval(values: Array, digits: int = 3) -> str:
    mean, half = interval(values)
    digits = digits if abs(mean) < 10 else 0
    text = f"{mean:z,.{digits}f}"
    if len(values) > 1:
        text += f" ± {half:,.{digits}f}"
    return text


class Study:
    """Collects text, tables and figures, and writes them as README.md in a folder."""

    def __init__(self, folder: Path, title: str, introduction: str) -> None:
        self.folder = folder
        self.opening = [f"# {title}", introduction]
        self.findings: list[str] = []
        self.parts: list[str] = []
        self.files: dict[str, bytes] = {}

    def found(self, subject: str, finding: str) -> None:
        """Add to the findings, which follow the introduction."""
        self.findings.append(f"- **{_text(subject)}**: {finding}")

    def say(self, *paragraphs: str) -> None:
        self.parts += paragraphs

    def table(self, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        rule = ["---"] * len(columns)
        lines = []
        for row in [columns, rule, *rows]:
            cells = " | ".join(_text(cell) for cell in row)
            lines.append(f"| {cells} |")
        self.say("\n".join(lines))

    def figure(self, picture: Picture, name: str = "") -> None:
        stem = re.sub(r"\W+", "-", (name or picture.title).lower()).strip("-") or "figure"
        file = f"{stem}.png"
        number = 1
        while file in self.files:
            number += 1
            file = f"{stem}-{number}.png"
        self.files[file] = png(picture)
        self.say(f"![{_text(picture.title)}]({file})", picture.caption)

    def compare(
        self, results: Results, measures: Sequence[Measure], variant: str, topic: str = ""
    ) -> None:
        """A table and a plot of every measure for every variant.

        Each measure that has a better end also gets a finding.
        """
        scores = [_scores(results, measure) for measure in measures]
        for measure, column in zip(measures, scores):
            if measure.better:
                subject = f"{measure.name}, {topic}" if topic else measure.name
                self.found(subject, _finding(measure.better, column))
        rows = []
        for label in results:
            cells = [with_interval(column[label]) for column in scores]
            rows.append([label, *cells])
        self.say(f"## {topic.capitalize() or 'Results'}")
        self.table([variant, *(each.name for each in measures)], rows)

        def draw(figure: Figure) -> None:
            panels = figure.subplots(1, len(measures), sharey=True, squeeze=False)
            for axes, measure, column in zip(panels.flat, measures, scores):
                _draw_scores(axes, measure, column)

        if _has_several_seeds(results):
            caption = "Grey dots are seeds, and bars are 95% intervals of the mean."
        else:
            caption = "Each dot is one run."
        if any(each.better for each in measures):
            caption += " An arrow points to the better end."
        self.figure(Picture(topic or "Results", caption, draw, (9, 1.3 + 0.38 * len(results))))

    def curves(self, results: Results, column: str, title: str) -> None:
        """A logbook column over the generations, for every variant."""

        def draw(figure: Figure) -> None:
            axes = figure.add_subplot()
            for label, runs in results.items():
                lines = [run.up_to_the_end(column) for run in runs]
                # Only the generations that every run has measured.
                generations = reduce(np.intersect1d, [when for when, _ in lines])
                by_seed = [values[np.isin(when, generations)] for when, values in lines]
                mean, half = interval(np.array(by_seed))
                draw_lines(axes, {label: (generations, mean)}, title.lower())
                axes.fill_between(
                    generations,
                    mean - half,
                    mean + half,
                    color=axes.lines[-1].get_color(),
                    alpha=0.15,
                    lw=0,
                )
            legend(figure, axes)

        if _has_several_seeds(results):
            what = "the mean over seeds, with its 95% interval"
        else:
            what = "a single run each"
        self.figure(Picture(title, f"{title}: {what}.", draw, (8, 3.6)))

    def write(self) -> Path:
        self.folder.mkdir(parents=True, exist_ok=True)
        paragraphs = list(self.opening)
        if self.findings:
            paragraphs += ["## Findings", "\n".join(self.findings)]
        paragraphs += self.parts
        text = "\n\n".join(paragraphs) + "\n"
        files = self.files | {"README.md": text.encode()}
        for name, content in files.items():
            (self.folder / name).write_bytes(content)
        return self.folder / "README.md"


def _has_several_seeds(results: Results) -> bool:
    return all(len(runs) > 1 for runs in results.values())


def _scores(results: Results, measure: Measure) -> dict[str, Array]:
    """By variant, the measure of each seed's run."""
    return {label: np.array([measure.of(run) for run in runs]) for label, runs in results.items()}


def _draw_scores(axes: Axes, measure: Measure, scores: dict[str, Array]) -> None:
    """A row for each variant, with a dot for each seed and a bar for the interval."""
    for row, values in enumerate(scores.values()):
        _, half = interval(values)
        axes.plot(values, np.full(len(values), row), ".", color="#bbbbbb")
        axes.errorbar(values.mean(), row, xerr=half, fmt="o", color="C0", capsize=3)
    axes.set_title(measure.name.replace(" ", "\n", 1) + ARROWS[np.sign(measure.better)])
    axes.locator_params("x", nbins=4)
    axes.set(yticks=range(len(scores)), yticklabels=list(scores), ylim=(len(scores) - 0.5, -0.5))


def _finding(better: int, scores: dict[str, Array]) -> str:
    """The best variant, and which others it clearly beats."""
    best, *others = sorted(scores, key=lambda label: -better * scores[label].mean())
    if not others:
        return f"{with_interval(scores[best])}."
    worst = others[-1]
    if np.ptp(list(scores.values())) == 0:
        return f"{scores[best][0]:zg} in every run."
    if scores[best].mean() == scores[worst].mean():
        return f"all have the same mean, {scores[best].mean():z.3g}."
    top = f"{_text(best)} ({with_interval(scores[best])})"
    bottom = f"{_text(worst)} ({with_interval(scores[worst])})"
    text = f"best is {top} and worst is {bottom}."
    if len(scores[best]) < 2:
        return f"{text} One seed can't tell that from luck."

    close = _too_close(scores, best, others)
    if len(close) == len(others):
        return f"{text} That could be luck."
    if len(others) == 1:
        return f"{text} The gap is clear."
    if close:
        exceptions = ", ".join(_text(label) for label in close)
        return f"{text} The best is clearly ahead of all others but {exceptions}."
    return f"{text} The best is clearly ahead of all others."


def _too_close(scores: dict[str, Array], best: str, others: list[str]) -> list[str]:
    """The others that a t-test, paired by seed and two-sided at 5%, can't tell from the best.

    The best was picked after the fact, so Bonferroni's correction counts every pair of variants.
    """
    seeds = len(scores[best])
    pairs = len(scores) * len(others) // 2
    t = stdtrit(seeds - 1, 1 - 0.05 / (2 * pairs))
    close = []
    for label in others:
        gaps = scores[best] - scores[label]
        margin = t * gaps.std(ddof=1) / seeds**0.5
        if abs(gaps.mean()) <= margin:
            close.append(label)
    return close


def _text(value: object) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(r"([\\`*_\[\]<>|&])", r"\\\1", " ".join(str(value).split()))
