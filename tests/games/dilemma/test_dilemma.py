"""The dilemma's rules: matches, matchers, learners and memory."""

import itertools
import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import dilemma_oracle as oracle
from dilemma_oracle import as_json
from evo_blotto import InputError, evolve
from evo_blotto.core.individual import genomes
from evo_blotto.engine import loop
from evo_blotto.games import dilemma
from evo_blotto.games.dilemma import kernel
from evo_blotto.games.dilemma.genome import minimised
from evo_blotto.games.dilemma.grid import operators
from evo_blotto.games.dilemma.machinefile import read_machine
from evo_blotto.games.dilemma.strategies import BUILT_IN, show

NAMES = list(oracle.STRATEGIES)
#: The row's total against the column over 200 games, in the order of NAMES. Computed with the Axelrod library 4.14.0.
AXELROD = [
    [600, 0, 600, 600, 600, 600, 597, 300],
    [1000, 200, 204, 204, 600, 208, 200, 600],
    [600, 199, 600, 600, 600, 600, 500, 498],
    [600, 199, 600, 600, 600, 600, 203, 597],
    [600, 100, 600, 600, 600, 600, 401, 450],
    [600, 198, 600, 600, 600, 600, 597, 300],
    [602, 200, 500, 203, 401, 602, 200, 500],
    [800, 100, 503, 107, 450, 800, 500, 400],
]


@st.composite
def machines(draw):
    state = st.integers(0, (count := draw(st.integers(1, 6))) - 1)
    row = st.fixed_dictionaries({"move": st.sampled_from("CD"), "on_cooperate": state, "on_defect": state})
    return {"start": draw(state), "states": draw(st.lists(row, min_size=count, max_size=count))}


def results(first, second, count=1, **rules):
    same = np.zeros(count, int)
    return kernel.matches(dilemma.Rules(**rules), kernel.machines([first]), kernel.machines([second]), same, same, 1)


def grid_of(strategies, payouts=(), names=NAMES[:3]):
    return dilemma.Grid(names, np.array(strategies, np.uint8), payouts=np.array(payouts, float))


def test_the_built_in_strategies_score_as_in_axelrod(cli):
    for (i, first), (j, second) in itertools.product(enumerate(NAMES), repeat=2):
        result = cli(f"play dilemma {first} {second} --games 200 --json")
        assert (result["first_score"], result["second_score"]) == (AXELROD[i][j], AXELROD[j][i])


@given(machines(), machines(), st.integers(1, 30))
def test_a_match_agrees_with_the_oracle(first, second, games):
    payoffs = {"CC": 4, "DC": 7, "CD": 2, "DD": 1}
    ours, theirs, *scores = oracle.match(oracle.from_json(first), oracle.from_json(second), games, payoffs)
    expected = [[scores[0], scores[1], ours.count("D"), theirs.count("D")]]
    for spell in (read_machine, lambda machine: minimised(read_machine(machine))):
        assert results(spell(first), spell(second), games=games, reward=4, temptation=7, sucker=2).tolist() == expected


@given(machines())
def test_the_smallest_machine_has_a_state_for_each_way_to_go_on(machine):
    strategy = oracle.from_json(machine)
    pasts = ["".join(moves) for length in range(6) for moves in itertools.product("CD", repeat=length)]
    ways = {tuple(strategy("", past + future) for future in pasts) for past in pasts}
    assert len(minimised(read_machine(machine))) // 3 == len(ways)


def test_a_machine_is_shown_as_the_strategy_it_plays_like():
    assert show((2, 1, 2, 0, 1, 1, 1, 0, 3, 0, 0, 2, 0)) == "tit-for-tat"
    assert show((0, 1, 1, 1, 0, 1, 1)) == "0:D→1/1 1:C→1/1"


def test_noise_flips_each_move_on_its_own():
    flips = results(BUILT_IN["cooperator"], BUILT_IN["cooperator"], 50_000, games=1, noise=0.2)[:, 2:]
    assert [*flips.mean(axis=0), flips.all(axis=1).mean()] == pytest.approx([0.2, 0.2, 0.04], abs=0.005)
    assert results(BUILT_IN["cooperator"], BUILT_IN["defector"], noise=1).tolist() == [[75, 0, 15, 0]]
    # Two tit-for-tats see each other's slips, so in the long run all four outcomes are equally likely.
    echo = results(BUILT_IN["tit-for-tat"], BUILT_IN["tit-for-tat"], 20, games=20_000, noise=0.05)
    assert echo[:, :2].mean() / 20_000 == pytest.approx(2.25, abs=0.02)


def test_noise_on_the_grid_is_seen_and_remembered():
    def cooperation(name):
        rules = dilemma.Rules(strategies=name, noise=0.1, side=20, games=40)
        return evolve(dilemma.toolbox(rules, bias=1), generations=5, seed=1).row(-1)["cooperation"]

    assert [cooperation("cooperator"), cooperation("tit-for-tat")] == pytest.approx([0.9, 0.5], abs=0.02)


@pytest.mark.parametrize(
    ("rules", "method"),
    [
        ({"side": 5, "games": 6, "rounds": 2}, {"mutation_rate": 0.2, "bias": 0.6}),
        ({"side": 4, "games": 9}, {"matcher": "random", "learner": "random"}),
        ({"side": 6, "rounds": 3}, {"mutation_rate": 0.2, "matcher": "all-neighbors", "self_play": True, "radius": 2}),
        ({"side": 5, "games": 8, "strategies": "defector,cooperator"}, {"mutation_rate": 0.3}),
        ({"side": 16, "games": 40}, {"matcher": "random", "learner": "overall"}),  # The table of memories has to grow.
    ],
)
def test_turns_agree_with_an_oracle_where_each_player_has_its_own_memory(rules, method):
    toolbox, rounds = dilemma.toolbox(dilemma.Rules(**{"strategies": NAMES} | rules), **method), []
    match = toolbox.match
    toolbox.register("match", lambda grid: rounds.append(match(grid)) or rounds[-1])
    world = oracle.World([None] * rules["side"] ** 2)
    for generation in itertools.islice(loop.generations(toolbox, rules["side"] ** 2, 1), 6):
        (grid,) = generation.populations
        world.become([grid.names[strategy] for strategy in grid.strategies])
        payouts, cooperation = world.turn([opponents.tolist() for opponents in rounds])
        assert len(rounds) == rules.get("rounds", 1)
        assert (grid.payouts.tolist(), grid.cooperation) == (payouts, pytest.approx(cooperation))
        assert len(grid.memories) <= sum(map(len, world.memory))
        rounds.clear()


def test_imitators_do_not_inherit_a_grudge():
    # Player 0 is cheated by the defector, 3. Player 1 then takes up its strategy, and meets 3 for the first time.
    toolbox = dilemma.toolbox(dilemma.Rules(start=[[1, 0], [0, 2]]), matcher="random", learner="random")
    toolbox.register("match", lambda grid: [[3], [3 if grid.turn else 2], [1], [2]])
    toolbox.register("learn", lambda grid: [1, 1, 0, 2])
    assert evolve(toolbox, generations=1).population.payouts[:2].tolist() == [1, 0]


@pytest.mark.parametrize(("side", "radius"), [(3, 1), (6, 1), (5, 2), (8, 3)])
def test_neighbors_are_the_full_square(side, radius):
    grid = grid_of([0] * side**2)
    expected = [oracle.neighbors(player, side, radius) for player in range(side**2)]
    assert len(expected[0]) == {1: 8, 2: 24, 3: 48}[radius]
    assert np.sort(operators.all_neighbors(grid, radius, False)).tolist() == expected
    assert [sorted(set(row)) for row in operators.neighborhood(grid, 1000, radius, 1).tolist()] == expected
    assert all(player in row for player, row in enumerate(operators.all_neighbors(grid, radius, True)))


@pytest.mark.parametrize("bias", [0, 0.3, None])
def test_a_matcher_picks_each_opponent_as_often_as_it_should(bias):
    grid, games = grid_of([0] * 25), 40_000
    picked = operators.anyone(grid, games) if bias is None else operators.neighborhood(grid, games, 1, bias)
    for player, row in enumerate(picked):
        expected = np.full(25, 1 / 24 if bias is None else (1 - bias) / 16)
        expected[oracle.neighbors(player, 5, 1)] = 1 / 24 if bias is None else bias / 8
        expected[player] = 0
        assert np.bincount(row, minlength=25) / games == pytest.approx(expected, rel=0.12)


@given(st.integers(3, 9), st.integers(1, 4), st.integers(1, 30), st.integers(0, 99))
def test_everyone_learns_at_once_from_the_old_grid(side, radius, spread, seed):
    radius, rng = min(radius, (side - 1) // 2), np.random.default_rng(seed)
    grid = grid_of(rng.integers(12, size=side**2), rng.integers(-spread, spread, side**2))
    allowed = oracle.models(grid.strategies.tolist(), grid.payouts.tolist(), side, radius)
    assert all(map(set.__contains__, allowed, operators.best_neighbor(grid, radius).tolist()))


def test_equally_paid_neighbors_are_equally_likely_models():
    grid = grid_of([1, 2, 2, 0, 0, 0, 0, 0, 0], [5, 5, 5, 0, 1, 0, 0, 0, 0])
    taken = np.array([operators.best_neighbor(grid, 1) for _ in range(3000)])
    assert (taken[:, :3] == [1, 2, 2]).all()
    assert np.bincount(taken[:, 4]) / 3000 == pytest.approx([0, 1 / 3, 2 / 3], abs=0.03)


def test_payouts_that_are_equal_on_paper_are_equal():
    # Player 0 earns 0.1 three times, and player 1 earns 0.3 once.
    rules = dilemma.Rules(start=["0200", "0000", "0000", "0000"], reward=0.1, temptation=0.3, punishment=0)
    toolbox = dilemma.toolbox(rules)
    toolbox.register("match", lambda grid: [[2, 2, 2], [2, 1, 1], *[[1, 1, 1]] * 14])
    assert evolve(toolbox, generations=0).population.payouts[:2].tolist() == [0.3, 0.3]


def test_the_overall_and_random_learners():
    grid = grid_of([0, 0, 0, 1] * 10_000, [1, 1, 1, 9] * 10_000)
    assert np.bincount(operators.overall(grid), minlength=3) / 40_000 == pytest.approx([0.25, 0.75, 0], abs=0.01)
    assert np.bincount(operators.at_random(grid)) / 40_000 == pytest.approx([1 / 3] * 3, abs=0.01)
    assert operators.overall(grid_of([0, 1, 2, 1], [0] * 4)).tolist() == [0, 1, 2, 1]


def test_mutants_take_any_strategy():
    row = evolve(
        dilemma.toolbox(dilemma.Rules(side=100, shares="0,0,1"), mutation_rate=0.3), generations=1, seed=1
    ).row(1)
    assert [row["cooperator"], row["tit-for-tat"], row["defector"]] == pytest.approx([1000, 1000, 8000], abs=100)


def test_the_starting_mix_is_even_and_shuffled():
    starts = [evolve(dilemma.toolbox(), generations=0, seed=seed).population.strategies for seed in (1, 2)]
    assert [sorted(Counter(start).values()) for start in starts] == [[533, 533, 534]] * 2
    assert np.mean(starts[0] == starts[1]) == pytest.approx(1 / 3, abs=0.05)
    assert evolve(dilemma.toolbox(dilemma.Rules(preset="nowak-may")), generations=0).row(0)["cooperator"] == 1440


def test_nowak_and_mays_lone_defector_grows_a_kaleidoscope():
    run = evolve(dilemma.toolbox(dilemma.Rules(preset="nowak-may", side=99, start="lone-defector")), generations=60)
    assert run.series("cooperator")[1][[0, 1, 2, 3, 5, 10]].tolist() == [9800, 9792, 9776, 9760, 9720, 9548]
    squares = run.population.strategies.reshape(99, 99)
    assert np.array_equal(squares, squares.T) and np.array_equal(squares, squares[::-1])


def test_nowak_and_mays_fraction():
    run = evolve(dilemma.toolbox(dilemma.Rules(preset="nowak-may", side=200)), generations=400, seed=1)
    assert run.series("cooperator")[1][201:].mean() / 200**2 == pytest.approx(0.318, abs=0.01)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_defectors_need_strangers(seed):
    half, full = (evolve(dilemma.toolbox(bias=bias), generations=30, seed=seed).row(-1) for bias in (0.5, 1))
    assert half["defector"] == 1600
    assert full["tit-for-tat"] >= 0.76 * 1600


def test_the_film_is_bounded_and_does_not_depend_on_the_length(monkeypatch):
    monkeypatch.setattr("evo_blotto.games.dilemma.grid.population.MOST_FRAMES", 5)
    grids = []
    evolve(dilemma.toolbox(learner="random"), 16, 40, 1, watch=lambda run: grids.append(run.population))
    for grid in grids:
        assert min(grid.turn + 1, 3) <= len(grid.film) <= 5
        assert np.array_equal(grid.film, [each.strategies for each in grids[: grid.turn + 1 : grid.stride]])


def test_memory_that_outgrows_the_limit_stops_the_run(monkeypatch):
    monkeypatch.setattr("evo_blotto.games.dilemma.grid.turn.MOST_MEMORIES", 1000)
    with pytest.raises(InputError, match="remember over 1,000 opponents"):
        evolve(dilemma.toolbox(), generations=1)


@pytest.mark.parametrize(
    ("alias", "operator", "fault"),
    [
        ("match", lambda grid: np.full((16, 2), 16), "from 0 to 15"),
        ("match", lambda grid: np.full((16, 2), -1), "from 0 to 15"),
        ("match", lambda grid: [[1]] * 15 + [[1, 2]], "equally long row"),
        ("match", lambda grid: np.zeros((16, 0), int), "equally long row"),
        ("learn", lambda grid: grid.payouts / 100, "from 0 to 2"),
        ("learn", lambda grid: None, "returned None"),
        ("learn", lambda grid: grid.strategies.fill(0), "read-only"),
        ("learn", lambda grid: grid.neighbors(2), "needs a side of 5"),
        ("population", lambda n: [0] * 15, "population operator"),
        ("matcher", operators.anyone, "Register it as 'match'"),
    ],
)
def test_a_faulty_operator_is_named(alias, operator, fault):
    toolbox = dilemma.toolbox()
    toolbox.register(alias, operator)
    with pytest.raises(InputError, match=fault):
        evolve(toolbox, 16, 1)


def test_the_gas_fitness_is_a_round_robin():
    toolbox = dilemma.toolbox(dilemma.Rules(games=7), algorithm="ga", states=3)
    toolbox.game.payoffs.block = 4
    run = evolve(toolbox, 10, 3, 1)
    players = [oracle.from_json(as_json(genome)) for genome in genomes(run.population).tolist()]
    totals = [sum(oracle.match(one, other, 7)[2] for other in players if other is not one) for one in players]
    assert [each.fitness.values[0] * 7 for each in run.population] == pytest.approx(totals)
    champion = oracle.from_json(as_json(run.champion))
    against = [oracle.match(champion, strategy, 7)[2] / 7 for strategy in oracle.STRATEGIES.values()]
    assert run.row(-1)["vs_built_in"] == pytest.approx(np.mean(against), abs=1e-6)
    assert run.row(-1)["played"] == 4 * 45 * 7


@pytest.mark.parametrize(("games", "low", "high"), [(1, 0, 0.15), (100, 0.8, 1)])
def test_the_ga_finds_cooperation_only_where_games_repeat(games, low, high):
    run = evolve(dilemma.toolbox(dilemma.Rules(games=games), algorithm="ga"), 60, 100, 1)
    assert low <= run.series("cooperation")[1][75:].mean() <= high


def test_play_takes_a_machine_and_tallies(cli):
    machine = json.dumps(as_json(BUILT_IN["grudger"]))
    assert cli("play dilemma --json --games 200", machine, "alternator")["first_score"] == 597
    tally = cli("play dilemma cooperator defector --games 10 --noise 0.1 --matches 20000 --seed 1 --json")
    # A game goes as meant with probability 0.81, one side slips with 0.09 each, and both with 0.01.
    expected = [10 * (0.09 * 3 + 0.09 * 1 + 0.01 * 5), 10 * (0.81 * 5 + 0.09 * 3 + 0.09 * 1)]
    assert [tally["first_score"], tally["second_score"]] == pytest.approx(expected, abs=0.1)
    told = cli("play dilemma Tit-For-Tat alternator --games 3").splitlines()
    assert [line.split() for line in told[4:7]] == [
        ["1", "cooperates", "cooperates", "3", ":", "3"],
        ["2", "cooperates", "defects", "3", ":", "8"],
        ["3", "defects", "cooperates", "8", ":", "8"],
    ]
