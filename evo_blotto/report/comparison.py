"""Several runs side by side."""

import numpy as np

from evo_blotto.engine.arrays import Array
from evo_blotto.engine.charts import over_time
from evo_blotto.engine.exhibits import Block, Table
from evo_blotto.report.page import html
from evo_blotto.report.verdict import verdict
from evo_blotto.runs.run import Run
from evo_blotto.runs.setup import settings_of, spell
from evo_blotto.settings import InputError

TITLE = "Runs compared"
#: With many more points, jagged lines hide each other.
MOST_POINTS = 40


def comparison(runs: dict[str, Run]) -> bytes:
    """A page over runs of one game, keyed by their labels. Of two sides, the first is shown."""
    first = next(iter(runs.values()))
    if len(names := {run.game.name for run in runs.values()}) > 1:
        raise InputError(f"runs of different games can't be compared: {', '.join(sorted(names))}")
    lead = "Each line is a single run, so a gap may be luck. To compare methods, use an experiment over many seeds."
    rules = {run.game.describe(): None for run in runs.values()}
    if len(rules) > 1:
        lead += " These runs also differ in their rules, so their scores are not for the same game."

    blocks: list[Block] = [_results(runs), _differences(runs)]
    curves = {column: title for run in runs.values() for column, title in run.game.curves}
    curves |= {f"vs_{name}": f"Champion against “{name}”" for name in list(first.audits[0].scores)[:1]} | {
        "population_exploitability": "Exploitability of the population",
        "mixture_exploitability": "Exploitability of the mixture",
        "diversity": "Diversity",
        "best": "Best fitness",
    }
    for column, title in curves.items():
        lines = {label: run.series(column) for label, run in runs.items()}
        if any(len(values) for _, values in lines.values()):
            exact = column.replace("exploitability", "exact")
            bound = exact != column and not all(run.series(exact)[1].all() for run in runs.values())
            caption = "Relative to each run's own population, so not a ranking." if column == "best" else ""
            caption = "Some values are lower bounds." if bound else caption
            if (step := max(len(values) for _, values in lines.values()) // MOST_POINTS) > 1:
                lines = {label: _averaged(*line, step) for label, line in lines.items()}
                caption += f" Each point is the mean of about {step:,} measurements."
            blocks.append(over_time(title, caption, lines, column.replace("_", " ")))
    blocks.append(
        Table(
            "Verdicts",
            "",
            ["run", "verdict"],
            [[label, " ".join(verdict(run))] for label, run in runs.items()],
        )
    )
    return html(TITLE, [lead], list(rules), blocks)


def _averaged(generations: Array, values: Array, step: int) -> tuple[Array, Array]:
    starts = np.arange(0, max(min(1, len(values)), len(values) - step + 1), step)  # The last point takes the rest.
    counts = np.diff([*starts, len(values)])
    return np.add.reduceat(generations, starts) / counts, np.add.reduceat(values, starts) / counts


def _results(runs: dict[str, Run]) -> Table:
    cells = [
        {"run": label, "generations": f"{run.last.number:,}", "last champion": run.game.show(run.champion, 0)}
        | {f"against {name}": f"{score:+.2f}" for name, score in run.audits[0].scores.items()}
        | {f"exploitability of {name}": str(exploit) for name, exploit in run.audits[0].exploits.items()}
        for label, run in runs.items()
    ]
    columns = list({column: None for row in cells for column in row})
    return Table(
        "Results",
        "Of each run's last generation.",
        columns,
        [[row.get(column, "") for column in columns] for row in cells],
    )


def _differences(runs: dict[str, Run]) -> Table:
    settings = [settings_of(run.setup) for run in runs.values()]
    names = {name: None for each in settings for name in each}
    differing = [name for name in names if any(each.get(name) != settings[0].get(name) for each in settings)]
    rows = [
        [label, "; ".join(f"{name}: {spell(each[name])}" for name in differing if each.get(name) is not None)]
        for label, each in zip(runs, settings)
    ]
    return Table("Settings that differ", "" if differing else "None.", ["run", "settings"], rows)
