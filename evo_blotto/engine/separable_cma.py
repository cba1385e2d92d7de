"""CMA-ES with a spread for each gene and no covariances, so that it takes thousands of genes.

It follows Ros and Hansen's "A simple modification in CMA-ES achieving linear time and space
complexity" (2008), with the rates of Hansen's "The CMA evolution strategy: a tutorial" (2016).
DEAP has no such strategy.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evo_blotto.core.individual import Population
from evo_blotto.core.memory import State
from evo_blotto.core.pieces import REAL_GENES, Breeding
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.cma import CMA_ES, SPREAD
from evo_blotto.engine.real_vectors import (
    fill_with_normals,
    members_around,
    numbers_of,
    samples_of,
    scales_of,
)
from evo_blotto.engine.selection import fittest
from evo_blotto.numerics.arrays import Array


class Rates:
    """How fast each part learns, given the genes and the number of parents."""

    def __init__(self, genes: int, parents: int) -> None:
        weights = math.log(parents + 0.5) - np.log(np.arange(1, parents + 1))
        #: Each parent's share, the fittest first.
        self.weights = weights / weights.sum()
        #: As many parents with equal shares would average out as much noise.
        self.effective = effective = 1 / float((self.weights**2).sum())
        self.sigma_path = (effective + 2) / (genes + effective + 5)
        self.gene_path = (4 + effective / genes) / (genes + 4 + 2 * effective / genes)
        crowded = max(0, math.sqrt((effective - 1) / (genes + 1)) - 1)
        self.damping = 1 + 2 * crowded + self.sigma_path
        # A diagonal has fewer numbers to learn than a matrix, so it can learn this much faster.
        faster = (genes + 2) / 3
        self.from_path = faster * 2 / ((genes + 1.3) ** 2 + effective)
        of_a_matrix = 2 * (effective - 2 + 1 / effective) / ((genes + 2) ** 2 + effective)
        self.from_parents = min(1 - self.from_path, faster * of_a_matrix)

    def extended(self, path: Array, step: Array, rate: float) -> Array:
        """A fading sum of steps. If they are random, its variance stays that of a sample."""
        return (1 - rate) * path + math.sqrt(rate * (2 - rate) * self.effective) * step


@dataclass
class Separable(State):
    """A gene's spread is `sigma` times the root of its variance."""

    centre: Array
    sigma: float
    variances: Array
    sigma_path: Array
    gene_path: Array

    def fitted(self, parents: Array) -> "Separable":
        """The next distribution, given the better samples with the fittest first."""
        genes = len(self.centre)
        rates = Rates(genes, len(parents))
        weights = rates.weights[:, None]
        steps = (parents - self.centre) / self.sigma
        step = (weights * steps).sum(axis=0)

        # Steps that keep their direction make a long path, which calls for longer ones.
        in_spreads = step / np.sqrt(self.variances)
        sigma_path = rates.extended(self.sigma_path, in_spreads, rates.sigma_path)
        by_chance = math.sqrt(genes) * (1 - 1 / (4 * genes) + 1 / (21 * genes**2))
        length = math.sqrt((sigma_path**2).sum()) / by_chance
        growth = math.exp(min(1, rates.sigma_path / rates.damping * (length - 1)))

        # While sigma is far too small, it alone should grow.
        is_catching_up = length > 1.4 + 2 / (genes + 1)
        counted = np.zeros(genes) if is_catching_up else step
        gene_path = rates.extended(self.gene_path, counted, rates.gene_path)
        variances = (1 - rates.from_path - rates.from_parents) * self.variances
        variances += rates.from_path * gene_path**2
        variances += rates.from_parents * (weights * steps**2).sum(axis=0)

        spreads = (self.sigma * growth * np.sqrt(variances)).clip(*SPREAD)
        # Only the spreads matter. With the widest as sigma, neither factor can drift out of range.
        sigma = float(spreads.max())
        gene_path *= self.sigma * growth / sigma
        centre = self.centre + self.sigma * step
        return Separable(centre, sigma, (spreads / sigma) ** 2, sigma_path, gene_path)


def separable_cma_es(
    toolbox: Toolbox,
    population: Population,
    sigma: float = 0.3,
    scales: Sequence[float | list[float]] = (1, 1),
) -> Population:
    """Fit a centre and each gene's spread to the better half of the population, and sample anew.

    It starts around the first champion, with the step `sigma`, and measures each side's genes in
    its `scales`.
    """
    side = population[0].side
    scale = np.array(scales[side])
    before = Separable.load(toolbox.memory, side)
    if before is None:
        start = numbers_of(toolbox, fittest(population, 1))[0] / scale
        genes = len(start)
        now = Separable(start, sigma, np.ones(genes), np.zeros(genes), np.zeros(genes))
    else:
        parents = fittest(samples_of(toolbox, population), len(population) // 2)
        now = before.fitted(numbers_of(toolbox, parents) / scale)
    now.store(toolbox.memory, side)

    drawn = np.empty((len(population), len(now.centre)))
    fill_with_normals(toolbox, drawn)
    drawn *= now.sigma * np.sqrt(now.variances) * scale
    drawn += now.centre * scale
    return members_around(toolbox, now.centre * scale, drawn, side)


SEPARABLE_CMA_ES = Breeding(
    separable_cma_es,
    name="sep-cma-es",
    title="separable CMA-ES",
    about="CMA-ES with a spread for each gene and no covariances, for thousands of genes.",
    is_algorithm=True,
    needs=(REAL_GENES,),
    settings=CMA_ES.settings,
    from_game=scales_of,
)
