"""A starting grid is read from a text file, with a line a row and a strategy in each cell."""

import re
import reprlib
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from functools import cache
from pathlib import Path

from evo_blotto.games.dilemma.machinefile import word
from evo_blotto.games.dilemma.strategies import BUILT_IN, WITH_CHANCE
from evo_blotto.settings import InputError
from evo_blotto.text import read_text, small_enough

MEGABYTES = 50
SEPARATORS = ",;|\t "
ROW_NUMBER = re.compile(r"^ *(row *)?\d+ *[:.) ] *", re.IGNORECASE)

#: A way to cut a line into cells.
Split = Callable[[str], list[str]]
#: The cells of each line, by its number in the file.
Rows = dict[int, list[str]]


def read_grid(path: Path, names: Sequence[str], others: bool) -> list[list[str]]:
    """Return the strategy's name for each square.

    With `others`, any built-in strategy may appear beside `names`.
    """
    text = read_text(small_enough(path, MEGABYTES))
    lines = [ROW_NUMBER.sub("", line) for line in text.splitlines()]
    known = _known_spellings(names, others)
    hint = f"A cell is a strategy's name or its initials: {', '.join(names)}"

    split = _best_split(lines, known)
    rows = _cells(lines, split)
    likely = {number: row for number, row in rows.items() if _lead(row, known) > 0}
    if not likely:
        raise InputError(f"{path} holds no grid that can be read as text. {hint}")
    lengths = Counter(len(row) for row in likely.values())
    width, _ = lengths.most_common(1)[0]

    inside = _grid_lines(likely, width, split, known)
    span = range(inside[0], inside[-1] + 1)
    rows = {number: rows[number] for number in span if any(rows[number])}
    margin = _label_columns(rows, known)

    _check_cells(path, rows, margin, known, hint)
    _check_square(path, rows, margin, width)
    return [[known[cell] for cell in row[margin:]] for row in rows.values()]


def _known_spellings(names: Sequence[str], others: bool) -> dict[str, str]:
    """Return the strategy that each spelling stands for. `names` have the first claim."""
    if not others:
        return _spellings(names)
    # These get no single letters, or a title such as "Start" would read as a row.
    with_chance = {name: name for name in WITH_CHANCE} | {"gtft": "generous-tit-for-tat"}
    return {"t": "tit-for-tat"} | with_chance | _spellings(list(BUILT_IN)) | _spellings(names)


def _spellings(names: Sequence[str]) -> dict[str, str]:
    """Return each name, and its initials and first letter where no other name shares them."""
    claims: dict[str, list[str]] = {}
    for name in names:
        initials = "".join(part[0] for part in name.split("-"))
        for short in {name[0], initials}:
            claims.setdefault(short, []).append(name)
    spellings = {short: owners[0] for short, owners in claims.items() if len(owners) == 1}
    for name in names:
        spellings[name] = name
    return spellings


def _split_at_marks(line: str) -> list[str]:
    return re.split("[,;|\t]", line)


def _split_into_letters(line: str) -> list[str]:
    """Return a cell for each letter, after any label."""
    fields = re.split(f"[{SEPARATORS}]", line.rstrip(SEPARATORS))
    return list(fields[-1].strip("\"'"))


def _best_split(lines: list[str], known: dict[str, str]) -> Split:
    """Return the way of cutting lines that finds the most strategies in the first fifty."""
    opening = [line for line in lines if line.strip()][:50]
    cached_word = cache(word)

    def score(split: Split) -> int:
        return sum(max(0, _lead(map(cached_word, split(line)), known)) for line in opening)

    splits: list[Split] = [_split_at_marks, str.split, _split_into_letters]
    return max(splits, key=score)


def _cells(lines: list[str], split: Split) -> Rows:
    cached_word = cache(word)  # A million cells have only a few spellings.
    rows = {}
    for number, line in enumerate(lines, 1):
        cells = split(line.rstrip(SEPARATORS))
        rows[number] = list(map(cached_word, cells))
    return rows


def _lead(cells: Iterable[str], known: dict[str, str]) -> int:
    """Return how many more of the cells are strategies than are not."""
    filled = [cell for cell in cells if cell]
    if filled[:3] == ["a", "b", "c"]:  # A spreadsheet's column heads only look like initials.
        return 0
    strategies = sum(cell in known for cell in filled)
    others = len(filled) - strategies
    return strategies - others


def _grid_lines(likely: Rows, width: int, split: Split, known: dict[str, str]) -> list[int]:
    """Return the numbers of the grid's lines, without the titles and notes around it."""
    # A line of nothing but strategies belongs, even if it is cut short.
    sound = set()
    for number, row in likely.items():
        if len(row) > 1 and all(cell in known for cell in row[1:]):
            sound.add(number)
    # A title can have as many letters as a row.
    if split is _split_into_letters and len(sound) == width:
        return sorted(sound)
    return [number for number, row in likely.items() if len(row) == width or number in sound]


def _label_columns(rows: Rows, known: dict[str, str]) -> int:
    """Count the columns at the left that hold labels."""
    count = 0
    for column in zip(*rows.values()):
        filled = [cell for cell in column if cell]
        # Labels all differ, which tells them from a strategy that the user forgot to name.
        if len(set(filled).difference(known)) < len(filled):
            break
        count += 1
    return count


def _check_cells(path: Path, rows: Rows, margin: int, known: dict[str, str], hint: str) -> None:
    for number, row in rows.items():
        for column, cell in enumerate(row[margin:], margin + 1):
            if cell in known:
                continue
            if cell:
                fault = f"{reprlib.repr(cell)} is none of the strategies, or fits several"
            else:
                fault = "it is empty"
            raise InputError(
                f"{path}, line {number}, cell {column}: {fault}. {hint}. --strategies adds others"
            )


def _check_square(path: Path, rows: Rows, margin: int, width: int) -> None:
    side = width - margin
    for number, row in rows.items():
        if len(row) != width:
            raise InputError(
                f"{path}, line {number}: {len(row) - margin} cells, where others have {side}"
            )
    if len(rows) != side:
        raise InputError(
            f"{path} must hold a square grid, and lines {min(rows)} to {max(rows)} hold "
            f"{len(rows)} rows of {side} cells"
        )
