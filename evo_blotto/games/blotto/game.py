"""Colonel Blotto as the engine sees it."""

import math
import random
from typing import Any

import numpy as np
from deap.base import Toolbox

from evo_blotto.engine.arrays import Array
from evo_blotto.engine.chronicle import Chronicle
from evo_blotto.engine.duel import Duel, Reply
from evo_blotto.engine.exhibits import Block, Picture
from evo_blotto.engine.game import Genome, Mixture, Pairs
from evo_blotto.engine.individuals import Individual
from evo_blotto.engine.method import assemble
from evo_blotto.engine.pairing import totals
from evo_blotto.games.blotto import allocations, forces, kernel, knapsack, operators, pictures, shuffled, wars
from evo_blotto.games.blotto.annealing import anneal
from evo_blotto.games.blotto.method import Method
from evo_blotto.games.blotto.opponents import opponents
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.measures.search import best_of, climb, starting_points
from evo_blotto.settings import InputError
from evo_blotto.wording import counted

#: The most wars that one measurement spends on trying every reply.
MOST_WARS = 5 * 10**8


class Blotto(Duel):
    name = "blotto"
    genome_word, match_word, matches_word = "allocation", "war", "wars"
    block, most_size = 4096, 10**6
    rules: Rules

    def __init__(self, rules: Rules) -> None:
        self.rules, self.budgets = rules, rules.budgets
        self.sides = 2 if rules.enemy_soldiers else 1
        self.point = kernel.scoring(rules).unit

    def side_name(self, side: int) -> str:
        return f"side with {counted(self.budgets[side], 'soldier')}"

    def span(self, side: int) -> float:
        return 2 * self.budgets[side]

    def random_genome(self, side: int) -> Genome:
        return operators.random_allocation(self.budgets[side], self.rules.battles)

    def repair(self, individual: Individual) -> None:
        operators.repair(individual, self.budgets[individual.side], self.rules.battles)

    def nudge(self, genome: Genome, side: int) -> Genome:
        return operators.move_many(list(genome), self.budgets[side] ** (random.random() ** 2))[0]

    def paired(self, first: Array, second: Array, pairs: Pairs, seed: int) -> Array:
        return self.payoffs(first, second)[*pairs]

    def payoffs(self, first: Array, second: Array, seed: int = 0) -> Array:
        return wars.payoffs(self.rules, first, second)

    def expected(self, side: int, mine: Array, theirs: Mixture, seed: int = 0) -> Array:
        return wars.expected(self.rules, mine, theirs)

    def muster(self, *populations: Array) -> list[Array]:
        return forces.muster(self.rules, *populations)

    def points(self, first: Array, second: Array | None, seed: int) -> tuple[Array, Array, int]:
        rule = kernel.scoring(self.rules)
        front = kernel.front(rule, first if second is None else second)
        ours, theirs = kernel.net_outcomes(rule, first, front, second is None)
        # A war is 1 point, plus its payoff.
        if second is None:
            return ours + rule.unit * (len(first) - 1), theirs, math.comb(len(first), 2)
        return ours + rule.unit * len(second), theirs + rule.unit * len(first), len(first) * len(second)

    def fixed_opponents(self, side: int) -> dict[str, Mixture]:
        return opponents(self.rules, side)

    def listing_cost(self, side: int) -> float:
        """The work of playing every reply of that side against one allocation, in plain wars at 5 battles."""
        soldiers, battles = self.budgets[side], self.rules.battles
        if not allocations.listable(soldiers, battles):
            return math.inf
        wide = 4 if forces.fits_int64(self.rules, soldiers) else 400
        return allocations.count(soldiers, battles) * max(1, battles / 5) * (wide if self.rules.rf else 1)

    def every(self, side: int) -> Array:
        return allocations.every(self.budgets[side], self.rules.battles, self.shuffled)

    def best_reply(self, side: int, theirs: Mixture, seed: int, effort: int) -> Reply:
        soldiers, met = self.budgets[side], len(theirs.genomes)
        if not self.shuffled and knapsack.applies(self.rules, soldiers, met):
            return best_of(self, side, theirs, knapsack.candidates(self.rules, soldiers, theirs), seed, exact=True)
        if self.listing_cost(side) * met <= MOST_WARS * effort:
            return best_of(self, side, theirs, self.every(side), seed, exact=True)
        reply = best_of(self, side, theirs, self.search(side, theirs, 8 * effort, seed), seed)
        return reply._replace(exact=reply.payoff > 1 - 1e-12)

    def search(self, side: int, theirs: Mixture, restarts: int, seed: int) -> Array:
        """Good replies to a mixture, one a restart."""
        starts = starting_points(self, side, theirs, restarts, seed)
        steps = min(100 * self.rules.battles, 3000)
        return anneal(self.rules, starts, *theirs, steps, 0.02, seed)

    def value(self) -> tuple[float, float]:
        from evo_blotto.games.blotto.solver import value_bounds

        return value_bounds(self.rules) if self.sides == 2 else (0.0, 0.0)

    def measure_every(self, size: int) -> int:
        cost = max(map(self.listing_cost, range(self.sides)))
        if cost <= 10_000:
            return 1
        return 50 if 10**6 < cost <= MOST_WARS / size else 20

    def reduced(self) -> "Blotto":
        return self if self.rules.order_matters or self.rules.battles > shuffled.MOST_BATTLES else Shuffled(self.rules)

    def pictures(self, chronicle: Chronicle, side: int) -> list[Block]:
        generations = chronicle.sample(1000)  # No plot is wider in pixels.
        return [pictures.allocations_over_time(generations, chronicle.champions_of(side, generations))]

    def mixture_pictures(self, mixture: Mixture, side: int) -> list[Picture]:
        return [pictures.marginals(mixture, self.shuffled)]


class Shuffled(Blotto):
    """The same game where order doesn't matter, with each allocation played in a random order."""

    shuffled = True

    def __init__(self, rules: Rules) -> None:
        super().__init__(rules)
        self.matches_per_payoff = math.factorial(min(rules.battles, shuffled.FEW_BATTLES))

    def canonical(self, genomes: Array) -> Array:
        return np.sort(genomes)

    def payoffs(self, first: Array, second: Array, seed: int = 0) -> Array:
        return shuffled.payoffs(self.rules, first, second)

    def expected(self, side: int, mine: Array, theirs: Mixture, seed: int = 0) -> Array:
        step = max(1, 2**22 // len(theirs.genomes))
        parts = [mine[start : start + step] for start in range(0, len(mine), step)]
        return np.concatenate([Duel.expected(self, side, part, theirs, seed) for part in parts])

    def listing_cost(self, side: int) -> float:
        soldiers, battles = self.budgets[side], self.rules.battles
        if not allocations.listable(soldiers, battles, True):
            return math.inf
        each = self.matches_per_payoff if battles <= shuffled.FEW_BATTLES else 10 * battles**3
        return allocations.count(soldiers, battles, True) * each

    def search(self, side: int, theirs: Mixture, restarts: int, seed: int) -> Array:
        """Anneal against a sample of shuffles, which is quick, then climb on the true payoffs."""
        rng = np.random.default_rng(seed)
        sample = rng.permuted(rng.choice(theirs.genomes, 4096, p=theirs.probabilities), axis=1)
        rough = super().search(side, Mixture.of(sample.tolist()), restarts, seed)
        return np.sort(climb(self, side, theirs, rough, 2 * self.rules.battles, seed))


def toolbox(rules: Rules | None = None, **method: Any) -> Toolbox:
    """A DEAP toolbox for these rules. Keywords are the settings of `Method`, such as mutation="swap"."""
    return assemble(Blotto(rules or Rules()), Method.of(method))


def points(rules: Rules, allocations: Any) -> Array:
    """Each allocation's total in a round robin of all, on the calling thread."""
    rows = np.asarray(allocations)
    if rows.ndim != 2 or rows.shape[1] != rules.battles or rows.dtype.kind not in "iu":
        raise InputError(
            f"allocations must be rows of {rules.battles} whole numbers, not {rows.dtype}{list(rows.shape)}"
        )
    if not len(rows):
        return np.zeros(0, int)
    if rows.min() < 0 or max(rows.max(), rows.sum(axis=1).max()) > max(rules.budgets):
        raise InputError(f"an allocation has a negative number, or more than {max(rules.budgets):,} soldiers")
    return totals(Blotto(rules), (rows,), 0)[0][0]
