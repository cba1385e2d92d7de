"""This package reads a contest's entries from a file. A field has one reading, or gets a message.

1. `sheets`, `documents` and `lists` cut the file into a `table` of cells.
2. `layout` finds the sets of columns that could be the troops, and `choice` takes one or refuses.
3. `rows` makes each row an entry or gives the reason why not, and `people` finds whose each is.
"""

import io
import re
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from evo_blotto.contest.field import Entry, Field, Skipped, one_each, within_rules
from evo_blotto.contest.reading import documents, lists, sheets
from evo_blotto.contest.reading.cells import DIGIT
from evo_blotto.contest.reading.choice import Given, choose, describe, readings
from evo_blotto.contest.reading.layout import Layout
from evo_blotto.contest.reading.people import NameColumns
from evo_blotto.contest.reading.reshaping import normalised
from evo_blotto.contest.reading.rows import RowClassifier
from evo_blotto.contest.reading.table import SAMPLE, Rows, Table, cell_at, joined
from evo_blotto.games.blotto.replies.allocations import Caps
from evo_blotto.games.blotto.rules import CAPS
from evo_blotto.games.blotto.searches import Reading
from evo_blotto.settings import InputError, checked
from evo_blotto.text import read_text, small_enough
from evo_blotto.wording import counted

MEGABYTES = 200
MOST_ENTRIES = 500_000
EXAMPLE = Path(__file__).parents[1] / "generated-field.csv"
JSON = (".json", ".jsonl")
#: The lines around a file that was copied from a chat or from Markdown.
FENCE = re.compile(r"^```\w*", re.MULTILINE)


def read_field(
    path: str | PathLike[str],
    soldiers: int | None = None,
    battles: int | None = None,
    columns: str | None = None,
    sheet: str | None = None,
    layout: str | None = None,
    caps: Any = None,
    names: str | None = None,
    keep: str | None = None,
    exact_budget: bool = False,
    id: str | None = None,
) -> Field:
    """Read a file of entries.

    Args:
        path: The file. The name "example" stands for a small generated field.
        soldiers: The budget. It is the most common total unless given.
        battles: The number of battles, which rules out readings with any other.
        columns: The troop columns, such as "B-K".
        sheet: The sheet or the JSON key that holds the entries.
        layout: "rows" or "columns", whichever the entries are.
        caps: The most soldiers that each battle takes. Entries over a cap are left out.
        names: The column with the entrants' names, or "none".
        keep: "first" or "last", for which of a person's legal entries counts. All do unless given.
        exact_budget: Whether to leave out entries that don't use all the soldiers.
        id: The column that tells people apart for `keep`.
    """
    is_example = str(path) == "example" and not Path(path).is_file()
    path = small_enough(EXAMPLE if is_example else Path(path), MEGABYTES)
    reading = Reading(layout=layout, names=names, keep=keep, exact_budget=exact_budget, id=id)
    given = Given(soldiers, battles, columns, reading.layout)
    if caps is not None:
        caps = checked("caps", caps, CAPS)
    text = "" if path.suffix.lower() in sheets.SPREADSHEETS else FENCE.sub("", read_text(path))
    try:
        elsewhere: list[str] = []
        if path.suffix.lower() in sheets.SPREADSHEETS:
            table, elsewhere = sheets.read_spreadsheet(path, sheet)
        elif path.suffix.lower() in JSON or documents.STARTS_LIKE_JSON.match(text):
            table, elsewhere = documents.read_json(text, sheet)
        else:
            table = _text_as_table(text, given)
        filled = sum(map(any, table.rows))
        if filled > MOST_ENTRIES + 100:  # Titles and headings come on top.
            raise InputError(f"it has {filled:,} rows, and the limit is {MOST_ENTRIES:,} entries")
        return _field(choose(normalised(table), given), given, caps, reading, path.name, elsewhere)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _text_as_table(text: str, given: Given) -> Table:
    """Cut the text at its separator, unless that cuts lists apart, as in `Ann: 9,2,3`."""
    lines = io.StringIO(text, newline="").readlines()
    separator = sheets.find_separator(lines[:SAMPLE])
    rows = sheets.read_rows(lines, separator)
    if len(rows) < len(lines):  # A cell of several lines, which only real CSV has.
        sheets.check_quotes(lines, separator)
        return Table(rows)

    def merit(table: Table) -> tuple[bool, int, int]:
        merits = [(False, 0, 0)]
        for layout in readings(normalised(table), given):
            has_headings = bool(layout.headings) and " " not in separator and layout.most_agree
            merits.append((has_headings, layout.agreeing, len(layout.troops)))
        return max(merits)

    by_cells = merit(Table(rows[:SAMPLE]))
    is_one_column = max(map(len, rows), default=0) == 1 and not by_cells[0]
    if is_one_column or merit(lists.read_lines(lines[:SAMPLE])) > by_cells:
        return lists.read_lines(lines)
    return Table(rows)


def _field(
    layout: Layout, given: Given, caps: Caps | None, reading: Reading, file: str, others: list[str]
) -> Field:
    """`others` are the file's other sheets or keys, which are left out."""
    table = layout.table
    people = NameColumns(layout)
    chosen = [] if reading.names is None else people.named("--names", reading.names)
    names = people.names if reading.names is None else chosen
    classifier = RowClassifier(layout, people.width, people.names, given.soldiers)
    if not given.columns:
        classifier.check_order()
    rows = {table.first + row.position: table.rows[row.position] for row in classifier.legal}
    left_out = _columns_left_out(layout, list(rows.values()), names) + others
    field = Field(
        [Entry(at, joined(rows[at], names), row.troops) for at, row in zip(rows, classifier.legal)],
        classifier.budget,
        skipped=[Skipped(table.first + at, why) for at, why in sorted(classifier.reasons.items())],
        note=_note(classifier, left_out, bool(given.soldiers)),
        headings=tuple(cell_at(layout.headings, column) for column in layout.troops),
        left_out=left_out,
        row_word=table.row_word,
        withheld=people.withheld(names, are_given=reading.names is not None),
        name_choices=people.unsettled() if reading.names is None else [],
        absent=people.absent(classifier.reasons, names),
    )
    field = within_rules(field, caps, reading.exact_budget)
    if reading.keep:
        ids = people.named("--id", reading.id) if reading.id else []
        field = one_each(field, people.identities(ids, chosen), reading.keep)
    count = counted(len(field.entries), "entry", "entries")
    return replace(field, note=f"{file}: {count}, {field.note}")


def _columns_left_out(layout: Layout, rows: Rows, names: list[int]) -> list[str]:
    """Name the columns beside the troops and the names in which some entry has a number."""
    left_out = []
    for column in sorted(set(range(max(map(len, rows)))) - {*layout.troops, *names}):
        if any(DIGIT.search(cell_at(row, column)) for row in rows):
            place = layout.table.place(column)
            heading = "" if layout.table.column_names else cell_at(layout.headings, column)
            what = "the rest of " if column == layout.table.list_column else ""
            left_out.append(f"{what}{place} ({heading[:40]})" if heading else what + place)
    return left_out


def _note(classifier: RowClassifier, left_out: list[str], budget_given: bool) -> str:
    """Say how the file was read, for its user to check."""
    how = "as given" if budget_given else "the most common total"
    if 2 * sum(row.total == classifier.budget for row in classifier.legal) < len(classifier.legal):
        how += ", though most entries have another total"
    note = f"with troops in {describe(classifier.layout)}. Soldiers: {classifier.budget:,}, {how}."
    if classifier.titles:
        ends = dict.fromkeys(classifier.table.where(classifier.titles[end]) for end in (0, -1))
        left_out = [f"the text in {' to '.join(ends)}", *left_out]
    return f"{note} Left out: {', '.join(left_out)}." if left_out else note
