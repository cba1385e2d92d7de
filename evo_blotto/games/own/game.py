"""A user's game as the engine sees it."""

from collections.abc import Sequence
from typing import Any

from evo_blotto.core.game import Game, RealGenes
from evo_blotto.core.individual import Genome, Individual
from evo_blotto.core.limits import Limits
from evo_blotto.core.round_robin import RoundRobin
from evo_blotto.core.view import View
from evo_blotto.games.own.genes import Genes
from evo_blotto.games.own.matches import ScriptedMatches
from evo_blotto.games.own.measuring import OwnMeasuring
from evo_blotto.games.own.rules import Rules
from evo_blotto.numerics.arrays import Array, Pairs
from evo_blotto.wording import counted


class Own(Game):
    name = "own"
    rules: Rules
    zero_sum: ScriptedMatches

    def __init__(self, rules: Rules, functions: dict[str, Any]) -> None:
        super().__init__(rules, sides=2 if rules.enemy_genome else 1)
        self.genes = Genes(rules, functions)
        self.view = OwnView(rules)
        self.limits = Limits(len(rules.genome))
        self.zero_sum = ScriptedMatches(rules, self.genes, functions)
        self.script = self.zero_sum
        self.round_robin = RoundRobin(self.earnings, block=16)
        self.measuring = OwnMeasuring(self.zero_sum, self.sides)
        if self.genes.are_real():
            self.real_genes = RealGenes([_half_widths(bounds) for bounds in self.genes.bounds])

    def __hash__(self) -> int:
        """Measures are cached by game, and what `play` reads may change between runs."""
        return hash((id(self), self.zero_sum.hashed))

    def random_genome(self, side: int) -> Genome:
        return self.genes.random(side)

    def repair(self, individual: Individual) -> None:
        individual[:] = self.genes.legal(individual, individual.side)

    def earnings(self, first: Array, second: Array, pairs: Pairs, seed: int) -> tuple[Array, int]:
        return self.zero_sum.earnings(first, second, pairs, seed)

    def span(self, side: int) -> float:
        return sum(high - low for low, high in self.genes.bounds[side]) or 1


def _half_widths(bounds: Sequence[tuple[float, float]]) -> list[float]:
    return [(high - low) / 2 or 1 for low, high in bounds]


class OwnView(View):
    rules: Rules

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self.title = rules.name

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
