"""Sampled evaluation has a cost that grows only in proportion to the population's size."""

import math
from collections.abc import Sequence

import numpy as np

from evo_blotto.core.individual import Population, assign, genomes
from evo_blotto.core.pieces import Evaluation
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.matches import in_pairs
from evo_blotto.numerics.arrays import Array, Pairs
from evo_blotto.settings import Setting, whole

SAMPLE = Setting("sample", 10, "The opponents that each meets.", whole(1, 1000))


def sampled(toolbox: Toolbox, *populations: Population, sample: int = 10) -> None:
    """Everyone meets `sample` others, who are drawn anew in every generation.

    Within one population every match serves both players, and an odd sample is rounded up.
    """
    size = len(populations[0])
    pairs = ring_of_pairs(size, len(populations), sample)
    for population, points in zip(populations, points_in(toolbox, populations, pairs)):
        assign(population, points)


def points_in(toolbox: Toolbox, populations: Sequence[Population], pairs: Pairs) -> Array:
    """Return the sum of the points from those matches, by side and member."""
    size = len(populations[0])
    groups = [genomes(population) for population in populations]
    earned = in_pairs(toolbox, groups[0], groups[-1], pairs)
    totals = np.zeros((len(populations), size, *earned.shape[2:]))
    np.add.at(totals[0], pairs[0], earned[:, 0])
    np.add.at(totals[-1], pairs[1], earned[:, 1])
    return totals


def ring_of_pairs(size: int, sides: int, sample: int) -> Pairs:
    """The players stand in a ring in random order, and each meets the next few."""
    first = np.random.permutation(size)
    if sides == 1:
        second = first
        steps = range(1, min(math.ceil(sample / 2), size - 1) + 1)
    else:
        second = np.random.permutation(size)
        steps = range(min(sample, size))
    opponents = [np.roll(second, -step) for step in steps]
    return np.array([first.repeat(len(steps)), np.column_stack(opponents).ravel()])


SAMPLED = Evaluation(
    sampled,
    name="sampled",
    title="sampled evaluation",
    about="Everyone meets a few opponents drawn at random, and fitness is the sum of the points.",
    settings={"sample": SAMPLE},
    is_linear=True,
)
