"""A contest's results become one offline page, for its entrants."""

import base64
import math
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.contest.field import Field
from evo_blotto.contest.ranking import Standing
from evo_blotto.games.blotto.kernel import forces, wars
from evo_blotto.games.blotto.kernel.forces import whole_numbers
from evo_blotto.games.blotto.kernel.rule import score_rule
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.games.blotto.scoring import FIRST_TO, IN_A_ROW
from evo_blotto.games.blotto.searches import Ranking
from evo_blotto.games.blotto.victory import MAJORITY, TABLE
from evo_blotto.numerics.arrays import Array
from evo_blotto.report.templating import pages
from evo_blotto.settings import InputError, plainly
from evo_blotto.wording import counted

MOST_BARS = 50
#: The most entries whose wars are all stored. They take 24 MB.
MOST_STORED = 12_000
#: The most entries whose scores are all stored too.
MOST_SCORED = 1_500
#: The rows of the table that show without JavaScript.
MOST_WRITTEN = 2_000
#: Points and means are rounded to so many decimals, unless they are small or need more to differ.
DECIMALS = 3


class Spread(NamedTuple):
    """It tells how many soldiers the field sent to one battle."""

    worth: str
    median: str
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


def results_page(rules: Rules, field: Field, standings: list[Standing], ranking: Ranking) -> bytes:
    check_publishable(rules, field)
    entries = []
    points = _as_texts([standing.points for standing in standings], tell_apart=not ranking.by_mean)
    means = _as_texts([standing.mean for standing in standings], tell_apart=ranking.by_mean)
    for (rank, entry, wins, ties, losses, *_), earned, mean in zip(standings, points, means):
        name = field.public_name(entry)
        entries.append([rank, name, earned, mean, wins, ties, losses, entry.allocation])
    absent = [[field.public_name(each), each.public_reason] for each in field.absent]
    troops, scale = whole_numbers([standing.entry.troops for standing in standings])
    contest: dict[str, Any] = {"entries": entries, "absent": absent, "byMean": ranking.by_mean}
    if _browser_knows(rules):
        contest |= _rules_for_the_browser(rules, troops)
    else:
        contest["outcomes"] = _all_outcomes(rules, troops, scale)
        if len(entries) <= MOST_SCORED:
            contest["scores"] = _all_scores(rules, troops, scale)

    soldiers = np.array([standing.entry.allocation for standing in standings], float)
    width = math.ceil((int(soldiers.max()) + 1) / MOST_BARS)
    bars = int(soldiers.max()) // width + 1
    spreads = []
    for weight, sent in zip(rules.typed_weights, soldiers.T):
        counts = np.bincount((sent // width).astype(int), minlength=bars)
        worth = "" if rules.own else str(plainly(weight))
        spreads.append(Spread(worth, f"{np.median(sent):,.12g}", counts.tolist()))
    page = pages.get_template("results.html").render(
        rules=str(rules),
        points=ranking.in_words(rules),
        keep=field.keep,
        has_own_scores=bool(rules.own),
        contest=contest,
        written=entries[:MOST_WRITTEN],
        counted=counted,
        spreads=spreads,
        width=width,
        is_split=scale > 1,
    )
    return page.encode()


def _as_texts(values: list[float], tell_apart: bool) -> list[str]:
    """Round the values. What ranks gets enough decimals that no two ranks show one number."""
    distinct = set(values)
    largest = max(map(abs, distinct))
    decimals = DECIMALS - math.ceil(math.log10(largest)) if 0 < largest < 1 else DECIMALS
    while tell_apart and len({round(value, decimals) for value in distinct}) < len(distinct):
        decimals += 1
    while decimals and all(round(each, decimals) == round(each, decimals - 1) for each in distinct):
        decimals -= 1
    return [f"{value:z,.{decimals}f}" for value in values]


def _browser_knows(rules: Rules) -> bool:
    """Tell whether the page can fight an entry's wars when asked, which keeps it small."""
    return not rules.own and rules.victory_rule.kernel != TABLE


def _rules_for_the_browser(rules: Rules, troops: Array) -> dict[str, Any]:
    rule = score_rule(rules)
    sequential = rule.sequential
    assert sequential
    return {
        "strengths": _strengths(forces.exact(rules, troops)),
        "prizes": sequential.prizes.tolist(),
        "unit": float(rules.score_unit),
        "firstTo": sequential.goal if sequential.scoring == FIRST_TO else None,
        "inARow": sequential.goal if sequential.scoring == IN_A_ROW else None,
        "toExceed": rule.half if rules.victory_rule.kernel == MAJORITY else 0,
    }


def _all_outcomes(rules: Rules, troops: Array, scale: int) -> list[str]:
    """Return two rows of bits for each entry: its wins over those above it, and its losses."""
    packed = []
    for start in range(0, len(troops), 256):
        stop = start + 256
        outcomes = wars.outcomes(rules, troops[start:stop], troops[:stop], scale)
        for place, row in enumerate(outcomes, start):
            bits = np.concatenate([row[:place] > 0, row[:place] < 0])
            packed.append(base64.b64encode(np.packbits(bits).tobytes()).decode())
    return packed


def _all_scores(rules: Rules, troops: Array, scale: int) -> dict[str, Any]:
    """Return the scores that occur, and the index of each war's among them, packed in bytes."""
    scores = wars.scores(rules, troops, troops, scale) * float(rules.score_unit)
    values, places = np.unique(scores, return_inverse=True)
    size = np.min_scalar_type(len(values)).itemsize
    packed = base64.b64encode(places.astype(f">u{size}").tobytes()).decode()
    return {"values": values.tolist(), "size": size, "places": packed}


def _strengths(armies: Array) -> list[list[int]]:
    """Return each force's rank by battle. A browser can't compare large forces exactly."""
    return [np.unique(battle, return_inverse=True)[1].tolist() for battle in armies.T]
