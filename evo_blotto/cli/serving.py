"""These commands serve a page: watch and challenge."""

import json
import os
import threading
import webbrowser
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
import numpy as np

import evo_blotto
from evo_blotto import games
from evo_blotto.cli.method_options import MethodOptions
from evo_blotto.cli.options import PATH, RUNS, PerGame, given, option, options
from evo_blotto.cli.terminal import note
from evo_blotto.core.challenge import Challenge
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.runs.files import check_writable, unused
from evo_blotto.settings import FLAG, SEED, InputError, Settings, refuse_unknown, setting, whole
from evo_blotto.text import read_text, small_enough
from evo_blotto.versus.settling import inherited_rules
from evo_blotto.views.live import Recipe
from evo_blotto.wording import listing

if TYPE_CHECKING:
    from evo_blotto.report.live.server import Page

WATCHABLE = [name for name in games.GAMES if games.package(name).COMMANDS.watch]


@dataclass(frozen=True)
class Serving(Settings):
    port: int = setting(0, "The port on this machine; 0 takes any that is free.", whole(0, 65535))
    browser: bool = setting(True, "Open the page in the browser.", FLAG)


def serve(page: "Page", serving: Serving) -> None:
    """Serve the page until Ctrl-C."""
    from evo_blotto.report.live.server import LiveServer

    with suppress(KeyboardInterrupt), LiveServer(page, serving.port) as server:
        print(server.url, flush=True)
        note("The page is at that address. Ctrl-C stops it.")
        if serving.browser:
            # On a thread, since some browsers don't return until they are closed.
            threading.Thread(target=webbrowser.open, args=[server.url], daemon=True).start()
        server.serve_forever()


def save_run(stem: Path, recipe: Recipe) -> Path:
    """Make the run again, into a new folder STEM-1, STEM-2 and so on."""
    check_writable(stem.parent)
    folder = unused(stem)
    evo_blotto.evolve(recipe.toolbox, generations=recipe.generations, seed=recipe.seed, out=folder)
    note(f"Saved: {folder}")
    return folder


def _watch(name: str) -> click.Command:
    """Watch a game live in the browser, and change its settings as it goes."""
    game = games.package(name)
    if not game.COMMANDS.watch:
        others = " or ".join(WATCHABLE)
        raise InputError(f"{name} has no live page. Try: evo-blotto watch {others}")

    @click.command(name)
    @options(game.Rules)
    @options(MethodOptions(game.MENU), *game.COMMANDS.watch)
    @options(Serving)
    @option("seed", "Drawn anew at every reset unless given.", SEED)
    @click.option(
        "--out", type=PATH, help=f"Where each saved run gets a new folder. [default: {RUNS}]"
    )
    def command(out: Path | None, seed: int | None, **values: Any) -> None:
        """Serve the live page to this machine, until Ctrl-C."""
        from evo_blotto.report.live.stage import Stage

        serving = Serving.of(given(Serving, values))
        rules = given(game.Rules, values)
        method = given(MethodOptions(game.MENU), values)
        live_game = game.LiveGame(rules, method, seed)
        if out:
            check_writable(out)
        save = partial(save_run, (out or RUNS).absolute() / name)
        serve(Stage(live_game, save), serving)

    return command


watch = PerGame("watch", _watch, default="dilemma", listed=WATCHABLE)


@click.command()
@click.argument("folder")
@options(Serving)
@option("seed", "Of the opponent's draws; random unless given.", SEED)
@options(Rules, "scoring")
def challenge(folder: str, seed: int | None, **values: Any) -> None:
    """Play against what evolved, in the browser.

    FOLDER holds a run of Blotto or Pong, or a solution. FOLDER@N is that run's champion of
    generation N. A run that was scored by a file of your own needs that file again, as --scoring.
    """
    from evo_blotto.report.live.server import ChallengePage

    serving = Serving.of(given(Serving, values))
    serve(ChallengePage(against(folder, given(Rules, values), seed)), serving)


def against(folder: str, rules: dict[str, Any], seed: int | None) -> Challenge:
    from evo_blotto.versus.sides import SideReader

    name = _game_in(folder)
    playable = [each for each in games.GAMES if games.package(each).COMMANDS.challenge]
    if name not in playable:
        what = name if name in games.GAMES else "a game of your own"
        raise InputError(f"{folder} is for {what}, and only {listing(playable)} can be challenged")
    game = games.package(name)
    refuse_unknown(rules, [each.name for each in game.Rules.declared()])
    # As a Path, even a folder named 12 or even is read as a folder.
    reader = SideReader(name)
    opponent = [reader.read(Path(folder), side)._replace(label=folder) for side in (0, 1)]
    inherited = inherited_rules(opponent, rules, game.Referee)
    return game.Challenge(opponent, inherited | rules, np.random.default_rng(seed))


def _game_in(folder: str) -> Any:
    run, _, _ = folder.rpartition("@")
    files = [Path(folder, "setup.json"), Path(folder, "strategy.json"), Path(folder)]
    if run:
        files.insert(1, Path(run, "setup.json"))
    for file in files:
        if os.path.isfile(file):
            content = read_text(small_enough(file, megabytes=200))
            try:
                return json.loads(content)["game"]
            except (ValueError, LookupError, TypeError, RecursionError):
                raise InputError(f"{file} is no saved run or solution: it names no game") from None
    raise InputError(f"{folder} holds no run or solution. Make one with: evo-blotto evolve")
