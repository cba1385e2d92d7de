"""Rating a field in a game for many, from what each seat earns in every lineup."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from evo_blotto.core.payoffs import Seats, seats_of
from evo_blotto.numerics.arrays import Array, Lineups
from evo_blotto.ratings.alpha_rank import log_fixation
from evo_blotto.ratings.ratings import ranks


def count_profiles(seats: Seats, players: int) -> int:
    turns = [seats.count(side) for side in set(seats)]
    return math.prod(math.comb(players + each - 1, each) for each in turns)


class Profiles:
    """A profile is all the lineups that differ only in the order within a side's seats."""

    def __init__(self, seats: Seats, players: int) -> None:
        self.seats = seats
        self.players = players
        self.shape = (players,) * len(seats)
        #: Every lineup there is.
        self.lineups: Lineups = np.indices(self.shape).reshape(len(seats), -1)
        in_order = self.lineups.copy()
        for side in set(seats):
            its_seats = seats_of(seats, side)
            in_order[its_seats] = np.sort(self.lineups[its_seats], axis=0)
        numbers = np.ravel_multi_index(tuple(in_order), self.shape)
        _, first, self.of_lineup = np.unique(numbers, return_index=True, return_inverse=True)
        #: One lineup for each profile.
        self.examples: Lineups = self.lineups[:, first]

    def payoffs(self, earned: Array) -> Array:
        """By lineup and seat, what that player earns on that side, over its whole profile."""
        sides = np.array(self.seats)
        kinds = (self.of_lineup[:, None] * len(sides) + sides) * self.players + self.lineups.T
        totals = np.bincount(kinds.ravel(), earned.ravel())
        return totals[kinds] / np.bincount(kinds.ravel())[kinds]

    def alpha_rank(self, payoffs: Array) -> Array:
        """The share of time in each profile, where every seat has a population of its own."""
        from evo_blotto.numerics.markov import stationary

        count = self.examples.shape[1]
        log_rates = np.full((count, count), -np.inf)
        before = np.ravel_multi_index(tuple(self.examples), self.shape)
        for seat in range(len(self.seats)):
            for mutant in range(self.players):
                changed = self.examples.copy()
                changed[seat] = mutant
                after = np.ravel_multi_index(tuple(changed), self.shape)
                gains = payoffs[after, seat] - payoffs[before, seat]
                moves = np.arange(count), self.of_lineup[after]
                log_rates[moves] = np.logaddexp(log_rates[moves], log_fixation(gains))
        return stationary(log_rates)

    def by_player(self, shares: Array) -> Array:
        """Each player's part of all seats, where the profiles have those shares of the time."""
        by_seat = [np.bincount(row, shares, self.players) for row in self.examples]
        return np.mean(by_seat, axis=0)

    def mean_scores(self, earned: Array) -> Array:
        """Each player's mean over all seats and all company."""
        players = self.lineups.T.ravel()
        return np.bincount(players, earned.ravel()) / np.bincount(players)


@dataclass(frozen=True, repr=False, eq=False)
class LineupStandings:
    """All arrays and lists are in the order in which the players were given."""

    game: str
    description: str
    seats: Seats
    names: list[str]
    #: With an axis for the player in each seat, and a last one for what each seat earns.
    payoffs: Array
    #: Each player's "alpha_rank" and "mean_score".
    figures: dict[str, Array]
    #: For those that have them, the lower and the upper ends of the 95% intervals.
    intervals: dict[str, tuple[Array, Array]]
    #: The profiles in which evolution spends most time: the share, the players and their payoffs.
    prevailing: list[tuple[float, list[int], list[float]]]
    #: The matches of each lineup and the seed of their luck, or None where the results are exact.
    matches: int | None
    seed: int | None

    ranked_by = "alpha_rank"

    @cached_property
    def ranks(self) -> list[int]:
        return ranks(self.figures["alpha_rank"].round(9))

    @property
    def order(self) -> list[int]:
        """The players' numbers, best first."""
        places = list(zip(self.ranks, -self.figures["mean_score"], self.names))
        return sorted(range(len(places)), key=places.__getitem__)

    @property
    def players(self) -> list[dict[str, Any]]:
        """Each player's name, rank and ratings."""
        players = []
        for number, (name, rank) in enumerate(zip(self.names, self.ranks)):
            player: dict[str, Any] = {"name": name, "rank": rank}
            for figure, values in self.figures.items():
                player[figure] = float(values[number])
            for figure, ends in self.intervals.items():
                player[f"{figure}_interval"] = [float(end[number]) for end in ends]
            players.append(player)
        return players

    def asdict(self) -> dict[str, Any]:
        """As JSON can hold it."""
        found = {
            "game": self.game,
            "seats": list(self.seats),
            "ranked_by": self.ranked_by,
            "exact": self.matches is None,
            "players": self.players,
            "payoffs": self.payoffs.tolist(),
        }
        return found | ({"matches": self.matches, "seed": self.seed} if self.matches else {})
