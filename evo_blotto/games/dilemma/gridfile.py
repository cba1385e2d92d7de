"""Reading a starting grid from a text file: a line for each row, and a strategy in each cell."""

import re
import reprlib
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from evo_blotto.engine.text import read_text, small_enough
from evo_blotto.games.dilemma.strategies import BUILT_IN, word
from evo_blotto.settings import InputError

MEGABYTES = 50


def read_grid(path: Path, names: Sequence[str], others: bool) -> list[list[str]]:
    """The strategy's name for each square. With `others`, any built-in strategy may appear beside `names`."""
    text = read_text(small_enough(path, MEGABYTES))
    known = (_spellings(list(BUILT_IN)) if others else {}) | _spellings(names)
    words: dict[str, str] = {}
    rows = {
        number: [words.get(cell) or words.setdefault(cell, word(cell)) for cell in _cells(line, known)]
        for number, line in enumerate(text.splitlines(), 1)
    }
    # Titles, headings and notes surround the grid. Should one be taken for a row, or a row for one, it isn't square.
    inside = [number for number, row in rows.items() if _mostly(row, known)]
    hint = f"A cell is a strategy's name or its initials: {', '.join(names)}"
    if not inside:
        raise InputError(f"{path} holds no grid that can be read as text. {hint}")
    rows = {number: rows[number] for number in range(inside[0], inside[-1] + 1) if any(rows[number])}
    margin = min(next((i for i, cell in enumerate(row) if cell in known), len(row)) for row in rows.values())
    for number, row in rows.items():
        while not row[-1]:
            row.pop()
        for column, cell in enumerate(row[margin:], margin + 1):
            if cell not in known:
                fault = f"{reprlib.repr(cell)} is none of the strategies, or fits several" if cell else "it is empty"
                raise InputError(f"{path}, line {number}, cell {column}: {fault}. {hint}. --strategies adds others")
    width = Counter(len(row) for row in rows.values()).most_common(1)[0][0]
    for number, row in rows.items():
        if len(row) != width:
            raise InputError(f"{path}, line {number}: {len(row) - margin} cells, where others have {width - margin}")
    if len(rows) != width - margin:
        raise InputError(
            f"{path} must hold a square grid, and lines {inside[0]} to {inside[-1]} hold "
            f"{len(rows)} rows of {width - margin} cells"
        )
    return [[known[cell] for cell in row[margin:]] for row in rows.values()]


def _spellings(names: Sequence[str]) -> dict[str, str]:
    """Each name, and its initials and first letter where no other name shares them."""
    known: dict[str, str] = {}
    for short in ([name[0] for name in names], ["".join(part[0] for part in name.split("-")) for name in names], names):
        known |= {spelling: name for spelling, name in zip(short, names) if short.count(spelling) == 1}
    return known


def _mostly(cells: list[str], known: dict[str, str]) -> bool:
    """Whether most of the cells are strategies. A spreadsheet's A, B, C only look it."""
    filled = list(filter(None, cells))
    return 2 * sum(cell in known for cell in filled) > len(filled) and filled[:3] != ["a", "b", "c"]


def _cells(line: str, known: dict[str, str]) -> list[str]:
    if re.search("[,;|\t]", line):
        return re.split("[,;|\t]", line)
    if len(parts := line.split()) != 1:
        return parts
    letters = list(parts[0].strip("\"'").lower())
    return letters if _mostly(letters, known) else parts
