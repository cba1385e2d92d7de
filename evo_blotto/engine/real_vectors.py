"""The breedings for real genes turn a population into an array, and back."""

from typing import Any

import numpy as np

from evo_blotto import parallel
from evo_blotto.core.game import Game
from evo_blotto.core.individual import (
    Population,
    Samples,
    as_samples,
    encoding_of,
    example_of,
    genomes,
    ranking,
    side_of,
)
from evo_blotto.core.seeds import draw_seed
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.populations import CentrePlace
from evo_blotto.numerics.arrays import CACHED_GENES, Array, blocks
from evo_blotto.settings import InputError

#: In a smaller population all must be samples, or there would be nothing to compare.
LEAST_WITH_CENTRE = 3


def numbers_of(population: Population) -> Array:
    """Return an array of floats with a row for each member. It must not be written to."""
    samples = as_samples(population)
    rows = samples.rows if samples else encoding_of(population).numbers(genomes(population))
    if rows is None:
        raise InputError("this breeding needs every genome to be floats of one length")
    return rows.astype(float, copy=False)


def ranked_samples(toolbox: Toolbox, population: Population) -> list[int]:
    """Return the places, fittest first, without the centre, whose step of 0 would shrink sigma."""
    centre = CentrePlace.load(toolbox.memory, side_of(population))
    return [place for place in ranking(population) if not centre or place != centre.place]


def samples_like(population: Population, rows: Array) -> Samples:
    """Return a population of the same class, with these genes."""
    return Samples(encoding_of(population).as_genes(rows), example_of(population))


def samples_around(toolbox: Toolbox, population: Population, centre: Array, rows: Array) -> Samples:
    """Return the next population, in which the centre takes the last sample's place."""
    if len(rows) >= LEAST_WITH_CENTRE:
        rows[-1] = centre
        CentrePlace(len(rows) - 1).store(toolbox.memory, side_of(population))
    return samples_like(population, rows)


def row_blocks(rows: Array) -> list[slice]:
    return blocks(len(rows), max(1, CACHED_GENES // rows.shape[1]))


def fill_with_normals(rows: Array) -> None:
    """Each block of rows has a generator of its own, so any number of threads draw the same."""
    seed = draw_seed()

    def fill(block: slice) -> None:
        np.random.default_rng([seed, block.start]).standard_normal(out=rows[block])

    list(parallel.on_this_machine(fill, row_blocks(rows)))


def scales_of(game: Game) -> dict[str, Any]:
    return {"scales": game.real_genes}
