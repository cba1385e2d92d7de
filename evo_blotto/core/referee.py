"""What `play` and `tournament` need of a game: reading the two sides, and playing them."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.core.mixture import Mixture
from evo_blotto.numerics.arrays import Array, Pairs
from evo_blotto.settings import InputError, Settings
from evo_blotto.views.replay import Replay

SIDES = ("first", "second")
TALLY = ("first_wins", "ties", "second_wins", "payoff")
#: A tally plays this many matches at a time.
BATCH = 10_000


class Player(NamedTuple):
    """A side as the user gave it: a mixture, or just a built-in name until the rules are known."""

    label: str
    mixture: Mixture | None = None
    shuffled: bool = False
    #: The rules that a run folder or a saved mixture was made under.
    rules: dict[str, Any] | None = None
    #: Draws that many genomes, where there are too many to list and `mixture` is only a sample.
    sampler: Callable[[int, np.random.Generator], Array] | None = None

    def or_built_in(self, genomes: Mapping[str, Any]) -> "Player":
        """With its mixture filled in, if it is just a name."""
        if self.mixture:
            return self
        genome = np.atleast_1d(genomes[self.label])
        return self._replace(mixture=Mixture.of([genome]))

    def draw(self, count: int, rng: np.random.Generator) -> Array:
        if self.sampler:
            return self.sampler(count, rng)
        assert self.mixture is not None
        drawn = rng.choice(self.mixture.genomes, count, p=self.mixture.probabilities)
        return rng.permuted(drawn, axis=1) if self.shuffled else drawn


class PlayerError(InputError):
    """A player that is code crashed, hung or made an illegal move."""

    def __init__(self, label: str, seat: int, reason: str) -> None:
        super().__init__(f"{label} {reason}")
        self.seat = seat
        self.reason = reason


class Story(NamedTuple):
    """One match, told step by step as a table and a closing sentence."""

    columns: list[str]
    rows: list[list[str]]
    ending: str
    #: A value for each of the referee's `keys`.
    outcome: Array
    replay: Replay | None = None


class Meeting(ABC):
    """Two players in their seats."""

    #: Each has a mixture.
    players: list[Player]
    #: Whether a match between the same two genomes can go another way.
    luck = True

    @abstractmethod
    def earnings(self, first: Array, second: Array, pairs: Pairs, seed: int) -> Array:
        """What is earned, in a row for each seat and a column for each pair of genomes."""


class Referee(Meeting):
    """A built-in game's meeting, which can also read its players and tell their match."""

    rules: Settings
    #: The built-in strategies.
    names: tuple[str, ...]
    #: The rules that can be read off the players, and so are not taken over from their files.
    implied: tuple[str, ...] = ()
    #: Those of them in which players may differ, such as the shape of a network.
    personal: tuple[str, ...] = ()
    #: What a tally gives the means of. A zero-sum game has "payoff" among them, and any other has
    #: "first_score" and "second_score".
    keys: tuple[str, ...] = TALLY
    #: The matches that a pair plays in a tournament, where luck plays a part.
    usual_matches = 1000
    #: Whether threads can play side by side.
    releases_gil = True
    #: The endings of the files that a folder of players holds, if the game takes such folders.
    suffixes: tuple[str, ...] = ()
    #: Whether one of these players is code, and so may raise PlayerError.
    runs_code = False

    @staticmethod
    def program(given: Any, label: str) -> Mixture | None:
        """The strategy, if the game takes players that are code and this is one."""
        return None

    @staticmethod
    def in_session() -> AbstractContextManager[None]:
        """Matches are played within this. At its end, any processes that they started are ended."""
        return nullcontext()

    @staticmethod
    def overruled(given: Mapping[str, Any]) -> tuple[str, ...]:
        """The rules that those given take the place of, and so are not taken from a run."""
        return ()

    @staticmethod
    @abstractmethod
    def literal(text: str) -> Mixture:
        """A strategy as typed. Raises ValueError if the text is none."""

    @staticmethod
    def document(content: str, label: str) -> Mixture | None:
        """The strategy in a file, where the game has a format of its own and the file is in it."""
        return None

    @abstractmethod
    def __init__(self, players: list[Player], rules: dict[str, Any]) -> None:
        """Settle the rules from those given and the players, and refuse an illegal player."""
        self.players = players

    def describe(self) -> str:
        return str(self.rules)

    @abstractmethod
    def outcomes(self, first: Array, second: Array, seed: int) -> Array:
        """Play first[i] against second[i]. A row for each of `keys`, and a column for each i."""

    @abstractmethod
    def tell(self, first: Array, second: Array, seed: int) -> Story:
        """One match between two genomes."""

    @property
    def is_zero_sum(self) -> bool:
        return "payoff" in self.keys

    def earnings(self, first: Array, second: Array, pairs: Pairs, seed: int) -> Array:
        outcomes = dict(zip(self.keys, self.outcomes(first[pairs[0]], second[pairs[1]], seed)))
        if self.is_zero_sum:
            return np.array([outcomes["payoff"], -outcomes["payoff"]])
        return np.array([outcomes["first_score"], outcomes["second_score"]])

    def reported(self, means: dict[str, float]) -> dict[str, Any]:
        """What users get of the means of `keys`."""
        return means

    def check_size(self, matches: int) -> None:
        """Raise InputError if that many matches would take too long."""
        return

    def tally(
        self, matches: int, rng: np.random.Generator, watch: Callable[[int], None]
    ) -> dict[str, float]:
        """The mean of each of `keys`, drawing anew for each match.

        `watch` is told how many matches have been played.
        """
        self.check_size(matches)
        sums = np.zeros(len(self.keys))
        for played in range(0, matches, BATCH):
            if played:
                watch(played)
            count = min(BATCH, matches - played)
            first = self.players[0].draw(count, rng)
            second = self.players[1].draw(count, rng)
            seed = int(rng.integers(2**62))
            sums += self.outcomes(first, second, seed).sum(axis=1)
        means = sums / matches
        return dict(zip(self.keys, means.tolist()))


def shares(payoffs: Array | float) -> Array:
    """A row for each name in TALLY."""
    return np.array([payoffs > 0, payoffs == 0, payoffs < 0, payoffs])


def json_strategy(text: str, form: str) -> Mixture:
    """A `literal` that is a JSON list of numbers. `form` tells, in the error, how it should be."""
    if not text.lstrip().startswith("["):
        raise ValueError(text)
    try:
        return Mixture(np.array([json.loads(text)], float), np.ones(1))
    except (ValueError, TypeError, OverflowError, RecursionError):
        raise InputError(f"{text[:60]} must be {form}") from None
