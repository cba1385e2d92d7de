"""The options --start-from and --enemy-start-from of evolve."""

import json
import os
from pathlib import Path
from typing import Any

import click

from evo_blotto.core.game import Game
from evo_blotto.core.seeds import seeded
from evo_blotto.settings import InputError
from evo_blotto.text import read_text, small_enough
from evo_blotto.versus.sides import SideReader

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
    """Each strategy of a side as `play` takes it, or those in a file that lists several."""
    reader = SideReader(game)
    if os.path.isfile(text):
        content = read_text(small_enough(Path(text), megabytes=100))
        if not content.lstrip().startswith("{"):
            return _listed(game, reader, content, side, text)
    mixture = reader.read(text, side).mixture
    if mixture is None or mixture.genomes.dtype == object:
        raise InputError(f"{text} is a built-in strategy or code, and no genome to start from")
    return list(mixture.genomes)


def _listed(game: Game, reader: SideReader, content: str, side: int, file: str) -> list[Any]:
    """From a JSON list, or from a genome on each line."""
    try:
        document = json.loads(content)
    except (ValueError, RecursionError):
        document = None
    if document and isinstance(document, list):
        return [document] if _is_one_genome(game, document, side) else document

    genomes = []
    for number, line in enumerate(content.splitlines(), 1):
        if line.strip():
            typed = reader.typed(line)
            if not typed:
                raise InputError(f"line {number:,} of {file} is no genome")
            genomes.append(typed.genomes[0])
    if not genomes:
        raise InputError(f"{file} holds no genome")
    return genomes


def _is_one_genome(game: Game, items: list[Any], side: int) -> bool:
    """A list of lists is several genomes, unless it has just the genes for one matrix."""
    if not all(isinstance(item, list) for item in items):
        return True
    with seeded("sample"):
        genes = len(game.random_genome(min(side, game.sides - 1)))
    is_flat = not any(isinstance(gene, list) for item in items for gene in item)
    return len(items) > 1 and is_flat and sum(map(len, items)) == genes
