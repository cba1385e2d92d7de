"""What a tournament found."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

from evo_blotto.numerics.arrays import Array
from evo_blotto.ratings.ecology import EcologyIntervals
from evo_blotto.ratings.ratings import Ratings, ranks

#: The ratings that give each player one number.
FIGURES = ("elo", "nash", "against_nash", "mean_score")


@dataclass(frozen=True, repr=False, eq=False)
class Standings:
    """All arrays and lists are in the order in which the players were given."""

    game: str
    #: The rules, in words and as JSON.
    description: str
    rules: dict[str, Any]
    is_zero_sum: bool
    #: Whether a player's match against its own twin counts in its mean score.
    self_play: bool
    names: list[str]
    #: The entries that are not among those, each with the reason.
    left_out: list[tuple[str, str]]
    ratings: Ratings
    #: The lower and upper ends of the 95% intervals, or None where every result is exact.
    intervals: tuple[Ratings, Ratings] | None
    #: The most matches that a pair played and the seed of their luck, or None likewise.
    matches: int | None
    seed: int | None
    #: By generation and player, the shares of the population, if they were asked for.
    ecology: Array | None
    #: How sure those are, or None where every result is exact.
    ecology_intervals: EcologyIntervals | None

    @property
    def ranked_by(self) -> str:
        """Where both players can gain, what counts is to earn much, and not to beat the other."""
        return "elo" if self.is_zero_sum else "mean_score"

    @cached_property
    def ranks(self) -> list[int]:
        return ranks(getattr(self.ratings, self.ranked_by))

    @property
    def order(self) -> list[int]:
        """The players' numbers, best first."""
        places = list(zip(self.ranks, self.names))
        return sorted(range(len(places)), key=places.__getitem__)

    @property
    def payoffs(self) -> Array:
        """What the row's player earns in a match against the column's."""
        return self.ratings.payoffs

    @property
    def players(self) -> list[dict[str, Any]]:
        """Each player's name, rank and ratings."""
        players = []
        for number, (name, rank) in enumerate(zip(self.names, self.ranks)):
            player: dict[str, Any] = {"name": name, "rank": rank}
            for figure in FIGURES if self.is_zero_sum else (*FIGURES, "alpha_rank"):
                player[figure] = float(getattr(self.ratings, figure)[number])
                if self.intervals:
                    ends = [float(getattr(end, figure)[number]) for end in self.intervals]
                    player[f"{figure}_interval"] = ends
            if self.ecology is not None:
                player["final_share"] = float(self.ecology[-1, number])
            if self.ecology_intervals:
                _, low, high, chances = self.ecology_intervals
                player["final_share_interval"] = [float(low[-1, number]), float(high[-1, number])]
                player["chance_of_largest_share"] = float(chances[number])
            players.append(player)
        return players

    def asdict(self) -> dict[str, Any]:
        """As --json prints it."""
        found = {
            "game": self.game,
            "rules": self.rules,
            "ranked_by": self.ranked_by,
            "self_play": self.self_play,
            "exact": self.intervals is None,
            "players": self.players,
            "left_out": [{"name": name, "reason": reason} for name, reason in self.left_out],
            "payoffs": self.payoffs.tolist(),
        }
        if self.intervals:
            low, high = self.intervals
            found["payoffs_low"] = low.payoffs.tolist()
            found["payoffs_high"] = high.payoffs.tolist()
            found["matches"] = self.matches
            found["seed"] = self.seed
        if self.ecology is not None:
            found["ecology"] = self.ecology.tolist()
        return found
