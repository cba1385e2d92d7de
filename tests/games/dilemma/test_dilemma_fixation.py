"""The Moran and Fermi learners, and the probability of fixation."""

import json
import math

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.stats import binomtest

import dilemma_oracle as oracle
from evo_blotto import InputError, evolve
from evo_blotto.cli.fixation import fixation
from evo_blotto.engine import loop
from evo_blotto.games import dilemma
from evo_blotto.games.dilemma import invasion
from evo_blotto.games.dilemma.grid import operators

PRISON = {"reward": -1, "temptation": 0, "sucker": -3, "punishment": -2}


def closed_form(a, b, c, d, size, learner, strength):
    """Nowak, "Evolutionary Dynamics", chapter 7. The mutant earns a against its like and b against a resident."""
    total = product = 1
    for i in range(1, size):
        mutant = (a * (i - 1) + b * (size - i)) / (size - 1)
        resident = (c * i + d * (size - i - 1)) / (size - 1)
        if learner == "moran":
            product *= (1 - strength + strength * resident) / (1 - strength + strength * mutant)
        else:
            product *= math.exp(strength * (resident - mutant))
        total += product
    return 1 / total


def grid_of(strategies, payouts, **more):
    return dilemma.Grid(list("abcdefghijkl"), np.array(strategies, np.uint8), payouts=np.array(payouts, float), **more)


def agrees(fixed, runs, exact):
    return binomtest(fixed, runs, exact).pvalue > 0.001


@pytest.mark.parametrize(
    ("mutant", "rules", "table", "size", "learner", "strength"),
    [
        ("tit-for-tat", {"games": 10}, (3, 0.9, 1.4, 1), 10, "moran", 1),
        ("tit-for-tat", {"games": 10}, (3, 0.9, 1.4, 1), 30, "fermi", 0.4),
        ("cooperator", {}, (3, 0, 5, 1), 7, "moran", 0.2),
        ("cooperator", PRISON, (2, 0, 3, 1), 5, "moran", 0.5),
        ("cooperator", PRISON, (-1, -3, 0, -2), 5, "fermi", 0.5),
        ("random", {"preset": "snowdrift"}, (2.25, 1, 2, 0), 2, "fermi", 2),
        ("grudger", {}, (0, 0, 0, 0), 12, "moran", 0),
    ],
)
def test_fixation_is_as_often_as_the_closed_form_says(mutant, rules, table, size, learner, strength):
    strengths = {"intensity" if learner == "moran" else "beta": strength}
    found = dilemma.fixation(
        mutant, "defector", dilemma.Rules(**rules), size=size, learner=learner, runs=40_000, seed=1, **strengths
    )
    exact = closed_form(*table, size, learner, strength)
    assert found.exact == pytest.approx(exact)
    assert agrees(found.fixed, found.runs, exact)
    assert (found.low, found.high) == pytest.approx(tuple(binomtest(found.fixed, 40_000).proportion_ci(0.95, "wilson")))


def test_a_constant_advantage_has_the_textbooks_value():
    rules = dilemma.Rules(reward=1.1, sucker=1.1, temptation=1, punishment=1)
    found = dilemma.fixation("cooperator", "defector", rules, size=100, runs=2000, seed=1)
    assert found.exact == pytest.approx((1 - 1 / 1.1) / (1 - 1.1**-100))
    assert agrees(found.fixed, found.runs, found.exact)


def test_those_who_earn_nothing_have_no_children_unless_nobody_earns():
    assert dilemma.fixation("cooperator", "defector", runs=500)[:3] == (0, 500, 0)
    nothing = dilemma.Rules(reward=0, sucker=0, temptation=0, punishment=0)
    found = dilemma.fixation("cooperator", "defector", nothing, size=4, seed=1)
    assert found.exact == pytest.approx(0.25)
    assert agrees(found.fixed, found.runs, 0.25)


def test_the_seed_alone_decides(monkeypatch):
    whole = dilemma.fixation("joss", "grudger", runs=300, seed=4)
    monkeypatch.setattr(invasion, "WORK_AT_ONCE", 10**4)
    assert dilemma.fixation("joss", "grudger", runs=300, seed=4) == whole


@pytest.mark.parametrize(
    ("rules", "settings", "fault"),
    [
        ({"preset": "snowdrift"}, {"size": 500}, "Not even one run fits"),
        ({}, {"size": 1000, "intensity": 0, "runs": 10**6}, "runs fit"),
        ({}, {"beta": 2}, "beta would have no effect"),
        ({}, {"learner": "fermi", "intensity": 0.5}, "intensity would have no effect"),
        ({"side": 5}, {}, "side would have no effect"),
        ({}, {"size": 1}, "size must be"),
    ],
)
def test_what_cannot_be_measured_is_refused(rules, settings, fault):
    with pytest.raises(InputError, match=fault):
        dilemma.fixation("cooperator", "defector", dilemma.Rules(**rules), **settings)


@pytest.mark.parametrize(("learner", "strength"), [("moran", {"intensity": 0.8}), ("fermi", {"beta": 0.7})])
def test_a_well_mixed_grid_fixes_as_the_closed_form_says(learner, strength):
    rules = dilemma.Rules(strategies="cooperator,defector", shares="3,1", rounds=2, **PRISON)
    toolbox = dilemma.toolbox(rules, matcher="everyone", learner=learner, **strength)
    fixed = 0
    for seed in range(500):
        counts = (generation.populations[0].strategies.sum() for generation in loop.generations(toolbox, 4, seed))
        fixed += next(count for count in counts if count in (0, 4)) == 4
    assert agrees(int(fixed), 500, closed_form(1, 3, 0, 2, 4, learner, *strength.values()))


def test_everyone_is_each_other_player_once():
    rows = operators.everyone(grid_of([0] * 9, [])).tolist()
    assert [sorted(row) for row in rows] == [[other for other in range(9) if other != me] for me in range(9)]


@pytest.mark.parametrize("radius", [0, 1, 2])
def test_each_model_is_copied_as_often_as_it_should_be(radius):
    strategies, payouts = np.random.randint(12, size=36), np.random.randint(-8, 8, 36)
    grid = grid_of(strategies, payouts, games=4, lowest_payoff=-2)
    by_moran = np.array([operators.moran(grid, 0.9, 36, radius) for _ in range(3000)])
    by_fermi = np.array([operators.fermi(grid, 1.5, 36, radius) for _ in range(3000)])
    for player in (0, 17, 35):
        others = oracle.neighbors(player, 6, radius or 3)
        parents = others if radius else range(36)
        fitness = np.bincount(strategies[parents], 0.1 + 0.9 * (payouts[parents] / 4 + 2), 12)
        assert np.bincount(by_moran[:, player], minlength=12) / 3000 == pytest.approx(fitness / fitness.sum(), abs=0.03)
        copied = 1 / (1 + np.exp(1.5 * (payouts[player] - payouts[others]) / 4)) / len(others)
        chances = np.bincount(strategies[others], copied, 12)
        chances[strategies[player]] += 1 - copied.sum()
        assert np.bincount(by_fermi[:, player], minlength=12) / 3000 == pytest.approx(chances, abs=0.03)


@pytest.mark.parametrize("learner", ["moran", "fermi", "local-moran", "local-fermi"])
def test_a_turn_changes_no_more_players_than_it_updates(learner):
    film = evolve(dilemma.toolbox(learner=learner, updates=3), 49, 40, 1).population.film
    assert (np.diff(film, axis=0) != 0).sum(axis=1).max() == 3


def test_the_command_tells_the_measure_beside_the_closed_form():
    line = "tit-for-tat defector --games 10 --size 10 --runs 500 --seed 1"
    found = json.loads(CliRunner().invoke(fixation, f"{line} --json").stdout)
    assert found["exact"] == pytest.approx(closed_form(3, 0.9, 1.4, 1, 10, "moran", 1))
    said = CliRunner().invoke(fixation, line).stdout
    assert f"took over in {found['fixed']} of 500 runs" in said
    assert f"{found['low']:.4g} to {found['high']:.4g}" in said
