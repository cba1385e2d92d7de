"""From a CSV, TSV or spreadsheet file to rows of text, and from text to exact numbers."""

import csv
import io
import re
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import islice
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook

from evo_blotto.engine.text import read_text, small_enough
from evo_blotto.settings import InputError

MEGABYTES = 200
SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")
_NUMBER = re.compile(r"[+-]?(\d{1,30}([.,]\d{0,30})?|[.,]\d{1,30})([eE][+-]?\d{1,2})?")
#: Spreadsheets group thousands with a no-break space, which nobody types between two numbers.
_GROUPING = re.compile(r"(?<=\d)[\u00a0\u202f](?=\d{3}\b)")

Rows = list[list[str]]


@lru_cache(maxsize=2**16)
def number(cell: str) -> int | Fraction | None:
    """The decimal as typed, with a point or a comma. None if the cell holds anything else."""
    if not _NUMBER.fullmatch(cell := _GROUPING.sub("", cell)):
        return None
    value = Fraction(cell.replace(",", "."))
    return int(value) if value.denominator == 1 else value


def count_numbers(row: list[str]) -> int:
    return sum(number(cell) is not None for cell in row)


def read_rows(path: Path, sheet: str | None = None) -> Rows:
    """Every row of the file, empty ones too, so that an index is a spreadsheet's row number less one."""
    small_enough(path, MEGABYTES)
    if path.suffix.lower() in SPREADSHEETS:
        return _spreadsheet(path, sheet)
    text = read_text(path)
    lines = io.StringIO(text, newline="").readlines()
    csv.field_size_limit(MEGABYTES << 20)

    def numbers_found(separator: str) -> int:
        rows = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        return sum(count_numbers([cell.strip() for cell in row]) for row in islice(rows, 1000))

    # Spaces also part the words of a heading, so they count only where most lines have no other separator.
    spaced = 2 * sum(bool(re.search("[\t;|,]", line)) for line in lines[:1000]) < len(lines[:1000])
    return list(_records(path, lines, max("\t;|," + " " * spaced, key=numbers_found)))


def _records(path: Path, lines: list[str], separator: str) -> Iterator[list[str]]:
    reader, start = csv.reader(lines, delimiter=separator, skipinitialspace=True), 0
    for row_number, row in enumerate(reader, 1):
        if reader.line_num > start + 1:
            # A stray quote would swallow the entries after it without a word.
            try:
                list(
                    csv.reader(lines[start : reader.line_num], delimiter=separator, skipinitialspace=True, strict=True)
                )
            except csv.Error:
                raise InputError(f"{path}, row {row_number}: a quotation mark opens and is not closed") from None
        start = reader.line_num
        yield [cell.strip() for cell in row]


def _spreadsheet(path: Path, sheet: str | None) -> Rows:
    try:
        with CalamineWorkbook.from_path(path) as book:
            names = [name for name in book.sheet_names if sheet is None or name.lower() == sheet.lower()]
            if not names:
                raise InputError(f"{path} has no sheet {sheet!r}, only {', '.join(book.sheet_names)}")
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                for name in names
            }
    except CalamineError as error:
        raise InputError(f"{path} can't be read as a spreadsheet: {error}") from None
    # A spreadsheet shows 15 digits, so that is the number its user typed or saw.
    tables = {
        name: [[f"{cell:.15g}" if isinstance(cell, float) else str(cell).strip() for cell in row] for row in rows]
        for name, rows in sheets.items()
    }
    filled = [name for name, rows in tables.items() if any(count_numbers(row) > 1 for row in rows)] or names[:1]
    if len(filled) > 1:
        raise InputError(f"{path} has numbers on several sheets: {', '.join(filled)}. Choose one with --sheet")
    return tables[filled[0]]
