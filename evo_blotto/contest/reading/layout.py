"""The ways in which a table could hold entries, and the evidence for each.

Entries spend the same budget. So the troop columns are those whose totals agree more often than
chance allows.
"""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from statistics import median
from typing import NamedTuple

import numpy as np

from evo_blotto.contest.reading import labels
from evo_blotto.contest.reading.cells import count_numbers, has_words, number
from evo_blotto.contest.reading.table import Rows, Table, cell_at, sampled
from evo_blotto.numerics.arrays import Array

#: With more columns of numbers than this, only those near the two ends may be left out.
FEW_COLUMNS = 24
MOST_BESIDE = 5
#: In the units of `_evidence`: what it costs to leave out numbers that look like troops.
UNEXPLAINED = 4
#: What it costs to take a column that is mostly empty.
MOSTLY_EMPTY = 3
#: What is gained where headings count the battles.
NUMBERED = 6


class Layout(NamedTuple):
    table: Table
    #: The index of the row of headings, or -1.
    header: int
    troops: list[int]
    #: The troops in a sample of rows, the commonest total among them, and how many have it.
    sample: Array
    total: float
    agreeing: int
    evidence: float
    #: The evidence, with what speaks for and against this choice of columns.
    score: float
    #: Whether it leaves out no number that could be a troop.
    complete: bool
    #: Whether its headings count the battles, as Castle 1 to Castle 10 do.
    numbered: bool

    @property
    def headings(self) -> list[str]:
        return self.table.rows[self.header] if self.header >= 0 else []

    @property
    def is_headed(self) -> bool:
        """Whether its headings name the battles and count them once, as castle1 to castle10 do."""
        headings = [cell_at(self.headings, column) for column in self.troops]
        if not self.numbered or not all(map(labels.names_a_battle, headings)):
            return False
        numbers = [[int(digits[:9]) for digits in re.findall(r"\d+", each)] for each in headings]
        counts = (tuple(range(len(headings))), tuple(range(1, len(headings) + 1)))
        return any(place in counts for place in zip(*numbers))

    @property
    def fits(self) -> bool:
        """Whether most entries spend the same budget."""
        return self.agreeing > 1 and 2 * self.agreeing >= len(self.sample) and self.total > 0


class Numbers:
    """A sample of a table's rows of numbers, and the columns of it that could hold troops."""

    def __init__(self, table: Table) -> None:
        self.table = table
        self.body = _body(table)
        width = int(median(map(len, self.body))) if self.body else 0
        by_column = {
            column: [cell_at(row, column) for row in self.body]
            for column in table.listed or range(width)
        }
        filled = {column: sum(map(bool, cells)) for column, cells in by_column.items()}
        numeric = [
            column
            for column, cells in by_column.items()
            if 2 * count_numbers(cells) > filled[column]
        ]
        self.wordy = [column for column in by_column if filled[column] and column not in numeric]
        self.header = _header(table, numeric) if numeric else -1
        self.headings = table.rows[self.header] if self.header >= 0 and not table.listed else []
        self.sparse = {column for column in numeric if 2 * filled[column] < len(self.body)}
        empty = [column for column in by_column if not filled[column]]
        self.groups = _numbered(self.headings, sorted(numeric + empty))
        # Nobody may have sent a soldier to a battle, and all may have left its cell empty.
        unfought = [column for column in empty if self._is_a_battle(column, numeric)]
        self.columns = [
            column for column in sorted(numeric + unfought) if not self._is_something_else(column)
        ]
        self.values = {column: _floats(by_column[column]) for column in self.columns}
        self.groups = [group for group in self.groups if set(group) <= set(self.columns)]
        #: A column of totals closes the troops, so what stands beyond it is something else.
        self.totals = [
            column for column in numeric if labels.TOTAL.fullmatch(cell_at(self.headings, column))
        ]

    def _is_a_battle(self, column: int, numeric: list[int]) -> bool:
        if self.groups:
            return any(column in group for group in self.groups)
        between = bool(numeric) and numeric[0] < column < numeric[-1]
        return between and bool(cell_at(self.headings, column))

    def _is_something_else(self, column: int) -> bool:
        heading = cell_at(self.headings, column)
        if heading.lower() == "left":  # The soldiers left over, unless it is a wing of the army.
            return not any(each.lower().startswith("right") for each in self.headings)
        return bool(labels.NOT_TROOPS.fullmatch(heading)) or labels.means_statistic(heading)

    def layouts(self) -> Iterator[Layout]:
        """A layout for each choice of columns that could be right."""
        for columns in self._choices():
            layout = self._layout(columns)
            plausible = layout.fits or layout.complete
            if layout.numbered or (plausible and not self._ends_in_totals(layout)):
                yield layout

    def _choices(self) -> list[list[int]]:
        """Each stretch of columns, all columns but one, and those under numbered headings."""
        columns = self.columns
        count = len(self.columns)
        if self.table.bracketed or count < 2:
            return [columns] if columns else []
        cuts = [
            cut
            for cut in range(count + 1)
            if count <= FEW_COLUMNS or min(cut, count - cut) <= MOST_BESIDE
        ]
        cuts = sorted({*cuts, count // 2})
        choices = [columns[start:stop] for start in cuts for stop in cuts if stop - start >= 2]
        if 3 < count <= FEW_COLUMNS and not self.table.listed:
            choices += [columns[:place] + columns[place + 1 :] for place in range(1, count - 1)]
        for total in self.totals:
            choices = [choice for choice in choices if not choice[0] < total < choice[-1]]
        unordered = [sorted(group) for group in self.groups]
        return self.groups + [choice for choice in choices if choice not in unordered]

    def layout_of(self, troops: list[int]) -> Layout:
        """The layout with troops in just these columns, whatever they look like."""
        for column in troops:
            self.values[column] = _floats([cell_at(row, column) for row in self.body])
        return self._layout(troops)

    def _layout(self, troops: list[int]) -> Layout:
        sample = np.column_stack([self.values[column] for column in troops])
        totals = sample.sum(axis=1).round(6)
        counts = Counter(totals[totals > 0].tolist())
        total = max(counts, key=lambda each: (counts[each], each), default=0.0)
        agreeing = totals == total
        evidence = _evidence(sample, agreeing) if counts[total] > 1 else 0.0
        numbered = troops in self.groups
        others = (column for column in self.columns if column not in troops)
        doubtful = [
            column
            for column in others
            if not self._looks_unlike_troops(column, troops, sample, total)
        ]
        score = evidence
        if any(not _is_constant(self.values[column], sample) for column in doubtful):
            score -= UNEXPLAINED
        if numbered:
            score += NUMBERED
        elif any(self._adds_little(column, agreeing) for column in (troops[0], troops[-1])):
            score -= MOSTLY_EMPTY
        return Layout(
            self.table,
            self.header,
            troops,
            sample,
            total,
            agreeing=counts[total],
            evidence=evidence,
            score=score,
            complete=not doubtful,
            numbered=numbered,
        )

    def _adds_little(self, column: int, agreeing: Array) -> bool:
        """Whether a column is mostly empty, and has no heading or makes up no entry's budget."""
        if column not in self.sparse:
            return False
        return not cell_at(self.headings, column) or not self.values[column][agreeing].any()

    def _looks_unlike_troops(
        self, column: int, troops: list[int], sample: Array, total: float
    ) -> bool:
        values = self.values[column]
        counts_up = column < min(troops) and len(values) > 1 and (np.diff(values) == 1).all()
        beyond_words = any(
            column < word < min(troops) or max(troops) < word < column
            for word in self.wordy + self.totals
        )
        too_large = values.min() > total and np.ptp(values) > 0
        return (
            column in self.sparse
            or counts_up
            or beyond_words
            or too_large
            or _holds_totals(values, sample)
        )

    def _ends_in_totals(self, layout: Layout) -> bool:
        sample = layout.sample
        if len(layout.troops) < 3 or self.table.bracketed:
            return False
        totals_first = _holds_totals(sample[:, 0], sample[:, 1:])
        return totals_first or _holds_totals(sample[:, -1], sample[:, :-1])


def _body(table: Table) -> Rows:
    """A sample of the rows that look like entries."""
    rows = sampled(table.rows[1:] if table.starts_with_headings else table.rows)
    counts = [count_numbers(row[table.listed.start :]) for row in rows]
    if not any(counts):
        return []
    # The row that a typical number is in, since unused rows of a template may hold a number or two.
    usual = median(count for count in counts for _ in range(min(count, 100)))
    body = [row for row, count in zip(rows, counts) if 2 * count > usual]
    return [row for row in body if not _is_labelled(row)] or body


def _is_labelled(row: list[str]) -> bool:
    label = next((cell for cell in row[:MOST_BESIDE] if has_words(cell)), "")[:60]
    return labels.means_statistic(label) or labels.means_worth(label) or labels.means_heading(label)


def _header(table: Table, numeric: list[int]) -> int:
    """The index of the last row of words before the entries, or -1.

    A row or two of numbers may stand above it.
    """
    if table.starts_with_headings:
        return 0
    header = -1
    rows_of_numbers = 0
    for index, row in enumerate(table.rows):
        cells = [cell_at(row, column) for column in numeric]
        if table.listed:
            is_heading = (
                has_words(cell_at(row, table.list_column))
                and not any(cells)
                and index not in table.faults
            )
        else:
            words = {cell for cell in cells if has_words(cell) and not cell.startswith("#")}
            is_heading = 2 * len(words) > len(cells)
        if is_heading and (header < 0 or not rows_of_numbers):
            header = index
        elif count_numbers(cells) > 1 or 2 * count_numbers(cells) > len(cells):
            rows_of_numbers += 1
        allowed_above = 0 if header >= 0 or table.listed else 2
        if rows_of_numbers > allowed_above:
            break
    return header if rows_of_numbers else -1


def _numbered(headings: list[str], columns: list[int]) -> list[list[int]]:
    """The groups of columns whose headings differ only in their numbers, each sorted by those."""
    alike = defaultdict(list)
    for column in columns:
        heading = cell_at(headings, column).lower()
        numbers = [int(digits[:9]) for digits in re.findall(r"\d+", heading)]
        if numbers and not labels.ENTRANT.fullmatch(heading):
            stem = re.sub(r"\d+(st|nd|rd|th)?|s\b", "", heading)
            alike[stem].append((numbers, column))
    return [[column for _, column in sorted(group)] for group in alike.values() if len(group) > 1]


def _floats(cells: list[str]) -> Array:
    """An empty cell is 0, and one that can't be read spoils its row's total."""
    values = (number(cell or "0") for cell in cells)
    return np.array([math.nan if value is None else float(value) for value in values])


def _is_constant(values: Array, sample: Array) -> bool:
    """Whether different entries all have the same number there, as they would a class or a year."""
    return values[0] > 0 and (values == values[0]).all() and len(np.unique(sample, axis=0)) > 3


def _holds_totals(values: Array, troops: Array) -> bool:
    return len(values) > 1 and np.mean(np.abs(values - troops.sum(axis=1)) < 1e-6) >= 0.8


def _evidence(sample: Array, agreeing: Array) -> float:
    """How unlikely it is that so many rows have one total by chance, as -log of that chance.

    Were the columns independent, their total would have the sum of their variances. The chance that
    a row meets another's total is then at most the peak of a normal curve.
    """
    rows = sample[agreeing]
    distinct = len({row.tobytes() for row in rows})  # A copy of a row proves nothing.
    whole = (rows == rows.round()).all(axis=1)
    step = 1.0 if whole.mean() >= 0.5 else 0.1
    spread = math.sqrt(2 * math.pi * rows.var(axis=0, ddof=1).sum()) / step
    choices = math.comb(len(sample) - len(rows) + distinct, distinct)
    return max(0.0, (distinct - 1) * math.log(max(1.0, spread)) - math.log(choices))
