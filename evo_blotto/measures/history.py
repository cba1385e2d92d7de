"""Champion against champion: whether later generations beat earlier ones, or go round in circles."""

from typing import NamedTuple

import numpy as np

from evo_blotto.engine.arrays import Array
from evo_blotto.engine.chronicle import Chronicle
from evo_blotto.engine.duel import Duel


class History(NamedTuple):
    generations: Array
    #: The first side's champion of each generation (rows) against the last side's (columns).
    payoffs: Array
    sides: int
    #: A smaller payoff counts as a tie, because it may be luck.
    noise: float

    def setbacks(self, side: int) -> float:
        """The share of earlier opponents against which that side's last champion does badly.

        With one population that means losing. With two it means doing worse than the champion of their day.
        """
        payoffs = -self.payoffs.T if side else self.payoffs
        par = payoffs.diagonal() if self.sides == 2 else np.zeros(len(payoffs))
        return float((payoffs[-1] < par - self.noise)[:-1].mean()) if len(payoffs) > 1 else 0.0

    def cycle(self) -> tuple[int, ...]:
        """Generations a < b < c where b beats a, c beats b, and yet a beats c. Empty if there are none.

        With two sides: a < b, where each side's champion beats the other's of one and loses to that of the other.
        """
        beats, loses = self.payoffs > self.noise, self.payoffs < -self.noise
        gains = np.tril(beats).astype(int)
        if self.sides == 2:
            wins, losses = beats.diagonal(), loses.diagonal()
            closing = (np.outer(wins, wins) & loses & loses.T) | (np.outer(losses, losses) & beats & beats.T)
        else:
            closing = (gains @ gains > 0) & loses
        if not closing.any():
            return ()
        # The latest and longest cycle is the most telling.
        last = np.flatnonzero(closing.any(axis=1))[-1]
        first = closing[last].argmax()
        if self.sides == 2:
            return tuple(self.generations[[first, last]].tolist())
        between = np.flatnonzero(gains[last] & gains[:, first])
        return tuple(self.generations[[first, between[len(between) // 2], last]].tolist())


def history(game: Duel, chronicle: Chronicle) -> History:
    """Play a sample of a run's champions against each other."""
    generations = chronicle.sample(game.history_size)
    first, last = (chronicle.champions_of(side, generations) for side in (0, game.sides - 1))
    payoffs, noise = game.payoffs(first, last, 0), game.noise
    if game.sides == 1 and noise:  # Each pair has met twice.
        payoffs, noise = (payoffs - payoffs.T) / 2, noise / 2**0.5
    return History(np.array(generations), payoffs, game.sides, noise)
