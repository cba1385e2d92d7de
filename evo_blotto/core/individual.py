"""An individual, its fitness, and reading a whole population's genomes and fitnesses at once."""

import copy
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from deap import base

from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError
from evo_blotto.wording import counted

#: A flat list of numbers. An array of genomes has one in each row.
Genome = list[Any]
#: The id of a child that has not joined a population yet.
UNBORN = -1


class Fitness(base.Fitness):
    """DEAP's fitness. The weight is on the instance, so a user's weight needs no class."""

    weights: tuple[float, ...] = (1.0,)
    wvalues: tuple[float, ...] = ()

    # DEAP's own constructor checks the weights, which costs more than a war does.
    __init__ = object.__init__

    def __deepcopy__(self, memo: object) -> "Fitness":
        return copy.copy(self)


class Individual(list[Any]):
    """A genome with a DEAP fitness, an id that is unique in its run, and its parents' ids.

    It is a plain class, and not one from `deap.creator`, so that it pickles as itself.
    """

    #: Generations survived.
    age = 0
    #: The matches behind its fitness, where that is earned over a lifetime.
    matches = 0
    #: A child's genome as `repair` left it, so that it isn't repaired twice.
    repaired: Genome | None = None

    def __init__(
        self,
        genome: Iterable[Any] = (),
        side: int = 0,
        id: int = UNBORN,
        parents: tuple[int, ...] = (),
    ) -> None:
        self.extend(genome)
        self.side = side
        self.id = id
        self.parents = parents
        self.fitness = Fitness()


class Sample(Individual):
    """A legal member that an evolution strategy has drawn. Its genes are not in the list.

    For thousands of genes, making the list would take longer than the matches.
    """

    def __init__(self, genes: Array, side: int) -> None:
        super().__init__((), side)
        self.genes = genes
        self.repaired = []


Population = list[Individual]


def as_list(member: Individual) -> Individual:
    """The member itself, or for a `Sample` its twin with the genes in the list."""
    if not isinstance(member, Sample):
        return member
    twin = clone(member)
    twin[:] = member.genes.tolist()
    return twin


def clone(individual: Individual) -> Individual:
    twin = Individual(individual, individual.side, individual.id, individual.parents)
    twin.fitness.weights = individual.fitness.weights
    twin.fitness.wvalues = individual.fitness.wvalues
    twin.age = individual.age
    twin.matches = individual.matches
    carry_history(individual, twin)
    return twin


def carry_history(source: Any, target: Any) -> None:
    """DEAP's History knows a child's parents by this number, which a copy must keep."""
    if hasattr(source, "history_index"):
        target.history_index = source.history_index


def genomes(population: Population) -> Array:
    """An array with a genome in each row.

    Args:
        population: The individuals.
    """
    if isinstance(population[0], Sample):
        return np.array([member.genes for member in population])  # type: ignore[attr-defined]
    # Flattened first, since NumPy is slow to look inside a subclass of list.
    genes: Genome = []
    for individual in population:
        genes += individual
    are_numbers = not genes or isinstance(genes[0], int | float | np.generic)
    rows = np.array(genes) if are_numbers else np.fromiter(genes, object)
    return rows.reshape(len(population), -1)


def fitness_of(individual: Individual, objective: int = 0) -> float:
    """Its fitness as it was earned, without the weight."""
    weighted = individual.fitness.wvalues[objective]
    weight = individual.fitness.weights[objective]
    if weight == 1:
        return weighted
    return weighted / weight + 0.0  # Adding 0 turns -0 into 0.


def fitnesses(population: Population) -> list[float]:
    """Each fitness times its weight, so that more is better."""
    return [individual.fitness.wvalues[0] for individual in population]


def assign(population: Population, scores: Array) -> None:
    """Set every individual's fitness.

    Args:
        population: The individuals.
        scores: A score for each, or a row for each where there are several objectives.
    """
    weights = population[0].fitness.weights
    rows = scores.reshape(len(population), -1)
    if rows.shape[1] != len(weights):
        raise InputError(
            f"the fitness has {counted(len(weights), 'weight')}, and the game gives "
            f"{counted(rows.shape[1], 'objective')}. Register an evaluate that gives one for each"
        )
    if weights != (1,):
        rows = rows * weights
    for individual, values in zip(population, map(tuple, rows.tolist())):
        individual.fitness.wvalues = values


def refuse_minimising(populations: Sequence[Population], who: str) -> None:
    if any(population[0].fitness.weights[0] < 0 for population in populations):
        raise InputError(f"{who} seeks the highest payoff, so no weight may be negative")
