"""The ability of a game whose payoffs are linear in some features of a genome.

A mixture is then summed up by the mean of its genomes' features, however many they are.
"""

from typing import Protocol

import numpy as np

from evo_blotto.numerics.arrays import Array


class Linear(Protocol):
    #: The narrowest type that holds any gene, in which a long history is kept.
    gene_type: np.dtype

    def features(self, side: int, genomes: Array) -> Array:
        """A row for each of that side's genomes."""

    def training_against(self, side: int, mine: Array, their_mean: Array) -> Array:
        """As `ZeroSum.training_expected`, given the mean features of the rival's mixture."""
