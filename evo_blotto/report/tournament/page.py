"""A tournament's figures, and its page."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from evo_blotto.ratings.standings import Standings
from evo_blotto.report.page import page_and_figures
from evo_blotto.report.tournament import text
from evo_blotto.views.blocks import Block, Picture, Table
from evo_blotto.views.charts import COLOURS, on_one_axes, over_time

TITLE = "Tournament"
WIDTH = 7
#: A figure with a row for each player shows only so many of the best, and one with a line fewer.
MOST_ROWS = 40
MOST_LINES = 8
LONGEST_LABEL = 26
SQUARES: dict[str, Any] = {"aspect": "auto", "interpolation": "none"}


def page(standings: Standings) -> tuple[bytes, dict[str, bytes]]:
    """The page, and by name the SVG of each of its figures."""
    lead = " ".join(text.headline(standings))
    about = [standings.description, text.method(standings)]
    return page_and_figures(TITLE, [lead], about, blocks(standings))


def blocks(standings: Standings) -> list[Block]:
    found: list[Block] = [_ranking(standings), _ratings(standings)]
    if standings.ecology is not None:
        found.append(_ecology(standings))
    return [*found, _payoffs(standings), text.payoff_table(standings, with_intervals=True)]


def _ranking(standings: Standings) -> Table:
    """With the rank and the name in one cell, since on a phone the first cell heads its row."""
    table = text.ranking(standings)
    rows = [[f"{rank}. {name}", *figures] for rank, name, *figures in table.rows]
    return table._replace(columns=table.columns[1:], rows=rows)


def _name_rows(axes: Axes, labels: list[str]) -> None:
    short = [text.shortened(label, LONGEST_LABEL) for label in labels]
    axes.set(yticks=range(len(short)), yticklabels=short, ylim=(len(short) - 0.5, -0.5))


def _ratings(standings: Standings) -> Picture:
    shown = standings.order[:MOST_ROWS]
    rows = np.arange(len(shown))
    figure_name = standings.ranked_by
    name = "Elo" if standings.is_zero_sum else "mean score"

    def plot(axes: Axes) -> None:
        axes.set_xlabel(name)
        axes.plot(getattr(standings.ratings, figure_name)[shown], rows, "o", color=COLOURS[0])
        if standings.intervals:
            low, high = (getattr(end, figure_name)[shown] for end in standings.intervals)
            axes.hlines(rows, low, high, color=COLOURS[0])
        axes.locator_params("x", nbins=5)
        _name_rows(axes, text.labels(standings)[:MOST_ROWS])

    caption = (
        "Bars are 95% intervals, where those are wider than the dots."
        if standings.intervals
        else "The results are exact."
    )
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
            image = axes.imshow(payoffs, "RdBu", vmin=-reach, vmax=reach, **SQUARES)
        else:
            image = axes.imshow(payoffs, "Blues", **SQUARES)
        axes.figure.colorbar(image, ax=axes, label="the row's payoff", shrink=0.7)
        axes.grid(False)
        step = 1 + len(order) // 10
        numbered = range(0, len(order), step)
        axes.set_xticks(numbered, [str(place + 1) for place in numbered])
        if is_small:
            _name_rows(axes, text.labels(standings))
        else:
            axes.set_yticks(numbered, [f"#{place + 1}" for place in numbered])

    if standings.is_zero_sum:
        title = "Who beats whom"
        caption = (
            "The row's player wins where a square is blue, and loses where it is red. Players are "
            "in the order of their ranks, so red above the diagonal is an upset."
        )
    else:
        title = "Who earns what"
        caption = "The darker a square, the more the row's player earns against the column's."
    return on_one_axes(title, caption, plot, (WIDTH, min(5, 2.4 + 0.2 * len(order))))


def _ecology(standings: Standings) -> Picture:
    shares = standings.ecology
    assert shares is not None
    labels = dict(zip(standings.order, text.labels(standings)))
    by_peak = sorted(standings.order, key=lambda player: -shares[:, player].max())
    generations = np.arange(len(shares))
    lines = {
        text.shortened(labels[player], LONGEST_LABEL): (generations, shares[:, player])
        for player in standings.order
        if player in by_peak[:MOST_LINES]
    }
    caption = (
        "All start with equal shares. In each generation a player's share grows in proportion to "
        "what it earns against the population as it then is."
    )
    if standings.payoffs.min() < 0:
        caption += " Earnings are counted from the lowest payoff in the table."
    if len(lines) < len(labels):
        caption += f" These are the {MOST_LINES} players whose shares rose highest."
    picture = over_time("Ecological rounds", caption, lines, "share of the population")
    return picture._replace(size=(WIDTH, 3.6))
