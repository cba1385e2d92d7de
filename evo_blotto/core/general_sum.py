"""The ability of a game in which both players can gain to be measured."""

from abc import ABC, abstractmethod
from typing import NamedTuple

from evo_blotto.core.individual import Genome


class Deviation(NamedTuple):
    """A champion against the other side's champion, or with one population against itself."""

    earns: float
    #: How much more it could earn if it alone changed. A lower bound, or None without effort.
    gain: float | None
    #: What it would change to.
    reply: Genome


class GeneralSum(ABC):
    has_luck = False

    @abstractmethod
    def scores(self, side: int, genome: Genome) -> dict[str, float]:
        """What that side's genome earns against each fixed opponent."""

    @abstractmethod
    def deviation(
        self, side: int, own: Genome, rival: Genome, seed: int, effort: int, matches: float
    ) -> Deviation:
        """Search for a better genome against that rival, in about that many matches at most."""

    def measure_every(self, size: int) -> int:
        return 5
