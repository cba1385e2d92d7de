"""Choosing among the ways to read a file, or refusing where two of them fit."""

import re
from typing import NamedTuple

import numpy as np

from evo_blotto.games.blotto.contest.reading import labels
from evo_blotto.games.blotto.contest.reading.cells import count_numbers
from evo_blotto.games.blotto.contest.reading.layout import Layout, Numbers
from evo_blotto.games.blotto.contest.reading.lists import list_columns, spread_out
from evo_blotto.games.blotto.contest.reading.table import Table, cell_at, letter, sampled
from evo_blotto.settings import InputError

#: A file with more rows can't have a battle to each.
MOST_BATTLES = 1100
#: In the units of a layout's score: the lead that settles a choice, what a given budget or count of battles adds
#: to the layouts that have it, and the head start of an entry to a row, which is the usual way.
CLEAR_LEAD = 2
AS_GIVEN = 4
USUAL_WAY = 1


class Given(NamedTuple):
    """What the user says of the file."""

    soldiers: int | None = None
    battles: int | None = None
    columns: str | None = None
    layout: str | None = None


def choose(tables: list[Table], given: Given) -> Layout:
    """The one way to read the file. `tables` are the ways in which its text can be cut into cells."""
    layouts = _named(tables, given) if given.columns else _all_layouts(tables, given)
    if not layouts:
        raise InputError(
            "it holds no entries: no rows, columns or lists of numbers that spend one budget"
        )
    layouts = [layout._replace(score=layout.score + _favour(layout, given)) for layout in layouts]
    layouts.sort(key=lambda layout: (-layout.score, -len(layout.troops)))
    best = layouts[0]
    best_by_table = {layout.table: layout for layout in reversed(layouts)}
    for rival in layouts[1:]:
        is_contender = rival.table is best.table or rival is best_by_table[rival.table]
        if is_contender and _also_fits(rival, best, given):
            raise InputError(_two_readings(best, rival))
    if given.battles and len(best.troops) != given.battles:
        raise InputError(
            f"it has {len(best.troops)} battles, not {given.battles}, in {describe(best)}"
        )
    return best


def _all_layouts(tables: list[Table], given: Given) -> list[Layout]:
    views = [spread_out(table, column) for table in tables for column in list_columns(table)]
    views = [table for table in tables if table.row_word != "line"] + views
    by_rows: list[Layout] = []
    by_columns: list[Layout] = []
    for view in views:
        too_wide = count_numbers(max(sampled(view.rows)[:5], key=len, default=[])) > MOST_BATTLES
        if given.layout != "columns" and not too_wide:
            by_rows += Numbers(view).layouts()
        if given.layout != "rows" and _can_be_turned(view):
            by_columns += Numbers(view.turn()).layouts()

    with_headings = [
        each for each in by_rows + by_columns if each.headings and not each.table.column_names
    ]
    most = max((each.evidence for each in by_rows + by_columns), default=0)
    if len(tables) > 1 and any(
        _most_agree(each) and each.evidence > 0.8 * most for each in with_headings
    ):
        return _all_layouts(tables[:1], given)  # The separator parts the cells well enough.
    if any(
        layout.table.listed for layout in by_rows
    ):  # Beside lists, a few numbers are scores or ids.
        longest = max(len(layout.table.listed) for layout in by_rows)
        by_rows = [
            each
            for each in by_rows
            if each.table.listed or each.fits or len(each.troops) >= longest
        ]
    if given.layout:
        return by_rows + by_columns
    by_columns = [layout for layout in by_columns if len(layout.troops) > 1]
    by_columns = [
        each
        for each in by_columns
        if _labelled_as_battles(each) or (_most_agree(each) and each.score > 0)
    ]
    by_rows = [each for each in by_rows if len(each.troops) > 1 or each.fits or given.battles == 1]
    for ours, theirs in ((by_rows, by_columns), (by_columns, by_rows)):
        labelled = [each.evidence for each in ours if each.fits and _labelled_as_battles(each)]
        unlabelled = [each.evidence for each in theirs if not _labelled_as_battles(each)]
        if (
            labelled
            and len(unlabelled) == len(theirs)
            and max(labelled) >= max(unlabelled, default=0) / 2
        ):
            return ours
    return by_rows + by_columns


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
    if layout.table.turned:
        return any(labels.BATTLE.fullmatch(cell) for cell in headings[: min(layout.troops)])
    return any(labels.NAME.fullmatch(cell) for cell in headings[: min(layout.troops)])


def _favour(layout: Layout, given: Given) -> float:
    favour = 0 if layout.table.turned else USUAL_WAY
    if layout.total == given.soldiers:
        favour += AS_GIVEN
    if len(layout.troops) == given.battles:
        favour += AS_GIVEN
    return favour


def _also_fits(rival: Layout, best: Layout, given: Given) -> bool:
    if _same_entries(rival, best):
        return False
    if rival.table is not best.table:
        settled = abs(_favour(best, given) - _favour(rival, given)) > USUAL_WAY
        strong = rival.evidence >= max(CLEAR_LEAD, best.evidence / 2)
        close = rival.score > best.score - CLEAR_LEAD and (
            rival.evidence > CLEAR_LEAD or not best.fits
        )
        return rival.fits and not settled and (strong or close)
    if _favour(best, given) > _favour(rival, given) and rival.score < best.score - CLEAR_LEAD:
        return False
    if rival.score > best.score - CLEAR_LEAD:
        return rival.fits or not best.complete or (rival.numbered and not best.fits)
    return (rival.numbered and _most_agree(rival) and not best.numbered) or _is_one_round(
        rival, best
    )


def _same_entries(first: Layout, second: Layout) -> bool:
    """Two ways of cutting a file into cells can differ in a row or two, and yet find the same battles."""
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
    first_numbers = {
        re.search(r"\d+|$", cell_at(whole.headings, column))[0] for column in whole.troops
    }  # type: ignore[index]
    counted_once = whole.numbered and len(first_numbers) == len(whole.troops)
    equal_shares = whole.total > part.total and whole.total % part.total == 0
    return (
        part.fits
        and part.agreeing >= whole.agreeing
        and part.evidence > 3
        and equal_shares
        and not counted_once
    )


def _named(tables: list[Table], given: Given) -> list[Layout]:
    """The layouts within the columns that the user has named."""
    assert given.columns
    lines = [
        table
        for table in tables
        if table.row_word == "line" and given.columns.lower() in table.column_names
    ]
    table = (lines or tables)[0]
    if given.layout == "columns":
        table = table.turn()
    numbers = Numbers(table)
    lists = {column: Numbers(spread_out(table, column)) for column in list_columns(table)}
    header = max([numbers.header, *(each.header for each in lists.values())])
    headings = (
        table.column_names
        if table.row_word == "line"
        else table.rows[header]
        if header >= 0
        else []
    )
    columns = _columns_named(given.columns, headings, max(map(len, table.rows), default=1))
    if len(columns) == 1 and columns[0] in lists:
        return list(lists[columns[0]].layouts())
    return [numbers.layout_of(columns)] if numbers.body else []


def _columns_named(names: str, headings: list[str], width: int) -> list[int]:
    """The columns in a list of headings, letters, numbers from 1, and ranges of any of those."""
    spellings = [range(1, width + 1), map(letter, range(width)), headings]
    known = {
        str(name).lower(): column for spelling in spellings for column, name in enumerate(spelling)
    }
    chosen: list[int] = []
    for item in names.split(","):
        item = item.strip().lower()
        words = [item] if item in known else re.split(r"[-:]|\.\.", item)
        ends = [known.get(word.strip(), -1) for word in words]
        if len(ends) > 2 or min(ends) < 0 or ends[0] > ends[-1]:
            raise InputError(
                f"it has no column or range {item!r}; its columns are A-{letter(width - 1)}, or 1-{width}"
            )
        chosen += range(ends[0], ends[-1] + 1)
    if len(set(chosen)) < len(chosen):
        raise InputError(f"--columns {names} names a column twice")
    return chosen


def describe(layout: Layout) -> str:
    """Where the troops are, as in "columns B-K (Castle 1 to Castle 10)"."""
    table = layout.table
    troops = layout.troops
    if table.listed:
        where = table.place(table.list_column)
        own = where in ("list 1", "the list", "the key list")
        if own or table.row_word == "line":
            where = f"each {table.row_word}'s {'list' if own else where}"
        else:
            where = f"the lists in {where}"
        if len(troops) < len(table.listed):
            where = f"numbers {troops[0] - table.listed.start + 1} to {troops[-1] - table.listed.start + 1} of {where}"
        return where
    if table.column_names:
        return f"{table.place(troops[0])} to {table.place(troops[-1])}"
    where = f"{'rows' if table.turned else 'columns'} {_as_option(layout)}"
    ends = [cell_at(layout.headings, column) for column in (troops[0], troops[-1])]
    return f"{where} ({shortened(ends[0])} to {shortened(ends[1])})" if all(ends) else where


def shortened(text: str) -> str:
    return text if len(text) <= 30 else f"{text[:14]}…{text[-15:]}"


def _as_option(layout: Layout) -> str:
    """The value of --columns that gives these troops."""
    table = layout.table
    troops = layout.troops
    if table.listed:
        return (
            f"'{table.place(table.list_column)}'"
            if table.row_word == "line"
            else letter(table.list_column)
        )
    names = [str(column + 1) if table.turned else letter(column) for column in troops]
    together = troops == list(range(troops[0], troops[-1] + 1))
    return f"{names[0]}-{names[-1]}" if together and len(names) > 1 else ",".join(names)


def _two_readings(first: Layout, second: Layout) -> str:
    readings = []
    for layout, other in ((first, second), (second, first)):
        way = "columns" if layout.table.turned else "rows"
        if layout.table.turned != other.table.turned:
            option = f"--layout {way}"
        elif layout.table.listed and (layout.table is other.table or not other.table.listed):
            option = f"--battles {len(layout.troops)} --soldiers {layout.total:.15g}"
        else:
            option = f"--columns {_as_option(layout)}" + (
                " --layout columns" if layout.table.turned else ""
            )
        game = f"{layout.total:.15g} soldiers over {len(layout.troops)} battles"
        readings.append(
            f"{game}, with an entry to each {layout.table.row_word} and troops in {describe(layout)} ({option})"
        )
    return f"it can be read in two ways: as {readings[0]}, or as {readings[1]}. Give the option that is right"
