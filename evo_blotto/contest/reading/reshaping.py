"""Two habits of tables that are undone before entries are sought: dashes, and the long form."""

from dataclasses import replace

from evo_blotto.contest.reading import labels
from evo_blotto.contest.reading.cells import count_numbers, has_words, number
from evo_blotto.contest.reading.people import plain
from evo_blotto.contest.reading.table import Table, cell_at, sampled
from evo_blotto.settings import InputError

DASHES = {"-", "–", "—", "−"}
#: The headings of a table in the long form are among this many rows at its top.
TOP = 10


def without_dashes(table: Table) -> Table:
    """A dash among numbers is 0, as accounting formats show it. Any other is an empty cell."""
    if all(DASHES.isdisjoint(row) for row in table.rows):
        return table
    with_numbers: set[int] = set()
    for row in sampled(table.rows):
        with_numbers.update(column for column, cell in enumerate(row) if number(cell) is not None)
    rows = []
    for row in table.rows:
        cells = list(row)
        for column, cell in enumerate(row):
            if cell in DASHES:
                cells[column] = "0" if column in with_numbers and count_numbers(row) else ""
        rows.append(cells)
    return replace(table, rows=rows)


def in_wide_form(table: Table) -> Table:
    """A table with a row for each entrant and battle gets a row for each entrant."""
    for header, headings in enumerate(table.rows[:TOP]):
        battle = _only([labels.is_battle_column(heading) for heading in headings])
        if battle is None:
            continue
        body = [row for row in table.rows[header + 1 :] if cell_at(row, battle)]
        if len({row[battle] for row in body}) > len(body) / 2:  # Then its rows are the battles.
            continue
        others = ["" if column == battle else each for column, each in enumerate(headings)]
        troops = _only([bool(labels.TROOPS.fullmatch(heading)) for heading in others])
        if troops is None and len(headings) == 3 and battle < 2:
            troops = 2
        if troops is None:
            continue
        others[troops] = ""
        entrants = [column for column, each in enumerate(others) if labels.NAME.fullmatch(each)]
        entrants = entrants or [column for column, heading in enumerate(others) if heading][:1]
        if entrants:
            return _pivoted(table, header, entrants, battle, troops)
    return table


def _only(matches: list[bool]) -> int | None:
    return matches.index(True) if matches.count(True) == 1 else None


def _pivoted(table: Table, header: int, entrants: list[int], battle: int, troops: int) -> Table:
    """An entry takes the place of its first row, and the battles follow the other columns."""
    headings = table.rows[header]
    sent: dict[tuple[str, ...], dict[str, str]] = {}
    first_rows: dict[tuple[str, ...], int] = {}
    spellings: dict[str, str] = {}
    totals: dict[int, str] = {}
    for index, row in enumerate(table.rows[header + 1 :], header + 1):
        if not any(row):
            continue
        # A row of totals would else add a battle.
        words = [cell_at(row, column) for column in (*entrants, battle)]
        label = next(filter(labels.means_statistic, words), "")
        if label:
            totals[index] = f"a summary: labelled {label!r}"
            continue
        entrant = tuple(plain(cell_at(row, column)) for column in entrants)
        its_troops = sent.setdefault(entrant, {})
        first_rows.setdefault(entrant, index)
        name = spellings.setdefault(plain(cell_at(row, battle)), cell_at(row, battle))
        if not name or not any(entrant) or name in its_troops:
            raise InputError(
                f"it has a {table.row_word} for each entrant and battle, and {table.row_word} "
                f"{table.first + index} lacks one of those or repeats both"
            )
        its_troops[name] = cell_at(row, troops)

    battles = list(dict.fromkeys(name for each in sent.values() for name in each))
    titles = [name if has_words(name) else f"{headings[battle]} {name}" for name in battles]
    kept = [column for column in range(len(headings)) if column not in (battle, troops)]
    rows: list[list[str]] = [*table.rows[:header], *([] for _ in table.rows[header:])]
    rows[header] = [headings[column] for column in kept] + titles
    for entrant, index in first_rows.items():
        beside = [cell_at(table.rows[index], column) for column in kept]
        rows[index] = beside + [sent[entrant].get(name, "") for name in battles]
    for index in totals:
        rows[index] = [cell_at(table.rows[index], column) for column in kept] + ["total"]
    column_names = [*map(table.place, kept), *titles]
    return replace(table, rows=rows, column_names=column_names, faults=table.faults | totals)
