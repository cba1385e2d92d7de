"""Players' names, made short enough for a table, a figure or a sentence."""

from collections import defaultdict

from evo_blotto.ratings.standings import Ranking

LONGEST_NAME = 40
#: The letters that are kept on each side of the part in which long names differ.
CONTEXT = 6


def short_names(names: list[str], most: int = LONGEST_NAME) -> list[str]:
    """Long names lose their middles, or their ends if they differ only in the middle.

    Names that differ never come out the same.
    """
    whole = [" ".join(name.split()) for name in names]
    short = [_without_middle(name, most) for name in whole]
    for alike in _clashes(whole, short):
        parts = short_names(_differing_parts([whole[place] for place in alike]), most)
        for place, part in zip(alike, parts):
            short[place] = part
    for alike in _clashes(whole, short):
        for place in alike:
            short[place] = whole[place]
    return short


def labels(standings: Ranking, most: int = LONGEST_NAME) -> list[str]:
    """Return the names, best first, each with the number of its column in the table of payoffs."""
    names = short_names(standings.names, most)
    return [f"#{number} {names[player]}" for number, player in enumerate(standings.order, 1)]


def _without_middle(name: str, most: int) -> str:
    if len(name) <= most:
        return name
    return name[: most // 2] + "…" + name[-(most // 2 - 1) :]


def _clashes(whole: list[str], short: list[str]) -> list[list[int]]:
    """Return the groups of places that have one short name, and more than one whole name."""
    groups = defaultdict(list)
    for place, name in enumerate(short):
        groups[name].append(place)
    return [group for group in groups.values() if len({whole[place] for place in group}) > 1]


def _common_start(names: list[str]) -> int:
    for place, letters in enumerate(zip(*names)):
        if len(set(letters)) > 1:
            return place
    return min(map(len, names))


def _differing_parts(names: list[str]) -> list[str]:
    """Cut off most of the start and of the end that all have in common."""
    start = _common_start(names)
    end = _common_start([name[start:][::-1] for name in names])
    parts = names
    if end > CONTEXT + 1:
        parts = [part[: CONTEXT - end] + "…" for part in parts]
    if start > CONTEXT + 1:
        parts = ["…" + part[start - CONTEXT :] for part in parts]
    return parts
