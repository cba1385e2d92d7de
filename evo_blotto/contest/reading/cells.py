"""A cell of text holds an exact number, words, or a list of numbers."""

import re
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

Number = int | Fraction

_NUMBER = re.compile(r"[+-]?(\d{1,30}([.,]\d{0,30})?|[.,]\d{1,30})([eE][+-]?\d{1,2})?")
#: Spreadsheets group thousands with a no-break space, which nobody types between two numbers.
_GROUPING = re.compile(r"(?<=\d)[\u00a0\u202f](?=\d{3}\b)")
_LETTER = re.compile(r"[^\W\d_]")
DIGIT = re.compile(r"\d")

_BRACKETS = re.compile(r"[\[({]([^\[\](){}]*)[\])}]")
_DATE = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/]\d\d?[-/]\d{4}")
_POINT = r"(?:(?<![\w-])-)?(?:\d+\.\d+|\d+|\.\d+)"
_POINT_OR_COMMA = r"(?:(?<![\w-])-)?(?:\d+[.,]\d+|\d+|\.\d+)"
#: A list without brackets has one of these separators, each with the numbers that it can part.
_ITEMS = {
    r"\s*,\s*": _POINT,
    r"\s*[;|]\s*": _POINT_OR_COMMA,
    r"\s+": _POINT_OR_COMMA,
    r"\s*[-/]\s*": r"\d+(?:\.\d+)?",
}
_RUNS = {
    re.compile(gap): re.compile(rf"(?<![\w.])(?<!\d[,:/]){item}(?:{gap}{item})+(?!\w|[.,:/]\d)")
    for gap, item in _ITEMS.items()
}


@lru_cache(maxsize=2**16)
def number(cell: str) -> Number | None:
    """Return the decimal as typed, with a point or a comma, or None. 45% is 45."""
    cell = _GROUPING.sub("", cell).removesuffix("%").rstrip()
    if not _NUMBER.fullmatch(cell):
        return None
    value = Fraction(cell.replace(",", "."))
    return int(value) if value.denominator == 1 else value


def count_numbers(cells: list[str]) -> int:
    return sum(number(cell) is not None for cell in cells)


def has_words(cell: str) -> bool:
    return bool(_LETTER.search(cell)) and number(cell) is None


def decimal(value: Number) -> str:
    """Write every digit, since an entry can be over budget by less than a float shows."""
    whole, part = divmod(Fraction(value) * 10**130, 10**130)
    return f"{whole}.{int(part):0130}".rstrip("0").rstrip(".")


class Listed(NamedTuple):
    """It is a list of numbers within a text."""

    items: list[str]
    start: int
    end: int
    bracketed: bool


def lists_in(text: str) -> list[Listed]:
    """Find the lists in brackets, or the longest runs of numbers where those are longer."""
    bracketed = []
    for match in _BRACKETS.finditer(text):
        items = _items(match[1])
        if len(items) > 1 and 2 * count_numbers(items) > len(items):
            bracketed.append(Listed(items, *match.span(), True))
    if not bracketed:
        return _longest_runs(text)
    runs = _longest_runs(_BRACKETS.sub(lambda match: "_" * len(match[0]), text))
    if runs and len(runs[0].items) >= len(bracketed[0].items):
        return sorted(bracketed + runs, key=lambda each: each.start)
    return bracketed


def _longest_runs(text: str) -> list[Listed]:
    longest: list[Listed] = []
    for separator, run in _RUNS.items():
        for match in run.finditer(text):
            found = Listed(separator.split(match[0]), *match.span(), False)
            if _DATE.fullmatch(match[0]):
                continue
            if not longest or len(found.items) > len(longest[0].items):
                longest = [found]
            elif len(found.items) == len(longest[0].items) and found.start >= longest[-1].end:
                longest.append(found)
    return longest


def _items(text: str) -> list[str]:
    """Split a text that is one list and nothing else."""
    text = text.strip().rstrip(",;")
    separator = next((each for each in (";", ",") if each in text), None)
    if ", " in text and re.search(r"\d,\d{3}(, \d|$)", text):  # Its commas also group thousands.
        separator = ", "
    return [item.strip(" \t\r\n'\"") for item in text.split(separator)]
