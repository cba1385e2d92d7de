"""A tournament's figures, and its page."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from evo_blotto.measures.standings import Standings
from evo_blotto.report import tournament_text as text
from evo_blotto.report.page import html
from evo_blotto.views.blocks import Block, Picture
from evo_blotto.views.charts import COLOURS, over_time

TITLE = "Tournament"
#: Figures are narrow, so that they can be read on a phone.
WIDTH = 5.5
#: A figure with a row for each player shows only so many of the best, and one with a line fewer.
MOST_ROWS = 40
MOST_LINES = 8
LONGEST_LABEL = 26


def page(standings: Standings) -> bytes:
    blocks: list[Block] = [text.ranking(standings), *pictures(standings)]
    blocks.append(text.payoff_table(standings, with_intervals=True))
    lead = " ".join(text.headline(standings))
    return html(TITLE, [lead], [standings.description, text.method(standings)], blocks)


def pictures(standings: Standings) -> list[Picture]:
    found = [_ratings(standings), _payoffs(standings)]
    if standings.ecology is not None:
        found.append(_ecology(standings))
    return found


def _name_rows(axes: Axes, labels: list[str]) -> None:
    short = [text.shortened(label, LONGEST_LABEL) for label in labels]
    axes.set(yticks=range(len(short)), yticklabels=short, ylim=(len(short) - 0.5, -0.5))


def _ratings(standings: Standings) -> Picture:
    shown = standings.order[:MOST_ROWS]
    rows = np.arange(len(shown))
    figure_name = standings.ranked_by
    name = "Elo" if standings.is_zero_sum else "mean score"

    def draw(figure: Figure) -> None:
        axes = figure.add_subplot(xlabel=name)
        axes.plot(getattr(standings.ratings, figure_name)[shown], rows, "o", color=COLOURS[0])
        if standings.intervals:
            low, high = (getattr(end, figure_name)[shown] for end in standings.intervals)
            axes.hlines(rows, low, high, color=COLOURS[0])
        axes.locator_params("x", nbins=5)
        _name_rows(axes, text.labels(standings)[:MOST_ROWS])

    caption = "Bars are 95% intervals." if standings.intervals else "The results are exact."
    if len(shown) < len(standings.names):
        caption += f" Only the best {MOST_ROWS} are shown."
    return Picture(name[0].upper() + name[1:], caption, draw, (WIDTH, 1 + 0.28 * len(shown)))


def _payoffs(standings: Standings) -> Picture:
    order = standings.order
    payoffs = standings.payoffs[np.ix_(order, order)]
    is_small = len(order) <= MOST_ROWS // 2

    def draw(figure: Figure) -> None:
        axes = figure.add_subplot(xlabel="opponent")
        if standings.is_zero_sum:
            reach = np.abs(payoffs).max() or 1
            image = axes.imshow(payoffs, "RdBu", vmin=-reach, vmax=reach, interpolation="none")
        else:
            image = axes.imshow(payoffs, "Blues", interpolation="none")
        figure.colorbar(image, label="the row's payoff", shrink=0.7)
        axes.grid(False)
        step = 1 + len(order) // 13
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
    return Picture(title, caption, draw, (WIDTH, 3.4 if len(order) <= 10 else 4.4))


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
    return picture._replace(size=(WIDTH + 1, 4.2))
