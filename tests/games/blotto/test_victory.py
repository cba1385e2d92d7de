"""A victory rule gets only the fast paths that it declares, and is right without any."""

import dataclasses
from fractions import Fraction
from itertools import product

import numpy as np
import pytest

import blotto_oracle as oracle
from evo_blotto import InputError, evolve
from evo_blotto.core.mixture import Mixture
from evo_blotto.games import blotto
from evo_blotto.games.blotto.game import Blotto, smallest_game
from evo_blotto.games.blotto.kernel import wars
from evo_blotto.games.blotto.victory import VICTORIES, Victory


def odd_rule(outcomes, worth):
    """It is not additive, order matters, and winning the last battle does harm."""
    first, second, last = outcomes
    return Fraction(2 * (first or second) - last, 3)


def odd_payoff(first, second):
    return float(odd_rule(np.sign(np.subtract(first, second)).tolist(), None))


@pytest.fixture
def odd(monkeypatch):
    monkeypatch.setitem(VICTORIES, "odd", Victory("the rule is odd", odd_rule))
    return blotto.Rules(7, 3, "odd")


@pytest.mark.parametrize("name", VICTORIES)
@pytest.mark.parametrize("weights", ["equal", "rising"])
def test_what_a_built_in_rule_declares_is_true(name, weights, monkeypatch):
    victory, rules = VICTORIES[name], blotto.Rules(6, 4, name, weights)
    for outcomes in product((-1, 0, 1), repeat=4):
        payoff = victory.payoff(outcomes, rules.worth)
        better = [victory.payoff((*outcomes[:i], 1, *outcomes[i + 1 :]), rules.worth) for i in range(4)]
        assert victory.is_monotone and min(better) >= payoff
        assert victory.is_order_free and victory.payoff(outcomes[::-1], rules.worth[::-1]) == payoff
        assert not victory.is_additive or payoff * sum(rules.worth) == np.dot(outcomes, rules.worth)

    monkeypatch.setitem(VICTORIES, f"plain-{name}", Victory("", victory.payoff))
    plain = dataclasses.replace(rules, victory=f"plain-{name}")
    every = np.array(oracle.allocations(6, 4))
    assert np.allclose(wars.payoffs(plain, every, every), wars.payoffs(rules, every, every))


def test_a_rule_that_declares_nothing_is_played_and_answered_rightly(odd):
    every = oracle.allocations(7, 3)
    table = np.array([[odd_payoff(first, second) for second in every] for first in every])
    assert np.allclose(blotto.points(odd, every), len(every) - 1 + table.sum(axis=1))
    for column, allocation in enumerate(every):
        reply = Blotto(odd).measuring.best_reply(0, Mixture.of([allocation]), 0, 1)
        assert reply.exact
        assert reply.payoff == pytest.approx(table[:, column].max())

    assert not smallest_game(odd).shuffled
    solution = blotto.solve(odd)
    earned = [[odd_payoff(reply, ours) for ours in solution.strategy.genomes] for reply in every]
    assert (earned @ solution.strategy.probabilities).max() < 1e-6
    assert not evolve(blotto.toolbox(odd, algorithm="nash-memory"), 8, 2, 1).result().game.shuffled


@pytest.mark.slow
def test_a_reply_is_not_called_proved_where_more_soldiers_can_hurt(odd, cli, monkeypatch):
    monkeypatch.setattr("evo_blotto.contest.search.MOST_LISTED_WARS", 0)  # Trying every reply would be a proof.
    with open("field.csv", "w") as file:
        file.write("1,2,4\n3,3,1\n0,7,0\n")
    assert not cli("counter field.csv --victory odd --time-limit 60 --json")["proved"]
    assert cli("counter field.csv --time-limit 60 --json")["proved"]


def test_a_rule_must_be_zero_sum_and_fit_its_table(monkeypatch):
    monkeypatch.setitem(VICTORIES, "kind", Victory("", lambda outcomes, worth: 1))
    with pytest.raises(InputError, match="the enemy the opposite"):
        blotto.toolbox(blotto.Rules(victory="kind"))
    with pytest.raises(InputError, match="at most 12 battles"):
        blotto.Rules(20, 13, "kind")
