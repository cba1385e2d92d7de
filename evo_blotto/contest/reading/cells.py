"""What a cell of text holds: an exact number, words, or a list of numbers."""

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


@lru_cache(maxsize=2**16)
def number(cell: str) -> Number | None:
    """The decimal as typed, with a point or a comma. 45% is 45. None for anything else."""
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
    """Every digit, since an entry can be over budget by less than a float shows."""
    whole, part = divmod(Fraction(value) * 10**130, 10**130)
    return f"{whole}.{int(part):0130}".rstrip("0").rstrip(".")


class Listed(NamedTuple):
    """A list of numbers within a text."""

    items: list[str]
    start: int
    end: int
    #: Whether brackets say where it starts and ends.
    bracketed: bool


def _run(item: str, separator: str) -> tuple[re.Pattern[str], re.Pattern[str]]:
    """Patterns for two or more such items in a row, and for what parts them."""
    before = r"(?<![\w.])(?<!\d[,:/])"
    after = r"(?!\w|[.,:/]\d)"
    return re.compile(f"{before}{item}(?:{separator}{item})+{after}"), re.compile(separator)


_POINT = r"(?:(?<![\w-])-)?(?:\d+\.\d+|\d+|\.\d+)"
_POINT_OR_COMMA = r"(?:(?<![\w-])-)?(?:\d+[.,]\d+|\d+|\.\d+)"
#: The ways to write a list without brackets. Of two that find equally long lists, the first wins.
_RUNS = [
    _run(_POINT, r"\s*,\s*"),
    _run(_POINT_OR_COMMA, r"\s*[;|]\s*"),
    _run(_POINT_OR_COMMA, r"\s+"),
    _run(r"\d+(?:\.\d+)?", r"\s*[-/]\s*"),
]
_BRACKETS = re.compile(r"[\[({]([^\[\](){}]*)[\])}]")
#: Whole numbers with one separator throughout, as most lists are. These are found much faster.
_WHOLE = r"\d+(?P<separator>, ?|; ?)\d+(?:(?P=separator)\d+)+"
_SIMPLE = re.compile(rf"(?:^|(?<=\s))(?P<bracket>\[)?(?P<items>{_WHOLE})(?(bracket)\]|$)")
_TWO_NUMBERS = re.compile(r"\d\D+\d|\d\s*[,;]\s+,")
_DATE = re.compile(r"\d{4}[-/]\d\d?[-/]\d\d?|\d\d?[-/]\d\d?[-/]\d{4}")
_THOUSANDS_IN_LIST = re.compile(r"\d,\d{3}(, \d|$)")


def lists_in(text: str) -> list[Listed]:
    """The longest lists in a text: none, one, or several that are equally long."""
    simple = _SIMPLE.search(text)
    if simple:
        rest = text[: simple.start()] + "," + text[simple.end() :]
        if not _TWO_NUMBERS.search(rest):
            items = simple["items"].split(simple["separator"])
            return [Listed(items, simple.start(), simple.end(), bool(simple["bracket"]))]
    found = []
    outside = text
    for match in _BRACKETS.finditer(text):
        items = _items(match[1])
        if len(items) > 1 and 2 * count_numbers(items) > len(items):
            found.append(Listed(items, match.start(), match.end(), True))
            outside = outside[: match.start()] + "_" * len(match[0]) + outside[match.end() :]
    if not found or len(DIGIT.findall(outside)) >= len(found[0].items):
        found += _unbracketed(outside)
    longest = max((len(each.items) for each in found), default=0)
    return [each for each in found if len(each.items) == longest]


def _unbracketed(text: str) -> list[Listed]:
    best: list[Listed] = []
    longest = 0
    digit_groups = len(re.findall(r"\d+", text))
    for run, separator in _RUNS:
        # Too few numbers are left for a longer list.
        if 2 * longest > digit_groups + 1 and ";" not in text:
            break
        matches = [match for match in run.finditer(text) if not _DATE.fullmatch(match[0])]
        found = [
            Listed(separator.split(match[0]), match.start(), match.end(), False)
            for match in matches
        ]
        length = max((len(each.items) for each in found), default=0)
        if length > longest:
            best = found
            longest = length
    return best


def _items(text: str) -> list[str]:
    """The items of a text that is one list and nothing else."""
    text = text.strip().rstrip(",;")
    if ";" in text:
        items = text.split(";")
    elif ", " in text and _THOUSANDS_IN_LIST.search(text):
        items = text.split(", ")
    elif "," in text:
        items = text.split(",")
    else:
        items = text.split()
    return [item.strip(" \t\r\n'\"") for item in items]
