"""How the dilemma appears in reports: on a grid, and with machines that are bred."""

from evo_blotto.core.individual import Genome
from evo_blotto.core.run_log import RunLog
from evo_blotto.core.view import View
from evo_blotto.games.dilemma import pictures, strategies
from evo_blotto.games.dilemma.machines import SAMPLE, built_in_payouts
from evo_blotto.games.dilemma.rules import Rules
from evo_blotto.views.blocks import Block
from evo_blotto.wording import counted


class GridView(View):
    title = "dilemma"
    match_word = "game"
    matches_word = "games"
    curves = (("cooperation", "Cooperation"), ("mean", "Mean payout"))
    rules: Rules

    def describe(self) -> str:
        names = ", ".join(self.rules.names)
        return f"{self.rules.title} on a torus, among {names}. {self.rules}"

    def show(self, genome: Genome, side: int) -> str:
        names = dict(zip(self.rules.genomes, self.rules.names))
        return names.get(tuple(genome)) or strategies.show(genome)

    def explain(self, genome: Genome, side: int) -> str:
        return "That is the strategy of the best-paid player, which need not be the commonest."

    def verdict(self, log: RunLog, side: int) -> list[str]:
        return [pictures.shares_in_words(log), pictures.cooperation_in_words(log)]

    def opening(self, log: RunLog) -> list[Block]:
        return [
            pictures.film(log),
            pictures.shares(log),
            pictures.cooperation(log),
            pictures.payouts(log),
        ]


class MachinesView(View):
    title = "dilemma"
    genome_word = "machine"
    matches_word = "games"
    about_points = "A machine's payout per game, summed over its opponents."
    curves = (
        ("cooperation", "Cooperation"),
        ("vs_built_in", "Champion against the built-in strategies"),
    )
    rules: Rules

    def __init__(self, rules: Rules, states: int) -> None:
        super().__init__(rules)
        self.states = states

    def describe(self) -> str:
        states = counted(self.states, "state")
        games = counted(self.rules.games, "game")
        return f"Machines of {states} meet in matches of {games}. {self.rules}"

    def show(self, genome: Genome, side: int) -> str:
        return strategies.show(genome)

    def explain(self, genome: Genome, side: int) -> str:
        return strategies.explain(genome)

    def verdict(self, log: RunLog, side: int) -> list[str]:
        _, earned = log.series("vs_built_in")
        scores = {
            name: built_in_payouts(self.rules, list(machine))[:, 0].mean()
            for name, machine in strategies.BUILT_IN.items()
        }
        best = max(scores, key=lambda name: scores[name])
        standing = (
            "Against the built-in strategies, which take no part in training, the first champion "
            f"earns {earned[0]:z.2f} a game and the last {earned[-1]:z.2f}. "
            f"The best of them, {best}, earns {scores[best]:z.2f} in that company."
        )
        if self.rules.noise:
            standing += f" Under noise these are estimates, from {SAMPLE} matches each."
        return [pictures.cooperation_in_words(log, sampled=True), standing]

    def opening(self, log: RunLog) -> list[Block]:
        return [pictures.cooperation(log, sampled=True), pictures.against_built_in(log)]

    def pictures(self, log: RunLog, side: int) -> list[Block]:
        return pictures.champion_tables(log.champion, built_in_payouts(self.rules, log.champion))
