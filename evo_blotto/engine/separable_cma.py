"""sep-CMA-ES has a variance for each gene and no covariances, so it takes thousands of genes.

It follows Ros and Hansen's "A simple modification in CMA-ES achieving linear time and space
complexity" (2008), with the rates of Hansen's "The CMA evolution strategy: a tutorial" (2016).
DEAP has no such strategy.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evo_blotto.core.individual import Population, side_of
from evo_blotto.core.memory import State
from evo_blotto.core.pieces import REAL_GENES, Breeding
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.cma import CMA_ES, SPREAD
from evo_blotto.engine.real_vectors import (
    fill_with_normals,
    numbers_of,
    ranked_samples,
    samples_around,
    scales_of,
)
from evo_blotto.numerics.arrays import Array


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
    its `scales`.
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
