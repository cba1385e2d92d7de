"""A generation's row in the logbook, and its champion."""

import math
from collections import Counter
from typing import Any

import numpy as np

from evo_blotto import parallel
from evo_blotto.core.individual import Population, Sample, as_list, genomes
from evo_blotto.core.run_log import Champion, Row
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.real_vectors import centre_place
from evo_blotto.numerics.arrays import CACHED_GENES, Array, blocks


def record(toolbox: Toolbox, population: Population) -> tuple[Row, Champion]:
    row, champion = fitness_record(population, place=centre_place(toolbox, population[0].side))
    row["diversity"] = diversity(genomes(population), toolbox.game.span(population[0].side))
    return row, champion


def fitness_record(
    population: Population, weights: tuple[float, ...] = (), place: int | None = None
) -> tuple[Row, Champion]:
    """Of several objectives, the first decides on the champion, and the next among equals.

    The figures are without their `weights`, which are the members' own unless given.
    With `place`, the member there is the champion.
    """
    weighted = [individual.fitness.wvalues for individual in population]
    if place is None:
        place = weighted.index(max(weighted))
    best = population[place]
    row: Row = {}
    for objective, weight in enumerate(weights or best.fitness.weights):
        values = [each[objective] for each in weighted]
        if weight != 1:
            values = [value / weight + 0.0 for value in values]  # Adding 0 turns -0 into 0.
        if not objective:
            fitness = values[place]
        suffix = f"_{objective + 1}" if objective else ""
        row["best" + suffix] = max(values) if weight > 0 else min(values)
        row["mean" + suffix] = round(math.fsum(values) / len(values), 9)
    row["distinct"] = _distinct(population)
    return row, Champion(best.id, fitness, list(as_list(best)))


def _distinct(population: list[Any]) -> int:
    if not isinstance(population[0], Sample):
        return len(set(map(tuple, population)))
    # Samples nearly always differ in their first genes, which are far quicker to compare.
    starts = [member.genes[:16].tobytes() for member in population]
    counts = Counter(starts)
    alike = [member for member, start in zip(population, starts) if counts[start] > 1]
    return len(population) - len(alike) + len({member.genes.tobytes() for member in alike})


def diversity(rows: Array, span: float) -> float:
    """The sum of gene differences, averaged over all pairs, as a share of `span`.

    Sorting each gene avoids visiting the pairs: a value is added once for each value below it, and
    subtracted once for each above.
    """
    size = len(rows)
    below_less_above = np.arange(1 - size, size, 2.0)

    def total(genes: slice) -> float:
        by_gene = rows[:, genes].T.astype(float, order="C")
        by_gene.sort(axis=1)
        return float((by_gene.sum(axis=0) * below_less_above).sum())

    parts = parallel.on_this_machine(total, blocks(rows.shape[1], max(1, CACHED_GENES // size)))
    return round(sum(parts) / max(1, math.comb(size, 2)) / span, 6)
