"""Rows of numbers that are no entries: statistics, the battles' worth, and headings."""

from collections.abc import Iterator
from itertools import chain, pairwise
from typing import NamedTuple

import numpy as np

from evo_blotto.contest.reading import labels
from evo_blotto.contest.reading.cells import Number
from evo_blotto.numerics.arrays import Array

#: With more rows that stand out, each is held against the whole field only, and not its part.
MOST_SUSPECTS = 50
#: Means are compared to at most this many decimals, since floats have no more.
MOST_DECIMALS = 9
#: The statistics that an entrant may well send in.
LIKE_AN_ENTRY = ("mean", "median", "minimum", "maximum")
WORTH = "the battles' worth"


class Row(NamedTuple):
    """A row whose troop cells are all numbers."""

    #: Its index among the table's rows.
    position: int
    #: Its name, or any words beside its numbers.
    label: str
    #: Whether it has a name or an id.
    named: bool
    troops: tuple[Number, ...]
    total: Number


def by_label(row: Row, budget: float, is_first: bool) -> str:
    """Why its label shows that a row is no entry, or "". An entrant may be called Average Joe."""
    label = row.label
    if len(label) > 60 or not labels.TELLING.search(label):
        return ""
    whole = all(isinstance(troops, int) for troops in row.troops)
    like_an_entry = whole and row.total == budget
    if like_an_entry and not row.named:  # The words are a comment.
        return ""
    hints_at_worth = labels.WORTH.search(label) and _counts_the_battles(row)
    if labels.means_worth(label) or (hints_at_worth and not like_an_entry):
        return f"{WORTH}: labelled {label!r}. To play with it, give --weights {_as_typed(row)}"
    if labels.means_heading(label) and (is_first or not like_an_entry):
        return f"headings: labelled {label!r}"
    if labels.means_statistic(label) and (not like_an_entry or len(label.split()) > 1):
        return f"a summary: labelled {label!r}"
    return ""


def _counts_the_battles(row: Row) -> bool:
    steps = {second - first for first, second in pairwise(row.troops)}
    return len(row.troops) > 2 and min(row.troops) <= 1 and steps in ({1}, {-1})


def _as_typed(row: Row) -> str:
    return ",".join(f"{float(troops):.15g}" for troops in row.troops)


def by_content(
    rows: list[Row], budget: float, labelled: set[int]
) -> tuple[dict[int, str], list[int]]:
    """By index, the rows that are no entries though their labels don't say so, and why.

    It also returns the indexes of the entrants who only happen to hold the mean.
    `labelled` has the indexes of the rows that are known to be none, which are not among `rows`.
    """
    if len(rows) < 2:
        return {}, []
    field = _Field(rows, budget)
    matches = []
    at_the_mean = set()
    for place, statistic in field.statistics():
        if statistic not in LIKE_AN_ENTRY or not field.has_a_usual_name(place):
            matches.append((place, statistic))
        elif statistic == "mean":
            at_the_mean.add(rows[place].position)
    found: dict[int, str] = {}
    for place, statistic in matches:
        if field.is_proof(place, statistic):
            reason = f"a summary: it holds the {statistic} of the entries"
            found.setdefault(rows[place].position, reason)

    # What would be too little to go by alone is enough next to another summary.
    doubtful = [(place, f"it holds the {statistic} of the entries") for place, statistic in matches]
    doubtful += [
        (place, f"labelled {rows[place].label!r}")
        for place in np.flatnonzero(field.hinted).tolist()
    ]
    # Down and then up, since each summary that is found vouches for its neighbours.
    for place, reason in sorted(doubtful) + sorted(doubtful, reverse=True):
        index = rows[place].position
        neighbours = (index - 1, index + 1)
        beside_summary = any(other in found or other in labelled for other in neighbours)
        may_be_entrant = not field.excess[place] and labels.ALSO_A_NAME.fullmatch(rows[place].label)
        if beside_summary and not may_be_entrant:
            found.setdefault(index, f"a summary: {reason}")
    for place in np.flatnonzero(field.nameless & field.finer).tolist():
        reason = "a summary: it has no name, and finer fractions than the entries"
        found.setdefault(rows[place].position, reason)
    for place in (0, len(rows) - 1):
        reason = field.worth(place)
        if reason:
            found.setdefault(rows[place].position, reason)
    return found, sorted(at_the_mean - found.keys())


class _Field:
    """The rows as arrays, and which of them stand out."""

    def __init__(self, rows: list[Row], budget: float) -> None:
        self.rows = rows
        self.budget = float(budget)
        numbers = chain.from_iterable(row.troops for row in rows)
        self.troops = np.fromiter(numbers, float).reshape(len(rows), -1)
        self.excess = self.troops.sum(axis=1).round(9) - self.budget
        self.decimals = _decimals(self.troops)
        self.named = np.array([row.named for row in rows])
        named_on_budget = self.named[self.excess == 0]
        most_are_named = 2 * named_on_budget.sum() > len(named_on_budget)
        self.nameless = ~self.named & most_are_named
        self.finer = self.decimals > np.median(self.decimals)
        self.hinted = np.array([_hints_at_statistic(row) for row in rows])
        self.suspects = self.nameless | self.finer | self.hinted | self._in_a_loose_end()

    def has_a_usual_name(self, place: int) -> bool:
        """True of "Cedar", and of "Team 7" among other teams. False of "Overall" among people."""
        row = self.rows[place]
        if not row.named or self.hinted[place]:
            return False
        others = self.rows[:20]
        impersonal = sum(labels.names_nobody(each.label) for each in others)
        return not labels.names_nobody(row.label) or 2 * impersonal > len(others)

    def _in_a_loose_end(self) -> Array:
        """Where no row has a name: those at either end that miss the budget or have fractions."""
        odd = ((self.excess != 0) | (self.decimals > 0)) & ~self.named
        if 2 * odd.sum() > len(odd):
            return np.zeros_like(odd)
        at_the_top = np.logical_and.accumulate(odd)
        at_the_bottom = np.logical_and.accumulate(odd[::-1])[::-1]
        return at_the_top | at_the_bottom

    def statistics(self) -> Iterator[tuple[int, str]]:
        """The rows that stand out and hold a statistic of the whole field, or of rows near them."""
        suspects = np.flatnonzero(self.suspects)
        if not len(suspects):
            return
        for group in self._whole_fields():
            yield from self._matches(suspects, group)
        if len(suspects) > MOST_SUSPECTS:
            return
        for place in suspects.tolist():
            for group in self._parts_beside(place):
                yield from self._matches(np.array([place]), group)

    def _whole_fields(self) -> list[Array]:
        """The rows that a statistic may have been worked out from."""
        ordinary = ~self.suspects
        # A row of means doesn't change the mean, so it may stay among the rows.
        not_totals = self.excess < self.budget / 2
        groups = [
            ordinary,
            ordinary & not_totals,
            ordinary & (self.excess <= 0),
            ordinary & (self.excess == 0),
            not_totals,
            self.excess <= 0,
            not_totals & ~self.hinted & ~self.nameless,
        ]
        distinct = {group.tobytes(): group for group in groups}
        return [np.flatnonzero(group) for group in distinct.values()]

    def _parts_beside(self, place: int) -> Iterator[Array]:
        """On each side: all rows, those up to the next that stands out, and those up to a gap."""
        above = np.arange(place)[::-1]
        below = np.arange(place + 1, len(self.rows))
        for side in (above, below):
            from_first_ordinary = np.logical_or.accumulate(~self.suspects[side])
            side = side[from_first_ordinary]
            if len(side) > 10_000:
                continue
            indexes = np.array([self.rows[each].position for each in side])
            before_suspect = np.logical_and.accumulate(~self.suspects[side])
            before_gap = np.abs(indexes - indexes[:1]) == np.arange(len(side))
            yield side
            yield side[before_suspect]
            yield side[before_gap]

    def is_proof(self, place: int, statistic: str) -> bool:
        """Whether it is no chance that the row holds that statistic.

        Whole numbers easily round to one.
        """
        row = self.rows[place]
        if self.decimals[place]:
            return True
        if labels.ALSO_A_NAME.fullmatch(row.label):
            return statistic in ("minimum", "maximum")
        if self.nameless[place] or self.hinted[place]:
            return statistic != "share of the budget"
        return statistic in ("mean", "total")

    def _matches(self, places: Array, group: Array) -> Iterator[tuple[int, str]]:
        troops = self.troops[group]
        if len(troops) < 2 or (troops == troops[0]).all():
            return
        mean = troops.mean(axis=0)
        statistics = {
            "mean": mean,
            "share of the budget": mean / self.budget,
            "standard deviation": troops.std(axis=0, ddof=1),
            "population standard deviation": troops.std(axis=0),
            "variance": troops.var(axis=0, ddof=1),
        }
        if not np.isin(places, group).any():  # These would often be an entry's own numbers.
            statistics["total"] = troops.sum(axis=0)
            statistics["median"] = np.median(troops, axis=0)
            statistics["minimum"] = troops.min(axis=0)
            statistics["maximum"] = troops.max(axis=0)
        decimals = self.decimals[places]
        # A fraction may have been cut off rather than rounded.
        tolerance = np.where(decimals > 0, 10.0**-decimals * (1 - 1e-6), 0.5 + 1e-9)
        for name, values in statistics.items():
            close = np.abs(self.troops[places] - values).max(axis=1) <= tolerance
            for place in places[close].tolist():
                yield place, name

    def worth(self, place: int) -> str:
        """Why the first or last row is the battles' numbers or their worth, or ""."""
        row = self.rows[place]
        alone_off_budget = np.count_nonzero(self.excess) == 1 and len(self.rows) > 3
        if not self.excess[place]:
            return ""
        counting = _counts_the_battles(row)
        if place == 0:
            is_worth = self.nameless[place] or (counting and (not row.named or alone_off_budget))
        else:
            is_worth = self.nameless[place] and counting
        if not is_worth:
            return ""
        why = "it counts the battles" if counting else "it has no name"
        reason = f"headings or {WORTH}: {why}, and misses the budget"
        if min(row.troops) > 0:
            reason += f". If it is their worth, give --weights {_as_typed(row)}"
        return reason


def _hints_at_statistic(row: Row) -> bool:
    """Whether its label would name a statistic, if its numbers bore that out."""
    if len(row.label) > 60 or not labels.STATISTIC.search(row.label):
        return False
    whole = all(isinstance(troops, int) for troops in row.troops)
    return not whole or (row.named and labels.names_nobody(row.label))


def _decimals(troops: Array) -> Array:
    """The most decimals that each row has."""
    decimals = np.zeros(len(troops), int)
    unsettled = np.arange(len(troops))
    for digits in range(MOST_DECIMALS):
        rows = troops[unsettled]
        unsettled = unsettled[(np.abs(rows - rows.round(digits)) > 1e-12).any(axis=1)]
        decimals[unsettled] += 1
    return decimals
