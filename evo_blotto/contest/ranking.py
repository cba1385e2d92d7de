"""The table of a contest."""

import csv
import io
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.contest.field import Entry, Field
from evo_blotto.games.blotto.caps import over_a_cap
from evo_blotto.games.blotto.records import (
    Records,
    among_themselves,
    as_mean,
    as_points,
    levelled,
)
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.games.blotto.searches import Ranking
from evo_blotto.settings import InputError

EXPORT_HEAD = "rank,row,name,wins,ties,losses,points"
#: Under a user's scoring rule, a larger round robin would take too long.
MOST_OWN_ENTRIES = 20_000


class Standing(NamedTuple):
    rank: int
    entry: Entry
    wins: int
    ties: int
    losses: int
    points: float
    #: Its own score in a war, on average.
    mean: float


def check_field(rules: Rules, field: Field) -> None:
    if (rules.battles, rules.budgets[1]) != (field.battles, field.soldiers):
        raise InputError(
            f"the field has {field.soldiers} soldiers over {field.battles} battles, "
            "and the rules don't"
        )
    if rules.own and len(field.entries) > MOST_OWN_ENTRIES:
        raise InputError(
            f"a scoring rule of your own takes at most {MOST_OWN_ENTRIES:,} entries, "
            f"and there are {len(field.entries):,}"
        )
    for entry in field.entries if rules.caps else []:
        fault = over_a_cap(entry.troops, rules.caps)
        if fault:
            raise InputError(
                f"{field.row_word} {entry.row} of the field has {fault}. "
                "Give read_field the caps, and it leaves such entries out"
            )


def round_robin(rules: Rules, field: Field) -> Records:
    check_field(rules, field)
    return among_themselves(rules, *field.scaled)


def rank(rules: Rules, field: Field, **settings: Any) -> list[Standing]:
    """The table of a round robin among a field's entries.

    Args:
        rules: The game's rules.
        field: The entries, from `read_field`.
        **settings: The options of `evo-blotto rank` that decide the order, such as `rank_by`.
    """
    ranking = Ranking.of(settings)
    ranking.check(rules)
    return standings(rules, field, round_robin(rules, field), ranking)


def standings(rules: Rules, field: Field, records: Records, ranking: Ranking) -> list[Standing]:
    """Best first. Equals share a rank, and keep the file's order."""
    merit = levelled(records.merits(ranking))
    order = np.argsort(-merit, kind="stable")
    ascending = -merit[order]
    ranks = 1 + np.searchsorted(ascending, ascending)
    earned = as_points(rules, ranking, records.earned(ranking))
    rows = list(zip(*(column.tolist() for column in records._replace(points=earned))))
    table = []
    for place, index in zip(ranks.tolist(), order.tolist()):
        wins, ties, losses, points, scores = rows[index]
        mean = as_mean(rules, scores, len(rows) - 1)
        table.append(Standing(place, field.entries[index], wins, ties, losses, points, mean))
    return table


def points_in_words(rules: Rules, ranking: Ranking) -> str:
    if rules.victory not in ("plurality", "majority"):
        return "A war earns 1 point plus its payoff, which is from -1 to 1."
    win, tie, loss = ranking.war_points
    return f"A win earns {win} {'point' if win == 1 else 'points'}, a tie {tie} and a loss {loss}."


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
