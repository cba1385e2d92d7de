"""What a tournament found, in a few sentences. They claim no more than the intervals allow."""

from collections import defaultdict

import numpy as np

from evo_blotto.ratings.ecology import is_largest
from evo_blotto.ratings.significance import LEVEL
from evo_blotto.ratings.standings import Ranking, Standings
from evo_blotto.wording import counted, listing, percent, signed

LONGEST_NAME = 40
#: The letters that are kept on each side of the part in which long names differ.
CONTEXT = 6
#: A sentence names at most this many players.
MOST_NAMED = 4
#: What the text calls each rating that can settle the ranks.
RANKED_BY = {"elo": "Elo rating", "mean_score": "mean score", "alpha_rank": "alpha-rank"}


def short_names(names: list[str], most: int = LONGEST_NAME) -> list[str]:
    """Long names lose their middles, or their ends if they differ only in the middle.

    Names that differ never come out the same.
    """
    whole = [" ".join(name.split()) for name in names]
    short = [_without_middle(name, most) for name in whole]
    for alike in _clashes(whole, short):
        parts = short_names(_differing_parts([whole[place] for place in alike]), most)
        for place, part in zip(alike, parts):
            short[place] = part
    for alike in _clashes(whole, short):
        for place in alike:
            short[place] = whole[place]
    return short


def labels(standings: Ranking, most: int = LONGEST_NAME) -> list[str]:
    """Return the names, best first, each with the number of its column in the table of payoffs."""
    names = short_names(standings.names, most)
    return [f"#{number} {names[player]}" for number, player in enumerate(standings.order, 1)]


def _without_middle(name: str, most: int) -> str:
    if len(name) <= most:
        return name
    return name[: most // 2] + "…" + name[-(most // 2 - 1) :]


def _clashes(whole: list[str], short: list[str]) -> list[list[int]]:
    """Return the groups of places that have one short name, and more than one whole name."""
    groups = defaultdict(list)
    for place, name in enumerate(short):
        groups[name].append(place)
    return [group for group in groups.values() if len({whole[place] for place in group}) > 1]


def _common_start(names: list[str]) -> int:
    for place, letters in enumerate(zip(*names)):
        if len(set(letters)) > 1:
            return place
    return min(map(len, names))


def _differing_parts(names: list[str]) -> list[str]:
    """Cut off most of the start and of the end that all have in common."""
    start = _common_start(names)
    end = _common_start([name[start:][::-1] for name in names])
    parts = names
    if end > CONTEXT + 1:
        parts = [part[: CONTEXT - end] + "…" for part in parts]
    if start > CONTEXT + 1:
        parts = ["…" + part[start - CONTEXT :] for part in parts]
    return parts


def headline(standings: Ranking) -> list[str]:
    """Tell who leads, who is ahead of whom, who takes over, and whether entries are absent."""
    sentences = [_who_leads(standings)]
    if isinstance(standings, Standings) and standings.is_zero_sum:
        sentences.append(_who_is_ahead_of_all(standings))
    if isinstance(standings, Standings) and standings.ecology is not None:
        sentences.append(_who_takes_over(standings))
    if standings.left_out:
        count = counted(len(standings.left_out), "entry was", "entries were")
        sentences.append(f"{count} left out.")
    return sentences


def share_text(share: float) -> str:
    """Rounding never makes nearly all look like all."""
    return f"{min(share, 0.999):.1%}" if share < 1 - 1e-9 else "100.0%"


def _who_leads(standings: Ranking) -> str:
    what = RANKED_BY[standings.ranked_by]
    leaders = [player for player in standings.order if standings.ranks[player] == 1]
    if len(leaders) == len(standings.names):
        where = " in the matches played" if standings.intervals else ""
        return f"All players have the same {what}{where}."
    is_shared = len({standings.names[player] for player in leaders}) > 1
    verb = "is shared by" if is_shared else "goes to"
    claim = f"highest {what} {verb} {_named(standings, leaders)}"
    if not standings.intervals:
        return f"The {claim}."
    if not standings.interval_of(standings.ranked_by):
        return f"In the matches played, the {claim}."

    others = standings.order[len(leaders) :]
    close = [each for each in others if not all(standings.is_ahead(one, each) for one in leaders)]
    if close:
        return (
            f"In the matches played, the {claim}. "
            f"The lead over {_named(standings, close)} may be luck."
        )
    return f"In the matches played, the {claim}." if is_shared else f"The {claim}."


def _who_is_ahead_of_all(standings: Standings) -> str:
    """Judge by mean payoffs. Whoever is ahead on average may still lose many single matches."""
    payoffs = standings.payoffs
    low, high = standings.interval_of("payoffs") or (payoffs, payoffs)
    if not payoffs.any():
        where = "In the matches played" if standings.intervals else "On average"
        return f"{where}, every pair breaks even."

    sure = [player for player in standings.order if low[player].min() >= 0]
    if len(sure) == 1:
        (best,) = sure
        others = [player for player in standings.order if player != best]
        closest = min(others, key=lambda player: payoffs[best, player])
        return (
            f"On average, {_named(standings, sure)} at least breaks even against each of the "
            f"others. Its lowest mean payoff is {signed(payoffs[best, closest], '.3g')}, "
            f"against {_named(standings, [closest])}."
        )
    if sure:
        return f"On average, {_named(standings, sure)} at least break even against everyone here."

    possible = [player for player in standings.order if high[player].min() >= 0]
    if possible:
        return (
            "The matches don't settle whether anyone breaks even against all the others. "
            f"Only {_named(standings, possible)} might."
        )
    members = [player for player in standings.order if standings.ratings.nash[player] > 0]
    where = "in the matches played " if standings.intervals else ""
    return (
        "On average, everyone loses to someone, "
        f"but {where}nobody here beats the Nash mixture of {_named(standings, members)}."
    )


def _who_takes_over(standings: Standings) -> str:
    assert standings.ecology is not None
    last = standings.ecology[-1]
    largest = np.flatnonzero(is_largest(last)).tolist()
    after = f"After {counted(len(standings.ecology) - 1, 'generation')}"
    verb = "has the largest share" if len(largest) == 1 else "have the largest shares"
    each = "" if len(largest) == 1 else " each"
    claim = (
        f"{after}, {_named(standings, largest)} {verb} of the population, "
        f"{share_text(last.max())}{each}"
    )
    intervals = standings.ecology_intervals
    if intervals is None:
        return f"{claim}."

    chances = intervals.chance_of_largest
    if chances[largest].min() >= 1 - LEVEL:
        low = share_text(intervals.low[-1, largest].min())
        high = share_text(intervals.high[-1, largest].max())
        # The chance is itself estimated from some hundred tables, and so is never given as 100%.
        chance = percent(min(chances[largest].min(), 0.999))
        return f"{claim} [{low}, {high}]. The chance that nobody has more is {chance}."
    likeliest = sorted(standings.order, key=lambda player: -chances[player])[:MOST_NAMED]
    odds = [
        f"{percent(chances[player])} for {_named(standings, [player])}"
        for player in likeliest
        if chances[player] >= 0.01
    ]
    return (
        f"{after}, who has the largest share of the population is not settled by these matches. "
        f"The chance is about {listing(odds or ['1% for each'])}. More matches would tell more."
    )


def _named(standings: Ranking, players: list[int]) -> str:
    """Quote the names, since they can have commas in them. One that was given twice comes once."""
    names = short_names(standings.names)
    quoted = list(dict.fromkeys(f"“{names[player]}”" for player in players))
    if len(quoted) > MOST_NAMED:
        quoted[MOST_NAMED - 1 :] = [f"{len(quoted) - MOST_NAMED + 1} others"]
    return listing(quoted)
