"""How a run on a grid appears in reports."""

from evo_blotto.core.individual import Genome
from evo_blotto.core.run_log import RunLog
from evo_blotto.core.view import View
from evo_blotto.games.dilemma import pictures, strategies
from evo_blotto.games.dilemma.grid.timeline import Change
from evo_blotto.games.dilemma.rules import Rules
from evo_blotto.games.dilemma.trends import cooperation, trend
from evo_blotto.views.blocks import Block, Finding


class GridView(View):
    title = "dilemma"
    match_word = "game"
    matches_word = "games"
    curves = (("cooperation", "Cooperation"), ("mean", "Mean payout"))
    rules: Rules

    def __init__(self, rules: Rules, changes: list[Change]) -> None:
        super().__init__(rules)
        self.changes = changes

    def describe(self) -> str:
        names = ", ".join(self.rules.names)
        about = f"{self.rules.title} on a torus, among {names}. {self.rules}"
        if any("set" in change for change in self.changes):
            about += " These are the rules at the start."
        return about

    def show(self, genome: Genome, side: int) -> str:
        names = dict(zip(self.rules.genomes, self.rules.names))
        return names.get(tuple(genome)) or strategies.show(genome, self.rules.noise)

    def explain(self, genome: Genome, side: int) -> str:
        return "That is the strategy of the best-paid player, which need not be the commonest."

    def _changes_in(self, log: RunLog) -> list[Change]:
        return [change for change in self.changes if change["turn"] <= log.last.number]

    def verdict(self, log: RunLog, side: int) -> list[str]:
        sentences = [pictures.shares_in_words(log)]
        if self._changes_in(log):
            sentences.append(pictures.changes_in_words(self._changes_in(log)))
        return sentences

    def findings(self, log: RunLog, side: int) -> list[Finding]:
        return [
            trend(log, "cooperation", "Cooperation", "The share of all moves that cooperate."),
            trend(log, "mean", "Mean payout", "What a player earns in all its games of a turn."),
        ]

    def opening(self, log: RunLog) -> list[Block]:
        blocks: list[Block] = [pictures.film(log)]
        if self._changes_in(log):
            blocks.append(pictures.changes_table(self._changes_in(log)))
        return [*blocks, pictures.shares(log), cooperation(log), pictures.payouts(log)]
