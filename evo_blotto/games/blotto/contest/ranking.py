"""The table of a contest."""

import csv
import io
from typing import Any, NamedTuple

import numpy as np

from evo_blotto import parallel
from evo_blotto.games.blotto.contest.field import Entry, Field
from evo_blotto.games.blotto.kernel import fighting, forces
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.games.blotto.searches import Ranking
from evo_blotto.numerics.arrays import Array, blocks
from evo_blotto.settings import InputError

EXPORT_HEAD = "rank,row,name,wins,ties,losses,points"
#: The column of a `tally` that has the points.
POINTS = 3


class Standing(NamedTuple):
    rank: int
    entry: Entry
    wins: int
    ties: int
    losses: int
    points: float
    #: The worth of the battles that it wins in a war, on average.
    mean: float


def tally(rules: Rules, armies: Array, enemies: Array) -> Array:
    """Each army's wins, ties, losses and points, in the scoring's units, against all enemies."""
    rule = fighting.scoring(rules)
    armies, enemies = forces.packed_forces(rules, armies, enemies)

    def fight(rows: slice) -> Array:
        return fighting.tallies(rule, armies[rows], fighting.front(rule, enemies))

    with parallel.on_threads(parallel.threads()):  # Even under SCOOP, which couldn't send `fight`.
        parts = list(parallel.spread(fight, blocks(len(armies), 4096)))
    wins, losses, net = np.concatenate(parts).T
    ties = len(enemies) - wins - losses
    points = net + rule.unit * len(enemies)
    return np.column_stack([wins, ties, losses, points])


def battles_won(rules: Rules, armies: Array, enemies: Array) -> Array:
    """By army and battle, the enemies against which it wins that battle."""
    armies, enemies = forces.packed_forces(rules, armies, enemies)
    in_order = np.sort(enemies, axis=0)
    won = [np.searchsorted(theirs, ours) for ours, theirs in zip(armies.T, in_order.T)]
    return np.column_stack(won)


def round_robin(rules: Rules, field: Field) -> Array:
    """`tally` of each entry against all others."""
    troops = _troops(rules, field)
    tie_with_itself = [0, 1, 0, fighting.scoring(rules).unit]
    return tally(rules, troops, troops) - tie_with_itself


def merits(rules: Rules, field: Field, rank_by: str) -> Array:
    """What the entries are ranked by, as totals in whole units, so that equals stay equal."""
    if rank_by == "points":
        return round_robin(rules, field)[:, POINTS]
    troops = _troops(rules, field)
    return battles_won(rules, troops, troops) @ rules.worth


def _troops(rules: Rules, field: Field) -> Array:
    if (rules.battles, rules.budgets[1]) != (field.battles, field.soldiers):
        raise InputError(
            f"the field has {field.soldiers} soldiers over {field.battles} battles, "
            "and the rules don't"
        )
    troops, _ = field.scaled
    return troops


def mean_score(rules: Rules, total: int, wars: int) -> float:
    """From a total in units of `rules.worth` to a mean in the weights as they were typed."""
    unit = rules.typed_weights[0]
    return total * unit.numerator / (unit.denominator * rules.worth[0] * max(1, wars))


def as_points(rules: Rules, units: int) -> float:
    unit = fighting.scoring(rules).unit
    return units if unit == 1 else units / unit


def rank(rules: Rules, field: Field, **settings: Any) -> list[Standing]:
    """The round robin's table, best first. Equals share a rank, and keep the file's order.

    Keywords are the settings of `Ranking`.
    """
    by_mean = Ranking.of(settings).rank_by == "mean"
    table = round_robin(rules, field)
    scores = merits(rules, field, "mean")
    merit = scores if by_mean else table[:, POINTS]
    order = np.argsort(-merit, kind="stable")
    ascending = -merit[order]
    ranks = 1 + np.searchsorted(ascending, ascending)
    standings = []
    for place, index, record in zip(ranks.tolist(), order.tolist(), table[order].tolist()):
        wins, ties, losses, units = record
        points = as_points(rules, units)
        mean = mean_score(rules, int(scores[index]), len(order) - 1)
        standings.append(Standing(place, field.entries[index], wins, ties, losses, points, mean))
    return standings


def export(standings: list[Standing], with_mean: bool = False) -> bytes:
    """The table as CSV, with a byte-order mark so that Excel reads names as UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text)
    battles = range(1, len(standings[0].entry.troops) + 1)
    head = EXPORT_HEAD + ",mean" if with_mean else EXPORT_HEAD
    writer.writerow([*head.split(","), *(f"battle {battle}" for battle in battles)])
    for place, entry, *record, mean in standings:
        if with_mean:
            record.append(mean)
        # A spreadsheet would run a name that starts like a formula.
        name = entry.name
        if name.lstrip().startswith(("=", "+", "-", "@")):
            name = "'" + name
        writer.writerow([place, entry.row, name, *record, *entry.allocation])
    return text.getvalue().encode("utf-8-sig")
