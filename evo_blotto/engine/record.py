"""A generation's row in the logbook, and its champion."""

import math
from typing import Any, NamedTuple

import numpy as np
from deap.base import Toolbox

from evo_blotto.engine.arrays import Array
from evo_blotto.engine.game import Genome
from evo_blotto.engine.individuals import Population, fitness_of, fitnesses, genomes


class Champion(NamedTuple):
    id: int
    fitness: float
    strategy: Genome


def record(toolbox: Toolbox, population: Population) -> tuple[dict[str, Any], Champion]:
    weighted = fitnesses(population)
    best = population[weighted.index(max(weighted))]
    scores = weighted if best.fitness.weights == (1,) else list(map(fitness_of, population))
    row = {
        "best": fitness_of(best),
        "mean": round(math.fsum(scores) / len(scores), 9),
        "distinct": len(set(map(tuple, population))),
        "diversity": round(mean_distance(genomes(population)) / toolbox.game.span(best.side), 6),
    }
    return row, Champion(best.id, fitness_of(best), list(best))


def mean_distance(rows: Array) -> float:
    """The sum of gene differences, averaged over all pairs. Sorting each gene avoids visiting the pairs."""
    n = len(rows)
    above_less_below = np.arange(1 - n, n, 2.0)
    return float((np.sort(rows, axis=0).sum(axis=1) * above_less_below).sum() / max(1, n * (n - 1) // 2))
