"""A codec turns a user's individual into a frozen genome, and back.

A list of numbers is stored as that list, and a tree as its text. Anything else is an object with
its items and its attributes.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evo_blotto.core.individual import NOTES, NOTES_AND_SIDE, Genome, Population, enrol
from evo_blotto.core.storage import UNSTORABLE, Storage
from evo_blotto.games.own.frozen import FrozenEncoding, Named, Vector, from_stored, vector_of
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError


class Codec(FrozenEncoding):
    """This is the encoding of one side's individuals, which are like `example`."""

    def __init__(self, example: Any, psets: Sequence[Any]) -> None:
        self.kind: Any = type(example)
        self.fitness_kind = type(example.fitness)
        self.storage = Storage(psets)
        self.attributes = frozenset(vars(example).keys() - NOTES)
        self.notes = NOTES_AND_SIDE - self.attributes
        #: How many objectives the matches give, where `evaluate` adds further ones.
        self.objectives: int | None = None
        #: A repaired genome, whose shape and type an evolution strategy's samples get.
        self.example: Any = None

    def genome(self, individual: Any) -> Genome:
        if type(individual) is self.kind and vars(individual).keys() <= self.notes:
            genome = _as_a_vector(individual)
            if genome:
                return genome
        try:
            attributes = self.storage.attributes(individual, self.notes, self.attributes)
            stored = self.storage.stored(individual, attributes)
        except UNSTORABLE as error:
            raise unstorable(error) from None
        if type(individual) is self.kind:
            del stored["class"]
            if list(stored) in (["items"], ["text"]):
                (stored,) = stored.values()
        return [from_stored(stored)]

    def individual(self, genome: Genome, like: Any = None) -> Any:
        """Make a new individual of the user's class, with no fitness yet."""
        (frozen,) = genome
        if isinstance(frozen, Vector):
            individual = self._from_vector(frozen)
        else:
            stored = frozen.stored()
            if not isinstance(stored, dict):
                stored = {"text": stored} if isinstance(stored, str) else {"items": stored}
            try:
                individual = self.storage.built(stored, self.kind)
            except UNSTORABLE as error:
                raise unstorable(error) from None
        individual.fitness = self.fitness_kind()
        return individual

    def _from_vector(self, vector: Vector) -> Any:
        numbers = vector.numbers()
        if issubclass(self.kind, np.ndarray):
            return numbers.copy().view(self.kind)
        if not issubclass(self.kind, list):
            return self.storage.built({"items": numbers.tolist(), "type": vector.type}, self.kind)
        individual = self.kind.__new__(self.kind)
        list.extend(individual, list(numbers) if vector.type else numbers.tolist())
        return individual

    def converted(self, genes: Any, like: Any = None) -> Any:
        try:
            individual = genes if isinstance(genes, self.kind) else self.kind(genes)
        except UNSTORABLE as error:
            raise unstorable(error) from None
        if not hasattr(individual, "fitness"):
            individual.fitness = self.fitness_kind()
        return individual

    def as_stored(self, population: list[Any]) -> list[Any]:
        """A set is filled anew, so that a run that is resumed finds it in the same order."""
        if not self.storage.has_sets:
            return population
        members = []
        for member in population:
            twin = enrol(self.individual(self.genome(member)), member.pedigree)
            vars(twin).update({name: vars(member)[name] for name in vars(member).keys() & NOTES})
            members.append(twin)
        return members

    def arrays(self, genomes: Array) -> Array | None:
        rows = super().arrays(genomes)
        if rows is not None or Named in map(type, genomes[:, 0]):
            return rows
        try:  # They may be lists of lists, or hold both ints and floats.
            rows = np.array([np.array(self.individual(genome)) for genome in genomes.tolist()])
        except ValueError:  # Their parts are of unequal length.
            return None
        return rows if rows.dtype.kind in "biuf" and rows.ndim > 1 else None

    def as_genes(self, rows: Array) -> Array:
        return rows.astype(self.example.dtype, copy=False)

    def from_numbers(self, rows: Array) -> Array:
        shaped = rows.reshape(len(rows), *self.example.shape)
        return np.array([[Vector.of(row, self.example.type)] for row in shaped], object)

    def weights(self, individual: Any) -> tuple[float, ...]:
        return super().weights(individual)[: self.objectives]

    def presented(self, genome: Genome) -> Any:
        return genome[0].name if type(genome[0]) is Named else self.individual(genome)

    def presented_population(self, population: Population) -> list[Any]:
        return list(population)


def _as_a_vector(individual: Any) -> Genome | None:
    """A member's list is frozen once, since comparing it with a copy is far quicker."""
    pedigree = vars(individual).get("pedigree") if isinstance(individual, list) else None
    if pedigree and pedigree.frozen and pedigree.frozen[0] == individual:
        return pedigree.frozen[1].copy()
    vector = vector_of(individual)
    if pedigree and vector:
        pedigree.frozen = individual.copy(), [vector]
    return [vector] if vector else None


def unstorable(error: Exception) -> InputError:
    return InputError(
        f"this genome can't be stored without pickle: {error}. It may hold numbers, text, "
        "lists, tuples, sets, dicts, arrays, program trees and objects made of those"
    )
