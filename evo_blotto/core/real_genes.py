"""The ability of a game whose genes are real numbers, so that a step of any size makes sense."""

from collections.abc import Sequence

from evo_blotto.core.individual import Individual, Population, genomes
from evo_blotto.numerics.arrays import Array


class RealGenes:
    def __init__(self, scales: Sequence[float | list[float]], is_classic: bool = False) -> None:
        #: For each side, how far random genes lie from their middle: one number, or one a gene.
        self.scales = scales
        #: Whether evolution strategies draw from NumPy's old, slow generator, and have the fittest
        #: sample as their champion. The built-in games' seeded runs depend on both.
        self.is_classic = is_classic

    def numbers(self, population: Population) -> Array:
        """A new array of floats, with a row for each member."""
        return genomes(population).astype(float, copy=False)

    def members(self, rows: Array, side: int, are_seen: bool) -> Population:
        """A new member for each row. `are_seen` says that a user's operator will look at them."""
        return [Individual(genome, side) for genome in rows.tolist()]
