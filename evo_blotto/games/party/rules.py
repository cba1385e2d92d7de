"""These are the rule options of party combat, and the built-in strategies that follow from them."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, lru_cache
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.core.mixture import Mixture
from evo_blotto.core.notation import SIDES
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import FLAG, InputError, Kind, Settings, real, setting, whole

PRESETS = {
    "triplets": "5:30,5:30,5:30",
    "glass": "10:1,10:1,10:1,10:1,10:1",
    "boss": "20:100,5:10,5:10,5:10,5:10",
    "mixed": "5:45,25:25,30:20,15:35",
}
MOST_UNITS = 30
MOST_STRENGTH = 10_000
#: Each focus-fire strategy ranks its targets by one of these, judged by a unit as it starts.
THREATS: dict[str, Callable[["Unit"], float]] = {
    "weakest": lambda unit: -unit.health,
    "hardest-hitter": lambda unit: unit.attack,
    "attack-per-health": lambda unit: unit.attack / max(1, unit.health),
}
NAMES = ("uniform", *THREATS)


class Unit(NamedTuple):
    attack: int
    health: int

    def __str__(self) -> str:
        return f"{self.attack}:{self.health}"


def units(party: str) -> tuple[Unit, ...]:
    """Read a preset's name, or attack:health pairs with commas or spaces between."""
    text = PRESETS.get(party.lower(), party)
    text = re.sub(r"\s*:\s*", ":", text).strip()
    items = re.split(r"\s*[,;]\s*|\s+", text)
    if len(items) > MOST_UNITS:
        raise ValueError(party)
    return tuple(_read_unit(item) for item in items)


def _read_unit(text: str) -> Unit:
    strength = whole(0, MOST_STRENGTH)
    numbers = [strength.read(part) for part in text.split(":")]
    return Unit(*numbers)


def _read_party(party: Any) -> str:
    """Return the one spelling of a party, so that equal parties are equal texts."""
    return ",".join(str(unit) for unit in units(str(party)))


PARTY = Kind(
    f"one of {', '.join(PRESETS)}, or 1 to {MOST_UNITS} units as attack:health, "
    f"each from 0 to {MOST_STRENGTH:,}, as in 5:30,10:15",
    _read_party,
)
SCORE = real(0, 1000)


@dataclass(frozen=True)
class Rules(Settings):
    party: str = setting("triplets", "The units.", PARTY)
    enemy_party: str | None = setting(
        None, "The second side's units, the same unless given.", PARTY
    )
    simultaneous: bool = setting(False, "All attacks of a round land together.", FLAG)
    win_score: float = setting(5, "The winner's score.", SCORE)
    survivor_bonus: float = setting(5, "Added to it, times the share of its units alive.", SCORE)
    loss_score: float = setting(1, "The score for a loss or a tie.", SCORE)
    kill_bonus: float = setting(
        1, "Added to it, times the share of the enemy's units killed.", SCORE
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.enemy_party == self.party:
            object.__setattr__(self, "enemy_party", None)

    @cached_property
    def parties(self) -> tuple[tuple[Unit, ...], tuple[Unit, ...]]:
        return units(self.party), units(self.enemy_party or self.party)

    def shape(self, side: int) -> tuple[int, int]:
        """A strategy has a row for each of its own units, and a column for each of the enemy's."""
        return len(self.parties[side]), len(self.parties[1 - side])

    def matrix(self, weights: Any, side: int, label: str) -> Array:
        """Check a user's strategy, given as a matrix or row after row, and return the matrix."""
        rows, columns = self.shape(side)
        matrix = np.array(weights, object)
        if matrix.shape not in ((rows, columns), (rows * columns,)):
            if matrix.ndim > 1:
                found = "the shape " + " × ".join(map(str, matrix.shape))
            else:
                found = f"{matrix.size} entries"
            raise InputError(
                f"{label} has {found}, and the {SIDES[side]} side needs {rows} × {columns}: "
                "a row for each of its units, and a column for each enemy"
            )
        # The kernel holds weights in single precision.
        for weight in matrix.flat:
            if not isinstance(weight, Real) or not 1e-30 <= float(weight) <= 1e30:
                raise InputError(f"every weight in {label} must be positive, from 1e-30 to 1e30")
        return matrix.astype(float).reshape(rows, columns)

    def turns(self, mover: int) -> list[tuple[int, int]]:
        """Return the side and the unit of each turn in a round."""
        turns = []
        for unit in range(max(self.shape(0))):
            for side in (mover, 1 - mover):
                if unit < len(self.parties[side]):
                    turns.append((side, unit))
        return turns

    def __str__(self) -> str:
        against = f"against {self.enemy_party}" if self.enemy_party else "on both sides"
        if self.simultaneous:
            order = "All attacks of a round land together"
        else:
            order = "Units take turns, and the first move alternates"
        return f"Party combat with {self.party} (attack:health) {against}. {order}."


@lru_cache(maxsize=16)
def opponents(rules: Rules, side: int) -> dict[str, Mixture]:
    """Return the built-in strategies. Among equal threats, the earlier unit is targeted first."""
    rows, columns = rules.shape(side)
    # Each target weighs this many times the next, within what single precision can hold.
    step = min(1000, 1e30 ** (1 / columns))
    strategies: dict[str, Array] = {"uniform": np.ones(columns)}
    for name, threat in THREATS.items():
        order = np.argsort([-threat(unit) for unit in rules.parties[1 - side]], kind="stable")
        ranks = order.argsort()
        strategies[name] = float(step) ** (columns - 1 - ranks)
    return {name: Mixture(np.tile(row, rows)[None], np.ones(1)) for name, row in strategies.items()}
