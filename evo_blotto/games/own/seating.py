"""This module says who sits where in a user's game, and which evaluations go with that."""

from dataclasses import replace
from numbers import Integral
from typing import Any

from evo_blotto.core.payoffs import Seats
from evo_blotto.engine.lineups import AGGREGATES, IN_LINEUPS
from evo_blotto.engine.menu import Defaults, Menu
from evo_blotto.settings import InputError, Kind, checked, whole
from evo_blotto.wording import counted

MOST_PLAYERS = 200
PLAYERS = whole(2, MOST_PLAYERS)
#: The random lineups beside the best partners, where an `aggregate` has to choose among matches.
FURTHER_LINEUPS = 4


def _read_seats(given: Any) -> Seats:
    seats = tuple(given)
    if not all(isinstance(side, Integral) for side in seats):
        raise ValueError(given)
    if not 2 <= len(seats) <= MOST_PLAYERS or set(seats) != set(range(len(set(seats)))):
        raise ValueError(given)
    return tuple(map(int, seats))


SEATS = Kind(
    f"the population in each of 2 to {MOST_PLAYERS} seats, counted from 0 as in (0, 0, 0, 1)",
    _read_seats,
)


def usual_seats(sides: int) -> Seats:
    return (0, 0) if sides == 1 else tuple(range(sides))


def seats_for(sides: int, players: Any, seats: Any) -> Seats:
    """Return the seats of that many populations, from what the user has said of them."""
    populations = counted(sides, "population")
    if players is not None:
        players = checked("players", players, PLAYERS)
    if seats is None:
        seats = (0,) * players if players and sides == 1 else usual_seats(sides)
        if players and players != len(seats):
            raise InputError(
                f"players is {players}, and there are {populations}. "
                "Say which of them fills each seat, as in seats=(0, 0, 0, 1)"
            )
    seats = checked("seats", seats, SEATS)
    if players and players != len(seats):
        raise InputError(f"players is {players}, and the game has {len(seats)} seats")
    if seats == (1, 0):
        raise InputError("in a game for two the first population has the first seat, so swap them")
    if max(seats) + 1 != sides:
        raise InputError(
            f"seats names {counted(max(seats) + 1, 'population')}, and the script has {populations}"
        )
    return seats


def menu_for(menu: Menu, seats: Seats, cooperative: bool, settings: dict[str, Any]) -> Menu:
    """Return the menu, with lineups unless two players compete and add their points up."""
    defaults = []
    if cooperative:
        defaults.append(Defaults(evaluation="best-partners"))
        when: dict[str, Any] = {"evaluation": "best-partners", "aggregate": tuple(AGGREGATES)}
        defaults.append(Defaults(when, sample=FURTHER_LINEUPS))
    elif len(seats) > 2:
        defaults.append(Defaults(evaluation="sampled"))
    elif settings.get("aggregate") is None:
        return menu
    return replace(menu, schemes=(*menu.schemes, *IN_LINEUPS), defaults=(*menu.defaults, *defaults))
