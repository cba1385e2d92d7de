"""The rule options of Colonel Blotto."""

import math
import re
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from evo_blotto.games.blotto.victory import MOST_TABULATED, TABLE, VICTORIES, Victory
from evo_blotto.settings import (
    InputError,
    Kind,
    Settings,
    choice,
    exactly,
    plainly,
    real,
    setting,
    whole,
)
from evo_blotto.wording import counted

MOST_WEIGHT = 10**9
SOLDIERS = whole(1, 10**9)


def _read_weights(value: Any) -> str | tuple[float | Fraction, ...]:
    if isinstance(value, str):
        if value.lower() in ("equal", "rising"):
            return value.lower()
        value = split_list(value)
    weights = [exactly(weight) for weight in value]
    if min(weights) <= 0:
        raise ValueError(value)
    return tuple(map(plainly, weights))


def split_list(text: str) -> list[str]:
    """The items of 8,1,6,5 or [8, 1, 6, 5] or 8 1 6 5."""
    return re.split(r"\s*[,;]\s*|\s+", text.strip().strip("[]()").strip())


@dataclass(frozen=True)
class Rules(Settings):
    soldiers: int = setting(20, "Soldiers to split, S.", SOLDIERS)
    battles: int = setting(4, "Battles to split them over, B.", whole(1, 1000))
    victory: str = setting("plurality", "How the battles decide the war.", choice(VICTORIES))
    weights: Any = setting(
        "equal",
        "What each battle is worth; rising is 1 to B.",
        Kind("equal, rising, or a positive number for each battle, as in 1,2,3,4", _read_weights),
    )
    redistribution: float | Fraction = setting(
        0,
        "Rf, the share of a winner's surplus that moves on to the battles left.",
        real(0, 1, plainly),
    )
    enemy_soldiers: int | None = setting(
        None, "The second side's soldiers, S unless given.", SOLDIERS
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.enemy_soldiers == self.soldiers:
            object.__setattr__(self, "enemy_soldiers", None)
        if len(self.worth) != self.battles:
            raise InputError(
                f"weights must be {self.battles} numbers, one a battle, not {len(self.worth)}"
            )
        # Exact forces gain Rf's digits with every battle.
        if self.rf and (self.battles > 100 or self.rf.denominator > 10**20):
            raise InputError(
                "with redistribution, battles must be from 1 to 100, and Rf may have 20 decimals"
            )
        if self.victory_rule.kernel == TABLE and self.battles > MOST_TABULATED:
            raise InputError(f"victory by {self.victory} takes at most {MOST_TABULATED} battles")
        if sum(self.worth) > MOST_WEIGHT:
            raise InputError(
                f"weights, scaled to whole numbers, must sum to at most {MOST_WEIGHT:,}"
            )

    @cached_property
    def typed_weights(self) -> list[Fraction]:
        weights = self.weights
        if weights == "equal":
            weights = [1] * self.battles
        elif weights == "rising":
            weights = range(1, self.battles + 1)
        return [exactly(weight) for weight in weights]

    @cached_property
    def worth(self) -> tuple[int, ...]:
        """The weights as the smallest whole numbers in the same proportions."""
        scale = math.lcm(*(weight.denominator for weight in self.typed_weights))
        scaled = [int(weight * scale) for weight in self.typed_weights]
        common = math.gcd(*scaled)
        return tuple(weight // common for weight in scaled)

    @cached_property
    def rf(self) -> Fraction:
        return exactly(self.redistribution)

    @property
    def budgets(self) -> tuple[int, int]:
        return self.soldiers, self.enemy_soldiers or self.soldiers

    @property
    def order_matters(self) -> bool:
        return bool(self.rf) or max(self.worth) > 1 or not self.victory_rule.is_order_free

    @property
    def victory_rule(self) -> Victory:
        return VICTORIES[self.victory]

    def __str__(self) -> str:
        text = f"Colonel Blotto with {counted(self.soldiers, 'soldier')}"
        if self.enemy_soldiers:
            text += f" against {self.enemy_soldiers:,}"
        text += f" over {counted(self.battles, 'battle')}"
        weighted = max(self.worth) > 1
        if weighted and self.weights == "rising":
            text += f" worth 1 to {self.battles}"
        elif weighted:
            text += " worth " + ", ".join(map(str, self.weights))
        if self.rf:
            text += f", redistribution {self.redistribution}"
        about = self.victory_rule.about.format(what="weight" if weighted else "battles")
        return f"{text}. Victory by {self.victory}: {about}."
