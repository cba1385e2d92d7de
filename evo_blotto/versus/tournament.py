"""Tournaments: every player against every other, and ratings from the results."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from evo_blotto import games, parallel, toolboxes
from evo_blotto.core.seeds import seed_or_new
from evo_blotto.games.own.players import shown
from evo_blotto.numerics.arrays import Array
from evo_blotto.ratings.crosstable import Results, Seating
from evo_blotto.ratings.ecology import ecology as ecological_rounds
from evo_blotto.ratings.ecology import ecology_intervals
from evo_blotto.ratings.ratings import Ratings, intervals, ratings
from evo_blotto.ratings.standings import Standings
from evo_blotto.report.showing import Illustrated, in_a_notebook
from evo_blotto.report.tournament import text as tournament_text
from evo_blotto.report.tournament.headline import headline
from evo_blotto.runs import seals
from evo_blotto.runs.figure_files import figures_beside, write_figures
from evo_blotto.runs.run import RecordedRun
from evo_blotto.settings import InputError, checked, choice
from evo_blotto.versus.built_in import BuiltInEntrants
from evo_blotto.versus.entrants import Entrants
from evo_blotto.versus.from_python import GameEntrants
from evo_blotto.versus.plan import MOST_PLAYERS, TournamentPlan
from evo_blotto.views.blocks import Picture

PAGE = "tournament.html"
TOURNAMENT = "tournament"
#: The plausible tables that the intervals are read from.
DRAWS = 400
#: Is told how many steps are done, of how many, and what they are in words.
Watch = Callable[[int, int, str], None]


@dataclass(frozen=True, repr=False, eq=False)
class Tournament(Standings, Illustrated):
    """What `tournament` returns."""

    def pictures(self) -> dict[str, Picture]:
        from evo_blotto.report.drawing.figures import named
        from evo_blotto.report.tournament.page import blocks

        return named(blocks(self))

    def save(self, out: str | os.PathLike[str]) -> Path:
        """Write the page, as NAME.html or into a folder. Only an unedited one is replaced."""
        from evo_blotto.report.tournament.page import page

        path = page_path(Path(out))
        content, svgs = page(self)
        seals.write(path, content, TOURNAMENT)
        write_figures(figures_beside(path, PAGE), path.name, svgs)
        return path

    def _repr_html_(self) -> str:
        from evo_blotto.report.tournament.page import blocks

        lead = " ".join(headline(self))
        return in_a_notebook([lead], [tournament_text.method(self)], blocks(self)[:2])

    def __repr__(self) -> str:
        table = tournament_text.ranking(self)
        rows = [table.columns, *([str(cell) for cell in row] for row in table.rows)]
        widths = [max(map(len, column)) for column in zip(*rows)]
        lines = ["  ".join(map(str.ljust, row, widths)).rstrip() for row in rows]
        return "\n".join([*headline(self), "", *lines])


def tournament(
    game: Any,
    players: Iterable[Any] | Mapping[str, Any] | None = None,
    *,
    matches: int | None = None,
    seed: int | None = None,
    ecology: int | None = None,
    out: str | os.PathLike[str] | None = None,
    watch: Watch | None = None,
    **rules: Any,
) -> Tournament:
    """Play every pair of players from both seats, and rate them.

    Args:
        game: A built-in game's name, any game's toolbox, or a `Game` of your own.
        players: A list of sides, or a dict of them by name. Without it, a built-in game's own
            strategies play.
        matches: How many each pair plays where luck plays a part.
        seed: It settles that luck, and is drawn at random unless given.
        ecology: Go on for this many generations, in which players multiply by what they earn.
        out: A folder for the page, or its file NAME.html.
        watch: A function that is told the steps done, those due, and what they are.
        **rules: A built-in game's rules, or for a plain toolbox `luck` and `opponents`.
    """
    plan = TournamentPlan(matches, seed, ecology)
    if out is not None:
        page_path(Path(out))
    names, entrants = _entered(game, players, rules)
    seed = seed_or_new(plan.seed)
    watch = watch or (lambda *_: None)

    # Copies of a player share one row of the table, and the rows have an order of their own.
    # So a copy is not played again, and the order of the list changes nothing.
    distinct = sorted(set(entrants.fingerprints))
    rows = np.array([distinct.index(each) for each in entrants.fingerprints])
    playing = [entrants.fingerprints.index(each) for each in distinct]
    results = _played(entrants, playing, plan.matches, seed, watch)

    with threadpool_limits(1):  # Threads only slow down algebra on tables this small.
        found = ratings(results.table(), rows, entrants.is_zero_sum)
        shares = ecological_rounds(found.payoffs, plan.ecology) if plan.ecology else None
        ends = None
        ends_of_shares = None
        if not results.is_exact:
            plausible = list(_plausible(results, rows, entrants.is_zero_sum, seed, watch))
            ends = intervals(found, plausible)
            if shares is not None:
                tables = np.array([each.payoffs for each in plausible])
                ends_of_shares = ecology_intervals(shares, tables)
    standings = Tournament(
        game=entrants.title,
        description=entrants.description,
        rules=entrants.rules,
        is_zero_sum=entrants.is_zero_sum,
        names=names,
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


def _entered(game: Any, players: Any, rules: dict[str, Any]) -> tuple[list[str], Entrants]:
    """The players' names, and the players as they will meet."""
    of_toolbox = {}
    if isinstance(game, str):
        name = checked("game", game, choice(games.GAMES))
    else:
        is_plain = not hasattr(game, "game")
        played = toolboxes.runnable(game, rules if is_plain else {}).game
        if played.name not in games.GAMES:
            if rules and not is_plain:
                raise InputError(f"this toolbox has its own rules, so leave out {', '.join(rules)}")
            named = _named(players or [])
            return [name for name, _ in named], GameEntrants(played, named)
        name = played.name
        of_toolbox = played.rules.pick(*played.rules.asdict())
    named = _named(games.package(name).Referee.names if players is None else players)
    return [name for name, _ in named], BuiltInEntrants(name, named, rules, of_toolbox)


def _named(players: Any) -> list[tuple[str, Any]]:
    if isinstance(players, Mapping):
        named = [(str(name), side) for name, side in players.items()]
    elif isinstance(players, Iterable) and not isinstance(players, str):
        named = [(_name_of(side, place), side) for place, side in enumerate(players, 1)]
    else:
        raise InputError("players must be a list of sides, or a dict of them by name")
    if not 2 <= len(named) <= MOST_PLAYERS:
        raise InputError(f"a tournament takes from 2 to {MOST_PLAYERS} players, not {len(named):,}")
    return named


def _name_of(side: Any, place: int) -> str:
    if isinstance(side, RecordedRun):
        return str(side.out or f"run {place}")
    return os.fspath(side) if isinstance(side, str | os.PathLike) else shown(side)


def _played(
    entrants: Entrants, playing: list[int], matches: int | None, seed: int, watch: Watch
) -> Results:
    """`playing` has the entrant of each row."""
    cells = list(product(range(len(playing)), range(len(playing))))
    if entrants.is_zero_sum:  # Over both seats, a player breaks even with itself.
        cells = [(first, second) for first, second in cells if first != second]
    has_luck = any(entrants.meeting(player, player).luck for player in playing)
    usual = entrants.usual_matches if has_luck else 2  # Without luck, one from each seat.
    entrants.check_size(len(cells) * (matches or usual) // 2)

    def play(cell: tuple[int, int]) -> Seating:
        first, second = cell
        return entrants.seating(playing[first], playing[second], matches, seed)

    seatings = {}
    spread = parallel.spread if entrants.releases_gil else map
    for cell, seating in zip(cells, spread(play, cells)):
        seatings[cell] = seating
        watch(len(seatings), len(cells), f"{len(seatings):,} of {len(cells):,} pairings")
    return Results(len(playing), seatings)


def _plausible(
    results: Results, rows: Array, is_zero_sum: bool, seed: int, watch: Watch
) -> Iterator[Ratings]:
    tables = results.plausible_tables(DRAWS, np.random.default_rng(seed))
    for done, table in enumerate(tables):
        watch(done, DRAWS, "working out the intervals")
        yield ratings(table, rows, is_zero_sum)


def page_path(out: Path) -> Path:
    """Where the page goes, if it can be written there without losing anything."""
    path = out if out.suffix.lower() in (".html", ".htm") else out / PAGE
    seals.check_replaceable(path, TOURNAMENT)
    return path
