"""Tournaments: every player against every other, and ratings from the results."""

import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from evo_blotto import simulating
from evo_blotto.core.seeds import seed_or_new
from evo_blotto.core.simulation import MatchFailed
from evo_blotto.core.simulator import Simulator
from evo_blotto.ratings.ecology import ecology as ecological_rounds
from evo_blotto.ratings.ecology import ecology_intervals
from evo_blotto.ratings.ratings import Ratings, ratings
from evo_blotto.ratings.standings import LineupStandings, Ranking, Standings
from evo_blotto.report.showing import Illustrated, in_a_notebook
from evo_blotto.report.tournament import text
from evo_blotto.report.tournament.headline import headline
from evo_blotto.runs import seals
from evo_blotto.runs.seals import figures_beside, write_figures
from evo_blotto.settings import InputError
from evo_blotto.versus.entering import LeftOut, check_enough, entered
from evo_blotto.versus.lineups import rated
from evo_blotto.versus.plan import TournamentPlan
from evo_blotto.versus.roster import Roster, Watch, round_robin
from evo_blotto.views.blocks import Picture

PAGE = "tournament.html"
TOURNAMENT = "tournament"
#: The plausible tables that the intervals are read from.
DRAWS = 400
#: A pair is given up once so many matches in a row have failed in place of one.
MOST_REPLACEMENTS = 20
ZERO_SUM_RATINGS = ("elo", "nash", "against_nash", "mean_score")
#: Where both players can gain, what counts is to earn much, and not to beat the other.
GENERAL_SUM_RATINGS = ("mean_score", "elo", "nash", "against_nash", "alpha_rank")


class Shown(Ranking, Illustrated):
    """It shows a ranking as text, in a notebook, as figures and as a page."""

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

        path = page_path(Path(out))
        content, svgs = page(self)
        seals.write(path, content, TOURNAMENT)
        write_figures(figures_beside(path, PAGE), path.name, svgs)
        return path

    def _repr_html_(self) -> str:
        from evo_blotto.report.tournament.page import summary

        return in_a_notebook([" ".join(headline(self))], [text.method(self)], summary(self))

    def __repr__(self) -> str:
        table = text.ranking(self)
        rows = [list(map(str, row)) for row in (table.columns, *table.rows)]
        widths = [max(map(len, column)) for column in zip(*rows)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        lines += [f"Left out: {name} {reason}" for name, reason in self.left_out]
        return "\n".join([*headline(self), "", *lines])


class Tournament(Standings, Shown):
    """`tournament` returns this for a game of two who compete."""


class LineupTournament(LineupStandings, Shown):
    """`tournament` returns this for a game of more than two, or one in which all cooperate."""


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
            `play`, `seats`, `cooperative`, `luck` and `opponents`. `seats` may also be their
            number. For any `play`, also `repeatable`, `timeout`, `retries`, `on_failure`, `cache`.
    """
    plan = TournamentPlan(matches, seed, self_play, ecology)
    if out is not None:
        page_path(Path(out))
    # A rating needs its matches, so others take the place of those that fail.
    replaces = rules.get("on_failure") == "skip"
    if replaces:
        rules |= {"on_failure": "stop", "retries": (rules.get("retries") or 0) + MOST_REPLACEMENTS}
    simulator = simulating.simulator_for(rules)
    names, roster, left_out = entered(game, players, rules, simulator)
    seed = seed_or_new(plan.seed)
    watch = watch or (lambda *_: None)
    found: Tournament | LineupTournament
    with simulating.lent(roster.game, simulator), _telling_of_failures(simulator, replaces):
        if roster.game.is_a_duel:
            found = _of_pairs(roster, names, left_out, plan, seed, watch)
        elif plan.ecology or not plan.self_play:
            raise InputError("ecology and self_play need two players who compete")
        else:
            played = rated(roster, plan.matches, seed, watch)
            found = LineupTournament(roster.title, roster.description, names, left_out, **played)
    if out is not None:
        found.save(out)
    return found


@contextmanager
def _telling_of_failures(simulator: Simulator, replaces: bool) -> Iterator[None]:
    try:
        yield
    except MatchFailed as error:
        if not replaces:
            raise
        tries = simulator.simulation.retries + 1
        advice = "A rating can't do without that match, so leave the player out"
        raise InputError(f"{error}. That was the last of {tries} tries. {advice}") from error
    if simulator.repeats:
        print(f"{simulator.repeats:,} matches failed, and were played again.", file=sys.stderr)


def _of_pairs(
    roster: Roster,
    names: list[str],
    left_out: LeftOut,
    plan: TournamentPlan,
    seed: int,
    watch: Watch,
) -> Tournament:
    is_zero_sum = roster.game.zero_sum is not None
    self_play = plan.self_play and not is_zero_sum
    results, rows, faults = round_robin(roster, plan.matches, seed, watch)
    left_out = left_out + [(names[place], reason) for place, reason in faults.items()]
    names = [name for place, name in enumerate(names) if place not in faults]
    check_enough(names, left_out)

    draws: list[Ratings] = []
    share_intervals = None
    with threadpool_limits(1):  # Threads only slow down algebra on tables this small.
        found = ratings(results.table(), rows, self_play)
        shares = ecological_rounds(found.payoffs, plan.ecology) if plan.ecology else None
        if results.rounds.any():
            for table in results.plausible_tables(DRAWS, np.random.default_rng(seed)):
                watch(len(draws), DRAWS, "working out the intervals")
                draws.append(ratings(table, rows, self_play))
        if draws and shares is not None:
            tables = np.array([each.payoffs for each in draws])
            share_intervals = ecology_intervals(shares, found.payoffs, tables)
    return Tournament(
        game=roster.title,
        description=roster.description,
        rules=roster.rules,
        is_zero_sum=is_zero_sum,
        self_play=self_play,
        names=names,
        left_out=left_out,
        ratings=found,
        rated_by=ZERO_SUM_RATINGS if is_zero_sum else GENERAL_SUM_RATINGS,
        draws=draws,
        matches=2 * int(results.rounds.max()) if draws else None,
        seed=seed if draws else None,
        ecology=shares,
        ecology_intervals=share_intervals,
    )


def page_path(out: Path) -> Path:
    """Return where the page goes, if it can be written there without losing anything."""
    path = out if out.suffix.lower() in (".html", ".htm") else out / PAGE
    seals.check_replaceable(path, TOURNAMENT)
    return path
