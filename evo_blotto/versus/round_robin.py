"""Playing all the pairs of a tournament."""

from collections.abc import Callable
from itertools import product
from typing import NamedTuple

import numpy as np

from evo_blotto import parallel
from evo_blotto.core.player import PlayerError
from evo_blotto.numerics.arrays import Array
from evo_blotto.ratings.crosstable import Results, Seating
from evo_blotto.versus.roster import Roster

#: Is told how many steps are done, of how many, and what they are in words.
Watch = Callable[[int, int, str], None]
#: The players in the first seat and in the second.
Cell = tuple[int, int]


class Played(NamedTuple):
    results: Results
    #: The row of the results for each player that has no fault.
    rows: Array
    #: By its place in the list, what each of the others did wrong.
    faults: dict[int, str]


def round_robin(roster: Roster, matches: int | None, seed: int, watch: Watch) -> Played:
    # Copies of a player share one row of the table, and the rows have an order of their own.
    # So a copy is not played again, and the order of the list changes nothing.
    fingerprints = roster.fingerprints
    originals = [fingerprints.index(each) for each in fingerprints]
    playing = sorted(set(originals), key=fingerprints.__getitem__)
    with roster.referees[0].in_session():
        seatings, faults = _seatings(roster, playing, matches, seed, watch)

    kept = [player for player in playing if player not in faults]
    row_of = {player: row for row, player in enumerate(kept)}
    counted = {
        (row_of[first], row_of[second]): seating
        for (first, second), seating in seatings.items()
        if first in row_of and second in row_of
    }
    return Played(
        results=Results(len(kept), counted),
        rows=np.array([row_of[player] for player in originals if player in row_of]),
        faults={place: faults[each] for place, each in enumerate(originals) if each in faults},
    )


def _seatings(
    roster: Roster, playing: list[int], matches: int | None, seed: int, watch: Watch
) -> tuple[dict[Cell, Seating], dict[int, str]]:
    """The seatings that were played, and the first fault of each player that had one."""
    cells = list(product(playing, playing))
    if roster.game.zero_sum:  # Over both seats, a player breaks even with itself.
        cells = [(first, second) for first, second in cells if first != second]
    has_luck = any(roster.referees[player].luck for player in playing)
    usual = roster.usual_matches if has_luck else 2  # Without luck, one from each seat.
    roster.check_size(len(cells) * (matches or usual) // 2)
    faults: dict[int, str] = {}

    def play(cell: Cell) -> Seating | PlayerError | None:
        if not faults.keys().isdisjoint(cell):
            return None
        try:
            return roster.seating(*cell, matches, seed)
        except PlayerError as error:
            return error

    if any(referee.runs_code for referee in roster.referees):  # Other machines lack the files.
        outcomes = parallel.on_this_machine(play, cells)
    elif roster.referees[0].releases_gil:
        outcomes = parallel.spread(play, cells)
    else:
        outcomes = map(play, cells)
    seatings = {}
    for done, (cell, outcome) in enumerate(zip(cells, outcomes), 1):
        # A thread may have run ahead of a fault. What it found then counts for nothing.
        if isinstance(outcome, PlayerError) and faults.keys().isdisjoint(cell):
            faults[cell[outcome.seat]] = outcome.reason
        elif isinstance(outcome, Seating):
            seatings[cell] = outcome
        watch(done, len(cells), f"{done:,} of {len(cells):,} pairings")
    return seatings, faults
