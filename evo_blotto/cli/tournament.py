"""The tournament command."""

import textwrap
from pathlib import Path
from typing import Any

import click

import evo_blotto
from evo_blotto import games
from evo_blotto.cli.options import PATH, PerGame, given, json_option, options
from evo_blotto.cli.play import EPILOGS, RUNS_CODE
from evo_blotto.cli.terminal import note, print_json, print_table, progress, say
from evo_blotto.versus.plan import TournamentPlan, match_rules

#: A wider table of payoffs would not fit a terminal.
MOST_COLUMNS = 16


def _tournament(name: str) -> click.Command:
    """Play every pair of some strategies, and rate them."""
    game = games.package(name)

    @click.command(name, epilog=EPILOGS.get(name))
    @click.argument("sides", nargs=-1, metavar="[SIDE]...")
    @options(match_rules(name), *game.COMMANDS.play_rules)
    @options(TournamentPlan)
    @click.option("--out", type=PATH, help="Save a page in this folder, or as this NAME.html.")
    @json_option
    def command(sides: tuple[str, ...], out: Path | None, as_json: bool, **values: Any) -> None:
        """Play every SIDE against every other, from both seats, and rate them. Each is a strategy
        as typed, a built-in name, a file or a run folder. With none, the built-in strategies play.

        FOLDER@N is that run's champion of generation N. Rules that are not given come from the
        sides.
        """
        from evo_blotto.versus.tournament import page_path

        path = page_path(out) if out else None
        settings = given(match_rules(name), values) | given(TournamentPlan, values)
        if _has_code(name, sides):
            note(RUNS_CODE)
        with progress(transient=True) as show:
            found = evo_blotto.tournament(name, sides or None, out=path, watch=show, **settings)
        assert isinstance(found, evo_blotto.Tournament)  # Every built-in game is for two.

        if as_json:
            print_json(found.asdict() | ({"out": str(path)} if path else {}))
            for entry, reason in found.left_out:
                note(f"Left out: {entry} {reason}")
        else:
            _print(found)
            if path:
                say("", f"Report: {path}")
        if found.seed is not None and values["seed"] is None:
            note(f"To repeat this, add --seed {found.seed}")

    return command


tournament = PerGame("tournament", _tournament)


def _has_code(game: str, sides: tuple[str, ...]) -> bool:
    from evo_blotto.versus.sides import SideReader

    reader = SideReader(game)
    for side in sides:
        files = reader.list_folder(side).players if reader.is_folder_of_players(side) else [side]
        if any(reader.notation.program(file, file) for file in files):
            return True
    return False


def _print(found: "evo_blotto.Tournament") -> None:
    from evo_blotto.report.tournament import text
    from evo_blotto.report.tournament.headline import headline

    say(*headline(found), "")
    ranking = text.ranking(found)
    print_table(ranking.columns, ranking.rows)
    if found.left_out:
        say("", text.left_out(found).caption)
        say(*(f"  {entry} {reason}" for entry, reason in found.left_out))
    if len(found.names) <= MOST_COLUMNS:
        payoffs = text.payoff_table(found, with_intervals=False)
        say("", payoffs.caption)
        print_table(payoffs.columns, payoffs.rows)
    else:
        say("", "The table of payoffs is too wide to print. --out and --json have it.")
    for paragraph in (f"{found.description} {text.method(found)}", ranking.caption):
        say("", *textwrap.wrap(paragraph, 100))
