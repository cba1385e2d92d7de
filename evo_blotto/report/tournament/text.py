"""A tournament in words and tables, for the terminal and the page alike."""

import math

import numpy as np

from evo_blotto.numerics.arrays import Array
from evo_blotto.ratings.elo import MATCHES_PER_TIE
from evo_blotto.ratings.standings import Standings
from evo_blotto.views.blocks import Table
from evo_blotto.wording import counted, listing, signed

#: A longer name, such as a network's weights, loses its middle.
LONGEST_NAME = 40
#: A sentence names at most this many players.
MOST_NAMED = 4


def shortened(name: str, most: int = LONGEST_NAME) -> str:
    name = " ".join(name.split())
    if len(name) <= most:
        return name
    return name[: most // 2] + "…" + name[-(most // 2 - 1) :]


def labels(standings: Standings) -> list[str]:
    """Best first, each with the number that its column has in the table of payoffs."""
    names = [shortened(standings.names[player]) for player in standings.order]
    return [f"#{number} {name}" for number, name in enumerate(names, 1)]


def headline(standings: Standings) -> list[str]:
    """A sentence on the ranking, one on the Nash mixture, and one on any ecological rounds."""
    sentences = [_who_leads(standings)]
    if standings.is_zero_sum:
        sentences.append(_who_is_unbeaten(standings))
    if standings.ecology is not None:
        last = standings.ecology[-1]
        largest = np.flatnonzero(np.isclose(last, last.max())).tolist()
        verb = "has the largest share" if len(largest) == 1 else "have the largest shares"
        each = "" if len(largest) == 1 else " each"
        sentences.append(
            f"After {counted(len(standings.ecology) - 1, 'generation')}, "
            f"{_named(standings, largest)} {verb} of the population, {last.max():.1%}{each}."
        )
    return sentences


def _who_leads(standings: Standings) -> str:
    what = "Elo rating" if standings.is_zero_sum else "mean score"
    leaders = [player for player in standings.order if standings.ranks[player] == 1]
    if len(leaders) == len(standings.names):
        sentence = f"All players have the same {what}."
    elif len({standings.names[player] for player in leaders}) > 1:
        sentence = f"The highest {what} is shared by {_named(standings, leaders)}."
    else:
        sentence = f"The highest {what} goes to {_named(standings, leaders)}."
    if standings.intervals:
        low, high = (getattr(end, standings.ranked_by) for end in standings.intervals)
        others = standings.order[len(leaders) :]
        close = [player for player in others if high[player] >= low[leaders[0]]]
        if close:
            sentence += f" Its interval overlaps that of {_named(standings, close)}."
    return sentence


def _who_is_unbeaten(standings: Standings) -> str:
    unbeaten = [player for player in standings.order if standings.payoffs[player].min() >= 0]
    where = "In the matches played, " if standings.intervals else "On average, "
    if len(unbeaten) == len(standings.names):
        return f"{where}every pair breaks even."
    if unbeaten:
        return f"{where}{_named(standings, unbeaten)} lost to nobody here."
    members = [player for player in standings.order if standings.ratings.nash[player] > 0]
    return (
        f"{where}everyone loses to someone, "
        f"but nobody here beats the Nash mixture of {_named(standings, members)}."
    )


def _named(standings: Standings, players: list[int]) -> str:
    """Quoted, since a name can have commas in it. A name that was given twice comes once."""
    names = list(dict.fromkeys(standings.names[player] for player in players))
    quoted = [f"“{shortened(name)}”" for name in names]
    if len(quoted) > MOST_NAMED:
        quoted[MOST_NAMED - 1 :] = [f"{len(quoted) - MOST_NAMED + 1} others"]
    return listing(quoted)


def method(standings: Standings) -> str:
    seats = "Each pair plays from both seats"
    if not standings.is_zero_sum:
        seats += ", and each player also meets its own twin"
    if standings.matches is None:
        return f"{seats}. The results are exact, so they have no intervals."
    return (
        f"{seats}. Where luck plays a part, a pair plays {standings.matches:,} matches, "
        f"drawn with seed {standings.seed}. Brackets hold 95% intervals."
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
        if figure == "nash":
            return f"{value:.1%}"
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


def ranking(standings: Standings) -> Table:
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
        caption = (
            "The mean score is what a player earns in a match, over all opponents. Elo and Nash "
            "ask something else: who scores more than its opponent, however little both earn. "
            f"{elo} Nash is a player's part in the most even mixture that nobody here outscores."
        )

    cells = [_cells(standings, figure) for figure in columns]
    rows = []
    for player in standings.order:
        row = [str(standings.ranks[player]), shortened(standings.names[player])]
        row += [column[player] for column in cells]
        if standings.ecology is not None:
            row.append(f"{standings.ecology[-1, player]:.1%}")
        rows.append(row)
    headings = ["rank", "player", *columns.values()]
    if standings.ecology is not None:
        headings.append("final share")
    return Table("Ranking", caption, headings, rows)


def payoff_table(standings: Standings, with_intervals: bool) -> Table:
    order = standings.order
    cells = _cells(standings, "payoffs", with_intervals)
    rows = [[label, *cells[player, order]] for label, player in zip(labels(standings), order)]
    columns = ["player", *(f"#{number}" for number in range(1, len(order) + 1))]
    caption = "What the row's player earns in a match against the column's."
    return Table("Payoffs", caption, columns, rows)
