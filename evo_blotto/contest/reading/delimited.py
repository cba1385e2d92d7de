"""From text to a table: CSV with any separator, or columns lined up with spaces."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import islice

from evo_blotto.contest.reading.cells import count_numbers, lists_in
from evo_blotto.contest.reading.table import Rows
from evo_blotto.settings import InputError

#: Stands for two or more spaces, which part columns where single ones part words.
ALIGNED = "  "
#: The separator is chosen on this many rows.
TRIED = 200


def find_separator(lines: list[str]) -> str:
    """The separator that gives the most numbers a cell of their own."""
    first = [line for line in lines[: 5 * TRIED] if line.strip()]
    punctuated = sum(bool(re.search("[\t;|,]", line)) for line in first)
    separators = ["\t", ";", "|", ",", ALIGNED]
    # Spaces also part a heading's words, so they count only where most lines have nothing else.
    if 2 * punctuated < len(first):
        separators.append(" ")

    def merit(separator: str) -> tuple[int, int]:
        rows = [row for row in islice(_parse(first, separator), TRIED) if len(row) > 1]
        if separator.startswith(" "):  # Spaces make columns only in rows of one length.
            lengths = Counter(len(row) for row in rows if count_numbers(row))
            usual = max(lengths, key=lengths.__getitem__, default=0)
            rows = [row for row in rows if len(row) == usual]
        return sum(map(_numbers_set_apart, rows)), len(rows)

    return max(separators, key=merit)


def _numbers_set_apart(row: list[str]) -> int:
    """Numbers in cells of their own. A cell that is a list counts nearly as much as its items."""
    count = count_numbers(row)
    for cell in row:
        if not 4 < len(cell) < 10_000:
            continue
        lists = lists_in(cell)
        if not lists:
            continue
        first = lists[0]
        fills_the_cell = first.end - first.start == len(cell)
        if fills_the_cell and len(first.items) > 2:
            count += len(first.items) - 1
    return count


def _reader(lines: Iterable[str], separator: str, strict: bool = False) -> Iterator[list[str]]:
    csv.field_size_limit(2**31 - 1)
    if separator == ALIGNED:
        lines = (re.sub(r" {2,}", "\t", line.strip(" ")) for line in lines)
        separator = "\t"
    elif separator == " ":
        lines = (re.sub(r" +(?=[\r\n]|$)", "", line) for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=strict)


def _parse(lines: Iterable[str], separator: str) -> Iterator[list[str]]:
    for row in _reader(lines, separator):
        cells = list(map(str.strip, row))
        if separator == "|":  # In a Markdown table, these mark code and bold text.
            cells = [cell.strip("`*") for cell in cells]
        yield cells


def read_rows(lines: list[str], separator: str) -> Rows:
    """Every row, empty ones too, so that an index is a spreadsheet's row number less one."""
    return list(_parse(lines, separator))


def check_quotes(lines: list[str], rows: Rows, separator: str) -> None:
    """Refuse a quotation mark that is never closed, since it would swallow the rows after it."""
    if len(rows) == len(lines):
        return
    reader = _reader(lines, separator)
    start = 0
    for row_number, _ in enumerate(reader, 1):
        end = reader.line_num  # type: ignore[attr-defined]
        if end > start + 1:
            try:
                list(_reader(lines[start:end], separator, strict=True))
            except csv.Error:
                raise InputError(
                    f"row {row_number} has a quotation mark that opens and is not closed"
                ) from None
        start = end
