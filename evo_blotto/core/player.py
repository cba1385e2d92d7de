"""Who takes a seat in `play` or in a tournament."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.core.mixture import Mixture
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError

SIDES = ("first", "second")


class Player(NamedTuple):
    """It is a side as it was given: a mixture, or a built-in name until the rules are known."""

    label: str
    mixture: Mixture | None = None
    shuffled: bool = False
    #: The rules that a run folder or a saved mixture was made under.
    rules: dict[str, Any] | None = None
    #: It draws that many genomes, where there are too many to list and `mixture` is only a sample.
    sampler: Callable[[int, np.random.Generator], Array] | None = None

    def or_built_in(self, genomes: Mapping[str, Any]) -> "Player":
        """Return it with its mixture filled in, if it is just a name."""
        if self.mixture:
            return self
        genome = np.atleast_1d(genomes[self.label])
        return self._replace(mixture=Mixture.of([genome]))

    def draw(self, count: int, rng: np.random.Generator) -> Array:
        if self.sampler:
            return self.sampler(count, rng)
        assert self.mixture is not None
        drawn = rng.choice(self.mixture.genomes, count, p=self.mixture.probabilities)
        return rng.permuted(drawn, axis=1) if self.shuffled else drawn

    def draw_rows(self, count: int, rng: np.random.Generator) -> tuple[Array, Array]:
        """Return some genomes and a row number for each draw, which spares copying them."""
        if self.sampler or self.shuffled:
            return self.draw(count, rng), np.arange(count)
        assert self.mixture is not None
        genomes, probabilities = self.mixture
        return genomes, rng.choice(len(genomes), count, p=probabilities)


class PlayerError(InputError):
    """A player that is code crashed, hung or made an illegal move."""

    def __init__(self, label: str, seat: int, reason: str) -> None:
        super().__init__(f"{label} {reason}")
        self.seat = seat
        self.reason = reason
