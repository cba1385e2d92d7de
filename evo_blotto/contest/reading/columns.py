"""The columns that a user names, by their headings or by their places."""

import re
from collections.abc import Collection

from evo_blotto.contest.reading.table import letter
from evo_blotto.settings import InputError


def columns_named(
    option: str, names: str, headings: list[str], width: int, avoid: Collection[int] = ()
) -> list[int]:
    """The columns in a list of headings, or of letters and numbers from 1, with any ranges.

    Where it can be read in both ways, a reading with a column to `avoid` doesn't count.
    """
    by_heading = {heading.lower(): column for column, heading in enumerate(headings) if heading}
    by_place = {str(column + 1): column for column in range(width)}
    by_place |= {letter(column).lower(): column for column in range(width)}

    whole = names.strip().lower()
    items = [whole] if whole in by_heading else [item.strip() for item in whole.split(",")]
    readings = [_columns(items, known) for known in (by_heading, by_place)]
    found = [columns for columns in readings if columns]
    found = [columns for columns in found if set(columns).isdisjoint(avoid)] or found
    if len(found) == 2 and found[0] != found[1]:
        first, second = (_without_doubt(columns, by_heading) for columns in found)
        raise InputError(
            f"{option} {names} could mean headings or places. "
            f"For the headings give {option} {first}, and for the places {option} {second}"
        )

    chosen = found[0] if found else []
    for item in [] if found else items:  # Some are headings, and others places.
        columns = _columns([item], by_heading) or _columns([item], by_place)
        if not columns:
            raise InputError(
                f"it has no column or range {item!r}; "
                f"its columns are A-{letter(width - 1)}, or 1-{width}"
            )
        chosen += columns
    if len(set(chosen)) < len(chosen):
        raise InputError(f"{option} {names} names a column twice")
    return chosen


def _columns(items: list[str], known: dict[str, int]) -> list[int]:
    """Empty unless every item is known, or is a range between two that are."""
    columns: list[int] = []
    for item in items:
        words = [item] if item in known else re.split(r"[-:]|\.\.", item)
        ends = [known.get(word.strip(), -1) for word in words]
        if len(ends) > 2 or min(ends) < 0 or ends[0] > ends[-1]:
            return []
        columns += range(ends[0], ends[-1] + 1)
    return columns


def _without_doubt(columns: list[int], by_heading: dict[str, int]) -> str:
    """Their letters, or their numbers where letters are headings."""
    letters = [letter(column) for column in columns]
    if any(each.lower() in by_heading for each in letters):
        return ",".join(str(column + 1) for column in columns)
    return ",".join(letters)
