"""Entries that are lists: within the cells of one column, or within lines of free text."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from evo_blotto.contest.reading.cells import (
    Listed,
    count_numbers,
    has_words,
    lists_in,
    number,
)
from evo_blotto.contest.reading.table import Rows, Table, cell_at, sampled

_PLACE = re.compile(r"#?\d+(st|nd|rd|th)?[.):]?(\s+|$)")
_PUNCTUATION = " \u00a0\t\r\n\"'[](){},;:|=*#/•–—-"
#: What sets a list off from a name before it, so that its first number can't be the name's end.
_SET_OFF = re.compile(r"(:\s+|\D:|\s\s|\t|[=>–—-]\s)$")


def list_columns(table: Table) -> list[int]:
    """The columns in which most rows have a list."""
    counts: Counter[int] = Counter()
    rows = 0
    for row in sampled(table.rows):
        columns = [column for column, cell in enumerate(row) if _is_list(cell, row)]
        counts.update(columns)
        if columns or count_numbers(row) > 1:
            rows += 1
    return sorted(column for column, count in counts.items() if 2 * count > rows)


def _is_list(cell: str, row: list[str]) -> bool:
    """12,8 is a decimal among other numbers, and alone it may be two battles."""
    if len(cell) < 3:
        return False
    if number(cell) is not None and ("," not in cell or count_numbers(row) > 1):
        return False
    return bool(lists_in(cell))


def spread_out(table: Table, column: int) -> Table:
    """The table with a column added for each item of that column's lists."""
    found = [lists_in(cell_at(row, column)) for row in table.rows]
    lengths = Counter(len(lists[0].items) for lists in found if lists)
    length = max(lengths, key=lambda each: (lengths[each], each))
    width = max(map(len, table.rows))
    rows = []
    faults = {}
    for index, (row, lists) in enumerate(zip(table.rows, found)):
        cells = row + [""] * (width - len(row))
        if len(lists) > 1:
            faults[index] = f"several lists: {len(lists)} that are equally long"
        elif lists and len(lists[0].items) != length:
            faults[index] = f"wrong length: {len(lists[0].items)} numbers, not {length}"
        elif lists:
            cell = cells[column]
            beside_the_list = cell[: lists[0].start] + " " + cell[lists[0].end :]
            cells[column] = beside_the_list.strip(_PUNCTUATION)
            cells += lists[0].items
        rows.append(cells)
    bracketed = 2 * sum(lists[0].bracketed for lists in found if lists) > lengths.total()
    listed = range(width, width + length)
    return replace(
        table, rows=rows, listed=listed, list_column=column, bracketed=bracketed, faults=faults
    )


def cuts_lists(lines: list[str], rows: Rows) -> bool:
    """Whether the separator fails to part lists cleanly, as in `Ann: 9,2,3` or `[9, 2, 3]`."""
    if len(lines) != len(rows):  # A cell of several lines, which only real CSV has.
        return False
    step = len(lines) // 200 + 1
    pairs = []
    for line, row in zip(lines[::step], rows[::step]):
        lists = lists_in(line)
        if lists:
            pairs.append((lists, row))
    lengths = Counter(len(lists[0].items) for lists, _ in pairs)
    commonest = max(lengths.values(), default=0)
    usual = [(lists, row) for lists, row in pairs if lengths[len(lists[0].items)] == commonest]
    cut = sum(not all(_is_whole(each, row) for each in lists) for lists, row in usual)
    # Where spaces part the cells, names of one word and of several put lists in different columns.
    ragged = len({len(row) for _, row in usual}) > 1
    shifted = ragged and not any(re.search("[\t;|,]", line) for line in lines[-9:])
    return 2 * cut > len(usual) or shifted


def _is_whole(listed: Listed, row: list[str]) -> bool:
    """Whether each of its items is a cell, or one cell holds them all."""
    if not listed.bracketed and count_numbers(row) >= len(listed.items):
        return True
    return len(row) > 1 and any(
        each.items == listed.items for cell in row for each in lists_in(cell)
    )


def are_set_off(lines: list[str]) -> bool:
    """Whether brackets, a colon or a gap show where the lists start."""
    with_lists = 0
    set_off = 0
    for line in lines[:200]:
        lists = lists_in(line)
        if not lists:
            continue
        with_lists += 1
        first = lists[0]
        if first.bracketed or _SET_OFF.search(line[: first.start]):
            set_off += 1
    return 2 * set_off > with_lists


def read_lines(lines: list[str]) -> Table:
    """A table with a row for each line: a place, a name, then each list and what follows it."""
    rows = [_line_cells(line.strip()) for line in lines]
    with_lists = [row for row in rows if len(row) > 2]
    if len(with_lists) == 1 and len(with_lists[0]) > 4:  # All entries on one line.
        items = list(_one_after_another(with_lists[0]))
        return Table(items, "item", column_names=["the names", "the list"])
    names = ["the number before the name", "the name"]
    for count in range(1, max(map(len, rows)) // 2):
        names += [
            f"list {count}",
            f"what follows list {count}" if count > 1 else "what follows the list",
        ]
    return Table(rows, "line", column_names=names)


def _line_cells(line: str) -> list[str]:
    lists = lists_in(line)
    if not lists:
        return ["", line]
    lists.sort(key=lambda each: each.start)
    before = line[: lists[0].start].lstrip(_PUNCTUATION)
    place = _PLACE.match(before)
    rank = place[0] if place else ""
    name = before[len(rank) :]
    cells = [rank.strip("#.): \t"), name.strip(_PUNCTUATION)]
    ends = [each.start for each in lists[1:]] + [len(line)]
    for each, end in zip(lists, ends):
        cells.append(line[each.start : each.end])
        cells.append(line[each.end : end].strip(_PUNCTUATION))
    return cells


def _one_after_another(cells: list[str]) -> Iterator[list[str]]:
    for column in range(2, len(cells), 2):
        name = cells[column - 1]
        yield [name if has_words(name) else "", cells[column]]
