"""These functions play many matches on the toolbox's workers, and add to the logbook's `played`.

That is counted in the game's own unit, such as matches, battles or ticks.
"""

import math
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations_with_replacement, product
from typing import Any, NamedTuple

import numpy as np

from evo_blotto import parallel
from evo_blotto.core import progress
from evo_blotto.core.game import Game, zero_sum_of
from evo_blotto.core.individual import Population, assign, genomes
from evo_blotto.core.memory import count_played
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.payoffs import Payoffs, Seats, Totals, seats_of
from evo_blotto.core.pieces import Evaluation
from evo_blotto.core.results import MOST_RESULTS, Results
from evo_blotto.core.seeds import draw_seed
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.results import Block, of_a_round_robin
from evo_blotto.numerics.arrays import MOST_BLOCKS, Array, Lineups, Pairs, blocks, every_pair


class Scored(NamedTuple):
    """These are a group's points and the results behind them, as `assign` takes both."""

    points: Array
    results: Results | None


class RoundRobin(NamedTuple):
    #: Each group's points.
    points: list[Array]
    played: int
    #: Its matches, if they were listed and are few enough to keep.
    blocks: list[Block]


def round_robin(toolbox: Toolbox, *populations: Population) -> None:
    """Everyone meets everyone else once, or with two sides, everyone on the other side."""
    groups = [genomes(population) for population in populations]
    for population, (points, results) in zip(populations, scored(toolbox, *groups)):
        assign(population, points, results)


ROUND_ROBIN = Evaluation(
    round_robin,
    name="round-robin",
    title="a round robin",
    about="Everyone meets everyone else once, and fitness is the sum of the points.",
    sums_points=True,
)


def meet(toolbox: Toolbox, *groups: Array) -> list[Array]:
    """Return each group's points in a round robin, within one group or between two."""
    return [points for points, _ in scored(toolbox, *groups)]


def scored(toolbox: Toolbox, *groups: Array) -> list[Scored]:
    """Play as `meet` does, and return each group's results too."""
    outcome = totals(toolbox.game.payoffs, groups, draw_seed(), _map(toolbox, _pairs_in_block))
    count_played(toolbox.memory, outcome.played)
    return [
        Scored(points, of_a_round_robin(toolbox.game, groups, outcome.blocks, seat))
        for seat, points in enumerate(outcome.points)
    ]


def scored_against(toolbox: Toolbox, side: int, mine: Array, theirs: Array) -> Scored:
    if side == 0:
        return scored(toolbox, mine, theirs)[0]
    return scored(toolbox, theirs, mine)[1]


def points_against(toolbox: Toolbox, side: int, mine: Array, theirs: Array) -> Array:
    """Return the points of each genome, summed over a match against each opponent.

    Args:
        toolbox: The run's toolbox.
        side: The side of those who are scored.
        mine: Their genomes, in rows.
        theirs: The opponents' genomes.
    """
    return scored_against(toolbox, side, mine, theirs).points


def results_against(toolbox: Toolbox, side: int, mine: Array, theirs: Array) -> Array:
    """Return a row for each genome, with its points against each opponent, as `assign` takes it."""
    return both_results(toolbox, side, mine, theirs)[:, :, 0]


def both_results(toolbox: Toolbox, side: int, mine: Array, theirs: Array) -> Array:
    """Return by genome and opponent the genome's points, and then the opponent's."""
    pairs = every_pair(len(mine), len(theirs))
    if side == 0:
        earned = in_pairs(toolbox, mine, theirs, pairs)
    else:
        earned = in_pairs(toolbox, theirs, mine, pairs[::-1])[:, ::-1]
    return earned.reshape(len(mine), len(theirs), *earned.shape[1:])


def totals(payoffs: Payoffs, groups: tuple[Array, ...], seed: int, map: Any = map) -> RoundRobin:
    """Play a round robin. It goes by blocks, so a large one's memory is linear."""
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
    keeps_matches = len(groups[0]) * len(groups[-1]) <= MOST_RESULTS
    results = map(partial(_play_block, payoffs.round_robin, keeps_matches), tasks)

    points: list[Array] = []
    played = 0
    kept = []
    for (rows, columns), (ours, theirs, amount, earned) in zip(meetings, results, strict=True):
        if not points:  # The first result shows whether points are whole numbers.
            points = [np.zeros((len(group), *ours.shape[1:]), ours.dtype) for group in groups]
        points[0][rows] += ours
        points[-1][columns] += theirs
        played += amount
        if earned is not None:
            kept.append((rows, columns, earned))
    if payoffs.unit != 1:
        points = [part / payoffs.unit for part in points]
    return RoundRobin(points, played, kept)


def _pairs_in_block(first: Array, second: Array | None, seed: int) -> int:
    return math.comb(len(first), 2) if second is None else len(first) * len(second)


def _play_block(play: Callable[..., Any], keeps_matches: bool, task: tuple[Any, ...]) -> Totals:
    outcome = Totals(*play(*task))
    return outcome if keeps_matches else outcome._replace(earned=None)


def in_pairs(toolbox: Toolbox, first: Array, second: Array, pairs: Pairs) -> Array:
    """Return a row of both players' points for each listed pair."""
    if _is_one_task(toolbox):  # The groups stay whole, since often they are one and the same.
        tasks = [(first, second, pairs, draw_seed())]
    else:
        by_seat = _tasks(toolbox, (0, 1), [first, second], pairs)
        tasks = [(groups[0], groups[1], part, seed) for groups, part, seed in by_seat]
    parts = []
    spread = _map(toolbox, lambda first, second, pairs, seed: pairs.shape[1])
    for earned, played in spread(partial(_call, toolbox.game.payoffs.rewards), tasks):
        count_played(toolbox.memory, played)
        parts.append(earned)
    return np.concatenate(parts)


def in_lineups(toolbox: Toolbox, groups: list[Array], lineups: Lineups) -> Array:
    """Return a row for each lineup, of what each seat earns. `groups` has each side's genomes."""
    payoffs = toolbox.game.payoffs
    matches = lineups.repeat(payoffs.repeats, axis=1)
    tasks = _tasks(toolbox, toolbox.game.seats, groups, matches)
    spread = _map(toolbox, lambda groups, lineups, seed: lineups.shape[1], matches_each=1)
    earned = np.concatenate(list(spread(partial(_call, payoffs.outcomes), tasks)))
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
    spread = _map(toolbox, lambda side, mine, theirs, seed: len(mine) * len(theirs))
    width = max(1, toolbox.game.payoffs.block**2 // 16 // len(mine))
    cuts = [slice(start, start + width) for start in range(0, len(theirs), width)]
    for start in range(0, len(cuts), MOST_BLOCKS):
        batch = cuts[start : start + MOST_BLOCKS]
        tasks = [(side, mine, theirs[columns], seed + columns.start) for columns in batch]
        for columns, (payoffs, played) in zip(batch, spread(play, tasks), strict=True):
            count_played(toolbox.memory, played)
            yield columns, payoffs


def against_mixture(toolbox: Toolbox, game: Game, side: int, mine: Array, theirs: Mixture) -> Array:
    """Return the expected payoff of each of that side's genomes in a zero-sum game."""
    play = partial(_call, zero_sum_of(game).expected_reward)
    seed = draw_seed()
    tasks = [(side, mine[rows], theirs, seed) for rows in blocks(len(mine), game.payoffs.block)]
    parts = []
    spread = _map(toolbox, lambda side, mine, theirs, seed: len(mine) * len(theirs.genomes))
    for payoffs, played in spread(play, tasks):
        count_played(toolbox.memory, played)
        parts.append(payoffs)
    return np.concatenate(parts)


def _map(toolbox: Toolbox, pairings_in: Callable[..., int], matches_each: int = 0) -> Any:
    """Return the toolbox's map. For a user's `play` it also tells the progress meter how far it is.

    `pairings_in` takes a task's items. A pairing has the game's usual matches, unless it is told.
    """
    if not toolbox.game.simulator:
        return toolbox.map
    matches_each = matches_each or toolbox.game.payoffs.matches_per_payoff

    def metered(function: Callable[[Any], Any], tasks: list[Any]) -> Iterator[Any]:
        sizes = [pairings_in(*task) * matches_each for task in tasks]
        meter = progress.meter()
        done = meter.expect(sum(sizes))
        for size, result in zip(sizes, toolbox.map(function, tasks), strict=True):
            done += size
            meter.done = max(meter.done, done)  # Matches in this process have counted themselves.
            yield result

    return metered


def _call(function: Callable[..., Any], arguments: tuple[Any, ...]) -> Any:
    return function(*arguments)
