"""A game on a plain DEAP toolbox as the engine sees it."""

from typing import Any

from evo_blotto.core.game import Game
from evo_blotto.core.individual import Genome, Individual
from evo_blotto.core.limits import Limits
from evo_blotto.core.view import View
from evo_blotto.games.plain.codec import genes_of
from evo_blotto.games.plain.individuals import OwnIndividuals
from evo_blotto.games.plain.rules import Rules
from evo_blotto.games.scripted.matches import ScriptedMatches
from evo_blotto.games.scripted.measuring import ScriptedGeneralSum, ScriptedMeasuring
from evo_blotto.games.scripted.payoffs import ScriptedEarnings, ScriptedZeroSum, round_robin_for
from evo_blotto.numerics.arrays import Array, Pairs

#: A genome in a report is cut to this many letters.
LONGEST_SHOWN = 300


class Plain(Game):
    name = "plain"
    rules: Rules
    native: OwnIndividuals
    script: ScriptedMatches

    def __init__(self, rules: Rules, matches: ScriptedMatches, most_size: int) -> None:
        super().__init__(rules, rules.sides)
        assert isinstance(matches.players, OwnIndividuals)
        self.native = matches.players
        self.script = matches
        self.view = PlainView(rules)
        self.limits = Limits(most_size=most_size)
        self.payouts: ScriptedZeroSum | ScriptedEarnings
        if rules.zero_sum:
            self.payouts = ScriptedZeroSum(matches, stakes=None, scale=rules.scale)
            self.zero_sum = self.payouts
            self.measuring = ScriptedMeasuring(self.payouts, self.sides)
        else:
            self.payouts = ScriptedEarnings(matches)
            self.general_sum = ScriptedGeneralSum(self.payouts)
        self.round_robin = round_robin_for(matches, self.payouts.earnings)

    def random_genome(self, side: int) -> Genome:
        return self.native.random_genome(side)

    def repair(self, individual: Individual) -> None:
        """The user's own `repair` has run before a genome became text."""

    def earnings(self, first: Array, second: Array, pairs: Pairs, seed: int) -> tuple[Array, int]:
        return self.payouts.earnings(first, second, pairs, seed)


class PlainView(View):
    genome_word = "genome"
    about_points = (
        "Fitness is what an individual earns, summed over the opponents of the day, "
        "so it can't be compared between runs."
    )

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self.title = rules.name

    def show(self, genome: Genome, side: int) -> str:
        genes = genes_of(genome[0])
        is_numbers = isinstance(genes, list) and set(map(type, genes)) <= {int, float}
        text = super().show(genes, side) if is_numbers else str(genes)
        return text if len(text) <= LONGEST_SHOWN else text[:LONGEST_SHOWN] + "…"

    def as_json(self, genome: Genome, side: int) -> Any:
        return genes_of(genome[0])
