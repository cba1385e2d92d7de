"""A spreadsheet, or text with any separator, becomes rows of cells."""

import csv
import re
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import python_calamine as calamine

from evo_blotto.contest.reading.cells import count_numbers, lists_in, number
from evo_blotto.contest.reading.table import Rows, Table, could_be_entry
from evo_blotto.settings import InputError

SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")


def read_spreadsheet(path: Path, sheet: str | None) -> tuple[Table, list[str]]:
    """Return the sheet with the entries, and the names of the others, which are left out."""
    contents = {}
    titles = {}
    try:
        with calamine.CalamineWorkbook.from_path(path) as book:
            for each in book.sheets_metadata:
                is_visible = each.visible == calamine.SheetVisibleEnum.Visible
                titles[each.name] = f"{'sheet' if is_visible else 'hidden sheet'} {each.name}"
                is_wanted = each.name.lower() == sheet.lower() if sheet else is_visible
                if is_wanted and each.typ == calamine.SheetTypeEnum.WorkSheet:
                    cells = book.get_sheet_by_name(each.name, load_merged_cells=False)
                    rows = cells.to_python(skip_empty_area=False, preserve_errors=True)
                    contents[each.name] = [list(map(_text, row)) for row in rows]
    except (calamine.CalamineError, OverflowError) as error:
        raise InputError(f"it can't be read as a spreadsheet: {error}") from None
    filled = [name for name, rows in contents.items() if any(map(could_be_entry, rows))]
    if len(filled) != 1:
        which = f"no sheet {sheet!r} has" if sheet else "no visible sheet has"
        which = f"{' and '.join(filled)} have" if filled else which
        raise InputError(f"{which} numbers. Choose with --sheet from: {', '.join(titles.values())}")
    del titles[filled[0]]
    return Table(contents[filled[0]]), list(titles.values())


def _text(cell: object) -> str:
    if isinstance(cell, float):
        # A spreadsheet shows 15 digits, so that is the number its user typed or saw.
        return f"{cell:.15g}"
    if isinstance(cell, calamine.CellError):
        return cell.value or "#ERROR"
    return str(cell).strip()


def find_separator(lines: list[str]) -> str:
    """Return the separator that gives the most numbers a cell of their own, alone or as a list."""
    separators = ["\t", ";", "|", ","]
    lines = [line for line in lines if line.strip()]
    # Spaces also part words, so they count only where most lines have nothing else.
    if 2 * sum(bool(re.search("[\t;|,]", line)) for line in lines) < len(lines):
        separators.append("  " if all("  " in line.strip() for line in lines[-3:]) else " ")

    def merit(separator: str) -> tuple[int, int]:
        rows = [row for row in read_rows(lines, separator) if len(row) > 1]
        cells = [cell for row in rows for cell in row if len(cell) < 10_000]
        lists = [at for cell in cells for at in lists_in(cell) if at.end - at.start == len(cell)]
        listed = sum(len(each.items) - 1 for each in lists if len(each.items) > 2)
        return count_numbers(cells) + listed, len(rows)

    return max(separators, key=merit)


def _reader(lines: Iterable[str], separator: str, strict: bool = False) -> Any:
    csv.field_size_limit(2**31 - 1)
    if separator.startswith(" "):  # It stands for that many spaces or more.
        lines = [re.sub(separator + "+", "\t", line.strip()) + "\n" for line in lines]
        separator = "\t"
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def read_rows(lines: Iterable[str], separator: str) -> Rows:
    """Return every row, empty ones too, so that rows keep a spreadsheet's numbers."""
    marks = {"|": " \t`*", " ": " :"}.get(separator)  # Markdown marks code and bold text.
    return [[cell.strip(marks) for cell in row] for row in _reader(lines, separator)]


def check_quotes(lines: list[str], separator: str) -> None:
    """Refuse stray quotation marks, which make one cell of all the rows between them."""
    reader = _reader(lines, separator)
    swallowing = {}
    start = 0
    for row_number, row in enumerate(reader, 1):
        spanned = lines[start : reader.line_num]
        start = reader.line_num
        if len(spanned) == 1:
            continue
        try:
            list(_reader(spanned, separator, strict=True))
        except csv.Error:
            raise InputError(
                f"row {row_number} has a quotation mark that opens and is not closed"
            ) from None
        swallowing[row_number] = _are_rows(spanned, row, separator)
    # A file with any ordinary cell of several lines comes from a program that quotes with care.
    if swallowing and all(swallowing.values()):
        raise InputError(
            f"row {min(swallowing)} has a quoted cell whose lines look like entries. If a stray "
            "quotation mark has swallowed them, remove it. If it is a comment, join its lines"
        )


def _are_rows(lines: list[str], row: list[str], separator: str) -> bool:
    """Tell whether the lines, without quotation marks, would have numbers just where `row` has."""
    shape = [number(cell.strip()) is not None for cell in row]
    rows = read_rows((line.replace('"', "") for line in lines if line.strip()), separator)
    alike = [[number(cell) is not None for cell in each[: len(row)]] == shape for each in rows]
    return any(shape) and alike[0] and 2 * sum(alike) > len(alike)
