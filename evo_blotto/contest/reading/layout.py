"""This module finds the sets of a table's columns that could be the troops.

Entries spend one budget, so the troops are columns whose totals agree from row to row.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache
from itertools import combinations
from statistics import median
from typing import NamedTuple

import numpy as np

from evo_blotto.contest.reading import labels
from evo_blotto.contest.reading.cells import count_numbers, has_words, number
from evo_blotto.contest.reading.table import Rows, Table, cell_at, sampled
from evo_blotto.numerics.arrays import Array

#: The troops start and end within this many columns of the ends of a block of numbers.
MOST_BESIDE = 16
#: Evidence above this comes about by chance in under 5% of tables.
SIGNIFICANT = 3


class Layout(NamedTuple):
    """A layout is one reading of a table: the columns of troops, in the order of the battles."""

    table: Table
    #: The index of the row of headings, or -1.
    header: int
    troops: list[int]
    #: The troops in a sample of rows, their commonest total, and which and how many have it.
    sample: Array
    total: float
    on_budget: Array
    agreeing: int

    @property
    def headings(self) -> list[str]:
        return self.table.rows[self.header] if self.header >= 0 else []

    @property
    def most_agree(self) -> bool:
        return self.agreeing > max(1, len(self.sample) / 2)

    @property
    def varies(self) -> bool:
        return bool(np.ptp(self.sample[self.on_budget], axis=0).any())

    @property
    def evidence(self) -> float:
        """This is -log of the chance that independent columns would give so many equal totals.

        Their total would have the sum of their variances, so the chance that a row meets another's
        total is at most the peak of a normal curve.
        """
        rows = self.sample[self.on_budget]
        distinct = len({row.tobytes() for row in rows})  # A copy of a row proves nothing.
        spread = math.sqrt(2 * math.pi * rows.var(axis=0, ddof=1).sum())
        choices = math.comb(len(self.sample) - len(rows) + distinct, distinct)
        return max(0, (distinct - 1) * math.log(max(2, spread)) - math.log(choices))


class Numbers:
    """It samples a table's rows of numbers, and finds the columns that could hold troops."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.body = _body(table)
        width = int(median(map(len, self.body))) if self.body else 0
        cells = {at: [cell_at(row, at) for row in self.body] for at in table.listed or range(width)}
        filled = {column: sum(map(bool, cells[column])) for column in cells}
        numeric = [column for column in cells if 2 * count_numbers(cells[column]) > filled[column]]
        self.wordy = [column for column in cells if filled[column] and column not in numeric]
        self.header = _header(table, numeric)
        self.headings = table.rows[self.header] if self.header >= 0 else []
        self.values = cache(lambda column: _floats([cell_at(row, column) for row in self.body]))
        self.groups = _numbered(self.headings, [each for each in cells if each not in self.wordy])
        #: The runs of columns of numbers that no words and no other figures interrupt.
        self.blocks: list[list[int]] = [[]]
        for column in filter(filled.get, cells):
            if column in numeric and not self._is_something_else(column):
                self.blocks[-1].append(column)
            else:
                self.blocks.append([])

    def _is_something_else(self, column: int) -> bool:
        heading = cell_at(self.headings, column)
        if heading.lower() == "left":  # The soldiers left over, unless it is a wing of the army.
            return not any(each.lower().startswith("right") for each in self.headings)
        return bool(labels.NOT_TROOPS.fullmatch(heading) or labels.STATISTIC.fullmatch(heading))

    def layout(self, troops: list[int]) -> Layout:
        sample = np.column_stack([self.values(column) for column in troops])
        totals = sample.sum(axis=1).round(6)
        counts = Counter(totals[totals > 0].tolist())
        total = max(counts, key=lambda each: (counts[each], each), default=math.nan)
        on_budget = totals == total
        return Layout(self.table, self.header, troops, sample, total, on_budget, counts[total])

    def headed(self) -> list[Layout]:
        """Return the sets whose headings name the battles and count them, as B1 to B10 do."""
        found = []
        for group in self.groups:
            numbers = [re.findall(r"[1-9]\d*|0\b", self.headings[column]) for column in group]
            counts = [tuple(map(str, range(first, first + len(group)))) for first in (0, 1)]
            are_counted = any(place in counts for place in zip(*numbers))
            if are_counted and labels.BATTLE.fullmatch(self.headings[group[0]]):
                found.append(self.layout(group))
        return found

    def agreeing(self) -> list[Layout]:
        """Return the sets whose totals agree by more than chance, and the smaller ones in those."""
        sets = list(self._sets())
        layouts = [each for each in map(self.layout, sets) if self._could_be_troops(each)]
        layouts.sort(key=lambda each: (-each.agreeing, -len(each.troops)))
        threshold = SIGNIFICANT + math.log(len(sets) or 1)
        found: list[Layout] = []
        for layout in layouts:
            # The troops with a column more or less, such as one of many zeros, often agree too.
            better = [each for each in found if each.agreeing > layout.agreeing]
            is_explained = any(set(each.troops) & set(layout.troops) for each in better)
            if not is_explained and layout.evidence > threshold:
                found.append(layout)
        if not found:  # A small field proves nothing, so it is taken whole.
            least = len(self.body) if self.table.turned else len(self.body) / 2
            found = [each for each in layouts if each.agreeing >= least and self._is_whole(each)]
        least = min((each.agreeing for each in found), default=len(self.body))
        wholes = [set(each.troops) for each in found]
        parts = [each for each in layouts if any(set(each.troops) < whole for whole in wholes)]
        parts = [each for each in parts if set(each.troops) not in wholes]
        return found + [each for each in parts if each.agreeing >= least]

    def _is_whole(self, layout: Layout) -> bool:
        """Tell whether it leaves out nothing of its block but a count of the rows."""
        rest = [at for block in self.blocks if layout.troops[0] in block for at in block]
        return all(at in layout.troops or (np.diff(self.values(at)) == 1).all() for at in rest)

    def _sets(self) -> Iterator[list[int]]:
        """Yield the numbered groups, and each stretch of a block. A list is one value."""
        yield from self.groups
        for block in filter(None, self.blocks):
            end = len(block)
            cuts = [cut for cut in range(end + 1) if min(cut, end - cut) <= MOST_BESIDE]
            for start, stop in [(0, end)] if self.table.is_one_value else combinations(cuts, 2):
                if stop > start + 1 and block[start:stop] not in map(sorted, self.groups):
                    yield block[start:stop]

    def _could_be_troops(self, layout: Layout) -> bool:
        """Troops don't end in their own totals, and copies of one row show no part of it."""
        rows = layout.sample[layout.on_budget]
        if layout.agreeing < 2 or not layout.varies:
            return layout.agreeing > 1 and self._is_whole(layout)
        has_totals = any((2 * rows[:, end] == layout.total).all() for end in (0, -1))
        return not has_totals or self.table.is_one_value


def _body(table: Table) -> Rows:
    """Return a sample of the rows that look like entries."""
    rows = sampled(table.rows[1:] if table.starts_with_headings else table.rows)
    counts = [count_numbers(row[table.listed.start :]) for row in rows]
    # The row that a typical number is in, since unused rows of a template may hold a number or two.
    usual = median([count for count in counts for _ in range(min(count, 100))] or [1])
    return [row for row, count in zip(rows, counts) if 2 * count > usual]


def _header(table: Table, numeric: list[int]) -> int:
    """Return the index of the last row of words before the entries, or -1."""
    if table.starts_with_headings or table.row_word == "line":
        return 0 if table.starts_with_headings else -1
    header = -1
    rows_of_numbers = 0
    for index, row in enumerate(table.rows):
        cells = [cell_at(row, column) for column in numeric]
        titles = [cell_at(row, table.list_column)] if table.listed else cells
        words = {cell for cell in titles if has_words(cell) and not cell.startswith("#")}
        if 2 * count_numbers(cells) > min(len(cells), 3) or index in table.faults:
            rows_of_numbers += 1
        elif 2 * len(words) > len(titles) and (header < 0 or not rows_of_numbers):
            header = index
        # A row or two of numbers, such as the battles' worth, may stand above the headings.
        if rows_of_numbers > (0 if header >= 0 or table.listed else 2):
            break
    return header if rows_of_numbers else -1


def _numbered(headings: list[str], columns: list[int]) -> list[list[int]]:
    """Return the groups of columns whose headings differ only in numbers, each sorted by those."""
    alike = defaultdict(list)
    for column in columns:
        heading = cell_at(headings, column).lower()
        numbers = [int(digits) for digits in re.findall(r"\d{1,9}", heading)]
        if numbers:
            alike[re.sub(r"\d+(st|nd|rd|th)?|s\b", "", heading)].append((numbers, column))
    return [[column for _, column in sorted(group)] for group in alike.values() if len(group) > 1]


def _floats(cells: list[str]) -> Array:
    """An empty cell is 0, and one that can't be read spoils its row's total."""
    values = (number(cell or "0") for cell in cells)
    return np.array([math.nan if value is None else float(value) for value in values])
