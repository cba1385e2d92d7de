"""What the breedings for real genes share: a population as an array, and back."""

from typing import Any

from evo_blotto.core.game import Game
from evo_blotto.core.individual import Population
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.numerics.arrays import Array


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
