"""The watch command."""

from functools import partial
from pathlib import Path
from typing import Any

import click

import evo_blotto
from evo_blotto import games
from evo_blotto.cli.method_options import MethodOptions
from evo_blotto.cli.options import PATH, RUNS, PerGame, given, option, options
from evo_blotto.cli.serving import Serving, serve
from evo_blotto.cli.terminal import note
from evo_blotto.runs.files import check_writable, unused
from evo_blotto.settings import SEED, InputError
from evo_blotto.views.live import Recipe

WATCHABLE = [name for name in games.GAMES if games.package(name).COMMANDS.watch]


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
