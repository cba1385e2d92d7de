"""This works out exactly what machines earn on average, without playing.

A match is a Markov chain on the pairs of the two machines' states. Its distribution is carried
forward a game at a time.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evo_blotto.games.dilemma import kernel
from evo_blotto.games.dilemma.kernel import NEXT
from evo_blotto.games.dilemma.rules import Rules
from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.compiling import compiled

Genomes = Array | Sequence[Sequence[Any]]


def expected_payouts(rules: Rules, first: Genomes, second: Genomes) -> Array:
    """Return both players' expected payout per game, by machine of `first` and of `second`.

    Args:
        rules: The game's rules.
        first: Machines, as genomes.
        second: Their opponents.
    """
    ours = kernel.machines(first)
    theirs = kernel.machines(second)
    our_chances = kernel.defecting(ours, rules.noise)
    their_chances = kernel.defecting(theirs, rules.noise)
    outcomes = _outcomes(ours, our_chances, theirs, their_chances, rules.games)
    payoffs = np.array(rules.payoffs)
    seen_by_the_second = payoffs[[0, 2, 1, 3]]
    return np.stack([outcomes @ payoffs, outcomes @ seen_by_the_second], axis=2) / rules.games


@compiled
def _outcomes(
    first: kernel.Tables, ours: Array, second: kernel.Tables, theirs: Array, games: int
) -> Array:
    """Return, for each pair, how many games are expected to end in CC, CD, DC and DD."""
    counts = np.zeros((len(ours), len(theirs), 4))
    now = np.empty((ours.shape[1], theirs.shape[1]))
    following = np.empty_like(now)
    for i, j in np.ndindex(len(ours), len(theirs)):
        now[:] = 0
        now[first.starts[i], second.starts[j]] = 1
        for _ in range(games):
            following[:] = 0
            for state, other in np.ndindex(now.shape):
                if now[state, other] == 0:
                    continue
                for move, reply in np.ndindex(2, 2):
                    chance = now[state, other]
                    chance *= ours[i, state] if move else 1 - ours[i, state]
                    chance *= theirs[j, other] if reply else 1 - theirs[j, other]
                    counts[i, j, 2 * move + reply] += chance
                    our_next = first.tables[i, state, NEXT + 2 * move + reply]
                    their_next = second.tables[j, other, NEXT + 2 * reply + move]
                    following[our_next, their_next] += chance
            now, following = following, now
    return counts
