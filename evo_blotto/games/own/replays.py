"""A report replays the matches of an early, a middle and the last champion."""

import warnings

from evo_blotto.core.individual import Genome
from evo_blotto.core.run_log import RunLog
from evo_blotto.games.own.matches import Matches
from evo_blotto.settings import InputError
from evo_blotto.views.blocks import Block
from evo_blotto.views.flipbook import Flipbook


def replays(log: RunLog, matches: Matches, cooperative: bool) -> list[Block]:
    if matches.show is None or not matches.can_play:
        return []
    last = log.last.number
    books: list[Block] = []
    for generation in sorted({last // 20, last // 2, last}):
        genomes, who = _lineup(log, matches, generation, cooperative)
        title = f"A match of generation {generation:,}"
        try:
            book = matches.shown(genomes, seed=0)  # The same luck for all, so that they compare.
        except InputError as error:  # The rest of the report is worth having all the same.
            warnings.warn(f"generation {generation} has no replay: {error}", stacklevel=1)
            book = Flipbook("", f"It can't be replayed, since {error}.", {})
        books.append(book._replace(title=title, caption=f"{who} {book.caption}".strip()))
    return books


def _lineup(
    log: RunLog, matches: Matches, generation: int, cooperative: bool
) -> tuple[list[Genome], str]:
    """Return a genome for each seat, and who they are. A fixed opponent shows progress best."""

    def champion(side: int, number: int) -> Genome:
        return log.logged_champions[number * log.sides + side].strategy

    first, *others = matches.seats
    ours = champion(first, generation)
    name = next(iter(matches.opponents[-1]), None)
    if name:
        # As in the measures, it takes the seats of the other populations, or else all others.
        theirs = [
            ours if side == first and log.sides > 1 else matches.opponents[side][name]
            for side in others
        ]
        return [ours, *theirs], f"Its champion has the first seat, against {name}."
    if log.sides == 1 and not cooperative:
        theirs = [champion(0, 0)] * len(others)
        return [ours, *theirs], "Its champion has the first seat, against that of generation 0."
    theirs = [champion(side, generation) for side in others]
    return [ours, *theirs], "Each seat has its population's champion of that generation."
