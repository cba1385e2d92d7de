"""Fictitious play, crowding, the mirrored evolution strategy, and what is built on them."""

import json
import shlex

import numpy as np
import pytest

from evo_blotto import evolve, load
from evo_blotto.core.individual import Individual, assign
from evo_blotto.core.mixture import Mixture
from evo_blotto.engine.fictitious_play import History
from evo_blotto.games import blotto, own, pong, tanks
from evo_blotto.games.blotto.game import smallest_game
from evo_blotto.games.tanks import clones, kernel, match
from places import ROOT
from setups import undercut


def test_a_history_weighs_the_later_winners_more_and_merges_equals():
    history = History(np.array([[1, 1]]), np.ones(1), np.zeros(1, int), 0)
    for winner in ([1, 2], [3, 4], [1, 2]):
        history = history.joined(np.array([winner]))
    assert history.strategies.tolist() == [[1, 1], [1, 2], [3, 4]]
    assert history.mixture().probabilities == pytest.approx(np.array([1, 1 + 3, 2]) / 7)
    assert len(history.opponents(2).genomes) <= 2


def test_fictitious_play_nears_undercuts_known_solution():
    toolbox = own.toolbox(own.Rules([(1, 5)], stakes=9), undercut, algorithm="fictitious-play", sample=100)
    _, mixture = evolve(toolbox, 24, 1500, 1, measure_every=1500).result()
    shares = np.bincount(mixture.genomes[:, 0], mixture.probabilities)[1:]
    assert shares == pytest.approx(np.array([10, 26, 13, 16, 1]) / 66, abs=0.06)
    payoffs = np.array([[undercut([mine], [theirs]) for theirs in range(1, 6)] for mine in range(1, 6)])
    assert (payoffs @ shares).max() < 0.25  # Any single number concedes at least 2.


@pytest.mark.parametrize("rules", ["--weights rising", "--enemy-soldiers 10"])
@pytest.mark.slow
def test_fictitious_play_gives_a_mixture_that_is_hard_to_exploit(cli, rules):
    line = f"evolve --algorithm fictitious-play --soldiers 12 {rules} --size 60 --generations 800 --seed 1 --json"
    found = cli(line)
    assert found["exact"] and found["exploitability"] < 0.08
    assert sum(entry["probability"] for entry in found["strategy"]) == pytest.approx(1)


def test_crowding_keeps_two_unequal_peaks():
    def height(genome):
        return max(1 - abs(genome[0] - 0.2), 0.99 - abs(genome[0] - 0.8))

    def near_a_little(genome):
        genome[0] += np.random.normal(0, 0.01)
        return (genome,)

    shares = {}
    for breeding in ("crowding", "generational"):
        toolbox = own.toolbox(own.Rules([(0.0, 1.0)]), lambda a, b: height(a) - height(b), breeding=breeding)
        toolbox.register("mutate", near_a_little)
        shares[breeding] = np.mean(np.array(evolve(toolbox, 40, 60, 1, effort=0).population) > 0.5)
    assert shares["generational"] == 0
    assert 0.2 < shares["crowding"] < 0.8


def test_samples_are_mirrored_and_the_centre_moves_uphill():
    toolbox = own.toolbox(own.Rules([(-1.0, 1.0)] * 3), lambda first, second: 0, algorithm="mirrored-es")
    population = [Individual([0.0, 0.0, 0.0]) for _ in range(40)]
    assign(population, np.zeros(40))
    population = toolbox.breed(population)
    assert np.array(population[:19]) == pytest.approx(-np.array(population[20:39]))
    assign(population, np.array(population) @ [1, -1, 1])
    # Adam's first step has the full length in every gene.
    assert np.mean(toolbox.breed(population), axis=0) == pytest.approx([0.02, -0.02, 0.02])


@pytest.mark.parametrize(
    ("rules", "algorithm"),
    [("", "nash-memory"), ("--soldiers 9 --battles 3 --weights 1,2.5,3 --redistribution 1/3", "fictitious-play")],
)
@pytest.mark.slow
def test_a_beaten_champions_verdict_ends_with_a_command_for_the_same_rules(cli, rules, algorithm):
    said = cli(f"evolve {rules} --size 8 --generations 5 --seed 1")
    command = shlex.split(said.partition("To evolve one: evo-blotto")[2].splitlines()[0])
    assert algorithm in command
    better = cli("", *command, "--size", 8, "--generations", 5)
    assert better.splitlines()[0] == said.splitlines()[0]
    assert "To evolve one" not in better


def test_play_gives_the_share_of_balls_returned(cli):
    assert cli("play pong predictor follower --matches 5 --seed 1 --json")["first_returns"] == 1
    told = cli("play pong still predictor --seed 3 --json")
    played = pong.play("still", "predictor", seed=3)
    assert 0 <= told["first_returns"] < 0.6 and told["second_returns"] == 1
    assert sum(played.returns) == played.rallies[-1].returns

    one_ball = cli("play pong still still --points 1 --seed 1 --json")
    assert {one_ball["first_returns"], one_ball["second_returns"]} == {0, None}


def test_a_blinded_network_ignores_the_other_paddle():
    game = pong.toolbox().game
    genome = np.random.uniform(-0.3, 0.3, (1, 121))
    states = [pong.State(10, 20, -6, 2, 30, 1, place, place / 20) for place in (-90, 90)]
    for weights, answers in ((genome, 2), (game._blinded(genome), 1)):
        assert len({pong.Controller(weights[0]).tick(state) for state in states}) == answers


def test_the_flanking_team_goes_round_every_map():
    rules = tanks.Rules(map="new", mountains=10)
    games = match.play(rules, np.array([kernel.FLANKING]), np.array([kernel.IDLE]), match.starts(rules, 16, 1))
    assert not games.tanks(kernel.BUMPED).any()
    assert (games.winners == 1).all()


@pytest.mark.slow
def test_a_sparring_run_says_that_it_trained_on_the_scripted_team(cli):
    said = cli("evolve tanks --algorithm sparring --size 8 --generations 2 --hidden 10 --seed 1 --out spar")
    assert "Bred against scripted" in said
    # These two have equally many weights, and only their folders tell them apart.
    cli("evolve tanks --size 8 --generations 0 --hidden 11 --seed 1 --out plain")
    assert len(load("spar").champion) == len(load("plain").champion)
    for folder in ("spar", "plain"):
        run = load(folder)
        wins, _, _ = run.game.trial(run.champion, "idle", map=4, count=400)
        assert cli(f"play tanks {folder} idle --map 4 --matches 400 --json")["first_wins"] == pytest.approx(
            wins, abs=0.15
        )
    assert cli("play tanks spar plain --map 4 --json")["ties"] in (0, 1)


def test_a_blinded_tank_ignores_enemy_tanks_and_nothing_else():
    rules = tanks.Rules(hidden=5, bearings=True)
    tank = np.random.uniform(-0.2, 0.2, match.genes(rules))
    for network, weights in zip(rules.networks, np.split(clones._blinded(tank, rules), [rules.networks[0].size])):
        at_rest = network.forward(weights, np.zeros(19))
        ignored = [place for place in range(19) if (network.forward(weights, np.eye(19)[place]) == at_rest).all()]
        assert ignored == [12, 13, 14, 15, 17]


def test_self_play_meets_no_built_in_team(monkeypatch):
    drivers = set()
    finish = match.finish
    monkeypatch.setattr(match, "finish", lambda field, *rest: drivers.update(field.drivers) or finish(field, *rest))
    toolbox = tanks.toolbox(tanks.Rules(ticks=50), algorithm="self-play")
    toolbox.evaluate(toolbox.population(n=5), toolbox.enemy_population(n=5))
    assert drivers == {kernel.NETWORK}


def test_weight_decay_draws_the_centre_toward_0():
    rules = own.Rules([(-1.0, 1.0)])
    toolbox = own.toolbox(rules, lambda first, second: 0, algorithm="mirrored-es", learning_rate=0.1, weight_decay=0.5)
    population = [Individual([0.8]) for _ in range(5)]
    for _ in range(3):
        assign(population, np.zeros(5))
        population = toolbox.breed(population)
    assert np.mean(population) == pytest.approx(0.8 * 0.95**2)


def test_bearings_tell_on_which_side_the_nearest_enemy_in_sight_is():
    bodies = np.zeros((kernel.BODIES, kernel.COLUMNS))  # Tank 0 looks east from the origin.
    bodies[5:, [kernel.X, kernel.Y]] = [(300, 40), (100, -4), (-50, 0), (20, 1), (400, 50)]
    bodies[[5, 6, 7, 9], kernel.HEALTH] = 100
    inputs = np.zeros((19, 1), np.float32)
    kernel.sense(bodies, np.zeros((0, 4)), 0, inputs, 0)
    kernel.take_bearings(bodies, 0, inputs, 0)
    assert inputs[12:, 0] == pytest.approx([1, 1, 0, 0, 1, -0.4, 1])


def test_the_proved_mixture_can_be_played_and_holds_against_a_search(cli):
    path = ROOT / "output/classic/strategy.json"
    saved = json.loads(path.read_text("utf-8"))
    mixture = Mixture(*(np.array([entry[key] for entry in saved["strategy"]]) for key in ("allocation", "probability")))
    game = smallest_game(blotto.Rules(100, 10))
    assert game.measuring.best_reply(0, mixture, 1, 1).payoff <= saved["exploitability"] + 1e-9 <= 0.005
    assert cli("play blotto", path, "10,10,10,10,10,10,10,10,10,10", "--matches", 9999, "--json")["payoff"] > -0.05
