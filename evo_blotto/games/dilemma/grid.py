"""The grid as a population: arrays with an entry for each player, row by row."""

import math
from dataclasses import dataclass, field

import numpy as np

from evo_blotto.games.dilemma import kernel, torus
from evo_blotto.games.dilemma.rules import DIGITS, Rules
from evo_blotto.numerics.arrays import Array

#: A film keeps at most this many frames, and fewer where they would hold more than this many squares.
MOST_FRAMES = 400
MOST_FILMED = 8_000_000


def frozen(array: Array) -> Array:
    """Read-only, so that no matcher or learner changes the grid that the others, and the checkpoint, still need."""
    array.flags.writeable = False
    return array


@dataclass(eq=False)
class Grid:
    names: list[str]
    #: Each player's strategy, as an index into `names`.
    strategies: Array
    turn: int = 0
    #: What players remember of opponents, as `kernel` spells it. A pair that has never met has no entry.
    memories: Array = field(default_factory=lambda: np.empty(0, np.int64), repr=False)
    #: The strategies of every `stride`th turn so far.
    film: tuple[Array, ...] = field(default=(), repr=False)
    stride: int = 1
    #: What each player earned in this turn's games, and the share of their moves that cooperated.
    payouts: Array = field(default_factory=lambda: np.empty(0), repr=False)
    cooperation: float = 0

    def __len__(self) -> int:
        return len(self.strategies)

    @property
    def side(self) -> int:
        return math.isqrt(len(self))

    def neighbors(self, radius: int = 1, itself: bool = False) -> Array:
        """For each player, a row of the players in the square around it."""
        return torus.neighbors(self.side, radius, itself)

    def census(self) -> tuple[Array, Array]:
        """How many play each strategy, and their summed payouts."""
        return torus.census(self.strategies, self.payouts, len(self.names))

    def followed_by(self, strategies: Array) -> "Grid":
        """The next turn's grid. A player that changes strategy forgets, while others still remember it."""
        turn = self.turn + 1
        film = self.film
        stride = self.stride
        if not turn % stride and len(film) >= min(MOST_FRAMES, MOST_FILMED // len(self)) // 2 * 2:
            film = film[::2]
            stride = 2 * stride
        film += () if turn % stride else (strategies,)
        memories = self.memories
        if len(memories):
            memories = memories[(strategies == self.strategies)[memories >> kernel.PLAYER_SHIFT]]
        return Grid(self.names, strategies, turn, memories, film, stride)


def first_strategies(n: int, rules: Rules) -> Array:
    """Each player's strategy at the start."""
    if isinstance(rules.start, tuple):
        letters = np.frombuffer("".join(rules.start).encode(), np.uint8)
        return np.searchsorted(np.frombuffer(DIGITS.encode(), np.uint8), letters)
    if rules.start == "lone-defector":
        defector = rules.names.index("defector")
        side = math.isqrt(n)
        strategies = np.full(n, 0 if defector else 1)
        strategies[side // 2 * (side + 1)] = defector
        return strategies
    # Dealt out and shuffled, since a draw for each square would leave the shares uneven.
    shares = np.array(rules.shares or [1] * len(rules.names), float)
    counts = np.diff(np.rint(n * shares.cumsum() / shares.sum()), prepend=0).astype(int)
    return np.random.permutation(np.repeat(np.arange(len(counts)), counts))


def pack(grid: Grid) -> dict[str, Array]:
    return {name: np.asarray(value) for name, value in vars(grid).items()}


def unpack(arrays: dict[str, Array], side: int) -> Grid:
    grid = Grid(**arrays | {"names": arrays["names"].tolist(), "film": tuple(arrays["film"])})  # type: ignore[arg-type]
    frozen(grid.strategies), frozen(grid.payouts)
    return grid
