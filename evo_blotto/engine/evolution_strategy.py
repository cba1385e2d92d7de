"""This evolution strategy draws mirrored samples, in any game whose genes are real numbers.

It follows Salimans, Ho, Chen, Sidor and Sutskever's "Evolution strategies as a scalable
alternative to reinforcement learning" (2017). Unlike CMA-ES it keeps its spread, so luck in the
matches can't make it shrink, and its work grows only in proportion to the genes.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evo_blotto import parallel
from evo_blotto.core.individual import Population, ranking, side_of, weighted
from evo_blotto.core.memory import State
from evo_blotto.core.pieces import REAL_GENES, Breeding
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.real_vectors import (
    LEAST_WITH_CENTRE,
    fill_with_normals,
    numbers_of,
    row_blocks,
    samples_around,
    scales_of,
)
from evo_blotto.numerics.arrays import CACHED_GENES, Array, blocks
from evo_blotto.settings import Setting, real

#: The decay rates of Adam's first and second moments.
BETA_1 = 0.9
BETA_2 = 0.99
#: NumPy is slow on narrower blocks of an array.
LEAST_COLUMNS = 128


@dataclass
class Centre(State):
    """It holds the search distribution's mean, and the state of Adam (Kingma and Ba, 2015)."""

    genes: Array
    gradient: Array
    square: Array
    steps: int

    def moved(self, gradient: Array, rate: float, weight_decay: float) -> "Centre":
        steps = self.steps + 1
        m = BETA_1 * self.gradient + (1 - BETA_1) * gradient
        v = BETA_2 * self.square + (1 - BETA_2) * gradient**2
        # Both moments start at 0, which this bias correction makes up for.
        m_hat = m / (1 - BETA_1**steps)
        v_hat = v / (1 - BETA_2**steps)
        decayed = self.genes * max(0, 1 - rate * weight_decay)
        return Centre(decayed + rate * m_hat / (np.sqrt(v_hat) + 1e-12), m, v, steps)


def mirrored_es(
    toolbox: Toolbox,
    population: Population,
    sigma: float = 0.05,
    rate: float = 0.02,
    scales: Sequence[float | list[float]] = (1, 1),
    weight_decay: float = 0,
) -> Population:
    """Move the centre toward the fitter samples, and draw new ones in opposite pairs.

    It starts at the first champion, and measures each side's genes in its `scales`.
    """
    side = side_of(population)
    scale = np.array(scales[side])
    centre = Centre.load(toolbox.memory, side)
    if centre is None:
        start = numbers_of(population)[ranking(population)[0]] / scale
        centre = Centre(start, np.zeros(len(start)), np.zeros(len(start)), 0)
    else:
        gradient, centre.genes = _read_samples(population, centre.genes, scale)
        centre = centre.moved(gradient / sigma, rate, weight_decay)
    centre.store(toolbox.memory, side)
    drawn = _mirrored_samples(len(population), centre.genes, sigma, scale)
    return samples_around(toolbox, population, centre.genes * scale, drawn)


def _read_samples(population: Population, centre: Array, scale: Array) -> tuple[Array, Array]:
    """Return the mean of their steps weighted by rank, and the centre clipped to their range."""
    rows = numbers_of(population)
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


def _mirrored_samples(size: int, centre: Array, sigma: float, scale: Array) -> Array:
    """Draw antithetic pairs, with the twins in the second half. A row left over is the centre."""
    pairs = size // 2
    drawn = np.empty((size, len(centre)))
    forward = drawn[:pairs]
    backward = drawn[pairs : 2 * pairs]
    fill_with_normals(forward)
    if size % 2 == 0 and size >= LEAST_WITH_CENTRE:
        forward[-1] = 0  # The centre is its own twin.

    def mirror(rows: slice) -> None:
        steps = sigma * forward[rows]
        np.multiply(centre + steps, scale, out=forward[rows])
        np.multiply(centre - steps, scale, out=backward[rows])

    list(parallel.on_this_machine(mirror, row_blocks(forward)))
    drawn[2 * pairs :] = centre * scale
    return drawn


def _centred_ranks(population: Population) -> Array:
    """Return the share that each is fitter than, less the share that is fitter."""
    values = weighted(population)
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
        "weight_decay": Setting("weight_decay", 0, "Its pull toward 0 in each step.", real(0, 1)),
    },
    from_game=scales_of,
)
