"""State machines bred by the GA in a round robin, with no grid."""

import random
from typing import Any

import numpy as np
from deap.base import Toolbox

from evo_blotto.engine import record as engine
from evo_blotto.engine.arrays import Array
from evo_blotto.engine.chronicle import Chronicle
from evo_blotto.engine.exhibits import Block
from evo_blotto.engine.game import Breedable, Genome, Pairs
from evo_blotto.engine.individuals import Individual, Population, genomes
from evo_blotto.games.dilemma import kernel, pictures, strategies
from evo_blotto.games.dilemma.rules import UNIT, Rules
from evo_blotto.settings import InputError
from evo_blotto.wording import counted

#: The most games in a generation, which is about a minute's worth.
MOST_GAMES = 10**10
#: The matches behind a score against a built-in strategy, where there is noise.
SAMPLE = 32


def _choices(genes: int) -> Array:
    """How many values each gene can take."""
    return np.where(np.arange(genes) % 3 == 1, 2, genes // 3)


def swap_states(first: Individual, second: Individual) -> tuple[Individual, Individual]:
    """Two-point crossover that cuts only between states."""
    start, stop = sorted(1 + 3 * cut for cut in random.sample(range(len(first) // 3 + 1), 2))
    first[start:stop], second[start:stop] = second[start:stop], first[start:stop]
    return first, second


def redraw_genes(machine: Individual, gene_rate: float) -> tuple[Individual]:
    for i in range(len(machine)):
        if random.random() < gene_rate:
            machine[i] = random.randrange(2 if i % 3 == 1 else len(machine) // 3)
    return (machine,)


def record(toolbox: Toolbox, population: Population) -> tuple[dict[str, Any], engine.Champion]:
    """Adds two measures, on luck of their own. Cooperation is sampled: each member meets the next."""
    (row, champion), game = engine.record(toolbox, population), toolbox.game
    everyone, each = kernel.machines(genomes(population)), np.arange(len(population))
    results = kernel.matches(game.rules, everyone, everyone, each, np.roll(each, 1), 0)
    cooperation = 1 - float(results[:, kernel.DEFECTIONS :].mean()) / game.rules.games
    earned = float(game.against_built_in(champion.strategy)[:, 0].mean())
    return row | {"cooperation": round(cooperation, 6), "vs_built_in": round(earned, 6)}, champion


class Machines(Breedable):
    name = "dilemma"
    genome_word, matches_word = "machine", "games"
    about_fitness = "A machine's payout per game, summed over its opponents."
    curves = (("cooperation", "Cooperation"), ("vs_built_in", "Champion against the built-in strategies"))
    rules: Rules

    def __init__(self, rules: Rules, states: int) -> None:
        self.rules, self.genes, self.point = rules, 1 + 3 * states, UNIT * rules.games

    def describe(self) -> str:
        states = counted(self.genes // 3, "state")
        return f"Machines of {states} meet in matches of {counted(self.rules.games, 'game')}. {self.rules}"

    def show(self, genome: Genome, side: int) -> str:
        return strategies.show(genome)

    def explain(self, genome: Genome, side: int) -> str:
        return strategies.explain(genome)

    def sized(self, size: int | None) -> int:
        size = super().sized(size)
        if (games := size * (size - 1) // 2 * self.rules.games) > MOST_GAMES:
            raise InputError(
                f"that round robin has {games:,} games, and the limit is {MOST_GAMES:,}. Lower size or games"
            )
        return size

    def span(self, side: int) -> float:
        return float((_choices(self.genes) - 1).sum())

    def random_genome(self, side: int) -> Genome:
        return np.random.randint(_choices(self.genes)).tolist()

    def repair(self, individual: Individual) -> None:
        if len(individual) != self.genes:
            raise ValueError(f"a machine of {self.genes // 3} states has {self.genes} genes, not {len(individual)}")
        states = self.genes // 3
        individual[:] = [round(gene) % (2 if i % 3 == 1 else states) for i, gene in enumerate(individual)]

    def earnings(self, first: Array, second: Array, pairs: Pairs, seed: int) -> tuple[Array, int]:
        results = kernel.matches(self.rules, kernel.machines(first), kernel.machines(second), pairs[0], pairs[1], seed)
        return results[:, : kernel.DEFECTIONS], len(results) * self.rules.games

    def against_built_in(self, genome: Genome, seed: int = 0) -> Array:
        """For each built-in strategy, the payout per game of the genome and of that strategy. Noise makes it a mean."""
        others, count = kernel.machines(list(strategies.BUILT_IN.values())), SAMPLE if self.rules.noise else 1
        rights = np.arange(len(others.starts)).repeat(count)
        results = kernel.matches(self.rules, kernel.machines([genome]), others, 0 * rights, rights, seed)
        return results[:, : kernel.DEFECTIONS].reshape(-1, count, 2).mean(axis=1) / self.point

    def verdict(self, chronicle: Chronicle, side: int) -> list[str]:
        earned = chronicle.series("vs_built_in")[1]
        scores = {name: self.against_built_in(list(each))[:, 0].mean() for name, each in strategies.BUILT_IN.items()}
        best = max(scores, key=scores.__getitem__)
        estimates = f" Under noise these are estimates, from {SAMPLE} matches each." if self.rules.noise else ""
        return [
            pictures.cooperation_in_words(chronicle, sampled=True),
            f"Against the built-in strategies, which take no part in training, the first champion earns "
            f"{earned[0]:.2f} a game and the last {earned[-1]:.2f}. "
            f"The best of them, {best}, earns {scores[best]:.2f} in that company.{estimates}",
        ]

    def opening(self, chronicle: Chronicle) -> list[Block]:
        return [pictures.cooperation(chronicle, sampled=True), pictures.against_built_in(chronicle)]

    def pictures(self, chronicle: Chronicle, side: int) -> list[Block]:
        return pictures.champion_tables(chronicle.champion, self.against_built_in(chronicle.champion))
