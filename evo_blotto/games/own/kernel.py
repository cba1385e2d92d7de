"""This is the loop around a compiled `play`. It depends on that function, so it can't be cached."""

from collections.abc import Callable
from functools import cache, lru_cache
from typing import Any

import numba

from evo_blotto.numerics.arrays import Array, Lineups


@lru_cache(16)
def loop_around(play: Any, seats: int) -> Callable[[tuple[Array, ...], Lineups, Array], None]:
    """Return a function that plays each lineup, given an array of genomes for each seat."""
    players_of = _players_of(seats)

    def play_all(groups: tuple[Array, ...], lineups: Lineups, results: Array) -> None:
        for match in range(lineups.shape[1]):
            results[match] = play(*players_of(groups, lineups, match))

    return numba.njit(play_all, nogil=True)


def needs_one_thread() -> bool:
    """Numba's workqueue layer, which `parallel=True` may start, aborts if two threads enter it."""
    try:
        return bool(numba.threading_layer() == "workqueue")
    except ValueError:  # No parallel code has been compiled.
        return False


@cache
def _players_of(seats: int) -> Any:
    """Numba must know a tuple's length, so the players of a match are gathered seat by seat."""
    if seats == 1:
        return numba.njit(lambda groups, lineups, match: (groups[0][lineups[0, match]],))
    earlier = _players_of(seats - 1)
    last = seats - 1

    def players_of(groups: Any, lineups: Lineups, match: int) -> Any:
        return earlier(groups, lineups, match) + (groups[last][lineups[last, match]],)  # noqa: RUF005

    return numba.njit(players_of)
