"""An experiment's write-up: Markdown with figures, and its numbers as CSV."""

import base64
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from evo_blotto.ratings.significance import interval
from evo_blotto.report.drawing.figures import named, png, svg
from evo_blotto.report.showing import Illustrated
from evo_blotto.report.study import figures as study_figures
from evo_blotto.report.study.figures import Axis
from evo_blotto.report.study.scores import Measure, Results, Scores, as_text, late, with_interval
from evo_blotto.report.study.tables import (
    PAIR_COLUMNS,
    RUN_COLUMNS,
    Row,
    RunTable,
    as_csv,
    as_markdown,
    pairs_as_markdown,
)
from evo_blotto.runs import seals
from evo_blotto.runs.figure_files import FIGURES, write_figures
from evo_blotto.settings import InputError
from evo_blotto.views.blocks import Picture

__all__ = ["Measure", "Results", "Study", "WriteUp", "interval", "late", "with_interval"]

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
    "[pairs.csv](pairs.csv) has every pair for every measure."
)


class Study:
    """Collects text, tables and figures, and writes them as README.md in a folder."""

    def __init__(self, folder: Path, title: str, introduction: str) -> None:
        self.folder = folder
        self.opening = [f"# {title}", introduction]
        #: The answer's sentences, and whether the data bear them all out.
        self.sentences: list[str] = []
        self.is_borne_out = True
        self.findings: list[str] = []
        #: Worked out from each comparison, for where there is no answer.
        self.rankings: list[str] = []
        #: Markdown, and figures by their place in `pictures`. The main ones follow the answer.
        self.parts: list[str | int] = []
        self.main_figures: list[str | int] = []
        self.pictures: list[tuple[str, Picture]] = []
        self.run_table = RunTable()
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
        self.findings.append(_bullet(subject, finding))

    def say(self, *paragraphs: str) -> None:
        """Add paragraphs of Markdown.

        Args:
            *paragraphs: One that starts with "## " is a heading.
        """
        self.parts += map(str, paragraphs)

    def table(self, columns: Sequence[object], rows: Iterable[Sequence[object]]) -> None:
        """Add a table, whose cells are shown as plain text.

        Args:
            columns: The headings.
            rows: The cells of each row.
        """
        self.say(as_markdown(columns, rows))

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

    def score(self, results: Results, measures: Sequence[Measure], topic: str = "") -> list[Scores]:
        """Measure every run, for the CSV files and the table of pairs, and show nothing else.

        Args:
            results: The runs by label, as `run` returns them.
            measures: What to measure. The scores of each are returned.
            topic: It tells these rows from those of other comparisons.
        """
        all_scores = [Scores(results, measure) for measure in measures]
        for scores in all_scores:
            self.run_table.add(scores, topic)
            self.scored.append((topic, scores))
            if scores.measure.better:
                self.rankings.append(_bullet(_subject(topic, scores), scores.finding()))
        return all_scores

    def compare(
        self,
        results: Results,
        measures: Sequence[Measure],
        variant: str = "variant",
        topic: str = "",
    ) -> list[Scores]:
        """A table and a plot of every measure for every variant.

        Args:
            results: The runs by label, as `run` returns them.
            measures: What to compare. The scores of each are returned.
            variant: The heading of the column of labels.
            topic: The heading of the section.
        """
        if not measures:
            raise InputError("a comparison needs at least one measure")
        all_scores = self.score(results, measures, topic)
        rows = [[label, *(scores.text(label) for scores in all_scores)] for label in results]
        self.say(_heading(topic))
        self.table([variant, *(each.name for each in measures)], rows)
        panels = {study_figures.heading(scores): scores for scores in all_scores}
        self.figure(study_figures.dots(topic or "Results", panels, variant))
        return all_scores

    def compare_on_grid(
        self, results: Results, measures: Sequence[Measure], down: Axis, across: Axis, topic: str
    ) -> list[Scores]:
        """A heat map and a table for each measure. The variants are the squares, row by row."""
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

    def write(self) -> Path:
        return self.write_up().save()

    def write_up(self) -> "WriteUp":
        names = named([picture._replace(title=name) for name, picture in self.pictures])
        pictures = {name: picture for name, (_, picture) in zip(names, self.pictures)}
        figures = [
            f"![{as_text(picture.title)}]({FIGURES}/{name}.svg)\n\n{picture.caption}".strip()
            for name, picture in pictures.items()
        ]
        parts = [*self.opening, *self._summary(), *self.parts, *self._pair_tables()]
        paragraphs = [figures[part] if isinstance(part, int) else part for part in parts]
        pairs = [
            {"topic": topic, "measure": scores.measure.name} | pair._asdict()
            for topic, scores in self.scored
            for pair in scores.pairs
        ]
        markdown = "\n\n".join(filter(None, paragraphs)) + "\n"
        return WriteUp(self.folder, markdown, pictures, self.run_table.rows, pairs)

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
        judged = [(topic, scores) for topic, scores in compared if scores.measure.better]
        for topic, scores in judged or compared:
            if len(scores.pairs) <= MOST_PAIRS:
                parts += [f"### {as_text(_subject(topic, scores))}", pairs_as_markdown(scores)]
        return parts


class WriteUp(Illustrated):
    """A finished experiment. `results` and `pairs` are the rows of its two CSV files."""

    def __init__(
        self,
        folder: Path,
        markdown: str,
        pictures: dict[str, Picture],
        results: list[Row],
        pairs: list[Row],
    ) -> None:
        self.path = folder / PAGE
        self.markdown = markdown
        self._pictures = pictures
        self.results = results
        self.pairs = pairs

    def pictures(self) -> dict[str, Picture]:
        """In the order of the page, so that the main one comes first."""
        in_order = sorted(self._pictures, key=lambda name: self.markdown.find(f"/{name}.svg)"))
        return {name: self._pictures[name] for name in in_order}

    def save(self) -> Path:
        folder = self.path.parent
        check_place(folder)
        svgs = {name: svg(picture) for name, picture in self._pictures.items()}
        seals.write(folder / RESULTS, as_csv(RUN_COLUMNS, self.results), EXPERIMENT)
        seals.write(folder / PAIRS, as_csv(PAIR_COLUMNS, self.pairs), EXPERIMENT)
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
        """For a notebook, which keeps the figures in itself. Not every one shows an SVG there."""

        def address(name: str) -> str:
            return "data:image/png;base64," + base64.b64encode(png(self._pictures[name])).decode()

        text = self._with_figures(address).partition("\n## All pairs\n")[0]
        return re.sub(r"\[(\w+\.csv)]\(\1\)", r"`\1`", text) + f"\n\nSaved as {as_text(self.path)}."


def check_place(folder: Path) -> None:
    """Refuse a folder in which a write-up would replace a file that isn't ours."""
    for name in (PAGE, RESULTS, PAIRS):
        seals.check_replaceable(folder / name, EXPERIMENT)


def _subject(topic: str, scores: Scores) -> str:
    return f"{scores.measure.name}, {topic}" if topic else scores.measure.name


def _heading(topic: str) -> str:
    return f"## {as_text(topic[:1].upper() + topic[1:]) or 'Results'}"


def _bullet(subject: str, finding: Any) -> str:
    return f"- **{as_text(subject)}**: {finding}"
