"""Reading the genomes that a run of a built-in game starts from."""

import json
import os
from pathlib import Path
from typing import Any

from evo_blotto.core.game import Game
from evo_blotto.core.seeds import seeded
from evo_blotto.settings import InputError
from evo_blotto.text import read_text, small_enough
from evo_blotto.versus.sides import SideReader, run_folder_in


def genomes_in(game: Game, text: str, side: int) -> list[Any]:
    """Each strategy of a side as `play` takes it, or those in a file that lists several."""
    reader = SideReader(game)
    if os.path.isfile(text):
        content = read_text(small_enough(Path(text), megabytes=100))
        if not content.lstrip().startswith("{"):
            return _listed(game, reader, content, side, text)
        # With its ./ even a file named like a built-in strategy is read as a file.
        text = os.path.join(os.curdir, text)
    elif not reader.typed(text) and not run_folder_in(text)[0]:
        raise InputError(f"{text[:60]} is no genome, file or run folder")
    mixture = reader.read(text, side).mixture
    assert mixture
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
