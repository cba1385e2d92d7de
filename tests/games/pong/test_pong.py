import csv
import json
import math

import numpy as np
import pytest
from PIL import Image

import pong_oracle
from evo_blotto import InputError, evolve, load
from evo_blotto.core.individual import assign, genomes
from evo_blotto.games import pong
from evo_blotto.games.pong import kernel as k
from evo_blotto.games.pong.match import BUILT_IN, matches

RULES = pong.Rules()


def played(rules, left, right, rows):
    return k.play_all(k.court(rules), k.side(rules, np.array(left)), k.side(rules, np.array(right)), np.array(rows))


def trackers(count, fault=1.5):
    """One-neuron networks that chase the ball, each with faults of its own."""
    return np.array([0, 30, 0, 0, -30, 0, 0, 0, 0]) + np.random.normal(0, fault, (count, 9))


@pytest.mark.parametrize(("activation", "squash"), [("clip", lambda x: min(max(x, -1), 1)), ("tanh", math.tanh)])
def test_the_flat_layout_against_a_net_computed_by_hand(activation, squash):
    hidden = [[0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, -0.2], [9, 0, 0, 0, 0, 0, 0, 0, 0.5]]
    net = pong.Controller([*hidden[0], *hidden[1], 0.5, -0.25, 0.1], pong.Rules(layers="8-2-1", activation=activation))
    # The inputs are 0.5, -0.25, -1, 0.75, 0.1, 1, -0.5 and 0.2.
    first = squash(0.05 - 0.05 - 0.3 + 0.3 + 0.05 + 0.6 - 0.35 + 0.16 - 0.2)
    expected = 5 * squash(0.5 * first - 0.25 * squash(5) + 0.1)
    assert net.tick(pong.State(100, -50, -20 / 3, 5, 20, 5, -100, 1)) == pytest.approx(expected, abs=1e-5)
    assert RULES.network.size == 121


@pytest.mark.parametrize("layers", ["8-1", "8-8-4-2-1"])
def test_the_kernel_agrees_with_a_plain_loop(layers):
    rules = pong.Rules(points=3, rally_ticks=300, bounce_noise=0, layers=layers)
    # Small faults, since a paddle that flails would blow up the difference between single and double precision.
    nets = trackers(12, 0.2) if layers == "8-1" else np.random.uniform(-1, 1, (12, 121))
    for seed, (left, right) in enumerate(zip(nets[::2], nets[1::2])):
        match = pong.play(pong.Controller(left, rules), pong.Controller(right, rules), rules, seed)
        serves = match.frames[[0, *(rally.ticks for rally in match.rallies[:-1])], 1]
        plain = pong_oracle.match(left, right, rules.layers, serves, np.sign(match.frames[0, 0]), 0, 3, 300)
        assert plain == (*match.score, len(match.frames))


def test_the_two_sides_are_mirror_images():
    rules, nets, n = pong.Rules(layers="8-1"), trackers(40), np.arange(20)
    rows = matches(n, n + 20, n)
    forward, mirrored = (
        played(rules, nets, nets, rows),
        played(rules, nets, nets, rows[:, [1, 0, 2, 3]] * [1, 1, 1, -1]),
    )
    assert forward[:, k.RETURNS].sum() > 100
    assert np.array_equal(forward, mirrored[:, [1, 0, 3, 2, 5, 4, 7, 6, 8, 9]])


def test_a_result_does_not_depend_on_its_batch_and_is_its_replay():
    rules, nets, n = pong.Rules(layers="8-1"), trackers(20), np.arange(150)
    rows = matches(n % 20, n // 8, n)
    together = played(rules, nets, nets, rows)
    assert np.array_equal(together, [played(rules, nets, nets, [row])[0] for row in rows])
    for (left, right, seed, _), result in zip(rows[::30], together[::30]):
        match = pong.play(pong.Controller(nets[left], rules), pong.Controller(nets[right], rules), rules, seed)
        assert (*match.score, len(match.frames)) == (*result[:2], result[k.TICKS])


def test_nothing_tunnels_at_top_speed():
    match = pong.play("predictor", "predictor", pong.Rules(rallies=4, rally_ticks=3000, bounce_noise=10))
    x, y, *paddles = match.frames.T
    assert (match.score, [rally.ticks for rally in match.rallies]) == ((0, 0), [3000, 6000, 9000, 12000])
    assert np.abs(np.diff(y[:3000])).max() == pytest.approx(20 / 3, abs=1e-4)
    assert (np.abs(x).max(), np.abs(y).max() <= 150, np.abs(paddles).max() <= 131.25) == (200, True, True)


class Swing:
    """Follows the ball, and meets it at a given velocity."""

    def __init__(self, velocity):
        self.velocity, self.seen = velocity, []

    def tick(self, state):
        self.seen.append(state)
        return self.velocity if state.ball_x < -190 else state.ball_y - state.y


@pytest.mark.parametrize("velocity", [-1.5, 0, 1])
def test_the_paddles_velocity_reaches_the_ball(velocity):
    pong.play(player := Swing(velocity), "still", pong.Rules(rallies=1, bounce_noise=0), seed=1)
    assert player.seen[30].ball_vx == -player.seen[29].ball_vx > 0
    assert player.seen[30].ball_vy == pytest.approx(player.seen[29].ball_vy + velocity, abs=1e-4)


def test_a_python_controller_plays_under_the_same_physics():
    class Follower:
        def tick(self, state):
            return state.ball_y - state.y

    rules = pong.Rules(points=3)
    built_in = pong.play("still", "follower", rules, 5), pong.play("follower", "still", rules, 5)
    ours = pong.play("still", Follower(), rules, 5), pong.play(Follower(), "still", rules, 5)
    assert all(np.allclose(a.frames, b.frames, atol=0.01) for a, b in zip(built_in, ours))
    with pytest.raises(InputError, match=r"Swing\.tick must return a velocity"):
        pong.play(Swing(math.nan), "still", seed=1)


def test_serves_are_fair_and_the_predictor_never_loses_a_point():
    nets, n = np.random.uniform(-1, 1, (400, 121)), np.arange(200)
    results = played(RULES, nets, nets, matches(n, n + 200, n))
    assert np.mean(results[:, 0] > results[:, 1]) == pytest.approx(0.5, abs=0.1)
    results = played(RULES, [[BUILT_IN["predictor"]]], [[BUILT_IN["follower"]]], matches(0 * n, 0 * n, n))
    assert results[:, :2].tolist() == [[11, 0]] * 200


def test_a_rally_that_reaches_the_limit_is_nobodys_point():
    match = pong.play("still", "still", pong.Rules(rally_ticks=30))
    assert (match.score, len(match.rallies)) == ((0, 0), 60)


def test_self_play_learns_to_return_the_ball():
    run = evolve(pong.toolbox(pong.Rules(layers="8-4-1"), algorithm="ga"), 48, 120, 1, measure_every=120)
    assert run.logbook[0]["vs_follower"] == -1
    assert run.logbook[-1]["vs_follower"] > 0
    assert "exploitability" not in run.logbook[-1]
    assert np.abs(run.population).max() <= 8


@pytest.mark.slow
def test_the_default_learns_to_beat_the_follower():
    run = evolve(pong.toolbox(pong.Rules(layers="8-4-1")), 48, 600, 1, measure_every=600)
    assert run.logbook[0]["vs_follower"] == -1
    assert run.logbook[-1]["vs_follower"] > 0


def test_cma_es_finds_the_top_of_a_hill_and_stays():
    toolbox = pong.toolbox(pong.Rules(layers="8-1", rallies=1), algorithm="cma-es")
    toolbox.register("evaluate", lambda sample: assign(sample, -((genomes(sample) - 2) ** 2).sum(axis=1)))
    assert evolve(toolbox, 128, 200, 1, measure_every=200).champion == pytest.approx([2] * 9, abs=0.01)


@pytest.fixture
def run(cli):
    cli(
        "evolve pong --algorithm ga --layers 8-2-1 --points 3 --size 12 --generations 20 --measure-every 5",
        *("--seed", 1, "--out", "run"),
    )
    return load("run")


def test_an_ancestry_can_be_rebuilt_from_the_folder(run):
    with open("run/lineage.csv") as file:
        rows = {int(row["id"]): row for row in csv.DictReader(file)}
    assert all(json.loads(rows[champion.id]["genome"]) == champion.strategy for champion in run.champions)
    family, frontier = set(), {run.champions[-1].id}
    while frontier:
        family |= frontier
        frontier = {parent for id in frontier for parent in json.loads(rows[id]["parents"])} - family
    assert [birth.id for birth in run.ancestry(run.champions[-1].id)] == sorted(family)
    assert rows[min(family)]["generation"] == "0" != rows[max(family)]["generation"]


def test_play_takes_a_generation_and_saves_a_gif(run, cli):
    assert cli("play pong run@3 still --json")["first"] == run.champions[3].strategy
    assert cli("play pong predictor run --matches 20 --json")["second_wins"] == 0
    assert "from 0 to 20" in cli("play pong run@21 still", code=2)
    assert "needs 121 weights" in cli("play pong [1,2] still", code=2)
    assert "JSON list" in cli("play pong [{}] still", code=2)
    assert "needs 9 weights" in cli("play pong run still --layers 8-1", code=2)
    said = cli("play pong run follower --seed 1 --gif match.gif").splitlines()
    ticks = sum(int(line.split()[1]) for line in said[4:-2])
    with Image.open("match.gif") as gif:
        assert gif.n_frames == pytest.approx(ticks / 3, abs=2)
    assert "exists" in cli("play pong still still --gif match.gif", code=2)
