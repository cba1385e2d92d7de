"""Between a PettingZoo agent's spaces and a policy's inputs and outputs."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from gymnasium import spaces

from evo_blotto.adapters.policies import Policy, best_legal
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError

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
        """What the agent sees, and the mask of legal moves if there is one."""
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
