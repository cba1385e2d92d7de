"""Fictitious play (Brown, 1951), for games too large to solve.

Each side keeps replying to the other's history. Its mixture is all of its replies so far, with
later ones weighing more.

The equilibrium of a shortlist is overfitted to that list. At 100 soldiers over 10 weighted battles
its exploitability stays near 0.9, which this average passes within a second.
"""

import time
from collections.abc import Iterator

import numpy as np

from evo_blotto.core.mixture import Mixture
from evo_blotto.games.blotto.game import Blotto
from evo_blotto.games.blotto.opponents import opponents
from evo_blotto.games.blotto.replies.annealing import MOST_CELLS, anneal
from evo_blotto.numerics.arrays import Array

#: The newest replies count this many times over, which damps the cycling of plain fictitious play.
OPTIMISM = 6


def fictitious_play(game: Blotto, deadline: float, seed: int) -> Iterator[list[Mixture]]:
    """Each side's mixture, whenever the history has grown by half, and at the deadline."""
    rng = np.random.default_rng(seed)
    sides = range(game.sides)
    histories = [opponents(game.rules, side)["focused"].genomes[:1] for side in sides]
    steps = min(15 * game.rules.battles, 1000)
    due = 1000
    last = False
    while not last:
        played = len(histories[0])
        batch = 1 + played // 500
        shares = np.arange(1.0, played + 1)
        shares[-batch:] *= OPTIMISM
        grown = []
        for side, history in enumerate(histories):
            starts = history[rng.integers(played, size=batch)]
            theirs = histories[game.rival(side)]
            found = anneal(
                game.rules, starts, theirs, shares, steps, heat=0.005, seed=seed + played
            )
            grown.append(np.concatenate([history, found]))
        histories = grown
        out_of_time = played > 100 and time.monotonic() > deadline
        last = out_of_time or histories[0].size > MOST_CELLS
        if last or played > due:
            due = 3 * played // 2
            yield [_average(history) for history in histories]


def _average(history: Array) -> Mixture:
    """The mixture in which the nth reply has weight n."""
    shares = np.arange(1.0, len(history) + 1)
    allocations, which = np.unique(history, axis=0, return_inverse=True)
    probabilities = np.bincount(which, shares) / shares.sum()
    return Mixture(allocations, probabilities).support()
