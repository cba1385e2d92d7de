"""The ability of a game in which both players can gain to be measured."""

from abc import abstractmethod
from typing import NamedTuple

from evo_blotto.core.comparing import Comparing
from evo_blotto.core.individual import Genome
from evo_blotto.core.mixture import Mixture
from evo_blotto.numerics.arrays import Array


class Deviation(NamedTuple):
    """A champion among the other sides' champions, or with one population among its copies."""

    earns: float
    #: How much more it could earn if it alone changed. A lower bound, or None without effort.
    gain: float | None
    #: What it would change to.
    reply: Genome


class GeneralSum(Comparing):
    @abstractmethod
    def score(self, side: int, genome: Genome, opponent: Mixture) -> float:
        """What that side's genome earns against a fixed opponent."""

    @abstractmethod
    def deviation(
        self, side: int, champions: list[Genome], known: Array, seed: int, effort: int
    ) -> Deviation:
        """Search for a better genome for that side. It must be no worse than any of `known`."""

    def measure_every(self, size: int) -> int:
        return 5
