"""What zero-sum and general-sum games have in common for the measures."""

from abc import ABC, abstractmethod
from typing import Self

from evo_blotto.core.mixture import Mixture
from evo_blotto.numerics.arrays import Array


class Comparing(ABC):
    #: The most champions that the report plays against each other. It sizes other samples too.
    history_size = 256
    #: Replies are sought at every this many measurements, where that costs far more than they.
    exploit_every = 1

    @property
    @abstractmethod
    def has_luck(self) -> bool: ...

    @abstractmethod
    def table(self, side: int, mine: Array, company: list[Array], seed: int) -> Array:
        """What each of that side's genomes (rows) earns in each company (columns).

        `company` has an array for each side. Its rows of one number fill the other seats together.
        """

    @abstractmethod
    def fixed_opponents(self, side: int) -> dict[str, Mixture]:
        """Named strategies for that side, unseen in training. Reports lead with the first."""

    def within(self, matches: float) -> Self:
        """For a measurement that should take no more matches than that. Fast games ignore it."""
        return self

    def measure_every(self, size: int) -> int:
        """Generations between measurements, so that they cost no more than the evolution."""
        return 10
