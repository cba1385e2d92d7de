"""Two ways for a genome to turn an observation into a number for each move."""

import zlib
from typing import Any, Protocol

import numpy as np

from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError


class Policy(Protocol):
    genes: int

    def preferences(self, genome: Array, observation: Array) -> Array:
        """A number for each move."""


class TablePolicy:
    """A row of preferences for each observation. Observations share the rows by a hash."""

    def __init__(self, moves: int, rows: int) -> None:
        self.moves = moves
        self.rows = rows
        self.genes = rows * moves

    def preferences(self, genome: Array, observation: Array) -> Array:
        start = zlib.crc32(observation.tobytes()) % self.rows * self.moves
        return genome[start : start + self.moves]


class NetworkPolicy:
    """A network with one hidden layer of tanh neurons."""

    def __init__(self, inputs: int, hidden: int, moves: int) -> None:
        self.hidden = hidden
        self.moves = moves
        self.first_layer = hidden * (inputs + 1)
        self.genes = self.first_layer + moves * (hidden + 1)

    def preferences(self, genome: Array, observation: Array) -> Array:
        # Each neuron has a weight for each input, and then its bias.
        first = genome[: self.first_layer].reshape(self.hidden, -1)
        second = genome[self.first_layer :].reshape(self.moves, -1)
        hidden = np.tanh(first[:, :-1] @ observation + first[:, -1])
        return second[:, :-1] @ hidden + second[:, -1]


def best_legal(preferences: Array, mask: Any) -> int:
    if mask is None:
        return int(preferences.argmax())
    return int(np.where(mask, preferences, -np.inf).argmax())


def check_size(policy: Policy, most: int, who: str) -> None:
    if policy.genes > most:
        raise InputError(
            f"a policy for {who} would have {policy.genes:,} genes, and {most:,} is the most. "
            "Give a smaller policy, or a game with smaller observations"
        )
