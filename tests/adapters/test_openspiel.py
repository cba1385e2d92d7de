"""The OpenSpiel adapter, against OpenSpiel's own measures."""

import pickle

import numpy as np
import pytest

from evo_blotto import InputError, evolve, load, resume

pyspiel = pytest.importorskip("pyspiel")

from open_spiel.python.algorithms import expected_game_score, exploitability  # noqa: E402

from evo_blotto.adapters import openspiel  # noqa: E402
from evo_blotto.adapters.game_tree import InformationStates  # noqa: E402


def their_nash_conv(name, run):
    game = pyspiel.load_game_as_turn_based(name)
    return exploitability.nash_conv(game, openspiel.tabular_policy(name, run))


@pytest.mark.parametrize(
    ("algorithm", "generations", "most"),
    [("ga", 3, 1), ("nash-memory", 3, 1), ("nash-memory", 40, 1e-6), ("fictitious-play", 200, 0.03)],
)
def test_exploitability_on_kuhn_poker_is_openspiels(algorithm, generations, most):
    run = evolve(openspiel.toolbox("kuhn_poker", algorithm=algorithm), 12, generations, 1)
    theirs = their_nash_conv("kuhn_poker", run) / 2
    assert openspiel.exploitability(run) == pytest.approx(theirs, abs=1e-9)
    # The report has each side's, as a share of the stakes of 2.
    assert sum(run.findings(side)["exploitability"] for side in (0, 1)) == pytest.approx(theirs, abs=1e-6)
    assert theirs < most


def test_a_constant_sum_drops_out():
    game = pyspiel.create_matrix_game([[7, 4], [3, 6]], [[3, 6], [7, 4]])
    run = evolve(openspiel.toolbox(game, algorithm="nash-memory"), 6, 20, 1)
    assert openspiel.nash_conv(run) == pytest.approx(0, abs=1e-9)
    table = openspiel.tabular_policy(game, run).action_probability_array
    assert table == pytest.approx(np.array([[1 / 2, 1 / 2], [1 / 3, 2 / 3]]))


def test_a_mixture_of_tables_earns_what_its_policy_does():
    name = "goofspiel(num_cards=3,imp_info=True)"
    toolbox = openspiel.toolbox(name, algorithm="fictitious-play")
    run = evolve(toolbox, 4, 12, 1, effort=0)
    first, second = (run.found(side).mixture for side in (0, 1))
    payoffs = toolbox.game.zero_sum
    match_by_match = first.probabilities @ payoffs.table(0, first.genomes, [second.genomes]) @ second.probabilities
    at_once = first.probabilities @ payoffs.expected(0, first.genomes, second, 0)
    start = pyspiel.load_game_as_turn_based(name).new_initial_state()
    theirs, _ = expected_game_score.policy_value(start, [openspiel.tabular_policy(name, run)] * 2)
    assert theirs != 0
    assert [match_by_match, at_once] == pytest.approx([theirs, theirs])


def test_a_trembling_table_sometimes_leaves_its_path():
    states = InformationStates({"start": [0, 1], "after 1": [0, 1, 2]}, parents=[0, 2])
    table = np.array([[0, 2]])
    assert states.plans(table).tolist() == [[1, 1, 0, 0, 0, 0]]
    assert states.plans(table, 0.3)[0] == pytest.approx([1, 0.85, 0.15, 0.015, 0.015, 0.12])
    with pytest.raises(InputError):
        states.plans(np.array([[0, 3]]))


def test_the_sums_of_a_history_are_those_of_its_tables_and_survive_a_pause():
    def toolbox():
        return openspiel.toolbox("kuhn_poker", algorithm="fictitious-play", winners=2)

    whole = evolve(toolbox(), 6, 30, 1, effort=0)
    evolve(toolbox(), 6, 13, 1, "run", effort=0, report=False)
    paused = resume("run", 30, toolbox(), report=False)
    for side, states in enumerate(whole.game.tree.players):
        memory = paused.last.memory
        weights = memory[f"History.weights{side}"]
        mean = states.mean_plan(whole.found(side).mixture)
        assert memory[f"Sums.features{side}"] / weights.sum() == pytest.approx(mean)


def test_a_folder_gives_the_exploitability_with_or_without_its_game():
    run = evolve(openspiel.toolbox("kuhn_poker"), 4, 1, 1, "run", report=False)
    theirs = their_nash_conv("kuhn_poker", run)
    assert openspiel.nash_conv(load("run")) == pytest.approx(theirs)
    assert openspiel.nash_conv(load("run", openspiel.toolbox("kuhn_poker"))) == pytest.approx(theirs)
    with pytest.raises(InputError):
        openspiel.champion_policy(load("run"))
    with pytest.raises(InputError):
        openspiel.tabular_policy("matrix_rps", run)


@pytest.mark.parametrize("name", ["kuhn_poker(players=3)", "matrix_pd", "matching_pennies_3p", "tiny_hanabi"])
def test_nash_conv_is_openspiels_for_any_players_and_any_sum(name):
    run = evolve(openspiel.toolbox(name), 6, 2, 1, effort=0)
    assert openspiel.nash_conv(run) == pytest.approx(their_nash_conv(name, run), abs=1e-9)


def test_prisoners_learn_to_defect():
    run = evolve(openspiel.toolbox("matrix_pd"), 10, 10, 1, effort=0)
    assert openspiel.tabular_policy("matrix_pd", run).action_probability_array.tolist() == [[0, 1], [0, 1]]
    assert openspiel.nash_conv(run) == 0


@pytest.mark.parametrize(
    ("name", "policy"),
    [
        ("tic_tac_toe", "network"),
        ("matrix_bos", "network"),
        ("blotto(coins=4)", "table"),
        ("matching_pennies_3p", "network"),
    ],
)
def test_champions_that_are_taken_away_play_as_they_did(name, policy):
    toolbox = openspiel.toolbox(name, policy, hidden=2)
    run = evolve(toolbox, 4, 1, 1, effort=0)
    policies = [pickle.loads(pickle.dumps(openspiel.champion_policy(run, each))) for each in range(run.sides)]
    state = pyspiel.load_game_as_turn_based(name).new_initial_state()
    with pytest.raises(InputError):
        policies[1](state)
    while not state.is_terminal():
        state.apply_action(policies[state.current_player()](state))
    champions = [np.array([each.strategy]) for each in run.last_champions]
    assert state.returns() == run.game.outcomes(champions, np.zeros((run.sides, 1), int), 0)[0].tolist()
    if policy == "network":
        with pytest.raises(InputError):
            openspiel.nash_conv(run)


def test_a_game_without_a_name_goes_to_a_worker_as_a_table_only():
    game = pyspiel.load_efg_game(pyspiel.get_kuhn_poker_efg_data())
    copy = pickle.loads(pickle.dumps(openspiel.toolbox(game).game))
    always_pass = np.zeros((1, 6), int)
    assert copy.payoffs.table(0, always_pass, [always_pass + 1])[0, 0] == pytest.approx(-0.5)
    with pytest.raises(InputError, match="table"):
        pickle.dumps(openspiel.toolbox(game, "network").game)


@pytest.mark.parametrize(
    ("game", "words"),
    [
        ("no_such", "no game"),
        ("kuhn_poker(cards=4)", "cards"),
        (None, "pyspiel.Game"),
        ("go", "too large"),
        ("tic_tac_toe", "information states"),
        ("goofspiel(num_cards=4)", "forgets"),
        ("dark_hex_ir(board_size=2)", "forgets"),
        ("liars_dice_ir", "forgets"),
        ("negotiation", "luck"),
        ("mfg_garnet", "mean-field"),
        ("catch", "one player"),
    ],
)
def test_an_unfit_game_is_refused(game, words):
    with pytest.raises(InputError, match=words):
        openspiel.toolbox(game)


@pytest.mark.slow
def test_fictitious_play_learns_leduc_poker():
    toolbox = openspiel.toolbox("leduc_poker", algorithm="fictitious-play")
    run = evolve(toolbox, generations=3000, seed=2, effort=0)
    theirs = their_nash_conv("leduc_poker", run) / 2
    assert openspiel.exploitability(run) == pytest.approx(theirs)
    assert theirs < 0.25  # Random play has 2.37.
