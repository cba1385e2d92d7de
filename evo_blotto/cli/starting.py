"""The options --start-from and --enemy-start-from give evolve its first population."""

import os
from pathlib import Path
from typing import Any

import click

from evo_blotto.core.game import Game
from evo_blotto.settings import InputError

HELP = {
    "start_from": (
        "Start from a run folder's last population, or from genomes: typed, as FOLDER@N, or in a "
        "file with one to a line. Repeat it for more genomes."
    ),
    "enemy_start_from": "The same for a second side.",
}


def start_options(command: Any) -> Any:
    for name, text in reversed(HELP.items()):
        add_option = click.option(_option(name), multiple=True, metavar="SOURCE", help=text)
        command = add_option(command)
    return command


def _option(name: str) -> str:
    return "--" + name.replace("_", "-")


def starts(game: Game, values: dict[str, Any]) -> dict[str, Any]:
    """Return the keywords for `evolve`: each a run folder, or a list of genomes."""
    keywords: dict[str, Any] = {}
    for side, name in enumerate(HELP):
        texts = values[name]
        # Unlike Path's, these tests take a typed genome that is too long for a file's name.
        if any(os.path.isdir(text) for text in texts):
            if len(texts) > 1:
                raise InputError(f"{_option(name)} takes a run folder only on its own")
            keywords[name] = Path(texts[0])
        elif texts:
            from evo_blotto.versus.genomes import genomes_in

            keywords[name] = [genome for text in texts for genome in genomes_in(game, text, side)]
    return keywords
