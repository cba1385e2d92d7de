"""How an allocation would have done as one more entry, and what small change would have helped."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import permutations
from typing import Any, NamedTuple

from evo_blotto.games.blotto.contest.field import Field, whole_numbers
from evo_blotto.games.blotto.contest.ranking import (
    POINTS,
    as_points,
    battles_won,
    mean_score,
    merits,
    tally,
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
    #: For each battle, the entries against which it wins that battle, and loses it.
    won: list[int]
    lost: list[int]


class Entrant:
    """Tries allocations against a field. They never meet each other."""

    def __init__(self, rules: Rules, field: Field, **settings: Any) -> None:
        """Keywords are the settings of `Ranking`."""
        self.rules = rules
        self.field = field
        self.rank_by = Ranking.of(settings).rank_by
        self.standings = merits(rules, field, self.rank_by)

    def entered(self, allocation: Sequence[Any]) -> Candidate:
        troops = self._checked(allocation)
        ours, theirs = self._on_one_scale([troops])
        wins, ties, losses, units = tally(self.rules, ours, theirs)[0].tolist()
        (won,) = battles_won(self.rules, ours, theirs)
        lost = battles_won(self.rules, theirs, ours).sum(axis=0)
        with_it = self.standings + self._merits(theirs, ours)
        ahead = with_it > self._merits(ours, theirs)[0]
        return Candidate(
            allocation=[int(each) if each.denominator == 1 else float(each) for each in troops],
            wins=wins,
            ties=ties,
            losses=losses,
            points=as_points(self.rules, units),
            mean=mean_score(self.rules, int(won @ self.rules.worth), len(theirs)),
            place=1 + int(ahead.sum()),
            won=won.tolist(),
            lost=lost.tolist(),
        )

    def improved(self, allocation: Sequence[Any]) -> Candidate | None:
        """After the best move of the fewest soldiers that helps at all, if there is a small one."""
        troops = self._checked(allocation)
        if len(troops) > MOST_BATTLES:
            return None
        unspent = self.rules.soldiers - sum(troops)
        for moved in range(1, MOST_MOVED + 1):
            tries = [troops, *_moves(troops, unspent, moved)]
            best = self._merits(*self._on_one_scale(tries)).argmax()
            if best:
                return self.entered(tries[best])
        return None

    def _merits(self, armies: Array, enemies: Array) -> Array:
        if self.rank_by == "mean":
            return battles_won(self.rules, armies, enemies) @ self.rules.worth
        return tally(self.rules, armies, enemies)[:, POINTS]

    def _on_one_scale(self, allocations: list[Troops]) -> tuple[Array, Array]:
        """The allocations and the field's entries as whole numbers."""
        ours, our_scale = whole_numbers(allocations)
        theirs, their_scale = self.field.scaled
        if our_scale * their_scale * self.rules.soldiers > 2**60:
            ours = ours.astype(object)
            theirs = theirs.astype(object)
        return ours * their_scale, theirs * our_scale

    def _checked(self, allocation: Sequence[Any]) -> Troops:
        text = ",".join(map(str, allocation))
        try:
            troops = tuple(map(exactly, allocation))
        except (ValueError, TypeError, ArithmeticError):
            raise InputError(f"the entry {text} is no list of numbers") from None
        if len(troops) != self.rules.battles:
            raise InputError(
                f"the entry {text} has {len(troops)} battles, "
                f"and the field has {self.rules.battles}"
            )
        if min(troops) < 0:
            raise InputError(f"the entry {text} has a negative number")
        if sum(troops) > self.rules.soldiers:
            raise InputError(
                f"the entry {text} has {plainly(Fraction(sum(troops)))} soldiers, "
                f"which is over the budget of {self.rules.soldiers}"
            )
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
