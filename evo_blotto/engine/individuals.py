"""Individuals and populations: making, copying, naming, and turning them into arrays."""

import copy
from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np
from deap import base

from evo_blotto.engine.arrays import Array
from evo_blotto.settings import InputError

#: The id of a child that has not joined a population yet.
UNBORN = -1


class Fitness(base.Fitness):
    """DEAP's fitness, with the weight on the instance, so that a user's own weight needs no class of its own."""

    weights: tuple[float, ...] = (1.0,)

    def __init__(self, values: tuple[float, ...] = ()) -> None:
        # With a weight of 1 there is nothing to multiply, and DEAP's checks cost more than a war.
        self.wvalues = values

    def __deepcopy__(self, memo: object) -> "Fitness":
        return copy.copy(self)


class Individual(list[Any]):
    """A genome with a DEAP fitness, an id that is unique in its run, and its parents' ids.

    A plain class, not one from `deap.creator`, so that it pickles as itself.
    """

    #: Generations survived.
    age = 0
    #: The matches behind its fitness, where that is earned over a lifetime.
    matches = 0
    #: A child's genome as `repair` left it, so that it isn't repaired twice.
    repaired: list[Any] | None = None

    def __init__(
        self, genome: Iterable[Any] = (), side: int = 0, id: int = UNBORN, parents: tuple[int, ...] = ()
    ) -> None:
        self[:] = genome
        self.side, self.id, self.parents = side, id, parents
        self.fitness = Fitness()


Population = list[Individual]


def clone(individual: Individual) -> Individual:
    twin = Individual(individual, individual.side, individual.id, individual.parents)
    twin.fitness.weights = individual.fitness.weights
    twin.fitness.wvalues, twin.age, twin.matches = individual.fitness.wvalues, individual.age, individual.matches
    return twin


def new_id(toolbox: base.Toolbox) -> int:
    born = int(toolbox.memory.get("born", 0))
    toolbox.memory["born"] = born + 1
    return born


def random_individual(toolbox: base.Toolbox, side: int = 0) -> Individual:
    return Individual(toolbox.game.random_genome(side), side, new_id(toolbox))


def random_population(toolbox: base.Toolbox, n: int, side: int = 0) -> Population:
    make = toolbox.enemy_individual if side else toolbox.individual
    return [make() for _ in range(n)]


def enlist(toolbox: base.Toolbox, members: list[list[Any]], side: int, before: Population) -> Population:
    """Make a generation of whatever `population` or `breed` returned: legal, and each with an id of its own.

    A member of the generation `before` keeps its id once, and only if it is unchanged.
    """
    population, elders, taken = [], {elder.id: elder for elder in before}, set()
    weights = before[0].fitness.weights if before else _weights(members)
    for member in members:
        individual = member if isinstance(member, Individual) else Individual(member, side)
        if individual.id not in elders and individual.fitness.wvalues:  # From another run.
            individual = Individual(individual, side)
        elif individual.id in taken or elders.get(individual.id, individual) != individual:
            individual = Individual(individual, side, UNBORN, (individual.id,))
        elif individual.id in elders:
            individual = clone(individual)  # The last generation must stay as it was, for the checkpoint.
            individual.age += 1
        if individual.id == UNBORN:
            individual.id = new_id(toolbox)
        taken.add(individual.id)
        if individual != individual.repaired:
            operator(toolbox, "repair", side)(individual)
        individual.repaired = None
        individual.fitness.weights = weights
        population.append(individual)
    return population


def _weights(members: list[list[Any]]) -> tuple[float, ...]:
    """The weights of the fitness that the user's own individuals have. Higher is better unless those say otherwise."""
    found = {tuple(member.fitness.weights) for member in members if hasattr(member, "fitness")} - {(1.0,)}
    if len(found) > 1 or any(len(weights) != 1 or not weights[0] for weights in found):
        raise InputError(f"a fitness needs one weight that is not 0, such as (-1.0,), and has {min(found)}")
    return found.pop() if found else (1.0,)


def alias_for(toolbox: base.Toolbox, alias: str, side: int) -> str:
    """The second side uses an operator registered as enemy_ALIAS, where there is one."""
    return "enemy_" + alias if side and hasattr(toolbox, "enemy_" + alias) else alias


def operator(toolbox: base.Toolbox, alias: str, side: int) -> Any:
    return getattr(toolbox, alias_for(toolbox, alias, side))


def genomes(population: Population) -> Array:
    # Flattened first, since NumPy is slow to look inside a subclass of list.
    return np.array(list(chain.from_iterable(population))).reshape(len(population), -1)


def fitness_of(individual: Individual) -> float:
    """Its fitness as it was earned, without the weight."""
    weighted, weight = individual.fitness.wvalues[0], individual.fitness.weights[0]
    return weighted if weight == 1 else weighted / weight + 0.0


def fitnesses(population: Population) -> list[float]:
    """Each fitness times its weight, so that more is better."""
    return [individual.fitness.wvalues[0] for individual in population]


def assign(population: Population, scores: Array) -> None:
    weight = population[0].fitness.weights[0]
    for individual, score in zip(population, scores.tolist(), strict=True):
        individual.fitness.wvalues = (score if weight == 1 else score * weight,)


def pack(population: Population) -> dict[str, Array]:
    """An evaluated population as arrays, for the checkpoint. A missing parent is -1."""
    most = max(len(individual.parents) for individual in population)
    return {
        "genomes": genomes(population),
        "fitness": np.array(fitnesses(population)),
        "weight": np.array(population[0].fitness.weights[0]),
        "ids": np.array([individual.id for individual in population]),
        "lives": np.array([(individual.age, individual.matches) for individual in population]),
        "parents": np.array([(*each.parents, *[-1] * (most - len(each.parents))) for each in population], int),
    }


def unpack(arrays: dict[str, Array], side: int) -> Population:
    rows = zip(*(arrays[name].tolist() for name in ("genomes", "ids", "parents")), strict=True)
    population = [Individual(genome, side, id, tuple(p for p in parents if p >= 0)) for genome, id, parents in rows]
    assign(population, arrays["fitness"])
    for individual in population:
        individual.fitness.weights = (float(arrays.get("weight", 1)),)
    for individual, life in zip(population, arrays["lives"].tolist(), strict=True):
        individual.age, individual.matches = life
    return population
