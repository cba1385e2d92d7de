"""This module makes a contest's table, and tells how one more entry would have done."""

import csv
import io
from collections.abc import Sequence
from fractions import Fraction
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.contest.field import Entry, Field, as_numbers
from evo_blotto.games.blotto import records
from evo_blotto.games.blotto.kernel.forces import whole_numbers
from evo_blotto.games.blotto.replies.allocations import over_a_cap
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.games.blotto.searches import Ranking
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError, exactly, plainly

EXPORT_HEAD = "rank,row,name,wins,ties,losses,points"
#: Under a user's scoring rule, a larger round robin would take too long.
MOST_OWN_ENTRIES = 20_000
MOST_CANDIDATES = 10_000
#: A small change moves at most this many soldiers. It is sought in wars of at most so many battles.
MOST_MOVED = 10
MOST_BATTLES = 50

Troops = tuple[int | Fraction, ...]
#: These are the wins, the ties, the losses, the points and the mean score.
Figures = tuple[int, int, int, float, float]


class Standing(NamedTuple):
    rank: int
    entry: Entry
    wins: int
    ties: int
    losses: int
    points: float
    #: Its own score in a war, on average.
    mean: float


def check_field(rules: Rules, field: Field) -> None:
    if (rules.battles, rules.budgets[1]) != (field.battles, field.soldiers):
        raise InputError(
            f"the field has {field.soldiers} soldiers over {field.battles} battles, "
            "and the rules don't"
        )
    if rules.own and len(field.entries) > MOST_OWN_ENTRIES:
        raise InputError(
            f"a scoring rule of your own takes at most {MOST_OWN_ENTRIES:,} entries, "
            f"and there are {len(field.entries):,}"
        )
    for entry in field.entries if rules.caps else []:
        fault = over_a_cap(entry.troops, rules.caps)
        if fault:
            raise InputError(
                f"{field.row_word} {entry.row} of the field has {fault}. "
                "Give read_field the caps, and it leaves such entries out"
            )


def rank(rules: Rules, field: Field, **settings: Any) -> list[Standing]:
    """Return the table of a round robin among a field's entries.

    Args:
        rules: The game's rules.
        field: The entries, from `read_field`.
        **settings: The options of `evo-blotto rank` that decide the order, such as `rank_by`.
    """
    return Entrant(rules, field, **settings).standings()


class Candidate(NamedTuple):
    allocation: list[float]
    wins: int
    ties: int
    losses: int
    points: float
    mean: float
    place: int
    #: For each battle, the entries that have a smaller force there, and a larger one.
    won: list[int]
    lost: list[int]


class Entrant:
    """It tries allocations against a field. They never meet each other.

    Args:
        rules: The game's rules.
        field: The entries, from `read_field`.
        **settings: How the contest ranks, as for `rank`.
    """

    def __init__(self, rules: Rules, field: Field, **settings: Any) -> None:
        self.rules = rules
        self.field = field
        self.ranking = Ranking.of(settings)
        self.ranking.check(rules)
        check_field(rules, field)
        self.round_robin = records.among_themselves(rules, *field.scaled)

    def standings(self) -> list[Standing]:
        """Return the field's table, best first. Equals share a rank, and keep the file's order."""
        merit = records.snap_ties(self.round_robin.objective(self.ranking))
        order = np.argsort(-merit, kind="stable")
        ascending = -merit[order]
        ranks = 1 + np.searchsorted(ascending, ascending)
        rows = self._figures(self.round_robin, len(order) - 1)
        entries = self.field.entries
        return [Standing(int(rank), entries[at], *rows[at]) for rank, at in zip(ranks, order)]

    def _figures(self, results: records.Records, opponents: int) -> list[Figures]:
        points = records.as_points(self.rules, self.ranking, results.earned(self.ranking))
        means = [records.as_mean(self.rules, total, opponents) for total in results.scores.tolist()]
        counts = results.wins, results.ties, results.losses, points
        return list(zip(*(column.tolist() for column in counts), means))

    def entered(self, allocation: Sequence[Any]) -> Candidate:
        rules = self.rules
        troops = checked_entry(rules, allocation)
        ours, theirs, scale = self._on_one_scale([troops])
        record = records.against(rules, ours, theirs, scale)
        (figures,) = self._figures(record, len(theirs))
        (won,), (tied,) = records.battles_won_and_tied(rules, ours, theirs)
        lost = len(theirs) - won - tied
        # Each of the others has one more war too.
        against_us = records.objective(rules, self.ranking, theirs, ours, scale)
        others = self.round_robin.objective(self.ranking) + against_us
        totals = records.snap_ties(np.append(others, record.objective(self.ranking)))
        place = 1 + int((totals > totals[-1]).sum())
        return Candidate(as_numbers(troops), *figures, place, won.tolist(), lost.tolist())

    def improved(self, allocation: Sequence[Any]) -> Candidate | None:
        """Return the entry after the best move of the fewest soldiers that helps, or None."""
        rules = self.rules
        troops = checked_entry(rules, allocation)
        if len(troops) > MOST_BATTLES:
            return None
        unspent = rules.soldiers - sum(troops)
        for moved in range(1, MOST_MOVED + 1):
            moves = _moves(troops, unspent, moved)
            tries = [troops, *(move for move in moves if not over_a_cap(move, rules.caps))]
            totals = records.objective(rules, self.ranking, *self._on_one_scale(tries))
            best = records.snap_ties(totals).argmax()
            if best:
                return self.entered(tries[best])
        return None

    def _on_one_scale(self, allocations: list[Troops]) -> tuple[Array, Array, int]:
        """Return the allocations and the field's entries as whole numbers, and their scale."""
        ours, our_scale = whole_numbers(allocations)
        theirs, their_scale = self.field.scaled
        scale = our_scale * their_scale
        if scale * self.rules.soldiers > 2**60:
            ours = ours.astype(object)
            theirs = theirs.astype(object)
        return ours * their_scale, theirs * our_scale, scale


def checked_entry(rules: Rules, allocation: Sequence[Any]) -> Troops:
    text = ",".join(map(str, allocation))
    try:
        troops = tuple(map(exactly, allocation))
    except (ValueError, TypeError, ArithmeticError):
        raise InputError(f"the entry {text} is no list of numbers") from None
    if len(troops) != rules.battles:
        raise InputError(
            f"the entry {text} has {len(troops)} battles, and the field has {rules.battles}"
        )
    if min(troops) < 0:
        raise InputError(f"the entry {text} has a negative number")
    if sum(troops) > rules.soldiers:
        raise InputError(
            f"the entry {text} has {plainly(Fraction(sum(troops)))} soldiers, "
            f"which is over the budget of {rules.soldiers}"
        )
    fault = over_a_cap(troops, rules.caps)
    if fault:
        raise InputError(f"the entry {text} has {fault}")
    return troops


def _moves(troops: Troops, unspent: int | Fraction, moved: int) -> list[Troops]:
    """Return every way to move that many to one battle, from another or from the unspent."""
    moves = []
    for source, target in permutations(range(len(troops) + 1), 2):
        changed = [*troops, unspent]
        changed[source] -= moved
        changed[target] += moved
        if changed[source] >= 0 and target < len(troops):
            moves.append(tuple(changed[:-1]))
    return moves


def export(standings: list[Standing], with_mean: bool = False) -> bytes:
    """Return the table as CSV, with a byte-order mark so that Excel reads names as UTF-8."""
    text = io.StringIO()
    writer = csv.writer(text)
    battles = range(1, len(standings[0].entry.troops) + 1)
    head = EXPORT_HEAD + ",mean" if with_mean else EXPORT_HEAD
    writer.writerow([*head.split(","), *(f"battle {battle}" for battle in battles)])
    for place, entry, *record, mean in standings:
        if with_mean:
            record.append(mean)
        # A spreadsheet would run a name that starts like a formula.
        name = entry.name
        if name.lstrip().startswith(("=", "+", "-", "@")):
            name = "'" + name
        writer.writerow([place, entry.row, name, *record, *entry.allocation])
    return text.getvalue().encode("utf-8-sig")
