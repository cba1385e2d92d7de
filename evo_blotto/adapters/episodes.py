"""A PettingZoo environment is played here, turn-based or parallel, by its agents' policies."""

import math
import random
import sys
import zlib
from collections.abc import Callable, Iterator, Mapping
from functools import cached_property
from itertools import islice
from typing import Any

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv, ParallelEnv

from evo_blotto.adapters.individuals import Policy, best_legal
from evo_blotto.core.seeds import seeded
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError

#: An episode of more moves is taken to be endless.
MOST_MOVES = 100_000
#: The search for luck ends after this many episodes or moves.
TRIAL_EPISODES = 30
TRIAL_MOVES = 1000
RENDER_MODES = ("ansi", "rgb_array")
#: Gives a move, from the agent's name, its observation and the mask in its info.
Chooser = Callable[[str, Any, Any], Any]
MASK = "action_mask"


class Agent:
    def __init__(self, name: str, observation_space: Any, action_space: Any) -> None:
        self.name = name
        self.seen_space = _without_mask(observation_space)
        self.action_space = action_space
        if not self.seen_space.is_np_flattenable:
            raise InputError(f"{name}'s observations must have a fixed size: {observation_space}")
        if not isinstance(action_space, spaces.Discrete | spaces.Box):
            raise InputError(f"{name}'s moves must be Discrete or a Box: {action_space}")
        self.inputs = int(spaces.flatdim(self.seen_space))
        self.outputs = int(spaces.flatdim(action_space))

    def split(self, observation: Any, mask: Any = None) -> tuple[Any, Any]:
        """Return what the agent sees, and the mask of legal moves if there is one."""
        if not isinstance(observation, Mapping) or MASK not in observation:
            return observation, mask
        seen = {key: part for key, part in observation.items() if key != MASK}
        return seen, observation[MASK]

    def flattened(self, seen: Any) -> Array:
        if not self.inputs:
            return np.zeros(0)
        declared = self.seen_space.keys() if isinstance(self.seen_space, spaces.Dict) else ()
        if isinstance(seen, Mapping) and set(seen) != set(declared):
            if list(seen) != ["observation"]:
                raise InputError(
                    f"{self.name}'s observation has the keys {list(seen)}, "
                    f"and its space is {self.seen_space}"
                )
            return self.flattened(seen["observation"])
        inputs = np.asarray(spaces.flatten(self.seen_space, seen), float)
        if len(inputs) != self.inputs:
            raise InputError(
                f"{self.name}'s observation has {len(inputs):,} numbers, "
                f"and its space is {self.seen_space}"
            )
        return inputs

    def move(self, policy: Policy, genome: Array, observation: Any, mask: Any = None) -> Any:
        seen, mask = self.split(observation, mask)
        return self.move_for(policy.preferences(genome, self.flattened(seen)), mask)

    def move_for(self, outputs: Array, mask: Any) -> Any:
        space = self.action_space
        if isinstance(space, spaces.Discrete):
            return int(space.start) + best_legal(outputs, mask)
        move = outputs.reshape(space.shape).copy()
        bounded = space.bounded_below & space.bounded_above
        low = space.low[bounded].astype(float)
        high = space.high[bounded].astype(float)
        move[bounded] = low + (high - low) * (np.tanh(move[bounded]) + 1) / 2
        if space.dtype.kind != "f":
            move = move.round()
        return np.asarray(move.clip(space.low, space.high), space.dtype)


def for_a_function(seen: Any) -> Any:
    """PettingZoo's usual wrapping, a dict with the one key "observation", is taken off."""
    is_wrapped = isinstance(seen, Mapping) and list(seen) == ["observation"]
    return seen["observation"] if is_wrapped else seen


def _without_mask(space: Any) -> Any:
    if not isinstance(space, spaces.Dict):
        return space
    parts = [(key, part) for key, part in space.items() if key != MASK]
    if [key for key, _ in parts] == ["observation"]:
        return space["observation"]
    return spaces.Dict(parts)


class Episodes:
    def __init__(self, source: Any) -> None:
        """`source` is an environment, or a function that makes one."""
        self.source = source
        if not hasattr(self.env, "possible_agents"):
            raise InputError("the environment must list all its agents in possible_agents")
        with seeded("spaces"):
            self.env.reset(seed=0)  # Some environments have their spaces only after that.
        self.agents = {
            name: Agent(name, self.env.observation_space(name), self.env.action_space(name))
            for name in self.env.possible_agents
        }
        self.policies: dict[str, Policy] = {}
        #: Each agent's population.
        self.seats: tuple[int, ...] = ()
        self.zero_sum = False
        self.has_luck = True

    @cached_property
    def env(self) -> Any:
        env = self.source() if callable(self.source) else self.source
        if not isinstance(env, AECEnv | ParallelEnv):
            raise InputError(
                'give an environment, such as pettingzoo.make("aec", "classic/rps-v2"), '
                f"or a function that makes one, and not {env!r}"
            )
        return env

    def __getstate__(self) -> dict[str, Any]:
        """Each worker makes its own environment, or gets a copy of the one that was given."""
        return {name: value for name, value in vars(self).items() if name != "env"}

    def play(self, *players: Any) -> float | tuple[float, ...]:
        """Play an episode. A player is a genome, or a function of the observation and the mask."""
        rewards = dict.fromkeys(self.agents, 0.0)
        for _ in self._episode(players, rewards):
            pass
        return self.result(rewards)

    @property
    def render_mode(self) -> str | None:
        """Return the user's mode if that gives frames, or else the first on offer that does."""
        chosen = getattr(self.env, "render_mode", None)
        offered = getattr(self.env.unwrapped, "metadata", {}).get("render_modes", ())
        modes = [mode for mode in RENDER_MODES if mode in offered]
        return chosen if chosen in RENDER_MODES else next(iter(modes), None)

    def show(self, *players: Any) -> Iterator[Any]:
        """Yield the environment's own rendering, after each step that changes it."""
        bare = self.env.unwrapped
        usual = getattr(bare, "render_mode", None)
        if getattr(self.env, "render_mode", None) not in RENDER_MODES:
            bare.render_mode = self.render_mode
        try:
            before = None
            for _ in self._episode(players, dict.fromkeys(self.agents, 0.0)):
                frame = self._rendered()
                if before is None or not np.array_equal(frame, before):
                    yield frame
                before = np.copy(frame)
        finally:
            bare.render_mode = usual

    def _rendered(self) -> Any:
        """Nobody asked for replays, so an environment that can't draw must still play."""
        try:
            # Some start pygame's fonts only if their very first episode is drawn.
            if "pygame" in sys.modules:
                sys.modules["pygame"].font.init()
            frame = self.env.render()
        except Exception as error:
            return f"The environment's render failed with {type(error).__name__}: {error}"
        return "The environment's render gave nothing." if frame is None else frame

    def _episode(self, players: tuple[Any, ...], rewards: dict[str, float]) -> Iterator[None]:
        by_name = {
            name: player if callable(player) else np.array(player)
            for name, player in zip(self.agents, players, strict=True)
        }

        def choose(name: str, observation: Any, mask: Any) -> Any:
            agent = self.agents[name]
            player = by_name[name]
            if not callable(player):
                return agent.move(self.policies[name], player, observation, mask)
            seen, mask = agent.split(observation, mask)
            return player(for_a_function(seen), mask)

        return self._moves(choose, self._seed_for(by_name), rewards)

    def _seed_for(self, players: dict[str, Any]) -> int:
        """Draw a seed in a stochastic game. In any other, derive it from the genomes."""
        if self.has_luck:
            return random.getrandbits(31)
        genomes = [player for player in players.values() if not callable(player)]
        return zlib.crc32(b"".join(genome.tobytes() for genome in genomes)) // 2

    def result(self, rewards: dict[str, float]) -> float | tuple[float, ...]:
        earned = tuple(map(float, rewards.values()))
        if not self.zero_sum:
            return earned
        ours, theirs = earned
        if not math.isclose(ours, -theirs, abs_tol=1e-6):
            advice = "zero_sum=False" + (", or cooperative=True" if ours == theirs else "")
            raise InputError(
                f"the rewards were {ours:g} and {theirs:g}, so give the adapter {advice}"
            )
        return ours

    def _moves(self, choose: Chooser, seed: int, rewards: dict[str, float]) -> Iterator[None]:
        """Play an episode step by step, and add to the `rewards`."""
        steps = self._at_once if isinstance(self.env, ParallelEnv) else self._in_turns
        yield from islice(steps(choose, seed, rewards), MOST_MOVES)
        if self.env.agents:
            raise InputError(f"the episode didn't end within {MOST_MOVES:,} moves")

    def _in_turns(self, choose: Chooser, seed: int, rewards: dict[str, float]) -> Iterator[None]:
        env = self.env
        env.reset(seed=seed)
        for name in env.agent_iter():
            observation, reward, terminated, truncated, info = env.last()
            rewards[name] += reward
            is_over = terminated or truncated
            env.step(None if is_over else choose(name, observation, info.get(MASK)))
            yield

    def _at_once(self, choose: Chooser, seed: int, rewards: dict[str, float]) -> Iterator[None]:
        env = self.env
        observations, infos = env.reset(seed=seed)
        while env.agents:
            moves = {
                name: choose(name, observations[name], infos.get(name, {}).get(MASK))
                for name in env.agents
            }
            observations, earned, _, _, infos = env.step(moves)
            for name, reward in earned.items():
                rewards[name] += reward
            yield

    def shows_luck(self) -> bool:
        """Tell whether the same random moves ever go another way under another seed."""
        moves = 0
        for episode in range(TRIAL_EPISODES):
            trajectory = self._trial(episode, seed=2 * episode)
            if trajectory != self._trial(episode, seed=2 * episode + 1):
                return True
            moves += len(trajectory)
            if moves > TRIAL_MOVES:
                break
        return False

    def _trial(self, episode: int, seed: int) -> list[Any]:
        """Return all that the agents see and earn in an episode of random moves."""
        preferences = np.random.default_rng(episode)
        trajectory: list[Any] = []

        def choose(name: str, observation: Any, mask: Any) -> Any:
            agent = self.agents[name]
            seen, mask = agent.split(observation, mask)
            move = agent.move_for(preferences.normal(size=agent.outputs), mask)
            trajectory.append((name, zlib.crc32(agent.flattened(seen).tobytes()), repr(move)))
            return move

        rewards = dict.fromkeys(self.agents, 0.0)
        with seeded("trial", seed):
            for _ in islice(self._moves(choose, seed, rewards), TRIAL_MOVES):
                pass
        if not self.env.agents:
            trajectory.append(self.result(rewards))
        return trajectory
