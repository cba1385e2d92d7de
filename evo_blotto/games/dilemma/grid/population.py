"""A grid is a population kept as arrays, with an entry for each player, row by row."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from evo_blotto.games.dilemma.grid import rounds, torus
from evo_blotto.games.dilemma.rules import DIGITS, Rules
from evo_blotto.numerics.arrays import Array

#: A film keeps at most this many frames, and fewer where they would hold more than so many squares.
MOST_FRAMES = 400
MOST_FILMED = 8_000_000


def frozen(array: Array) -> Array:
    """Make the array read-only, so that no operator changes a grid that is still needed."""
    array.flags.writeable = False
    return array


@dataclass(eq=False)
class Grid:
    """This is the population on the grid. `strategies` has each player's place in `names`."""

    names: list[str]
    #: Each player's strategy, as an index into `names`.
    strategies: Array
    turn: int = 0
    #: What players remember of opponents, as `rounds` packs it. Strangers have no entry.
    memories: Array = field(default_factory=lambda: np.empty(0, np.int64), repr=False)
    #: The strategies of every `stride`th turn so far.
    film: tuple[Array, ...] = field(default=(), repr=False)
    stride: int = 1
    #: What each player earned in this turn's games, and the share of their moves that cooperated.
    payouts: Array = field(default_factory=lambda: np.empty(0), repr=False)
    cooperation: float = 0
    #: The games that each player was paid for in this turn, and the lowest of the four payoffs.
    games: int = 1
    lowest_payoff: float = 0

    def __len__(self) -> int:
        return len(self.strategies)

    @property
    def side(self) -> int:
        return math.isqrt(len(self))

    def neighbors(self, radius: int = 1, itself: bool = False) -> Array:
        """Return, for each player, a row of the players in the square around it."""
        return torus.neighbors(self.side, radius, itself)

    def census(self) -> tuple[Array, Array]:
        """Return how many play each strategy, and their summed payouts."""
        return torus.census(self.strategies, self.payouts, len(self.names))

    def gains(self) -> Array:
        """Return the payouts with the payoffs shifted up until none is negative."""
        # Rounded, so that a player who got the lowest payoff every time has exactly 0.
        floor = round(self.games * min(self.lowest_payoff, 0), 6)
        return self.payouts - floor

    def followed_by(self, strategies: Array) -> "Grid":
        """Return the next turn's grid."""
        turn = self.turn + 1
        film = self.film
        stride = self.stride
        if turn % stride == 0 and self._film_is_full():
            film = film[::2]
            stride = 2 * stride
        if turn % stride == 0:
            film = (*film, strategies)
        return Grid(self.names, strategies, turn, self._memories_kept(strategies), film, stride)

    def _film_is_full(self) -> bool:
        most = min(MOST_FRAMES, MOST_FILMED // len(self))
        # An even length, so that the next frame falls on the doubled stride.
        return len(self.film) >= most - most % 2

    def _memories_kept(self, strategies: Array) -> Array:
        """A player that changes strategy forgets, while others still remember it."""
        if len(self.memories) == 0:
            return self.memories
        unchanged = strategies == self.strategies
        owners = self.memories >> rounds.PLAYER_SHIFT
        return self.memories[unchanged[owners]]


def first_strategies(n: int, rules: Rules) -> Array:
    """Return each player's strategy at the start."""
    if isinstance(rules.start, tuple):
        letters = np.frombuffer("".join(rules.start).encode(), np.uint8)
        digits = np.frombuffer(DIGITS.encode(), np.uint8)
        return np.searchsorted(digits, letters)
    if rules.start == "lone-defector":
        return _lone_defector(n, rules)
    return _mix(n, rules)


def _lone_defector(n: int, rules: Rules) -> Array:
    """Return a defector in the middle, among players of the first other strategy."""
    defector = rules.names.index("defector")
    other = 1 if defector == 0 else 0
    side = math.isqrt(n)
    middle = side // 2
    strategies = np.full(n, other)
    strategies[middle * side + middle] = defector
    return strategies


def _mix(n: int, rules: Rules) -> Array:
    """Deal the strategies out and shuffle, since independent draws would miss the shares."""
    shares = np.array(rules.shares or [1] * len(rules.names), float)
    running_counts = np.rint(n * shares.cumsum() / shares.sum())
    counts = np.diff(running_counts, prepend=0).astype(int)
    dealt = np.repeat(np.arange(len(counts)), counts)
    return np.random.permutation(dealt)


#: Gives what a run's settings say of a grid of some size.
Usual = Callable[[int], dict[str, Any]]


def pack(grid: Grid, usual: Usual) -> dict[str, Array]:
    """What the settings say is stored only where it differs, as under a user's matcher."""
    fields = dict(vars(grid))
    for name, value in usual(len(grid)).items():
        if fields[name] == value:
            del fields[name]
    return {name: np.asarray(value) for name, value in fields.items()}


def unpack(arrays: dict[str, Array], side: int, usual: Usual) -> Grid:
    fields: dict[str, Any] = usual(len(arrays["strategies"])) | arrays
    fields["names"] = arrays["names"].tolist()
    fields["film"] = tuple(arrays["film"])
    grid = Grid(**fields)
    frozen(grid.strategies)
    frozen(grid.payouts)
    return grid
