"""An experiment's results as Markdown with figures: means over seeds, with 95% intervals."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import reduce
from itertools import chain, count
from pathlib import Path
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from scipy.special import (
    stdtrit,
)  # Student's quantile, without the half second that scipy.stats takes to load.

from evo_blotto.numerics.arrays import Array
from evo_blotto.report.figures import png
from evo_blotto.runs.run import Run
from evo_blotto.views.blocks import Picture
from evo_blotto.views.charts import draw_lines, legend

#: The runs of each variant, in the order of their seeds.
Results = dict[str, list[Run]]


class Measure(NamedTuple):
    """One number for a run, comparable between runs."""

    name: str
    of: Callable[[Run], float]
    #: +1 where more is better, -1 where less is, and 0 where neither is.
    better: int = 0


def late(column: str) -> Callable[[Run], float]:
    return lambda run: run.late(column)


def interval(values: Array) -> tuple[Array, Array]:
    """The mean over the first axis, and half the width of its 95% interval by Student's t. NaN for one seed."""
    n = len(values)
    mean = values.mean(axis=0)
    return mean, (
        stdtrit(n - 1, 0.975) * values.std(axis=0, ddof=1) / n**0.5 if n > 1 else mean * np.nan
    )


def with_interval(values: Array, digits: int = 3) -> str:
    mean, half = interval(values)
    digits = digits if abs(mean) < 10 else 0
    return f"{mean:z,.{digits}f}" + (f" ± {half:,.{digits}f}" if len(values) > 1 else "")


class Study:
    """Collects text, tables and figures, and writes them as README.md in a folder."""

    def __init__(self, folder: Path, title: str, introduction: str) -> None:
        self.folder, self.opening = folder, [f"# {title}", introduction]
        self.findings: list[str] = []
        self.parts: list[str] = []
        self.files: dict[str, bytes] = {}

    def found(self, subject: str, finding: str) -> None:
        """Add to the findings, which follow the introduction."""
        self.findings.append(f"- **{_text(subject)}**: {finding}")

    def say(self, *paragraphs: str) -> None:
        self.parts += paragraphs

    def table(self, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        lines = [columns, ["---"] * len(columns), *rows]
        self.say(
            "\n".join("| " + " | ".join(_text(cell) for cell in line) + " |" for line in lines)
        )

    def figure(self, picture: Picture, name: str = "") -> None:
        stem = re.sub(r"\W+", "-", (name or picture.title).lower()).strip("-") or "figure"
        names = chain([f"{stem}.png"], (f"{stem}-{number}.png" for number in count(2)))
        name = next(name for name in names if name not in self.files)
        self.files[name] = png(picture)
        self.say(f"![{_text(picture.title)}]({name})", picture.caption)

    def compare(
        self, results: Results, measures: Sequence[Measure], variant: str, topic: str = ""
    ) -> None:
        """A table and a plot of every measure for every variant, and a finding for each that has a better end."""
        scores = [
            {label: np.array([each.of(run) for run in runs]) for label, runs in results.items()}
            for each in measures
        ]
        for measure, column in zip(measures, scores):
            if measure.better:
                self.found(
                    f"{measure.name}, {topic}" if topic else measure.name,
                    _finding(measure.better, column),
                )
        rows = [[label, *(with_interval(column[label]) for column in scores)] for label in results]
        self.say(f"## {topic.capitalize() or 'Results'}")
        self.table([variant, *(each.name for each in measures)], rows)

        def draw(figure: Figure) -> None:
            panels = figure.subplots(1, len(measures), sharey=True, squeeze=False)
            for axes, measure, column in zip(panels.flat, measures, scores):
                for row, values in enumerate(column.values()):
                    axes.plot(values, np.full(len(values), row), ".", color="#bbbbbb")
                    axes.errorbar(
                        values.mean(), row, xerr=interval(values)[1], fmt="o", color="C0", capsize=3
                    )
                axes.set_title(
                    measure.name.replace(" ", "\n", 1) + ["", " ↑", " ↓"][measure.better]
                )
                axes.locator_params("x", nbins=4)
                axes.set(
                    yticks=range(len(column)),
                    yticklabels=list(column),
                    ylim=(len(column) - 0.5, -0.5),
                )

        several = _has_several_seeds(results)
        caption = (
            "Grey dots are seeds, and bars are 95% intervals of the mean."
            if several
            else "Each dot is one run."
        )
        caption += (
            " An arrow points to the better end." if any(each.better for each in measures) else ""
        )
        self.figure(Picture(topic or "Results", caption, draw, (9, 1.3 + 0.38 * len(results))))

    def curves(self, results: Results, column: str, title: str) -> None:
        """A logbook column over the generations, for every variant."""

        def draw(figure: Figure) -> None:
            axes = figure.add_subplot()
            for label, runs in results.items():
                lines = [run.up_to_the_end(column) for run in runs]
                generations = reduce(np.intersect1d, [line[0] for line in lines])
                mean, half = interval(
                    np.array([values[np.isin(when, generations)] for when, values in lines])
                )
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

        what = (
            "the mean over seeds, with its 95% interval"
            if _has_several_seeds(results)
            else "a single run each"
        )
        self.figure(Picture(title, f"{title}: {what}.", draw, (8, 3.6)))

    def write(self) -> Path:
        self.folder.mkdir(parents=True, exist_ok=True)
        findings = ["## Findings", "\n".join(self.findings)] if self.findings else []
        text = "\n\n".join([*self.opening, *findings, *self.parts]) + "\n"
        for name, content in (self.files | {"README.md": text.encode()}).items():
            (self.folder / name).write_bytes(content)
        return self.folder / "README.md"


def _has_several_seeds(results: Results) -> bool:
    return all(len(runs) > 1 for runs in results.values())


def _finding(better: int, scores: dict[str, Array]) -> str:
    """The best variant, and which others it beats once seeds are paired and the many comparisons allowed for."""
    best, *others = sorted(scores, key=lambda label: -better * scores[label].mean())
    n = len(scores[best])
    if not others:
        return f"{with_interval(scores[best])}."
    if np.ptp(list(scores.values())) == 0:
        return f"{scores[best][0]:zg} in every run."
    if scores[best].mean() == scores[others[-1]].mean():
        return f"all have the same mean, {scores[best].mean():z.3g}."
    top, bottom = (
        f"{_text(label)} ({with_interval(scores[label])})" for label in (best, others[-1])
    )
    text = f"best is {top} and worst is {bottom}."
    if n < 2:
        return f"{text} One seed can't tell that from luck."
    # The best was picked after the fact, so every pair counts as a comparison.
    t = stdtrit(n - 1, 1 - 0.05 / (len(scores) * len(others)))
    gaps = {label: scores[best] - scores[label] for label in others}
    close = [
        _text(label)
        for label, gap in gaps.items()
        if abs(gap.mean()) <= t * gap.std(ddof=1) / n**0.5
    ]
    if len(close) == len(others):
        return f"{text} That could be luck."
    if len(others) == 1:
        return f"{text} The gap is clear."
    return f"{text} The best is clearly ahead of all others" + (
        f" but {', '.join(close)}." if close else "."
    )


def _text(value: object) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(r"([\\`*_\[\]<>|&])", r"\\\1", " ".join(str(value).split()))
