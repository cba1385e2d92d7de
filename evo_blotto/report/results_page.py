"""A contest's results as one offline page, for its entrants."""

import math
from typing import NamedTuple

import numpy as np

from evo_blotto.games.blotto.contest.field import Field, whole_numbers
from evo_blotto.games.blotto.contest.ranking import Standing
from evo_blotto.games.blotto.kernel import forces
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.games.blotto.victory import MAJORITY, TABLE
from evo_blotto.numerics.arrays import Array
from evo_blotto.report.templating import pages
from evo_blotto.settings import InputError, plainly

#: Every such page has this near its start, so that only an earlier one is ever replaced.
MARK = 'content="evo-blotto results"'
MOST_BARS = 50


class Spread(NamedTuple):
    """How many soldiers the field sent to one battle."""

    worth: str
    median: float
    #: The entries in each range of soldiers.
    counts: list[int]


def results_page(rules: Rules, field: Field, standings: list[Standing], by_mean: bool) -> bytes:
    """An entry's wars are fought in the browser, since a table of all pairs would be too large."""
    if rules.victory_rule.kernel == TABLE:
        raise InputError(f"the page can't show victory by {rules.victory}. Save the table as CSV")
    entries = []
    for rank, entry, wins, ties, losses, points, mean in standings:
        name = entry.name or f"{field.row_word} {entry.row}"
        entries.append([rank, name, points, mean, wins, ties, losses, entry.allocation])
    troops, _ = whole_numbers([standing.entry.troops for standing in standings])
    contest = {
        "entries": entries,
        "strengths": _strengths(forces.exact(rules, troops)),
        "worth": rules.worth,
        "needsMajority": rules.victory_rule.kernel == MAJORITY,
    }

    soldiers = np.array([standing.entry.allocation for standing in standings], float)
    width = math.ceil((int(soldiers.max()) + 1) / MOST_BARS)
    bars = int(soldiers.max()) // width + 1
    spreads = []
    for weight, sent in zip(rules.typed_weights, soldiers.T):
        counts = np.bincount((sent // width).astype(int), minlength=bars)
        spreads.append(Spread(str(plainly(weight)), float(np.median(sent)), counts.tolist()))
    page = pages.get_template("results.html").render(
        rules=str(rules), by_mean=by_mean, contest=contest, spreads=spreads, width=width
    )
    return page.encode()


def _strengths(armies: Array) -> list[list[int]]:
    """By battle, each force's rank. A browser compares those exactly, and large forces not."""
    return [np.unique(battle, return_inverse=True)[1].tolist() for battle in armies.T]
