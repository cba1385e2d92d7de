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
    """Return each strategy of a side as `play` takes it, or those in a file that lists several."""
    reader = SideReader(game)
    with seeded("sample"):
        genes = len(game.random_genome(min(side, game.sides - 1)))
    given: str | Path = text
    if os.path.isfile(text):
        given = Path(text)
        content = read_text(small_enough(given, megabytes=100))
        try:
            document = json.loads(content)
        except (ValueError, RecursionError):
            document = None
        if document and isinstance(document, list):
            return [document] if _is_one_genome(document, genes) else document
        if not isinstance(document, dict):
            return _on_each_line(reader, content, text)
    elif not reader.typed(text) and not run_folder_in(text)[0]:
        raise InputError(f"{text[:60]} is no genome, file or run folder")

    mixture = reader.read(given, side).mixture
    assert mixture
    individuals = []
    for strategy in mixture.genomes:
        individuals += reader.notation.individuals(strategy, genes)
    return individuals


def _on_each_line(reader: SideReader, content: str, file: str) -> list[Any]:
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


def _is_one_genome(items: list[Any], genes: int) -> bool:
    """A list of lists is several genomes, unless it has just the genes for one matrix."""
    if not all(isinstance(item, list) for item in items):
        return True
    is_flat = not any(isinstance(gene, list) for item in items for gene in item)
    return len(items) > 1 and is_flat and sum(map(len, items)) == genes
