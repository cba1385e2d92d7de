"""These functions make a population's `Results` of the matches that an evaluation has played."""

from functools import partial

import numpy as np

from evo_blotto.core.game import Game
from evo_blotto.core.payoffs import Payoffs, round_robin_pairs
from evo_blotto.core.results import MOST_RESULTS, Results
from evo_blotto.numerics.arrays import Array, Pairs, every_pair

#: A part of a round robin has its rows, its columns, and both players' rewards in each pair.
Block = tuple[slice, slice, Array]


def of_a_round_robin(
    game: Game, groups: tuple[Array, ...], played: list[Block], seat: int
) -> Results | None:
    """Return the results of the group in that seat. `played` is empty if only sums were kept."""
    if played:
        is_even = game.payoffs.is_zero_sum and not game.shapes_rewards
        tie = float(game.payoffs.is_bounded) if is_even else None
        sizes = list(map(len, groups))
        return Results(partial(_joined, sizes, played, seat, game.payoffs.unit, tie))
    if game.has_luck or len(groups[0]) * len(groups[-1]) > MOST_RESULTS:
        return None
    return replayed(game.payoffs, seat, groups[seat], groups[-1 - seat])


def _joined(
    sizes: list[int], played: list[Block], seat: int, unit: int, tie: float | None
) -> Array:
    """Nobody plays itself, so that column has a `tie`, or else the mean of the others."""
    objectives = played[0][2].shape[2:]
    table = np.zeros((sizes[seat], sizes[-1 - seat], *objectives))
    is_one_group = len(sizes) == 1
    for rows, columns, earned in played:
        width = None if is_one_group and rows == columns else columns.stop - columns.start
        first, second = round_robin_pairs(rows.stop - rows.start, width)
        if seat == 0:
            table[rows.start + first, columns.start + second] = earned[:, 0]
        if seat == 1 or is_one_group:
            table[columns.start + second, rows.start + first] = earned[:, 1]
    table /= unit
    if is_one_group:
        own = np.arange(len(table))
        table[own, own] = table.sum(axis=0) / max(1, len(table) - 1) if tie is None else tie
    return table


def replayed(payoffs: Payoffs, seat: int, mine: Array, theirs: Array) -> Results:
    """Return the results in a game without luck, whose kernel adds them up as it plays."""
    return Results(partial(_played_again, payoffs, seat, mine, theirs), opponents=theirs)


def _played_again(payoffs: Payoffs, seat: int, mine: Array, theirs: Array) -> Array:
    pairs = every_pair(len(mine), len(theirs))
    if seat == 0:
        earned, _ = payoffs.rewards(mine, theirs, pairs, 0)
    else:
        earned, _ = payoffs.rewards(theirs, mine, pairs[::-1].copy(), 0)
    return earned[:, seat].reshape(len(mine), len(theirs), *earned.shape[2:])


def side_by_side(left: Results | None, right: Results | None) -> Results | None:
    """Return the results against the opponents of both."""
    if left is None or right is None:
        return None
    both = Results(partial(_stacked, left, right))
    if left.opponents is not None and right.opponents is not None:
        both.opponents = np.concatenate([left.opponents, right.opponents])
    return both


def _stacked(left: Results, right: Results) -> Array:
    return np.hstack([left.table, right.table])


def of_pairs(pairs: Pairs, earned: Array, seats: list[int]) -> Results | None:
    """Return the results of the population in those seats, where each has opponents of its own."""
    if len(earned) * len(seats) > MOST_RESULTS:
        return None
    return Results(partial(_by_member, pairs, earned, seats), has_same_opponents=False)


def _by_member(pairs: Pairs, earned: Array, seats: list[int]) -> Array:
    """All have played equally often, but for a last one that has met itself."""
    members = np.concatenate(pairs[seats])
    points = np.concatenate([earned[:, seat] for seat in seats])
    in_order = points[np.argsort(members, kind="stable")]
    matches = np.bincount(members)
    return np.resize(in_order, (len(matches), matches[0], *points.shape[1:]))
