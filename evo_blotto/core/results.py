"""Results say what each member of a population earned against each of its opponents."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from evo_blotto.numerics.arrays import Array

#: The most results that an evaluation keeps of a population. Every checkpoint holds them.
MOST_RESULTS = 2_000_000
NO_RESULTS = (
    "this individual has no results against single opponents. It is not evaluated yet, or its "
    f"evaluation keeps none, or its population has more than {MOST_RESULTS:,} of them"
)


@dataclass(eq=False)
class Results:
    """It has a row for each member. Few runs ask for the table, so it is made on first use."""

    #: The table, or a function that makes it.
    source: Array | Callable[[], Array]
    #: Whether a column is the same opponent in every row.
    has_same_opponents: bool = True
    #: Their genomes, if the table is made by playing them again. A checkpoint then holds just them.
    opponents: Array | None = None

    @cached_property
    def table(self) -> Array:
        return self.source() if callable(self.source) else np.asarray(self.source)


class ResultsAttribute:
    """It gives a class of individuals `results`, unless one has an attribute of that name."""

    def __get__(self, individual: Any, kind: type | None = None) -> Any:
        if individual is None:
            return self
        row = individual.pedigree.results if hasattr(individual, "pedigree") else None
        if row is None:
            raise AttributeError(NO_RESULTS)
        # A plain toolbox's payoffs have the signs of its weights, which its `play` didn't give.
        scaled_by = individual.pedigree.encoding.weights(individual)
        signs = np.sign(scaled_by) * np.sign(individual.fitness.weights[: len(scaled_by)])
        return row * signs + 0.0 if (signs < 0).any() else row.copy()
