"""A contest's results as one offline page, for its entrants."""

import base64
import math
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.contest.field import Field
from evo_blotto.contest.ranking import Standing
from evo_blotto.games.blotto.kernel import forces, wars
from evo_blotto.games.blotto.kernel.rule import score_rule
from evo_blotto.games.blotto.records import whole_numbers
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.games.blotto.scoring import FIRST_TO, IN_A_ROW
from evo_blotto.games.blotto.victory import MAJORITY, TABLE
from evo_blotto.numerics.arrays import Array
from evo_blotto.report.templating import pages
from evo_blotto.settings import InputError, plainly

MOST_BARS = 50
#: The most entries whose wars are all stored. They take 24 MB.
MOST_STORED = 12_000


class Spread(NamedTuple):
    """How many soldiers the field sent to one battle."""

    worth: str
    median: float
    #: The entries in each range of soldiers.
    counts: list[int]


def check_publishable(rules: Rules, field: Field) -> None:
    if field.name_choices:
        options = ", ".join(f"--names {choice}" for choice in field.name_choices)
        raise InputError(
            "the page goes to all entrants, so say which names it may show: "
            f"{options}, or --names none for {field.row_word} numbers"
        )
    if not _browser_knows(rules) and len(field.entries) > MOST_STORED:
        raise InputError(
            f"under these rules the page holds every war, so it takes at most {MOST_STORED:,} "
            "entries. Save the table as CSV"
        )


def results_page(rules: Rules, field: Field, standings: list[Standing], by_mean: bool) -> bytes:
    check_publishable(rules, field)
    entries = []
    for rank, entry, wins, ties, losses, points, mean in standings:
        name = field.public_name(entry)
        entries.append([rank, name, points, mean, wins, ties, losses, entry.allocation])
    troops, scale = whole_numbers([standing.entry.troops for standing in standings])
    contest: dict[str, Any] = {"entries": entries}
    if _browser_knows(rules):
        contest |= _rules_for_the_browser(rules, troops)
    else:
        contest["outcomes"] = _all_outcomes(rules, troops, scale)

    soldiers = np.array([standing.entry.allocation for standing in standings], float)
    width = math.ceil((int(soldiers.max()) + 1) / MOST_BARS)
    bars = int(soldiers.max()) // width + 1
    spreads = []
    for weight, sent in zip(rules.typed_weights, soldiers.T):
        counts = np.bincount((sent // width).astype(int), minlength=bars)
        worth = "" if rules.own else str(plainly(weight))
        spreads.append(Spread(worth, float(np.median(sent)), counts.tolist()))
    page = pages.get_template("results.html").render(
        rules=str(rules), by_mean=by_mean, contest=contest, spreads=spreads, width=width
    )
    return page.encode()


def _browser_knows(rules: Rules) -> bool:
    """Then it fights an entry's wars when they are asked for, which keeps the page small."""
    return not rules.own and rules.victory_rule.kernel != TABLE


def _rules_for_the_browser(rules: Rules, troops: Array) -> dict[str, Any]:
    rule = score_rule(rules)
    course = rule.course
    assert course
    return {
        "strengths": _strengths(forces.exact(rules, troops)),
        "prizes": course.prizes.tolist(),
        "firstTo": course.goal if course.scoring == FIRST_TO else None,
        "inARow": course.goal if course.scoring == IN_A_ROW else None,
        "toExceed": rule.half if rules.victory_rule.kernel == MAJORITY else 0,
    }


def _all_outcomes(rules: Rules, troops: Array, scale: int) -> list[str]:
    """For each entry, two rows of bits for the entries above it: its wins, and then its losses."""
    packed = []
    for start in range(0, len(troops), 256):
        stop = start + 256
        outcomes = wars.outcomes(rules, troops[start:stop], troops[:stop], scale)
        for place, row in enumerate(outcomes, start):
            bits = np.concatenate([row[:place] > 0, row[:place] < 0])
            packed.append(base64.b64encode(np.packbits(bits).tobytes()).decode())
    return packed


def _strengths(armies: Array) -> list[list[int]]:
    """By battle, each force's rank. A browser compares those exactly, and large forces not."""
    return [np.unique(battle, return_inverse=True)[1].tolist() for battle in armies.T]
