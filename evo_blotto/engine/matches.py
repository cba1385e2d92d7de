"""These functions play many matches on the toolbox's workers, and add to the logbook's `played`.

That is counted in the game's own unit, such as matches, battles or ticks.
"""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations_with_replacement, product
from typing import Any

import numpy as np

from evo_blotto import parallel
from evo_blotto.core.game import Game, zero_sum_of
from evo_blotto.core.individual import Population, assign, genomes
from evo_blotto.core.memory import count_played
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.payoffs import Payoffs, Seats, seats_of
from evo_blotto.core.pieces import Evaluation
from evo_blotto.core.seeds import draw_seed
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.numerics.arrays import MOST_BLOCKS, Array, Lineups, Pairs, blocks, every_pair


def round_robin(toolbox: Toolbox, *populations: Population) -> None:
    """Everyone meets everyone else once, or with two sides, everyone on the other side."""
    groups = [genomes(population) for population in populations]
    for population, points in zip(populations, meet(toolbox, *groups)):
        assign(population, points)


ROUND_ROBIN = Evaluation(
    round_robin,
    name="round-robin",
    title="a round robin",
    about="Everyone meets everyone else once, and fitness is the sum of the points.",
    sums_points=True,
)


def meet(toolbox: Toolbox, *groups: Array) -> list[Array]:
    """Return each group's points in a round robin, within one group or between two."""
    points, played = totals(toolbox.game.payoffs, groups, draw_seed(), toolbox.map)
    count_played(toolbox.memory, played)
    return points


def points_against(toolbox: Toolbox, side: int, mine: Array, theirs: Array) -> Array:
    """Return the points of each genome, summed over a match against each opponent.

    Args:
        toolbox: The run's toolbox.
        side: The side of those who are scored.
        mine: Their genomes, in rows.
        theirs: The opponents' genomes.
    """
    if side == 0:
        return meet(toolbox, mine, theirs)[0]
    return meet(toolbox, theirs, mine)[1]


def results_against(toolbox: Toolbox, side: int, mine: Array, theirs: Array) -> Array:
    """Return a row for each genome, with its points against each opponent, as `assign` takes it."""
    pairs = every_pair(len(mine), len(theirs))
    if side == 0:
        earned = in_pairs(toolbox, mine, theirs, pairs)
    else:
        earned = in_pairs(toolbox, theirs, mine, pairs[::-1])
    return earned[:, side].reshape(len(mine), len(theirs), *earned.shape[2:])


def totals(
    payoffs: Payoffs, groups: tuple[Array, ...], seed: int, map: Any = map
) -> tuple[list[Array], int]:
    """Return a round robin's points and its `played`. It goes by blocks, so memory is linear."""
    prepared = payoffs.prepare(*groups)
    cuts = [blocks(len(group), payoffs.block) for group in groups]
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
    results = map(partial(_call, payoffs.round_robin), tasks)

    points: list[Array] = []
    played = 0
    for (rows, columns), (ours, theirs, amount) in zip(meetings, results, strict=True):
        if not points:  # The first result shows whether points are whole numbers.
            points = [np.zeros((len(group), *ours.shape[1:]), ours.dtype) for group in groups]
        points[0][rows] += ours
        points[-1][columns] += theirs
        played += amount
    if payoffs.unit != 1:
        points = [part / payoffs.unit for part in points]
    return points, played


def in_pairs(toolbox: Toolbox, first: Array, second: Array, pairs: Pairs) -> Array:
    """Return a row of both players' points for each listed pair."""
    if _is_one_task(toolbox):  # The groups stay whole, since often they are one and the same.
        tasks = [(first, second, pairs, draw_seed())]
    else:
        by_seat = _tasks(toolbox, (0, 1), [first, second], pairs)
        tasks = [(groups[0], groups[1], part, seed) for groups, part, seed in by_seat]
    parts = []
    for earned, played in toolbox.map(partial(_call, toolbox.game.payoffs.rewards), tasks):
        count_played(toolbox.memory, played)
        parts.append(earned)
    return np.concatenate(parts)


def in_lineups(toolbox: Toolbox, groups: list[Array], lineups: Lineups) -> Array:
    """Return a row for each lineup, of what each seat earns. `groups` has each side's genomes."""
    payoffs = toolbox.game.payoffs
    matches = lineups.repeat(payoffs.repeats, axis=1)
    tasks = _tasks(toolbox, toolbox.game.seats, groups, matches)
    earned = np.concatenate(list(toolbox.map(partial(_call, payoffs.outcomes), tasks)))
    count_played(toolbox.memory, matches.shape[1])
    return earned.reshape(-1, payoffs.repeats, *earned.shape[1:]).mean(axis=1)


def _is_one_task(toolbox: Toolbox) -> bool:
    return toolbox.game.payoffs.needs_no_tasks and not parallel.has_other_processes(toolbox.map)


def _tasks(
    toolbox: Toolbox, seats: Seats, groups: list[Array], lineups: Lineups
) -> list[tuple[list[Array], Lineups, int]]:
    """Cut the lineups into tasks, each with its genomes for every seat and a seed of its own."""
    seed = draw_seed()
    size = lineups.shape[1]
    if not _is_one_task(toolbox):
        size = max(toolbox.game.payoffs.block**2 // 4, size // MOST_BLOCKS**2)
    return [
        (*_only_those_seated(seats, groups, lineups[:, start : start + size]), seed + number)
        for number, start in enumerate(range(0, lineups.shape[1], size))
    ]


def _only_those_seated(
    seats: Seats, groups: list[Array], lineups: Lineups
) -> tuple[list[Array], Lineups]:
    """Return the genomes that a task needs for each seat, and its lineups renumbered to those."""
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
    """Yield that side's zero-sum payoff matrix, a few whole columns at a time."""
    play = partial(_call, zero_sum_of(toolbox.game).reward_table)
    seed = draw_seed()
    width = max(1, toolbox.game.payoffs.block**2 // 16 // len(mine))
    cuts = [slice(start, start + width) for start in range(0, len(theirs), width)]
    for start in range(0, len(cuts), MOST_BLOCKS):
        batch = cuts[start : start + MOST_BLOCKS]
        tasks = [(side, mine, theirs[columns], seed + columns.start) for columns in batch]
        for columns, (payoffs, played) in zip(batch, toolbox.map(play, tasks), strict=True):
            count_played(toolbox.memory, played)
            yield columns, payoffs


def against_mixture(toolbox: Toolbox, game: Game, side: int, mine: Array, theirs: Mixture) -> Array:
    """Return the expected payoff of each of that side's genomes in a zero-sum game."""
    play = partial(_call, zero_sum_of(game).expected_reward)
    seed = draw_seed()
    tasks = [(side, mine[rows], theirs, seed) for rows in blocks(len(mine), game.payoffs.block)]
    parts = []
    for payoffs, played in toolbox.map(play, tasks):
        count_played(toolbox.memory, played)
        parts.append(payoffs)
    return np.concatenate(parts)


def _call(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    return function(*arguments)
