"""A generation's row in the logbook, and its champion."""

import math

import numpy as np

from evo_blotto.core.individual import Population, fitness_of, fitnesses, genomes
from evo_blotto.core.run_log import Champion, Row
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.numerics.arrays import Array


def record(toolbox: Toolbox, population: Population) -> tuple[Row, Champion]:
    weighted = fitnesses(population)
    best = population[weighted.index(max(weighted))]
    scores = weighted if best.fitness.weights == (1,) else list(map(fitness_of, population))
    diversity = mean_distance(genomes(population)) / toolbox.game.span(best.side)
    row = {
        "best": fitness_of(best),
        "mean": round(math.fsum(scores) / len(scores), 9),
        "distinct": len(set(map(tuple, population))),
        "diversity": round(diversity, 6),
    }
    return row, Champion(best.id, fitness_of(best), list(best))


def mean_distance(rows: Array) -> float:
    """The sum of gene differences, averaged over all pairs.

    Sorting each gene avoids visiting the pairs: a value is added once for each value below it, and
    subtracted once for each above.
    """
    size = len(rows)
    below_less_above = np.arange(1 - size, size, 2.0)
    total = (np.sort(rows, axis=0).sum(axis=1) * below_less_above).sum()
    return float(total / max(1, math.comb(size, 2)))
