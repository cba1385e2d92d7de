"""The search finds the allocations that do best against a field."""

import time

import numpy as np

from evo_blotto.contest.proof import prove
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.seeds import seeded
from evo_blotto.games.blotto import records
from evo_blotto.games.blotto.kernel import wars
from evo_blotto.games.blotto.kernel.forces import rescaled
from evo_blotto.games.blotto.operators import random_allocation
from evo_blotto.games.blotto.replies import allocations, knapsack
from evo_blotto.games.blotto.replies.annealing import MOST_CELLS, anneal, force_map
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.games.blotto.searches import Ranking
from evo_blotto.numerics.arrays import Array

#: A larger field is searched on a sample first.
SAMPLE = 3000
#: The battles that are fought to time a search.
TRIAL_WORK = 10**7
#: The most built-in wars that go into trying every allocation.
MOST_LISTED_WARS = 2 * 10**9
#: About how many of them take as long as one war of a user's rule in exact fractions.
FRACTION_COST = 20_000


class Search:
    """Replies are whole soldiers, and the field's troops count in 1/scale of a soldier."""

    def __init__(self, rules: Rules, ranking: Ranking, troops: Array, scale: int) -> None:
        ranking.check(rules)
        self.rules = rules
        self.ranking = ranking
        #: The rule that decides what the contest ranks by.
        self.ranked_rule = rules.scoring_rule if ranking.by_mean else rules.victory_rule
        self.troops = troops
        self.scale = scale
        self.enemies, self.enemy_scale, self.is_exact = _quantised(rules, troops, scale)
        self.war_cost = wars.cost(rules)

    def replies(self, seed: int, restarts: int = 96, seconds: float = 10) -> Array:
        """Return good replies, best first."""
        rules = self.rules
        # Where wars are slow, a few long walks against a few entries get further.
        restarts = max(4, int(restarts / self.war_cost**0.45))
        sample_size = int(SAMPLE / self.war_cost**0.45)
        with seeded("counter", seed):
            draws = [
                random_allocation(rules.soldiers, rules.battles, rules.caps)
                for _ in range(restarts)
            ]
            sample = np.random.permutation(self.enemies)[:sample_size]
        starts = np.array(draws)
        # Long, hot walks find the best. Short, cold ones stop at other peaks: the alternatives.
        length = 1500 if rules.soldiers <= 200 else 6000  # Finer steps make for more peaks.
        hot = self._walk(starts, sample, length * rules.battles, 0.03, 0.7 * seconds, seed)
        cold = self._walk(starts, sample, 150 * rules.battles, 0.003, 0.1 * seconds, seed)
        found = np.concatenate([hot, cold])
        if len(sample) < len(self.enemies):
            best = distinct_replies(found, min(6, restarts // 2))
            steps = 300 * rules.battles
            polished = self._walk(best, self.enemies, steps, 0.005, 0.2 * seconds, seed)
            found = np.concatenate([polished, found])
        if self._adds_up():
            found = np.vstack([self._best_split(), found])
        return self.best_first(found)

    def _walk(
        self,
        starts: Array,
        against: Array,
        steps: int,
        temperature: float,
        seconds: float,
        seed: int,
    ) -> Array:
        def ends(starts: Array, steps: int) -> Array:
            weights = np.ones(len(against))
            settings = steps, temperature, seed, self.enemy_scale, self.ranking
            return anneal(self.rules, starts, against, weights, *settings)

        # A short trial tells how many steps there is time for.
        tried = starts if self.rules.own else starts[:1]
        ends(tried, 0)  # This may compile the kernel, which is not to be timed.
        began = time.perf_counter()
        trial = 3 if self.rules.own else min(steps, 50 + TRIAL_WORK // against.size)
        ends(tried, trial)
        seconds_a_step = (time.perf_counter() - began) / trial * len(starts) / len(tried)
        steps = min(steps, int(seconds / seconds_a_step) + 10)
        return self.best_first(ends(starts, steps))

    def best_first(self, replies: Array, exactly: bool = False) -> Array:
        rules = self.rules if exactly else self.rules.for_searching
        armies = rescaled(replies, self.scale)
        totals = records.objective(rules, self.ranking, armies, self.troops, self.scale)
        return replies[np.argsort(-records.snap_ties(totals), kind="stable")]

    def prove(self, best: Array, deadline: float) -> tuple[Array, bool]:
        """Return a reply that is at least as good, and whether it is proved to be the best."""
        rules = self.rules
        if self._adds_up():
            return best, True
        if time.monotonic() >= deadline:
            return best, False
        if self.ranked_rule.is_monotone:
            if not self.is_exact or self.enemies.size > 5 * MOST_CELLS:
                return best, False
            return prove(rules, self.enemies, self.enemy_scale, self.ranking, best, deadline)
        if not self._can_try_all():
            return best, False
        every = allocations.every(rules.soldiers, rules.battles, caps=rules.caps)
        return self.best_first(np.vstack([best, every]), exactly=True)[0], True

    def _can_try_all(self) -> bool:
        rules = self.rules
        if not allocations.listable(rules.soldiers, rules.battles, caps=rules.caps):
            return False
        count = allocations.count(rules.soldiers, rules.battles, caps=rules.caps)
        has_fractions = rules.own and (self.scale > 1 or rules.own.step.denominator > 1)
        cost = FRACTION_COST if has_fractions else self.war_cost
        return count * len(self.troops) * cost <= MOST_LISTED_WARS

    def _adds_up(self) -> bool:
        """Tell whether the objective is a sum over the battles, which a dynamic program solves."""
        return self.ranked_rule.is_additive and knapsack.can_split(self.rules, self.rules.soldiers)

    def _best_split(self) -> Array:
        """Return the dynamic program's best reply. The enemies count in half soldiers here."""
        field = Mixture(self.enemies, np.ones(len(self.enemies)) / len(self.enemies))
        won, lost = knapsack.gains(self.rules, 2 * self.rules.soldiers, field)
        a_tie_is_as_bad_as_a_loss = self.ranking.by_mean and not self.rules.ties
        gain = won if a_tie_is_as_bad_as_a_loss else won - lost
        for_whole_soldiers = gain[:, ::2]
        return knapsack.best_split(knapsack.capped(self.rules, for_whole_soldiers))


def _quantised(rules: Rules, troops: Array, scale: int) -> tuple[Array, int, bool]:
    """Return the entries in units that fit 64 bits, their scale, and whether wars stay exact."""
    if rules.own:
        return troops, scale, True
    if not rules.rf:  # Against whole soldiers, any fraction is as good as a half.
        has_fraction = troops % scale > 0
        halves = 2 * (troops // scale) + has_fraction
        return halves.astype(np.int64), 2, True
    if scale <= 10**9 and force_map(rules, scale)[1]:
        return troops, scale, True
    thousandths = troops.astype(object) * 1000 // scale
    return thousandths.astype(np.int64), 1000, False


def distinct_replies(replies: Array, count: int) -> Array:
    """Return the first replies that differ pairwise in over a tenth of their soldiers."""
    # A soldier that moves counts twice: where it leaves, and where it arrives.
    return allocations.diverse(replies, count, radius=replies[0].sum() / 5)
