"""The usual kind of population, a list of individuals: making one, and storing it as arrays."""

from functools import partial
from typing import Any

import numpy as np

from evo_blotto.core.individual import (
    UNBORN,
    Genome,
    Individual,
    Population,
    carry_history,
    clone,
    genomes,
)
from evo_blotto.core.memory import new_id
from evo_blotto.core.pieces import Piece, PopulationKind
from evo_blotto.core.toolbox import OperatorError, Toolbox
from evo_blotto.engine.record import record
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError


def random_individual(toolbox: Toolbox, side: int = 0) -> Individual:
    return Individual(toolbox.game.random_genome(side), side, new_id(toolbox.memory))


def random_population(toolbox: Toolbox, n: int, side: int = 0) -> Population:
    make = toolbox.operator("individual", side)
    return [make() for _ in range(n)]


def admit(toolbox: Toolbox, members: list[Genome], side: int, before: Population) -> Population:
    """Make a generation of what `population` or `breed` returned: legal, and each with its own id.

    A member of the generation `before` keeps its id once, and only if it is unchanged.
    """
    if before and len(members) != len(before):
        fault = f"must return {len(before):,} members, and returned {len(members):,}"
        raise OperatorError(toolbox, toolbox.alias_for("breed", side), fault)
    elders = {elder.id: elder for elder in before}
    weights = before[0].fitness.weights if before else _weights(members)
    repair = toolbox.operator("repair", side)
    population = []
    taken = set()
    for member in members:
        if not isinstance(member, Individual):
            individual = Individual(member, side)
            carry_history(member, individual)
        elif member.id not in elders and member.fitness.wvalues:  # It is from another run.
            individual = Individual(member, side)
        elif member.id == UNBORN:
            individual = member
        elif member.id in taken or elders.get(member.id, member) != member:
            individual = Individual(member, side, UNBORN, (member.id,))
            carry_history(member, individual)
        elif member.id in elders:
            individual = clone(member)  # The last generation must stay as it was.
            individual.age += 1
        else:
            individual = member

        if individual.id == UNBORN:
            individual.id = new_id(toolbox.memory)
        taken.add(individual.id)
        if individual != individual.repaired:
            repair(individual)
        individual.repaired = None
        individual.fitness.weights = weights
        population.append(individual)
    return population


def adopt(toolbox: Toolbox, genome: Any, side: int) -> Genome:
    """A legal genome for one that a user gives. A matrix is read row by row."""
    genes = np.ravel(genome)
    if genes.dtype.kind not in "iuf" or not np.isfinite(genes).all():
        raise ValueError("its genes must be finite numbers")
    individual = Individual(genes.tolist(), side)
    toolbox.operator("repair", side)(individual)
    return [np.asarray(gene).item() for gene in individual]


def _weights(members: list[Genome]) -> tuple[float, ...]:
    """The weights of the user's own individuals. Higher is better unless those say otherwise."""
    found = {tuple(member.fitness.weights) for member in members if hasattr(member, "fitness")}
    found.discard((1.0,))
    if len(found) > 1 or any(not weights or 0 in weights for weights in found):
        raise InputError(
            f"all need the same fitness weights, none of them 0, and one has {min(found)}"
        )
    return found.pop() if found else (1.0,)


def pack(population: Population) -> dict[str, Array]:
    """An evaluated population as arrays, for the checkpoint. A missing parent is -1."""
    most_parents = max(len(individual.parents) for individual in population)
    parents = np.full((len(population), most_parents), -1)
    for row, individual in zip(parents, population):
        row[: len(individual.parents)] = individual.parents
    fitness = np.array([individual.fitness.wvalues for individual in population])
    weights = np.array(population[0].fitness.weights)
    has_one_objective = len(weights) == 1
    return {
        "genomes": genomes(population),
        "fitness": fitness[:, 0] if has_one_objective else fitness,
        "weight": weights[0] if has_one_objective else weights,
        "ids": np.array([individual.id for individual in population]),
        "lives": np.array([(individual.age, individual.matches) for individual in population]),
        "parents": parents,
    }


def unpack(arrays: dict[str, Array], side: int) -> Population:
    weights = tuple(np.atleast_1d(arrays.get("weight", 1.0)).tolist())
    columns = [arrays[name].tolist() for name in ("genomes", "ids", "parents", "fitness", "lives")]
    population = []
    for genome, id, parents, fitness, life in zip(*columns, strict=True):
        known_parents = tuple(parent for parent in parents if parent >= 0)
        individual = Individual(genome, side, id, known_parents)
        individual.fitness.weights = weights
        individual.fitness.wvalues = tuple(fitness) if len(weights) > 1 else (fitness,)
        individual.age, individual.matches = life
        population.append(individual)
    return population


INDIVIDUALS = PopulationKind(
    "a list of individuals",
    {
        "individual": Piece(random_individual, takes_toolbox=True),
        "enemy_individual": Piece(partial(random_individual, side=1), takes_toolbox=True),
        "population": Piece(random_population, takes_toolbox=True),
        "enemy_population": Piece(partial(random_population, side=1), takes_toolbox=True),
        "clone": Piece(clone),
        "admit": Piece(admit, takes_toolbox=True),
        "adopt": Piece(adopt, takes_toolbox=True),
        "record": Piece(record, takes_toolbox=True),
        "pack": Piece(pack),
        "unpack": Piece(unpack),
    },
)
