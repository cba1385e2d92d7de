"""The built-in strategies: the measures' fixed opponents, baselines, and names for `play`."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from evo_blotto.core.mixture import Mixture
from evo_blotto.games.party.rules import Rules, Unit
from evo_blotto.numerics.arrays import Array

#: How much each focusing strategy wants a unit dead, judged by the unit as it starts.
THREATS: dict[str, Callable[[Unit], float]] = {
    "weakest": lambda unit: -unit.health,
    "hardest-hitter": lambda unit: unit.attack,
    "attack-per-health": lambda unit: unit.attack / max(1, unit.health),
}
NAMES = ("uniform", *THREATS)


@lru_cache(maxsize=16)
def opponents(rules: Rules, side: int) -> dict[str, Mixture]:
    """A focusing party goes down one list of targets, with the earlier unit first among equals."""
    rows, columns = rules.shape(side)
    # Each target weighs this many times the next, within what single precision can hold.
    step = min(1000, 1e30 ** (1 / columns))
    strategies: dict[str, Array] = {"uniform": np.ones(columns)}
    for name, threat in THREATS.items():
        order = np.argsort([-threat(unit) for unit in rules.parties[1 - side]], kind="stable")
        ranks = order.argsort()
        strategies[name] = float(step) ** (columns - 1 - ranks)
    return {name: Mixture(np.tile(row, rows)[None], np.ones(1)) for name, row in strategies.items()}
