"""This evaluation serves a mirrored evolution strategy, whose samples are opposite twins."""

import numpy as np

from evo_blotto.core.individual import Population, assign
from evo_blotto.core.pieces import REAL_GENES, ZERO_SUM, Evaluation
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.sampled import points_in


def twins(toolbox: Toolbox, *populations: Population) -> None:
    """Each member of the first half is the twin of that in the same place of the second.

    Twins lie further apart than other samples do, and their step harms both alike, so a match
    between them says most about its direction. With two sides, both twins meet the same opponents.
    """
    size = len(populations[0])
    first, second = np.arange(size - size % 2).reshape(2, -1)
    if len(populations) == 1:
        pairs = np.array([first, second])
    else:
        pairs = np.hstack([[first, first], [first, second], [second, first], [second, second]])
    if size % 2:  # The one that is left over is the centre, and its own twin.
        pairs = np.column_stack([pairs, [size - 1, size - 1]])
    matches = np.bincount(pairs.ravel()) / len(populations)
    for population, points in zip(populations, points_in(toolbox, populations, pairs)):
        assign(population, points.reshape(size, -1) / matches[:, None])


TWINS = Evaluation(
    twins,
    name="twins",
    title="twin evaluation",
    about="Each mirrored sample meets only its opposite twin.",
    needs=(ZERO_SUM, REAL_GENES),
    suggests={"breeding": "mirrored-es"},
    is_linear=True,
)
