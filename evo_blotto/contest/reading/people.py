"""Which entries are from one person, and which of those counts."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence

from evo_blotto.contest.field import Entry


def plain(name: str) -> str:
    """The same for two ways to type a name, which differ only in case, spaces or encoding."""
    text = unicodedata.normalize("NFKC", name).casefold().replace("\u2019", "'")
    return " ".join(text.split())


def repeats(people: Sequence[str]) -> list[list[int]]:
    """For each person who occurs more than once, the places where. A blank is nobody."""
    places = defaultdict(list)
    for place, person in enumerate(people):
        if person:
            places[plain(person)].append(place)
    return [each for each in places.values() if len(each) > 1]


def repeated_names(entries: Sequence[Entry]) -> list[list[Entry]]:
    groups = repeats([entry.name for entry in entries])
    return [[entries[place] for place in group] for group in groups]


def replaced(people: Sequence[str], keep: str) -> dict[int, int]:
    """From the place of each entry that doesn't count to that of the one that does."""
    instead: dict[int, int] = {}
    for places in repeats(people):
        kept = places[0] if keep == "first" else places[-1]
        instead |= {place: kept for place in places if place != kept}
    return instead
