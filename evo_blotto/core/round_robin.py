"""How a game plays everyone against everyone."""

from collections.abc import Callable

import numpy as np

from evo_blotto.numerics.arrays import Array, Pairs, every_pair

#: Like `Game.earnings`.
Earnings = Callable[[Array, Array, Pairs, int], tuple[Array, int]]


class RoundRobin:
    """This one lists all pairs. A game that knows a faster way brings a subclass."""

    def __init__(self, earnings: Earnings, block: int = 256, unit: int = 1) -> None:
        self.earnings = earnings
        #: A round robin is cut into tasks of at most this many players a side.
        self.block = block
        #: What `points` gives for one point. Whole numbers add up exactly, so equals stay equal.
        self.unit = unit
        #: Whether listed pairs give the same however they are cut up, and threads would not help.
        self.needs_no_tasks = False

    def listed(self, first: Array, second: Array, pairs: Pairs, seed: int) -> tuple[Array, int]:
        """`Game.earnings`, for a task that should carry no more of the game than this object."""
        earned, played = self.earnings(first, second, pairs, seed)
        return earned / self.unit, played

    def prepare(self, *groups: Array) -> list[Array]:
        """Whatever `points` needs of each genome, worked out once for the whole round robin."""
        return list(groups)

    def points(self, first: Array, second: Array | None, seed: int) -> tuple[Array, Array, int]:
        """Both groups' totals when each of `first` meets each of `second`, and the amount played.

        Without `second`, each of `first` meets the ones after it, and has its total in two parts.
        """
        if second is None:
            pairs = np.array(np.triu_indices(len(first), 1))
            second = first
        else:
            pairs = every_pair(len(first), len(second))
        earned, played = self.earnings(first, second, pairs, seed)
        objectives = earned.shape[2:]  # Empty, unless a player has several.
        ours = np.zeros((len(first), *objectives), earned.dtype)
        theirs = np.zeros((len(second), *objectives), earned.dtype)
        np.add.at(ours, pairs[0], earned[:, 0])
        np.add.at(theirs, pairs[1], earned[:, 1])
        return ours, theirs, played
