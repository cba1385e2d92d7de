"""An evolution strategy with mirrored samples, for any game whose genes are real numbers.

It follows Salimans, Ho, Chen, Sidor and Sutskever's "Evolution strategies as a scalable
alternative to reinforcement learning" (2017). Unlike CMA-ES it keeps its spread, so luck in the
matches can't make it shrink, and its work grows only in proportion to the genes.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evo_blotto import parallel
from evo_blotto.core.individual import Population
from evo_blotto.core.memory import State
from evo_blotto.core.pieces import REAL_GENES, Breeding
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.real_vectors import (
    fill_with_normals,
    keeps_centre,
    members_around,
    numbers_of,
    row_blocks,
    scales_of,
)
from evo_blotto.engine.selection import fittest
from evo_blotto.numerics.arrays import CACHED_GENES, Array, blocks
from evo_blotto.settings import Setting, real

#: How much of Adam's two running means is kept in each step.
KEPT_OF_GRADIENT = 0.9
KEPT_OF_SQUARE = 0.99
#: NumPy is slow on narrower blocks of an array.
LEAST_COLUMNS = 128


@dataclass
class Centre(State):
    """The mean of the samples, and what Adam (Kingma and Ba, 2015) keeps to move it."""

    genes: Array
    gradient: Array
    square: Array
    steps: int

    def moved(self, gradient: Array, rate: float) -> "Centre":
        steps = self.steps + 1
        mean = KEPT_OF_GRADIENT * self.gradient + (1 - KEPT_OF_GRADIENT) * gradient
        square = KEPT_OF_SQUARE * self.square + (1 - KEPT_OF_SQUARE) * gradient**2
        # Both means start at 0, which these divisions make up for.
        direction = mean / (1 - KEPT_OF_GRADIENT**steps)
        spread = np.sqrt(square / (1 - KEPT_OF_SQUARE**steps))
        return Centre(self.genes + rate * direction / (spread + 1e-12), mean, square, steps)


def mirrored_es(
    toolbox: Toolbox,
    population: Population,
    sigma: float = 0.05,
    rate: float = 0.02,
    scales: Sequence[float | list[float]] = (1, 1),
) -> Population:
    """Move the centre toward the fitter samples, and draw new ones in opposite pairs.

    It starts at the first champion, and measures each side's genes in its `scales`.
    """
    side = population[0].side
    scale = np.array(scales[side])
    centre = Centre.load(toolbox.memory, side)
    if centre is None:
        start = numbers_of(toolbox, fittest(population, 1))[0] / scale
        centre = Centre(start, np.zeros(len(start)), np.zeros(len(start)), 0)
    else:
        gradient, centre.genes = _read_samples(toolbox, population, centre.genes, scale)
        centre = centre.moved(gradient / sigma, rate)
    centre.store(toolbox.memory, side)
    drawn = _mirrored_samples(toolbox, len(population), centre.genes, sigma, scale)
    return members_around(toolbox, centre.genes * scale, drawn, side)


def _read_samples(
    toolbox: Toolbox, population: Population, centre: Array, scale: Array
) -> tuple[Array, Array]:
    """The mean of their steps weighted by rank, and the centre brought within their range."""
    rows = numbers_of(toolbox, population)
    ranks = _centred_ranks(population)[:, None]
    scale = np.broadcast_to(scale, centre.shape)

    def read(genes: slice) -> tuple[Array, Array]:
        samples = rows[:, genes] / scale[genes]
        # Repair has kept the samples legal. The centre would be lost if it left them behind.
        among_the_samples = centre[genes].clip(samples.min(axis=0), samples.max(axis=0))
        samples -= centre[genes]
        samples *= ranks
        return samples.mean(axis=0), among_the_samples

    cuts = blocks(len(centre), max(LEAST_COLUMNS, CACHED_GENES // len(rows)))
    gradients, centres = zip(*parallel.on_this_machine(read, cuts))
    return np.concatenate(gradients), np.concatenate(centres)


def _mirrored_samples(
    toolbox: Toolbox, size: int, centre: Array, sigma: float, scale: Array
) -> Array:
    """The first half of the rows, and then their twins. One that is left over is the centre."""
    pairs = size // 2
    drawn = np.empty((size, len(centre)))
    forward = drawn[:pairs]
    backward = drawn[pairs : 2 * pairs]
    fill_with_normals(toolbox, forward)
    if size % 2 == 0 and keeps_centre(toolbox, size):
        forward[-1] = 0  # The centre is its own twin.

    def mirror(rows: slice) -> None:
        steps = sigma * forward[rows]
        np.multiply(centre + steps, scale, out=forward[rows])
        np.multiply(centre - steps, scale, out=backward[rows])

    list(parallel.on_this_machine(mirror, row_blocks(forward)))
    drawn[2 * pairs :] = centre * scale
    return drawn


def _centred_ranks(population: Population) -> Array:
    """From -1 to 1: the share that each is fitter than, less the share that is fitter."""
    values = [individual.fitness.wvalues for individual in population]
    _, level, counts = np.unique(values, axis=0, return_inverse=True, return_counts=True)
    below = counts.cumsum() - counts
    above = len(population) - counts.cumsum()
    return (below - above)[level] / len(population)


MIRRORED_ES = Breeding(
    mirrored_es,
    name="mirrored-es",
    title="a mirrored evolution strategy",
    about="Samples come in opposite pairs around a centre, which moves toward the fitter ones.",
    is_algorithm=True,
    needs=(REAL_GENES,),
    settings={
        "sigma": Setting("sigma", 0.05, "The spread of mirrored samples.", real(1e-4, 1000)),
        "rate": Setting("learning_rate", 0.02, "The step of their centre.", real(1e-6, 1000)),
    },
    from_game=scales_of,
)
