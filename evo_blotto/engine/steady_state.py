"""Steady-state breeding: small tournaments, in each of which a child replaces the worst."""

import random

import numpy as np
from deap.base import Toolbox

from evo_blotto.engine.breeding import offspring, select
from evo_blotto.engine.individuals import Population

GROUP = 4
#: One tournament for every this many individuals.
SPACING = 5


def draw_groups(toolbox: Toolbox, population: Population) -> list[list[int]]:
    """Disjoint tournaments, for an evaluator to fight and `steady_state` to breed from.

    Those who have never fought come first, in extra tournaments if need be, so that all have a fitness.
    """
    size, (count, members) = len(population), _shape(population)
    order = sorted(random.sample(range(size), size), key=lambda i: population[i].matches > 0)
    chosen = random.sample(order[: count * members], count * members)
    unfought = sum(not individual.matches for individual in population)
    chosen += [order[i % size] for i in range(len(chosen), -(-unfought // members) * members)]
    groups = np.reshape(chosen, (-1, members))
    toolbox.memory[f"groups{population[0].side}"] = groups[:count]
    return groups.tolist()


def steady_state(
    toolbox: Toolbox, population: Population, crossover_rate: float = 1, mutation_rate: float = 1
) -> Population:
    """`select` picks a parent from each tournament. Where the evaluator held none, they are drawn here."""
    groups = toolbox.memory.pop(f"groups{population[0].side}", None)
    if groups is None:
        count, members = _shape(population)
        groups = np.reshape(random.sample(range(len(population)), count * members), (count, members))
    parents = [select(toolbox, [population[i] for i in group], 1)[0] for group in groups.tolist()]
    survivors = list(population)
    for group, child in zip(groups.tolist(), offspring(toolbox, parents, crossover_rate, mutation_rate)):
        survivors[min(reversed(group), key=lambda i: population[i].fitness.wvalues)] = child
    return survivors


def _shape(population: Population) -> tuple[int, int]:
    return max(1, len(population) // SPACING), min(GROUP, len(population))
