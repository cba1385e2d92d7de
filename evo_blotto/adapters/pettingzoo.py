"""Two-player PettingZoo environments, turn-based or parallel, as plain DEAP toolboxes."""

import math
import random
from collections.abc import Callable, Iterable
from functools import cached_property
from typing import Any

import gymnasium
import numpy as np
from deap import base, tools
from pettingzoo import ParallelEnv

from evo_blotto.adapters.policies import NetworkPolicy, Policy, TablePolicy, best_legal
from evo_blotto.settings import InputError, checked, choice, whole

#: An episode of more moves is taken to be endless.
MOST_MOVES = 100_000


class Most(base.Fitness):
    weights = (1.0,)


class Weights(list[float]):
    """A policy's genome."""

    def __init__(self, genes: Iterable[float] = ()) -> None:
        super().__init__(genes)
        self.fitness = Most()


def toolbox(
    make_env: Callable[[], Any],
    policy: str = "network",
    hidden: int = 16,
    rows: int = 256,
    zero_sum: bool = True,
) -> base.Toolbox:
    """A population for each of the environment's two agents.

    `hidden` is for a network, and `rows` for a table. Without `zero_sum`, the game is general-sum
    and each agent earns its own rewards.
    """
    episodes = Episodes(make_env, zero_sum)
    policy = checked("policy", policy, choice(["network", "table"]))
    hidden = checked("hidden", hidden, whole(1, 1000))
    rows = checked("rows", rows, whole(1, 100_000))
    plain = base.Toolbox()
    for agent, prefix in zip(episodes.agents, ("", "enemy_")):
        moves = int(episodes.env.action_space(agent).n)
        if policy == "table":
            episodes.policies[agent] = TablePolicy(moves, rows)
        else:
            inputs = gymnasium.spaces.flatdim(episodes.observed_space(agent))
            episodes.policies[agent] = NetworkPolicy(inputs, hidden, moves)
        plain.register(prefix + "individual", random_weights, episodes.policies[agent].genes)
    plain.register("mate", tools.cxTwoPoint)
    plain.register("mutate", perturb, sigma=0.5, share=0.1)
    plain.register("play", episodes.play)
    return plain


def random_weights(genes: int) -> Weights:
    return Weights(np.random.normal(0, 0.5, genes).round(4).tolist())


def perturb(weights: Weights, sigma: float, share: float) -> tuple[Weights]:
    """Gaussian mutation. Four decimals keep the run folder small."""
    steps = np.random.normal(0, sigma, len(weights)) * (np.random.random(len(weights)) < share)
    weights[:] = (weights + steps).round(4).tolist()
    return (weights,)


class Episodes:
    def __init__(self, make_env: Callable[[], Any], zero_sum: bool) -> None:
        if not callable(make_env):
            raise InputError("give a function that makes the environment, such as rps_v2.env")
        self.make_env = make_env
        self.zero_sum = zero_sum
        self.agents = list(self.env.possible_agents)
        self.policies: dict[str, Policy] = {}
        if len(self.agents) != 2:
            raise InputError(f"the environment must have two agents, and has {len(self.agents)}")
        for agent in self.agents:
            if not isinstance(self.env.action_space(agent), gymnasium.spaces.Discrete):
                raise InputError(
                    f"{agent}'s moves must be Discrete: {self.env.action_space(agent)}"
                )

    @cached_property
    def env(self) -> Any:
        return self.make_env()

    def __getstate__(self) -> dict[str, Any]:
        """Each worker makes its own environment."""
        return {name: value for name, value in vars(self).items() if name != "env"}

    def observed_space(self, agent: str) -> Any:
        space = self.env.observation_space(agent)
        return space["observation"] if _has_mask(space) else space

    def play(self, first: Any, second: Any) -> float | tuple[float, float]:
        """Each is a genome, or a function from the observation and the mask to a move."""
        players = {
            agent: player if callable(player) else np.array(player)
            for agent, player in zip(self.agents, (first, second))
        }
        seed = random.getrandbits(31)
        if isinstance(self.env, ParallelEnv):
            rewards = self._at_once(players, seed)
        else:
            rewards = self._in_turns(players, seed)
        ours, theirs = (float(rewards[agent]) for agent in self.agents)
        if not self.zero_sum:
            return ours, theirs
        if not math.isclose(ours, -theirs, abs_tol=1e-6):
            raise ValueError(f"the rewards were {ours:g} and {theirs:g}, so give zero_sum=False")
        return ours

    def _in_turns(self, players: dict[str, Any], seed: int) -> dict[str, float]:
        env = self.env
        env.reset(seed=seed)
        rewards = dict.fromkeys(self.agents, 0.0)
        for agent in env.agent_iter(MOST_MOVES):
            observation, reward, terminated, truncated, info = env.last()
            rewards[agent] += reward
            is_over = terminated or truncated
            env.step(None if is_over else self._move(agent, players[agent], observation, info))
        return self._finished(rewards)

    def _at_once(self, players: dict[str, Any], seed: int) -> dict[str, float]:
        env = self.env
        observations, infos = env.reset(seed=seed)
        rewards = dict.fromkeys(self.agents, 0.0)
        for _ in range(MOST_MOVES):
            if not env.agents:
                break
            moves = {
                agent: self._move(agent, players[agent], observations[agent], infos.get(agent, {}))
                for agent in env.agents
            }
            observations, earned, _, _, infos = env.step(moves)
            for agent, reward in earned.items():
                rewards[agent] += reward
        return self._finished(rewards)

    def _finished(self, rewards: dict[str, float]) -> dict[str, float]:
        if self.env.agents:
            raise ValueError(f"the episode didn't end within {MOST_MOVES:,} moves")
        return rewards

    def _move(self, agent: str, player: Any, observation: Any, info: dict[str, Any]) -> int:
        mask = info.get("action_mask")
        if _has_mask(self.env.observation_space(agent)):
            mask = observation["action_mask"]
            observation = observation["observation"]
        if callable(player):
            return player(observation, mask)
        inputs = np.asarray(
            gymnasium.spaces.flatten(self.observed_space(agent), observation), float
        )
        move = best_legal(self.policies[agent].preferences(player, inputs), mask)
        return int(self.env.action_space(agent).start) + move


def _has_mask(space: Any) -> bool:
    return isinstance(space, gymnasium.spaces.Dict) and "action_mask" in space.spaces
