"""These are the settings for solving a game, and for reading, ranking and countering a field."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import Any

from evo_blotto.games.blotto.rules import Rules, split_list
from evo_blotto.settings import (
    FLAG,
    SEED,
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

#: The most points for a war, and the most parts that a point is cut into. Totals then fit 64 bits.
MOST_POINTS = 1000


@dataclass(frozen=True)
class Solving(Settings):
    tolerance: float = setting(1e-6, "Stop at this exploitability.", real(1e-9, 1))
    time_limit: float = setting(
        300, "Seconds after which the best mixture so far is returned.", real(0, 10**6)
    )
    seed: int | None = setting(
        None, "Unless given, the search for replies has seed 0 and draws are random.", SEED
    )


@dataclass(frozen=True)
class Reading(Settings):
    columns: str | None = setting(
        None, "The troop columns, found unless given.", Kind("a list such as B-K or 2,4,6", str)
    )
    sheet: str | None = setting(
        None, "The sheet or JSON key to read, where several hold entries.", Kind("its name", str)
    )
    layout: str | None = setting(
        None,
        "Whether the entries are the file's rows or its columns; found unless given.",
        choice(["rows", "columns"]),
    )
    names: str | None = setting(
        None,
        "The column with the entrants' names or ids; found unless given.",
        Kind("a heading, a letter, a number, or none for row numbers", str),
    )
    keep: str | None = setting(
        None,
        "Which of a person's legal entries in the file counts; all unless given.",
        choice(["first", "last"]),
    )
    exact_budget: bool = setting(False, "Leave out entries that don't use all the soldiers.", FLAG)
    id: str | None = setting(
        None,
        "The column that tells people apart, for --keep.",
        Kind("a heading, a letter or a number", str),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.id and not self.keep:
            raise InputError("--id would have no effect without --keep")


def _read_points(value: Any) -> tuple[float | Fraction, ...]:
    points = [exactly(each) for each in (split_list(value) if isinstance(value, str) else value)]
    win, tie, loss = points
    if not win >= tie >= loss or win == loss:
        raise InputError(
            "points are for a win, a tie and a loss, in that order. "
            "A win must be worth more than a loss, and a tie from the one to the other"
        )
    parts = math.lcm(*(each.denominator for each in points))
    if win > MOST_POINTS or loss < -MOST_POINTS or parts > MOST_POINTS:
        raise ValueError(value)
    return tuple(map(plainly, points))


POINTS = Kind(
    f"three numbers as in 3,1,0, from -{MOST_POINTS:,} to {MOST_POINTS:,} with up to 3 decimals",
    _read_points,
)


@dataclass(frozen=True)
class Ranking(Settings):
    rank_by: str = setting(
        "points",
        "Rank by the points from wars, or by an entry's own mean score in a war.",
        choice(["points", "mean"]),
    )
    points: Any = setting(None, "For a win, a tie and a loss; 2,1,0 unless given.", POINTS)

    def check(self, rules: Rules) -> None:
        if self.points and rules.victory not in ("plurality", "majority"):
            raise InputError(
                f"victory by {rules.victory} pays by how a war was won, "
                "so it doesn't go with points for a win, a tie and a loss"
            )

    def in_words(self, rules: Rules) -> str:
        if rules.victory not in ("plurality", "majority"):
            return "A war earns 1 point plus its payoff, which is from -1 to 1."
        win, tie, loss = self.war_points
        unit = "point" if win == 1 else "points"
        return f"A win earns {win} {unit}, a tie {tie} and a loss {loss}."

    @property
    def by_mean(self) -> bool:
        return self.rank_by == "mean"

    @property
    def war_points(self) -> tuple[float | Fraction, ...]:
        return self.points or (2, 1, 0)

    @property
    def denominator(self) -> int:
        """Return the points' common denominator, by which they become whole and ties exact."""
        return math.lcm(*(exactly(each).denominator for each in self.war_points))

    @property
    def whole_points(self) -> list[int]:
        return [int(exactly(each) * self.denominator) for each in self.war_points]

    @cached_property
    def stakes(self) -> tuple[int, int]:
        """Return a win's gain over a tie and a loss's cost, as the smallest whole numbers."""
        if self.by_mean:
            return 1, 1
        win, tie, loss = self.whole_points
        common = math.gcd(win - tie, tie - loss)
        return (win - tie) // common, (tie - loss) // common


@dataclass(frozen=True)
class Countering(Ranking):
    step: float | Fraction = setting(
        1,
        "Reply in multiples of this many soldiers, such as 0.1 where fractions are allowed.",
        real(1e-6, 10**9, plainly),
    )
    time_limit: float = setting(
        20,
        "Seconds for the search and the proof; "
        "0 searches as under the default, and proves nothing.",
        real(0, 10**6),
    )
    alternatives: int = setting(4, "Other good replies to show.", whole(0, 50))
    seed: int = setting(0, "Seed of the search.", SEED)
