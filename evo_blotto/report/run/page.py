"""The report of one run."""

import re
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np

from evo_blotto.core.simulation import Simulation
from evo_blotto.report.drawing.figures import Drawing
from evo_blotto.report.page import Page
from evo_blotto.report.run import plots
from evo_blotto.report.run.plots import elite_map
from evo_blotto.report.run.summary import about, summaries
from evo_blotto.runs import seals, upgrade
from evo_blotto.runs.folder import CHAMPIONS, FITNESS, LOGBOOK, REPORT, RUN, SETUP
from evo_blotto.runs.run import RecordedRun
from evo_blotto.runs.seals import FIGURES, write_figures
from evo_blotto.runs.setup import settings_of, spell
from evo_blotto.views.blocks import Block, Heading, Table
from evo_blotto.wording import counted

MOST_ROWS = 10_000
PRINTED_ROWS = 40
#: More rows are printed while they have at most this many letters, which is about five pages.
PRINTED_LETTERS = 20_000


def write_report(run: RecordedRun, folder: Path) -> None:
    title = f"Evolving {run.game.view.title}"
    lead = summaries(run)
    page = Page(report_blocks(run))
    upgrade.set_aside(upgrade.unsealed_report(folder))
    seals.write(folder / FITNESS, Drawing(plots.fitness(run)).png(), RUN)
    figures = write_figures(folder / FIGURES, REPORT, page.svgs)
    files = [LOGBOOK, CHAMPIONS, SETUP]
    files += [path.relative_to(folder).as_posix() for path in figures.values()]
    seals.write(folder / REPORT, page.html(title, lead, about(run), files), RUN)


def report_blocks(run: RecordedRun) -> list[Block]:
    game = run.game
    of_the_champions: list[Block] = [plots.fitness(run)]
    for measure in run.measures:
        of_the_champions += measure.shared_blocks(run)
    by_side: list[Block] = []
    for side in range(game.sides):
        if game.sides > 1:
            by_side.append(Heading(f"The {game.view.side_name(side)}"))
        by_side += _side_blocks(run, side)
    if game.sides > 1:
        by_side.append(Heading("Both sides" if game.sides == 2 else "All sides"))
    if run.has_mixture:  # It is the result, so it goes before the champions.
        return [*game.view.opening(run), *by_side, *of_the_champions, _settings(run)]
    return [*game.view.opening(run), *of_the_champions, *by_side, _settings(run)]


def _side_blocks(run: RecordedRun, side: int) -> list[Block]:
    blocks = _mixture_blocks(run, side) if run.has_mixture else []
    blocks += elite_map(run, side)
    details = [row for measure in run.measures for row in measure.details(run, side)]
    if details:
        columns = ["figure", "value", "meaning"]
        blocks.append(Table("The figures behind the verdict", "", columns, details))
    for measure in run.measures:
        blocks += measure.blocks(run, side)
    blocks += plots.further_objectives(run, side)
    blocks += plots.statistics(run, side)
    blocks += run.game.view.pictures(run, side)
    if run.births:
        blocks += plots.ancestry(run, side)
    blocks.append(champions(run, side))
    return blocks


def _mixture_blocks(run: RecordedRun, side: int) -> list[Block]:
    game, mixture = run.found(side)
    rows = [
        [game.view.show(genome.tolist(), side), f"{probability:.4g}"]
        for genome, probability in zip(mixture.genomes, mixture.probabilities)
    ]
    if game.shuffled:
        caption = "Draw one for each match, and play it in a random order."
    else:
        caption = "Draw one for each match."
    likeliest = np.argsort(-mixture.probabilities, kind="stable")[: 4 * PRINTED_ROWS].tolist()
    columns = [game.view.genome_word, "probability"]
    table = Table("The mixture", caption, columns, rows, printed=set(likeliest))
    return [table, *game.view.mixture_pictures(mixture, side)]


def champions(run: RecordedRun, side: int) -> Table:
    """Generations in a row share a line if they have one champion with one fitness."""
    logged = run.logged_champions[side :: run.game.sides]
    rows = []
    first = 0
    for (strategy, fitness), alike in groupby(logged, lambda each: (each.strategy, each.fitness)):
        last = first + len(list(alike)) - 1
        span = f"{first}–{last}" if last > first else str(first)
        rows.append([span, run.game.view.show(strategy, side), f"{fitness:zg}"])
        first = last + 1
    changes = sum(before.strategy != after.strategy for before, after in pairwise(logged))
    caption = f"It changed {counted(changes, 'time')}."
    if len(rows) > MOST_ROWS:
        caption += f" These are the last {MOST_ROWS:,} rows; champions.csv has all."
    columns = ["generation", run.game.view.genome_word, "its fitness"]
    rows = rows[-MOST_ROWS:]
    letters = len("".join(columns)) + max(len(strategy) for _, strategy, _ in rows)
    count = max(PRINTED_ROWS, PRINTED_LETTERS // letters)
    printed = np.linspace(0, len(rows) - 1, count).round().astype(int).tolist()
    who = "best member" if run.game.cooperative else "winning strategy"
    return Table(f"The {who} of every generation", caption, columns, rows, printed=set(printed))


def _settings(run: RecordedRun) -> Table:
    settings = settings_of(run.setup)
    if settings.get("luck") == 0 and Simulation.among(run.setup).has_luck:
        del settings["luck"]  # That 0 only says that `play` draws nothing from the seed.
    rows = [
        [_setting_name(run, name), spell(value)]
        for name, value in settings.items()
        if value not in (None, "")
    ]
    return Table("Settings", "As in setup.json.", ["setting", "value"], rows)


def _setting_name(run: RecordedRun, name: str) -> str:
    """Only one of two rivals is an enemy. Other sides go by their names in the report."""
    found = re.fullmatch(r"(?:enemy|side_(\d+))_(.+ operator)", name)
    if found and (run.game.cooperative or run.sides > 2):
        name = f"{found[2]} of the {run.game.view.side_name(int(found[1] or 1))}"
    return name.replace("_", " ")
