"""How the engine holds a user's individual: as a value that can't change, in a genome of one gene.

Numbers of one type are a `Vector`, which is quick to make and to play. Anything else is `Encoded`.
Each individual is judged for itself, so a mutation may turn one kind into the other.
"""

import array
import json
import struct
from dataclasses import dataclass
from typing import Any

import numpy as np

from evo_blotto.numerics.arrays import Array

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
        """The array can't be written to."""
        return np.frombuffer(self.data, self.dtype).reshape(self.shape)

    def stored(self) -> Any:
        items = self.numbers().tolist()
        return {"items": items, "type": self.type} if self.type else items

    def __str__(self) -> str:
        return as_text(self.stored())


@dataclass(frozen=True, slots=True)
class Encoded:
    #: As `Codec` writes it.
    text: str

    def stored(self) -> Any:
        return json.loads(self.text)

    def __str__(self) -> str:
        return self.text


@dataclass(frozen=True, slots=True)
class Named:
    """Stands for a fixed opponent that is handed to `play` as it is, such as a function."""

    name: str

    def stored(self) -> Any:
        return self.name

    def __str__(self) -> str:
        return self.name


Frozen = Vector | Encoded | Named


def as_text(stored: Any) -> str:
    return json.dumps(stored, separators=(",", ":"))


def vector_of(items: Any) -> Vector | None:
    """The vector for a list or an array, or None if its items aren't numbers of one type."""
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
    """From the JSON in a run folder."""
    vector = vector_of(stored)
    if isinstance(stored, dict) and stored.keys() == {"items", "type"} and stored["items"]:
        vector = Vector.of(np.array(stored["items"], stored["type"]), stored["type"])
    return vector or Encoded(as_text(stored))


def genes_of(frozen: Frozen) -> Any:
    """The items or the tree's text, for whoever lacks the user's classes."""
    stored = frozen.stored()
    if isinstance(stored, dict):
        return stored.get("text", stored.get("items", stored))
    return stored


def stacked(genes: list[Any]) -> Array | None:
    """A new array with a row for each, or None unless they are vectors of one form."""
    if set(map(type, genes)) != {Vector} or len({each.form for each in genes}) > 1:
        return None
    data = bytearray().join([each.data for each in genes])
    return np.frombuffer(data, genes[0].dtype).reshape(len(genes), *genes[0].shape)


def for_the_checkpoint(genomes: Array) -> Array:
    """Genomes without objects, which would need pickle: rows of numbers, or else texts."""
    genes = genomes.ravel().tolist()
    rows = stacked(genes)
    if rows is None:
        return np.array(list(map(str, genes)), str).reshape(genomes.shape)
    # A field's name is the one place in an array for the vectors' type.
    saved = np.empty(len(rows), [(f"vector {genes[0].type}", rows.dtype, rows.shape[1:])])
    saved[f"vector {genes[0].type}"] = rows
    return saved.reshape(genomes.shape)


def from_the_checkpoint(saved: Array) -> Array:
    """The reverse. An array that holds no genomes comes back as it is."""
    genes: list[Frozen]
    if saved.dtype.names and saved.dtype.names[0].startswith("vector "):
        (field,) = saved.dtype.names
        genes = [Vector.of(row, field.removeprefix("vector ")) for row in saved.ravel()[field]]
    elif saved.dtype.kind == "U" and saved.shape[1:] == (1,):
        genes = [from_stored(json.loads(text)) for text in saved.ravel().tolist()]
    else:
        return saved
    return np.array(genes, object).reshape(saved.shape)
