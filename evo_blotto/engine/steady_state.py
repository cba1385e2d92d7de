"""Steady-state breeding holds small tournaments, in each of which a child replaces the worst."""

import math
import random
from dataclasses import dataclass

import numpy as np

from evo_blotto.core.individual import Population, fittest, side_of
from evo_blotto.core.memory import State
from evo_blotto.core.pieces import Breeding, Piece
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.variation import CROSSOVER_RATE, MUTATION_RATE, offspring, select
from evo_blotto.numerics.arrays import Array

GROUP = 4
#: One tournament for every this many individuals.
SPACING = 5


@dataclass
class Tournaments(State):
    """It holds the tournaments that an evaluation has played, with a row of places for each."""

    prefix = ""
    groups: Array


def steady_state(
    toolbox: Toolbox, population: Population, crossover_rate: float = 1, mutation_rate: float = 1
) -> Population:
    """Each tournament's best is a parent, and a child takes the place of its worst.

    So most of the population lives on.
    Where the evaluation held no tournaments, they are drawn here.
    """
    side = side_of(population)
    held = Tournaments.load(toolbox.memory, side)
    Tournaments.forget(toolbox.memory, side)
    groups = held.groups.tolist() if held else _random_groups(population)

    parents = []
    for group in groups:
        parents += select(toolbox, [population[place] for place in group], 1)
    children = offspring(toolbox, parents, crossover_rate, mutation_rate)

    survivors = list(population)
    for group, child in zip(groups, children):
        worst = min(reversed(group), key=lambda place: population[place].fitness.wvalues)
        survivors[worst] = child
    return survivors


def draw_groups(toolbox: Toolbox, population: Population) -> list[list[int]]:
    """Draw disjoint tournaments, for an evaluation to fight and for `steady_state` to breed from.

    Those who have never fought come first, in extra tournaments if need be, so all get a fitness.
    """
    size = len(population)
    count, members = _shape(population)
    seats = count * members
    order = random.sample(range(size), size)
    order.sort(key=lambda place: population[place].pedigree.matches > 0)
    chosen = random.sample(order[:seats], seats)

    unfought = sum(not individual.pedigree.matches for individual in population)
    seats_needed = math.ceil(unfought / members) * members
    chosen += [order[seat % size] for seat in range(seats, seats_needed)]

    groups = np.reshape(chosen, (-1, members))
    Tournaments(groups[:count]).store(toolbox.memory, side_of(population))
    return groups.tolist()


def _random_groups(population: Population) -> list[list[int]]:
    count, members = _shape(population)
    places = random.sample(range(len(population)), count * members)
    return np.reshape(places, (count, members)).tolist()


def _shape(population: Population) -> tuple[int, int]:
    """Return the number of tournaments, and the members of each."""
    return max(1, len(population) // SPACING), min(GROUP, len(population))


STEADY_STATE = Breeding(
    steady_state,
    name="steady-state",
    title="steady-state breeding",
    about="In tournaments of four, a child of the best replaces the worst. The rest live on.",
    settings={"crossover_rate": CROSSOVER_RATE, "mutation_rate": MUTATION_RATE},
    uses=("mate", "mutate"),
    brings={"select": Piece(fittest)},
    # A child that is a mere copy would waste one of the few places.
    suggests={"crossover_rate": 1, "mutation_rate": 1},
)
