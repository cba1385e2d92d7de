"""These views say how a user's game appears in the terminal and in reports."""

import warnings
from typing import Any

from evo_blotto.core.individual import Genome
from evo_blotto.core.run_log import RunLog
from evo_blotto.core.view import View
from evo_blotto.games.own.frozen import Named, genes_of
from evo_blotto.games.own.matches import Matches
from evo_blotto.games.own.rules import PlainRules, Rules
from evo_blotto.settings import InputError
from evo_blotto.views.blocks import Block, Flipbook
from evo_blotto.wording import counted

#: A genome in a report is cut to this many letters.
LONGEST_SHOWN = 300


def _shortened(text: str) -> str:
    return text if len(text) <= LONGEST_SHOWN else text[:LONGEST_SHOWN] + "…"


class BoundedView(View):
    rules: Rules

    def __init__(self, rules: Rules, matches: Matches) -> None:
        super().__init__(rules)
        self.matches = matches
        self.title = rules.name
        if rules.stakes != 1:
            self.about_scale = f"as a share of the stakes, {rules.stakes:g}"
        else:
            self.about_scale = "from -1 to +1"

    def describe(self) -> str:
        rules = self.rules
        if rules.enemy_genome:
            genes = f"{len(rules.genome):,} against {len(rules.enemy_genome):,} genes"
            seats = "Each side has its own seat."
        else:
            genes = counted(len(rules.genome), "gene")
            seats = "Each pair plays from both seats."
        sentences = f"The rules are a Python function of {genes}. {seats}"
        if rules.stakes != 1:
            sentences += f" Payoffs are shares of the stakes, {rules.stakes:g}."
        return sentences

    def show(self, genome: Genome, side: int) -> str:
        return _shortened(super().show(genome[:LONGEST_SHOWN], side))

    def as_json(self, genome: Genome, side: int) -> Any:
        return genome[0].name if type(genome[0]) is Named else genome

    def opening(self, log: RunLog) -> list[Block]:
        return replays(log, self.matches, cooperative=False)


class PlainView(View):
    genome_word = "genome"
    about_points = (
        "Fitness is what an individual earns, summed over the opponents of the day, "
        "so it can't be compared between runs."
    )

    def __init__(self, rules: PlainRules, matches: Matches) -> None:
        super().__init__(rules)
        self.matches = matches
        self.cooperative = bool(rules.cooperative)
        self.title = rules.name
        self.about_scale = "on the scale of play"
        if any(weights[0] < 0 for weights in rules.weights):
            self.about_scale += ", with the sign that makes more better"

    def show(self, genome: Genome, side: int) -> str:
        genes = genes_of(genome[0])
        is_numbers = isinstance(genes, list) and set(map(type, genes)) <= {int, float}
        return _shortened(super().show(genes[:LONGEST_SHOWN], side) if is_numbers else str(genes))

    def as_json(self, genome: Genome, side: int) -> Any:
        return genes_of(genome[0])

    def opening(self, log: RunLog) -> list[Block]:
        return replays(log, self.matches, self.cooperative)


def replays(log: RunLog, matches: Matches, cooperative: bool) -> list[Block]:
    """Replay a match of an early, a middle and the last champion."""
    if matches.show is None or not matches.can_play:
        return []
    last = log.last.number
    books: list[Block] = []
    for generation in sorted({last // 20, last // 2, last}):
        genomes, who = _lineup(log, matches, generation, cooperative)
        title = f"A match of generation {generation:,}"
        try:
            book = matches.shown(genomes, seed=0)  # The same luck for all, so that they compare.
        except InputError as error:  # The rest of the report is worth having all the same.
            warnings.warn(f"generation {generation} has no replay: {error}", stacklevel=1)
            book = Flipbook("", f"It can't be replayed, since {error}.", {})
        books.append(book._replace(title=title, caption=f"{who} {book.caption}".strip()))
    return books


def _lineup(
    log: RunLog, matches: Matches, generation: int, cooperative: bool
) -> tuple[list[Genome], str]:
    """Return a genome for each seat, and who they are. A fixed opponent shows progress best."""

    def champion(side: int, number: int) -> Genome:
        return log.logged_champions[number * log.sides + side].strategy

    def likeliest(side: int, name: str) -> Genome:
        return matches.opponents[side][name].genomes[0].tolist()

    first, *others = matches.seats
    ours = champion(first, generation)
    name = next(iter(matches.opponents[-1]), None)
    if name:
        # As in the measures, it takes the seats of the other populations, or else all others.
        theirs = [
            ours if side == first and log.sides > 1 else likeliest(side, name) for side in others
        ]
        if len(matches.opponents[-1][name].genomes) > 1:
            name = f"the likeliest strategy of {name}"
        return [ours, *theirs], f"Its champion has the first seat, against {name}."
    if log.sides == 1 and not cooperative:
        theirs = [champion(0, 0)] * len(others)
        return [ours, *theirs], "Its champion has the first seat, against that of generation 0."
    theirs = [champion(side, generation) for side in others]
    return [ours, *theirs], "Each seat has its population's champion of that generation."
