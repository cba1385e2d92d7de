"""Lineups, which say who sits in each seat of a match, for any number of seats."""

from collections.abc import Callable

import numpy as np

from evo_blotto.numerics.arrays import Array, Lineups

#: For each seat, the side that fills it.
Seats = tuple[int, ...]
#: Like `Game.outcomes`.
Outcomes = Callable[[list[Array], Lineups, int], Array]


def seats_of(seats: Seats, side: int) -> list[int]:
    return [seat for seat, its_side in enumerate(seats) if its_side == side]


def joining(seats: Seats, side: int, members: Array, lineups: Lineups) -> tuple[Lineups, Array]:
    """Each of that side's members in each of the lineups, and the seat that it has in each match.

    The seat rotates from one lineup to the next. A member that is in a lineup already changes
    places, so that it doesn't meet itself.
    """
    own_seats = seats_of(seats, side)
    count = lineups.shape[1]
    joined = np.tile(lineups, len(members))
    matches = np.arange(joined.shape[1])
    newcomers = members.repeat(count)
    taken = np.tile(np.resize(own_seats, count), len(members))
    displaced = joined[taken, matches]
    for seat in own_seats:
        joined[seat] = np.where(joined[seat] == newcomers, displaced, joined[seat])
    joined[taken, matches] = newcomers
    return joined, taken


def in_company(
    outcomes: Outcomes, seats: Seats, side: int, mine: Array, company: list[Array], seed: int
) -> Array:
    """As `Comparing.table`. Each figure is the mean over the seats of that side."""
    count = len(company[side])
    turns = seats.count(side)
    groups = list(company)
    groups[side] = np.concatenate([company[side], mine])
    lineups = np.tile(np.arange(count).repeat(turns), (len(seats), 1))
    joined, taken = joining(seats, side, count + np.arange(len(mine)), lineups)
    earned = outcomes([groups[each] for each in seats], joined, seed)
    return earned[np.arange(len(taken)), taken].reshape(len(mine), count, turns).mean(axis=2)
