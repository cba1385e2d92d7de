"""A table has rows of text from any kind of file, and the names of their places for the user."""

import re
from dataclasses import dataclass, field
from itertools import zip_longest

from evo_blotto.contest.field import letter, row_name
from evo_blotto.contest.reading.cells import count_numbers, lists_in
from evo_blotto.settings import InputError

Rows = list[list[str]]

#: A table is judged on about this many rows, spread over it.
SAMPLE = 400
#: A row that is left out for this reason stops the reading.
UNCLEAR = "unclear"


def cell_at(row: list[str], column: int) -> str:
    return row[column] if column < len(row) else ""


def joined(row: list[str], columns: list[int]) -> str:
    return " ".join([cell_at(row, column) for column in columns]).strip()


def could_be_entry(row: list[str]) -> bool:
    return count_numbers(row) > 1 or any(map(lists_in, row))


def sampled(rows: Rows) -> Rows:
    filled = [row for row in rows if any(row)]
    return filled[:: len(filled) // SAMPLE + 1]


@dataclass(frozen=True, eq=False)
class Table:
    """It holds a file's cells, with an entry to a row."""

    rows: Rows
    #: What the user calls one of these rows, and the number of the first.
    row_word: str = "row"
    first: int = 1
    #: What the user calls each column, where that is not a letter.
    column_names: list[str] = field(default_factory=list)
    #: Whether rows and columns have been swapped.
    turned: bool = False
    #: The columns that hold the items of a list, and the file's column that the list is in.
    listed: range = range(0)
    list_column: int = -1
    #: Whether nothing marks the list's ends, so that it may have run into a rank or a score.
    is_loose: bool = False
    #: By index, the rows that can't be used, and why.
    faults: dict[int, str] = field(default_factory=dict)
    #: Whether the first row is known to hold headings, even if those are numbers.
    starts_with_headings: bool = False

    @property
    def is_one_value(self) -> bool:
        return bool(self.listed) and not self.is_loose

    def place(self, column: int) -> str:
        if column in self.listed:
            return f"number {column - self.listed.start + 1} of the list"
        if column < len(self.column_names):
            return self.column_names[column]
        return f"row {column + 1}" if self.turned else f"column {letter(column)}"

    def where(self, index: int) -> str:
        return f"{self.row_word} {row_name(self.row_word, self.first + index)}"

    def turn(self) -> "Table":
        """Return the same cells with an entry to each of the file's columns."""
        rows = [list(column) for column in zip_longest(*self.rows, fillvalue="")]
        if self.row_word == "row" and not self.listed:
            return Table(rows, "column", turned=True)
        names = [self.where(index) for index in range(len(self.rows))]
        return Table(rows, "position", 1 - self.listed.start, names, turned=True)


def columns_named(
    option: str, text: str, headings: list[str], width: int, unlikely: list[int]
) -> list[int]:
    """Return the columns in a list of headings, or of letters and numbers from 1, with any ranges.

    Where it can be read in both ways, a reading with an `unlikely` column doesn't count.
    """
    by_heading = {heading.lower(): column for column, heading in enumerate(headings) if heading}
    by_place = {str(column + 1): column for column in range(width)}
    by_place |= {letter(column).lower(): column for column in range(width)}
    whole = text.strip().lower()
    items = [whole] if whole in by_heading else [item.strip() for item in whole.split(",")]
    found = [each for each in (_columns(items, by_heading), _columns(items, by_place)) if each]
    found = [columns for columns in found if set(columns).isdisjoint(unlikely)] or found
    found = found or [_columns(items, by_place | by_heading)]
    if not found[0] or len(set(found[0])) < len(found[0]):
        known = f"A-{letter(width - 1)}, 1-{width} or its headings"
        raise InputError(f"{option} {text} must name its columns once each, as {known}")
    if found[0] != found[-1]:
        first, second = (",".join(str(column + 1) for column in each) for each in found)
        raise InputError(
            f"for the headings give {option} {first}, and for the places {option} {second}"
        )
    return found[0]


def _columns(items: list[str], known: dict[str, int]) -> list[int]:
    """The result is empty unless every item is known, or is a range between two that are."""
    columns: list[int] = []
    for item in items:
        words = [item] if item in known else re.split(r"[-:]|\.\.", item)
        ends = [known.get(word.strip(), -1) for word in words]
        if len(ends) > 2 or min(ends) < 0 or ends[0] > ends[-1]:
            return []
        columns += range(ends[0], ends[-1] + 1)
    return columns
