"""Sorting a table's rows, so that each with a number is an entry or is left out for a reason."""

import re
from collections import Counter
from operator import itemgetter

from evo_blotto.contest.field import Absent, Entry, Skipped
from evo_blotto.contest.reading import labels, people, summaries
from evo_blotto.contest.reading.cells import (
    DIGIT,
    Number,
    count_numbers,
    decimal,
    has_words,
    number,
)
from evo_blotto.contest.reading.layout import Layout
from evo_blotto.contest.reading.names import MOST_WORDS, find_names
from evo_blotto.contest.reading.summaries import Row
from evo_blotto.contest.reading.table import cell_at, row_name, sampled
from evo_blotto.games.blotto.caps import Caps, over_a_cap
from evo_blotto.settings import InputError

_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_ERROR = re.compile(r"#[A-Z/0_]+[!?]?|Err:\d+")
#: The reasons whose details are only numbers. Any other may quote a cell.
_IN_NUMBERS = ("over budget", "under budget", "over a cap", "wrong length")


def _joined(cells: list[str], columns: list[int]) -> str:
    return " ".join([cell_at(cells, column) for column in columns]).strip()


class Sorter:
    """Reads every row under one layout."""

    def __init__(self, layout: Layout, soldiers: int | None, caps: Caps | None = None) -> None:
        self.layout = layout
        self.table = layout.table
        self.troops = layout.troops
        self.sample = [row for row in sampled(self.table.rows) if count_numbers(self._cells(row))]
        lengths = Counter(map(len, self.sample))
        usual_length = max(lengths, key=lengths.__getitem__, default=0)
        self.width = max(len(layout.headings), usual_length)
        self.others = [column for column in range(self.width) if column not in self.troops]
        self.names = find_names(layout, self.sample, self.others)
        self.name_columns = self.names.columns
        #: By index, the rows that are left out and why, and the titles above the entries.
        self.reasons: dict[int, str] = {}
        self.titles: list[int] = []
        #: The entries that hold the mean of the others, though they have a name like those.
        self.at_the_mean: list[int] = []

        self._refuse_swallowed()
        rows = self._rows_of_numbers()
        self._refuse_thousands(rows)
        self.first_row = rows[0] if rows else None
        rows = self._without_summaries(rows, soldiers or layout.total)
        self.budget = soldiers or self._usual_total(rows)
        faults = {row.position: self._fault(row) for row in rows if row.total != self.budget}
        self.legal = self._without(rows, faults)
        if caps:
            self.legal = self._within_caps(self.legal, caps)

    def _within_caps(self, rows: list[Row], caps: Caps) -> list[Row]:
        battles = len(self.troops)
        if len(caps) == 1:
            caps *= battles
        if len(caps) != battles:
            raise InputError(f"it has {battles} battles, and there are {len(caps)} caps")
        faults = {row.position: over_a_cap(row.troops, caps) for row in rows}
        reasons = {index: f"over a cap: {fault}" for index, fault in faults.items() if fault}
        return self._without(rows, reasons)

    def leave_out_under_budget(self) -> None:
        reasons = {
            row.position: f"under budget: {decimal(row.total)} soldiers of {self.budget}"
            for row in self.legal
            if row.total < self.budget
        }
        self.legal = self._without(self.legal, reasons)

    def keep_one_each(self, whose: list[str], keep: str) -> None:
        """`whose` has a person for each legal row."""
        kind = f"replaced by {'an earlier' if keep == 'first' else 'a later'} entry"
        reasons = {
            self.legal[place].position: f"{kind}: {self.where(self.legal[kept].position)} counts"
            for place, kept in people.replaced(whose, keep).items()
        }
        self.legal = self._without(self.legal, reasons)

    def _without_summaries(self, rows: list[Row], likely_budget: float) -> list[Row]:
        labelled = {
            row.position: summaries.by_label(row, likely_budget, is_first=row is rows[0])
            for row in rows
            if row.label
        }
        rows = self._without(rows, labelled)
        if not likely_budget:
            return rows
        known = {index for index, reason in labelled.items() if reason.startswith("a summary")}
        reasons, self.at_the_mean = summaries.by_content(rows, likely_budget, known)
        return self._without(rows, reasons)

    def numbers_out_of_order(self) -> tuple[Number, ...]:
        """A first row that was left out and could number the battles in another order, or ()."""
        row = self.first_row
        if row is None or not self.reasons.get(row.position, "").startswith("headings"):
            return ()
        in_order = tuple(range(1, len(row.troops) + 1))
        is_shuffled = row.troops != in_order and tuple(sorted(row.troops)) == in_order
        return row.troops if is_shuffled and not self.layout.numbered else ()

    def _without(self, rows: list[Row], reasons: dict[int, str]) -> list[Row]:
        self.reasons |= {index: reason for index, reason in reasons.items() if reason}
        return [row for row in rows if row.position not in self.reasons]

    def entries(self, name_columns: list[int]) -> list[Entry]:
        return [
            Entry(self.table.first + row.position, name, row.troops)
            for row, name in zip(self.legal, self.names_in(name_columns))
        ]

    def names_in(self, columns: list[int]) -> list[str]:
        """A name for each legal row."""
        return [_joined(self.table.rows[row.position], columns) for row in self.legal]

    def absent(self, name_columns: list[int]) -> list[Absent]:
        absent = []
        for index, reason in sorted(self.reasons.items()):
            cells = self.table.rows[index]
            name = _joined(cells, name_columns)
            kind = reason.partition(": ")[0]
            is_labelled = labels.means_statistic(name) or labels.means_heading(name)
            is_a_heading = kind.startswith(("headings", summaries.WORTH))
            if index < self.layout.header or is_labelled or is_a_heading:
                continue
            # Such a row without a name is a note of the organiser's, or an unused row.
            has_a_name = 0 < len(name.split()) <= MOST_WORDS
            if kind in ("no troops", "a summary") and not has_a_name:
                continue
            # A comma too many may have moved a private cell into the column of names.
            if kind == "not a number" and any(cells[self.width :]):
                name = ""
            public = reason if kind in _IN_NUMBERS else kind
            absent.append(Absent(self.table.first + index, name, public))
        return absent

    def skipped(self) -> list[Skipped]:
        return [
            Skipped(self.table.first + index, reason)
            for index, reason in sorted(self.reasons.items())
        ]

    def where(self, index: int) -> str:
        return f"{self.table.row_word} {row_name(self.table.row_word, self.table.first + index)}"

    def columns_left_out(self, name_columns: list[int]) -> list[int]:
        """The columns beside the troops and the names in which some entry has a number."""
        rows = [self.table.rows[row.position] for row in self.legal]
        width = max(map(len, rows))
        others = [column for column in range(width) if column not in self.troops + name_columns]
        return [
            column for column in others if any(DIGIT.search(cell_at(row, column)) for row in rows)
        ]

    def _cells(self, row: list[str]) -> list[str]:
        return [cell_at(row, column) for column in self.troops]

    def _rows_of_numbers(self) -> list[Row]:
        """The rows whose troop cells can all be read. Any other meant as an entry gets a reason."""
        rows: list[Row] = []
        last = max(self.troops)
        pick = itemgetter(*self.troops, last)  # With one more, so that it always gives a tuple.
        before = [column for column in self.others if column < min(self.troops)]
        for index, cells in enumerate(self.table.rows):
            if index == self.layout.header:
                continue
            troops: tuple[Number | None, ...] = (None,)
            if last < len(cells) <= self.width:
                troops = tuple(map(number, pick(cells)[:-1]))
            if None in troops or min(troops) < 0:  # type: ignore[type-var,operator]
                read = self._read_closely(index, cells, bool(rows))
                if read is None:
                    continue
                troops = read
            label = _joined(cells, self.name_columns)
            named = bool(label)
            if not named and self.others:
                named = not self.name_columns and any(cells[column] for column in before)
                label = self._words_beside(cells)
            rows.append(Row(index, label, named, troops, sum(troops)))  # type: ignore[arg-type]
        return rows

    def _words_beside(self, cells: list[str]) -> str:
        """The first cell of words outside the troop columns, or ""."""
        for column in self.others:
            cell = cell_at(cells, column)
            if has_words(cell):
                return cell
        return ""

    def _read_closely(
        self, index: int, cells: list[str], entries_began: bool
    ) -> tuple[Number, ...] | None:
        """The troops of a row with an empty or odd cell, or None if it has none."""
        troop_cells = self._cells(cells)
        has_numbers = count_numbers(cells) > 0 or index in self.table.faults
        if not any(re.search(r"[^\W_]", cell) for cell in cells):
            return None
        below_headings = entries_began or 0 <= self.layout.header < index
        if not has_numbers and not below_headings and not any(map(_ERROR.fullmatch, troop_cells)):
            self.titles.append(index)
            return None
        reason = self.table.faults.get(index) or self._unreadable(cells)
        if reason:
            self.reasons[index] = reason
            return None
        return tuple(number(cell or "0") or 0 for cell in troop_cells)

    def _unreadable(self, cells: list[str]) -> str:
        if not any(self._cells(cells)):
            return "no troops"
        if self._cells(cells) == self._cells(self.layout.headings):
            return "headings: the same as above"
        for column in self.troops:
            place = self.table.place(column)
            if column >= len(cells):
                return f"too short: it ends before {place}"
            value = number(cells[column] or "0")
            if _ERROR.fullmatch(cells[column]):
                return f"an error cell: {place} is {cells[column]}"
            if value is None:
                return f"not a number: {place} is {cells[column][:30]!r}"
            if value < 0:
                return f"negative: {place} is {cells[column]}"
        # A comma too many moves a number out of the troop columns, and the rest may look legal.
        if any(cells[self.width :]) and number(cell_at(cells, max(self.troops) + 1)) is not None:
            return "too long: it has more numbers than there are columns"
        return ""

    def _usual_total(self, rows: list[Row]) -> int:
        counts = Counter(row.total for row in rows if row.total)
        if not counts:
            examples = [
                f" {self.where(index).capitalize()}: {reason}."
                for index, reason in self.reasons.items()
            ]
            raise InputError(f"no readable entry has any soldiers.{''.join(examples[:1])}")
        usual = max(counts, key=lambda total: (counts[total], total))
        over = sum(row.total > usual for row in rows)
        if counts[usual] == 1 and len(counts) > 2:
            raise InputError(
                "no two entries have the same total. "
                "If they are entries, give the budget with --soldiers"
            )
        if usual.denominator != 1 or over > counts[usual]:
            raise InputError(
                f"the most common total, {decimal(usual)}, can't be the budget. "
                "Give it with --soldiers"
            )
        return int(usual)

    def _fault(self, row: Row) -> str:
        """Why a row that misses the budget is left out, or "" if it is legal."""
        if row.total > self.budget:
            return f"over budget: {decimal(row.total)} soldiers of {self.budget}"
        if row.position < self.layout.header:
            return "above the headings: it also misses the budget"
        cells = self.table.rows[row.position]
        for column, troops in zip(self.troops, row.troops):
            place = self.table.place(column)
            if not cells[column]:
                return (
                    f"an empty cell: {place} is empty, and soldiers are left over. "
                    "Type 0 if that is meant"
                )
            if _THOUSANDS.fullmatch(cells[column]) and row.total + 999 * troops <= self.budget:
                readings = f"{decimal(troops)} or {1000 * troops}"
                return f"ambiguous: {cells[column]} in {place} could be {readings}"
        after = max(self.troops) + 1
        completes_budget = number(cell_at(cells, after)) == self.budget - row.total
        if completes_budget and not self._holds_numbers(after):
            return f"too long: its last soldiers seem to be in {self.table.place(after)}"
        return ""

    def _holds_numbers(self, column: int) -> bool:
        return 2 * count_numbers([cell_at(row, column) for row in self.sample]) > len(self.sample)

    def _refuse_thousands(self, rows: list[Row]) -> None:
        """Stop where the totals agree better if 2,500 or 2.500 means 2500."""
        totals = Counter(row.total for row in rows[:1000])
        regrouped: Counter[Number] = Counter()
        example = ""
        for row in rows[:1000]:
            total = row.total
            for cell, troops in zip(self._cells(self.table.rows[row.position]), row.troops):
                if _THOUSANDS.fullmatch(cell):
                    total += 999 * troops
                    example = example or f"{cell} in {self.where(row.position)}"
            regrouped[total] += 1
        if example and max(regrouped.values()) > max(totals.values()):
            raise InputError(
                f"{example} seems to have a thousands separator. Save the file without those"
            )

    def _refuse_swallowed(self) -> None:
        """Two stray quotation marks make one valid cell of all the rows between them.

        A file with any ordinary cell of several lines comes from a program that quotes with care.
        """
        swallowing = []
        for index, cells in enumerate(self.table.rows):
            text = "".join(cells)
            if "\n" in text or "\r" in text:
                column = next(
                    column for column, cell in enumerate(cells) if "\n" in cell or "\r" in cell
                )
                lines = [line for line in cells[column].splitlines()[1:] if line.strip()]
                if column in self.troops or not self._are_rows(lines, column):
                    return
                swallowing.append((index, len(lines)))
        if swallowing:
            index, count = swallowing[0]
            raise InputError(
                f"{self.where(index)} has a quoted cell of several lines, and all {count:,} after "
                "its first look like entries. If a stray quotation mark has swallowed them, "
                "remove it. If it is a comment, join its lines"
            )

    def _are_rows(self, lines: list[str], quoted: int) -> bool:
        """Whether each line would be a whole row, the last one up to the quoted column."""
        on_budget = 0
        for place, line in enumerate(lines, 1):
            cells = re.split(r"\s*[,;\t|]\s*", line.strip())
            if place == len(lines) and quoted < min(self.troops):
                return len(lines) > 1 and 2 * on_budget >= len(lines) - 1
            troops = [number(cell) for cell in self._cells(cells)]
            if None in troops or len(cells) <= quoted or number(cells[quoted]) is not None:
                return False
            on_budget += sum(troops) == self.layout.total  # type: ignore[arg-type]
        return bool(lines) and 2 * on_budget >= len(lines)
