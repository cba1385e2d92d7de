"""What `challenge` needs of a game: a person's side of it, against a player that was saved."""

from abc import ABC, abstractmethod
from typing import Any

import numpy as np

from evo_blotto.core.notation import Player

#: What a page sends, and what it gets. Both are JSON objects.
Message = dict[str, Any]


class Challenge(ABC):
    #: The page's file in report/templates.
    template: str
    #: The methods that the page may call. Each takes a message and returns one.
    #: A message that is refused changes nothing.
    actions: tuple[str, ...]

    @abstractmethod
    def __init__(
        self, opponent: list[Player], rules: dict[str, Any], rng: np.random.Generator
    ) -> None:
        """`opponent` has how it plays in each seat."""

    @abstractmethod
    def scene(self) -> Message:
        """Return all that a page needs when it opens."""
