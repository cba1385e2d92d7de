"""The options --start-from and --enemy-start-from of evolve."""

import json
import os
from pathlib import Path
from typing import Any

import click

from evo_blotto import games
from evo_blotto.core.game import STRATEGY_KEYS, Game
from evo_blotto.core.seeds import seeded
from evo_blotto.settings import InputError
from evo_blotto.text import read_text, small_enough

HELP = {
    "start_from": (
        "Start from a run folder's last population, or from genomes: typed, or in a file with one "
        "to a line. Repeat it for more genomes."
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
    """The keywords for `evolve`: each a run folder, or a list of genomes."""
    keywords: dict[str, Any] = {}
    for side, name in enumerate(HELP):
        texts = values[name]
        # Unlike Path's, these tests take a typed genome that is too long for a file's name.
        if any(os.path.isdir(text) for text in texts):
            if len(texts) > 1:
                raise InputError(f"{_option(name)} takes a run folder only on its own")
            keywords[name] = Path(texts[0])
        elif texts:
            keywords[name] = [genome for text in texts for genome in _genomes(game, text, side)]
    return keywords


def _genomes(game: Game, text: str, side: int) -> list[Any]:
    if not os.path.exists(text):
        return [_typed(game, text, f"{text[:60]} is no genome, file or run folder")]
    content = read_text(small_enough(Path(text), megabytes=100))
    try:
        document = json.loads(content)
    except (ValueError, RecursionError):
        document = None

    if isinstance(document, dict) and "strategy" in document:
        genomes = _of_a_mixture(game, document, side, text)
    elif isinstance(document, dict):
        genomes = [_typed(game, content, f"{text} holds no genome")]
    elif isinstance(document, list):
        genomes = [document] if _is_one_genome(game, document, side) else document
    else:
        genomes = [
            _typed(game, line, f"line {number:,} of {text} is no genome")
            for number, line in enumerate(content.splitlines(), 1)
            if line.strip()
        ]
    if not genomes:
        raise InputError(f"{text} holds no genome")
    return genomes


def _typed(game: Game, text: str, complaint: str) -> Any:
    """A genome as `play` takes it."""
    try:
        return games.package(game.name).Referee.literal(text).genomes[0]
    except InputError:
        raise
    except (ValueError, ArithmeticError):
        raise InputError(complaint) from None


def _is_one_genome(game: Game, items: list[Any], side: int) -> bool:
    """A list of lists is several genomes, unless it has just the genes for one matrix."""
    if not all(isinstance(item, list) for item in items):
        return True
    with seeded("sample"):
        genes = len(game.random_genome(min(side, game.sides - 1)))
    is_flat = not any(isinstance(gene, list) for item in items for gene in item)
    return len(items) > 1 and is_flat and sum(map(len, items)) == genes


def _of_a_mixture(game: Game, saved: dict[str, Any], side: int, label: str) -> list[Any]:
    """Each strategy in a file of `solve` or of `evolve --json`, once."""
    try:
        entries = saved.get(STRATEGY_KEYS[side]) or saved["strategy"]
        return [entry[game.view.genome_word] for entry in entries]
    except (LookupError, TypeError):
        raise InputError(f"{label} is not a saved mixture of {game.name}") from None
