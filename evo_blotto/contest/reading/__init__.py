"""Reading a contest's entries from a file, under one rule: every number in it is accounted for.

A number is a troop, or it is in a row or column that is named as left out. The steps are:

1. `sheets`, `delimited`, `documents` and `lists` cut the file into a `table` of cells, which
   `reshaping` tidies.
2. `layout` lists the ways in which that could hold entries, and `choice` takes one or refuses.
3. `rows` sorts the rows into entries and the rest. `summaries` tells a row of means from an entry,
   `names` finds whose each entry is, and `people` who has several.
"""

import io
import re
import shlex
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from evo_blotto.contest.field import Field
from evo_blotto.contest.reading import delimited, documents, lists, people
from evo_blotto.contest.reading.choice import (
    Given,
    choose,
    describe,
    shortened,
    two_orders,
)
from evo_blotto.contest.reading.columns import columns_named
from evo_blotto.contest.reading.layout import Layout
from evo_blotto.contest.reading.reshaping import in_wide_form, without_dashes
from evo_blotto.contest.reading.rows import Sorter
from evo_blotto.contest.reading.sheets import SPREADSHEETS, read_spreadsheet
from evo_blotto.contest.reading.table import Table, cell_at
from evo_blotto.games.blotto.rules import CAPS
from evo_blotto.games.blotto.searches import Reading
from evo_blotto.settings import InputError, checked
from evo_blotto.text import read_text, small_enough
from evo_blotto.wording import counted, listing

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
    """
    if str(path) == "example" and not Path(path).is_file():
        path = EXAMPLE
    path = Path(path)
    small_enough(path, MEGABYTES)
    reading = Reading(layout=layout, names=names, keep=keep, exact_budget=exact_budget)
    given = Given(soldiers, battles, columns, reading.layout)
    if caps is not None:
        caps = checked("caps", caps, CAPS)
    text = "" if path.suffix.lower() in SPREADSHEETS else FENCE.sub("", read_text(path))
    try:
        tables, elsewhere = _tables(path, text, sheet)
        filled = sum(any(row) for row in tables[0].rows)
        if filled > MOST_ENTRIES + 100:
            raise InputError(f"it has {filled:,} rows, and the limit is {MOST_ENTRIES:,} entries")
        tables = [in_wide_form(without_dashes(table)) for table in tables]
        layout_found = choose(tables, given)
        sorter = Sorter(layout_found, soldiers, caps)
        if not columns and sorter.numbers_out_of_order():
            raise InputError(two_orders(layout_found, sorter.numbers_out_of_order()))
        if reading.exact_budget:
            sorter.leave_out_under_budget()
        return _field(sorter, bool(soldiers), reading, path.name, elsewhere)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _tables(path: Path, text: str, sheet: str | None) -> tuple[list[Table], list[str]]:
    """The ways to cut the file into cells, and its sheets or keys that those leave out."""
    if path.suffix.lower() in SPREADSHEETS:
        table, elsewhere = read_spreadsheet(path, sheet)
        return [table], elsewhere
    lines = io.StringIO(text, newline="").readlines()
    # Lines that each hold a list are no JSON document, and can be read all the same.
    has_other_lines = any(line.strip() and not line.startswith("[") for line in lines)
    must_be_json = path.suffix.lower() in JSON and has_other_lines
    if must_be_json or text.lstrip().startswith(("[", "{")):
        try:
            document = documents.parse_json(text)
        except ValueError as error:
            if must_be_json:
                raise InputError(f"it is not valid JSON: {error}") from None
        else:
            table, elsewhere = documents.read_document(document, sheet)
            return [table], elsewhere

    separator = delimited.find_separator(lines)
    rows = delimited.read_rows(lines, separator)
    delimited.check_quotes(lines, rows, separator)
    if not lists.cuts_lists(lines, rows):
        return [Table(rows)], []
    if lists.are_set_off(lines):
        return [lists.read_lines(lines)], []
    return [Table(rows), lists.read_lines(lines)], []


def _field(
    sorter: Sorter, budget_given: bool, reading: Reading, source: str, elsewhere: list[str]
) -> Field:
    layout = sorter.layout
    if not sorter.legal:
        indexes = sorted(sorter.reasons)
        middle = indexes[len(indexes) // 2]  # The first may be a header, and the last a total.
        where = sorter.where(middle).capitalize()
        raise InputError(f"it holds no legal entry. {where}: {sorter.reasons[middle]}")
    names = reading.names
    name_columns = sorter.name_columns if names is None else _name_columns(sorter, names)
    told_apart = ""
    if reading.keep:
        whose, columns = _whose(sorter, name_columns if names else [])
        sorter.keep_one_each(whose, reading.keep)
        told_apart = f" People are known by {listing([_column_name(layout, c) for c in columns])}."
    entries = sorter.entries(name_columns)
    if len(entries) > MOST_ENTRIES:
        raise InputError(f"it has {len(entries):,} entries, and the limit is {MOST_ENTRIES:,}")

    left_out = [_column_name(layout, column) for column in sorter.columns_left_out(name_columns)]
    left_out += elsewhere
    note = f"{source}: {_note(sorter, left_out, budget_given)}{told_apart}"
    headings = tuple(cell_at(layout.headings, column) for column in layout.troops)
    field = Field(
        entries, sorter.budget, sorter.skipped(), note, headings, left_out, layout.table.row_word
    )
    field = replace(
        field, absent=sorter.absent(name_columns), repeated=people.repeated_names(entries)
    )
    if names is not None:
        return replace(field, naming="given")
    choices = [_as_names_option(layout, columns) for columns in sorter.names.choices]
    naming = "private" if sorter.names.are_private else "found"
    return replace(field, naming=naming, name_choices=choices)


def _whose(sorter: Sorter, given: list[int]) -> tuple[list[str], list[int]]:
    """A person for each legal row, and the columns that tell. Two people may share a name."""
    columns = given or sorter.name_columns
    names = sorter.names_in(columns)
    if len(sorter.names.addresses) == 1:
        addresses = sorter.names_in(sorter.names.addresses)
        return [address or name for address, name in zip(addresses, names)], sorter.names.addresses
    if not any(names):
        raise InputError("--keep needs the entrants' names. Say which column has them with --names")
    choices = [] if given else sorter.names.choices
    if any(people.repeats(sorter.names_in(each)) != people.repeats(names) for each in choices):
        options = " or ".join(f"--names {_as_names_option(sorter.layout, c)}" for c in choices)
        raise InputError(f"--keep needs to know which column tells people apart: {options}")
    return names, columns


def _name_columns(sorter: Sorter, names: str) -> list[int]:
    if names.strip().lower() == "none":
        return []
    table = sorter.table
    headings = table.column_names if table.row_word == "line" else sorter.layout.headings
    columns = columns_named("--names", names, headings, sorter.width, avoid=sorter.troops)
    if not set(columns).isdisjoint(sorter.troops):
        raise InputError(f"--names {names} names a column of troops")
    return columns


def _as_names_option(layout: Layout, columns: list[int]) -> str:
    headings = [cell_at(layout.headings, column) for column in columns]
    if all(headings):
        return shlex.quote(",".join(headings))
    return ",".join(str(column + 1) for column in columns)


def _note(sorter: Sorter, left_out: list[str], budget_given: bool) -> str:
    """How the file was read, for its user to check."""
    entries = len(sorter.legal)
    note = counted(entries, "entry", "entries")
    if sorter.table.turned:
        note += f", one to a {sorter.table.row_word}"
    note += f", with troops in {describe(sorter.layout)}."

    how = "as given" if budget_given else "the most common total"
    on_budget = sum(row.total == sorter.budget for row in sorter.legal)
    if 2 * on_budget < entries:
        how += ", though most entries have another total"
    note += f" Soldiers: {sorter.budget:,}, {how}."

    places = [sorter.where(index) for index in sorter.titles]
    if len(places) > 3:
        titles = [f"the text from {places[0]} to {places[-1]}"]
    else:
        titles = [f"the title in {place}" for place in places]
    if titles or left_out:
        note += f" Left out: {', '.join(titles + left_out)}."
    for index in sorter.at_the_mean[:3]:
        note += f" The entry in {sorter.where(index)} equals the mean, and counts all the same."
    return note


def _column_name(layout: Layout, column: int) -> str:
    table = layout.table
    place = table.place(column)
    if column == table.list_column:
        return f"what stands beside the list in {place}"
    heading = "" if table.column_names else cell_at(layout.headings, column)
    return f"{place} ({shortened(heading)})" if heading else place
