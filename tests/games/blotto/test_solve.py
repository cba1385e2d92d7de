import json
import math
from pathlib import Path

import numpy as np
import pytest

import blotto_oracle as oracle
from evo_blotto.games import blotto
from evo_blotto.games.blotto.game import Blotto
from evo_blotto.games.blotto.kernel import wars
from evo_blotto.games.blotto.replies import allocations
from evo_blotto.games.blotto.solving.solver import fictitious_play
from evo_blotto.numerics.interior import near_equilibrium
from evo_blotto.numerics.matrix_game import equilibrium

# By linear program over the full matrix: plurality, majority, margin.
VALUES = {
    (6, 5, 3): (4 / 9, 2 / 7, 4 / 27),
    (10, 8, 3): (7 / 15, 63 / 143, 5 / 27),
    (15, 10, 3): (1, 4 / 5, 1 / 3),
    (21, 20, 4): (0.118742, 0.058155, 1 / 24),
}
VICTORIES = ["plurality", "majority", "margin"]


@pytest.mark.parametrize("size", VALUES)
@pytest.mark.parametrize("victory", VICTORIES)
def test_known_values(size, victory):
    (more, fewer, battles), value = size, VALUES[size][VICTORIES.index(victory)]
    for ours, theirs, sign in ((more, fewer, 1), (fewer, more, -1)):
        rules = blotto.Rules(ours, battles, victory, enemy_soldiers=theirs)
        solution = blotto.solve(rules)
        assert solution.value == pytest.approx(sign * value, abs=1e-6)
        assert solution.exact
        assert blotto.toolbox(rules).game.measuring.value() == pytest.approx((sign * value,) * 2, abs=1e-6)


@pytest.mark.parametrize("victory", VICTORIES)
@pytest.mark.parametrize("enemy", [7, 5])
@pytest.mark.parametrize(
    "options", [{}, {"weights": "rising"}, {"redistribution": 0.5}, {"weights": (3, 1, 1), "redistribution": 1}]
)
def test_no_reply_beats_either_mixture(victory, enemy, options):
    rules = blotto.Rules(7, 3, victory, enemy_soldiers=enemy, **options)
    solution = blotto.solve(rules)
    assert solution.game.shuffled == (not options)
    for (genomes, probabilities), replier, sign in zip(
        (each.mixture for each in solution.defences), (enemy, 7), (-1, 1)
    ):
        earned = oracle.best_reply(rules, replier, genomes.tolist(), probabilities, solution.game.shuffled)
        assert earned == pytest.approx(sign * solution.value, abs=1e-6)


@pytest.mark.parametrize("options", [{"redistribution": 0.5}, {"redistribution": 0.5, "enemy_soldiers": 18}])
@pytest.mark.slow
def test_games_that_outgrow_the_simplex_method(options):
    rules = blotto.Rules(**options)
    solution = blotto.solve(rules)
    genomes, probabilities = solution.strategy
    worst = (probabilities @ wars.payoffs(rules, genomes, allocations.every(rules.budgets[1], 4))).min()
    assert solution.exploitability <= 1e-6
    assert worst == pytest.approx(solution.value, abs=1e-6)


def test_weighted_margin_on_flows():
    rules = blotto.Rules(24, 5, "margin", "rising")
    genomes, probabilities = blotto.solve(rules).strategy
    assert (wars.payoffs(rules, allocations.every(24, 5), genomes) @ probabilities).max() < 1e-6


def test_both_matrix_solvers_agree():
    payoffs = np.random.uniform(-1, 1, (40, 30))
    first, second, value = equilibrium(payoffs)
    assert (first @ payoffs).min() == pytest.approx(value) == (payoffs @ second).max()
    assert equilibrium(payoffs[::-1], (first, second)).value == pytest.approx(value)
    first, second = near_equilibrium(payoffs, [np.ones(40) / 40, np.ones(30) / 30], 1, 1e-8, math.inf)
    assert (first @ payoffs).min() == pytest.approx(value, abs=1e-8) == (payoffs @ second).max()


def test_fictitious_play_closes_in():
    game = Blotto(blotto.Rules(weights="rising"))
    (mixture,) = next(fictitious_play(game, math.inf, 0))
    assert game.measuring.best_reply(0, mixture, 0, 1).payoff < 0.1


@pytest.mark.parametrize(("soldiers", "battles", "exact"), [(40, 5, True), (100, 10, False)])
def test_a_time_limit_returns_a_mixture_and_its_true_gap(soldiers, battles, exact):
    rules = blotto.Rules(soldiers, battles, weights="rising")
    solution = blotto.solve(rules, time_limit=0.001)
    (genomes, probabilities), reply = solution.defences[0]
    assert solution.exact == exact
    assert 0.01 < solution.exploitability == pytest.approx(oracle.against(rules, reply.genome, genomes, probabilities))


def test_solve_saves_a_mixture_for_play(cli):
    result = cli("solve --soldiers 6 --battles 3 --enemy-soldiers 5 --draw 3 --out here --json")
    assert (result["value"], result["exact"], result["shuffled"]) == (pytest.approx(4 / 9), True, True)
    assert [sum(allocation) for allocation in result["drawn"]] == [6, 6, 6]
    assert json.loads(Path("here/strategy.json").read_text())["strategy"] == result["strategy"]
    assert Path("here/marginals.png").read_bytes().startswith(b"\x89PNG")
    tally = cli("play blotto here/strategy.json here --matches 40000 --seed 1 --json")
    assert tally["first_wins"] - tally["second_wins"] == pytest.approx(4 / 9, abs=0.02)
    assert "exists" in cli("solve --out here", code=2)
    assert "optimal" in cli("solve")
