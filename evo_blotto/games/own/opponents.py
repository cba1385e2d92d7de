"""A run, a run folder or a mixture can be a fixed opponent in a user's game."""

from os import PathLike
from pkgutil import resolve_name
from typing import Any

import numpy as np

from evo_blotto.core.individual import Encoding
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.pieces import Result
from evo_blotto.core.run_log import RunLog
from evo_blotto.settings import InputError

#: A fixed opponent of any other kind is one genome or a function.
MIXED = (str, PathLike, RunLog, Result, Mixture)


def strategies_of(
    name: str, given: Any, side: int, encoding: Encoding
) -> tuple[list[Any], list[float]]:
    """Return its strategies as a user would give them, and their probabilities.

    A run stands for the result of that side, whose frozen genomes the `encoding` presents.
    """
    if isinstance(given, str | PathLike):
        given = resolve_name("evo_blotto:load")(given)  # It imports this package in its turn.
    is_frozen = isinstance(given, RunLog) and not given.game.is_flat  # type: ignore[attr-defined]
    if isinstance(given, RunLog):
        given = given.found(side % given.sides)  # type: ignore[attr-defined]
    if isinstance(given, Result):
        if given.game.shuffled:
            raise InputError(
                f"the opponent {name} plays its genomes in a random order, which only Blotto does. "
                "Make its run with symmetry=False"
            )
        given = given.mixture
    try:
        strategies = given.genomes.tolist() if type(given.genomes) is np.ndarray else given.genomes
        if is_frozen:
            strategies = list(map(encoding.presented, strategies))
        return list(strategies), _checked(given.probabilities, len(strategies))
    except (ValueError, TypeError, LookupError) as error:
        raise InputError(f"the opponent {name} doesn't fit this game: {error}") from None


def _checked(given: Any, count: int) -> list[float]:
    probabilities = np.array(given, float)
    is_one_each = probabilities.shape == (count,) and (probabilities >= 0).all()
    if not is_one_each or not np.isclose(probabilities.sum(), 1):
        raise ValueError("a mixture needs a probability for each genome, and they must add up to 1")
    return probabilities.tolist()
