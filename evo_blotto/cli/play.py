"""The play command."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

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
        """Play FIRST against SECOND. Each is a strategy as typed, a built-in name, a file or a run folder.

        FOLDER@N is that run's champion of generation N. Rules that are not given come from the two sides.
        """
        playing = Playing.of(given(Playing, values))
        rules = given(game.Rules, values)
        players = [_player(name, text, side) for side, text in enumerate((first, second))]
        referee = game.Referee(players, _inherited(players, rules, game.Referee.implied) | rules)
        rng = np.random.default_rng(seed := seed_or_new(playing.seed))
        for option in game.COMMANDS.play_extras:
            if playing.matches and values[option]:
                raise InputError(f"--{option} doesn't go with --matches")
        if values.get("gif") and values["gif"].exists():
            raise InputError(f"{values['gif']} exists. Choose another name")
        if values.get("gif"):
            check_writable(values["gif"].parent)
        if playing.matches or values.get("exact"):
            result = _tally(referee, playing.matches, rng) if playing.matches else referee.exact()
            columns = [key.replace("_", " ") for key in result]
            rows = [[_cell(key, value) for key, value in result.items()]]
            ending = (
                f"Over {counted(playing.matches, 'match', 'matches')}."
                if playing.matches
                else "These odds are exact."
            )
        else:
            drawn = [player.draw(1, rng)[0] for player in referee.players]
            columns, rows, ending, outcome, replay = referee.tell(*drawn, int(rng.integers(2**62)))
            result = dict(zip(referee.keys, outcome.tolist()))
            result |= {"first": drawn[0].tolist(), "second": drawn[1].tolist()}
            if values.get("gif"):
                _save_gif(replay, values["gif"])
        if as_json:
            print_json(result)
        else:
            say(referee.describe(), "")
            print_table(columns, rows)
            say("", ending)
        mixed = any(
            each.shuffled or (each.mixture and len(each.mixture.genomes) > 1)
            for each in referee.players
        )
        if playing.seed is None and (referee.luck or mixed) and not values.get("exact"):
            note(f"To repeat this, add --seed {seed}")

    for option in game.COMMANDS.play_extras:
        EXTRAS[option](command)
    return command


play = PerGame("play", _play)


def _cell(key: str, value: float) -> str:
    if key == "payoff":
        return signed(value, ".4f")
    return f"{value:,.2f}" if key.endswith("score") else f"{value:.2%}"


def _tally(referee: Referee, matches: int, rng: np.random.Generator) -> dict[str, float]:
    with progress(transient=True) as show:
        return referee.tally(
            matches, rng, lambda done: show(done, matches, f"{done:,} of {matches:,} matches")
        )


def _save_gif(replay: Replay, path: Path) -> None:
    from evo_blotto.report.replays import gif, speed_up

    path.parent.mkdir(parents=True, exist_ok=True)
    replace(path, gif(replay))
    note(
        f"Saved: {path}"
        + (f", at {speed_up(replay)} times the speed" if speed_up(replay) > 1 else "")
    )


def _player(name: str, text: str, side: int) -> Player:
    referee = games.package(name).Referee
    if text.lower() in referee.names:
        return Player(text.lower())
    try:
        return Player(text, referee.literal(text))
    except InputError:
        raise
    except (ValueError, ArithmeticError):
        path = Path(text)
    folder, _, generation = text.rpartition("@")
    if (path / "setup.json").exists():
        saved = evo_blotto.load(path).saved()
    elif folder and Path(folder, "setup.json").exists():
        run = evo_blotto.load(folder)
        number = checked(f"the generation in {text}", generation, whole(0, run.last.number))
        saved = as_document(
            run.game,
            [Mixture.of(run.champions_of(each, [number])) for each in range(run.game.sides)],
        )
    elif not path.exists():
        raise InputError(
            f"{text} is no strategy, file or run folder, and none of {', '.join(referee.names)}"
        )
    else:
        content = read_text(small_enough(path / "strategy.json" if path.is_dir() else path, 200))
        if mixture := referee.document(content, text):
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
        raise InputError(f"{label} is for {saved['game']}, not {name}")
    try:
        entries = saved.get(STRATEGY_KEYS[side]) or saved["strategy"]
        genomes = np.array(
            [
                next(value for key, value in entry.items() if key != "probability")
                for entry in entries
            ]
        )
        probabilities = np.array([entry["probability"] for entry in entries], float)
        if genomes.ndim != 2 or not probabilities.min() >= 0 or abs(probabilities.sum() - 1) > 0.01:
            raise ValueError(
                "the probabilities must sum to 1, and each entry needs a list of numbers"
            )
        mixture = Mixture(genomes, probabilities / probabilities.sum())
        return Player(label, mixture, bool(saved.get("shuffled")), dict(saved.get("rules", {})))
    except (ValueError, LookupError, TypeError, AttributeError, StopIteration) as error:
        raise InputError(f"{label} is not a saved mixture: {error!r}") from None


def _inherited(
    players: list[Player], rules: dict[str, Any], implied: tuple[str, ...]
) -> dict[str, Any]:
    """The rules that the players were made under, for whatever the user left open."""
    inherited: dict[str, Any] = {}
    for player in players:
        for name, value in (player.rules or {}).items():
            if name not in (*rules, *implied) and inherited.setdefault(name, value) != value:
                option = "--" + name.replace("_", "-")
                raise InputError(
                    f"the two sides were made for {name} {inherited[name]} and {value}. Choose with {option}"
                )
    return inherited
