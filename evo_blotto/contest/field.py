"""A contest's field has the legal entries of a file, and says what was left out of it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import NamedTuple

from evo_blotto.games.blotto.kernel.forces import whole_numbers
from evo_blotto.games.blotto.replies.allocations import Caps, over_a_cap
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError, plainly
from evo_blotto.wording import listing

_DOT = r"(?:\.|\s[(\[{]?dot[)\]}]?\s|[(\[{]dot[)\]}])"
_USER = rf"(?<![\w.+'%-])[\w+'%-]+(?:{_DOT}[\w+'%-]*){{0,5}}"
_DOMAIN = rf"[\w-]+(?:{_DOT}[\w-]+)"
#: An e-mail address, also as in "ash (at) example.org".
ADDRESS = re.compile(
    rf"{_USER}(?:(?:\s?[@\uff20]\s?|\sat\s){_DOMAIN}+|(?:[@\uff20]|\s?[(\[{{]at[)\]}}]\s?){_DOMAIN}*)",
    re.IGNORECASE,
)
TELEPHONE = re.compile(r"(?<!\w)\+?\(?\d(?:[ ()./-]{0,2}\d){6,}")
EVERYTHING = re.compile(r".+", re.DOTALL)
#: What people and programs put where they have no name to give.
NOBODY = re.compile(r"\W*(anon|anonymous|unknown|none|null|nan|n/a|no name)?\W*", re.IGNORECASE)
#: The reasons whose details are only numbers. Any other may quote a cell.
_IN_NUMBERS = ("over budget", "under budget", "over a cap", "wrong length")
#: What is left around an address that has been taken out of a name.
_LEFT_OVER = re.compile(r"""[(\[{<"]\W*[)\]}>"]|^[\s,;:/|–-]+|[\s,;:/|(–-]+$""")


class Entry(NamedTuple):
    #: The row's number as a spreadsheet shows it. Columns and JSON items also count from 1.
    row: int
    name: str
    troops: tuple[int | Fraction, ...]

    @property
    def allocation(self) -> list[float]:
        return as_numbers(self.troops)


def as_numbers(allocation: Sequence[int | Fraction]) -> list[float]:
    """Return the troops for JSON and for people: as ints where they are whole, else as floats."""
    return [int(troops) if troops.denominator == 1 else float(troops) for troops in allocation]


class Skipped(NamedTuple):
    row: int
    #: The kind of fault, and after a colon any details.
    reason: str


class Absent(NamedTuple):
    """It is a row that was left out, and may be somebody's entry."""

    row: int
    name: str
    reason: str
    #: Whether an "earlier" or a "later" entry of the same person counts in its place.
    instead: str = ""

    @property
    def public_reason(self) -> str:
        """It quotes no cell of the file, so that all entrants may see it."""
        kind = self.reason.partition(": ")[0]
        reason = self.reason if kind in _IN_NUMBERS else kind
        return f"{reason}; their {self.instead} entry counts" if self.instead else reason


@dataclass(frozen=True)
class Field:
    entries: list[Entry]
    soldiers: int
    skipped: Sequence[Skipped] = ()
    #: How the file was read, for its user to check.
    note: str = ""
    headings: tuple[str, ...] = ()
    #: The columns, sheets and keys that were left out.
    left_out: Sequence[str] = ()
    #: What holds one entry in the file: a row, a column, a line or an item.
    row_word: str = "row"
    #: Patterns for what the entrants may not see of a name.
    withheld: Sequence[re.Pattern[str]] = (ADDRESS, TELEPHONE)
    #: For --names, each column that could hold the names for the public, unless that is clear.
    name_choices: Sequence[str] = ()
    #: Those of the skipped rows that the entrants are told of.
    absent: Sequence[Absent] = ()
    #: Whether a person's "first" or "last" legal entry counts, or None where all do.
    keep: str | None = None

    @property
    def battles(self) -> int:
        return len(self.entries[0].troops)

    @cached_property
    def scaled(self) -> tuple[Array, int]:
        return whole_numbers([entry.troops for entry in self.entries])

    @cached_property
    def repeated(self) -> list[list[Entry]]:
        """For each name that several entries have, this has those entries."""
        groups = repeats([entry.name for entry in self.entries])
        return [[self.entries[place] for place in group] for group in groups]

    def without(self, reasons: Mapping[int, str]) -> "Field":
        """Return the field with the entries of these rows left out."""
        out = [entry for entry in self.entries if entry.row in reasons]
        skipped = [Skipped(entry.row, reasons[entry.row]) for entry in out]
        absent = [Absent(entry.row, entry.name, reasons[entry.row]) for entry in out]
        if len(out) == len(self.entries):
            raise InputError(f"it holds no legal entry. The first is {skipped[0].reason}")
        return replace(
            self,
            entries=[entry for entry in self.entries if entry.row not in reasons],
            skipped=sorted([*self.skipped, *skipped]),
            absent=sorted([*self.absent, *absent]),
        )

    def public_name(self, entry: Entry | Absent) -> str:
        """Return the name without what is private in it, or the row's number if nothing is left."""
        name = entry.name
        for pattern in self.withheld:
            name = pattern.sub("", name)
        if name != entry.name:
            name = " ".join(_LEFT_OVER.sub("", _LEFT_OVER.sub("", name)).split())
        return name or f"{self.row_word} {row_name(self.row_word, entry.row)}"

    def typed(self) -> list[str]:
        """Return the entries as exact text, which is how a run folder keeps them."""
        return [" ".join(map(str, entry.troops)) for entry in self.entries]


def letter(column: int) -> str:
    """Return a spreadsheet's name for a column: A, B, ..., Z, AA."""
    before = letter(column // 26 - 1) if column >= 26 else ""
    return before + chr(ord("A") + column % 26)


def row_name(row_word: str, row: int) -> str:
    return letter(row - 1) if row_word == "column" else str(row)


def plain(name: str) -> str:
    """Two ways to type a name come out the same if they differ in case, spaces or encoding."""
    text = unicodedata.normalize("NFKC", name).casefold().replace("\u2019", "'")
    return " ".join(text.split())


def repeats(people: list[str]) -> list[list[int]]:
    """Return the places of each person who occurs more than once. A blank is nobody."""
    places = defaultdict(list)
    for place, person in enumerate(people):
        places[plain(person)].append(place)
    repeated = {person: each for person, each in places.items() if len(each) > 1}
    return [each for person, each in repeated.items() if not NOBODY.fullmatch(person)]


def pooled(fields: Sequence[Field]) -> Field:
    """Return one field with the entries of several."""
    shapes = {f"{field.soldiers} soldiers over {field.battles} battles": None for field in fields}
    if len(shapes) > 1:
        raise InputError(f"the files are for different games: {', and '.join(shapes)}")
    orders = {tuple(map(str.lower, field.headings)) for field in fields}
    unordered = {frozenset(order) for order in orders}
    if len(unordered) < len(orders):
        raise InputError(
            "the files have the same battles in different orders. "
            "Give their headings in one order with --columns"
        )
    return Field([entry for field in fields for entry in field.entries], fields[0].soldiers)


class Identity(NamedTuple):
    """It is a column that may tell people apart."""

    #: The value of --id that names it.
    option: str
    #: By row, whose it is. A blank is nobody's.
    people: Mapping[int, str]


def within_rules(field: Field, caps: Caps | None, exact_budget: bool) -> Field:
    """Leave out the entries that are over a cap, or that must use all soldiers and don't."""
    if caps and len(caps) == 1:
        caps *= field.battles
    if caps and len(caps) != field.battles:
        raise InputError(f"it has {field.battles} battles, and there are {len(caps)} caps")
    reasons = {}
    for row, _, troops in field.entries if caps or exact_budget else []:
        if caps and over_a_cap(troops, caps):
            reasons[row] = f"over a cap: {over_a_cap(troops, caps)}"
        elif exact_budget and sum(troops) < field.soldiers:
            total = plainly(Fraction(sum(troops)))
            reasons[row] = f"under budget: {total} soldiers of {field.soldiers}"
    return field.without(reasons)


def one_each(field: Field, identities: list[Identity], keep: str) -> Field:
    """Keep each person's first or last entry. All `identities` must agree on who is one person."""
    rows = [entry.row for entry in field.entries]
    identities = [each for each in identities if any(each.people[row] for row in rows)]
    if not identities:
        raise InputError("--keep needs to know whose each entry is. Name that column with --id")
    groupings = [repeats([each.people[row] for row in rows]) for each in identities]
    if any(grouping != groupings[0] for grouping in groupings):
        options = " or ".join(f"--id {each.option}" for each in identities)
        raise InputError(
            "its columns disagree on which entries are from one person. "
            f"Tell --keep which of them tells people apart: {options}"
        )

    def person(row: int) -> tuple[str, ...]:
        return tuple(each.people[row] for each in identities)

    counting = {person(row): row for row in (rows if keep == "last" else reversed(rows))}
    counting = {who: row for who, row in counting.items() if any(who)}
    absent = []
    for each in field.absent:
        kept = counting.get(person(each.row))
        if kept is not None:
            each = each._replace(instead="earlier" if kept < each.row else "later")
        absent.append(each)
    reasons = {}
    for row in rows:
        kept = counting.get(person(row), row)
        if kept != row:
            which = "an earlier" if kept < row else "a later"
            place = f"{field.row_word} {row_name(field.row_word, kept)}"
            reasons[row] = f"replaced by {which} entry: {place} counts"
    known_by = listing([f"--id {each.option}" for each in identities])
    note = f"{field.note} People are told apart as by {known_by}."
    return replace(field, absent=absent, keep=keep, note=note).without(reasons)
