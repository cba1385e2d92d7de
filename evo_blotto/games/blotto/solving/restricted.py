"""The game among a shortlist of allocations, which grows by the replies that beat its equilibrium."""

import numpy as np

from evo_blotto.core.mixture import Mixture
from evo_blotto.games.blotto.game import Blotto
from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.matrix_game import equilibrium, tidy

#: Past this many allocations a side, the simplex method hands over to the interior-point method.
SIMPLEX_SIZE = 300
MOST_NEW = 300


class RestrictedGame:
    def __init__(self, game: Blotto, start: list[Mixture], tolerance: float, most: int) -> None:
        self.game = game
        self.tolerance = tolerance
        self.lists = start
        self.most = most
        self.payoffs = game.zero_sum.payoffs(start[0].genomes, start[-1].genomes)
        self.least_gap = 2.0
        self.simplex = True

    @property
    def wanted(self) -> int:
        """How many replies to take on in a round. The simplex method pays for each, the other hardly does."""
        return min(MOST_NEW, max(10, len(self.payoffs) // (8 if self.simplex else 1)))

    def improve(
        self, replies: list[tuple[Array, Array]], gap: float, deadline: float
    ) -> list[Mixture] | None:
        """Take on each side's replies, given with their payoffs, and solve again. None at a dead end."""
        earnings = [
            self.payoffs @ self.lists[-1].probabilities,
            -(self.lists[0].probabilities @ self.payoffs),
        ]
        # Losers leave only after a round of progress, or they could come and go for ever.
        shortfall = 5 * gap if gap < self.least_gap and not self.simplex else np.inf
        self.least_gap = min(self.least_gap, gap)
        kept = []
        old = []
        new = []
        odds = []
        for (listed, probabilities), earned, found in zip(self.lists, earnings, replies):
            par = earned @ probabilities
            kept.append(np.flatnonzero(earned > par - shortfall))
            old.append(listed[kept[-1]])
            new.append(_varied(*found, par + self.tolerance / 10, listed, self.wanted))
            odds.append(np.concatenate([probabilities[kept[-1]], np.zeros(len(new[-1]))]))
        # With nothing new, only the interior-point method can still gain, by solving more precisely.
        if (not any(map(len, new)) and shortfall == np.inf) or max(map(len, odds)) > self.most:
            return None
        self.payoffs = _grown(self.game, self.payoffs[np.ix_(kept[0], kept[-1])], old, new)
        self.simplex &= max(self.payoffs.shape) <= SIMPLEX_SIZE
        self.lists = [
            Mixture(np.concatenate([a, b]), p)
            for a, b, p in zip(old, new, self._solve(odds, gap, deadline))
        ]
        return [listed.support() for listed in self.lists]

    def _solve(self, near: list[Array], gap: float, deadline: float) -> list[Array]:
        if self.simplex:
            return list(equilibrium(self.payoffs, (near[0], near[-1]))[:2])
        from evo_blotto.numerics.interior import near_equilibrium

        # Precision far past the gap would be wasted, as the next round changes the game.
        goal = 0.3 * max(self.least_gap, self.tolerance)
        solved = near_equilibrium(self.payoffs, near, max(gap, goal), goal, deadline)
        return [tidy(part, self.tolerance / 100 / len(part)) for part in solved]


def _varied(candidates: Array, earned: Array, par: float, known: Array, wanted: int) -> Array:
    """The best new replies, none within one soldier of a better one: neighbours teach the solver little."""
    best = np.flatnonzero(earned > par)
    if len(best) > 8000:
        best = best[np.argpartition(-earned[best], 8000)[:8000]]
    seen = set(map(tuple, known.tolist()))
    ranked = candidates[best[np.argsort(-earned[best], kind="stable")]].astype(int)
    left = ranked[[row not in seen for row in map(tuple, ranked.tolist())]]
    chosen: list[Array] = []
    while len(left) and len(chosen) < wanted:
        chosen.append(left[0])
        left = left[np.abs(left - left[0]).sum(axis=1) > 2]
    return np.array(chosen, int).reshape(-1, known.shape[1])


def _grown(game: Blotto, payoffs: Array, old: list[Array], new: list[Array]) -> Array:
    def play(first: Array, second: Array) -> Array:
        return (
            game.zero_sum.payoffs(first, second)
            if len(first) and len(second)
            else np.zeros((len(first), len(second)))
        )

    below = play(new[0], old[-1])
    beside = play(old[0], new[1]) if game.sides == 2 else -below.T
    return np.block([[payoffs, beside], [below, play(new[0], new[-1])]])
