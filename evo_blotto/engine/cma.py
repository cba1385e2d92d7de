"""DEAP's CMA-ES serves as a breeding scheme for any game whose genes are real numbers."""

import dataclasses
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np
from deap import cma
from threadpoolctl import ThreadpoolController

from evo_blotto.core.game import Game
from evo_blotto.core.individual import Individual, Population, side_of
from evo_blotto.core.memory import State
from evo_blotto.core.pieces import REAL_GENES, Breeding
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.real_vectors import numbers_of, ranked_samples, samples_around, scales_of
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError, Setting, real

#: The least and most spread in any direction. Repair rounds and clips samples, which can make the
#: distribution collapse or blow up.
SPREAD = (1e-4, 1e3)
#: Each generation decomposes a matrix of this size.
MOST_CMA_GENES = 2000


@dataclass
class Distribution(State):
    """It holds what a `cma.Strategy` learns, under its names, as arrays for the checkpoint."""

    prefix = "cma."
    centroid: Array
    sigma: float
    C: Array
    pc: Array
    ps: Array
    update_count: int

    @classmethod
    def of(cls, strategy: cma.Strategy) -> Self:
        return cls(*(getattr(strategy, each.name) for each in dataclasses.fields(cls)))

    def strategy(self, size: int) -> cma.Strategy:
        strategy = cma.Strategy(self.centroid, self.sigma, cmatrix=self.C, lambda_=size)
        strategy.pc = self.pc
        strategy.ps = self.ps
        strategy.update_count = self.update_count
        return strategy


def cma_es(
    toolbox: Toolbox,
    population: Population,
    sigma: float = 0.3,
    scales: Sequence[float | list[float]] = (1, 1),
) -> Population:
    """Fit a normal distribution to the better half of the population, and sample it anew.

    This is Hansen and Ostermeier's "Completely derandomized self-adaptation in evolution
    strategies" (2001). It starts around the first champion, with the step `sigma`, and measures
    each side's genes in its `scales`. It uses only the ranks within a generation, so relative
    fitness suits it. Samples have no parents.
    """
    side = side_of(population)
    scale = np.array(scales[side])
    rows = numbers_of(population)[ranked_samples(toolbox, population)] / scale
    scaled = list(map(Individual, rows.tolist()))
    for rank, individual in enumerate(scaled):
        individual.fitness.wvalues = (-rank,)

    # One thread, since BLAS rounds differently on more, and gains nothing on matrices this small.
    with _blas().limit(limits=1):
        before = Distribution.load(toolbox.memory, side)
        if before is None:
            strategy = cma.Strategy(list(scaled[0]), sigma, lambda_=len(population))
        else:
            strategy = before.strategy(len(population))
            with np.errstate(invalid="ignore"):
                strategy.update(scaled)
            strategy = _within_spread(strategy)
        Distribution.of(strategy).store(toolbox.memory, side)
        drawn = np.array(strategy.generate(np.asarray))
    return samples_around(toolbox, population, strategy.centroid * scale, drawn * scale)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController()


def _within_spread(strategy: cma.Strategy) -> cma.Strategy:
    spreads = np.nan_to_num(strategy.sigma * strategy.diagD)
    kept = spreads.clip(*SPREAD)
    if np.array_equal(kept, spreads):
        return strategy
    covariance = strategy.B * (kept / kept.max()) ** 2 @ strategy.B.T
    return cma.Strategy(strategy.centroid, kept.max(), cmatrix=covariance, lambda_=strategy.lambda_)


def _check_genes(game: Game) -> None:
    genes = game.limits.genes
    if genes > MOST_CMA_GENES:
        raise InputError(
            f"CMA-ES takes at most {MOST_CMA_GENES:,} genes, not {genes:,}. "
            "sep-cma-es and mirrored-es take any number"
        )


CMA_ES = Breeding(
    cma_es,
    name="cma-es",
    title="CMA-ES",
    about="A normal distribution is fitted to the better half, and sampled anew.",
    is_algorithm=True,
    needs=(REAL_GENES,),
    settings={"sigma": Setting("sigma", 0.3, "The first step of CMA-ES.", real(1e-4, 1000))},
    from_game=scales_of,
    check=_check_genes,
)
