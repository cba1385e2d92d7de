"""Individuals and populations, and how they become arrays of genomes.

A population holds the user's own objects, as in DEAP. The engine gives each a `pedigree` for its
notes, and the number of its `side`, which a game's operators read.
"""

import copy
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from deap import base

from evo_blotto.core.results import Results, ResultsAttribute
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError
from evo_blotto.wording import counted

#: A flat list, which is a row of an array of genomes.
Genome = list[Any]
#: The members are of any class that has a DEAP fitness.
Population = Sequence[Any]
#: The id of a child that has not joined a population yet.
UNBORN = -1
#: These attributes are notes on an individual, and no part of its genome.
NOTES = {"fitness", "history_index", "pedigree"}
NOTES_AND_SIDE = {*NOTES, "side"}


class Encoding:
    """An encoding turns individuals into genomes and back. This one is for lists of numbers."""

    #: Whether a genome is the individual's numbers. If not, it is one value that stands for them.
    is_flat = True
    #: The names of the user's own attributes that are part of a genome.
    attributes: frozenset[str] = frozenset()

    def genome(self, individual: Any) -> Genome:
        return list(individual) if isinstance(individual, list) else individual.tolist()

    def genomes(self, population: Population) -> Array:
        if not isinstance(population[0], list):
            return np.array(list(map(self.genome, population)))
        # The genes are flattened first, since NumPy is slow to look inside a subclass of list.
        genes: Genome = []
        for individual in population:
            genes += individual
        return np.array(genes).reshape(len(population), -1)

    def numbers(self, genomes: Array) -> Array | None:
        """Return the genomes as rows of numbers, or None if they make none."""
        return genomes

    def as_genes(self, rows: Array) -> Array:
        """Return rows of floats in the precision that these individuals have."""
        return rows

    def from_numbers(self, rows: Array) -> Array:
        """Return the genomes for such rows."""
        return rows

    def as_stored(self, population: list[Any]) -> list[Any]:
        """Return a new population in just the form in which a run folder would give it back."""
        return population

    def individual(self, genome: Genome, like: Any = None) -> Any:
        """Make an individual of the same class as `like`, or else an `Individual`."""
        if like is None or type(like) is Individual:
            return Individual(genome)
        individual = copy.deepcopy(like)
        del individual.fitness.values
        set_genes(individual, genome)
        return individual

    def converted(self, genes: Any, like: Any = None) -> Any:
        """Make an individual of what an operator has returned in place of one."""
        return self.individual(list(genes), like)

    def weights(self, individual: Any) -> tuple[float, ...]:
        """Return what an evaluation's scores are multiplied by."""
        return individual.fitness.weights

    def presented(self, genome: Genome) -> Any:
        """Return a genome as the user knows it."""
        return genome

    def presented_population(self, population: Population) -> list[Any]:
        return list(population)

    def stored(self, genome: Genome) -> Any:
        """Return a genome as JSON can hold it."""
        return genome

    def from_stored(self, value: Any) -> Genome:
        return value

    def for_the_checkpoint(self, array: Any) -> Any:
        """Return an array of genomes in a form that needs no pickle, and anything else as it is."""
        return array

    def from_the_checkpoint(self, array: Array) -> Array:
        return array


FLAT = Encoding()


@dataclass(slots=True)
class Pedigree:
    """What the engine knows of an individual, beside its genes and its fitness."""

    side: int = 0
    encoding: Encoding = FLAT
    #: It is unique in a run.
    id: int = UNBORN
    parents: tuple[int, ...] = ()
    #: The generations that it has survived.
    age: int = 0
    #: The matches behind its fitness, where that is earned over a lifetime.
    matches: int = 0
    #: Its population's results and its row in those, where its evaluation has handed them on.
    place_in_results: tuple[Results, int] | None = None
    #: A child's genome as `repair` left it, so that it isn't repaired twice.
    repaired: Genome | None = None
    #: A copy of its numbers beside their frozen genome, which holds while they are the same.
    frozen: tuple[list[Any], Genome] | None = None

    @property
    def results(self) -> Array | None:
        if self.place_in_results is None:
            return None
        results, row = self.place_in_results
        return results.table[row]

    def __deepcopy__(self, memo: object) -> "Pedigree":
        """A clone shares it, which tells the engine whose clone that is."""
        return self


class Fitness(base.Fitness):
    """This is DEAP's fitness with the weights on the instance, so they need no class."""

    weights: tuple[float, ...] = (1.0,)
    wvalues: tuple[float, ...] = ()

    # DEAP's own constructor checks the weights, which costs more than a war does.
    __init__ = object.__init__

    def __deepcopy__(self, memo: object) -> "Fitness":
        return copy.copy(self)


class Individual(list[Any]):
    """A game's usual individual is a list of genes with a DEAP fitness.

    It is a plain class, and not one from `deap.creator`, so that it pickles as itself.
    """

    def __init__(self, genome: Iterable[Any] = (), side: int = 0) -> None:
        self.extend(genome)
        self.side = side
        self.pedigree = Pedigree(side)
        self.fitness = Fitness()

    @property
    def id(self) -> int:
        return self.pedigree.id

    @property
    def parents(self) -> tuple[int, ...]:
        return self.pedigree.parents

    @property
    def age(self) -> int:
        return self.pedigree.age


def set_genes(individual: Any, genes: Any) -> None:
    """Replace the genes of a list, a NumPy array or an `array.array` in place."""
    individual[:] = type(individual)(genes) if hasattr(individual, "typecode") else genes


def enrol(individual: Any, pedigree: Pedigree) -> Any:
    """Give an individual its pedigree, and its `side` unless it has one of the user's."""
    if "side" not in pedigree.encoding.attributes:
        individual.side = pedigree.side
    individual.pedigree = pedigree
    return individual


class Samples(Sequence[Any]):
    """A population of real genes that stays an array until someone asks for a member.

    This is the one fast path. For thousands of genes, making the individuals would take longer than
    their matches. The functions below read it without making them.
    """

    def __init__(self, rows: Array, like: Any) -> None:
        self.rows = rows
        #: An individual of their class and side.
        self.like = like
        self.pedigrees = [Pedigree(like.pedigree.side, like.pedigree.encoding) for _ in rows]
        self.wvalues: list[tuple[float, ...]] = [()] * len(rows)

    @cached_property
    def genomes(self) -> Array:
        return self.like.pedigree.encoding.from_numbers(self.rows)

    @cached_property
    def members(self) -> list[Any]:
        members = []
        for genome, pedigree, wvalues in zip(self.genomes.tolist(), self.pedigrees, self.wvalues):
            member = enrol(pedigree.encoding.individual(genome, self.like), pedigree)
            member.fitness.wvalues = wvalues
            members.append(member)
        return members

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, place: Any) -> Any:
        return self.members[place]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.members)

    def __add__(self, others: Population) -> list[Any]:
        return [*self, *others]

    def __radd__(self, others: Population) -> list[Any]:
        return [*others, *self]


def as_samples(population: Population) -> Samples | None:
    """Return the population if it is still only an array."""
    if type(population) is Samples and "members" not in vars(population):
        return population
    return None


def has_individuals(population: Any) -> bool:
    """A grid has none."""
    return isinstance(population, list | Samples)


def example_of(population: Population) -> Any:
    """Return an individual of the population's class and side."""
    return population.like if type(population) is Samples else population[0]


def encoding_of(population: Population) -> Encoding:
    pedigree = getattr(example_of(population), "pedigree", None)
    return pedigree.encoding if pedigree else FLAT


def side_of(population: Population) -> int:
    """Return the number of a population's side, counted from 0."""
    return example_of(population).pedigree.side


def pedigrees(population: Population) -> list[Pedigree]:
    samples = as_samples(population)
    return samples.pedigrees if samples else [member.pedigree for member in population]


def genomes(population: Population) -> Array:
    """Return an array with each individual's genome in a row."""
    samples = as_samples(population)
    return samples.genomes if samples else encoding_of(population).genomes(population)


def genome_at(population: Population, place: int) -> Genome:
    samples = as_samples(population)
    if samples:
        return samples.genomes[place].tolist()
    return encoding_of(population).genome(population[place])


def weighted(population: Population) -> list[tuple[float, ...]]:
    """Return each member's objectives times their weights, so that more is better."""
    samples = as_samples(population)
    return samples.wvalues if samples else [member.fitness.wvalues for member in population]


def fitnesses(population: Population) -> list[float]:
    """Return each member's first objective times its weight, so that more is better."""
    return [wvalues[0] for wvalues in weighted(population)]


def ranking(population: Population) -> list[int]:
    """Return the members' places, fittest first. Among equals the earlier leads."""
    return sorted(range(len(population)), key=weighted(population).__getitem__, reverse=True)


def fittest(individuals: Population, k: int) -> list[Any]:
    """Return the best k, best first. A champion therefore survives a tie."""
    return [individuals[place] for place in ranking(individuals)[:k]]


def fitness_of(individual: Any) -> float:
    """Return its first objective as it was earned, without the weight."""
    return unweighted(individual.fitness.wvalues[0], individual.fitness.weights[0])


def unweighted(wvalue: float, weight: float) -> float:
    return wvalue if weight == 1 else wvalue / weight + 0.0  # Adding 0 turns -0 into 0.


def assign(population: Population, scores: Array, results: Array | Results | None = None) -> None:
    """Set every individual's fitness.

    Args:
        population: The individuals.
        scores: A score for each, or a row for each where there are several objectives.
        results: A row for each of what it earned against each opponent. A selection then finds
            that as `individual.results`.
    """
    weights = encoding_of(population).weights(example_of(population))
    rows = scores.reshape(len(population), -1)
    if rows.shape[1] != len(weights):
        raise InputError(
            f"the fitness has {counted(len(weights), 'weight')}, and the game gives "
            f"{counted(rows.shape[1], 'objective')}. Register an evaluate that gives one for each"
        )
    if weights != (1,):
        rows = rows * weights
    wvalues = list(map(tuple, rows.tolist()))
    samples = as_samples(population)
    if samples:
        samples.wvalues = wvalues
    else:
        for individual, its_wvalues in zip(population, wvalues):
            individual.fitness.wvalues = its_wvalues
    if results is not None:
        hand_out(population, results if isinstance(results, Results) else Results(results))


def hand_out(population: Population, results: Results) -> None:
    """Let each member find its row as `results`. That is looked up only when it is asked for."""
    kind = type(example_of(population))
    if not hasattr(kind, "results"):
        kind.results = ResultsAttribute()
    for row, pedigree in enumerate(pedigrees(population)):
        pedigree.place_in_results = results, row
