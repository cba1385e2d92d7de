"""Each row of a table is classified as an entry or a title, or is left out for a reason.

A label alone never makes a row a summary. Its numbers or its place must bear that out.
"""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.contest.reading import labels
from evo_blotto.contest.reading.cells import Number, count_numbers, decimal, number
from evo_blotto.contest.reading.choice import several_readings
from evo_blotto.contest.reading.layout import Layout
from evo_blotto.contest.reading.table import SAMPLE, UNCLEAR, cell_at, joined
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError

_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
NO_ENTRIES = SUMMARY, WORTH, HEADINGS = "a summary", "the battles' worth", "headings"
_WHAT_TO_DO = "If it is no entry, delete it. If it is one, move it between two other entries"


class Row(NamedTuple):
    """It is a row whose troop cells are all numbers. Its position is its index in the table."""

    position: int
    name: str
    troops: tuple[Number, ...]
    total: Number


class RowClassifier:
    """It reads every row under one layout. `label` has the columns that name a row."""

    def __init__(self, layout: Layout, width: int, label: list[int], soldiers: int | None) -> None:
        self.layout = layout
        self.table = layout.table
        self.troops = layout.troops
        self.width = width
        #: By index, the rows that are left out and why, and the titles above the entries.
        self.reasons = dict(self.table.faults)
        self.titles: list[int] = []
        self.legal = self._rows_of_numbers(label)
        if self.legal and layout.agreeing:
            self._leave_out(_summaries(self.legal, soldiers or layout.total, layout.header >= 0))
        for index, reason in self.reasons.items():
            if reason.startswith(UNCLEAR):
                raise InputError(f"{self.table.where(index)} {reason.partition(': ')[2]}")
        self._refuse_thousands()
        self.budget = soldiers or self._usual_total()
        off_budget = [row for row in self.legal if row.total != self.budget]
        self._leave_out({row.position: self._fault(row) for row in off_budget})
        if not self.legal:  # The first reason may be for headings, and the last for a total.
            reasons = [f"In {self.table.where(at)}: {why}" for at, why in self.reasons.items()]
            middle = reasons[len(reasons) // 2 :][:1]
            raise InputError(". ".join(["it holds no legal entry", *middle]))

    def _leave_out(self, reasons: dict[int, str]) -> None:
        self.reasons |= {index: reason for index, reason in reasons.items() if reason}
        self.legal = [row for row in self.legal if row.position not in self.reasons]

    def _cells(self, row: list[str]) -> list[str]:
        return [cell_at(row, column) for column in self.troops]

    def _rows_of_numbers(self, label: list[int]) -> list[Row]:
        """Return the rows whose troops can all be read. Any other gets a reason, or is a title."""
        rows: list[Row] = []
        last = max(self.troops)
        pick = itemgetter(*self.troops, last)  # With one more, so that it always gives a tuple.
        for index, cells in enumerate(self.table.rows):
            if index == self.layout.header or index in self.reasons:
                continue
            troops: Any = (None,)
            if last < len(cells) <= self.width:
                troops = tuple(map(number, pick(cells)[:-1]))
            if None in troops or min(troops) < 0:
                if not any(re.search(r"[^\W_]", cell) for cell in cells):
                    continue
                is_above = not rows and not 0 <= self.layout.header < index
                if is_above and not count_numbers(cells):
                    self.titles.append(index)
                    continue
                if reason := self._unreadable(cells):
                    self.reasons[index] = reason
                    continue
                troops = tuple(number(cell or "0") for cell in self._cells(cells))
            rows.append(Row(index, joined(cells, label), troops, sum(troops)))
        return rows

    def _unreadable(self, cells: list[str]) -> str:
        if cells == self.layout.headings:
            return f"{HEADINGS}: the same as above"
        if not any(self._cells(cells)):
            return "no troops"
        for column in self.troops:
            place = self.table.place(column)
            if column >= len(cells):
                return f"too short: it ends before {place}"
            value = number(cells[column] or "0")
            if value is None:
                return f"not a number: {place} is {cells[column][:30]!r}"
            if value < 0:
                return f"negative: {place} is {cells[column]}"
        # A comma too many moves a number out of the troop columns, and the rest may look legal.
        if any(cells[self.width :]) and number(cell_at(cells, max(self.troops) + 1)) is not None:
            return "too long: it has more numbers than there are columns"
        return ""

    def check_order(self) -> None:
        """Refuse headings such as 3,2,1, which may number the battles or give their worth."""
        for index, reason in self.reasons.items():
            numbers: list[Any] = [number(cell) or 0 for cell in self._cells(self.table.rows[index])]
            in_order = list(range(1, len(numbers) + 1))
            is_shuffled = numbers != in_order and sorted(numbers) == in_order
            if reason.startswith(HEADINGS) and is_shuffled and self.layout.header < 0:
                by_number = [column for _, column in sorted(zip(numbers, self.troops))]
                both = [self.layout._replace(troops=by_number), self.layout]
                where = self.table.where(index)
                raise several_readings(both, f", as {where} numbers the battles or has their worth")

    def _usual_total(self) -> int:
        counts = Counter(row.total for row in self.legal if row.total)
        usual = max(counts, key=lambda total: (counts[total], total), default=0)
        is_chance = counts[usual] == 1 and len(counts) > 2
        over = sum(row.total > usual for row in self.legal)
        if is_chance or not usual or usual.denominator != 1 or over > counts[usual]:
            raise InputError("its totals show no budget, so give that with --soldiers")
        return int(usual)

    def _fault(self, row: Row) -> str:
        """Say why a row that misses the budget is left out, or return "" if it is legal."""
        if row.total > self.budget:
            return f"over budget: {decimal(row.total)} soldiers of {self.budget}"
        if row.position < self.layout.header:
            return f"{HEADINGS}: it stands above them, and misses the budget"
        cells = self.table.rows[row.position]
        for column, troops in zip(self.troops, row.troops):
            place = self.table.place(column)
            if not cells[column]:
                return f"an empty cell: {place} is empty, and soldiers are left. Type 0 if so meant"
            if _THOUSANDS.fullmatch(cells[column]) and row.total + 999 * troops <= self.budget:
                return f"ambiguous: {cells[column]} in {place} could be {1000 * troops}"
        return ""

    def _refuse_thousands(self) -> None:
        """Beside 500 soldiers, 2,500 or 2.500 is hardly two and a half."""
        rows = [self._cells(self.table.rows[row.position]) for row in self.legal[:SAMPLE]]
        cells = [cell for row in rows for cell in row]
        grouped = [cell for cell in cells if _THOUSANDS.fullmatch(cell)]
        if grouped and any(cell.isdecimal() and int(cell) > 100 for cell in cells):
            raise InputError(f"{grouped[0]} seems to have a thousands separator. Remove those")


def _summaries(rows: list[Row], budget: float, has_headings: bool) -> dict[int, str]:
    """Return, by position, why rows are no entries. An empty reason is none."""
    troops = np.fromiter(chain.from_iterable(row.troops for row in rows), float)
    troops = troops.reshape(len(rows), -1)
    excess = troops.sum(axis=1).round(9) - budget
    decimals = np.sum([(abs(troops - troops.round(n)) > 1e-12).any(axis=1) for n in range(9)], 0)
    finer = decimals > np.median(decimals)
    named = np.array([bool(row.name) for row in rows])
    nameless = ~named & (2 * named[excess == 0].sum() > (excess == 0).sum())
    labelled = np.array([bool(labels.STATISTIC.fullmatch(row.name)) for row in rows])
    ordinary = ~(nameless | finer | (labelled & (excess != 0)))
    suspects = np.flatnonzero(labelled | ~ordinary).tolist()
    most = 6 + 20_000 // len(rows)  # In a large field, only those nearest its ends are checked.
    ends = (0, len(rows) - 1)
    reasons = {}
    for place in {*suspects[:most], *suspects[-most:], *ends}:
        position, name, *_ = rows[place]
        held = _statistics_held(troops, place, decimals[place], ordinary, excess / budget)
        # Many entrants spread their soldiers evenly, and a large field's mean is even too.
        is_even = np.ptp(troops[place]) <= 1 and not finer[place]
        reason = ""
        for statistic, is_exact in held:
            is_announced = labels.STATISTICS[statistic].fullmatch(name)
            is_unsigned = nameless[place] and (excess[place] or not is_even)
            is_rounded = finer[place] and not is_exact and (place in ends or excess[place])
            if is_announced or is_rounded or is_unsigned or (finer[place] and not name):
                reason = f"{SUMMARY}: it holds the {statistic} of the entries"
            elif statistic == "mean" and place in ends and name and not is_even:
                reason = reason or f"{UNCLEAR}: holds the mean of the other entries. {_WHAT_TO_DO}"
        if not reason and excess[place] and finer[place] and (labelled | nameless)[place]:
            reason = f"{SUMMARY}: it misses the budget, with finer fractions than the entries"
        if not reason and place in ends and len(rows) > 1:
            may_be_headings = place == 0 and not has_headings
            reason = _other_row(rows[place], excess[place], nameless[place], may_be_headings)
        reasons[position] = reason
    return reasons


def _statistics_held(
    troops: Array, place: int, decimals: int, ordinary: Array, excess: Array
) -> Iterator[tuple[str, bool]]:
    """Yield each statistic of the other rows that this one equals, and whether exactly."""
    places = np.arange(len(troops))
    others = (places != place) & (excess < 0.5)  # A row of totals is far over the budget.
    section = (places[:place][~ordinary[:place]].max(initial=-1) < places) & (places < place)
    # A fraction may have been cut off rather than rounded.
    tolerance = 10.0**-decimals * (1 - 1e-6) if decimals else 0.5 + 1e-9
    groups = others & [ordinary, ordinary & (excess <= 0), ordinary | (excess == 0), section]
    for group in {group.tobytes(): group for group in groups}.values():
        rows = troops[group]
        if len(rows) < 2 or not np.ptp(rows, axis=0).any():
            continue
        statistics = {
            "mean": rows.mean(axis=0),
            "median": np.median(rows, axis=0),
            "standard deviation": rows.std(axis=0, ddof=1),
            "total": rows.sum(axis=0),
            "minimum": rows.min(axis=0),
            "maximum": rows.max(axis=0),
        }
        for statistic, values in statistics.items():
            error = np.abs(troops[place] - values).max()
            if error <= tolerance:
                yield statistic, error < 1e-9 and decimals < 9


def _other_row(row: Row, excess: float, is_nameless: bool, may_be_headings: bool) -> str:
    """Say why the first or the last row holds the battles' worth or headings, or return ""."""
    lowest = min(row.troops)
    counts = lowest in (0, 1) and sorted(row.troops) == [lowest + n for n in range(len(row.troops))]
    weights = f"give --weights {','.join(map(decimal, row.troops))}"
    if labels.WORTH.fullmatch(row.name) and (counts or excess):
        return f"{WORTH}: labelled {row.name!r}. To play with it, {weights}"
    if may_be_headings and labels.HEADING.fullmatch(row.name):
        return f"{HEADINGS}: labelled {row.name!r}"
    if excess and counts and (is_nameless or (may_be_headings and not row.name)):
        return f"{HEADINGS}: it counts the battles. If that is their worth, {weights}"
    if excess and is_nameless and may_be_headings:
        return f"{HEADINGS}: it comes first, has no name, and misses the budget"
    if excess < 0 and labels.STATISTICS["mean"].fullmatch(row.name):
        return f"{UNCLEAR}: is labelled like a mean, and is not that of the entries. {_WHAT_TO_DO}"
    return ""
