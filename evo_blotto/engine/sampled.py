"""Evaluation against a sample of opponents, whose cost grows only with the population's size."""

import math

import numpy as np

from evo_blotto.core.individual import Population, assign, genomes
from evo_blotto.core.pieces import Evaluation
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.matches import in_pairs
from evo_blotto.settings import Setting, whole


def sampled(toolbox: Toolbox, *populations: Population, sample: int = 10) -> None:
    """Everyone meets `sample` others, who are drawn anew in every generation.

    The players stand in a ring in random order, and each meets the next few. So all play equally
    often. Within one population every match serves both players, and an odd sample is rounded up.
    """
    size = len(populations[0])
    first = np.random.permutation(size)
    if len(populations) == 1:
        second = first
        steps = range(1, min(math.ceil(sample / 2), size - 1) + 1)
    else:
        second = np.random.permutation(size)
        steps = range(min(sample, size))
    opponents = [np.roll(second, -step) for step in steps]
    pairs = np.array([first.repeat(len(steps)), np.column_stack(opponents).ravel()])

    groups = [genomes(population) for population in populations]
    earned = in_pairs(toolbox, groups[0], groups[-1], pairs)
    totals = np.zeros((len(populations), size, *earned.shape[2:]))
    np.add.at(totals[0], pairs[0], earned[:, 0])
    np.add.at(totals[-1], pairs[1], earned[:, 1])
    for population, points in zip(populations, totals):
        assign(population, points)


SAMPLED = Evaluation(
    sampled,
    name="sampled",
    title="sampled evaluation",
    about="Everyone meets a few opponents drawn at random, and fitness is the sum of the points.",
    settings={"sample": Setting("sample", 10, "The opponents that each meets.", whole(1, 1000))},
    is_linear=True,
)
