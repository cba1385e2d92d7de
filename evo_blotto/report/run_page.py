"""The report of one run."""

from itertools import groupby
from pathlib import Path

from evo_blotto.report import plots
from evo_blotto.report.figures import png
from evo_blotto.report.page import html
from evo_blotto.report.verdict import verdict
from evo_blotto.runs.files import replace
from evo_blotto.runs.folder import FITNESS, REPORT
from evo_blotto.runs.run import Run
from evo_blotto.runs.setup import settings_of, spell
from evo_blotto.views.blocks import Block, Heading, Table
from evo_blotto.wording import counted, signed

MOST_ROWS = 5000


def write_report(run: Run, folder: Path) -> None:
    game = run.game
    lead = []
    for side in range(game.sides):
        whose = [f"The {game.view.side_name(side)}."] if game.sides > 1 else []
        lead.append(" ".join(whose + verdict(run, side)))
    plan = f"Population {run.setup['size']:,}, seed {run.setup['seed']}, {counted(run.last.number, 'generation')}."
    replace(folder / FITNESS, png(plots.fitness(run)))
    replace(
        folder / REPORT,
        html(f"Evolving {game.view.title}", lead, [game.view.describe(), plan], report_blocks(run)),
    )


def report_blocks(run: Run) -> list[Block]:
    game = run.game
    blocks = [*game.view.opening(run), plots.fitness(run)]
    if game.measuring:
        blocks.append(plots.champion_against_champion(run))
    for side in range(game.sides):
        if game.sides > 1:
            blocks.append(Heading(f"The {game.view.side_name(side)}"))
        blocks += _side(run, side)
    if game.sides > 1:
        blocks.append(Heading("Both sides"))
    return [*blocks, _settings(run)]


def _side(run: Run, side: int) -> list[Block]:
    audit = run.audits[side]
    game, mixture = run.result(side)
    blocks: list[Block] = [plots.fixed_opponents(run, side)] if audit.scores else []
    if audit.exploits:
        rows = [
            [
                name,
                exploit,
                game.view.show(exploit.reply, game.rival(side)),
                signed(exploit.payoff, ".3g"),
            ]
            for name, exploit in audit.exploits.items()
        ]
        caption = f"The last champion is {game.view.show(run.last_champion(side).strategy, side)}."
        columns = ["of the last", "exploitability", "best reply found", "its payoff"]
        title = (
            "What beats the result"
            if audit.of_result and audit.of_result.amount >= 1e-6
            else "Best replies"
        )
        blocks += [plots.exploitability(run, side), Table(title, caption, columns, rows)]
    if run.has_mixture:
        rows = [
            [game.view.show(genome.tolist(), side), f"{probability:.4g}"]
            for genome, probability in zip(*mixture)
        ]
        caption = "Draw one for each match" + (
            ", and play it in a random order." if game.shuffled else "."
        )
        blocks += [Table("The mixture", caption, [game.view.genome_word, "probability"], rows)]
        blocks += game.view.mixture_pictures(mixture, side)
    blocks += run.game.view.pictures(run, side)
    blocks += [plots.ancestry(run, side)] if run.births else []
    blocks += [plots.diversity(run, side)] if "diversity" in run.columns else []
    return [*blocks, reigns(run, side)]


def reigns(run: Run, side: int) -> Table:
    """The champion of every generation, with a row for each unbroken reign."""
    rows = []
    best = min if run.minimises(side) else max
    for strategy, reign in groupby(
        enumerate(run.champions[side :: run.game.sides]), lambda pair: pair[1].strategy
    ):
        numbers, champions = zip(*reign)
        span = f"{numbers[0]}–{numbers[-1]}" if len(numbers) > 1 else str(numbers[0])
        rows.append(
            [
                span,
                run.game.view.show(strategy, side),
                f"{best(champion.fitness for champion in champions):zg}",
            ]
        )
    caption = f"The title changed hands {counted(len(rows) - 1, 'time')}."
    if len(rows) > MOST_ROWS:
        caption += f" These are the last {MOST_ROWS:,} reigns; champions.csv has all."
    columns = ["generations", run.game.view.genome_word, "its best fitness"]
    return Table("The winning strategy of every generation", caption, columns, rows[-MOST_ROWS:])


def _settings(run: Run) -> Table:
    rows = [
        [name.replace("_", " "), spell(value)]
        for name, value in settings_of(run.setup).items()
        if value is not None
    ]
    return Table("Settings", "As in setup.json.", ["setting", "value"], rows)
