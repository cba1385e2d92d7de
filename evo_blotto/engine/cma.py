"""DEAP's CMA-ES as a breeding scheme, for any game whose genome is a vector of reals."""

from functools import cache
from typing import Any

from deap import cma
from deap.base import Toolbox
from threadpoolctl import ThreadpoolController

from evo_blotto.engine.individuals import Individual, Population
from evo_blotto.engine.selection import fittest

#: What a `cma.Strategy` learns. It is rebuilt from these each generation, so that the checkpoint holds no object.
STATE = ("centroid", "sigma", "C", "pc", "ps", "update_count")


def cma_es(toolbox: Toolbox, population: Population, sigma: float = 0.3) -> Population:
    """Fit a normal distribution to the better half, and sample anew. It starts around the first champion.

    It uses ranks within a generation only, so relative fitness suits it. Samples have no parents.
    """
    # One thread, since BLAS rounds differently on more, and only wastes them on matrices this small.
    with _blas().limit(limits=1):
        return _next_sample(toolbox.memory, population, sigma)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController()


def _next_sample(memory: dict[str, Any], population: Population, sigma: float) -> Population:
    side = population[0].side
    if f"cma.C{side}" in memory:
        centroid, sigma, covariance, *paths = (memory[f"cma.{name}{side}"] for name in STATE)
        strategy = cma.Strategy(centroid, sigma, cmatrix=covariance, lambda_=len(population))
        strategy.pc, strategy.ps, strategy.update_count = paths
        strategy.update(list(population))
    else:
        strategy = cma.Strategy(list(fittest(population, 1)[0]), sigma, lambda_=len(population))
    memory.update({f"cma.{name}{side}": getattr(strategy, name) for name in STATE})
    return strategy.generate(lambda genes: Individual(genes.tolist(), side))
