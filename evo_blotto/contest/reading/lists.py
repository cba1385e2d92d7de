"""An entry may be a list, within the cells of one column or within a line of free text."""

import re
from collections import Counter
from dataclasses import replace

from evo_blotto.contest.reading.cells import Listed, count_numbers, lists_in, number
from evo_blotto.contest.reading.table import UNCLEAR, Rows, Table, cell_at, sampled

_PLACE = re.compile(r"^\W*(\d+)(st|nd|rd|th)?[.):]?(\s+|$)")
#: These part the values of a line, so that a name is never the rest of it.
_BETWEEN_VALUES = re.compile(r"[,;:|=\t(){}\[\]<>]|\s[\s#/–—-]+")
_AROUND_VALUE = " \u00a0\r\n\"'`*#•–—-"
MOST_VALUES = 12
SEVERAL = f"{UNCLEAR}: holds more lists than the others. Put each entry on a line of its own"
_WRAPPED = re.compile(r"[\[(][-\d\s,.;]+[\])]")
#: A list of lists, with nothing else in it.
_NESTED = re.compile(r"[^\d\[(]*[\[(]\s*[\[(][-\d\s,.;\[\]()]+")


def list_columns(table: Table) -> list[int]:
    """Return the columns in which most rows have a list."""
    counts: Counter[int] = Counter()
    rows = 0
    for row in sampled(table.rows):
        has_numbers = count_numbers(row) > 1
        # 12,8 is a decimal among other numbers, and alone it may be two battles.
        texts = ["" if has_numbers and number(cell) is not None else cell for cell in row]
        columns = [column for column, text in enumerate(texts) if lists_in(text)]
        counts.update(columns)
        rows += bool(columns or has_numbers)
    return sorted(column for column, count in counts.items() if 2 * count > rows)


def spread_out(table: Table, column: int) -> Table:
    """Return the table with a column added for each item of that column's lists."""
    found = [lists_in(cell_at(row, column)) for row in table.rows]
    lengths = Counter(len(lists[0].items) for lists in found if lists)
    length = max(lengths, key=lambda each: (lengths[each], each))
    width = max(map(len, table.rows))
    rows = []
    faults = dict(table.faults)
    for index, (row, lists) in enumerate(zip(table.rows, found)):
        cells = row + [""] * (width - len(row))
        if len(lists) > 1:
            faults[index] = "several lists"
        elif lists and len(lists[0].items) != length:
            faults[index] = f"wrong length: {len(lists[0].items)} numbers, not {length}"
        elif lists:
            cells[column] = cells[column][: lists[0].start] + cells[column][lists[0].end :]
            cells += lists[0].items
        rows.append(cells)
    listed = range(width, width + length)
    return replace(table, rows=rows, listed=listed, list_column=column, faults=faults)


def read_lines(lines: list[str]) -> Table:
    """Make a table with a row for each line, and a column for each of its values and lists."""
    text = _WRAPPED.sub(_on_one_line, "\n".join(line.strip() for line in lines))
    is_nested = _NESTED.fullmatch(text)
    lines = _WRAPPED.findall(text) if is_nested else text.split("\n")
    found = [lists_in(line) for line in lines]
    counts = Counter(len(lists) for lists in found if lists)
    usual = min(counts, key=lambda count: (-counts[count], count), default=0)
    faults = {index: SEVERAL for index, lists in enumerate(found) if len(lists) > usual}
    parts = [_parts(line, lists[:usual]) for line, lists in zip(lines, found)]
    rows: Rows = [[] for _ in lines]
    names = []
    for place in range(2 * usual + 2):
        values = [each[place] if place < len(each) else [] for each in parts]
        width = max(map(len, values), default=0)
        for row, cells in zip(rows, values):
            row += cells + [""] * (width - len(cells))
        if place and place % 2 == 0:
            names.append(f"list {place // 2}")
        else:
            names += [f"value {len(names) + count}" for count in range(1, width + 1)]
    table = Table(rows, "item" if is_nested else "line", column_names=names, faults=faults)
    if usual != 1 or any(lists[0].bracketed for lists in found if lists):
        return table
    return replace(spread_out(table, names.index("list 1")), is_loose=True)


def _on_one_line(wrapped: re.Match[str]) -> str:
    """The line breaks move behind the list, so that later lines keep their numbers."""
    return wrapped[0].replace("\n", " ") + "\n" * wrapped[0].count("\n")


def _parts(line: str, lists: list[Listed]) -> Rows:
    """Cut a line into its rank, the values before its first list, that list, and so on."""
    before = line[: lists[0].start] if lists else line
    rank = _PLACE.match(before)
    parts = [[rank[1]], _values(before[rank.end() :])] if rank else [[], _values(before)]
    ends = [each.start for each in lists[1:]] + [len(line)]
    for each, end in zip(lists, ends):
        parts += [[line[each.start : each.end]], _values(line[each.end : end])]
    return parts


def _values(text: str) -> list[str]:
    values = (value.strip(_AROUND_VALUE) for value in _BETWEEN_VALUES.split(text))
    return list(filter(None, values))[:MOST_VALUES]
