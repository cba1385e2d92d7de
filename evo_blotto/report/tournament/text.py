"""A tournament in words and tables, for the terminal and the page alike."""

import math

import numpy as np

from evo_blotto.numerics.arrays import Array
from evo_blotto.ratings.elo import MATCHES_PER_TIE
from evo_blotto.ratings.standings import Standings
from evo_blotto.report.tournament.headline import share_text
from evo_blotto.report.tournament.names import LONGEST_NAME, labels, short_names
from evo_blotto.views.blocks import Table
from evo_blotto.wording import signed


def method(standings: Standings) -> str:
    seats = "Each pair plays from both seats"
    if not standings.is_zero_sum:
        seats += ", and each player also meets its own twin"
        seats += "" if standings.self_play else ", which doesn't count in its mean score"
    if standings.matches is None:
        return f"{seats}. The results are exact, so they have no intervals."
    return (
        f"{seats}. Where a result can't be worked out exactly, it is estimated from "
        f"{standings.matches:,} matches of the pair, drawn with seed {standings.seed}. "
        "Brackets hold 95% intervals. Where two overlap, the order of the ranks may be luck."
    )


def _decimals(values: Array) -> int:
    """Enough to give the largest value about four digits."""
    largest = np.abs(values).max()
    if largest == 0 or 0.1 <= largest <= 1:
        return 3
    return max(0, 3 - math.floor(math.log10(largest)))


def _cells(standings: Standings, figure: str, with_intervals: bool = True) -> Array:
    """One of the ratings as text, for each player or pair."""
    values = getattr(standings.ratings, figure)
    scale = standings.payoffs if standings.is_zero_sum else values
    decimals = 0 if figure == "elo" else _decimals(scale)

    def text(value: float) -> str:
        if figure in ("nash", "alpha_rank"):
            return share_text(value)
        if figure == "elo" or standings.is_zero_sum:
            return signed(value, f".{decimals}f")
        return f"{value:z,.{decimals}f}"

    cells = np.empty(values.shape, object)
    for where, value in np.ndenumerate(values):
        cells[where] = text(value)
        if with_intervals and standings.intervals:
            low, high = (text(getattr(end, figure)[where]) for end in standings.intervals)
            if low != high:
                cells[where] += f" [{low}, {high}]"
    return cells


def _final_share(standings: Standings, player: int) -> str:
    assert standings.ecology is not None
    cell = share_text(standings.ecology[-1, player])
    if standings.ecology_intervals:
        low = share_text(standings.ecology_intervals.low[-1, player])
        high = share_text(standings.ecology_intervals.high[-1, player])
        if low != high:
            cell += f" [{low}, {high}]"
    return cell


def ranking(standings: Standings, longest_name: int = LONGEST_NAME) -> Table:
    elo = (
        "Elo is fitted to all wins, ties and losses at once, with a mean of 0. A lead of 400 means "
        f"odds of 10 to 1. One tie is added to every {MATCHES_PER_TIE:,} matches of a pair, "
        "so that a clean sweep has a finite rating."
    )
    if standings.is_zero_sum:
        columns = {"elo": "Elo", "nash": "Nash", "against_nash": "against Nash"}
        columns["mean_score"] = "mean payoff"
        caption = (
            f"{elo} Nash is a player's part in the most even mixture that nobody here beats, and "
            "against Nash is its payoff against that mixture. Copies of a player tilt Elo and the "
            "mean payoff, but in the mixture they only share one part."
        )
    else:
        columns = {"mean_score": "mean score", "elo": "Elo", "nash": "Nash"}
        columns["alpha_rank"] = "alpha-rank"
        twin = " and its own twin" if standings.self_play else ""
        caption = (
            f"The mean score is what a player earns in a match, over all opponents{twin}. "
            "The other ratings ask who scores more than its opponent, however "
            "little both earn. "
            f"{elo} Nash is a player's part in the most even mixture that nobody here outscores. "
            "Alpha-rank is the share of the time in which it fills a population, if a mutant takes "
            "over from those that it outscores."
        )

    cells = [_cells(standings, figure) for figure in columns]
    names = short_names(standings.names, longest_name)
    rows = []
    for player in standings.order:
        row = [str(standings.ranks[player]), names[player]]
        row += [column[player] for column in cells]
        if standings.ecology is not None:
            row.append(_final_share(standings, player))
        rows.append(row)
    headings = ["rank", "player", *columns.values()]
    if standings.ecology is not None:
        headings.append("final share")
    return Table("Ranking", caption, headings, rows)


def left_out(standings: Standings) -> Table:
    caption = "These were left out, and none of their matches count for anyone."
    return Table("Left out", caption, ["entry", "why"], standings.left_out)


def payoff_table(standings: Standings, with_intervals: bool) -> Table:
    """An interval goes on a second line of its cell, which keeps the columns narrow."""
    order = standings.order
    cells = _cells(standings, "payoffs", with_intervals=False)
    caption = "What the row's player earns in a match against the column's, on average."
    if standings.intervals and with_intervals:
        caption += (
            " The 95% interval reaches no further than the figure after ±. "
            "Where there is none, the result is exact or never varied in the matches played."
        )
        low, high = (end.payoffs for end in standings.intervals)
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
