"""Fictitious play, for games too large to solve: the mixture is all replies so far, later ones weighing more.

The equilibrium of a shortlist is overfitted to that list. At 100 soldiers over 10 weighted battles its
exploitability stays near 0.9, which this average passes within a second.
"""

import time
from collections.abc import Iterator

import numpy as np

from evo_blotto.core.mixture import Mixture
from evo_blotto.games.blotto.game import Blotto
from evo_blotto.games.blotto.opponents import opponents
from evo_blotto.games.blotto.replies.annealing import MOST_CELLS, anneal

#: The newest replies count this many times over, which damps the cycling of plain fictitious play.
OPTIMISM = 6


def fictitious_play(game: Blotto, deadline: float, seed: int) -> Iterator[list[Mixture]]:
    """Each side's mixture, whenever the history has grown by half, and at the deadline."""
    rng = np.random.default_rng(seed)
    sides = range(game.sides)
    histories = [opponents(game.rules, side)["focused"].genomes[np.zeros(1, int)] for side in sides]
    steps = min(15 * game.rules.battles, 1000)
    due = 1000
    last = False
    while not last:
        n = len(histories[0])
        batch = 1 + n // 500
        shares = np.arange(1.0, n + 1)
        shares[-batch:] *= OPTIMISM
        starts = [history[rng.integers(n, size=batch)] for history in histories]
        found = [
            anneal(game.rules, starts[s], histories[-1 - s], shares, steps, 0.005, seed + n)
            for s in sides
        ]
        histories = [np.concatenate(parts) for parts in zip(histories, found)]
        last = (n > 100 and time.monotonic() > deadline) or histories[0].size > MOST_CELLS
        if last or n > due:
            due = 3 * n // 2
            merged = [np.unique(history, axis=0, return_inverse=True) for history in histories]
            shares = np.arange(1.0, n + batch + 1)
            yield [
                Mixture(rows, np.bincount(inverse, shares) / shares.sum()).support()
                for rows, inverse in merged
            ]
