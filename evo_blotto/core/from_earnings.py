"""The measures for a `Game` that has no more than its `outcomes`."""

import numpy as np

from evo_blotto.core.game import Game
from evo_blotto.core.general_sum import Deviation, GeneralSum
from evo_blotto.core.individual import Genome
from evo_blotto.core.lineups import in_company
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.seeds import seeded
from evo_blotto.numerics.arrays import Array, every_pair

#: The random genomes that a search for a better one tries, for each unit of effort.
TRIED = 25
#: A figure is the mean of this many matches, in case luck plays a part.
REPEATS = 50


class FromEarnings(GeneralSum):
    history_size = 24

    def __init__(self, game: Game) -> None:
        self.game = game

    @property
    def has_luck(self) -> bool:
        return self.game.has_luck

    def fixed_opponents(self, side: int) -> dict[str, Mixture]:
        return {}

    def table(self, side: int, mine: Array, company: list[Array], seed: int) -> Array:
        if not self.game.is_a_duel:
            return in_company(self.game.outcomes, self.game.seats, side, mine, company, seed)
        theirs = company[self.game.rival(side)]
        pairs = every_pair(len(mine), len(theirs))
        if side == 0:
            earned = self.game.outcomes([mine, theirs], pairs, seed)
        else:
            earned = self.game.outcomes([theirs, mine], pairs[::-1], seed)
        return earned[:, side].reshape(len(mine), len(theirs))

    def score(self, side: int, genome: Genome, opponent: Mixture) -> float:
        company = [opponent.genomes] * self.game.sides
        return float(self.table(side, np.array([genome]), company, 0)[0] @ opponent.probabilities)

    def deviation(
        self, side: int, champions: list[Genome], known: Array, seed: int, effort: int
    ) -> Deviation:
        company = [np.array([champion]) for champion in champions]
        repeats = REPEATS if self.has_luck else 1
        own = self.table(side, company[side].repeat(repeats, axis=0), company, seed)
        if not effort:
            return Deviation(float(own.mean()), None, champions[side])
        with seeded("deviation", seed):
            drawn = np.array([self.game.random_genome(side) for _ in range(TRIED * effort)])
        candidates = np.concatenate([known, drawn])
        best = candidates[[self.table(side, candidates, company, seed + 1).argmax()]]
        other = self.table(side, best.repeat(repeats, axis=0), company, seed + 2)
        gain = float(other.mean() - own.mean())
        doubt = 2 * np.sqrt((own.var() + other.var()) / repeats)
        if gain <= doubt:
            return Deviation(float(own.mean()), 0.0, champions[side])
        return Deviation(float(own.mean()), gain, best[0].tolist())
