"""How the engine's genomes become what a user's `play` is given."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from evo_blotto.core.individual import Genome
from evo_blotto.games.own.frozen import Named
from evo_blotto.numerics.arrays import Array

#: A genome in a message is cut to this many letters.
MOST_SHOWN = 200


class Players(ABC):
    #: Whether each match gets copies. If not, `play` must leave its arguments as they are.
    are_copied = False

    def __init__(self) -> None:
        #: The fixed opponents that are handed to `play` as they are, such as functions.
        self.by_name: dict[Named, Any] = {}

    @abstractmethod
    def random_genome(self, side: int) -> Genome: ...

    @abstractmethod
    def nudged(self, genome: Genome, side: int) -> Genome:
        """A genome near this one."""

    @abstractmethod
    def genome(self, individual: Any, side: int) -> Genome:
        """The engine's genome for one that the user has given."""

    @abstractmethod
    def player(self, genome: Genome, side: int) -> Any:
        """A new object for `play`."""

    @abstractmethod
    def numbers(self, genomes: Array, side: int) -> Array | None:
        """A new array with a row for each genome, or None if they don't make one."""

    def is_unchanged(self, player: Any, genome: Genome, side: int) -> bool:
        return True

    def named(self, name: str, opponent: Any) -> Genome:
        """A genome that stands for this opponent."""
        self.by_name[Named(name)] = opponent
        return [Named(name)]


def shown(player: Any) -> str:
    if callable(player) and hasattr(player, "__name__"):
        return player.__name__
    text = str(player.tolist() if isinstance(player, np.ndarray) else player)
    return text if len(text) <= MOST_SHOWN else text[:MOST_SHOWN] + "…"
