"""An experiment's write-up: Markdown with figures, and its numbers as CSV."""

import base64
import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evo_blotto.report.drawing.figures import Drawing, named
from evo_blotto.report.showing import Illustrated
from evo_blotto.report.study import figures as study_figures
from evo_blotto.report.study import tables
from evo_blotto.report.study.figures import Axis
from evo_blotto.report.study.master_tournament import master_curves
from evo_blotto.report.study.scores import Metric, Results, Scores, are_repeats, as_text
from evo_blotto.runs import seals
from evo_blotto.runs.seals import FIGURES, write_figures
from evo_blotto.settings import InputError
from evo_blotto.views.blocks import Picture

PAGE = "README.md"
RESULTS = "results.csv"
PAIRS = "pairs.csv"
EXPERIMENT = "experiment"
#: A longer table of pairs, which takes more than ten variants, is only in pairs.csv.
MOST_PAIRS = 45
NO_ANSWER = (
    "These runs don't bear out the answer that the script has ready, so it is left out. "
    "The findings below come from these runs alone."
)
ABOUT_PAIRS = (
    "A difference is the first variant less the second, seed by seed. The effect size is that "
    "difference in standard deviations (Cohen's d). The p-value is a paired t-test's, corrected by "
    "Holm's method for the pairs in its table, and a difference is *clear* if that is under 0.05. "
    "[pairs.csv](pairs.csv) has every pair for every metric."
)
ABOUT_BOUNDS = (
    "“At least” marks a lower bound, which is what a search found. The true value may be far "
    "higher, so a gap between bounds doesn't show which true value is the lower."
)
ABOUT_MASTERS = (
    "The champions of up to ten generations of each run meet those of all the other runs, "
    "and earning more is better."
)


class Study:
    """It collects text, tables and figures, and writes them as README.md in a folder."""

    def __init__(self, folder: Path, title: str, introduction: str) -> None:
        self.folder = folder
        self.opening = [f"# {title}", introduction]
        #: The answer is printed only if the data bear all its sentences out.
        self.sentences: list[str] = []
        self.is_borne_out = True
        self.findings: list[str] = []
        #: These findings are worked out from each comparison, and stand in for an answer.
        self.rankings: list[str] = []
        #: A part is Markdown, or a place in `pictures`. The main figures follow the answer.
        self.parts: list[str | int] = []
        self.main_figures: list[str | int] = []
        self.pictures: list[tuple[str, Picture]] = []
        self.run_table = tables.RunTable()
        self.scored: list[tuple[str, Scores]] = []

    def answer(self, text: str, given: bool = True) -> None:
        """Answer the experiment's question. It is printed only if every `given` is true.

        Args:
            text: The answer or a part of it, in Markdown.
            given: Whether the runs bear it out.
        """
        self.sentences.append(text)
        self.is_borne_out = self.is_borne_out and bool(given)

    def found(self, subject: str, finding: str) -> None:
        """Add to the list of findings, near the top.

        Args:
            subject: The words in bold that open the item.
            finding: The rest, in Markdown.
        """
        if _bullet(subject, finding) not in self.findings:
            self.findings.append(_bullet(subject, finding))

    def say(self, *paragraphs: str) -> None:
        """Add paragraphs of Markdown.

        Args:
            *paragraphs: One that starts with "## " is a heading.
        """
        self.parts += map(str, paragraphs)

    def table(self, columns: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
        """Add a table, whose cells are shown as plain text."""
        self.say(tables.as_markdown(columns, rows))

    def figure(self, picture: Picture, name: str = "", main: bool = False) -> None:
        """Add a figure of your own.

        Args:
            picture: A `Picture(title, caption, draw)`.
            name: Its file is named after this, or else after its title.
            main: Whether it follows the answer, at the top.
        """
        if not isinstance(picture, Picture):
            raise InputError(
                "figure needs a Picture(title, caption, draw), whose draw is given an empty "
                f"matplotlib figure, and not a {type(picture).__name__}"
            )
        place = self.main_figures if main else self.parts
        place.append(len(self.pictures))
        self.pictures.append((name or picture.title, picture))

    def score(self, results: Results, measures: Sequence[Metric], topic: str = "") -> list[Scores]:
        """Measure every run, for the CSV files and the table of pairs, and show nothing else.

        Args:
            results: The runs by label, as `run` returns them.
            measures: What to measure. The scores of each are returned.
            topic: It tells these rows from those of other comparisons.
        """
        all_scores = [Scores(results, metric) for metric in measures]
        if self.note_repeats(results, topic):
            self.is_borne_out = False
        for scores in all_scores:
            self.run_table.add(scores, topic)
            self.scored.append((topic, scores))
            if scores.bound():
                self.found("Lower bounds", ABOUT_BOUNDS)
            if scores.metric.better:
                self.rankings.append(_bullet(_subject(topic, scores), scores.finding()))
        return all_scores

    def note_repeats(self, results: Results, topic: str) -> bool:
        """Add a finding for each variant that has identical runs, and tell whether any has."""
        repeats = {label: are_repeats(runs).sum() for label, runs in results.items()}
        for label in filter(repeats.get, results):
            self.found(
                ", ".join(filter(None, ["Identical runs", topic, label])),
                f"{repeats[label]} of {len(results[label])} came out identical to an earlier "
                "seed's. They are not independent, so means, intervals and tests leave them out.",
            )
        return any(repeats.values())

    def compare(
        self,
        results: Results,
        measures: Sequence[Metric],
        variant: str = "variant",
        topic: str = "",
    ) -> list[Scores]:
        """Add a table and a plot of every metric for every variant.

        Args:
            results: The runs by label, as `run` returns them.
            measures: What to compare. The scores of each are returned.
            variant: The heading of the column of labels.
            topic: The heading of the section.
        """
        if not measures:
            raise InputError("a comparison needs at least one metric")
        all_scores = self.score(results, measures, topic)
        rows = [[label, *(scores.text(label) for scores in all_scores)] for label in results]
        self.say(_heading(topic))
        self.table([variant, *(each.name for each in measures)], rows)
        panels = {study_figures.heading(scores): scores for scores in all_scores}
        self.figure(study_figures.dots(topic or "Results", panels, variant))
        return all_scores

    def compare_on_grid(
        self, results: Results, measures: Sequence[Metric], down: Axis, across: Axis, topic: str
    ) -> list[Scores]:
        """Add a heat map and a table for each metric. The variants are the squares, row by row."""
        all_scores = self.score(results, measures, topic)
        for scores in all_scores:
            title = _subject(topic, scores)
            self.say(_heading(title))
            self.figure(study_figures.heat_map(title, scores, down, across))
            cells = iter(map(scores.text, results))
            rows = [[value, *(next(cells) for _ in across.values)] for value in down.values]
            self.table([down.name, *(f"{across.name} {value}" for value in across.values)], rows)
        return all_scores

    def curves(self, results: Results, column: str, title: str, main: bool = False) -> None:
        """Plot a column over the generations, or over the matches played if the runs had a budget.

        Args:
            results: The runs by label, as `run` returns them.
            column: The logbook's column.
            title: The plot's title.
            main: Whether it follows the answer, at the top.
        """
        self.figure(study_figures.curves(results, column, title), main=main)

    def master_tournament(
        self, results: Results, topic: str = "", side: int = 0, main: bool = False
    ) -> Scores:
        """Play the champions of ten generations of every run against those of all the other runs.

        It plots each variant's mean payoff over time, and returns the last champions' scores.

        Args:
            results: The runs by label, as `run` returns them.
            topic: It tells these rows and this plot from those of other comparisons.
            side: The side whose champions are scored, counted from 0.
            main: Whether the plot follows the answer, at the top.
        """
        curves = master_curves(results, side)
        last = {
            id(run): payoffs[-1]
            for label in results
            for run, (_, payoffs) in zip(results[label], curves[label])
        }
        name = "Master tournament"
        run = next(iter(results.values()))[0]
        if run.sides > 1:
            name += f", {run.game.view.side_name(side)}"
        (scores,) = self.score(results, [Metric(name, lambda run: last[id(run)], +1)], topic)
        picture = study_figures.mean_curves(results, curves, _subject(topic, scores), "Payoff")
        caption = f"{ABOUT_MASTERS} {picture.caption}"
        if any(runs[0].has_mixture for runs in results.values()):
            caption += " Where the result is a mixture, a champion is only its latest challenger."
        self.figure(picture._replace(caption=caption), main=main)
        return scores

    def write_up(self) -> "WriteUp":
        names = named([picture._replace(title=name) for name, picture in self.pictures])
        pictures = {name: picture for name, (_, picture) in zip(names, self.pictures)}
        figures = [
            f"![{as_text(picture.title)}]({FIGURES}/{name}.svg)\n\n{picture.caption}".strip()
            for name, picture in pictures.items()
        ]
        parts = [*self.opening, *self._summary(), *self.parts, *self._pair_tables()]
        paragraphs = [figures[part] if isinstance(part, int) else part for part in parts]
        pairs = [row for topic, scores in self.scored for row in tables.pair_rows(scores, topic)]
        markdown = "\n\n".join(filter(None, paragraphs)) + "\n"
        return WriteUp(self.folder / PAGE, markdown, pictures, self.run_table.rows, pairs)

    def _summary(self) -> list[str | int]:
        has_answer = bool(self.sentences) and self.is_borne_out
        parts: list[str | int] = []
        if self.sentences:
            parts += ["## Answer", " ".join(self.sentences) if has_answer else NO_ANSWER]
        parts += self.main_figures
        findings = self.findings if has_answer else self.findings + self.rankings
        if findings:
            parts += ["## Findings", "\n".join(findings)]
        return parts

    def _pair_tables(self) -> list[str]:
        compared = [(topic, scores) for topic, scores in self.scored if scores.pairs]
        if not compared:
            return []
        parts = ["## All pairs", ABOUT_PAIRS]
        judged = [(topic, scores) for topic, scores in compared if scores.metric.better]
        for topic, scores in judged or compared:
            if len(scores.pairs) <= MOST_PAIRS:
                parts += [
                    f"### {as_text(_subject(topic, scores))}",
                    tables.pairs_as_markdown(scores),
                ]
        return parts


@dataclass(repr=False, eq=False)
class WriteUp(Illustrated):
    """It is a finished experiment. `results` and `pairs` are the rows of its two CSV files."""

    path: Path
    markdown: str
    _pictures: dict[str, Picture]
    results: list[tables.Row]
    pairs: list[tables.Row]

    def pictures(self) -> dict[str, Picture]:
        """Return them in the order of the page, so that the main one comes first."""
        in_order = sorted(self._pictures, key=lambda name: self.markdown.find(f"/{name}.svg)"))
        return {name: self._pictures[name] for name in in_order}

    def save(self) -> Path:
        folder = self.path.parent
        check_place(folder)
        svgs = {name: Drawing(picture).svg() for name, picture in self._pictures.items()}
        seals.write(folder / RESULTS, tables.as_csv(tables.RUN_COLUMNS, self.results), EXPERIMENT)
        seals.write(folder / PAIRS, tables.as_csv(tables.PAIR_COLUMNS, self.pairs), EXPERIMENT)
        files = write_figures(folder / FIGURES, PAGE, svgs)

        def address(name: str) -> str:
            """A figure that the user has edited is kept, and the new one then has a number."""
            return f"{FIGURES}/{files[name].stem if name in files else name}.svg"

        page = self._with_figures(address) + "\n"
        seals.write(self.path, page.encode(errors="replace"), EXPERIMENT)
        return self.path

    def _with_figures(self, address: Callable[[str], str]) -> str:
        def link(match: re.Match[str]) -> str:
            return f"]({address(match[1])})" if match[1] in self._pictures else match[0]

        return re.sub(rf"]\({FIGURES}/([^)]+)\.svg\)", link, self.markdown)

    def __repr__(self) -> str:
        return f"<The write-up in {self.path}>"

    def _repr_markdown_(self) -> str:
        """A notebook keeps the figures in itself, and not every one shows an SVG there."""

        def address(name: str) -> str:
            png = Drawing(self._pictures[name]).png()
            return "data:image/png;base64," + base64.b64encode(png).decode()

        text = self._with_figures(address).partition("\n## All pairs\n")[0]
        return re.sub(r"\[(\w+\.csv)]\(\1\)", r"`\1`", text) + f"\n\nSaved as {as_text(self.path)}."


def check_place(folder: Path) -> None:
    """Refuse a folder in which a write-up would replace a file that isn't ours."""
    for name in (PAGE, RESULTS, PAIRS):
        seals.check_replaceable(folder / name, EXPERIMENT)


def _subject(topic: str, scores: Scores) -> str:
    return f"{scores.metric.name}, {topic}" if topic else scores.metric.name


def _heading(topic: str) -> str:
    return f"## {as_text(topic[:1].upper() + topic[1:]) or 'Results'}"


def _bullet(subject: str, finding: Any) -> str:
    return f"- **{as_text(subject)}**: {finding}"
