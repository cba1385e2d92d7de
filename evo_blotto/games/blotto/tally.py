"""The tally keeps a person's score over a series of wars, beside what luck alone would give."""

from collections import Counter

import numpy as np

from evo_blotto.numerics.arrays import Array
from evo_blotto.wording import signed

#: The ranges of luck come from this many imagined series.
SERIES = 20_000
#: Sums of fractions that differ by less than this are equal.
ROUNDING = 1e-9


class Tally:
    def __init__(
        self, at_random: Array, is_even: bool, is_mixed: bool, rng: np.random.Generator
    ) -> None:
        """`at_random` has the payoffs of random allocations against this opponent."""
        self.at_random = at_random
        #: Whether both sides have as many soldiers.
        self.is_even = is_even
        #: Whether the opponent draws its allocation. Otherwise a war has no luck in it.
        self.is_mixed = is_mixed
        self.rng = rng
        self.last_payoff = 0.0
        #: How many wars were won (1), tied (0) and lost (-1).
        self.results: Counter[int] = Counter()
        self.total = 0.0
        #: The total that the person's allocations earn on average over the opponent's draws.
        self.expected = 0.0
        #: Each imagined series' total: if a coin chose each war's winner, and for random soldiers.
        self.tossed = np.zeros(SERIES)
        self.scattered = np.zeros(SERIES)

    def add(self, payoff: float, expected: float) -> None:
        self.results[int(np.sign(payoff))] += 1
        self.last_payoff = payoff
        self.total += payoff
        self.expected += expected
        self.tossed += self.rng.choice([payoff, -payoff], SERIES)
        self.scattered += self.rng.choice(self.at_random, SERIES)

    @property
    def coin_range(self) -> float:
        """In 19 series of 20, the coin's total is no further from 0 than this."""
        return float(np.quantile(abs(self.tossed), 0.95, method="inverted_cdf"))

    @property
    def random_range(self) -> list[float]:
        return np.quantile(self.scattered, [0.025, 0.975], method="inverted_cdf").tolist()

    def rows(self) -> list[tuple[str, str]]:
        if not self.results:
            return []
        rows = [("Your total payoff", payoff_text(self.total))]
        if self.is_mixed:
            rows.append(("The same soldiers, averaged over its draws", payoff_text(self.expected)))
        if self.is_mixed and self.is_even:
            spread = _span(-self.coin_range, self.coin_range)
            rows.append(("Luck alone: a coin picks each winner", spread))
        rows.append(("Luck alone: your soldiers go at random", _span(*self.random_range)))
        return rows

    def verdict(self) -> str:
        if not self.results:
            return ""
        if not self.is_mixed:
            result = {1: "wins", 0: "ties", -1: "loses"}[int(np.sign(self.last_payoff))]
            return f"The opponent never varies, so this always {result}."
        if self.is_even:
            if abs(self.total) <= self.coin_range + ROUNDING:
                return "Neither side leads by more than luck."
            leader = "You lead" if self.total > 0 else "The opponent leads"
            return f"{leader} by more than luck usually gives."
        low, high = self.random_range
        if low - ROUNDING <= self.total <= high + ROUNDING:
            return "Soldiers placed at random could have this total too."
        how = "better" if self.total > high else "worse"
        return f"You do {how} than soldiers placed at random usually do."


def payoff_text(payoff: float) -> str:
    is_whole = abs(payoff - round(payoff)) < ROUNDING
    return signed(payoff, ",.0f" if is_whole else ",.2f")


def _span(low: float, high: float) -> str:
    return f"{payoff_text(low)} to {payoff_text(high)}"
