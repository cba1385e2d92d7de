"""A contest's field: the legal entries of a file, and the rows that were left out."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cached_property
from itertools import pairwise, takewhile
from os import PathLike
from pathlib import Path
from typing import NamedTuple

import numpy as np

from evo_blotto.engine.arrays import Array
from evo_blotto.games.blotto.contest.layout import Layout, Number, cell_at, layout, letter
from evo_blotto.games.blotto.contest.sheets import count_numbers, number, read_rows
from evo_blotto.settings import InputError

MOST_ENTRIES = 500_000
EXAMPLE = Path(__file__).with_name("generated-field.csv")
_HEADING = re.compile(r"(name|entrant|player|team|castle|battle|points|value|weight|worth)s?:?", re.IGNORECASE)
_STATISTIC = re.compile(r".*\b(totals?|sum|average|avg|mean|median|st\w*\.? ?dev\w*|variance)\b.*", re.IGNORECASE)
_EXTREME = re.compile(r"(min|max)(imum)?:?", re.IGNORECASE)
_THOUSANDS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")


class Entry(NamedTuple):
    #: The row's number as a spreadsheet shows it.
    row: int
    name: str
    troops: tuple[Number, ...]

    @property
    def allocation(self) -> list[float]:
        return [troops if isinstance(troops, int) else float(troops) for troops in self.troops]


class Skipped(NamedTuple):
    row: int
    reason: str


@dataclass(frozen=True)
class Field:
    entries: list[Entry]
    soldiers: int
    skipped: Sequence[Skipped] = ()
    #: How the file was read, for its user to check.
    note: str = ""
    headings: tuple[str, ...] = ()

    @property
    def battles(self) -> int:
        return len(self.entries[0].troops)

    @cached_property
    def scaled(self) -> tuple[Array, int]:
        return whole_numbers([entry.troops for entry in self.entries])

    def typed(self) -> list[str]:
        """The entries as exact text, which is how a run folder keeps them."""
        return [" ".join(map(str, entry.troops)) for entry in self.entries]


def whole_numbers(rows: Sequence[Sequence[Number]]) -> tuple[Array, int]:
    """The troops in the largest fraction of a soldier that makes all whole, and how many of it make a soldier."""
    scale = math.lcm(*{troops.denominator for row in rows for troops in row})
    scaled = (
        rows if scale == 1 else [[troops.numerator * scale // troops.denominator for troops in row] for row in rows]
    )
    return np.array(scaled, np.int64 if scale <= 10**9 else object), scale


def read_field(
    path: str | PathLike[str],
    soldiers: int | None = None,
    battles: int | None = None,
    columns: str | None = None,
    sheet: str | None = None,
) -> Field:
    """Read a file of entries. The name "example" stands for a small generated field."""
    path = EXAMPLE if str(path) == "example" and not Path(path).is_file() else Path(path)
    rows = read_rows(path, sheet)
    try:
        return _field(rows, layout(rows, soldiers, battles, columns), soldiers, path.name)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def pooled(fields: Sequence[Field]) -> Field:
    shapes = {f"{field.soldiers} soldiers over {field.battles} battles": None for field in fields}
    if len(shapes) > 1:
        raise InputError(f"the files are for different games: {', and '.join(shapes)}")
    orders = list({tuple(map(str.lower, field.headings)) for field in fields})
    if len(set(map(frozenset, orders))) < len(orders):
        raise InputError(
            "the files have the same battles in different orders. Give their headings in one order with --columns"
        )
    return Field([entry for field in fields for entry in field.entries], fields[0].soldiers)


def _field(rows: list[list[str]], where: Layout, soldiers: int | None, source: str) -> Field:
    numbered = [(i, row) for i, row in enumerate(rows[where.start :], where.start + 1) if _is_used(row, where)]
    if len(numbered) > MOST_ENTRIES:
        raise InputError(f"it has {len(numbered):,} rows, and the limit is {MOST_ENTRIES:,}")
    entries, skipped, labelled = [], [], _labelled(numbered)
    for i, row in numbered:
        _refuse_swallowed(i, row, where)
        troops = labelled.get(i) or _troops(row, where)
        if isinstance(troops, str):
            skipped.append(Skipped(i, troops))
        else:
            entries.append(Entry(i, " ".join(cell_at(row, column) for column in where.name).strip(), troops))

    totals = [sum(entry.troops) for entry in entries]
    if len(set(totals)) > 1:
        _refuse_thousands(entries, totals, rows, where)
    budget = soldiers or _usual_total(totals, skipped)
    legal = []
    for entry, total in zip(entries, totals):
        if fault := _fault(entry, total, budget, rows[entry.row - 1], where):
            skipped.append(Skipped(entry.row, fault))
        else:
            legal.append(entry)
    skipped.sort()
    if not legal:
        place, reason = skipped[len(skipped) // 2]  # The first may be a header, and the last a total.
        raise InputError(f"it holds no legal entry. Row {place}: {reason}")
    together = where.troops == list(range(where.troops[0], where.troops[-1] + 1))
    places = (
        f"{letter(where.troops[0])}-{letter(where.troops[-1])}" if together else ",".join(map(letter, where.troops))
    )
    headings = tuple(cell_at(where.header, column) for column in where.troops)
    if all(headings):
        ends = (text if len(text) <= 30 else f"{text[:14]}…{text[-15:]}" for text in (headings[0], headings[-1]))
        places += f" ({' to '.join(ends)})"
    how = "as given" if soldiers else "the most common total"
    if 2 * totals.count(budget) < len(totals):
        how += ", though most entries have another total"
    note = f"{source}: {len(legal):,} entries, with troops in columns {places}. Soldiers: {budget:,}, {how}."
    return Field(legal, budget, skipped, note, headings)


def _is_used(row: list[str], where: Layout) -> bool:
    """An unused row of a template has no troops and no words, though it may have a number or a total."""
    return any(cell_at(row, column) for column in where.troops) or any(re.search(r"[^\W\d]", cell) for cell in row)


def _labelled(numbered: list[tuple[int, list[str]]]) -> dict[int, str]:
    """Rows of numbers that are no entries: the battles' worth at the top, and statistics at the bottom."""
    top, bottom = ([(i, next(filter(None, row))) for i, row in part] for part in (numbered[:2], numbered[:-21:-1]))
    found = list(takewhile(lambda pair: _STATISTIC.fullmatch(pair[1]) or _EXTREME.fullmatch(pair[1]), bottom))
    if not any(_STATISTIC.fullmatch(label) for _, label in found):  # Max may be an entrant.
        found = []
    found += takewhile(lambda pair: _HEADING.fullmatch(pair[1]), top)
    return {i: f"it is labelled {label[:30]!r}, so it is not taken for an entry" for i, label in found}


def _refuse_swallowed(i: int, row: list[str], where: Layout) -> None:
    """Two stray quotation marks make one legal cell of all the rows between them."""
    for cell in row:
        if "\n" in cell or "\r" in cell:
            lines = [re.split(r"\s*[,;\t|]\s*", line) for line in cell.splitlines() if line.strip()]
            rows = sum(len(parts) > len(where.troops) <= count_numbers(parts) for parts in lines)
            if rows >= max(1, len(lines) - 1):
                raise InputError(f"row {i} has a quotation mark that seems to swallow the next {rows:,}. Remove it")


def _troops(row: list[str], where: Layout) -> tuple[Number, ...] | str:
    """A row's troops, or why they can't be read."""
    troops = []
    for column in where.troops:
        if column >= len(row):
            return f"it ends before column {letter(column)}"
        value = number((cell := row[column]) or "0")
        if value is None or value < 0:
            fault = f"negative: {cell}" if value else f"not a number: {cell[:30]!r}"
            return f"column {letter(column)} is {fault}"
        troops.append(value)
    # A comma too many moves a number out of the troop columns, and would leave a legal-looking entry.
    if any(row[where.width :]) and number(cell_at(row, max(where.troops) + 1)) is not None:
        return "it has more numbers than there are columns"
    return tuple(troops)


def _refuse_thousands(entries: list[Entry], totals: list[Number], rows: list[list[str]], where: Layout) -> None:
    """Stop where the totals agree better if 2,500 or 2.500 means 2500."""
    regrouped, example = [], ""
    for entry, total in zip(entries[:1000], totals):
        for column, troops in zip(where.troops, entry.troops):
            if _THOUSANDS.fullmatch(cell := rows[entry.row - 1][column]):
                total, example = total + 999 * troops, example or f"{cell} in row {entry.row}"
        regrouped.append(total)
    if max(Counter(regrouped).values()) > max(Counter(totals[:1000]).values()):
        raise InputError(f"{example} seems to have a thousands separator. Save the file without those")


def _usual_total(totals: list[Number], skipped: list[Skipped]) -> int:
    counts = Counter(total for total in totals if total)
    if not counts:
        example = f" Row {skipped[0].row}: {skipped[0].reason}." if skipped else ""
        raise InputError(f"no readable entry has any soldiers.{example}")
    usual = max(counts, key=lambda total: (counts[total], total))
    if usual.denominator != 1 or 2 * sum(total > usual for total in totals) > len(totals):
        raise InputError(f"the most common total, {_decimal(usual)}, can't be the budget. Give it with --soldiers")
    return int(usual)


def _fault(entry: Entry, total: Number, budget: int, row: list[str], where: Layout) -> str:
    if total > budget:
        return f"over budget: {_decimal(total)} soldiers of {budget}"
    if total == budget:
        return ""
    if empty := [column for column in where.troops if not row[column]]:
        return f"column {letter(empty[0])} is empty, and soldiers are left over. Type 0 if that is meant"
    first = entry.row == where.start + 1 and not where.header
    if (
        first
        and len(entry.troops) > 2
        and min(entry.troops) <= 1
        and {b - a for a, b in pairwise(entry.troops)} in ({1}, {-1})
    ):
        return "it counts the battles and misses the budget, so it is taken for a header"
    for column, troops in zip(where.troops, entry.troops):
        if _THOUSANDS.fullmatch(row[column]) and total + 999 * troops <= budget:
            return f"column {letter(column)} is ambiguous: {row[column]} could be {_decimal(troops)} or {1000 * troops}"
    return ""


def _decimal(value: Number) -> str:
    """Every digit, since an entry can be over budget by less than a float shows."""
    whole, part = divmod(Fraction(value) * 10**130, 10**130)
    return f"{whole}.{int(part):0130}".rstrip("0").rstrip(".")
