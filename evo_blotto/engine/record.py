"""A generation's row in the logbook, and its champion."""

import math

import numpy as np

from evo_blotto.core.individual import Population, fitness_of, genomes
from evo_blotto.core.run_log import Champion, Row
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.numerics.arrays import Array


def record(toolbox: Toolbox, population: Population) -> tuple[Row, Champion]:
    row, champion = fitness_record(population)
    diversity = mean_distance(genomes(population)) / toolbox.game.span(population[0].side)
    row["diversity"] = round(diversity, 6)
    return row, champion


def fitness_record(population: Population) -> tuple[Row, Champion]:
    """Of several objectives, the first decides on the champion, and the next among equals."""
    weighted = [individual.fitness.wvalues for individual in population]
    best = population[weighted.index(max(weighted))]
    row: Row = {}
    for objective, weight in enumerate(best.fitness.weights):
        values = [each[objective] for each in weighted]
        if weight != 1:
            values = [fitness_of(individual, objective) for individual in population]
        suffix = f"_{objective + 1}" if objective else ""
        row["best" + suffix] = max(values) if weight > 0 else min(values)
        row["mean" + suffix] = round(math.fsum(values) / len(values), 9)
    row["distinct"] = len(set(map(tuple, population)))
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
