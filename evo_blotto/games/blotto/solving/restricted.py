"""The restricted game has few allocations, and grows by replies that beat its equilibrium."""

import numpy as np

from evo_blotto.core.mixture import Mixture
from evo_blotto.games.blotto.game import Blotto
from evo_blotto.games.blotto.replies.allocations import diverse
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
        self.payoffs = game.payoffs.table(0, start[0].genomes, [start[-1].genomes])
        self.least_gap = 2.0
        self.simplex = True

    @property
    def wanted(self) -> int:
        """Return how many replies to add in a round. Only the simplex method pays much for each."""
        listed = len(self.payoffs)
        wanted = listed // 8 if self.simplex else listed
        return min(MOST_NEW, max(10, wanted))

    def improve(
        self, replies: list[tuple[Array, Array]], gap: float, deadline: float
    ) -> list[Mixture] | None:
        """Add each side's replies and solve again. Return None at a dead end."""
        earnings = [
            self.payoffs @ self.lists[-1].probabilities,
            -(self.lists[0].probabilities @ self.payoffs),
        ]
        # Losers leave only after a round of progress, or they could come and go for ever.
        drops_losers = gap < self.least_gap and not self.simplex
        shortfall = 5 * gap if drops_losers else np.inf
        self.least_gap = min(self.least_gap, gap)
        kept = []
        old = []
        new = []
        warm_start = []
        for listed, earned, (candidates, payoffs) in zip(self.lists, earnings, replies):
            value = earned @ listed.probabilities
            staying = np.flatnonzero(earned > value - shortfall)
            to_beat = value + self.tolerance / 10
            joining = _diverse_replies(candidates, payoffs, to_beat, listed.genomes, self.wanted)
            kept.append(staying)
            old.append(listed.genomes[staying])
            new.append(joining)
            unplayed = np.zeros(len(joining))
            warm_start.append(np.concatenate([listed.probabilities[staying], unplayed]))
        # With nothing new, only the interior-point method can still gain, by being more precise.
        if not any(map(len, new)) and not drops_losers:
            return None
        if max(map(len, warm_start)) > self.most:
            return None

        among_kept = self.payoffs[np.ix_(kept[0], kept[-1])]
        self.payoffs = _grown(self.game, among_kept, old, new)
        if max(self.payoffs.shape) > SIMPLEX_SIZE:
            self.simplex = False
        solved = self._solve(warm_start, gap, deadline)
        self.lists = []
        for stayed, joined, probabilities in zip(old, new, solved):
            self.lists.append(Mixture(np.concatenate([stayed, joined]), probabilities))
        return [listed.support() for listed in self.lists]

    def _solve(self, warm_start: list[Array], gap: float, deadline: float) -> list[Array]:
        if self.simplex:
            answer = equilibrium(self.payoffs, (warm_start[0], warm_start[-1]))
            return [answer.first, answer.second]
        from evo_blotto.numerics.interior import near_equilibrium

        # Precision far past the gap would be wasted, as the next round changes the game.
        goal = 0.3 * max(self.least_gap, self.tolerance)
        solved = near_equilibrium(self.payoffs, warm_start, max(gap, goal), goal, deadline)
        return [tidy(part, self.tolerance / 100 / len(part)) for part in solved]


def _diverse_replies(
    candidates: Array, earned: Array, value: float, known: Array, wanted: int
) -> Array:
    """Return the best new replies, none within a soldier of a better one, which adds little."""
    best = np.flatnonzero(earned > value)
    if len(best) > 8000:
        best = best[np.argpartition(-earned[best], 8000)[:8000]]
    best = best[np.argsort(-earned[best], kind="stable")]
    ranked = candidates[best].astype(int)
    seen = {tuple(row) for row in known.tolist()}
    is_new = [tuple(row) not in seen for row in ranked.tolist()]
    return diverse(ranked[is_new], wanted, radius=2)


def _grown(game: Blotto, payoffs: Array, old: list[Array], new: list[Array]) -> Array:
    """Return the payoffs among the old allocations, with rows and columns added for the new."""

    def play(first: Array, second: Array) -> Array:
        if len(first) and len(second):
            return game.payoffs.table(0, first, [second])
        return np.zeros((len(first), len(second)))

    below = play(new[0], old[-1])
    beside = play(old[0], new[1]) if game.sides == 2 else -below.T
    corner = play(new[0], new[-1])
    return np.block([[payoffs, beside], [below, corner]])
