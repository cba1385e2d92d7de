"""Several runs side by side."""

from collections.abc import Iterable, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from evo_blotto.measures.deviation import last_deviation
from evo_blotto.measures.exploitability import last_exploits, value_of_the_game
from evo_blotto.measures.opponents import result_scores, who_is
from evo_blotto.report.drawing.figures import named
from evo_blotto.report.page import page_and_figures
from evo_blotto.report.run.best_run import best_run
from evo_blotto.report.run.summary import circumstances, summaries
from evo_blotto.report.showing import Illustrated, in_a_notebook
from evo_blotto.runs import seals
from evo_blotto.runs.figure_files import figures_beside, write_figures
from evo_blotto.runs.run import RecordedRun
from evo_blotto.runs.setup import settings_of, spell
from evo_blotto.settings import InputError
from evo_blotto.views.blocks import Block, Picture, Table
from evo_blotto.views.charts import MOST_CROWDED, over_time
from evo_blotto.wording import signed

TITLE = "Runs compared"
PAGE = "compare.html"
COMPARISON = "comparison"
MOST_COMPARED = 24


#: A run and one of its sides, by the label of its lines and rows.
Sides = dict[str, tuple[RecordedRun, int]]


class Comparison(Illustrated):
    """Runs of one game, keyed by their labels."""

    def __init__(self, runs: dict[str, RecordedRun]) -> None:
        games = sorted({run.game.name for run in runs.values()})
        if len(games) > 1:
            raise InputError(f"runs of different games can't be compared: {', '.join(games)}")
        self.runs = runs
        self.sides = _sides(runs)

    def save(self, out: str | PathLike[str]) -> Path:
        """Write the page and its figures to a folder, or to NAME.html and NAME-figures."""
        path = Path(out)
        if path.suffix.lower() not in (".html", ".htm"):
            path = path / PAGE
        seals.check_replaceable(path, COMPARISON)
        page, svgs = page_and_figures(TITLE, self._lead(), self._rules(), self._blocks())
        seals.write(path, page, COMPARISON)
        write_figures(figures_of(path), path.name, svgs)
        return path

    def pictures(self) -> dict[str, Picture]:
        return named(self._curves())

    def _repr_html_(self) -> str:
        blocks: list[Block] = [self._verdicts(), _results(self.sides), self._main_picture()]
        return in_a_notebook(self._lead(), self._rules(), blocks)

    def _rules(self) -> list[str]:
        return _distinct(run.game.view.describe() for run in self.runs.values())

    def _lead(self) -> list[str]:
        run = next(iter(self.runs.values()))
        if len(self.runs) == 1 or len(self._rules()) > 1 or not _are_of_one_game(self.runs):
            return [self._caution()]
        if run.sides == 1 or run.game.cooperative:
            return [f"{best_run(self.runs, 0)} {self._caution()}"]
        by_side = [
            f"The {run.game.view.side_name(side)}. {best_run(self.runs, side)}"
            for side in range(run.sides)
        ]
        return [*by_side, self._caution()]

    def _caution(self) -> str:
        text = (
            "Each line is a single run, so a gap may be luck. "
            "To compare methods, use an experiment over many seeds."
        )
        if len(self._rules()) > 1:
            text += " These runs also differ in their rules, so their scores are not for one game."
        return text

    def _blocks(self) -> list[Block]:
        return [self._verdicts(), _results(self.sides), _differences(self.runs), *self._curves()]

    def _verdicts(self) -> Table:
        rows = []
        for label, run in self.runs.items():
            headlines = [summary.headline for summary in summaries(run)]
            rows.append([label, " ".join([*headlines, *circumstances(run)])])
        return Table("Verdicts", "", ["run", "verdict"], rows)

    def _curves(self) -> list[Picture]:
        curves = []
        for column, title in _curve_titles(self.runs).items():
            cells = [cell for run in self.runs.values() for cell in run.logbook.select(column)]
            is_logged = any(cell is not None for cell in cells)
            if is_logged and not any(type(cell) is list for cell in cells):
                curves.append(_curve(self.sides, column, title))
        return curves


def _are_of_one_game(runs: dict[str, RecordedRun]) -> bool:
    """Users' games can have one description, and yet other rules."""
    first, *others = runs.values()
    behaviour = first.setup.get("behaviour")
    return all(
        run.setup.get("behaviour") == behaviour and run.sides == first.sides for run in others
    )


def labelled(given: Sequence[Any]) -> dict[str, Any]:
    """Runs and folders by their labels: the keys of a dict, or else their folders' names."""
    if len(given) == 1 and isinstance(given[0], list | tuple):
        given = given[0]
    if len(given) == 1 and isinstance(given[0], Mapping):
        labels = [str(label) for label in given[0]]
        given = list(given[0].values())
    else:
        labels = []
    if not 1 <= len(given) <= MOST_COMPARED:
        raise InputError(f"compare takes from 1 to {MOST_COMPARED} runs, not {len(given)}")
    if not all(isinstance(run, RecordedRun | str | PathLike) for run in given):
        raise InputError("compare takes runs and run folders, or one dict of them by label")
    return dict(zip(labels or _names(given), given))


def _names(runs: Sequence[Any]) -> list[str]:
    """The folders' names, or their whole paths where two have one name."""
    folders = [run.out if isinstance(run, RecordedRun) else Path(run) for run in runs]
    numbers = [f"run {number}" for number in range(1, len(runs) + 1)]
    names = [folder.resolve().name if folder else n for folder, n in zip(folders, numbers)]
    if len(set(names)) < len(names):
        names = [str(folder or n) for folder, n in zip(folders, numbers)]
    return names


def figures_of(page: Path) -> Path:
    """The folder for a comparison's figures."""
    return figures_beside(page, PAGE)


def _distinct(names: Iterable[str]) -> list[str]:
    """Each name once, in the order in which they first come."""
    return list(dict.fromkeys(names))


def _sides(runs: dict[str, RecordedRun]) -> Sides:
    sides: Sides = {}
    for label, run in runs.items():
        run.require("logbook.csv", "champions.csv")
        for side in range(run.game.sides):
            whose = f", {run.game.view.side_name(side)}" if run.game.sides > 1 else ""
            sides[label + whose] = (run, side)
    return sides


def _curve_titles(runs: dict[str, RecordedRun]) -> dict[str, str]:
    """By logbook column, the title of each curve that these runs may have."""
    titles = {"objective": "The script's objective"}
    for run in runs.values():
        titles.update(run.game.view.curves)
    for run in runs.values():
        opponents = [column for column in run.columns if column.startswith("vs_")]
        if opponents:
            name = opponents[0].removeprefix("vs_")
            titles.setdefault(opponents[0], f"Champion against “{name}”")
        titles |= {column: f"Statistics: {column}" for column in run.setup.get("stats", {})}
    return titles | {
        "team_score": "The team's score",
        "earns": "What the champion earns",
        "deviation_gain": "Its gain by deviating, at least",
        "population_exploitability": "Exploitability of the population",
        "mixture_exploitability": "Exploitability of the mixture",
        "diversity": "Diversity",
        "best": "Best fitness",
    }


def _curve(sides: Sides, column: str, title: str) -> Picture:
    sentences = []
    if column == "best":
        sentences.append("Fitness depends on whom each run plays against, so this is no ranking.")
    if column.endswith("exploitability"):
        exact = column.replace("exploitability", "exact")
        if not all(run.up_to_the_end(exact, side)[1].all() for run, side in sides.values()):
            sentences.append("Some values are lower bounds.")
    lines = {label: run.up_to_the_end(column, side) for label, (run, side) in sides.items()}
    label = column.replace("vs_", "payoff against ").replace("_", " ")
    return over_time(title, " ".join(sentences), lines, label, most=MOST_CROWDED)


def _results(sides: Sides) -> Table:
    cells = []
    for label, (run, side) in sides.items():
        champion = run.game.view.show(run.team_genomes()[run.game.seats.index(side)], side)
        if run.has_mixture:
            champion = f"a mixture of {len(run.found(side).mixture.genomes):,}"
        is_measured = run.can_play or run.conclusions or not run.game.comparing
        row = {"run": label, "generations": f"{run.last.number:,}", "result": champion}
        cells.append(row | (_measured(run, side) if is_measured else _logged(run, side)))
    columns = _distinct(column for row in cells for column in row)
    rows = [[row.get(column, "") for column in columns] for row in cells]
    caption = "Of each run's last generation."
    if "measured in" in columns:
        caption = (
            "Where the rules are a script's, the figures are the last in the logbook, "
            "and the payoffs are the champion's."
        )
    return Table("Results", " ".join([caption, *_terms(sides, columns)]), columns, rows)


def _terms(sides: Sides, columns: list[str]) -> list[str]:
    """Sentences that explain the columns."""
    run, _ = next(iter(sides.values()))
    sentences = []
    for column in columns:
        opponent = column.removeprefix("against ")
        if opponent != column and (run.game.measuring or run.game.general_sum):
            sentences.append(who_is(run.game.view, opponent))
    if "game's value" in columns:
        sentences.append("The game's value is a side's mean payoff if both play their best.")
    if any(column.startswith("exploitability") for column in columns):
        sentences.append(
            "Exploitability is what the best reply earns beyond the game's value, and 0 is optimal."
        )
    return sentences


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
        row["gain by deviating"] = _bound(deviation.gain)
    return row


def _bound(value: float) -> str:
    return f"at least {value:z.3g}" if value else "none found"


def _logged(run: RecordedRun, side: int) -> dict[str, str]:
    rows = run.logbook[side :: run.sides]
    logged = next(row for row in reversed(rows) if row.keys() >= rows[0].keys() - {"diversity"})
    row = {"measured in": f"generation {logged['generation']:,}"}
    for column, value in logged.items():
        if column.startswith("vs_"):
            row[f"against {column.removeprefix('vs_')}"] = signed(value, ".3g")
        elif column.endswith("exploitability"):
            whose = column.removesuffix("exploitability").rstrip("_") or "champion"
            is_exact = logged[column.replace("exploitability", "exact")]
            row[f"exploitability of {whose}"] = f"{value:z.3g}" if is_exact else _bound(value)
        elif column == "earns":
            row["earns"] = f"{value:z.4g}"
        elif column == "deviation_gain":
            row["gain by deviating"] = _bound(value)
    return row


def _differences(runs: dict[str, RecordedRun]) -> Table:
    settings = [settings_of(run.setup) for run in runs.values()]
    differing = []
    for name in _distinct(name for each in settings for name in each):
        if any(each.get(name) != settings[0].get(name) for each in settings):
            differing.append(name)
    rows = []
    for label, each in zip(runs, settings):
        cells = ["" if each.get(name) is None else spell(each[name]) for name in differing]
        rows.append([label, *cells])
    columns = ["run", *(name.replace("_", " ") for name in differing)]
    return Table("Settings that differ", "" if differing else "None.", columns, rows)
