"""The genome of a user's individual is one immutable value, which stands for all its genes.

A population holds the individuals themselves. They are frozen to be played, compared or saved.
Numbers of one type are a `Vector`, which is quick to make and to play. Anything else is `Encoded`.
"""

import array
import json
import struct
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from evo_blotto.core.individual import NOTES, NOTES_AND_SIDE, Encoding, Genome, Population, enrol
from evo_blotto.core.storage import UNSTORABLE, Storage
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError

#: The types that stand for Python's own numbers, and the struct code of each.
CODES = {int: "q", float: "d", bool: "?", np.int64: "q", np.float64: "d", np.bool_: "?"}


@dataclass(frozen=True, slots=True)
class Vector:
    data: bytes
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    #: NumPy's name for the type, or an array.array's code. It is "" for Python's own numbers.
    type: str = ""

    @classmethod
    def of(cls, numbers: Array, type: str = "") -> "Vector":
        return cls(numbers.tobytes(), numbers.dtype, numbers.shape, type)

    @property
    def form(self) -> tuple[Any, ...]:
        """Vectors of one form make the rows of an array."""
        return self.dtype, self.shape, self.type

    def numbers(self) -> Array:
        """Return them as an array, which can't be written to."""
        return np.frombuffer(self.data, self.dtype).reshape(self.shape)

    def stored(self) -> Any:
        items = self.numbers().tolist()
        return {"items": items, "type": self.type} if self.type else items

    def __str__(self) -> str:
        return as_text(self.stored())


@dataclass(frozen=True, slots=True)
class Encoded:
    #: This is JSON, as `Storage` writes it.
    text: str

    def stored(self) -> Any:
        return json.loads(self.text)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Named:
    """It stands for a fixed opponent that is handed to `play` as it is, such as a function."""

    name: str
    #: This tells apart two sides' opponents that have one name.
    side: int | None = None

    def stored(self) -> Any:
        return self.name

    def __str__(self) -> str:
        return self.name


Frozen = Vector | Encoded | Named


def as_text(stored: Any) -> str:
    return json.dumps(stored, separators=(",", ":"))


def vector_of(items: Any) -> Vector | None:
    """Return the vector for a list or an array, or None if its items aren't numbers of one type."""
    if isinstance(items, np.ndarray):
        is_numeric = items.dtype.kind in "biuf" and items.size and items.ndim
        return Vector.of(items, items.dtype.name) if is_numeric else None
    if isinstance(items, array.array):
        is_numeric = items.typecode not in "uw" and len(items)
        return Vector.of(np.array(items), items.typecode) if is_numeric else None
    if not isinstance(items, list):
        return None
    kinds = set(map(type, items))
    codes = {CODES.get(kind) for kind in kinds}
    if len(codes) == 1 and None not in codes:
        (code,) = codes
        try:
            return Vector(struct.pack(f"{len(items)}{code}", *items), np.dtype(code), (len(items),))
        except struct.error:  # A whole number has over 64 bits.
            return None
    if len(kinds) == 1 and issubclass(kinds.pop(), np.integer | np.floating):
        return vector_of(np.array(items))
    return None


def from_stored(stored: Any) -> Frozen:
    """Return the value for the JSON in a run folder."""
    vector = vector_of(stored)
    if isinstance(stored, dict) and stored.keys() == {"items", "type"} and stored["items"]:
        vector = Vector.of(np.array(stored["items"], stored["type"]), stored["type"])
    return vector or Encoded(as_text(stored))


def genes_of(frozen: Frozen) -> Any:
    """Return the items or the tree's text, for whoever lacks the user's classes."""
    stored = frozen.stored()
    if isinstance(stored, dict):
        return stored.get("text", stored.get("items", stored))
    return stored


def stacked(genes: list[Any]) -> Array | None:
    """Return a new array with a row for each, or None unless they are vectors of one form."""
    if set(map(type, genes)) != {Vector} or len({each.form for each in genes}) > 1:
        return None
    data = bytearray().join([each.data for each in genes])
    return np.frombuffer(data, genes[0].dtype).reshape(len(genes), *genes[0].shape)


class FrozenEncoding(Encoding):
    """This much works without the script, whose classes a `Codec` adds."""

    is_flat = False

    def genomes(self, population: Population) -> Array:
        return np.array(list(map(self.genome, population)), object)

    def numbers(self, genomes: Array) -> Array | None:
        rows = self.arrays(genomes)
        return None if rows is None else rows.reshape(len(rows), -1)

    def arrays(self, genomes: Array) -> Array | None:
        """Return a new array with each genome's numbers in their own shape, if they make one."""
        return stacked(genomes[:, 0].tolist())

    def weights(self, individual: Any) -> tuple[float, ...]:
        """The payoffs have the signs of the weights already."""
        return tuple(map(abs, individual.fitness.weights))

    def presented(self, genome: Genome) -> Any:
        return genes_of(genome[0])

    def presented_population(self, population: Population) -> list[Any]:
        return list(map(self.presented, population))

    def stored(self, genome: Genome) -> Any:
        return genome[0].stored()

    def from_stored(self, value: Any) -> Genome:
        return [from_stored(value)]

    def for_the_checkpoint(self, array: Any) -> Any:
        """Genomes become rows of numbers, or else texts."""
        if not isinstance(array, np.ndarray) or array.dtype != object:
            return array
        genes = array.ravel().tolist()
        rows = stacked(genes)
        if rows is None:
            return np.array(list(map(str, genes)), str).reshape(array.shape)
        # A field's name is the one place in an array for the vectors' type.
        saved = np.empty(len(rows), [(f"vector {genes[0].type}", rows.dtype, rows.shape[1:])])
        saved[f"vector {genes[0].type}"] = rows
        return saved.reshape(array.shape)

    def from_the_checkpoint(self, array: Array) -> Array:
        genes: list[Frozen]
        if array.dtype.names and array.dtype.names[0].startswith("vector "):
            (field,) = array.dtype.names
            genes = [Vector.of(row, field.removeprefix("vector ")) for row in array.ravel()[field]]
        elif array.dtype.kind == "U" and array.shape[1:] == (1,):
            genes = [from_stored(json.loads(text)) for text in array.ravel().tolist()]
        else:
            return array
        return np.array(genes, object).reshape(array.shape)


class Codec(FrozenEncoding):
    """This is the encoding of one side's individuals, which are like `example`.

    A list of numbers is stored as that list, and a tree as its text. Anything else is an object
    with its items and its attributes.
    """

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
