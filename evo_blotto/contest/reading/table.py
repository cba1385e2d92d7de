"""Rows of text from any kind of file, and the names that a user knows their places by."""

from dataclasses import dataclass, field
from itertools import zip_longest

Rows = list[list[str]]

#: A table is judged on about this many rows, spread over it.
SAMPLE = 400


def letter(column: int) -> str:
    """A spreadsheet's name for a column: A, B, ..., Z, AA."""
    before = letter(column // 26 - 1) if column >= 26 else ""
    return before + chr(ord("A") + column % 26)


def cell_at(row: list[str], column: int) -> str:
    return row[column] if column < len(row) else ""


def sampled(rows: Rows) -> Rows:
    filled = [row for row in rows if any(row)]
    step = len(filled) // SAMPLE + 1
    return filled[::step]


@dataclass(frozen=True, eq=False)
class Table:
    """An entry is one of its rows."""

    rows: Rows
    #: What the user calls one of these rows, and the number of the first.
    row_word: str = "row"
    first: int = 1
    #: What the user calls each column, where that is not a letter.
    column_names: list[str] = field(default_factory=list)
    #: Whether rows and columns have been swapped.
    turned: bool = False
    #: The columns that hold the items of a list, and where in the file that list is.
    listed: range = range(0)
    list_column: int = -1
    #: Whether brackets say where the list starts and ends.
    bracketed: bool = False
    #: By index, the rows whose list can't be used, and why.
    faults: dict[int, str] = field(default_factory=dict)
    #: Whether the first row is known to hold headings, even if those are numbers.
    starts_with_headings: bool = False

    def place(self, column: int) -> str:
        if column in self.listed:
            return f"number {column - self.listed.start + 1} of the list"
        if column < len(self.column_names):
            return self.column_names[column]
        return f"row {column + 1}" if self.turned else f"column {letter(column)}"

    def turn(self) -> "Table":
        """The same cells with an entry to each of the file's columns."""
        rows = [list(column) for column in zip_longest(*self.rows, fillvalue="")]
        if self.row_word == "row" and not self.listed:
            return Table(rows, "column", turned=True)
        names = [f"{self.row_word} {self.first + index}" for index in range(len(self.rows))]
        return Table(rows, "position", 1 - self.listed.start, names, turned=True)


def row_name(row_word: str, row: int) -> str:
    """A row's number, or where entries are columns, its letter."""
    return letter(row - 1) if row_word == "column" else str(row)
