"""Several runs side by side."""

import os
import textwrap
from collections.abc import Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import Any
from urllib.parse import quote

from markupsafe import Markup

from evo_blotto.measures.deviation import last_deviation
from evo_blotto.measures.exploitability import last_exploits, value_of_the_game
from evo_blotto.measures.opponents import result_scores, who_is
from evo_blotto.report.drawing.figures import named
from evo_blotto.report.page import Page
from evo_blotto.report.run.best_run import Ranking, Runs, ranking, score_text
from evo_blotto.report.run.summary import circumstances, summaries
from evo_blotto.report.showing import Illustrated, in_a_notebook
from evo_blotto.runs import seals
from evo_blotto.runs.folder import REPORT
from evo_blotto.runs.run import RecordedRun
from evo_blotto.runs.seals import figures_beside, write_figures
from evo_blotto.runs.setup import BEHAVIOUR, settings_of, spell
from evo_blotto.settings import InputError
from evo_blotto.views.blocks import Block, Picture, Table
from evo_blotto.views.charts import MOST_CROWDED, over_time
from evo_blotto.wording import signed

PAGE = "compare.html"
COMPARISON = "comparison"
MOST_COMPARED = 24
CAUTION = "Each of these is a single run. To compare methods, use an experiment over many seeds."
#: These logbook columns hold what a search found. Their cells are empty where none was made.
SEARCHED = ("exploitability", "deviation_gain")
CURVES = {
    "team_score": "The team's score",
    "earns": "What the champion earns",
    "deviation_gain": "Its gain by deviating",
    "population_exploitability": "Exploitability of the population",
    "mixture_exploitability": "Exploitability of the mixture",
    "diversity": "Diversity",
    "best": "Best fitness",
}
#: A table explains each of these terms if a column's heading has it.
TERMS = {
    "game's value": "The game's value is a side's mean payoff if both play their best.",
    "exploitability": "Exploitability is a best reply's gain over the game's value. 0 is optimal.",
    "measured in": "A run that kept no last measurements shows its logbook's latest.",
}


class Comparison(Illustrated):
    """It holds runs of one game by their labels, and names the best."""

    def __init__(self, runs: Runs) -> None:
        games = sorted({run.game.name for run in runs.values()})
        if len(games) > 1:
            raise InputError(f"runs of different games can't be compared: {', '.join(games)}")
        self.runs = runs
        #: Each side of each run has a line in the plots, and a row in the table of results.
        self.sides: dict[str, tuple[RecordedRun, int]] = {}
        for label, run in runs.items():
            run.require("logbook.csv", "champions.csv")
            for side in range(run.sides):
                whose = f", {run.game.view.side_name(side)}" if run.sides > 1 else ""
                self.sides[label + whose] = (run, side)

    @cached_property
    def ranking(self) -> Ranking:
        return ranking(self.runs)

    @property
    def best(self) -> str | None:
        """This is the label of the run that clearly did best, or None."""
        return self.ranking.best

    def save(self, out: str | os.PathLike[str]) -> Path:
        """Write the page and its figures to a folder, or to NAME.html and NAME-figures."""
        path = Path(out)
        if path.suffix.lower() not in (".html", ".htm"):
            path = path / PAGE
        seals.check_replaceable(path, COMPARISON)
        tables = [self._verdicts(path.parent), self._results(), _differences(self.runs)]
        blocks: list[Block] = [*tables, *self.pictures().values()]
        page = Page(blocks)
        content = page.html("Runs compared", [str(self.ranking)], self._about())
        seals.write(path, content, COMPARISON)
        write_figures(figures_beside(path, PAGE), path.name, page.svgs)
        return path

    def pictures(self) -> dict[str, Picture]:
        curves = []
        for column, title in _curve_titles(self.runs).items():
            cells = [cell for run in self.runs.values() for cell in run.logbook.select(column)]
            is_logged = any(cell is not None for cell in cells)
            if is_logged and not any(type(cell) is list for cell in cells):
                curves.append(self._curve(column, title))
        return named(curves)

    def _repr_html_(self) -> str:
        blocks: list[Block] = [self._verdicts(Path()), self._results(), self._main_picture()]
        return in_a_notebook([str(self.ranking)], self._about(), blocks)

    def _about(self) -> list[str]:
        return [*dict.fromkeys(run.game.view.describe() for run in self.runs.values()), CAUTION]

    def _verdicts(self, folder: Path) -> Table:
        """A label links its run's report, as seen from that folder."""
        scores = self.ranking.scores
        rows = []
        for label, run in self.runs.items():
            name = label
            if run.out and (run.out / REPORT).is_file():
                report = Path(os.path.relpath((run.out / REPORT).resolve(), folder.resolve()))
                address = quote(os.fsencode(report.as_posix()))
                name = Markup('<a href="{}">{}</a>').format(address, label)
            sentences = [summary.headline for summary in summaries(run)] + circumstances(run)
            score = [score_text(scores[label])] if scores else []
            rows.append([name, *score, " ".join(sentences)])
        if not scores:
            return Table("Verdicts", "", ["run", "verdict"], rows)
        caption = f"The score is {self.ranking.figure}."
        if not all(score.is_exact for score in scores.values()):
            caption += " After ± comes half the width of its 95% interval."
        return Table("Verdicts", caption, ["run", "score", "verdict"], rows)

    def _results(self) -> Table:
        cells = []
        for label, (run, side) in self.sides.items():
            result = run.game.view.show(run.team_genomes()[run.game.seats.index(side)], side)
            if run.has_mixture:
                result = f"a mixture of {len(run.found(side).mixture.genomes):,}"
            is_measured = run.can_play or run.conclusions or not run.game.replies
            row = {"run": label, "generations": f"{run.last.number:,}", "result": result}
            cells.append(row | (_measured(run, side) if is_measured else _logged(run, side)))
        columns = list(dict.fromkeys(column for row in cells for column in row))
        rows = [[row.get(column, "") for column in columns] for row in cells]
        sentences = ["These are each run's last figures."]
        for column in columns:
            if column.startswith("against ") and run.game.replies:
                sentences.append(who_is(run.game.view, column.removeprefix("against ")))
        sentences += [TERMS[term] for term in TERMS if any(term in each for each in columns)]
        return Table("Results", " ".join(sentences), columns, rows)

    def _curve(self, column: str, title: str) -> Picture:
        lines = {}
        for label, (run, side) in self.sides.items():
            bound = " (at least)" if has_lower_bounds(run, column, side) else ""
            lines[label + bound] = run.up_to_the_end(column, side)
        caption = (
            "Fitness depends on a run's opponents, so it ranks nothing." if column == "best" else ""
        )
        quantity = column.replace("vs_", "payoff against ").replace("_", " ")
        return over_time(title, caption, lines, quantity, most=MOST_CROWDED)


def has_lower_bounds(run: RecordedRun, column: str, side: int = 0, start: float = 0) -> bool:
    """Tell whether a logbook column holds a lower bound, from the generation `start` on."""
    if not column.endswith("exploitability"):
        return column in SEARCHED
    generations, are_exact = run.up_to_the_end(column.replace("exploitability", "exact"), side)
    return not are_exact[generations >= start].all()


def labelled(given: Sequence[Any]) -> dict[str, Any]:
    """Label runs and folders by the keys of a dict, or else by their folders' names."""
    if len(given) == 1 and isinstance(given[0], list | tuple):
        given = given[0]
    labels = []
    if len(given) == 1 and isinstance(given[0], Mapping):
        labels = [str(label) for label in given[0]]
        given = list(given[0].values())
    if not 1 <= len(given) <= MOST_COMPARED:
        raise InputError(f"compare takes from 1 to {MOST_COMPARED} runs, not {len(given)}")
    if not all(isinstance(run, RecordedRun | str | os.PathLike) for run in given):
        raise InputError("compare takes runs and run folders, or one dict of them by label")
    return dict(zip(labels or _names(given), given))


def _names(runs: Sequence[Any]) -> list[str]:
    """Return the folders' names, or their whole paths where two have one name."""
    folders = [run.out if isinstance(run, RecordedRun) else Path(run) for run in runs]
    numbers = [f"run {number}" for number in range(1, len(runs) + 1)]
    names = [folder.resolve().name if folder else n for folder, n in zip(folders, numbers)]
    if len(set(names)) < len(names):
        names = [str(folder or n) for folder, n in zip(folders, numbers)]
    return names


def _curve_titles(runs: Runs) -> dict[str, str]:
    """Return the title of each curve that these runs may have, by its logbook column."""
    titles = {"objective": "The script's objective"}
    for run in runs.values():
        titles.update(run.game.view.curves)
        opponents = [column for column in run.columns if column.startswith("vs_")]
        if opponents:
            name = opponents[0].removeprefix("vs_")
            titles.setdefault(opponents[0], f"Champion against “{name}”")
        titles |= {column: f"Statistics: {column}" for column in run.setup.get("stats", {})}
    return titles | CURVES


def _measured(run: RecordedRun, side: int) -> dict[str, str]:
    row = {f"against {name}": signed(score) for name, score in result_scores(run, side).items()}
    if run.game.measuring and run.sides > 1:
        row["game's value"] = value_of_the_game(run, side).value
    for name, exploit in last_exploits(run, side).items():
        row[f"exploitability of {name}"] = str(exploit)
    if run.concluded("team"):
        row["team's score"] = f"{run.concluded('team')[side]['end']:z.4g}"
    deviation = last_deviation(run, side)
    if deviation:
        row["earns"] = f"{deviation.earns:z.4g}"
    if deviation and deviation.gain is not None:
        gain = deviation.gain
        row["gain by deviating"] = f"at least {gain:z.3g}" if gain else "none found"
    return row


def _logged(run: RecordedRun, side: int) -> dict[str, str]:
    row: dict[str, str] = {}
    for column in run.columns:
        generations, values = run.series(column, side)
        if len(values) and (column.startswith(("vs_", "earns")) or column.endswith(SEARCHED)):
            row.setdefault("measured in", f"generation {generations[-1]:,}")
            bound = "at least " if has_lower_bounds(run, column, side, generations[-1]) else ""
            row[column.replace("vs_", "against ").replace("_", " ")] = f"{bound}{values[-1]:z.3g}"
    return row


def _differences(runs: Runs) -> Table:
    """Each setting has a row, since settings can far outnumber runs."""
    settings = [settings_of(run.setup) for run in runs.values()]
    rows = []
    for name in dict.fromkeys(name for each in settings for name in each):
        values = [each.get(name) for each in settings]
        kinds = [value for place, value in enumerate(values) if values.index(value) == place]
        if len(kinds) == 1:
            continue
        texts = ["" if kind is None else spell(kind).partition(" (hash ")[0] for kind in kinds]
        if name == BEHAVIOUR:
            name = "outcomes of test matches"
            texts = [""] * len(kinds)
        if len(set(texts)) < len(texts):  # They differ in something that only a hash shows.
            texts = [f"{text} (version {n})".strip() for n, text in enumerate(texts, 1)]
        cells = [textwrap.fill(texts[kinds.index(value)], 30) for value in values]
        rows.append([name.replace("_", " "), *cells])
    columns = ["setting", *(textwrap.fill(label, 30) for label in runs)]
    return Table("Settings that differ", "" if rows else "None does.", columns, rows, True)
