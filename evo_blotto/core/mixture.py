"""A mixed strategy plays each of several genomes with some probability."""

from collections import Counter
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.numerics.arrays import Array


class Mixture(NamedTuple):
    """A mixture is a mixed strategy. `Mixture.of(genomes)` makes a uniform one.

    Args:
        genomes: Its strategies, in rows.
        probabilities: How likely each is to be played.
    """

    genomes: Array
    probabilities: Array

    @classmethod
    def of(cls, genomes: Any) -> "Mixture":
        """Return the uniform mixture of the rows, with duplicates merged."""
        counts = Counter(map(tuple, genomes))
        probabilities = np.array(list(counts.values())) / len(genomes)
        return cls(np.array(list(counts)), probabilities)

    def spread(self, count: int, seed: int) -> Array:
        """Return that many row numbers, each about as often as its probability says."""
        offset = np.random.default_rng(seed).random()
        marks = (np.arange(count) + offset) / count
        rows = np.searchsorted(self.probabilities.cumsum(), marks)
        return np.minimum(rows, len(self.genomes) - 1)

    def subsample(self, most: float, seed: int) -> "Mixture":
        """Return the mixture, or else one of about that many of its genomes."""
        if len(self.genomes) <= most:
            return self
        return Mixture.of(self.genomes[self.spread(max(1, int(most)), seed)].tolist())

    def support(self) -> "Mixture":
        """Return the genomes that are played at all, likeliest first."""
        order = np.argsort(-self.probabilities, kind="stable")
        played = order[: np.count_nonzero(self.probabilities)]
        return Mixture(self.genomes[played], self.probabilities[played])
