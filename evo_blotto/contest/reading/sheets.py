"""From a spreadsheet to a table."""

from pathlib import Path

from python_calamine import (
    CalamineError,
    CalamineWorkbook,
    CellError,
    SheetTypeEnum,
    SheetVisibleEnum,
)

from evo_blotto.contest.reading.cells import count_numbers, lists_in
from evo_blotto.contest.reading.table import Rows, Table
from evo_blotto.settings import InputError

SPREADSHEETS = (".xlsx", ".xlsm", ".xls", ".ods")


def read_spreadsheet(path: Path, sheet: str | None) -> tuple[Table, list[str]]:
    """The sheet with the entries, and the names of the other sheets, which are left out."""
    try:
        with CalamineWorkbook.from_path(path) as book:
            sheets = [each for each in book.sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]
            names = [each.name for each in sheets]
            visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]
            wanted = visible if sheet is None else _called(sheet, names)
            contents = {name: _rows(book, name) for name in wanted}
    except (CalamineError, OverflowError) as error:
        raise InputError(f"it can't be read as a spreadsheet: {error}") from None

    filled = [name for name, rows in contents.items() if any(map(_could_be_entry, rows))]
    hidden = [name for name in names if name not in visible]
    if len(filled) > 1:
        raise InputError(
            f"it has numbers on several sheets: {', '.join(filled)}. Choose one with --sheet"
        )
    if not filled and hidden and sheet is None:
        raise InputError(
            "no visible sheet holds entries. "
            f"To read a hidden one, give --sheet: {', '.join(hidden)}"
        )
    if not wanted:
        raise InputError("it has no sheet of cells")
    chosen = filled[0] if filled else wanted[0]
    others = []
    for name in names:
        if name != chosen:
            kind = "hidden sheet" if name in hidden else "sheet"
            others.append(f"{kind} {name}")
    return Table(contents[chosen]), others


def _called(sheet: str, names: list[str]) -> list[str]:
    matching = [name for name in names if name.lower() == sheet.lower()]
    if not matching:
        raise InputError(f"it has no sheet {sheet!r}, only {', '.join(names)}")
    return matching


def _rows(book: CalamineWorkbook, name: str) -> Rows:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    cells = sheet.to_python(skip_empty_area=False, preserve_errors=True)
    return [[_text(cell) for cell in row] for row in cells]


def _text(cell: object) -> str:
    if isinstance(cell, float):
        # A spreadsheet shows 15 digits, so that is the number its user typed or saw.
        return f"{cell:.15g}"
    if isinstance(cell, CellError):
        return cell.value or "#ERROR"
    return str(cell).strip()


def _could_be_entry(row: list[str]) -> bool:
    if count_numbers(row) > 1:
        return True
    lists = (each for cell in row for each in lists_in(cell))
    return any(len(each.items) > 2 for each in lists)
