"""Two habits of tables are undone before entries are sought: dashes, and the long form."""

from collections import defaultdict
from dataclasses import replace

from evo_blotto.contest.field import plain
from evo_blotto.contest.reading import labels
from evo_blotto.contest.reading.cells import count_numbers, has_words, number
from evo_blotto.contest.reading.table import SAMPLE, Table, cell_at, joined, sampled
from evo_blotto.settings import InputError

DASHES = {"-", "–", "—", "−"}


def _without_dashes(table: Table) -> Table:
    """A dash among numbers is 0, as accounting formats show it. Any other is an empty cell."""
    if all(DASHES.isdisjoint(row) for row in table.rows):
        return table
    sample = sampled(table.rows)
    zeros = {at: "0" for row in sample for at, cell in enumerate(row) if number(cell) is not None}
    rows = []
    for row in table.rows:
        meant = zeros if count_numbers(row) else {}
        rows.append([meant.get(at, "") if cell in DASHES else cell for at, cell in enumerate(row)])
    return replace(table, rows=rows)


def normalised(table: Table) -> Table:
    """A table with a row for each entrant and battle gets a row for each entrant."""
    table = _without_dashes(table)
    for header, headings in enumerate([] if table.row_word == "line" else table.rows[:SAMPLE]):
        filled = {column: heading for column, heading in enumerate(headings) if heading}
        battle = [column for column in filled if labels.WHICH_BATTLE.fullmatch(filled[column])]
        troops = [column for column in filled if labels.TROOPS.fullmatch(filled[column])]
        if not troops and len(headings) == 3:
            troops = [2]
        others = [column for column in filled if column not in battle + troops]
        if len(battle) != 1 or len(troops) != 1 or battle == troops or not others:
            continue
        cells = list(filter(None, (cell_at(row, battle[0]) for row in table.rows[header + 1 :])))
        if 2 * len(set(cells)) <= len(cells):  # Or else its rows are the battles.
            entrants = [column for column in others if labels.NAME.fullmatch(filled[column])]
            return _pivoted(table, header, entrants or others[:1], battle[0], troops[0])
    return table


def _pivoted(table: Table, header: int, entrants: list[int], battle: int, troops: int) -> Table:
    """An entry takes the place of its first row, and the battles follow the other columns."""
    headings = table.rows[header]
    body = {index: row for index, row in enumerate(table.rows) if index > header and any(row)}
    battles: dict[str, str] = {}
    for row in body.values():
        name = cell_at(row, battle)
        if not any(map(labels.STATISTIC.fullmatch, (name, joined(row, entrants)))):
            title = name if has_words(name) else f"{headings[battle]} {name}"
            battles.setdefault(plain(name), title)

    kept = [column for column in range(len(headings)) if column not in (battle, troops)]
    rows = table.rows[:header] + [[] for _ in table.rows[header:]]
    rows[header] = [headings[column] for column in kept] + list(battles.values())
    faults = dict(table.faults)
    first_rows: dict[str, int] = {}
    sent: dict[int, dict[str, str]] = defaultdict(dict)
    for index, row in body.items():
        entrant = plain(joined(row, entrants))
        name = plain(cell_at(row, battle))
        if name not in battles:
            faults[index] = "a summary: it is about no battle"
            continue
        first = first_rows.setdefault(entrant, index)
        if not name or not entrant or name in sent[first]:
            raise InputError(
                f"it has a {table.row_word} for each entrant and battle, "
                f"and {table.where(index)} lacks one of those or repeats both"
            )
        sent[first][name] = cell_at(row, troops)
    for first, by_battle in sent.items():
        beside = [cell_at(body[first], column) for column in kept]
        rows[first] = beside + [by_battle.get(name, "") for name in battles]
    column_names = [*map(table.place, kept), *battles.values()]
    return replace(table, rows=rows, column_names=column_names, faults=faults)
