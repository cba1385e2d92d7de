"""A field has one reading, or else its user is asked to choose."""

import shlex
from typing import NamedTuple

from evo_blotto.contest.field import letter
from evo_blotto.contest.reading import labels
from evo_blotto.contest.reading.cells import DIGIT
from evo_blotto.contest.reading.layout import Layout, Numbers
from evo_blotto.contest.reading.lists import list_columns, spread_out
from evo_blotto.contest.reading.table import Table, cell_at, columns_named, sampled
from evo_blotto.settings import InputError

#: An entry has fewer cells than this, so a longer line of cells holds many entries.
MOST_COLUMNS = 2100


class Given(NamedTuple):
    """It holds what the user says of the file."""

    soldiers: int | None = None
    battles: int | None = None
    columns: str | None = None
    layout: str | None = None


def choose(table: Table, given: Given) -> Layout:
    """Return the table's one reading, or raise InputError with the option for each."""
    if given.columns:
        found = [_named(table.turn() if given.layout == "columns" else table, given.columns)]
    else:
        found = readings(table, given)
    if not found:
        raise InputError(
            "it holds no entries: no rows, columns or lists of numbers that spend one budget. "
            "If it does, say where with --columns, and give the budget with --soldiers"
        )
    if len(found) > 1:
        raise several_readings(found)
    layout = found[0]
    if given.battles and len(layout.troops) != given.battles:
        count = len(layout.troops)
        raise InputError(f"it has {count} battles, not {given.battles}, in {describe(layout)}")
    return layout


def readings(table: Table, given: Given) -> list[Layout]:
    """Headings that name the battles settle it. Otherwise each set whose totals agree counts."""
    views = _views(table, given.layout)
    found = [layout for view in views for layout in view.headed()]
    if not found:
        found = _one_way([layout for view in views for layout in view.agreeing()])
    elif len(found) == 1 and not found[0].most_agree:
        # A battle may have a heading of another kind, such as "Capital".
        wider = [each for view in views if view.table is found[0].table for each in view.agreeing()]
        found += [each for each in wider if set(found[0].troops) < set(each.troops)]
    found = found or _all_numbers(views, given)
    found = [each for each in found if len(each.troops) == given.battles] or found
    return [each for each in found if each.total == given.soldiers] or found


def _views(table: Table, layout: str | None) -> list[Numbers]:
    """Return the table and each of its columns of lists, with an entry to a row or to a column."""
    views = []
    lists = [spread_out(table, column) for column in list_columns(table)]
    for each in lists if table.row_word == "line" and not table.listed else [table, *lists]:
        if layout != "columns" and len(max(sampled(each.rows), key=len, default=[])) < MOST_COLUMNS:
            views.append(Numbers(each))
        if layout != "rows" and sum(map(any, each.rows)) < MOST_COLUMNS:
            views.append(Numbers(each.turn()))
    return views


def _one_way(layouts: list[Layout]) -> list[Layout]:
    """Keep the entries as rows or as columns, unless both ways have about as much evidence."""
    layouts = [each for each in layouts if each.varies] or layouts
    by_rows = [each for each in layouts if not each.table.turned]
    by_columns = [each for each in layouts if each.table.turned and each.most_agree]
    for_rows = max((each.evidence for each in by_rows), default=0)
    for_columns = max((each.evidence for each in by_columns), default=0)
    if for_columns > 2 * for_rows:
        return by_columns
    are_people = any(labels.NAME.fullmatch(cell) for each in by_rows for cell in each.headings)
    return by_rows if are_people or for_rows >= 2 * for_columns else by_rows + by_columns


def _all_numbers(views: list[Numbers], given: Given) -> list[Layout]:
    """Where no totals agree, take all the numbers of a single entry, or of a game that is given."""
    found: list[Layout] = []
    for view in views:
        blocks = [block for block in view.blocks if len(block) > 1 or len(block) == given.battles]
        figures = [cell for row in view.body for cell in row if DIGIT.search(cell)]
        is_alone = list(map(len, blocks)) == [len(figures)] and view.table.row_word != "item"
        is_asked = view.groups or given.soldiers or given.battles
        if (is_alone or is_asked) and (given.layout or not view.table.turned):
            found += map(view.layout, view.groups or blocks)
    return found


def _named(table: Table, text: str) -> Layout:
    """Return the layout within the columns that the user has named."""
    numbers = Numbers(table)
    lists = {column: Numbers(spread_out(table, column)) for column in list_columns(table)}
    headings = max((view.headings for view in [numbers, *lists.values()]), key=len)
    width = max(map(len, table.rows), default=1)
    columns = columns_named("--columns", text, headings or table.column_names, width, numbers.wordy)
    if len(columns) == 1 and columns[0] in lists:
        return lists[columns[0]].layout(list(lists[columns[0]].table.listed))
    return numbers.layout(columns)


def several_readings(layouts: list[Layout], why: str = "") -> InputError:
    """The message has the smaller sets first, since a larger one is often two things together."""
    lines = [f"it can be read in {len(layouts)} ways{why}. Give the option that is right:"]
    both_ways = any(each.table.turned for each in layouts)
    for layout in sorted(layouts, key=lambda each: len(each.troops)):
        option = f"--columns {_as_option(layout)}"
        if layout.table.row_word == "position":
            option = "--layout columns"
        elif both_ways:
            option += " --layout columns" if layout.table.turned else " --layout rows"
        lines.append(
            f"  {option} for {layout.total:,.15g} soldiers over {len(layout.troops)} battles, "
            f"with an entry to each {layout.table.row_word} and troops in {describe(layout)}"
        )
    return InputError("\n".join(lines))


def describe(layout: Layout) -> str:
    """Say where the troops are, as in "columns B-K (Castle 1 to Castle 10)"."""
    table = layout.table
    first, last = layout.troops[0], layout.troops[-1]
    if table.is_one_value:
        return f"{table.place(table.list_column)} of each {table.row_word}"
    if table.column_names:
        return f"{table.place(first)} to {table.place(last)}"
    where = f"{'rows' if table.turned else 'columns'} {_as_option(layout)}"
    headings = [cell_at(layout.headings, column)[:40] for column in (first, last)]
    return f"{where} ({' to '.join(headings)})" if all(headings) else where


def _as_option(layout: Layout) -> str:
    """Return the value of --columns that gives these troops."""
    table = layout.table
    if table.is_one_value and table.row_word == "line":
        return shlex.quote(table.place(table.list_column))
    troops = [table.list_column] if table.is_one_value else layout.troops
    # Letters would be mistaken for headings such as A to E.
    has_letters = any(letter(column) in layout.headings for column in (troops[0], troops[-1]))
    names = [str(each + 1) if table.turned or has_letters else letter(each) for each in troops]
    together = troops == list(range(troops[0], troops[-1] + 1))
    return f"{names[0]}-{names[-1]}" if together and len(names) > 1 else ",".join(names)
