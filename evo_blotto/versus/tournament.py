"""Tournaments: every player against every other, and ratings from the results."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from evo_blotto.core.seeds import seed_or_new
from evo_blotto.numerics.arrays import Array
from evo_blotto.ratings.crosstable import Results
from evo_blotto.ratings.ecology import ecology as ecological_rounds
from evo_blotto.ratings.ecology import ecology_intervals
from evo_blotto.ratings.lineups import LineupStandings
from evo_blotto.ratings.ratings import Ratings, intervals, ratings
from evo_blotto.ratings.standings import Standings
from evo_blotto.report.showing import Illustrated, in_a_notebook
from evo_blotto.report.tournament import lineups as lineups_text
from evo_blotto.report.tournament import text as tournament_text
from evo_blotto.report.tournament.headline import headline
from evo_blotto.runs import seals
from evo_blotto.runs.figure_files import figures_beside, write_figures
from evo_blotto.settings import InputError
from evo_blotto.versus.entering import check_enough, entered
from evo_blotto.versus.lineups import rated
from evo_blotto.versus.plan import TournamentPlan
from evo_blotto.versus.round_robin import Watch, round_robin
from evo_blotto.views.blocks import Picture, Table

PAGE = "tournament.html"
TOURNAMENT = "tournament"
#: The plausible tables that the intervals are read from.
DRAWS = 400


@dataclass(frozen=True, repr=False, eq=False)
class Tournament(Standings, Illustrated):
    """What `tournament` returns."""

    def pictures(self) -> dict[str, Picture]:
        from evo_blotto.report.drawing.figures import named
        from evo_blotto.report.tournament.page import blocks

        return named(blocks(self))

    def save(self, out: str | os.PathLike[str]) -> Path:
        """Write the page, and return its path. Only an unedited page is replaced.

        Args:
            out: NAME.html, or a folder.
        """
        from evo_blotto.report.tournament.page import page

        return _saved(out, *page(self))

    def _repr_html_(self) -> str:
        from evo_blotto.report.tournament.page import blocks

        lead = " ".join(headline(self))
        shown = 3 if self.left_out else 2
        return in_a_notebook([lead], [tournament_text.method(self)], blocks(self)[:shown])

    def __repr__(self) -> str:
        lines = _as_lines(tournament_text.ranking(self))
        lines += [f"Left out: {name} {reason}" for name, reason in self.left_out]
        return "\n".join([*headline(self), "", *lines])


@dataclass(frozen=True, repr=False, eq=False)
class LineupTournament(LineupStandings, Illustrated):
    """What `tournament` returns for a game of more than two, or one in which all cooperate."""

    def pictures(self) -> dict[str, Picture]:
        from evo_blotto.report.drawing.figures import named

        return named(lineups_text.blocks(self))

    def save(self, out: str | os.PathLike[str]) -> Path:
        """Write the page, as NAME.html or into a folder. Only an unedited one is replaced."""
        from evo_blotto.report.page import page_and_figures

        lead = [lineups_text.headline(self)]
        about = [self.description, lineups_text.method(self)]
        return _saved(out, *page_and_figures("Tournament", lead, about, lineups_text.blocks(self)))

    def _repr_html_(self) -> str:
        lead = [lineups_text.headline(self)]
        return in_a_notebook(lead, [lineups_text.method(self)], lineups_text.blocks(self))

    def __repr__(self) -> str:
        return "\n".join([lineups_text.headline(self), "", *_as_lines(lineups_text.ranking(self))])


def _saved(out: str | os.PathLike[str], content: bytes, svgs: dict[str, bytes]) -> Path:
    path = page_path(Path(out))
    seals.write(path, content, TOURNAMENT)
    write_figures(figures_beside(path, PAGE), path.name, svgs)
    return path


def _as_lines(table: Table) -> list[str]:
    rows = [table.columns, *([str(cell) for cell in row] for row in table.rows)]
    widths = [max(map(len, column)) for column in zip(*rows)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]


def tournament(
    game: Any,
    players: Iterable[Any] | Mapping[str, Any] | None = None,
    *,
    matches: int | None = None,
    seed: int | None = None,
    self_play: bool = True,
    ecology: int | None = None,
    out: str | os.PathLike[str] | None = None,
    watch: Watch | None = None,
    **rules: Any,
) -> Tournament | LineupTournament:
    """Play every pair of players from both seats, or every lineup of many, and rate them.

    Args:
        game: A built-in game's name, any game's toolbox, a list of toolboxes, or a `Game`.
        players: A list of sides, or a dict of them by name. Without it, a built-in game's own
            strategies play. In the dilemma a side may be a function `move(mine, theirs)`, a Python
            file that defines one, a folder of such files, or a player of the Axelrod library.
            That code is run with your rights.
        matches: How many each pair or lineup plays where luck plays a part.
        seed: It settles that luck, and is drawn at random unless given.
        self_play: Whether a player's match against its own twin counts in its mean score. In a
            zero-sum game it never does.
        ecology: Go on for this many generations, in which players multiply by what they earn.
        out: A folder for the page, or its file NAME.html.
        watch: A function that is told the steps done, those due, and what they are.
        **rules: A built-in game's rules, with the dilemma's `wrapper`. For plain toolboxes,
            `play`, `seats`, `cooperative`,
            `luck` and `opponents`. `seats` may also be their number.
    """
    plan = TournamentPlan(matches, seed, self_play, ecology)
    if out is not None:
        page_path(Path(out))
    names, roster, left_out = entered(game, players, rules)
    seed = seed_or_new(plan.seed)
    watch = watch or (lambda *_: None)
    if not roster.game.is_a_duel:
        if plan.ecology or not plan.self_play:
            raise InputError("ecology and self_play need two players who compete")
        of_many = LineupTournament(
            game=roster.title,
            description=roster.description,
            seats=roster.game.seats,
            names=names,
            **rated(roster, plan.matches, seed, watch),
        )
        if out is not None:
            of_many.save(out)
        return of_many

    is_zero_sum = roster.game.zero_sum is not None
    self_play = plan.self_play and not is_zero_sum
    results, rows, faults = round_robin(roster, plan.matches, seed, watch)
    left_out += [(names[place], reason) for place, reason in faults.items()]
    names = [name for place, name in enumerate(names) if place not in faults]
    check_enough(names, left_out)

    with threadpool_limits(1):  # Threads only slow down algebra on tables this small.
        found = ratings(results.table(), rows, self_play)
        shares = ecological_rounds(found.payoffs, plan.ecology) if plan.ecology else None
        ends = None
        ends_of_shares = None
        if not results.is_exact:
            plausible = list(_plausible(results, rows, self_play, seed, watch))
            ends = intervals(found, plausible)
            if shares is not None:
                tables = np.array([each.payoffs for each in plausible])
                ends_of_shares = ecology_intervals(shares, tables)
    standings = Tournament(
        game=roster.title,
        description=roster.description,
        rules=roster.rules,
        is_zero_sum=is_zero_sum,
        self_play=self_play,
        names=names,
        left_out=left_out,
        ratings=found,
        intervals=ends,
        matches=2 * int(results.matches.max()) if ends else None,
        seed=seed if ends else None,
        ecology=shares,
        ecology_intervals=ends_of_shares,
    )
    if out is not None:
        standings.save(out)
    return standings


def _plausible(
    results: Results, rows: Array, self_play: bool, seed: int, watch: Watch
) -> Iterator[Ratings]:
    tables = results.plausible_tables(DRAWS, np.random.default_rng(seed))
    for done, table in enumerate(tables):
        watch(done, DRAWS, "working out the intervals")
        yield ratings(table, rows, self_play)


def page_path(out: Path) -> Path:
    """Where the page goes, if it can be written there without losing anything."""
    path = out if out.suffix.lower() in (".html", ".htm") else out / PAGE
    seals.check_replaceable(path, TOURNAMENT)
    return path
