"""The report of one run."""

from itertools import groupby
from pathlib import Path

from evo_blotto.engine.duel import Duel
from evo_blotto.engine.exhibits import Block, Heading, Table
from evo_blotto.report import plots
from evo_blotto.report.figures import png
from evo_blotto.report.page import html
from evo_blotto.report.verdict import verdict
from evo_blotto.runs.files import replace
from evo_blotto.runs.folder import FITNESS, REPORT
from evo_blotto.runs.run import Run
from evo_blotto.runs.setup import settings_of, spell

MOST_ROWS = 5000


def write_report(run: Run, folder: Path) -> None:
    game, sides = run.game, range(run.game.sides)
    blocks = [*game.opening(run), plots.fitness(run)]
    blocks += [plots.champion_against_champion(run)] if isinstance(game, Duel) else []
    for side in sides:
        blocks += [Heading(f"The {game.side_name(side)}")] * (game.sides > 1) + _side(run, side)
    blocks += [Heading("Both sides")] * (game.sides > 1) + [_settings(run)]
    lead = [
        (f"The {game.side_name(side)}. " if game.sides > 1 else "") + " ".join(verdict(run, side)) for side in sides
    ]
    plan = "Population {size:,}, seed {seed}".format(**run.setup) + f", {run.last.number:,} generations."
    replace(folder / FITNESS, png(plots.fitness(run)))
    replace(folder / REPORT, html(f"Evolving {game.title}", lead, [game.describe(), plan], blocks))


def _side(run: Run, side: int) -> list[Block]:
    audit, (game, mixture) = run.audits[side], run.result(side)
    blocks: list[Block] = [plots.fixed_opponents(run, side)] if audit.scores else []
    if audit.exploits:
        rows = [
            [name, exploit, game.show(exploit.reply, game.rival(side)), f"{exploit.payoff:+.3g}"]
            for name, exploit in audit.exploits.items()
        ]
        caption = f"The last champion is {game.show(run.last_champion(side).strategy, side)}."
        columns = ["of the last", "exploitability", "best reply found", "its payoff"]
        blocks += [plots.exploitability(run, side), Table("What beats the result", caption, columns, rows)]
    if isinstance(game, Duel) and run.has_mixture:
        rows = [[game.show(genome.tolist(), side), f"{probability:.4g}"] for genome, probability in zip(*mixture)]
        caption = "Draw one for each match" + (", and play it in a random order." if game.shuffled else ".")
        blocks += [Table("The mixture", caption, [game.genome_word, "probability"], rows)]
        blocks += game.mixture_pictures(mixture, side)
    blocks += run.game.pictures(run, side)
    blocks += [plots.ancestry(run, side)] if run.births else []
    blocks += [plots.diversity(run, side)] if "diversity" in run.columns else []
    return [*blocks, reigns(run, side)]


def reigns(run: Run, side: int) -> Table:
    """The champion of every generation, with a row for each unbroken reign."""
    rows = []
    for strategy, reign in groupby(enumerate(run.champions[side :: run.game.sides]), lambda pair: pair[1].strategy):
        numbers, champions = zip(*reign)
        span = f"{numbers[0]}–{numbers[-1]}" if len(numbers) > 1 else str(numbers[0])
        rows.append([span, run.game.show(strategy, side), f"{max(champion.fitness for champion in champions):g}"])
    caption = f"The title changed hands {len(rows) - 1:,} time{'s' * (len(rows) != 2)}."
    if len(rows) > MOST_ROWS:
        caption += f" These are the last {MOST_ROWS:,} reigns; champions.csv has all."
    columns = ["generations", run.game.genome_word, "its highest fitness"]
    return Table("The winning strategy of every generation", caption, columns, rows[-MOST_ROWS:])


def _settings(run: Run) -> Table:
    rows = [
        [name.replace("_", " "), spell(value)] for name, value in settings_of(run.setup).items() if value is not None
    ]
    return Table("Settings", "As in setup.json.", ["setting", "value"], rows)
