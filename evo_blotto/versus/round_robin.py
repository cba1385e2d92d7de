"""Playing all the pairs of a tournament."""

from collections.abc import Callable
from itertools import combinations, combinations_with_replacement

import numpy as np

from evo_blotto import parallel
from evo_blotto.core.player import PlayerError
from evo_blotto.numerics.arrays import Array
from evo_blotto.ratings.crosstable import Pairing, Results
from evo_blotto.versus.roster import Roster

#: It is told how many steps are done, of how many, and what they are in words.
Watch = Callable[[int, int, str], None]
Pair = tuple[int, int]


def round_robin(
    roster: Roster, matches: int | None, seed: int, watch: Watch
) -> tuple[Results, Array, dict[int, str]]:
    """Return the results, each faultless player's row in them, and by place the others' faults."""
    # Copies of a player share one row of the table, and the rows have an order of their own.
    # So a copy is not played again, and the order of the list changes nothing.
    fingerprints = roster.fingerprints
    originals = [fingerprints.index(each) for each in fingerprints]
    playing = sorted(set(originals), key=fingerprints.__getitem__)
    with roster.referees[0].in_session():
        pairings, faults = _pairings(roster, playing, matches, seed, watch)

    kept = [player for player in playing if player not in faults]
    row_of = {player: row for row, player in enumerate(kept)}
    counted = {
        (row_of[first], row_of[second]): pairing
        for (first, second), pairing in pairings.items()
        if first in row_of and second in row_of
    }
    results = Results(len(kept), counted, roster.game.zero_sum is not None)
    rows = np.array([row_of[player] for player in originals if player in row_of])
    by_place = {place: faults[each] for place, each in enumerate(originals) if each in faults}
    return results, rows, by_place


def _pairings(
    roster: Roster, playing: list[int], matches: int | None, seed: int, watch: Watch
) -> tuple[dict[Pair, Pairing], dict[int, str]]:
    """Return the pairings that were played, and the first fault of each player that had one."""
    # In a zero-sum game a player breaks even with itself over both seats.
    choose = combinations if roster.game.zero_sum else combinations_with_replacement
    pairs = list(choose(playing, 2))
    has_luck = any(roster.referees[player].luck for player in playing)
    usual = roster.usual_matches if has_luck else 2  # Without luck, one from each seat.
    seatings = sum(len(set(pair)) for pair in pairs)
    roster.check_size(seatings * (matches or usual) // 2)
    faults: dict[int, str] = {}

    def play(pair: Pair) -> Pairing | PlayerError | None:
        if not faults.keys().isdisjoint(pair):
            return None
        try:
            return roster.pairing(*pair, matches, seed)
        except PlayerError as error:
            return error

    if any(referee.runs_code for referee in roster.referees):  # Other machines lack the files.
        outcomes = parallel.on_this_machine(play, pairs)
    elif roster.referees[0].releases_gil:
        outcomes = parallel.spread(play, pairs)
    else:
        outcomes = map(play, pairs)
    pairings = {}
    for done, (pair, outcome) in enumerate(zip(pairs, outcomes), 1):
        # A thread may have run ahead of a fault. What it found then counts for nothing.
        if isinstance(outcome, PlayerError) and faults.keys().isdisjoint(pair):
            faults[pair[outcome.seat]] = outcome.reason
        elif isinstance(outcome, Pairing):
            pairings[pair] = outcome
        watch(done, len(pairs), f"{done:,} of {len(pairs):,} pairings")
    return pairings, faults
