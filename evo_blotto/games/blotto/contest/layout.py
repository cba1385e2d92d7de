"""Where the entries are in a sheet: the header, the troop columns, and the column of names."""

import re
from collections import Counter
from fractions import Fraction
from itertools import pairwise
from statistics import median
from typing import NamedTuple

from evo_blotto.games.blotto.contest.sheets import Rows, count_numbers, number
from evo_blotto.settings import InputError

#: The layout is judged on this many rows, spread over the file.
SAMPLE = 1000
#: The most columns of other numbers on either side of the troops.
MOST_BESIDE = 4
_NOT_TROOPS = re.compile(
    r"(\w+[ _])?(id|#|no\.?|nr\.?)|number|index|row|entry|time ?stamp|time|date|year|round|age|"
    r"(total|sum)\b.*|score|points|rank|place|wins|ties|losses|"
    r".*\b(unused|unspent|remaining|left ?over|(soldiers|troops|budget) left)\b.*",
    re.IGNORECASE,
)
_NAME = re.compile(r".*\b(name|entrant|player|team|author|user|username|nickname)\b.*", re.IGNORECASE)
_PART_OF_NAME = re.compile(r"(first|last|given|family|sur|fore)[ _]?name", re.IGNORECASE)
_ASK = "Name the troop columns with --columns, as in --columns B-K"

Number = int | Fraction


class Layout(NamedTuple):
    #: The index of the first row of entries, and the header above it, if any.
    start: int
    header: list[str]
    troops: list[int]
    #: The name's columns: one, a first and a last name's, or none.
    name: list[int]
    #: How many cells a row usually has.
    width: int


def letter(column: int) -> str:
    """A spreadsheet's name for a column: A, B, ..., Z, AA."""
    return (letter(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def cell_at(row: list[str], column: int) -> str:
    return row[column] if column < len(row) else ""


def layout(rows: Rows, soldiers: int | None, battles: int | None, columns: str | None) -> Layout:
    filled = [row for row in rows if any(row)]
    counts = [count for row in filled[:: len(filled) // SAMPLE + 1] if (count := count_numbers(row))]
    if not counts:
        raise InputError("it holds no entries: no cell is a number. Each battle needs a column of its own")
    # The row that a typical number is in, since unused rows of a template may hold a number or two.
    usual = median(count for count in counts for _ in range(min(count, 100)))
    start = next(i for i, row in enumerate(rows) if 2 * count_numbers(row) > usual)
    wide = [i for i in reversed(range(start)) if 2 * sum(map(bool, rows[i])) > usual]
    above = min(wide, key=lambda i: count_numbers(rows[i]) > 0, default=None)  # An entry may be mostly empty.
    header = [] if above is None else rows[above]
    body = [row for row in rows[start :: len(rows) // SAMPLE + 1] if 2 * count_numbers(row) > usual]
    width = len(header) or Counter(map(len, body)).most_common(1)[0][0]
    troops = _named(columns, header, max(map(len, body))) if columns else _found(header, body, soldiers, battles)
    if battles and len(troops) != battles:
        raise InputError(f"it has {len(troops)} troop columns, not {battles}")
    others = [column for column in range(width) if column not in troops]
    names = [column for column in others if _NAME.fullmatch(cell_at(header, column).replace("_", " "))]
    names += [c for c in others if c < min(troops) and any(cell_at(row, c)[:1].isalpha() for row in body)]
    parts = [c for c in others if _PART_OF_NAME.fullmatch(cell_at(header, c))]
    return Layout(start if above is None else above + 1, header, troops, parts if len(parts) == 2 else names[:1], width)


def _named(columns: str, header: list[str], width: int) -> list[int]:
    """The columns in a list of headings, letters, numbers from 1, and ranges of any of those."""
    spellings = [range(1, width + 1), map(letter, range(width)), header]
    known = {str(name).lower(): column for names in spellings for column, name in enumerate(names)}
    chosen: list[int] = []
    for item in (item.strip().lower() for item in columns.split(",")):
        ends = [known.get(end.strip(), -1) for end in ([item] if item in known else re.split(r"[-:]|\.\.", item))]
        if len(ends) > 2 or min(ends) < 0 or ends[0] > ends[-1]:
            raise InputError(f"it has no column or range {item!r}; its columns are A-{letter(width - 1)}, or 1-{width}")
        chosen += range(ends[0], ends[-1] + 1)
    if len(set(chosen)) < len(chosen):
        raise InputError(f"--columns {columns} names a column twice")
    return chosen


def _found(header: list[str], body: Rows, soldiers: int | None, battles: int | None) -> list[int]:
    """Troop columns are those that add up to the same total in most rows, which an id or a date would spoil."""
    numeric = _numeric(header, body)
    parsed = ([number(cell_at(row, column) or "0") for column in numeric] for row in body)
    table = [[value for value in row if value is not None] for row in parsed if None not in row]
    if not table:
        return numeric
    spans = [
        slice(left, len(numeric) - right)
        for left in range(MOST_BESIDE + 1)
        for right in range(MOST_BESIDE + 1)
        if (size := len(numeric) - left - right) >= min(2, len(numeric)) and size == (battles or size)
    ]
    spans = [span for span in spans if battles or _plausible(table, span)]
    if soldiers and all(2 * _agreement(table, span, soldiers) <= len(table) for span in spans):
        soldiers = None  # A few rows can meet any total by chance, once battles are left out.
    tried = [(span, _agreement(table, span, soldiers)) for span in spans]
    if not tried:
        raise InputError(f"it has {len(numeric)} columns of numbers, and {battles or 'no'} battles were expected")
    top = max(agreeing for _, agreeing in tried)
    good = [(span, agreeing) for span, agreeing in tried if 2 * agreeing > top or not top]
    # Headings that count up, such as Castle 1 to Castle 10, settle it, and the order of battles too.
    for span, _ in good:
        if numeric[span] == _numbered(header, numeric):
            return sorted(numeric[span], key=lambda column: [int(n) for n in re.findall(r"\d+", header[column])])
    (span, agreeing), *others = sorted(good, key=lambda pair: pair[0].start - pair[0].stop)
    if others and len(numeric[others[0][0]]) == len(numeric[span]):
        raise InputError(f"the troops could be in more than one place. {_ASK}")
    for edge in (span.start, span.stop - 1):
        values = [row[edge] for row in table]
        constant = len(set(values)) == 1 and values[0] and len(values) >= 10 and not (soldiers or battles)
        if constant or (len(values) > 2 and _counts_up(values) and 2 * agreeing <= len(table)):
            raise InputError(f"column {letter(numeric[edge])} may or may not hold troops. {_ASK}")
    return numeric[span]


def _numeric(header: list[str], body: Rows) -> list[int]:
    """Columns that hold a number in most rows, or between those, a number wherever they hold anything."""
    cells = [[cell_at(row, column) for row in body] for column in range(int(median(map(len, body))))]
    counts = {c: count_numbers(cells[c]) for c in range(len(cells)) if not _NOT_TROOPS.fullmatch(cell_at(header, c))}
    full = [column for column, count in counts.items() if 2 * count >= len(body)]
    if not full:
        raise InputError(f"no column holds numbers in most rows. {_ASK}")
    sparse = [c for c, count in counts.items() if c not in full and 2 * count > sum(map(bool, cells[c]))]
    kept = full + [c for c in sparse if full[0] < c < full[-1]]
    totals = [sum(number(cell_at(row, c)) or 0 for c in kept) for row in body] if sparse else []
    for c in sorted(set(sparse).difference(kept)):  # The first or the last battle may be left empty by most.
        with_it = [total + (number(cell) or 0) for total, cell in zip(totals, cells[c])]
        if max(Counter(with_it).values()) > max(Counter(totals).values()):
            kept, totals = [*kept, c], with_it
    return sorted(kept)


def _numbered(header: list[str], numeric: list[int]) -> list[int]:
    stems = {column: re.sub(r"\d+", "0", cell_at(header, column).lower()) for column in numeric}
    common = Counter(stem for stem in stems.values() if "0" in stem).most_common(1)
    return [column for column, stem in stems.items() if common and stem == common[0][0]]


def _agreement(table: list[list[Number]], span: slice, soldiers: int | None) -> int:
    totals = Counter(sum(row[span]) for row in table)
    return totals[soldiers] if soldiers else totals.most_common(1)[0][1]


def _plausible(table: list[list[Number]], span: slice) -> bool:
    """False where the span ends in a column of totals, or leaves out what could well be troops."""

    def totals(column: int, rest: slice) -> bool:
        return len(table) > 2 and 10 * sum(row[column] == sum(row[rest]) for row in table) >= 9 * len(table)

    first, last = span.start, span.stop - 1
    if last - first > 1 and (totals(first, slice(first + 1, span.stop)) or totals(last, slice(first, last))):
        return False
    if len(table) >= 10:
        return True
    # In so few rows, some columns may add up alike by chance.
    budget, left_out = max(sum(row[span]) for row in table), [*range(first), *range(span.stop, len(table[0]))]
    columns = {column: [row[column] for row in table] for column in left_out}
    return all(_counts_up(values) or max(values) > budget or totals(c, span) for c, values in columns.items())


def _counts_up(values: list[Number]) -> bool:
    return len(values) > 1 and all(a < b for a, b in pairwise(values))
