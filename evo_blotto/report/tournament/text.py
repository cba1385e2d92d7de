"""A tournament in words and tables, for the terminal and the page alike."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from evo_blotto.numerics.arrays import Array
from evo_blotto.ratings.ratings import ALPHA, POPULATION
from evo_blotto.ratings.standings import LineupStandings, Ranking, Standings
from evo_blotto.report.tournament.headline import LONGEST_NAME, labels, share_text, short_names
from evo_blotto.views.blocks import Table
from evo_blotto.wording import signed


def method(standings: Ranking) -> str:
    if isinstance(standings, LineupStandings):
        seats = (
            f"The players fill the {len(standings.seats)} seats in every way, also with their twins"
        )
        sample = "Each lineup plays {:,} matches"
    else:
        assert isinstance(standings, Standings)
        seats = "Each pair plays from both seats"
        sample = "Where a result can't be worked out exactly, its pair plays {:,} matches"
        if not standings.is_zero_sum:
            seats += ", and each player also meets its own twin"
            seats += "" if standings.self_play else ", which doesn't count in its mean score"
    if standings.matches is None:
        return f"{seats}. The results are exact, so they have no intervals."
    text = f"{seats}. {sample.format(standings.matches)}, drawn with seed {standings.seed}."
    text += " Brackets hold 95% intervals. Where two overlap, the order of the ranks may be luck."
    if not standings.interval_of(standings.ranked_by):
        text += " The alpha-ranks are estimates too, but this field is too large for theirs."
    return text


def _decimals(values: Array) -> int:
    """Return enough to give the largest value about four digits."""
    largest = np.abs(values).max()
    if largest == 0 or 0.1 <= largest <= 1:
        return 3
    return max(0, 3 - math.floor(math.log10(largest)))


def _cells(values: Array, ends: Sequence[Array], text: Callable[[float], str]) -> list[str]:
    """Write each player's value, with its interval where the two ends read differently."""
    cells = []
    for value, *its_ends in zip(values, *ends):
        low_and_high = dict.fromkeys(map(text, its_ends))
        interval = f" [{', '.join(low_and_high)}]" if len(low_and_high) > 1 else ""
        cells.append(text(value) + interval)
    return cells


def _format(standings: Ranking, rating: str) -> Callable[[float], str]:
    if rating in ("nash", "alpha_rank"):
        return share_text
    if isinstance(standings, Standings) and standings.is_zero_sum:
        decimals = 0 if rating == "elo" else _decimals(standings.payoffs)
        return lambda value: signed(value, f".{decimals}f")
    decimals = _decimals(getattr(standings.ratings, rating))
    return lambda value: f"{value:z,.{decimals}f}"


def _legend(standings: Ranking) -> tuple[dict[str, str], str]:
    """Return the heading of each rating that the ranking shows, and what they mean."""
    if not isinstance(standings, Standings):
        return {"alpha_rank": "alpha-rank", "mean_score": "mean score"}, (
            "Alpha-rank is the share of the time in which a player holds a seat, if every seat has "
            f"a population of {POPULATION} in which mutants that earn more take over (alpha is "
            f"{ALPHA}). The mean score is what it earns in a match, over all seats and opponents."
        )
    if standings.is_zero_sum:
        headings = {"elo": "Elo", "nash": "Nash", "against_nash": "against Nash"}
        return headings | {"mean_score": "mean payoff"}, (
            "A round is one match from each seat, and the larger sum wins it. Elo is fitted to all "
            "rounds at once, with a mean of 0. A lead of 400 means odds of 10 to 1. A few ties are "
            "added, so that a clean sweep has a finite rating. Nash is a player's part in the most "
            "even mixture that nobody here beats, and against Nash is its payoff against that "
            "mixture. Copies of a player tilt Elo and the mean payoff, but in the mixture they "
            "only share one part."
        )
    twin = " and its own twin" if standings.self_play else ""
    return {"mean_score": "mean score", "nash": "Nash", "alpha_rank": "alpha-rank"}, (
        f"The mean score is what a player earns in a match, over all opponents{twin}. The other "
        "ratings ask who scores more than its opponent, however little both earn. Nash is a "
        "player's part in the most even mixture that nobody here outscores. Alpha-rank is the "
        "share of the time in which it fills a population, if a mutant takes over from those that "
        "it outscores."
    )


def ranking(standings: Ranking, longest_name: int = LONGEST_NAME) -> Table:
    headings, caption = _legend(standings)
    columns = {"rank": list(map(str, standings.ranks))}
    columns["player"] = short_names(standings.names, longest_name)
    for rating, heading in headings.items():
        values = getattr(standings.ratings, rating)
        columns[heading] = _cells(values, standings.interval_of(rating), _format(standings, rating))
    if isinstance(standings, Standings) and standings.ecology is not None:
        intervals = standings.ecology_intervals
        ends = [intervals.low[-1], intervals.high[-1]] if intervals else []
        columns["final share"] = _cells(standings.ecology[-1], ends, share_text)
    rows = [[column[player] for column in columns.values()] for player in standings.order]
    return Table("Ranking", caption, list(columns), rows)


def prevailing(standings: LineupStandings) -> Table:
    names = short_names(standings.names)
    rows = []
    for share, players, payoffs in standings.prevailing:
        lineup = " | ".join(names[player] for player in players)
        rows.append([lineup, share_text(share), " | ".join(f"{each:z,.4g}" for each in payoffs)])
    caption = "The lineups in which that evolution spends most of its time."
    if len(set(standings.seats)) < len(standings.seats):
        caption += " Where a side has several seats, a row stands for every order within those."
    return Table("Prevailing lineups", caption, ["lineup", "share of the time", "payoffs"], rows)


def left_out(standings: Ranking) -> Table:
    caption = "These were left out, and none of their matches count for anyone."
    return Table("Left out", caption, ["entry", "why"], standings.left_out)


def payoff_table(standings: Standings, with_intervals: bool) -> Table:
    """An interval goes on a second line of its cell, which keeps the columns narrow."""
    order = standings.order
    cells = np.vectorize(_format(standings, "payoffs"), [object])(standings.payoffs)
    caption = "What the row's player earns in a match against the column's, on average."
    if standings.intervals and with_intervals:
        caption += (
            " The 95% interval reaches no further than the figure after ±. "
            "Where there is none, the result is exact or never varied in the matches played."
        )
        low, high = standings.interval_of("payoffs")
        reaches = np.maximum(high - standings.payoffs, standings.payoffs - low)
        decimals = _decimals(standings.payoffs)
        rounded_up = np.ceil((reaches * 10**decimals).round(6)) / 10**decimals
        for where, reach in np.ndenumerate(rounded_up):
            if reach:
                cells[where] += f"\n±{reach:,.{decimals}f}"
    elif standings.intervals:
        caption += " These are estimates, and --out and --json have their intervals."
    rows = [[label, *cells[player, order]] for label, player in zip(labels(standings), order)]
    columns = ["player", *(f"#{number}" for number in range(1, len(order) + 1))]
    return Table("Payoffs", caption, columns, rows, is_matrix=True)
