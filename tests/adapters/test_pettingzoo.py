"""The PettingZoo adapter, on the package's own games and on small ones with known answers."""

import pickle
from functools import partial

import numpy as np
import pytest

import evo_blotto
from evo_blotto import InputError, evolve

zoo = pytest.importorskip("pettingzoo")

from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete  # noqa: E402

from evo_blotto.adapters import pettingzoo  # noqa: E402


class OneMove(zoo.ParallelEnv):
    """Each agent moves once. Unless a subclass says otherwise, the higher card wins."""

    possible_agents = ("north", "south")
    seen = Discrete(1)
    moves = Discrete(3)

    def observation_space(self, agent):
        return self.seen

    def action_space(self, agent):
        return self.moves

    def view(self):
        return 0

    def earned(self, moves):
        lead = int(np.sign(moves["north"] - moves["south"]))
        return {"north": lead, "south": -lead}

    def each(self, value):
        return dict.fromkeys(self.possible_agents, value)

    def reset(self, seed=None, options=None):
        self.agents = list(self.possible_agents)
        self.luck = np.random.default_rng(seed)
        return self.each(self.view()), self.each({})

    def step(self, moves):
        assert all(self.moves.contains(move) for move in moves.values())
        self.agents = []
        return self.each(0), self.earned(moves), self.each(True), self.each(False), self.each({})


class UndeclaredMask(OneMove):
    def view(self):
        return {"observation": 0, "action_mask": [1, 1, 0]}


class OnlyAMask(OneMove):
    seen = Dict({"action_mask": MultiBinary(3)})

    def view(self):
        return {"action_mask": np.array([1, 1, 0], np.int8)}


class SpaceAfterReset(OneMove):
    def action_space(self, agent):
        return Discrete(3, seed=self.luck)


@pytest.mark.parametrize(("kind", "best"), [(UndeclaredMask, 1), (OnlyAMask, 1), (SpaceAfterReset, 2)])
def test_the_highest_legal_card_is_found(kind, best):
    run = evolve(pettingzoo.toolbox(kind, "table", rows=1), 10, 3, 1, effort=0)
    assert pettingzoo.champion_policy(run, "south")(kind().view()) == best


@pytest.mark.parametrize("other", ["observation", "board"])
def test_a_policy_sees_every_key_beside_the_mask_in_the_documented_layout(other):
    class Hinted(OneMove):
        seen = Dict({"action_mask": MultiBinary(3), other: Discrete(1), "secret": Box(-1, 1, (1,))})

        def view(self):
            return {"action_mask": np.ones(3, np.int8), other: 0, "secret": np.array([0.5], np.float32)}

    toolbox = pettingzoo.toolbox(Hinted, hidden=1)
    assert len(toolbox.individual()) == 1 * (2 + 1) + 3 * (1 + 1)
    # The hidden neuron weighs only the secret, and the highest card is played if that is positive.
    outputs = [-1, 0, 0, 0, 1, 0]
    assert toolbox.play([0, 1, 0, *outputs], [0, -1, 0, *outputs]) == 1


def test_keys_that_no_space_declares_are_not_dropped_in_silence():
    class Undeclared(OneMove):
        def view(self):
            return {"observation": 0, "secret": 1, "action_mask": [1, 1, 1]}

    with pytest.raises(InputError, match="secret"):
        pettingzoo.toolbox(Undeclared)


def test_luck_is_found_only_where_there_is_some():
    class Coin(OneMove):
        def earned(self, moves):
            lead = self.luck.choice([-1, 1])
            return {"north": lead, "south": -lead}

    def has_luck(source, **keywords):
        return evolve(pettingzoo.toolbox(source, "table", rows=1, **keywords), 2, 0, 1, effort=0).game.has_luck

    assert has_luck(Coin)
    assert not has_luck(OneMove)
    assert has_luck(OneMove, has_luck=True)


class Targets(OneMove):
    """Each earns by how near it comes to its team's target."""

    possible_agents = ("red_0", "blue_0", "red_1")
    moves = Box(np.array([2, -np.inf], np.float32), np.array([6, np.inf], np.float32))

    def earned(self, moves):
        return {name: -abs(float(move[0]) - (3 if "red" in name else 5)) for name, move in moves.items()}


def test_teams_share_a_population_and_learn_continuous_moves():
    toolbox = pettingzoo.toolbox(Targets, "table", rows=1, teams=[["red_0", "red_1"]])
    assert toolbox.seats == (0, 1, 0)
    run = evolve(toolbox, 12, 8, 1, effort=0, sample=1)
    moves = [pettingzoo.champion_policy(run, name)(0)[0] for name in Targets.possible_agents]
    assert moves == pytest.approx([3, 5, 3], abs=0.4)
    assert pettingzoo.toolbox(Targets).seats == (0, 1, 2)


class Huge(OneMove):
    seen = Box(0, 1, (400, 400))


class TwoHands(OneMove):
    moves = MultiDiscrete([2, 2])


class Friends(OneMove):
    def earned(self, moves):
        return self.each(1)


@pytest.mark.parametrize(
    ("source", "keywords", "words"),
    [
        ("classic/rps-v2", {}, "pettingzoo.make"),
        (Huge, {}, "genes"),
        (TwoHands, {}, "Discrete or a Box"),
        (Friends, {}, "zero_sum=False"),
        (Targets, {"zero_sum": True}, "two agents"),
        (Targets, {"teams": ["red"]}, "lists"),
        (Targets, {"teams": [["red_0", "red_2"]]}, "red_2"),
        (Targets, {"teams": [["red_0"], ["red_0"]]}, "twice"),
    ],
)
def test_what_does_not_fit_is_refused_at_once(source, keywords, words):
    with pytest.raises(InputError, match=words):
        pettingzoo.toolbox(source, **keywords)


@pytest.mark.slow
@pytest.mark.parametrize("policy", ["network", "table"])
def test_tic_tac_toe_has_no_luck_and_only_legal_moves(policy):
    from pettingzoo.classic.tictactoe import tictactoe

    # The raw environment fails on an illegal move.
    toolbox = pettingzoo.toolbox(tictactoe.raw_env, policy, hidden=2, rows=16)
    run = evolve(toolbox, 4, 1, 1, effort=0)
    assert not run.game.has_luck

    def first_free(observation, mask):
        return int(np.argmax(mask))

    # Squares 0, 2, 4 and 6 go to the first player, and the last three are a diagonal.
    assert evo_blotto.play(toolbox, first_free, first_free) == 1
    policies = [pickle.loads(pickle.dumps(pettingzoo.champion_policy(run, f"player_{n}"))) for n in (1, 2)]
    assert evo_blotto.play(toolbox, *policies) == evo_blotto.play(toolbox, run, run)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["parallel", "aec"])
def test_paper_is_found_against_rock(kind):
    def rock(observation, mask):
        return 0

    make = partial(zoo.make, kind, "classic/rps-v2", max_cycles=3)
    toolbox = pettingzoo.toolbox(make() if kind == "aec" else make, "table", rows=4)
    rocks = {"rock": rock}
    run = evolve(toolbox, 12, 10, 1, evaluation="fixed", opponents=rocks, enemy_opponents=rocks, effort=0)
    assert evo_blotto.play(toolbox, run, rock) == 3
    assert pickle.loads(pickle.dumps(toolbox.play))(rock, run.populations[1][0]) <= 0
    assert evo_blotto.play(toolbox, rock, run) == -3


@pytest.mark.slow
@pytest.mark.parametrize("continuous", [False, True])
def test_simple_tag_as_it_comes(continuous):
    simple_tag = pytest.importorskip("mpe2.simple_tag_v4")
    make = partial(simple_tag.parallel_env, max_cycles=3, continuous_actions=continuous)
    toolbox = pettingzoo.toolbox(make, hidden=2, teams=[["adversary_0", "adversary_1", "adversary_2"]])
    assert toolbox.seats == (0, 0, 0, 1)
    run = evolve(toolbox, 4, 1, 1, effort=0, sample=1)
    env = make()
    observations, _ = env.reset(seed=1)
    for name, observation in observations.items():
        assert env.action_space(name).contains(pettingzoo.champion_policy(run, name)(observation))
    with pytest.raises(InputError, match="can't share"):
        pettingzoo.toolbox(make, teams=[["adversary_0", "agent_0"]])


class Doors(zoo.ParallelEnv):
    """Both get 1 if they pick the same door."""

    possible_agents = ("ann", "bob")

    def observation_space(self, agent):
        return Discrete(1)

    def action_space(self, agent):
        return Discrete(3)

    def reset(self, seed=None, options=None):
        self.agents = list(self.possible_agents)
        return dict.fromkeys(self.agents, 0), {}

    def step(self, moves):
        self.agents = []
        return {}, dict.fromkeys(moves, float(moves["ann"] == moves["bob"])), {}, {}, {}


def test_a_shared_reward_makes_a_team():
    told_evolve = evolve(pettingzoo.toolbox(Doors(), hidden=2, zero_sum=False), 6, 3, 1, cooperative=True)
    told_the_adapter = evolve(pettingzoo.toolbox(Doors(), hidden=2, cooperative=True), 6, 3, 1)
    assert told_evolve.findings()["team_score"] == told_the_adapter.findings()["team_score"] == 1


@pytest.mark.slow
def test_workers_play_the_environment_as_the_script_has_changed_it():
    environment = zoo.make("parallel", "classic/rps-v2")
    environment.unwrapped.max_cycles = 1
    toolbox = pettingzoo.toolbox(environment, policy="table", rows=8)
    alone, spread = (evolve(toolbox, 20, 1, 1, effort=0, workers=count).logbook for count in (None, 2))
    assert alone == spread
