"""What the breedings for real genes share: a population as an array, and back."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from evo_blotto import parallel
from evo_blotto.core.game import Game
from evo_blotto.core.individual import Population
from evo_blotto.core.memory import State
from evo_blotto.core.seeds import draw_seed
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.numerics.arrays import CACHED_GENES, Array, blocks


@dataclass
class CentrePlace(State):
    """Which member of a side's population is the centre that the others were drawn around."""

    place: int


def centre_place(toolbox: Toolbox, side: int) -> int | None:
    """That member is the champion, since the fittest sample is lucky and carries noise."""
    stored = CentrePlace.load(toolbox.memory, side)
    return stored.place if stored else None


def is_classic(toolbox: Toolbox) -> bool:
    assert toolbox.game.real_genes
    return toolbox.game.real_genes.is_classic


def keeps_centre(toolbox: Toolbox, size: int) -> bool:
    """Two members must both be samples, or there would be nothing to compare."""
    return size > 2 and not is_classic(toolbox)


def samples_of(toolbox: Toolbox, population: Population) -> Population:
    """The members without the centre, whose step of 0 would make the spread shrink."""
    place = centre_place(toolbox, population[0].side)
    return [member for number, member in enumerate(population) if number != place]


def members_around(toolbox: Toolbox, centre: Array, rows: Array, side: int) -> Population:
    """The samples as members. The centre takes the last one's place."""
    if keeps_centre(toolbox, len(rows)):
        rows[-1] = centre
        CentrePlace(len(rows) - 1).store(toolbox.memory, side)
    return members_of(toolbox, rows, side)


def row_blocks(rows: Array) -> list[slice]:
    return blocks(len(rows), max(1, CACHED_GENES // rows.shape[1]))


def fill_with_normals(toolbox: Toolbox, rows: Array) -> None:
    """Each block of rows has a generator of its own, so any number of threads draw the same."""
    if is_classic(toolbox):
        rows[:] = np.random.standard_normal(rows.shape)
        return
    seed = draw_seed()

    def fill(block: slice) -> None:
        np.random.default_rng([seed, block.start]).standard_normal(out=rows[block])

    list(parallel.on_this_machine(fill, row_blocks(rows)))


def numbers_of(toolbox: Toolbox, population: Population) -> Array:
    assert toolbox.game.real_genes
    return toolbox.game.real_genes.numbers(population)


def members_of(toolbox: Toolbox, rows: Array, side: int) -> Population:
    assert toolbox.game.real_genes
    is_built_in = toolbox.method.evaluation.load().__module__.startswith("evo_blotto.")
    are_seen = bool(toolbox.replaced()) or not is_built_in or not toolbox.is_in_our_loop
    return toolbox.game.real_genes.members(rows, side, are_seen)


def scales_of(game: Game) -> dict[str, Any]:
    assert game.real_genes
    return {"scales": game.real_genes.scales}
