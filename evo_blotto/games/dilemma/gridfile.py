"""Reading a starting grid from a text file: a line for each row, and a strategy in each cell."""

import re
import reprlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from itertools import takewhile
from pathlib import Path

from evo_blotto.games.dilemma.strategies import BUILT_IN, word
from evo_blotto.settings import InputError
from evo_blotto.text import read_text, small_enough

MEGABYTES = 50
SEPARATORS = ",;|\t "
#: The ways to cut a line into cells. The last is for single letters, after any label.
SPLITS: list[Callable[[str], list[str]]] = [
    re.compile("[,;|\t]").split,
    str.split,
    lambda line: list(re.split(f"[{SEPARATORS}]", line.rstrip(SEPARATORS))[-1].strip("\"'")),
]
ROW_NUMBER = re.compile(r"^ *(row *)?\d+ *[:.) ] *", re.IGNORECASE)


def read_grid(path: Path, names: Sequence[str], others: bool) -> list[list[str]]:
    """The strategy's name for each square. With `others`, any built-in strategy may appear beside `names`."""
    text = read_text(small_enough(path, MEGABYTES))
    known = ({"t": "tit-for-tat"} | _spellings(list(BUILT_IN)) if others else {}) | _spellings(
        names
    )
    lines = [ROW_NUMBER.sub("", line) for line in text.splitlines()]
    spelt = cache(word)
    opening = [line for line in lines if line.strip()][:50]
    split = max(
        SPLITS,
        key=lambda split: sum(max(0, _lead(map(spelt, split(line)), known)) for line in opening),
    )
    rows = {
        number: list(map(spelt, split(line.rstrip(SEPARATORS))))
        for number, line in enumerate(lines, 1)
    }
    likely = {number: len(row) for number, row in rows.items() if _lead(row, known) > 0}
    hint = f"A cell is a strategy's name or its initials: {', '.join(names)}"
    if not likely:
        raise InputError(f"{path} holds no grid that can be read as text. {hint}")
    width = Counter(likely.values()).most_common(1)[0][0]
    # Titles and notes surround the grid. A line of nothing but strategies is neither, even if it is cut short.
    sound = {
        number
        for number in likely
        if all(cell in known for cell in rows[number][1:]) and likely[number] > 1
    }
    if split is SPLITS[-1] and len(sound) == width:  # A title can have as many letters as a row.
        inside = sorted(sound)
    else:
        inside = [number for number, length in likely.items() if length == width or number in sound]
    rows = {
        number: rows[number] for number in range(inside[0], inside[-1] + 1) if any(rows[number])
    }
    margin = sum(1 for _ in takewhile(lambda cells: _labels(cells, known), zip(*rows.values())))
    for number, row in rows.items():
        for column, cell in enumerate(row[margin:], margin + 1):
            if cell not in known:
                fault = (
                    f"{reprlib.repr(cell)} is none of the strategies, or fits several"
                    if cell
                    else "it is empty"
                )
                raise InputError(
                    f"{path}, line {number}, cell {column}: {fault}. {hint}. --strategies adds others"
                )
    for number, row in rows.items():
        if len(row) != width:
            raise InputError(
                f"{path}, line {number}: {len(row) - margin} cells, where others have {width - margin}"
            )
    if len(rows) != width - margin:
        raise InputError(
            f"{path} must hold a square grid, and lines {inside[0]} to {inside[-1]} hold "
            f"{len(rows)} rows of {width - margin} cells"
        )
    return [[known[cell] for cell in row[margin:]] for row in rows.values()]


def _spellings(names: Sequence[str]) -> dict[str, str]:
    """Each name, and its initials and first letter where no other name shares them."""
    short = [
        (spelling, name)
        for name in names
        for spelling in {name[0], "".join(p[0] for p in name.split("-"))}
    ]
    claims = Counter(spelling for spelling, _ in short)
    return {spelling: name for spelling, name in short if claims[spelling] == 1} | {
        name: name for name in names
    }


def _lead(cells: Iterable[str], known: dict[str, str]) -> int:
    """How many more of the cells are strategies than are not. A spreadsheet's A, B, C only look it."""
    filled = list(filter(None, cells))
    return (
        0
        if filled[:3] == ["a", "b", "c"]
        else 2 * sum(cell in known for cell in filled) - len(filled)
    )


def _labels(column: Sequence[str], known: dict[str, str]) -> bool:
    """Labels all differ, which tells them from a strategy that the user forgot to name."""
    filled = list(filter(None, column))
    return len(set(filled).difference(known)) == len(filled)
