"""In deterministic crowding (Mahfoud, 1992), a child can only replace a parent that is like it.

Nobody competes with the whole population, so several different good answers stay alive.
"""

import random
from dataclasses import dataclass
from typing import Any

import numpy as np

from evo_blotto.core.individual import Pedigree, Population, encoding_of, enrol, genomes, side_of
from evo_blotto.core.memory import State, new_id
from evo_blotto.core.pieces import Breeding
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.variation import CROSSOVER_RATE, MUTATION_RATE, offspring
from evo_blotto.numerics.arrays import Array


@dataclass
class Retired(State):
    """It holds the places that an evaluation has freed in a population, and a genome for each."""

    places: Array
    successors: Array


def crowding(
    toolbox: Toolbox, population: Population, crossover_rate: float = 0.2, mutation_rate: float = 1
) -> Population:
    """A population is parents, and then their children in the same order.

    So both are scored against the same opponents. Of each parent and child the fitter goes on,
    and has a child in its turn.
    """
    side = side_of(population)
    count = len(population) // 2
    survivors = list(population[:-count])
    children = _paired_by_distance(survivors, list(population[-count:]))
    for place, child in enumerate(children):
        if child.fitness.wvalues >= survivors[place].fitness.wvalues:
            survivors[place] = child

    retired = Retired.load(toolbox.memory, side)
    if retired:
        encoding = encoding_of(population)
        for place, genome in zip(retired.places.tolist(), retired.successors.tolist()):
            successor = encoding.individual(genome, like=population[0])
            pedigree = Pedigree(side, encoding, new_id(toolbox.memory))
            survivors[place % len(survivors)] = enrol(successor, pedigree)

    random.shuffle(survivors)  # Neighbours mate.
    return survivors + offspring(toolbox, survivors[:count], crossover_rate, mutation_rate)


def _paired_by_distance(parents: Population, children: list[Any]) -> list[Any]:
    """Two siblings change places where each is more like the other's parent."""
    if not encoding_of(children).is_flat:  # A user's own genome has no distance.
        return children
    for place in range(0, len(children) - 1, 2):
        if len(children[place].pedigree.parents) > 1:
            couple = genomes(parents[place : place + 2])
            siblings = genomes(children[place : place + 2])
            if np.abs(siblings[::-1] - couple).sum() < np.abs(siblings - couple).sum():
                children[place], children[place + 1] = children[place + 1], children[place]
    return children


CROWDING = Breeding(
    crowding,
    name="crowding",
    title="deterministic crowding",
    about="Half are parents and half their children. A child that is no worse replaces its parent.",
    settings={"crossover_rate": CROSSOVER_RATE, "mutation_rate": MUTATION_RATE},
    uses=("mate", "mutate"),
    suggests={"crossover_rate": 0.2, "mutation_rate": 1},
)
