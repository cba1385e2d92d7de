"""These commands play given sides against each other: play and tournament."""

import os
import textwrap
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np

import evo_blotto
from evo_blotto import games
from evo_blotto.cli.options import PATH, PerGame, given, json_option, options
from evo_blotto.cli.terminal import note, print_json, print_table, progress, say
from evo_blotto.core.notation import SIDES
from evo_blotto.core.referee import BuiltInReferee
from evo_blotto.core.seeds import seed_or_new
from evo_blotto.runs.files import check_writable, create
from evo_blotto.settings import SEED, InputError, Settings, setting, whole
from evo_blotto.versus.plan import TournamentPlan, match_rules
from evo_blotto.versus.settling import inherited_rules
from evo_blotto.views.blocks import Replay
from evo_blotto.wording import counted, signed

RUNS_CODE = (
    "This runs the code in the Python files, which can do all that you can on this computer."
)
#: What the help of `play` and `tournament` adds for a game.
EPILOGS = {
    "dilemma": "A side may also be a Python file that defines move(mine, theirs), or a folder of "
    f"such files. {RUNS_CODE}"
}
EXTRAS = {
    "exact": click.option("--exact", is_flag=True, help="Compute the odds, in place of playing."),
    "gif": click.option(
        "--gif", type=PATH, metavar="FILE", help="Save the match as a new GIF file."
    ),
}
#: A wider table of payoffs would not fit a terminal.
MOST_COLUMNS = 16


@dataclass(frozen=True)
class Playing(Settings):
    matches: int | None = setting(
        None, "Tally this many matches, in place of telling one.", whole(1, 10**8)
    )
    seed: int | None = setting(None, "Drawn at random unless given.", SEED)


class _Outcome(NamedTuple):
    """It holds what was played, for --json and as a table with a closing sentence."""

    result: dict[str, Any]
    columns: list[str]
    rows: list[list[str]]
    ending: str


def _play(name: str) -> click.Command:
    """Tell one match step by step, or tally many."""
    game = games.package(name)

    @click.command(name, epilog=EPILOGS.get(name))
    @click.argument("first")
    @click.argument("second")
    @options(match_rules(name), *game.COMMANDS.play_rules)
    @options(Playing)
    @json_option
    def command(first: str, second: str, as_json: bool, **values: Any) -> None:
        """Play FIRST against SECOND. Each is a strategy as typed, a built-in name, a file or a run
        folder.

        FOLDER@N is that run's champion of generation N. Rules that are not given come from the two
        sides.
        """
        from evo_blotto.versus.sides import SideReader

        playing = Playing.of(given(Playing, values))
        rules = given(match_rules(name), values)
        reader = SideReader(name)
        players = [reader.read(first, 0), reader.read(second, 1)]
        inherited = inherited_rules(players, rules, game.Referee)
        referee = game.Referee(players, inherited | rules)
        seed = seed_or_new(playing.seed)
        rng = np.random.default_rng(seed)

        for option in game.COMMANDS.play_extras:
            if playing.matches and values[option]:
                raise InputError(f"--{option} doesn't go with --matches")
        exact = values.get("exact")
        gif = values.get("gif")
        if gif:
            _check_gif_target(gif)

        if referee.runs_code:
            note(RUNS_CODE)
        with referee.in_session():
            if playing.matches:
                outcome = _tally(referee, playing.matches, rng)
            elif exact:
                outcome = _as_one_row(referee.exact(), "These odds are exact.")
            else:
                outcome = _one_match(referee, rng, gif)

        if as_json:
            print_json(outcome.result)
        else:
            say(referee.describe(), "")
            print_table(outcome.columns, outcome.rows)
            say("", outcome.ending)
        if playing.seed is None and not exact and _depends_on_seed(referee):
            note(f"To repeat this, add --seed {seed}")

    for option in game.COMMANDS.play_extras:
        add_option = EXTRAS[option]
        add_option(command)
    return command


play = PerGame("play", _play)


def _one_match(referee: BuiltInReferee, rng: np.random.Generator, gif: Path | None) -> _Outcome:
    first = referee.players[0].draw(1, rng)[0]
    second = referee.players[1].draw(1, rng)[0]
    seed = int(rng.integers(2**62))
    story = referee.tell(first, second, seed)
    if gif:
        assert story.replay  # Only a game with replays offers --gif.
        _save_gif(story.replay, gif)
    result = referee.reported(dict(zip(referee.keys, story.outcome.tolist())))
    for seat, player, genome in zip(SIDES, referee.players, (first, second)):
        result[seat] = player.label if genome.dtype == object else genome.tolist()
    return _Outcome(result, story.columns, story.rows, story.ending)


def _tally(referee: BuiltInReferee, matches: int, rng: np.random.Generator) -> _Outcome:
    with progress(transient=True) as show:

        def watch(done: int) -> None:
            show(done, matches, f"{done:,} of {matches:,} matches")

        means = referee.tally(matches, rng, watch)
    return _as_one_row(referee.reported(means), f"Over {counted(matches, 'match', 'matches')}.")


def _as_one_row(means: dict[str, float], ending: str) -> _Outcome:
    columns = [key.replace("_", " ") for key in means]
    row = [_cell(key, value) for key, value in means.items()]
    return _Outcome(means, columns, [row], ending)


def _cell(key: str, value: float | None) -> str:
    if value is None:
        return "none"
    if key == "payoff":
        return signed(value, ".4f")
    return f"{value:,.2f}" if key.endswith("score") else f"{value:.2%}"


def _depends_on_seed(referee: BuiltInReferee) -> bool:
    for player in referee.players:
        is_mixed = player.mixture and len(player.mixture.genomes) > 1
        if is_mixed or player.shuffled or player.sampler:
            return True
    return referee.luck


def _check_gif_target(path: Path) -> None:
    if os.path.lexists(path):
        raise InputError(f"{path} exists. Choose another name")
    check_writable(path.parent)


def _save_gif(replay: Replay, path: Path) -> None:
    from evo_blotto.report.drawing.replays import gif, speed_up

    create(path, gif(replay))
    speed = speed_up(replay)
    if speed > 1:
        note(f"Saved: {path}, at {speed} times the speed")
    else:
        note(f"Saved: {path}")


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
