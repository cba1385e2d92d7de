"""Matches between given players, for `play` and `tournament`. `Game.outcomes` plays them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, nullcontext
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.core.game import Game
from evo_blotto.core.notation import Player
from evo_blotto.numerics.arrays import Array, Lineups
from evo_blotto.settings import Settings
from evo_blotto.views.blocks import Replay

TALLY = ("first_wins", "ties", "second_wins", "payoff")
#: This many matches are played at a time.
BATCH = 10_000


class Batch(NamedTuple):
    """It holds some matches, as `Game.outcomes` takes them."""

    groups: list[Array]
    lineups: Lineups
    seed: int

    def in_seat(self, seat: int) -> Array:
        """Return a genome for each match."""
        return self.groups[seat][self.lineups[seat]]


class Referee:
    """It has a game and a player for each seat, and draws what they play. It suits any game."""

    #: The matches that a pair plays in a tournament, where luck plays a part.
    usual_matches = 1000
    #: Whether threads can play side by side.
    releases_gil = False
    #: Whether one of these players is code, and so may raise PlayerError.
    runs_code = False

    def __init__(self, game: Game, players: list[Player]) -> None:
        """Each player must have its mixture."""
        self.game = game
        self.players = players
        #: Whether a match between the same genomes can go another way.
        self.luck = game.has_luck

    def batches(self, matches: int, rng: np.random.Generator) -> Iterator[Batch]:
        """Yield that many matches, for each of which the players draw anew from their mixtures."""
        for played in range(0, matches, BATCH):
            count = min(BATCH, matches - played)
            groups, rows = zip(*(player.draw_rows(count, rng) for player in self.players))
            yield Batch(list(groups), np.array(rows), int(rng.integers(2**62)))

    def outcomes(self, batch: Batch) -> Array:
        return self.game.outcomes(*batch)

    def check_size(self, matches: int) -> None:
        """Raise InputError if that many matches would take too long."""

    def in_session(self) -> AbstractContextManager[None]:
        """Matches are played within this. At its end, any processes that they started are ended."""
        return nullcontext()

    def shape(self) -> list[Any] | None:
        """Return what beside its genomes settles how the first player plays."""
        return None


class Story(NamedTuple):
    """It is one match, told step by step as a table and a closing sentence."""

    columns: list[str]
    rows: list[list[str]]
    ending: str
    #: A value for each of the referee's `keys`.
    outcome: Array
    replay: Replay | None = None


class BuiltInReferee(Referee, ABC):
    """A built-in game's referee also makes the game to fit the players, and tells their match."""

    rules: Settings
    releases_gil = True
    #: The rules that can be read off the players, and so are not taken over from their files.
    implied: tuple[str, ...] = ()
    #: Those of them in which players may differ, such as the shape of a network.
    personal: tuple[str, ...] = ()
    #: Those of them that only stand for others, which a toolbox has settled already.
    shorthands: tuple[str, ...] = ()
    #: What a tally gives the means of.
    keys: tuple[str, ...] = TALLY

    @abstractmethod
    def __init__(self, players: list[Player], rules: dict[str, Any]) -> None:
        """Settle the rules from those given and the players, refuse an illegal player, and seat."""

    def seat(self, game: Game, players: list[Player]) -> None:
        super().__init__(game, players)
        self.rules = game.rules

    @staticmethod
    def overruled(given: Mapping[str, Any]) -> tuple[str, ...]:
        """Return the rules that those given replace, and that so are not taken from a run."""
        return ()

    def shape(self) -> list[Any]:
        rules = self.rules.asdict() | (self.players[0].rules or {})
        return [rules[name] for name in self.personal]

    def describe(self) -> str:
        return str(self.rules)

    @abstractmethod
    def tell(self, first: Array, second: Array, seed: int) -> Story:
        """Tell one match between two genomes."""

    def figures(self, batch: Batch) -> Array:
        """Return a row for each of `keys`, and a column for each match."""
        return shares(self.outcomes(batch)[:, 0])

    def reported(self, means: dict[str, float]) -> dict[str, Any]:
        """Return what users get of the means of `keys`."""
        return means

    def tally(
        self, matches: int, rng: np.random.Generator, watch: Callable[[int], None]
    ) -> dict[str, float]:
        """Return the mean of each of `keys`. `watch` is told how many matches have been played."""
        self.check_size(matches)
        sums = np.zeros(len(self.keys))
        for number, batch in enumerate(self.batches(matches, rng)):
            if number:
                watch(number * BATCH)
            sums += self.figures(batch).sum(axis=1)
        means = sums / matches
        return dict(zip(self.keys, means.tolist()))


def shares(payoffs: Array | float) -> Array:
    """Return a row for each name in TALLY."""
    return np.array([payoffs > 0, payoffs == 0, payoffs < 0, payoffs])
