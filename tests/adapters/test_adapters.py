"""The adapters, on the real packages."""

from functools import partial

import numpy as np
import pytest

import evo_blotto
from evo_blotto import InputError, evolve, load


@pytest.fixture
def openspiel():
    pytest.importorskip("pyspiel")
    from evo_blotto.adapters import openspiel

    return openspiel


@pytest.fixture
def pettingzoo():
    pytest.importorskip("pettingzoo")
    from evo_blotto.adapters import pettingzoo

    return pettingzoo


@pytest.mark.parametrize(("algorithm", "generations"), [("ga", 3), ("nash-memory", 3), ("nash-memory", 40)])
def test_exploitability_on_kuhn_poker_is_openspiels(openspiel, algorithm, generations):
    import pyspiel
    from open_spiel.python.algorithms.exploitability import exploitability

    run = evolve(openspiel.toolbox("kuhn_poker", algorithm=algorithm), 12, generations, 1)
    theirs = exploitability(pyspiel.load_game("kuhn_poker"), openspiel.tabular_policy("kuhn_poker", run))
    assert openspiel.exploitability(run) == pytest.approx(theirs, abs=1e-9)
    assert (theirs < 1e-6) == (generations == 40)


@pytest.mark.parametrize("game", ["tic_tac_toe", "leduc_poker", "matrix_rps"])
def test_networks_play_openspiels_games(openspiel, game):
    evolve(openspiel.toolbox(game, "network", hidden=2), 4, 1, 1, "run", effort=0)
    assert load("run").last.number == 1


@pytest.mark.parametrize(
    ("game", "words"),
    [("no_such", "no game"), ("matrix_pd", "not zero-sum"), ("kuhn_poker(players=3)", "two"), ("go", "too large")],
)
def test_an_unfit_openspiel_game_is_refused(openspiel, game, words):
    with pytest.raises(InputError, match=words):
        openspiel.toolbox(game)


@pytest.mark.parametrize("policy", ["network", "table"])
def test_a_turn_based_game_is_played_with_legal_moves_only(pettingzoo, policy):
    from pettingzoo.classic import tictactoe_v3

    # The raw environment fails on an illegal move.
    toolbox = pettingzoo.toolbox(tictactoe_v3.raw_env, policy, hidden=2, rows=16)
    evolve(toolbox, 4, 1, 1, "run", effort=0)
    assert evo_blotto.play(toolbox, "run", "run") in (-1, 0, 1)

    def first_free(observation, mask):
        return int(np.argmax(mask))

    # Squares 0, 2, 4 and 6 go to the first player, and the last three are a diagonal.
    assert evo_blotto.play(toolbox, first_free, first_free) == 1


@pytest.mark.parametrize("kind", ["parallel_env", "env"])
def test_paper_is_found_against_rock(pettingzoo, kind):
    from pettingzoo.classic import rps_v2

    def rock(observation, mask):
        return 0

    toolbox = pettingzoo.toolbox(partial(getattr(rps_v2, kind), max_cycles=3), "table", rows=4)
    rocks = {"rock": rock}
    run = evolve(toolbox, 12, 10, 1, evaluation="fixed", opponents=rocks, enemy_opponents=rocks, effort=0)
    assert evo_blotto.play(toolbox, run, rock) == 3
    assert evo_blotto.play(toolbox, rock, run) == -3
