"""The report of one run."""

from itertools import groupby
from pathlib import Path

from evo_blotto.report.drawing.figures import png
from evo_blotto.report.page import page_and_figures
from evo_blotto.report.run import extras, plots
from evo_blotto.report.run.summary import about, summary
from evo_blotto.runs import seals, upgrade
from evo_blotto.runs.figure_files import FIGURES, write_figures
from evo_blotto.runs.folder import FITNESS, REPORT, RUN
from evo_blotto.runs.run import RecordedRun
from evo_blotto.runs.setup import settings_of, spell
from evo_blotto.views.blocks import Block, Heading, Table
from evo_blotto.wording import counted

MOST_ROWS = 5000


def write_report(run: RecordedRun, folder: Path) -> None:
    title = f"Evolving {run.game.view.title}"
    lead = [summary(run, side) for side in range(run.sides)]
    page, svgs = page_and_figures(title, lead, about(run), report_blocks(run))
    upgrade.set_aside(upgrade.unsealed_report(folder))
    seals.write(folder / FITNESS, png(plots.fitness(run)), RUN)
    write_figures(folder / FIGURES, REPORT, svgs)
    seals.write(folder / REPORT, page, RUN)


def report_blocks(run: RecordedRun) -> list[Block]:
    game = run.game
    blocks = [*game.view.opening(run), plots.fitness(run)]
    for measure in run.measures:
        blocks += measure.shared_blocks(run)
    for side in range(game.sides):
        if game.sides > 1:
            blocks.append(Heading(f"The {game.view.side_name(side)}"))
        blocks += _side_blocks(run, side)
    if game.sides > 1:
        blocks.append(Heading("Both sides"))
    return [*blocks, _settings(run)]


def _side_blocks(run: RecordedRun, side: int) -> list[Block]:
    blocks = [block for measure in run.measures for block in measure.blocks(run, side)]
    blocks += extras.further_objectives(run, side)
    blocks += extras.statistics(run, side)
    if run.has_mixture:
        blocks += _mixture_blocks(run, side)
    blocks += run.game.view.pictures(run, side)
    if run.births:
        blocks.append(plots.ancestry(run, side))
    blocks.append(reigns(run, side))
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
    table = Table("The mixture", caption, [game.view.genome_word, "probability"], rows)
    return [table, *game.view.mixture_pictures(mixture, side)]


def reigns(run: RecordedRun, side: int) -> Table:
    """The champion of every generation, with a row for each unbroken reign."""
    rows = []
    best = min if run.minimises(side) else max
    champions = run.logged_champions[side :: run.game.sides]
    first = 0
    for strategy, reign in groupby(champions, key=lambda champion: champion.strategy):
        fitnesses = [champion.fitness for champion in reign]
        last = first + len(fitnesses) - 1
        span = f"{first}–{last}" if last > first else str(first)
        rows.append([span, run.game.view.show(strategy, side), f"{best(fitnesses):zg}"])
        first = last + 1
    caption = f"The title changed hands {counted(len(rows) - 1, 'time')}."
    if len(rows) > MOST_ROWS:
        caption += f" These are the last {MOST_ROWS:,} reigns; champions.csv has all."
    columns = ["generations", run.game.view.genome_word, "its best fitness"]
    return Table("The winning strategy of every generation", caption, columns, rows[-MOST_ROWS:])


def _settings(run: RecordedRun) -> Table:
    rows = [
        [name.replace("_", " "), spell(value)]
        for name, value in settings_of(run.setup).items()
        if value is not None
    ]
    return Table("Settings", "As in setup.json.", ["setting", "value"], rows)
