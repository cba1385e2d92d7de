"""DEAP's CMA-ES as a breeding scheme, for any game whose genome is a vector of reals."""

from functools import cache
from typing import Any

import numpy as np
from deap import cma
from deap.base import Toolbox
from threadpoolctl import ThreadpoolController

from evo_blotto.engine.individuals import Individual, Population
from evo_blotto.engine.selection import fittest
from evo_blotto.settings import InputError

#: What a `cma.Strategy` learns. It is rebuilt from these each generation, so that the checkpoint holds no object.
STATE = ("centroid", "sigma", "C", "pc", "ps", "update_count")
#: The least and most spread in any direction. Repair rounds and clips samples, which can collapse or blow it up.
SPREAD = (1e-4, 1e3)
#: Each generation decomposes a matrix of this size.
MOST_GENES = 2000


def cma_es(toolbox: Toolbox, population: Population, sigma: float = 0.3) -> Population:
    """Fit a normal distribution to the better half, and sample anew. It starts around the first champion.

    It uses ranks within a generation only, so relative fitness suits it. Samples have no parents.
    """
    # One thread, since BLAS rounds differently on more, and only wastes them on matrices this small.
    with _blas().limit(limits=1):
        return _next_sample(toolbox.memory, population, sigma)


def check_genes(toolbox: Toolbox) -> None:
    """Refuse genomes that are too long for CMA-ES, before any of them plays."""
    if getattr(toolbox.breed, "func", None) is cma_es:
        genes = max(len(toolbox.game.random_genome(side)) for side in range(toolbox.game.sides))
        if genes > MOST_GENES:
            raise InputError(f"CMA-ES takes at most {MOST_GENES:,} genes, not {genes:,}")


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController()


def _next_sample(memory: dict[str, Any], population: Population, sigma: float) -> Population:
    side = population[0].side
    if f"cma.C{side}" in memory:
        centroid, sigma, covariance, *paths = (memory[f"cma.{name}{side}"] for name in STATE)
        strategy = cma.Strategy(centroid, sigma, cmatrix=covariance, lambda_=len(population))
        strategy.pc, strategy.ps, strategy.update_count = paths
        with np.errstate(invalid="ignore"):
            strategy.update(list(population))
        strategy = _reined_in(strategy)
    else:
        strategy = cma.Strategy(list(fittest(population, 1)[0]), sigma, lambda_=len(population))
    memory.update({f"cma.{name}{side}": getattr(strategy, name) for name in STATE})
    return strategy.generate(lambda genes: Individual(genes.tolist(), side))


def _reined_in(strategy: cma.Strategy) -> cma.Strategy:
    spreads = np.nan_to_num(strategy.sigma * strategy.diagD)
    if np.array_equal(kept := spreads.clip(*SPREAD), spreads):
        return strategy
    covariance = strategy.B * (kept / kept.max()) ** 2 @ strategy.B.T
    return cma.Strategy(strategy.centroid, kept.max(), cmatrix=covariance, lambda_=strategy.lambda_)
