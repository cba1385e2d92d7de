"""The settings of the searches that are not evolution, and of reading a contest's field."""

from dataclasses import dataclass
from fractions import Fraction

from evo_blotto.settings import SEED, Kind, Settings, choice, plainly, real, setting, whole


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


@dataclass(frozen=True)
class Ranking(Settings):
    rank_by: str = setting(
        "points",
        "Rank by the points from wars, or by an entry's own mean score in a war.",
        choice(["points", "mean"]),
    )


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
