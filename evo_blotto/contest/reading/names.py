"""Which column says whose an entry is, and whether that may go on a page for all to see."""

import re
from statistics import median
from typing import NamedTuple

from evo_blotto.contest.field import ADDRESS
from evo_blotto.contest.reading import labels
from evo_blotto.contest.reading.cells import has_words, number
from evo_blotto.contest.reading.layout import Layout
from evo_blotto.contest.reading.table import Rows, cell_at

#: A name has at most about this many words.
MOST_WORDS = 4


class Names(NamedTuple):
    #: One column, or those of a first and a last name, or none.
    columns: list[int]
    #: Whether they hold addresses or ids.
    are_private: bool
    #: The columns that could be meant for the public, unless it is clear which is.
    choices: list[list[int]]
    #: The columns of e-mail addresses.
    addresses: list[int]


def find_names(layout: Layout, sample: Rows, others: list[int]) -> Names:
    """`others` are the columns beside the troops."""
    table = layout.table
    headings = {column: cell_at(layout.headings, column) for column in others}
    cells = {column: [cell_at(row, column) for row in sample] for column in others}
    start = table.list_column + 1 if table.listed else min(layout.troops)
    wordy = [
        column for column in others if 2 * sum(map(has_words, cells[column])) >= len(sample) > 0
    ]
    private = [column for column in others if _is_private(headings[column], cells[column])]
    addresses = [column for column in others if _are_addresses(cells[column])]

    headed = [column for column in others if labels.NAME.fullmatch(headings[column])]
    # After the troops come comments and scores, unless each row has words of its own there.
    unheaded = [
        column
        for column in wordy
        if column < start or (not headings[column] and _look_like_names(cells[column]))
    ]
    likely = [[column] for column in dict.fromkeys(headed + unheaded)]
    parts = [column for column in others if labels.PART_OF_NAME.fullmatch(headings[column])]
    if len(parts) == 2:
        likely = [parts] + [each for each in likely if each[0] not in parts]
    likely.sort(key=lambda columns: columns[0] in private)
    if not likely:
        return Names([], False, [], addresses)

    best = likely[0]
    after = best[-1] + 1
    is_unheaded = after in others and not headings[after]
    if is_unheaded and len(set(cells[best[-1]])) == 1 and number(cells[after][0]) is not None:
        best = [*best, after]  # As in "Team 1", where spaces part the cells.
    # A form's question for a name to show is often optional, so few may have answered it.
    answered = [
        column for column in others if headings[column] and any(map(has_words, cells[column]))
    ]
    rivals = [
        column
        for column in others
        if column not in best + private
        and (
            column in headed
            or (column in wordy + answered and _could_be_names(headings[column], cells[column]))
        )
    ]
    is_clear = not rivals and not labels.CONFIDENTIAL.fullmatch(headings[best[0]])
    choices = [] if is_clear else [best, *([column] for column in rivals)]
    return Names(best, best[0] in private, choices, addresses)


def _is_private(heading: str, cells: list[str]) -> bool:
    return bool(labels.PRIVATE.fullmatch(heading)) or _are_addresses(cells)


def _are_addresses(cells: list[str]) -> bool:
    return 2 * sum(bool(ADDRESS.search(cell)) for cell in cells) > len(cells)


def _look_like_names(cells: list[str]) -> bool:
    """Whether they are short, and differ from row to row in more than their numbers."""
    distinct = {re.sub(r"[\d.,]", "", cell) for cell in cells if has_words(cell)}
    return len(distinct) == len(cells) > 1 and max(map(len, cells)) < 30


def _could_be_names(heading: str, cells: list[str]) -> bool:
    """False of a class, which many share, and of comments and dates."""
    filled = [cell for cell in cells if cell]
    most_differ = len({re.sub(r"[\d.,]", "", cell) for cell in filled}) > 0.7 * len(filled)
    are_short = median(len(cell.split()) for cell in filled) <= MOST_WORDS
    are_dates = all(re.search(r"\d[:/-]\d", cell) for cell in filled)
    return most_differ and are_short and not are_dates and not labels.COMMENT.fullmatch(heading)
