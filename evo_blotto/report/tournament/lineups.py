"""A tournament of a game for many, in words, tables and a figure."""

from typing import TYPE_CHECKING

import numpy as np

from evo_blotto.ratings.alpha_rank import ALPHA, POPULATION
from evo_blotto.ratings.lineups import LineupStandings
from evo_blotto.report.tournament.headline import MOST_NAMED, share_text
from evo_blotto.report.tournament.names import short_names
from evo_blotto.views.blocks import Block, Picture, Table
from evo_blotto.views.charts import COLOURS, on_one_axes
from evo_blotto.wording import listing

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_ROWS = 40
LONGEST_LABEL = 22


def headline(standings: LineupStandings) -> str:
    leaders = [player for player in standings.order if standings.ranks[player] == 1]
    where = " in the matches played" if standings.matches else ""
    if len(leaders) == len(standings.names):
        return f"All players have the same alpha-rank{where}."
    verb = "is shared by" if len(leaders) > 1 else "goes to"
    sentence = f"The highest alpha-rank{where} {verb} {_named(standings, leaders)}."
    if "alpha_rank" not in standings.intervals:
        return sentence
    low, high = standings.intervals["alpha_rank"]
    close = [each for each in standings.order[len(leaders) :] if high[each] >= low[leaders].min()]
    if close:
        others = _named(standings, close)
        sentence += f" That may be luck, since the intervals leave room for {others}."
    return sentence


def _named(standings: LineupStandings, players: list[int]) -> str:
    names = short_names(standings.names)
    quoted = [f"“{names[player]}”" for player in players]
    if len(quoted) > MOST_NAMED:
        quoted[MOST_NAMED - 1 :] = [f"{len(quoted) - MOST_NAMED + 1} others"]
    return listing(quoted)


def method(standings: LineupStandings) -> str:
    text = f"The players fill the {len(standings.seats)} seats in every way, also with their twins."
    if not standings.matches:
        return f"{text} The results are exact, so they have no intervals."
    text += (
        f" Each lineup plays {standings.matches:,} matches, drawn with seed {standings.seed}. "
        "Brackets hold 95% intervals."
    )
    if "alpha_rank" not in standings.intervals:
        text += " The alpha-ranks are estimates too, but this field is too large for theirs."
    return text


def ranking(standings: LineupStandings) -> Table:
    def cell(figure: str, player: int) -> str:
        text = share_text if figure == "alpha_rank" else "{:z,.4g}".format
        value = text(standings.figures[figure][player])
        ends = [text(end[player]) for end in standings.intervals.get(figure, ())]
        return f"{value} [{ends[0]}, {ends[1]}]" if len(set(ends)) > 1 else value

    names = short_names(standings.names)
    rows = [
        [f"{standings.ranks[player]}. {names[player]}"]
        + [cell(figure, player) for figure in ("alpha_rank", "mean_score")]
        for player in standings.order
    ]
    caption = (
        "Alpha-rank is the share of the time in which a player holds a seat, if every seat has a "
        f"population of {POPULATION} in which mutants that earn more take over (alpha is {ALPHA}). "
        "The mean score is what it earns in a match, over all seats and all company."
    )
    return Table("Ranking", caption, ["player", "alpha-rank", "mean score"], rows)


def blocks(standings: LineupStandings) -> list[Block]:
    return [ranking(standings), _alpha_ranks(standings), _prevailing(standings)]


def _prevailing(standings: LineupStandings) -> Table:
    names = short_names(standings.names)
    rows = []
    for share, players, payoffs in standings.prevailing:
        lineup = " | ".join(names[player] for player in players)
        rows.append([lineup, share_text(share), " | ".join(f"{each:z,.4g}" for each in payoffs)])
    caption = "The lineups in which that evolution spends most of its time."
    if len(set(standings.seats)) < len(standings.seats):
        caption += " Where a side has several seats, a row stands for every order within those."
    return Table("Prevailing lineups", caption, ["lineup", "share of the time", "payoffs"], rows)


def _alpha_ranks(standings: LineupStandings) -> Picture:
    shown = standings.order[:MOST_ROWS]
    rows = np.arange(len(shown))
    names = short_names(standings.names, LONGEST_LABEL)

    def plot(axes: "Axes") -> None:
        axes.plot(standings.figures["alpha_rank"][shown], rows, "o", color=COLOURS[0])
        if "alpha_rank" in standings.intervals:
            low, high = standings.intervals["alpha_rank"]
            axes.hlines(rows, low[shown], high[shown], color=COLOURS[0])
        axes.set(xlabel="alpha-rank", xlim=(-0.03, 1.03), ylim=(len(shown) - 0.5, -0.5))
        axes.set_yticks(rows, [names[player] for player in shown])

    caption = "The shares of all players add up to 1."
    if "alpha_rank" in standings.intervals:
        caption += " Bars are 95% intervals, where those are wider than the dots."
    if len(shown) < len(names):
        caption += f" Only the best {MOST_ROWS} are shown."
    return on_one_axes("Alpha-rank", caption, plot, (7, 1 + 0.28 * len(shown)))
