"""Meeting in the middle gives the exact payoff of every reply to a shuffled mixture.

An allocation is a low half, of the troops below the mean, and a high half. In a war some troops
meet an enemy from the same half. Of the rest, the high ones win and the low ones lose. So the two
halves can be counted apart, and a matrix product joins every low half to every high half that fits.
At 100 soldiers over 10 battles, about 230,000 halves make up all 6,292,069 allocations.
"""

import math
from itertools import combinations_with_replacement
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from evo_blotto import parallel
from evo_blotto.core.mixture import Mixture
from evo_blotto.games.blotto.kernel import shuffled
from evo_blotto.games.blotto.replies import allocations
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.numerics.arrays import Array, blocks

MOST_REPLIES = 12_000_000
MOST_LOW_HALVES = 500_000
#: With more battles, a half's pattern would not fit into 64 bits.
MOST_BATTLES = 13


def applies(rules: Rules, soldiers: int) -> bool:
    battles = rules.battles
    if rules.caps or not 2 <= battles <= min(soldiers, MOST_BATTLES):
        return False
    low_halves = math.comb(soldiers // battles + battles - 1, battles - 1)
    if low_halves > MOST_LOW_HALVES:
        return False
    return allocations.count(soldiers, battles, up_to_order=True) <= MOST_REPLIES


class Family(NamedTuple):
    """It holds all allocations that have the same number of low troops."""

    lows: Array
    highs: Array
    #: Rows of `lows` and rows of `highs` that use up the soldiers together.
    fitting: list[tuple[slice, slice]]


class EveryReply:
    def __init__(self, rules: Rules, soldiers: int) -> None:
        self.rules = rules
        #: The smallest high troop.
        self.cut = soldiers // rules.battles
        self.families = [self._family(soldiers, count) for count in range(rules.battles)]

    def _family(self, soldiers: int, low_troops: int) -> Family:
        high_troops = self.rules.battles - low_troops
        lows = np.array(list(combinations_with_replacement(range(self.cut), low_troops)), int)
        lows = lows[np.argsort(lows.sum(axis=1), kind="stable")]
        sums, starts, counts = np.unique(lows.sum(axis=1), return_index=True, return_counts=True)
        highs: list[Array] = []
        fitting = []
        listed = 0
        for used, start, count in zip(sums.tolist(), starts, counts):
            spare = soldiers - used - self.cut * high_troops
            highs.append(self.cut + allocations.every(spare, high_troops, True).astype(int))
            fitting.append((slice(start, start + count), slice(listed, listed + len(highs[-1]))))
            listed += len(highs[-1])
        return Family(lows, np.concatenate(highs), fitting)

    def strongest(self, theirs: Mixture) -> tuple[Array, Array]:
        """Return the best reply for each count and sum of the low troops, and its payoff."""
        replies = []
        earned = []
        for family in self.families:
            for (lows, highs), payoffs in zip(family.fitting, self.payoffs(family, theirs)):
                low, high = np.unravel_index(payoffs.argmax(), payoffs.shape)
                replies.append([*family.lows[lows][low], *family.highs[highs][high]])
                earned.append(payoffs[low, high])
        return np.array(replies), np.array(earned)

    def payoffs(self, family: Family, theirs: Mixture) -> list[Array]:
        """Return the expected payoffs by low half and high half, for each of `family.fitting`."""

        def against(rows: slice) -> list[Array]:
            totals = self._zeros(family)
            for enemy, probability in zip(theirs.genomes[rows], theirs.probabilities[rows]):
                low, high = self._factors(family, np.sort(enemy).astype(int), probability)
                for total, (lows, highs) in zip(totals, family.fitting):
                    total += low[lows] @ high[highs].T
            return totals

        totals = self._zeros(family)
        share = math.ceil(len(theirs.genomes) / parallel.threads())
        with threadpool_limits(1):
            for parts in parallel.on_this_machine(against, blocks(len(theirs.genomes), share)):
                for total, part in zip(totals, parts):
                    total += part
        return totals

    def _zeros(self, family: Family) -> list[Array]:
        return [
            np.zeros((lows.stop - lows.start, highs.stop - highs.start))
            for lows, highs in family.fitting
        ]

    def _factors(self, family: Family, enemy: Array, probability: float) -> tuple[Array, Array]:
        """Return a row for each low half and each high half. The product of two is their payoff."""
        battles = self.rules.battles
        by_tally, win, loss = shuffled.payoffs_by_tally(self.rules)
        ours = family.lows.shape[1]
        theirs = int(np.searchsorted(enemy, self.cut))
        low, low_rows = self._pairings(family.lows, enemy[:theirs])
        high, high_rows = self._pairings(family.highs, enemy[theirs:])

        tallies = np.arange(len(by_tally))
        low_parts = []
        high_parts = []
        for low_pairs in range(max(0, ours + theirs - battles), min(ours, theirs) + 1):
            lost = ours - low_pairs
            won = theirs - low_pairs
            high_pairs = battles - ours - won
            possible = tallies[low[:, low_pairs].any(axis=0)]
            # Both halves' tallies start from `battles`. A sum out of range never comes about.
            sums = tallies[:, None] + possible - battles + won * win + lost * loss
            ways_across = math.factorial(won) * math.factorial(lost)
            earned = by_tally[sums.clip(0, len(by_tally) - 1)] * ways_across * probability
            low_parts.append(low[:, low_pairs, possible])
            high_parts.append(high[:, high_pairs] @ earned)
        return np.hstack(low_parts)[low_rows], np.hstack(high_parts)[high_rows]

    def _pairings(self, halves: Array, enemy: Array) -> tuple[Array, Array]:
        """Return `partial_pairings` for each pattern of wins and ties, and each half's row."""
        troops = np.arange(halves.max(initial=0) + 1)
        ranks = np.searchsorted(enemy, troops, "left") + np.searchsorted(enemy, troops, "right")
        digits = (2 * len(enemy) + 1) ** np.arange(halves.shape[1])
        _, examples, rows = np.unique(
            ranks[halves] @ digits, return_index=True, return_inverse=True
        )
        return shuffled.partial_pairings(self.rules, halves[examples], enemy), rows
