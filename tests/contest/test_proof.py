"""Every reply to a shuffled mixture, against plain enumeration."""

from itertools import permutations

import numpy as np
import pytest

from evo_blotto.core.mixture import Mixture
from evo_blotto.games import blotto
from evo_blotto.games.blotto.kernel import wars
from evo_blotto.games.blotto.operators import random_allocation
from evo_blotto.games.blotto.replies import allocations
from evo_blotto.games.blotto.replies.halves import EveryReply
from evo_blotto.games.blotto.solving.oracles import Prover


def by_brute_force(rules, replies, theirs):
    """Every order of every allocation in the mixture is fought."""
    return sum(
        probability * wars.payoffs(rules, replies, np.array(list(permutations(enemy)))).mean(axis=1)
        for enemy, probability in zip(*theirs)
    )


@pytest.mark.parametrize("victory", ["plurality", "majority", "margin"])
@pytest.mark.parametrize(("soldiers", "enemies", "battles"), [(9, 9, 2), (13, 20, 4), (25, 11, 5), (21, 21, 7)])
def test_the_halves_give_every_reply_once_with_its_payoff(victory, soldiers, enemies, battles):
    rules = blotto.Rules(soldiers, battles, victory)
    extremes = [[enemies] + [0] * (battles - 1), [enemies // battles] * battles]
    genomes = np.array(extremes + [random_allocation(enemies, battles) for _ in range(4)])
    theirs = Mixture(genomes, np.random.dirichlet(np.ones(6)))
    every = EveryReply(rules, soldiers)

    replies, payoffs = [], []
    for family in every.families:
        for (lows, highs), table in zip(family.fitting, every.payoffs(family, theirs)):
            replies += [[*low, *high] for low in family.lows[lows] for high in family.highs[highs]]
            payoffs += table.ravel().tolist()
    assert sorted(replies) == sorted(allocations.every(soldiers, battles, True).tolist())
    assert payoffs == pytest.approx(by_brute_force(rules, np.array(replies), theirs), abs=1e-12)
    strongest, earned = every.strongest(theirs)
    assert earned.max() == max(payoffs)
    assert earned.tolist() == [payoffs[replies.index(reply)] for reply in strongest.tolist()]


@pytest.mark.parametrize("enemies", [None, 19])
def test_solve_proves_what_it_has_searched(enemies, monkeypatch):
    monkeypatch.setattr("evo_blotto.games.blotto.solving.oracles.MOST_LISTING_COST", 0)
    rules = blotto.Rules(21, 7, enemy_soldiers=enemies)
    solution = blotto.solve(rules, tolerance=0.05, time_limit=100)
    assert solution.exact
    for defence, soldiers in zip(solution.defences, rules.budgets[::-1]):
        replies = allocations.every(soldiers, 7, True)
        assert defence.reply.payoff == pytest.approx(by_brute_force(rules, replies, defence.mixture).max())


def test_a_solve_that_runs_out_of_time_proves_a_blend(monkeypatch):
    monkeypatch.setattr("evo_blotto.games.blotto.solving.oracles.MOST_LISTING_COST", 0)
    monkeypatch.setattr(Prover, "seconds_needed", lambda prover: 1000 * (len(prover.recent[0]) > 1))
    rules = blotto.Rules(21, 7)
    solution = blotto.solve(rules, time_limit=100)
    assert solution.exact and solution.strategy.probabilities.sum() == pytest.approx(1)
    earned = by_brute_force(rules, allocations.every(21, 7, True), solution.strategy)
    assert solution.exploitability == pytest.approx(earned.max())
