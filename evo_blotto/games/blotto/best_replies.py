"""The measures and the solver get Blotto's fixed opponents and best replies from here."""

import math
import random
from collections.abc import Callable
from functools import partial

import numpy as np

from evo_blotto.core.game import Game
from evo_blotto.core.individual import Genome
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.replies import Replies, Reply, against, best_of, climb, starting_points
from evo_blotto.games.blotto import operators
from evo_blotto.games.blotto.kernel import forces, shuffled, wars
from evo_blotto.games.blotto.opponents import opponents
from evo_blotto.games.blotto.payoffs import Wars
from evo_blotto.games.blotto.replies import allocations, knapsack
from evo_blotto.games.blotto.replies.annealing import anneal
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.numerics.arrays import Array

#: The most wars that one measurement spends on trying every reply.
MOST_WARS = 5 * 10**8
#: Gives bounds on the value of a game with unequal budgets.
ValueBounds = Callable[[Rules], tuple[float, float]]


class BlottoReplies(Replies):
    payoffs: Wars
    #: Whether each allocation is played in a random order.
    shuffled = False

    def __init__(self, game: Game, value_bounds: ValueBounds | None) -> None:
        super().__init__(game)
        self.rules = self.payoffs.rules
        self.value_bounds = value_bounds

    def fixed_opponents(self, side: int) -> dict[str, Mixture]:
        return opponents(self.rules, side)

    def nudge(self, genome: Genome, side: int) -> Genome:
        most = self.rules.budgets[side] ** (random.random() ** 2)
        (moved,) = operators.move_many(list(genome), most)
        return operators.within(moved, self.rules.caps)

    def value(self) -> tuple[float, float]:
        if self.sides == 2 and self.value_bounds:
            return self.value_bounds(self.rules)
        return super().value()

    def measure_every(self, size: int) -> int:
        cost = max(self.listing_cost(side) for side in range(self.sides))
        if cost <= 10_000:
            return 1
        if 10**6 < cost <= MOST_WARS / size:
            return 50
        return 20

    def best_reply(self, side: int, theirs: Mixture, seed: int, effort: int) -> Reply:
        soldiers = self.rules.budgets[side]
        met = len(theirs.genomes)
        if not self.shuffled and knapsack.applies(self.rules, soldiers, met == 1):
            candidates = knapsack.candidates(self.rules, soldiers, theirs)
        elif self.listing_cost(side) * met <= MOST_WARS * effort:
            candidates = self.every(side)
        else:
            found = self.search(side, theirs, 8 * effort, seed)
            reply = best_of(against(self.payoffs, side, theirs), found, seed)
            return reply._replace(exact=reply.payoff > 1 - 1e-12)  # Nothing earns more than 1.
        return best_of(against(self.payoffs, side, theirs), candidates, seed, exact=True)

    def every(self, side: int) -> Array:
        rules = self.rules
        return allocations.every(rules.budgets[side], rules.battles, self.shuffled, rules.caps)

    def listing_cost(self, side: int) -> float:
        """Return the cost of playing every reply to one allocation, in plain wars of 5 battles."""
        soldiers = self.rules.budgets[side]
        battles = self.rules.battles
        caps = self.rules.caps
        if not allocations.listable(soldiers, battles, caps=caps):
            return math.inf
        cost = allocations.count(soldiers, battles, caps=caps) * max(1, battles / 5)
        cost *= wars.cost(self.rules)
        if self.rules.rf:
            cost *= 4 if forces.fits_int64(self.rules, soldiers) else 400
        return cost

    def search(self, side: int, theirs: Mixture, restarts: int, seed: int) -> Array:
        """Return good replies to a mixture, one for each restart."""
        rules = self.rules
        draw = partial(operators.random_allocation, rules.budgets[side], rules.battles, rules.caps)
        own_kind = theirs if self.sides == 1 else None
        starts = starting_points(draw, own_kind, restarts, seed)
        steps = min(100 * rules.battles, 3000)
        if rules.own:  # Its wars are slow, so a walk keeps to a share of what a listing may cost.
            affordable = MOST_WARS // 40 // wars.cost(rules) // len(theirs.genomes)
            steps = min(steps, max(10, affordable))
        return anneal(
            rules, starts, theirs.genomes, theirs.probabilities, steps, temperature=0.02, seed=seed
        )

    def canonical(self, genomes: Array) -> Array:
        """Return one form for all allocations that are the same strategy."""
        return np.sort(genomes) if self.shuffled else genomes


class ShuffledReplies(BlottoReplies):
    shuffled = True

    def listing_cost(self, side: int) -> float:
        soldiers = self.rules.budgets[side]
        battles = self.rules.battles
        if not allocations.listable(soldiers, battles, True, self.rules.caps):
            return math.inf
        each = math.factorial(battles) if battles <= shuffled.FEW_BATTLES else 10 * battles**3
        return allocations.count(soldiers, battles, True, self.rules.caps) * each

    def search(self, side: int, theirs: Mixture, restarts: int, seed: int) -> Array:
        """Anneal against a sample of shuffles, which is quick, then climb on the true payoffs."""
        rng = np.random.default_rng(seed)
        drawn = rng.choice(theirs.genomes, 4096, p=theirs.probabilities)
        sample = Mixture.of(rng.permuted(drawn, axis=1).tolist())
        rough = super().search(side, sample, restarts, seed)
        steps = 2 * self.rules.battles
        score = against(self.payoffs, side, theirs)
        return np.sort(climb(score, partial(self.nudge, side=side), rough, steps, seed))
