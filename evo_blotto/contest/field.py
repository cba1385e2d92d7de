"""A contest's field: the legal entries of a file, and what was left out of it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from evo_blotto.games.blotto.records import whole_numbers
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError

#: An e-mail address, within any text, and also as in "ash (at) example.org".
ADDRESS = re.compile(
    r"\S\s?[@\uff20]\s?[\w-]+\.\w|\w[@\uff20]\w|[(\[{]at[)\]}]|\w at [\w-]+(\.| dot )[a-z]{2}",
    re.IGNORECASE,
)


class Entry(NamedTuple):
    #: The row's number as a spreadsheet shows it. Columns and JSON items also count from 1.
    row: int
    name: str
    troops: tuple[int | Fraction, ...]

    @property
    def allocation(self) -> list[float]:
        return as_numbers(self.troops)


def as_numbers(allocation: Sequence[int | Fraction]) -> list[float]:
    """For JSON and for people: whole numbers where they are whole, and else floats."""
    return [int(troops) if troops.denominator == 1 else float(troops) for troops in allocation]


class Skipped(NamedTuple):
    row: int
    #: The kind of fault, and after a colon any details.
    reason: str


class Absent(NamedTuple):
    """A row that was left out, and may be somebody's entry."""

    row: int
    name: str
    #: It quotes no cell of the file, so that all entrants may see it.
    reason: str


@dataclass(frozen=True)
class Field:
    entries: list[Entry]
    soldiers: int
    skipped: Sequence[Skipped] = ()
    #: How the file was read, for its user to check.
    note: str = ""
    headings: tuple[str, ...] = ()
    #: The columns, sheets and keys that were left out.
    left_out: Sequence[str] = ()
    #: What holds one entry in the file: a row, a column, a line or an item.
    row_word: str = "row"
    #: Where the names come from: "given" by the user, "found", or "private" for addresses and ids.
    naming: str = "found"
    #: For --names, each column that could hold the names for the public, unless that is clear.
    name_choices: Sequence[str] = ()
    #: Those of the skipped rows that the entrants are told of.
    absent: Sequence[Absent] = ()
    #: For each name that several entries have, those entries.
    repeated: Sequence[Sequence[Entry]] = ()

    @property
    def battles(self) -> int:
        return len(self.entries[0].troops)

    @cached_property
    def scaled(self) -> tuple[Array, int]:
        return whole_numbers([entry.troops for entry in self.entries])

    def public_name(self, entry: Entry | Absent) -> str:
        """For all entrants to see. It holds an address only if the user has named that column."""
        is_safe = self.naming == "found" and not ADDRESS.search(entry.name)
        if entry.name and (is_safe or self.naming == "given"):
            return entry.name
        return f"{self.row_word} {entry.row}"

    def typed(self) -> list[str]:
        """The entries as exact text, which is how a run folder keeps them."""
        return [" ".join(map(str, entry.troops)) for entry in self.entries]


def pooled(fields: Sequence[Field]) -> Field:
    """One field with the entries of several.

    Args:
        fields: Fields of the same game.
    """
    shapes = {f"{field.soldiers} soldiers over {field.battles} battles": None for field in fields}
    if len(shapes) > 1:
        raise InputError(f"the files are for different games: {', and '.join(shapes)}")
    orders = {tuple(map(str.lower, field.headings)) for field in fields}
    unordered = {frozenset(order) for order in orders}
    if len(unordered) < len(orders):
        raise InputError(
            "the files have the same battles in different orders. "
            "Give their headings in one order with --columns"
        )
    return Field([entry for field in fields for entry in field.entries], fields[0].soldiers)
