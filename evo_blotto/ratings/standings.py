"""What a tournament found. Arrays and lists are in the order in which the players were given."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from evo_blotto.core.payoffs import Seats
from evo_blotto.numerics.arrays import Array
from evo_blotto.ratings.ecology import EcologyIntervals
from evo_blotto.ratings.ratings import interval, lead, ranks


@dataclass(frozen=True, repr=False, eq=False)
class Ranking:
    """Every tournament has this much, however many seats its game has."""

    game: str
    description: str
    names: list[str]
    #: The entries that are not among those, each with the reason.
    left_out: list[tuple[str, str]]
    #: A named tuple of arrays, each with a value or a row for each player.
    ratings: Any
    #: The names of the ratings that give each player one number. The first settles the ranks.
    rated_by: tuple[str, ...]
    #: The ratings of each plausible table. There are none where every result is exact.
    draws: list[Any]
    #: The most matches that a pair or a lineup played and the seed of their luck, or else None.
    matches: int | None
    seed: int | None

    @property
    def ranked_by(self) -> str:
        return self.rated_by[0]

    @cached_property
    def ranks(self) -> list[int]:
        return ranks(getattr(self.ratings, self.ranked_by))

    @property
    def order(self) -> list[int]:
        """Return the players' numbers, best first."""
        places = list(zip(self.ranks, self.names))
        return sorted(range(len(places)), key=places.__getitem__)

    @cached_property
    def intervals(self) -> tuple[Any, Any] | None:
        """Return the lower and upper ends of the ratings' 95% intervals, unless all is exact."""
        if not self.draws:
            return None
        lows, highs = zip(*map(interval, self.ratings, zip(*self.draws)))
        return self.ratings._make(lows), self.ratings._make(highs)

    def interval_of(self, rating: str) -> list[Array]:
        """Return both ends of a rating's intervals, or nothing if it has none."""
        ends = [getattr(end, rating) for end in self.intervals or ()]
        return [] if np.isnan(ends).any() else ends

    def is_ahead(self, player: int, other: int) -> bool:
        """Tell whether a player outranks another by more than the luck of the matches explains."""
        values = getattr(self.ratings, self.ranked_by)
        draws = np.array([getattr(each, self.ranked_by) for each in self.draws] or [values])
        return lead(
            values[player] - values[other], draws[:, player] - draws[:, other]
        ).is_ahead_of()

    @property
    def players(self) -> list[dict[str, Any]]:
        """Return each player's name, rank and ratings."""
        columns: dict[str, list[Any]] = {"name": self.names, "rank": self.ranks}
        columns |= {name: values.tolist() for name, values in self._columns().items()}
        return [dict(zip(columns, row)) for row in zip(*columns.values())]

    def _columns(self) -> dict[str, Array]:
        columns = {}
        for rating in self.rated_by:
            columns[rating] = getattr(self.ratings, rating)
            if ends := self.interval_of(rating):
                columns[f"{rating}_interval"] = np.column_stack(ends)
        return columns

    def asdict(self) -> dict[str, Any]:
        """Return what --json prints."""
        found = {
            "game": self.game,
            "ranked_by": self.ranked_by,
            "exact": self.matches is None,
            "players": self.players,
        }
        return found | ({"matches": self.matches, "seed": self.seed} if self.matches else {})


@dataclass(frozen=True, repr=False, eq=False)
class Standings(Ranking):
    """This is the ranking in a game for two."""

    rules: dict[str, Any]
    is_zero_sum: bool
    #: Whether a player's match against its own twin counts in its mean score.
    self_play: bool
    #: By generation and player, the shares of the population, if they were asked for.
    ecology: Array | None
    #: How sure those are, or None where every result is exact.
    ecology_intervals: EcologyIntervals | None

    @property
    def payoffs(self) -> Array:
        """Return what the row's player earns in a match against the column's."""
        return self.ratings.payoffs

    def _columns(self) -> dict[str, Array]:
        columns = super()._columns()
        if self.ecology is not None:
            columns["final_share"] = self.ecology[-1]
        if self.ecology_intervals:
            _, low, high, chances = self.ecology_intervals
            columns["final_share_interval"] = np.column_stack([low[-1], high[-1]])
            columns["chance_of_largest_share"] = chances
        return columns

    def asdict(self) -> dict[str, Any]:
        found = super().asdict() | {
            "rules": self.rules,
            "self_play": self.self_play,
            "left_out": [{"name": name, "reason": reason} for name, reason in self.left_out],
            "payoffs": self.payoffs.tolist(),
        }
        for key, end in zip(("payoffs_low", "payoffs_high"), self.interval_of("payoffs")):
            found[key] = end.tolist()
        if self.ecology is not None:
            found["ecology"] = self.ecology.tolist()
        return found


@dataclass(frozen=True, repr=False, eq=False)
class LineupStandings(Ranking):
    """This is the ranking in a game for many, or in one where all cooperate."""

    seats: Seats
    #: It has an axis for the player in each seat, and a last one for what each seat earns.
    payoffs: Array
    #: The profiles in which evolution spends most time: the share, the players and their payoffs.
    prevailing: list[tuple[float, list[int], list[float]]]

    @property
    def order(self) -> list[int]:
        """Many players have no alpha-rank to speak of, so the mean score breaks ties."""
        places = list(zip(self.ranks, -self.ratings.mean_score, self.names))
        return sorted(range(len(places)), key=places.__getitem__)

    def asdict(self) -> dict[str, Any]:
        return super().asdict() | {"seats": list(self.seats), "payoffs": self.payoffs.tolist()}
