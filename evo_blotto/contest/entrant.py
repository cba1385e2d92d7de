"""How an allocation would have done as one more entry, and what small change would have helped."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.contest.field import Field, as_numbers
from evo_blotto.contest.ranking import Standing, round_robin, standings
from evo_blotto.games.blotto.caps import over_a_cap
from evo_blotto.games.blotto.records import (
    as_mean,
    as_points,
    battles_won_and_tied,
    levelled,
    merits,
    records,
    whole_numbers,
)
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.games.blotto.searches import Ranking
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError, exactly, plainly

MOST_CANDIDATES = 10_000
#: A small change moves at most this many soldiers. It is sought in wars of at most so many battles.
MOST_MOVED = 10
MOST_BATTLES = 50

Troops = tuple[int | Fraction, ...]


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
    """Tries allocations against a field. They never meet each other.

    Args:
        rules: The game's rules.
        field: The entries, from `read_field`.
        **settings: How the contest ranks, as for `rank`.
    """

    def __init__(self, rules: Rules, field: Field, **settings: Any) -> None:
        """Keywords are the settings of `Ranking`."""
        self.rules = rules
        self.field = field
        self.ranking = Ranking.of(settings)
        self.ranking.check(rules)
        #: The field's own round robin.
        self.records = round_robin(rules, field)

    def standings(self) -> list[Standing]:
        """The field's table, as from `rank`."""
        return standings(self.rules, self.field, self.records, self.ranking)

    def entered(self, allocation: Sequence[Any]) -> Candidate:
        rules = self.rules
        troops = checked_entry(rules, allocation)
        ours, theirs, scale = self._on_one_scale([troops])
        record = records(rules, ours, theirs, scale)
        wins, ties, losses, _, scores = (column.item() for column in record)
        (won,), (tied,) = battles_won_and_tied(rules, ours, theirs)
        # Each of the others has one more war too.
        others = self.records.merits(self.ranking) + merits(
            rules, self.ranking, theirs, ours, scale
        )
        totals = levelled(np.append(others, record.merits(self.ranking)))
        return Candidate(
            allocation=as_numbers(troops),
            wins=wins,
            ties=ties,
            losses=losses,
            points=as_points(rules, self.ranking, record.earned(self.ranking)).item(),
            mean=as_mean(rules, scores, len(theirs)),
            place=1 + int((totals > totals[-1]).sum()),
            won=won.tolist(),
            lost=(len(theirs) - won - tied).tolist(),
        )

    def improved(self, allocation: Sequence[Any]) -> Candidate | None:
        """After the best move of the fewest soldiers that helps at all, if there is a small one.

        Args:
            allocation: The entry to improve.
        """
        rules = self.rules
        troops = checked_entry(rules, allocation)
        if len(troops) > MOST_BATTLES:
            return None
        unspent = rules.soldiers - sum(troops)
        for moved in range(1, MOST_MOVED + 1):
            moves = _moves(troops, unspent, moved)
            tries = [troops, *(move for move in moves if not over_a_cap(move, rules.caps))]
            totals = merits(rules, self.ranking, *self._on_one_scale(tries))
            best = levelled(totals).argmax()
            if best:
                return self.entered(tries[best])
        return None

    def _on_one_scale(self, allocations: list[Troops]) -> tuple[Array, Array, int]:
        """The allocations and the field's entries as whole numbers, and their scale."""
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
    """Every way to move that many to one battle, from another or from those that are unspent."""
    moves = []
    for source, target in permutations(range(len(troops) + 1), 2):
        changed = [*troops, unspent]
        changed[source] -= moved
        changed[target] += moved
        if changed[source] >= 0 and target < len(troops):
            moves.append(tuple(changed[:-1]))
    return moves
