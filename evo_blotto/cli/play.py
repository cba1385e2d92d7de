"""The play command."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import click
import numpy as np

import evo_blotto
from evo_blotto import games
from evo_blotto.cli.options import PATH, PerGame, given, json_option, options
from evo_blotto.cli.terminal import note, print_json, print_table, progress, say
from evo_blotto.core.game import STRATEGY_KEYS, as_document
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.referee import Player, Referee
from evo_blotto.core.seeds import seed_or_new
from evo_blotto.runs.files import check_writable, replace
from evo_blotto.settings import SEED, InputError, Settings, checked, setting, whole
from evo_blotto.text import read_text, small_enough
from evo_blotto.views.replay import Replay
from evo_blotto.wording import counted, signed

EXTRAS = {
    "exact": click.option("--exact", is_flag=True, help="Compute the odds, in place of playing."),
    "gif": click.option(
        "--gif", type=PATH, metavar="FILE", help="Save the match as a new GIF file."
    ),
}


@dataclass(frozen=True)
class Playing(Settings):
    matches: int | None = setting(
        None, "Tally this many matches, in place of telling one.", whole(1, 10**8)
    )
    seed: int | None = setting(None, "Drawn at random unless given.", SEED)


class _Outcome(NamedTuple):
    """What was played: for --json, and as a table with a closing sentence."""

    result: dict[str, Any]
    columns: list[str]
    rows: list[list[str]]
    ending: str


def _play(name: str) -> click.Command:
    """Tell one match step by step, or tally many."""
    game = games.package(name)

    @click.command(name)
    @click.argument("first")
    @click.argument("second")
    @options(game.Rules, *game.COMMANDS.play_rules)
    @options(Playing)
    @json_option
    def command(first: str, second: str, as_json: bool, **values: Any) -> None:
        """Play FIRST against SECOND. Each is a strategy as typed, a built-in name, a file or a run
        folder.

        FOLDER@N is that run's champion of generation N. Rules that are not given come from the two
        sides.
        """
        playing = Playing.of(given(Playing, values))
        rules = given(game.Rules, values)
        players = [_player(name, first, side=0), _player(name, second, side=1)]
        inherited = _inherited(players, rules, game.Referee.implied)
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


def _one_match(referee: Referee, rng: np.random.Generator, gif: Path | None) -> _Outcome:
    first = referee.players[0].draw(1, rng)[0]
    second = referee.players[1].draw(1, rng)[0]
    seed = int(rng.integers(2**62))
    story = referee.tell(first, second, seed)
    if gif:
        assert story.replay  # Only a game with replays offers --gif.
        _save_gif(story.replay, gif)
    result = referee.reported(dict(zip(referee.keys, story.outcome.tolist())))
    result["first"] = first.tolist()
    result["second"] = second.tolist()
    return _Outcome(result, story.columns, story.rows, story.ending)


def _tally(referee: Referee, matches: int, rng: np.random.Generator) -> _Outcome:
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


def _depends_on_seed(referee: Referee) -> bool:
    for player in referee.players:
        is_mixed = player.mixture and len(player.mixture.genomes) > 1
        if is_mixed or player.shuffled:
            return True
    return referee.luck


def _check_gif_target(path: Path) -> None:
    if path.exists():
        raise InputError(f"{path} exists. Choose another name")
    check_writable(path.parent)


def _save_gif(replay: Replay, path: Path) -> None:
    from evo_blotto.report.replays import gif, speed_up

    path.parent.mkdir(parents=True, exist_ok=True)
    replace(path, gif(replay))
    speed = speed_up(replay)
    if speed > 1:
        note(f"Saved: {path}, at {speed} times the speed")
    else:
        note(f"Saved: {path}")


def _player(name: str, text: str, side: int) -> Player:
    """Read a side as a built-in name, a typed strategy, a run folder or a file, in that order."""
    referee = games.package(name).Referee
    if text.lower() in referee.names:
        return Player(text.lower())
    try:
        return Player(text, referee.literal(text))
    except InputError:  # It is a typed strategy, but a wrong one.
        raise
    except (ValueError, ArithmeticError):
        pass

    path = Path(text)
    if (path / "setup.json").exists():
        return _saved_player(name, text, evo_blotto.load(path).saved(), side)
    folder, _, generation = text.rpartition("@")
    if folder and Path(folder, "setup.json").exists():
        return _saved_player(name, text, _champions(folder, generation), side)
    if path.exists():
        return _player_from_file(name, text, side)
    raise InputError(
        f"{text} is no strategy, file or run folder, and none of {', '.join(referee.names)}"
    )


def _champions(folder: str, generation: str) -> dict[str, Any]:
    """Each side's champion of that generation, in the form of a saved mixture."""
    run = evo_blotto.load(folder)
    what = f"the generation in {folder}@{generation}"
    number = checked(what, generation, whole(0, run.last.number))
    mixtures = [Mixture.of(run.champions_of(side, [number])) for side in range(run.game.sides)]
    return as_document(run.game, mixtures)


def _player_from_file(name: str, text: str, side: int) -> Player:
    """A file holds the game's own format, one typed strategy, or a saved mixture."""
    referee = games.package(name).Referee
    path = Path(text)
    if path.is_dir():
        path = path / "strategy.json"
    content = read_text(small_enough(path, megabytes=200))
    mixture = referee.document(content, text)
    if mixture:
        return Player(text, mixture)
    try:
        if not content.lstrip().startswith("{"):
            return Player(text, referee.literal(content))
        saved = json.loads(content)
    except (ValueError, ArithmeticError):
        raise InputError(f"{text} holds neither one strategy nor a saved mixture") from None
    return _saved_player(name, text, saved, side)


def _saved_player(name: str, label: str, saved: dict[str, Any], side: int) -> Player:
    if saved.get("game", name) != name:
        if saved["game"] not in games.GAMES:
            raise InputError(
                f"{label} is for a game of your own. In Python, give evo_blotto.play its toolbox"
            )
        raise InputError(f"{label} is for {saved['game']}, not {name}")
    try:
        entries = saved.get(STRATEGY_KEYS[side]) or saved["strategy"]
        genomes = np.array([_genome_in(entry) for entry in entries])
        probabilities = np.array([entry["probability"] for entry in entries], float)
        # Written with `not`, so that NaN is refused too.
        if genomes.ndim != 2 or not probabilities.min() >= 0 or abs(probabilities.sum() - 1) > 0.01:
            raise ValueError(
                "the probabilities must sum to 1, and each entry needs a list of numbers"
            )
        mixture = Mixture(genomes, probabilities / probabilities.sum())
        return Player(label, mixture, bool(saved.get("shuffled")), dict(saved.get("rules", {})))
    except (ValueError, LookupError, TypeError, AttributeError, StopIteration) as error:
        raise InputError(f"{label} is not a saved mixture: {error!r}") from None


def _genome_in(entry: dict[str, Any]) -> Any:
    """Each game has its own word for a genome, so it is whatever is not the probability."""
    return next(value for key, value in entry.items() if key != "probability")


def _inherited(
    players: list[Player], rules: dict[str, Any], implied: tuple[str, ...]
) -> dict[str, Any]:
    """The rules that the players were made under, for whatever the user left open."""
    inherited: dict[str, Any] = {}
    for player in players:
        for name, value in (player.rules or {}).items():
            if name in rules or name in implied:
                continue
            earlier = inherited.setdefault(name, value)
            if earlier != value:
                option = "--" + name.replace("_", "-")
                raise InputError(
                    f"the two sides were made for {name} {earlier} and {value}. "
                    f"Choose with {option}"
                )
    return inherited
