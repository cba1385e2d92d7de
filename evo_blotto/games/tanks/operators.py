"""GISMO's crossover and mutation, with DEAP's signatures."""

import random

import numpy as np

from evo_blotto.core.individual import Individual


def swap_half(first: Individual, second: Individual) -> tuple[Individual, Individual]:
    """Swap half of the weights: a stretch that starts anywhere and wraps round, so that most neurons stay whole."""
    half = len(first) // 2
    start = random.randrange(len(first))
    for part in (slice(start, start + half), slice(max(0, start + half - len(first)))):
        first[part], second[part] = second[part], first[part]
    return first, second


def nudge_weights(
    individual: Individual, gene_rate: float = 0.1, step: float = 0.02
) -> tuple[Individual]:
    """Move each weight with that chance, one step up or down."""
    for gene in np.flatnonzero(np.random.random(len(individual)) < gene_rate).tolist():
        individual[gene] += step if random.random() < 0.5 else -step
    return (individual,)
