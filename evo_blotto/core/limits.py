"""Limits say how large a run of a game may be."""

from collections.abc import Collection
from typing import NamedTuple

from evo_blotto.settings import InputError

#: The most genes in a population, which keeps a run within a few gigabytes.
MOST_GENES = 50_000_000
#: The largest population of most games. Past it, a single round robin would take hours.
MOST_SIZE = 20_000
#: The largest under an evaluation whose work grows only in proportion to the population.
MOST_LINEAR_SIZE = 1_000_000


class Extent(NamedTuple):
    """It describes a run that is about to start or to go on."""

    size: int
    generations: int
    budget: int | None
    #: Whether a folder already holds its start.
    begun: bool
    #: The aliases under which the user has registered functions of their own choice.
    replaced: Collection[str]


class Limits:
    def __init__(self, genes: int = 1, most_size: int = MOST_SIZE) -> None:
        #: The length of the longest genome.
        self.genes = genes
        self.most_size = min(most_size, MOST_GENES // genes)

    def checked_size(self, size: int | None) -> int:
        """Return the size of a run, or raise InputError if the game doesn't allow it."""
        assert size
        if size > self.most_size:
            raise InputError(
                f"size must be from 2 to {self.most_size:,} for this game, not {size:,}"
            )
        return size

    def check_length(self, run: Extent) -> None:
        """Raise InputError if a run this long would outgrow memory."""
