"""Choosing among the ways to read a file, or refusing where two of them fit."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evo_blotto.contest.reading import labels
from evo_blotto.contest.reading.cells import Number, count_numbers
from evo_blotto.contest.reading.columns import columns_named
from evo_blotto.contest.reading.layout import Layout, Numbers
from evo_blotto.contest.reading.lists import list_columns, spread_out
from evo_blotto.contest.reading.table import Table, cell_at, letter, sampled
from evo_blotto.settings import InputError

#: A file with more rows can't have a battle to each.
MOST_BATTLES = 1100
#: In the units of a layout's score: the lead that settles a choice.
CLEAR_LEAD = 2
#: The head start of an entry to a row, which is the usual way.
USUAL_WAY = 1


class Given(NamedTuple):
    """What the user says of the file."""

    soldiers: int | None = None
    battles: int | None = None
    columns: str | None = None
    layout: str | None = None


def choose(tables: list[Table], given: Given) -> Layout:
    """The one way to read the file. `tables` are the ways to cut its text into cells."""
    layouts = _named(tables, given) if given.columns else _all_layouts(tables, given)
    if not layouts:
        raise InputError(
            "it holds no entries: no rows, columns or lists of numbers that spend one budget"
        )
    layouts = _narrowed(_headed(layouts) or layouts, given)
    layouts = [layout._replace(score=layout.score + _favour(layout)) for layout in layouts]
    layouts.sort(key=lambda layout: (-layout.score, -len(layout.troops)))
    best = layouts[0]
    best_by_table = {layout.table: layout for layout in reversed(layouts)}
    for rival in layouts[1:]:
        is_contender = rival.table is best.table or rival is best_by_table[rival.table]
        if is_contender and _also_fits(rival, best):
            raise InputError(_two_readings(best, rival))
    if given.battles and len(best.troops) != given.battles:
        raise InputError(
            f"it has {len(best.troops)} battles, not {given.battles}, in {describe(best)}"
        )
    if len(best.sample) == 1 and given == Given() and not _is_plainly_one_entry(best):
        raise InputError(
            f"it could be read as one entry of {best.total:.15g} soldiers, with troops in "
            f"{describe(best)}, but one entry can't show that this is right. "
            f"If it is, give --battles {len(best.troops)}"
        )
    return best


def _headed(layouts: list[Layout]) -> list[Layout]:
    """Those whose headings name the battles, unless the totals show that one more belongs."""

    def lacks_a_battle(part: Layout) -> bool:
        wholes = [each for each in layouts if each.table is part.table and _most_agree(each)]
        return not _most_agree(part) and any(set(part.troops) < set(each.troops) for each in wholes)

    return [layout for layout in layouts if layout.is_headed and not lacks_a_battle(layout)]


def _narrowed(layouts: list[Layout], given: Given) -> list[Layout]:
    """Those with the given battles and budget, if there are any."""
    layouts = [each for each in layouts if len(each.troops) == given.battles] or layouts
    on_budget = [each for each in layouts if each.total == given.soldiers]
    return [each for each in on_budget if each.fits or len(each.sample) == 1] or layouts


def _is_plainly_one_entry(layout: Layout) -> bool:
    """Whether its headings say so, or it is a list or a row with no other numbers beside it."""
    side_by_side = max(layout.troops) - min(layout.troops) < len(layout.troops)
    is_a_row = layout.table.row_word == "row" and side_by_side
    return layout.is_headed or (layout.complete and (is_a_row or bool(layout.table.listed)))


def _all_layouts(tables: list[Table], given: Given) -> list[Layout]:
    by_rows, by_columns = _both_ways(tables, given)
    if len(tables) > 1 and _separator_is_enough(by_rows + by_columns):
        return _all_layouts(tables[:1], given)
    longest = max((len(layout.table.listed) for layout in by_rows), default=0)
    if longest:  # Beside lists, a few numbers are scores or ids.
        by_rows = [
            each
            for each in by_rows
            if each.table.listed or each.fits or len(each.troops) >= longest
        ]
    if given.layout:
        return by_rows + by_columns
    by_columns = [each for each in by_columns if _is_likely_turned(each)]
    by_rows = [each for each in by_rows if len(each.troops) > 1 or each.fits or given.battles == 1]
    if _labels_favour(by_rows, by_columns):
        return by_rows
    if _labels_favour(by_columns, by_rows):
        return by_columns
    return by_rows + by_columns


def _both_ways(tables: list[Table], given: Given) -> tuple[list[Layout], list[Layout]]:
    """The layouts with an entry to a row, and those with an entry to a column."""
    views = [table for table in tables if table.row_word != "line"]
    for table in tables:
        views += [spread_out(table, column) for column in list_columns(table)]
    by_rows: list[Layout] = []
    by_columns: list[Layout] = []
    for view in views:
        widest = max(sampled(view.rows)[:5], key=len, default=[])
        too_wide = count_numbers(widest) > MOST_BATTLES
        if given.layout != "columns" and not too_wide:
            by_rows += Numbers(view).layouts()
        if given.layout != "rows" and _can_be_turned(view):
            by_columns += Numbers(view.turn()).layouts()
    return by_rows, by_columns


def _separator_is_enough(layouts: list[Layout]) -> bool:
    """Whether the separator's cells give a layout with headings and nearly the most evidence."""
    most = max((each.evidence for each in layouts), default=0)
    with_headings = [each for each in layouts if each.headings and not each.table.column_names]
    return any(_most_agree(each) and each.evidence > 0.8 * most for each in with_headings)


def _is_likely_turned(layout: Layout) -> bool:
    """An entry to a column is unusual, so labels or totals must speak for it."""
    if len(layout.troops) < 2:
        return False
    return _labelled_as_battles(layout) or (_most_agree(layout) and layout.score > 0)


def _labels_favour(ours: list[Layout], theirs: list[Layout]) -> bool:
    """Whether only our way is labelled as battles, and has at least half of their evidence."""
    labelled = [each.evidence for each in ours if each.fits and _labelled_as_battles(each)]
    if not labelled or any(_labelled_as_battles(each) for each in theirs):
        return False
    their_best = max((each.evidence for each in theirs), default=0)
    return max(labelled) >= their_best / 2


def _most_agree(layout: Layout) -> bool:
    return layout.fits and 2 * layout.agreeing > len(layout.sample)


def _can_be_turned(table: Table) -> bool:
    filled = [row for row in table.rows if any(row)]
    numbers_beside = table.listed and any(
        count_numbers(row[: table.listed.start]) for row in filled[:MOST_BATTLES]
    )
    return len(filled) <= MOST_BATTLES and not numbers_beside


def _labelled_as_battles(layout: Layout) -> bool:
    """Whether the headings say that its columns are battles, or that its rows are entrants."""
    headings = layout.headings
    if all(labels.BATTLE.fullmatch(cell_at(headings, column)) for column in layout.troops):
        return True
    before_troops = headings[: min(layout.troops)]
    pattern = labels.BATTLE if layout.table.turned else labels.NAME
    return any(pattern.fullmatch(cell) for cell in before_troops)


def _favour(layout: Layout) -> float:
    return 0 if layout.table.turned else USUAL_WAY


def _also_fits(rival: Layout, best: Layout) -> bool:
    if _same_entries(rival, best):
        return False
    if rival.is_headed and best.is_headed:
        return rival.fits or not best.fits
    is_close = rival.score > best.score - CLEAR_LEAD
    if rival.table is not best.table:
        strong = rival.evidence >= max(CLEAR_LEAD, best.evidence / 2)
        credible = rival.evidence > CLEAR_LEAD or not best.fits
        return rival.fits and (strong or (is_close and credible))
    if is_close:
        return rival.fits or not best.complete or (rival.numbered and not best.fits)
    if rival.numbered and _most_agree(rival) and not best.numbered:
        return True
    return _is_one_round(rival, best)


def _same_entries(first: Layout, second: Layout) -> bool:
    """Two ways to cut a file into cells can differ in a row or two, yet find the same battles."""
    if first.table is second.table or len(first.troops) != len(second.troops):
        return False
    if first.table.turned != second.table.turned:
        return np.array_equal(first.sample, second.sample)
    ours = {row.tobytes() for row in first.sample}
    theirs = {row.tobytes() for row in second.sample}
    return 2 * len(ours & theirs) > min(len(ours), len(theirs))


def _is_one_round(part: Layout, whole: Layout) -> bool:
    """Two rounds side by side also add up to the same total in every row."""
    rest = len(whole.troops) - len(part.troops)
    if min(len(part.troops), rest) < 3 or not set(part.troops) < set(whole.troops):
        return False
    first_numbers = {_first_number(cell_at(whole.headings, column)) for column in whole.troops}
    counted_once = whole.numbered and len(first_numbers) == len(whole.troops)
    equal_shares = whole.total > part.total and whole.total % part.total == 0
    return (
        part.fits
        and part.agreeing >= whole.agreeing
        and part.evidence > 3
        and equal_shares
        and not counted_once
    )


def _first_number(heading: str) -> str:
    match = re.search(r"\d+", heading)
    return match[0] if match else ""


def _named(tables: list[Table], given: Given) -> list[Layout]:
    """The layouts within the columns that the user has named."""
    assert given.columns
    table = tables[0]
    for each in tables:
        if each.row_word == "line" and given.columns.lower() in each.column_names:
            table = each
            break
    if given.layout == "columns":
        table = table.turn()
    numbers = Numbers(table)
    lists = {column: Numbers(spread_out(table, column)) for column in list_columns(table)}
    header = max([numbers.header, *(each.header for each in lists.values())])
    if table.row_word == "line":
        headings = table.column_names
    elif header >= 0:
        headings = table.rows[header]
    else:
        headings = []
    width = max(map(len, table.rows), default=1)
    columns = columns_named("--columns", given.columns, headings, width, avoid=numbers.wordy)
    if len(columns) == 1 and columns[0] in lists:
        return list(lists[columns[0]].layouts())
    return [numbers.layout_of(columns)] if numbers.body else []


def describe(layout: Layout) -> str:
    """Where the troops are, as in "columns B-K (Castle 1 to Castle 10)"."""
    table = layout.table
    troops = layout.troops
    if table.listed:
        return _describe_lists(table, troops)
    if table.column_names:
        return f"{table.place(troops[0])} to {table.place(troops[-1])}"
    way = "rows" if table.turned else "columns"
    where = f"{way} {_as_option(layout)}"
    first = cell_at(layout.headings, troops[0])
    last = cell_at(layout.headings, troops[-1])
    if first and last:
        where += f" ({shortened(first)} to {shortened(last)})"
    return where


def _describe_lists(table: Table, troops: list[int]) -> str:
    place = table.place(table.list_column)
    if place in ("list 1", "the list", "the key list"):
        where = f"each {table.row_word}'s list"
    elif table.row_word == "line":
        where = f"each line's {place}"
    else:
        where = f"the lists in {place}"
    if len(troops) < len(table.listed):
        first = troops[0] - table.listed.start + 1
        last = troops[-1] - table.listed.start + 1
        return f"numbers {first} to {last} of {where}"
    return where


def shortened(text: str) -> str:
    return text if len(text) <= 30 else f"{text[:14]}…{text[-15:]}"


def _as_option(layout: Layout) -> str:
    """The value of --columns that gives these troops."""
    table = layout.table
    troops = layout.troops
    if table.listed and table.row_word == "line":
        return f"'{table.place(table.list_column)}'"
    if table.listed:
        return letter(table.list_column)
    names = [str(column + 1) if table.turned else letter(column) for column in troops]
    together = troops == list(range(troops[0], troops[-1] + 1))
    return f"{names[0]}-{names[-1]}" if together and len(names) > 1 else ",".join(names)


def two_orders(layout: Layout, numbers: Sequence[Number]) -> str:
    """For a row at the top that counts the battles, but not from first to last."""
    by_number = [column for _, column in sorted(zip(numbers, layout.troops))]
    turned = " --layout columns" if layout.table.turned else ""
    reordered = _as_option(layout._replace(troops=by_number))
    return (
        f"it can be read in two ways, since it starts with {','.join(map(str, numbers))}. Those "
        f"are the battles' numbers (--columns {reordered}{turned}), or else their worth "
        f"(--columns {_as_option(layout)}{turned}). Give the option that is right"
    )


def _two_readings(first: Layout, second: Layout) -> str:
    return (
        f"it can be read in two ways: as {_reading(first, second)}, "
        f"or as {_reading(second, first)}. Give the option that is right"
    )


def _reading(layout: Layout, other: Layout) -> str:
    return (
        f"{layout.total:.15g} soldiers over {len(layout.troops)} battles, "
        f"with an entry to each {layout.table.row_word} and troops in {describe(layout)} "
        f"({_deciding_option(layout, other)})"
    )


def _deciding_option(layout: Layout, other: Layout) -> str:
    """What to type to get this layout and not the other."""
    table = layout.table
    if table.turned != other.table.turned:
        return "--layout columns" if table.turned else "--layout rows"
    if table.listed and (table is other.table or not other.table.listed):
        return f"--battles {len(layout.troops)} --soldiers {layout.total:.15g}"
    option = f"--columns {_as_option(layout)}"
    if table.turned:
        option += " --layout columns"
    return option
