"""A table of champion against champion, and the setbacks and cycles in it."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_matrix
from scipy.sparse.csgraph import shortest_path

from evo_blotto.core.replies import Replies
from evo_blotto.core.run_log import RunLog
from evo_blotto.numerics.arrays import Array

#: Payoffs that differ by less than this differ by rounding.
DUST = 1e-12


class Holder(NamedTuple):
    """The champion of one side in one generation."""

    side: int
    generation: int


class History(NamedTuple):
    generations: Array
    #: The first side's champion of each generation (rows) against the last side's (columns).
    payoffs: Array
    sides: int
    #: A smaller payoff counts as a tie, because it may be luck.
    noise: float

    @property
    def is_sample(self) -> bool:
        return len(self.generations) <= self.generations[-1]

    def setbacks(self, side: int) -> float:
        """Return the share of earlier opponents against which that side's last champion does badly.

        With one population that means losing.
        With two it means doing worse than the champion of their day.
        """
        payoffs = -self.payoffs.T if side else self.payoffs
        if len(payoffs) <= 1:
            return 0.0
        par = payoffs.diagonal() if self.sides == 2 else np.zeros(len(payoffs))
        does_badly = payoffs[-1] < par - self.noise - DUST
        return float(does_badly[:-1].mean())

    def forgotten(self, side: int) -> Array:
        """Return the early opponents that were once beaten, and beat the last champion."""
        payoffs = -self.payoffs.T if side else self.payoffs
        margin = self.noise + DUST
        was_beaten = (payoffs[:-1] > margin).any(axis=0)
        is_early = self.generations <= self.generations[-1] / 2
        return self.generations[(payoffs[-1] < -margin) & was_beaten & is_early]

    def cycle(self) -> list[Holder]:
        """Return champions of which each beats the one before it, and the first beats the last.

        It is a shortest cycle, and of those one with the latest champion. It starts with its
        earliest. The list is empty if there is no cycle.
        """
        holders = [
            Holder(side, generation)
            for generation in self.generations.tolist()
            for side in range(self.sides)
        ]
        beaten_by = self._beaten_by()
        steps, previous = shortest_path(
            csr_matrix(beaten_by), unweighted=True, return_predecessors=True
        )
        # A cycle is a win of one champion over another, with a chain of wins that leads back.
        lengths = np.where(beaten_by, steps.T, np.inf)
        if np.isinf(lengths.min()):
            return []
        shortest = lengths == lengths.min()
        latest = np.flatnonzero(shortest.any(axis=1))[-1]
        its_victor = shortest[latest].argmax()
        chain = [latest]
        while chain[0] != its_victor:
            chain.insert(0, previous[its_victor, chain[0]])
        start = int(np.argmin(chain))
        return [holders[place] for place in chain[start:] + chain[:start]]

    def _beaten_by(self) -> Array:
        """Tell whether champion i clearly loses to j. They go by generation, then by side."""
        count = len(self.generations) * self.sides
        first_side = slice(0, count, self.sides)
        last_side = slice(self.sides - 1, count, self.sides)
        margin = self.noise + DUST
        row_loses = self.payoffs < -margin
        row_wins = self.payoffs > margin
        beaten_by = np.zeros((count, count), bool)
        beaten_by[first_side, last_side] = row_loses
        beaten_by[last_side, first_side] |= row_wins.T
        return beaten_by


def history(measuring: Replies, log: RunLog) -> History:
    """Play a sample of a run's champions against each other."""
    generations = log.sample(measuring.history_size)
    first = log.champions_of(0, generations)
    last = log.champions_of(log.sides - 1, generations)
    payoffs = measuring.payoffs.table(0, first, [last])
    noise = measuring.payoffs.noise
    if log.sides == 1 and noise:  # Each pair has met twice.
        payoffs = (payoffs - payoffs.T) / 2
        noise /= 2**0.5
    return History(np.array(generations), payoffs, log.sides, noise)
