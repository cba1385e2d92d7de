"""CMA-ES breeds real genes: DEAP's with full covariances, and sep-CMA-ES with variances alone."""

import dataclasses
import math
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
from evo_blotto.engine.real_vectors import (
    fill_with_normals,
    numbers_of,
    ranked_samples,
    samples_around,
    scales_of,
)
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


@dataclass
class Separable(State):
    """The distribution is N(m, sigma² C) with a diagonal C, and has two evolution paths.

    The checkpoint calls m `centre`, C `variances`, p_sigma `sigma_path` and p_c `gene_path`.
    """

    centre: Array
    sigma: float
    variances: Array
    sigma_path: Array
    gene_path: Array

    def fitted(self, x: Array) -> "Separable":
        """Return the next distribution, given the mu best samples with the fittest first."""
        m, sigma, C, p_sigma, p_c = vars(self).values()
        mu, n = x.shape

        w = math.log(mu + 0.5) - np.log(np.arange(1, mu + 1))
        w = (w / w.sum())[:, None]
        mu_eff = 1 / float((w**2).sum())
        c_sigma = (mu_eff + 2) / (n + mu_eff + 5)
        d_sigma = 1 + 2 * max(0, math.sqrt((mu_eff - 1) / (n + 1)) - 1) + c_sigma
        c_c = (4 + mu_eff / n) / (n + 4 + 2 * mu_eff / n)
        # A diagonal has fewer numbers to learn than a matrix, so its rates are (n + 2) / 3 times.
        c_1 = (n + 2) / 3 * 2 / ((n + 1.3) ** 2 + mu_eff)
        c_mu = 2 * (mu_eff - 2 + 1 / mu_eff) / ((n + 2) ** 2 + mu_eff)
        c_mu = min(1 - c_1, (n + 2) / 3 * c_mu)
        chi_n = math.sqrt(n) * (1 - 1 / (4 * n) + 1 / (21 * n**2))

        y = (x - m) / sigma
        y_w = (w * y).sum(axis=0)

        # Step-size control: steps that keep their direction make a long path, and sigma grows.
        z_w = y_w / np.sqrt(C)
        p_sigma = (1 - c_sigma) * p_sigma + math.sqrt(c_sigma * (2 - c_sigma) * mu_eff) * z_w
        relative_length = math.sqrt((p_sigma**2).sum()) / chi_n
        growth = math.exp(min(1, c_sigma / d_sigma * (relative_length - 1)))

        # Covariance adaptation: h_sigma stalls p_c while sigma is far too small.
        h_sigma = relative_length <= 1.4 + 2 / (n + 1)
        p_c = (1 - c_c) * p_c + math.sqrt(c_c * (2 - c_c) * mu_eff) * (h_sigma * y_w)
        C = (1 - c_1 - c_mu) * C + c_1 * p_c**2 + c_mu * (w * y**2).sum(axis=0)

        # Only sigma √C matters. With its largest entry as sigma, neither factor can drift away.
        spreads = (sigma * growth * np.sqrt(C)).clip(*SPREAD)
        widest = float(spreads.max())
        p_c *= sigma * growth / widest
        return Separable(m + sigma * y_w, widest, (spreads / widest) ** 2, p_sigma, p_c)


def separable_cma_es(
    toolbox: Toolbox,
    population: Population,
    sigma: float = 0.3,
    scales: Sequence[float | list[float]] = (1, 1),
) -> Population:
    """Fit a centre and each gene's spread to the better half of the population, and sample anew.

    It starts around the first champion, with the step `sigma`, and measures each side's genes in
    its `scales`. It follows Ros and Hansen's "A simple modification in CMA-ES achieving linear time
    and space complexity" (2008), with the rates of Hansen's "The CMA evolution strategy: a
    tutorial" (2016). DEAP has no such strategy.
    """
    side = side_of(population)
    scale = np.array(scales[side])
    ranked = ranked_samples(toolbox, population)
    before = Separable.load(toolbox.memory, side)
    if before is None:
        start = numbers_of(population)[ranked[0]] / scale
        genes = len(start)
        now = Separable(start, sigma, np.ones(genes), np.zeros(genes), np.zeros(genes))
    else:
        now = before.fitted(numbers_of(population)[ranked[: len(population) // 2]] / scale)
    now.store(toolbox.memory, side)

    drawn = np.empty((len(population), len(now.centre)))
    fill_with_normals(drawn)
    drawn *= now.sigma * np.sqrt(now.variances) * scale
    drawn += now.centre * scale
    return samples_around(toolbox, population, now.centre * scale, drawn)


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
