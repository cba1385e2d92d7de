"""Playing many matches on the toolbox's workers. Each function adds to the logbook's `played`."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations_with_replacement, product
from typing import Any

import numpy as np

from evo_blotto import parallel
from evo_blotto.core.game import Game, zero_sum_of
from evo_blotto.core.lineups import Seats, seats_of
from evo_blotto.core.memory import count_played
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.round_robin import RoundRobin
from evo_blotto.core.seeds import draw_seed
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.numerics.arrays import MOST_BLOCKS, Array, Lineups, Pairs, blocks


def meet(toolbox: Toolbox, *groups: Array) -> list[Array]:
    """Each group's points in a round robin, within one group or between two."""
    points, played = totals(toolbox.game.round_robin, groups, draw_seed(), toolbox.map)
    count_played(toolbox.memory, played)
    return points


def points_against(toolbox: Toolbox, side: int, mine: Array, theirs: Array) -> Array:
    """The points of each genome, summed over a match against each opponent.

    Args:
        toolbox: The run's toolbox.
        side: The side of those who are scored.
        mine: Their genomes, in rows.
        theirs: The opponents' genomes.
    """
    if side == 0:
        return meet(toolbox, mine, theirs)[0]
    return meet(toolbox, theirs, mine)[1]


def totals(
    round_robin: RoundRobin, groups: tuple[Array, ...], seed: int, map: Any = map
) -> tuple[list[Array], int]:
    """What `meet` returns, and the amount played. It goes by blocks, so that memory is linear."""
    prepared = round_robin.prepare(*groups)
    cuts = [blocks(len(group), round_robin.block) for group in groups]
    within_one_group = len(groups) == 1
    meetings: list[tuple[slice, ...]]
    if within_one_group:
        meetings = list(combinations_with_replacement(cuts[0], 2))
    else:
        meetings = list(product(*cuts))

    tasks = []
    for number, (rows, columns) in enumerate(meetings):
        among_themselves = within_one_group and rows == columns
        opponents = None if among_themselves else prepared[-1][columns]
        tasks.append((prepared[0][rows], opponents, seed + number))
    results = map(partial(_call, round_robin.points), tasks)

    points: list[Array] = []
    played = 0
    for (rows, columns), (ours, theirs, amount) in zip(meetings, results, strict=True):
        if not points:  # The first result shows whether points are whole numbers.
            points = [np.zeros((len(group), *ours.shape[1:]), ours.dtype) for group in groups]
        points[0][rows] += ours
        points[-1][columns] += theirs
        played += amount
    if round_robin.unit != 1:
        points = [part / round_robin.unit for part in points]
    return points, played


def in_pairs(toolbox: Toolbox, first: Array, second: Array, pairs: Pairs) -> Array:
    """A row of both players' points for each listed pair."""
    round_robin = toolbox.game.round_robin
    seed = draw_seed()
    size = max(round_robin.block**2 // 4, pairs.shape[1] // MOST_BLOCKS**2)
    if round_robin.needs_no_tasks and not parallel.has_other_processes(toolbox.map):
        tasks = [(first, second, pairs, seed)]
    else:
        starts = range(0, pairs.shape[1], size)
        tasks = [
            (*_only_those_listed(first, second, pairs[:, start : start + size]), seed + number)
            for number, start in enumerate(starts)
        ]
    parts = []
    for earned, played in toolbox.map(partial(_call, round_robin.listed), tasks):
        count_played(toolbox.memory, played)
        parts.append(earned)
    return np.concatenate(parts)


def _only_those_listed(first: Array, second: Array, pairs: Pairs) -> tuple[Array, Array, Pairs]:
    """So that a task gets only the genomes that it needs."""
    our_rows, ours = np.unique(pairs[0], return_inverse=True)
    their_rows, theirs = np.unique(pairs[1], return_inverse=True)
    return first[our_rows], second[their_rows], np.array([ours, theirs])


def in_lineups(toolbox: Toolbox, groups: list[Array], lineups: Lineups) -> Array:
    """A row for each lineup, of what each seat earns. `groups` has the genomes of each side."""
    game = toolbox.game
    seed = draw_seed()
    matches = lineups.repeat(game.repeats, axis=1)
    count = matches.shape[1]
    size = max(game.round_robin.block**2 // 4, count // MOST_BLOCKS**2)
    if game.round_robin.needs_no_tasks and not parallel.has_other_processes(toolbox.map):
        size = count
    tasks = [
        (*_only_those_seated(game.seats, groups, matches[:, start : start + size]), seed + number)
        for number, start in enumerate(range(0, count, size))
    ]
    earned = np.concatenate(list(toolbox.map(partial(_call, game.lineup_earnings), tasks)))
    count_played(toolbox.memory, count)
    return earned.reshape(-1, game.repeats, *earned.shape[1:]).mean(axis=1)


def _only_those_seated(
    seats: Seats, groups: list[Array], lineups: Lineups
) -> tuple[list[Array], Lineups]:
    """The genomes that a task needs for each seat, and its lineups by their places among those."""
    needed = []
    renumbered = np.empty_like(lineups)
    for side, group in enumerate(groups):
        its_seats = seats_of(seats, side)
        rows = lineups[its_seats]
        is_seated = np.zeros(len(group), bool)
        is_seated[rows] = True
        needed.append(group[is_seated])
        renumbered[its_seats] = (is_seated.cumsum() - 1)[rows]
    return [needed[side] for side in seats], renumbered


def payoff_columns(
    toolbox: Toolbox, side: int, mine: Array, theirs: Array
) -> Iterator[tuple[slice, Array]]:
    """That side's payoff matrix, a few whole columns at a time, so it is never held at once."""
    play = partial(_call, zero_sum_of(toolbox.game).training_payoffs)
    seed = draw_seed()
    width = max(1, toolbox.game.round_robin.block**2 // 16 // len(mine))
    cuts = [slice(start, start + width) for start in range(0, len(theirs), width)]
    for start in range(0, len(cuts), MOST_BLOCKS):
        batch = cuts[start : start + MOST_BLOCKS]
        tasks = [(side, mine, theirs[columns], seed + columns.start) for columns in batch]
        for columns, (payoffs, played) in zip(batch, toolbox.map(play, tasks), strict=True):
            count_played(toolbox.memory, played)
            yield columns, payoffs


def against_mixture(toolbox: Toolbox, game: Game, side: int, mine: Array, theirs: Mixture) -> Array:
    """The expected payoff of each of that side's genomes."""
    play = partial(_call, zero_sum_of(game).training_expected)
    seed = draw_seed()
    tasks = [(side, mine[rows], theirs, seed) for rows in blocks(len(mine), game.round_robin.block)]
    parts = []
    for payoffs, played in toolbox.map(play, tasks):
        count_played(toolbox.memory, played)
        parts.append(payoffs)
    return np.concatenate(parts)


def _call(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    return function(*arguments)
