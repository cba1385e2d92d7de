"""Entries that are lists: within the cells of one column, or within lines of free text."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from evo_blotto.games.blotto.contest.reading.cells import (
    Listed,
    count_numbers,
    has_words,
    lists_in,
    number,
)
from evo_blotto.games.blotto.contest.reading.table import Rows, Table, cell_at, sampled

_PLACE = re.compile(r"#?\d+(st|nd|rd|th)?[.):]?(\s+|$)")
_PUNCTUATION = " \t\r\n\"'[](){},;:|=*#/•–—-"
#: What sets a list off from a name before it, so that its first number can't be the end of the name.
_SET_OFF = re.compile(r"(:\s+|\D:|\s\s|\t|[=>–—-]\s)$")


def list_columns(table: Table) -> list[int]:
    """The columns in which most rows have a list."""
    rows = [
        row
        for row in sampled(table.rows)
        if count_numbers(row) > 1 or any(_is_list(cell, row) for cell in row)
    ]
    counts = Counter(
        column for row in rows for column, cell in enumerate(row) if _is_list(cell, row)
    )
    return sorted(column for column, count in counts.items() if 2 * count > len(rows))


def _is_list(cell: str, row: list[str]) -> bool:
    """12,8 is a decimal among other numbers, and alone it may be two battles."""
    if len(cell) < 3 or (number(cell) is not None and ("," not in cell or count_numbers(row) > 1)):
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
            cells[column] = (cell[: lists[0].start] + " " + cell[lists[0].end :]).strip(
                _PUNCTUATION
            )
            cells += lists[0].items
        rows.append(cells)
    bracketed = 2 * sum(lists[0].bracketed for lists in found if lists) > lengths.total()
    listed = range(width, width + length)
    return replace(
        table, rows=rows, listed=listed, list_column=column, bracketed=bracketed, faults=faults
    )


def cuts_lists(lines: list[str], rows: Rows) -> bool:
    """Whether the lines hold lists that their separator doesn't part cleanly, as in `Ann: 9,2,3` or `[9, 2, 3]`."""
    if len(lines) != len(rows):  # A cell of several lines, which only real CSV has.
        return False
    step = len(lines) // 200 + 1
    pairs = [
        (lists, row) for line, row in zip(lines[::step], rows[::step]) if (lists := lists_in(line))
    ]
    lengths = Counter(len(lists[0].items) for lists, _ in pairs)
    pairs = [
        (lists, row)
        for lists, row in pairs
        if lengths[len(lists[0].items)] == max(lengths.values())
    ]
    cut = sum(not all(_is_whole(each, row) for each in lists) for lists, row in pairs)
    # Names of one word and of several also put a list in other columns, where spaces part the cells.
    shifted = len({len(row) for _, row in pairs}) > 1 and not any(
        re.search("[\t;|,]", line) for line in lines[-9:]
    )
    return 2 * cut > len(pairs) or shifted


def _is_whole(listed: Listed, row: list[str]) -> bool:
    """Whether each of its items is a cell, or one cell holds them all."""
    if not listed.bracketed and count_numbers(row) >= len(listed.items):
        return True
    return len(row) > 1 and any(
        each.items == listed.items for cell in row for each in lists_in(cell)
    )


def are_set_off(lines: list[str]) -> bool:
    """Whether brackets, a colon or a gap show where the lists start."""
    firsts = [(line, lists[0]) for line in lines[:200] if (lists := lists_in(line))]
    set_off = sum(
        first.bracketed or bool(_SET_OFF.search(line[: first.start])) for line, first in firsts
    )
    return 2 * set_off > len(firsts)


def read_lines(lines: list[str]) -> Table:
    """A table with a row for each line: a place, a name, and then each list with what follows it."""
    rows = [_line_cells(line.strip()) for line in lines]
    with_lists = [row for row in rows if len(row) > 2]
    if len(with_lists) == 1 and len(with_lists[0]) > 4:  # All entries on one line.
        return Table(
            list(_one_after_another(with_lists[0])), "item", column_names=["the names", "the list"]
        )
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
    name = before[place.end() :] if place else before
    cells = [place[0].strip("#.): \t") if place else "", name.strip(_PUNCTUATION)]
    ends = [each.start for each in lists[1:]] + [len(line)]
    for each, end in zip(lists, ends):
        cells.append(line[each.start : each.end])
        cells.append(line[each.end : end].strip(_PUNCTUATION))
    return cells


def _one_after_another(cells: list[str]) -> Iterator[list[str]]:
    for column in range(2, len(cells), 2):
        name = cells[column - 1]
        yield [name if has_words(name) else "", cells[column]]
