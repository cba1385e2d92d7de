"""Several runs side by side."""

from collections.abc import Iterable

import numpy as np

from evo_blotto.measures.audit import mixture_scores
from evo_blotto.numerics.arrays import Array
from evo_blotto.report.page import html
from evo_blotto.report.verdict import verdict
from evo_blotto.runs.run import Run
from evo_blotto.runs.setup import settings_of, spell
from evo_blotto.settings import InputError
from evo_blotto.views.blocks import Block, Picture, Table
from evo_blotto.views.charts import over_time
from evo_blotto.wording import listing, signed

TITLE = "Runs compared"
#: With many more points, jagged lines hide each other.
MOST_POINTS = 40


#: A run and one of its sides, by the label of its lines and rows.
Sides = dict[str, tuple[Run, int]]


def comparison(runs: dict[str, Run]) -> bytes:
    """A page over runs of one game, keyed by their labels."""
    games = sorted({run.game.name for run in runs.values()})
    if len(games) > 1:
        raise InputError(f"runs of different games can't be compared: {', '.join(games)}")
    lead = (
        "Each line is a single run, so a gap may be luck. "
        "To compare methods, use an experiment over many seeds."
    )
    rules = _distinct(run.game.view.describe() for run in runs.values())
    if len(rules) > 1:
        lead += " These runs also differ in their rules, so their scores are not for the same game."

    sides = _sides(runs)
    titles = _curve_titles(runs)
    blocks: list[Block] = [_results(sides), _differences(runs)]
    for column, title in titles.items():
        cells = [cell for run in runs.values() for cell in run.logbook.select(column)]
        if any(cell is not None for cell in cells) and not any(type(c) is list for c in cells):
            blocks.append(_curve(sides, column, title))
    verdicts = [[label, " ".join(verdict(run, side))] for label, (run, side) in sides.items()]
    blocks.append(Table("Verdicts", "", ["run", "verdict"], verdicts))
    return html(TITLE, [lead], rules, blocks)


def _distinct(names: Iterable[str]) -> list[str]:
    """Each name once, in the order in which they first come."""
    return list(dict.fromkeys(names))


def _sides(runs: dict[str, Run]) -> Sides:
    sides: Sides = {}
    for label, run in runs.items():
        run.require("logbook.csv", "champions.csv")
        for side in range(run.game.sides):
            whose = f", {run.game.view.side_name(side)}" if run.game.sides > 1 else ""
            sides[label + whose] = (run, side)
    return sides


def _curve_titles(runs: dict[str, Run]) -> dict[str, str]:
    """By logbook column, the title of each curve that these runs may have."""
    titles: dict[str, str] = {}
    for run in runs.values():
        titles.update(run.game.view.curves)
    for run in runs.values():
        opponents = [column for column in run.columns if column.startswith("vs_")]
        if opponents:
            name = opponents[0].removeprefix("vs_")
            titles.setdefault(opponents[0], f"Champion against “{name}”")
        titles |= {column: f"Statistics: {column}" for column in run.setup.get("stats", {})}
    return titles | {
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
    lines = {}
    smoothed = []
    for label, (run, side) in sides.items():
        generations, values = run.up_to_the_end(column, side)
        step = len(values) // MOST_POINTS
        if step > 1:
            generations, values = _averaged(generations, values, step)
            smoothed.append(f"{step:,} for {label}")
        lines[label] = generations, values
    if smoothed:
        sentences.append(f"A point is the mean of several measurements: about {listing(smoothed)}.")
    return over_time(title, " ".join(sentences), lines, column.replace("_", " "))


def _averaged(generations: Array, values: Array, step: int) -> tuple[Array, Array]:
    starts = np.arange(0, len(values) - step + 1, step)  # The last point takes the rest.
    counts = np.diff([*starts, len(values)])
    mean_generations = np.add.reduceat(generations, starts) / counts
    mean_values = np.add.reduceat(values, starts) / counts
    return mean_generations, mean_values


def _results(sides: Sides) -> Table:
    cells = []
    for label, (run, side) in sides.items():
        champion = run.game.view.show(run.last_champion(side).strategy, side)
        if run.has_mixture:
            champion = f"a mixture of {len(run.found(side).mixture.genomes):,}"
        row = {"run": label, "generations": f"{run.last.number:,}", "result": champion}
        cells.append(row | (_measured(run, side) if run.can_play else _logged(run, side)))
    columns = _distinct(column for row in cells for column in row)
    rows = [[row.get(column, "") for column in columns] for row in cells]
    caption = "Of each run's last generation."
    if "measured in" in columns:
        caption = (
            "Where the rules are a script's, the figures are the last in the logbook, "
            "and the payoffs are the champion's."
        )
    return Table("Results", caption, columns, rows)


def _measured(run: Run, side: int) -> dict[str, str]:
    audit = run.audits[side]
    scores = mixture_scores(run.found(side), side) if run.has_mixture else audit.scores
    row = {f"against {name}": signed(score) for name, score in scores.items()}
    for name, exploit in audit.exploits.items():
        row[f"exploitability of {name}"] = str(exploit)
    return row


def _logged(run: Run, side: int) -> dict[str, str]:
    logged = run.last_measured(side)
    row = {"measured in": f"generation {logged['generation']:,}"}
    for column, value in logged.items():
        if column.startswith("vs_"):
            row[f"against {column.removeprefix('vs_')}"] = signed(value, ".3g")
        elif column.endswith("exploitability"):
            whose = column.removesuffix("exploitability").rstrip("_") or "champion"
            bound = "" if logged[column.replace("exploitability", "exact")] else "at least "
            row[f"exploitability of {whose}"] = f"{bound}{value:z.3g}"
        elif column == "earns":
            row["earns"] = f"{value:z.4g}"
        elif column == "deviation_gain":
            row["gain by deviating"] = f"at least {value:z.4g}"
    return row


def _differences(runs: dict[str, Run]) -> Table:
    settings = [settings_of(run.setup) for run in runs.values()]
    differing = []
    for name in _distinct(name for each in settings for name in each):
        if any(each.get(name) != settings[0].get(name) for each in settings):
            differing.append(name)
    rows = []
    for label, each in zip(runs, settings):
        parts = [f"{name}: {spell(each[name])}" for name in differing if each.get(name) is not None]
        rows.append([label, "; ".join(parts)])
    return Table("Settings that differ", "" if differing else "None.", ["run", "settings"], rows)
