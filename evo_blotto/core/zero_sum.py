"""The ability of a game in which one player's gain is the other's loss."""

import math
from abc import ABC, abstractmethod
from typing import Protocol

import numpy as np

from evo_blotto.core.linear import Linear
from evo_blotto.core.mixture import Mixture
from evo_blotto.numerics.arrays import Array, Pairs, every_pair


class Expecting(Protocol):
    """All that a search for replies needs of a game."""

    def expected(self, side: int, mine: Array, theirs: Mixture, seed: int) -> Array: ...


class ZeroSum(ABC):
    """A payoff lies in [-1, 1], and is the first side's unless said otherwise.

    Only `paired` is required. The rest follows from it, unless a game knows a faster way.
    """

    #: The matches behind one payoff.
    matches_per_payoff = 1
    #: The luck in one payoff: a smaller payoff proves nothing.
    noise = 0.0
    #: False where payoffs keep a user's own scale, and so need not lie in [-1, 1].
    is_bounded = True
    #: About the largest payoff, as a power of ten.
    scale = 1.0
    #: Where the game has it, fitness against a mixture costs the same however large that is.
    linear: Linear | None = None

    def rounded(self, payoff: float, decimals: int) -> float:
        """To that many decimals, or to more where all payoffs are small."""
        more = max(0, -round(math.log10(self.scale)))
        return round(payoff, decimals + more) + 0.0  # Adding 0 turns -0 into 0.

    @abstractmethod
    def paired(self, first: Array, second: Array, pairs: Pairs, seed: int) -> Array:
        """The payoff in each pair."""

    def earnings(self, first: Array, second: Array, pairs: Pairs, seed: int) -> tuple[Array, int]:
        """Payoffs as `Game.earnings`: 2 points for a win, 1 for a tie and 0 for a loss."""
        payoffs = self.paired(first, second, pairs, seed)
        points = np.column_stack([1 + payoffs, 1 - payoffs])
        return points, len(payoffs) * self.matches_per_payoff

    def payoffs(self, first: Array, second: Array, seed: int) -> Array:
        """The payoff of each of `first` (rows) against each of `second` (columns)."""
        pairs = every_pair(len(first), len(second))
        return self.paired(first, second, pairs, seed).reshape(len(first), len(second))

    def payoffs_for(self, side: int, mine: Array, theirs: Array, seed: int) -> Array:
        """`payoffs` as that side sees them."""
        if side == 0:
            return self.payoffs(mine, theirs, seed)
        return -self.payoffs(theirs, mine, seed).T

    def expected(self, side: int, mine: Array, theirs: Mixture, seed: int) -> Array:
        """The mean payoff of each of that side's genomes against a mixture."""
        payoffs = self.payoffs_for(side, mine, theirs.genomes, seed)
        return (payoffs * theirs.probabilities).sum(axis=1)

    # Evaluations call the two methods below, which also say how much was played. A game overrides
    # them where beginners need a kinder signal than winning, which the measures never see.

    def training_payoffs(
        self, side: int, mine: Array, theirs: Array, seed: int, lasting: bool = False
    ) -> tuple[Array, int]:
        """`payoffs_for`. `lasting` says that they will be kept, and so are worth more matches."""
        payoffs = self.payoffs_for(side, mine, theirs, seed)
        return payoffs, payoffs.size * self.matches_per_payoff

    def training_expected(
        self, side: int, mine: Array, theirs: Mixture, seed: int
    ) -> tuple[Array, int]:
        played = len(mine) * len(theirs.genomes) * self.matches_per_payoff
        return self.expected(side, mine, theirs, seed), played
