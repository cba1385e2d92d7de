"""A contest's rules on which entries count: the caps, an exact budget, and one entry a person."""

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import NamedTuple

from evo_blotto.contest.field import Field, repeats, row_name
from evo_blotto.games.blotto.caps import Caps, over_a_cap
from evo_blotto.settings import InputError, plainly
from evo_blotto.wording import listing


class Identity(NamedTuple):
    """A column that may tell people apart."""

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
