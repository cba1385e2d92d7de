"""GISMO's crossover and mutation, with DEAP's signatures."""

import random

import numpy as np

from evo_blotto.core.individual import Individual


def swap_half(first: Individual, second: Individual) -> tuple[Individual, Individual]:
    """Swap half of the weights.

    They are one stretch that starts anywhere and wraps round, so that most neurons stay whole.
    """
    half = len(first) // 2
    start = random.randrange(len(first))
    stop = start + half
    wrapped = max(0, stop - len(first))
    for part in (slice(start, stop), slice(0, wrapped)):
        first[part], second[part] = second[part], first[part]
    return first, second


def nudge_weights(
    individual: Individual, gene_rate: float = 0.1, step: float = 0.02
) -> tuple[Individual]:
    """Move each weight with that chance, one step up or down."""
    chosen = np.random.random(len(individual)) < gene_rate
    for gene in np.flatnonzero(chosen).tolist():
        individual[gene] += step if random.random() < 0.5 else -step
    return (individual,)
