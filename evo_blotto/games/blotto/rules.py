"""These are the rule options of Colonel Blotto."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any, Self

from evo_blotto.games.blotto.own_score import FUNCTION, OwnScore
from evo_blotto.games.blotto.scoring import SCORING, Scoring, is_a_file_name, scoring_of
from evo_blotto.games.blotto.victory import MAJORITY, PLURALITY, TABLE, VICTORIES, Victory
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
#: A victory rule's table has 3 to the power of the battles entries.
MOST_TABULATED = 12
#: With caps, allocations are counted in a table of soldiers times battles, up to this size.
MOST_CELLS = 2_000_000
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


def _read_ties(value: Any) -> str | None:
    ties = choice(["nobody", "split"]).read(value)
    return None if ties == "nobody" else ties


def _read_caps(value: Any) -> tuple[int, ...] | None:
    if isinstance(value, str):
        if value.lower() == "none":
            return None
        value = split_list(value)
    caps = value if isinstance(value, Iterable) else [value]
    return tuple(whole(0, 10**9).read(cap) for cap in caps)


CAPS = Kind("a whole number for each battle, as in 6,5,4,3, one for all, or none", _read_caps)


def split_list(text: str) -> list[str]:
    """Return the items of 8,1,6,5 or [8, 1, 6, 5] or 8 1 6 5."""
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
    scoring: Any = setting(
        None, "What a side scores in a war; plain unless given, which is the worth won.", SCORING
    )
    ties: str | None = setting(
        None,
        "Who gets a tied battle's worth; nobody unless given.",
        Kind("nobody, or split for half each", _read_ties),
    )
    caps: Any = setting(None, "The most soldiers that each battle takes.", CAPS)

    @classmethod
    def of(cls, values: dict[str, Any]) -> Self:
        """These may come from a file that someone has shared, so no code is loaded by its name."""
        scoring = values.get("scoring")
        if isinstance(scoring, str) and (is_a_file_name(scoring) or scoring.startswith(FUNCTION)):
            values = values | {"scoring": OwnScore(scoring)}
        return super().of(values)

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
        self._check_scoring()
        if self.caps is not None:
            if len(self.caps) == 1:
                object.__setattr__(self, "caps", self.caps * self.battles)
            self._check_caps()

    def _check_scoring(self) -> None:
        if self.own and (self.ties or self.rf or self.victory != "plurality"):
            raise InputError(
                f"the scores from {self.own} alone decide a war, "
                "so ties, victory and redistribution would have no effect"
            )
        if (self.scoring or self.ties) and VICTORIES[self.victory].kernel == TABLE:
            raise InputError(f"victory by {self.victory} doesn't go with scoring or ties")

    def _check_caps(self) -> None:
        soldiers = max(self.budgets)
        if len(self.caps) != self.battles:
            raise InputError(
                f"caps must be {self.battles} numbers, one a battle, not {len(self.caps)}"
            )
        if sum(self.caps) < soldiers:
            raise InputError(
                f"the caps add up to {sum(self.caps):,}, "
                f"which leaves no room for {counted(soldiers, 'soldier')}"
            )
        if soldiers * self.battles > MOST_CELLS:
            raise InputError(f"with caps, soldiers times battles must be at most {MOST_CELLS:,}")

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
        """Return the weights as the smallest whole numbers in the same proportions."""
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

    @cached_property
    def most_troops(self) -> tuple[int, ...]:
        """Return the most that any side can send to each battle."""
        soldiers = max(self.budgets)
        return tuple(min(cap, soldiers) for cap in self.caps or [soldiers] * self.battles)

    @property
    def order_matters(self) -> bool:
        battles_differ = max(self.worth) > 1 or len(set(self.most_troops)) > 1
        return bool(self.rf) or battles_differ or not self.victory_rule.is_order_free

    @property
    def own(self) -> OwnScore | None:
        """Return the scoring rule, if it is a user's."""
        return self.scoring if isinstance(self.scoring, OwnScore) else None

    @cached_property
    def for_searching(self) -> Self:
        """Return the same rules, with a user's scoring quicker and perhaps off by rounding."""
        if self.own is None:
            return self
        return replace(self, scoring=self.own.varied(self.own.step, uses_floats=True))

    @cached_property
    def scoring_rule(self) -> Scoring:
        return scoring_of(self.scoring)

    @property
    def score_unit(self) -> Fraction:
        """The built-in rules count scores in whole numbers of this."""
        if self.own:
            return Fraction(1)
        unit = self.typed_weights[0] / self.worth[0]
        return unit / 2 if self.ties else unit

    @cached_property
    def victory_rule(self) -> Victory:
        """Return it with only those of its properties that hold under the scoring rule."""
        victory = VICTORIES[self.victory]
        scoring = self.scoring_rule
        if scoring.is_additive:
            # With split ties all the worth is handed out, so more than half is just more.
            is_plurality = self.ties and victory.kernel == MAJORITY
            return VICTORIES["plurality"] if is_plurality else victory
        only_the_lead_counts = victory.kernel == PLURALITY
        is_monotone = scoring.is_monotone or (only_the_lead_counts and scoring.keeps_the_lead)
        return replace(
            victory, is_additive=False, is_order_free=False, is_monotone=is_monotone, aims=()
        )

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
        if self.caps and len(set(self.caps)) == 1:
            text += f", with at most {counted(self.caps[0], 'soldier')} in each"
        elif self.caps:
            text += f", with at most {', '.join(map(str, self.caps))} soldiers in them"
        return " ".join([f"{text}.", *self._how_wars_are_won(weighted)])

    def _how_wars_are_won(self, weighted: bool) -> list[str]:
        if self.own:
            return [f"The scores come from {self.own} alone, and the higher one wins the war."]
        sentences = []
        if self.ties:
            sentences.append("A tied battle is split, half each.")
        if self.scoring:
            sentences.append(
                self.scoring_rule.sentence(Fraction(sum(self.typed_weights)), self.battles)
            )
        about = VICTORIES[self.victory].about.format(what="weight" if weighted else "battles")
        return [*sentences, f"Victory by {self.victory}: {about}."]
