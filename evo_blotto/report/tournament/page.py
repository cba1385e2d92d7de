"""A tournament's figures, and its page."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes

from evo_blotto.ratings.standings import LineupStandings, Ranking, Standings
from evo_blotto.report.page import Page
from evo_blotto.report.tournament import text
from evo_blotto.report.tournament.headline import RANKED_BY, headline, labels
from evo_blotto.views.blocks import Block, Picture, Table
from evo_blotto.views.charts import COLOURS, draw_lines, loss_to_gain, on_one_axes

TITLE = "Tournament"
WIDTH = 7
#: A figure with a row for each player shows only so many of the best, and one with a line fewer.
MOST_ROWS = 40
MOST_LINES = 8
LONGEST_LABEL = 22
#: The ranking has room for whole names, though not for a network's weights.
LONGEST_IN_RANKING = 120
#: As many opponents as fit across the page, on a screen and on paper.
MOST_COLUMNS = 12
SQUARES: dict[str, Any] = {"aspect": "auto", "interpolation": "none"}


def page(standings: Ranking) -> tuple[bytes, dict[str, bytes]]:
    """Return the page, and by name the SVG of each of its figures."""
    lead = " ".join(headline(standings))
    about = [standings.description, text.method(standings)]
    page = Page(blocks(standings))
    return page.html(TITLE, [lead], about), page.svgs


def summary(standings: Ranking) -> list[Block]:
    """Return the top of the page, which is all that a notebook shows."""
    found: list[Block] = [_ranking(standings), _ratings(standings)]
    if standings.left_out:
        found.insert(1, text.left_out(standings))
    if isinstance(standings, LineupStandings):
        found.append(text.prevailing(standings))
    return found


def blocks(standings: Ranking) -> list[Block]:
    found = summary(standings)
    if not isinstance(standings, Standings):
        return found
    if standings.ecology is not None:
        found.append(_ecology(standings))
    return [*found, _payoffs(standings), *_payoff_tables(standings)]


def _payoff_tables(standings: Standings) -> list[Table]:
    """Return the table of payoffs, cut into several where it is too wide."""
    whole = text.payoff_table(standings, with_intervals=True)
    if len(standings.names) <= MOST_COLUMNS:
        return [whole]
    parts = []
    count = math.ceil(len(standings.names) / MOST_COLUMNS)
    for numbers in np.array_split(np.arange(1, len(whole.columns)), count):
        cut = slice(numbers[0], numbers[-1] + 1)
        title = f"Payoffs against #{numbers[0]} to #{numbers[-1]}"
        columns = [whole.columns[0], *whole.columns[cut]]
        rows = [[row[0], *row[cut]] for row in whole.rows]
        parts.append(whole._replace(title=title, columns=columns, rows=rows))
    return parts


def _ranking(standings: Ranking) -> Table:
    """Put the rank and the name in one cell, since on a phone the first cell heads its row."""
    table = text.ranking(standings, LONGEST_IN_RANKING)
    rows = [[f"{rank}. {name}", *figures] for rank, name, *figures in table.rows]
    return table._replace(columns=table.columns[1:], rows=rows)


def _name_rows(axes: Axes, standings: Ranking) -> None:
    short = labels(standings, LONGEST_LABEL)[:MOST_ROWS]
    axes.set(yticks=range(len(short)), yticklabels=short, ylim=(len(short) - 0.5, -0.5))


def _ratings(standings: Ranking) -> Picture:
    shown = standings.order[:MOST_ROWS]
    rows = np.arange(len(shown))
    rating = standings.ranked_by
    name = RANKED_BY[rating].removesuffix(" rating")
    ends = standings.interval_of(rating)

    def plot(axes: Axes) -> None:
        axes.set_xlabel(name)
        axes.plot(getattr(standings.ratings, rating)[shown], rows, "o", color=COLOURS[0])
        if ends:
            axes.hlines(rows, ends[0][shown], ends[1][shown], color=COLOURS[0])
        if rating == "alpha_rank":
            axes.set_xlim(-0.03, 1.03)
        axes.locator_params("x", nbins=5)
        _name_rows(axes, standings)

    caption = "These are estimates." if standings.matches else "The results are exact."
    if ends:
        caption = "Bars are 95% intervals, where those are wider than the dots."
    if len(shown) < len(standings.names):
        caption += f" Only the best {MOST_ROWS} are shown."
    return on_one_axes(name[0].upper() + name[1:], caption, plot, (WIDTH, 1 + 0.28 * len(shown)))


def _payoffs(standings: Standings) -> Picture:
    order = standings.order
    payoffs = standings.payoffs[np.ix_(order, order)]
    is_small = len(order) <= MOST_ROWS // 2

    def plot(axes: Axes) -> None:
        axes.set_xlabel("opponent")
        if standings.is_zero_sum:
            reach = np.abs(payoffs).max() or 1
            image = axes.imshow(payoffs, loss_to_gain(), vmin=-reach, vmax=reach, **SQUARES)
        else:
            image = axes.imshow(payoffs, "Blues", **SQUARES)
        axes.figure.colorbar(image, ax=axes, label="the row's payoff", shrink=0.7)
        axes.grid(False)
        step = 1 + len(order) // 10
        numbered = range(0, len(order), step)
        axes.set_xticks(numbered, [str(place + 1) for place in numbered])
        if is_small:
            _name_rows(axes, standings)
        else:
            axes.set_yticks(numbered, [f"#{place + 1}" for place in numbered])

    if standings.is_zero_sum:
        title = "Who beats whom"
        caption = (
            "On average, the row's player is ahead where a square is light blue, and behind where "
            "it is dark red. Players are in the order of their ranks, so red above the diagonal is "
            "an upset."
        )
    else:
        title = "Who earns what"
        caption = "The darker a square, the more the row's player earns against the column's."
    if standings.intervals:
        caption += " These are the means of the matches played, and the table has their intervals."
    return on_one_axes(title, caption, plot, (WIDTH, min(5, 2.4 + 0.2 * len(order))))


def _ecology(standings: Standings) -> Picture:
    shares = standings.ecology
    assert shares is not None
    names = dict(zip(standings.order, labels(standings, LONGEST_LABEL)))
    intervals = standings.ecology_intervals
    peaks = (intervals.high if intervals else shares).max(axis=0)
    by_peak = sorted(standings.order, key=lambda player: -peaks[player])
    shown = [player for player in standings.order if player in by_peak[:MOST_LINES]]
    generations = np.arange(len(shares))
    lines = {names[player]: (generations, shares[:, player]) for player in shown}

    def plot(axes: Axes) -> None:
        draw_lines(axes, lines, "share of the population", most=len(generations))
        axes.update_datalim([(0, 0)])
        if intervals:
            for player, line in zip(shown, axes.get_lines()[-len(shown) :]):
                band = intervals.generations, intervals.low[:, player], intervals.high[:, player]
                axes.fill_between(*band, color=line.get_color(), alpha=0.15, linewidth=0)

    caption = (
        "All start with equal shares. In each generation a player's share grows in proportion to "
        "what it earns against the population as it then is."
    )
    if standings.payoffs.min() < 0:
        caption += " Earnings are counted from the lowest payoff in the table."
    if intervals:
        caption += " Lines follow the payoffs as measured, and bands are 95% intervals."
    if len(shown) < len(names):
        highest = "bands reach" if intervals else "shares rose"
        caption += f" These are the {MOST_LINES} players whose {highest} highest."
    return on_one_axes("Ecological rounds", caption, plot, (WIDTH, 3.6))
