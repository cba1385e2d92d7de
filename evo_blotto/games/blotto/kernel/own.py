"""A user's `score` is called in plain Python, or in a compiled loop if it has @numba.njit."""

from fractions import Fraction
from typing import Any

import numba
import numpy as np

from evo_blotto.core.seeds import states
from evo_blotto.games.blotto.own_score import MOST_SCORE, OwnScore
from evo_blotto.numerics.arrays import Array, Pairs, every_pair
from evo_blotto.numerics.compiled_random import next_draws, seed_compiled_code
from evo_blotto.settings import InputError

#: Scores that differ by less than this share are equal, since 0.1 + 0.2 is not quite 0.3.
TOLERANCE = 1e-12
#: About how many built-in wars take as long as one of these.
COMPILED_COST = 100
PLAIN_COST = 1000
#: Of each batch of wars in plain Python, this many are scored twice.
REPEATED = 8


def scores(own: OwnScore, first: Array, second: Array, scale: int) -> Array:
    """Return the score of each of `first` (rows) against each of `second` (columns)."""
    pairs = every_pair(len(first), len(second))
    return paired_scores(own, first, second, pairs, scale).reshape(len(first), len(second))


def paired_scores(own: OwnScore, first: Array, second: Array, pairs: Pairs, scale: int) -> Array:
    """Return the first one's score in each pair. Allocations count in 1/scale of a step."""
    size = own.step / scale
    if not own.is_compiled:
        return _in_plain_python(own, first, second, pairs, size)
    if size == 1:
        return _compiled(own, first.astype(np.int64), second.astype(np.int64), pairs)

    # Compiled code has no exact fractions, so a war with a split soldier is fought in floats.
    ours = (first.astype(object) * size.numerator / size.denominator).astype(float)
    theirs = (second.astype(object) * size.numerator / size.denominator).astype(float)
    is_split = (ours % 1).any(axis=1)[pairs[0]] | (theirs % 1).any(axis=1)[pairs[1]]
    found = np.empty(len(is_split))
    found[is_split] = _compiled(own, ours, theirs, pairs[:, is_split])
    whole = [side.astype(np.int64) for side in (ours, theirs)]
    found[~is_split] = _compiled(own, whole[0], whole[1], pairs[:, ~is_split])
    return found


def _compiled(own: OwnScore, first: Array, second: Array, pairs: Pairs) -> Array:
    found = np.zeros(pairs.shape[1])
    if not len(found):
        return found
    reached = np.zeros(1, np.int64)
    arrays = map(np.ascontiguousarray, (first, second, pairs.astype(np.int64, copy=False)))

    def error_in(pair: Any, fault: str) -> InputError:
        return own.error(fault, first[pairs[0, pair]].tolist(), second[pairs[1, pair]].tolist())

    untouched = seed_compiled_code(0)
    try:
        _score_all(own.loaded(), *arrays, found, reached)
    except numba.NumbaError as error:
        raise InputError(
            f"Numba can't compile {own.name} for two lists of numbers. "
            f"Without @numba.njit it runs as plain Python. Numba says: {error}"
        ) from None
    except Exception as error:
        raise error_in(reached[0], f"failed with {type(error).__name__}: {error}") from error
    if next_draws() != untouched:
        raise _drew(own)
    for pair in np.flatnonzero(~(np.abs(found) < MOST_SCORE)):  # NaN is among these.
        raise error_in(pair, f"must return a finite number, and gave {found[pair]}")
    return found


@numba.njit(nogil=True)  # type: ignore[untyped-decorator]
def _score_all(
    score: Any, first: Array, second: Array, pairs: Pairs, found: Array, reached: Array
) -> None:
    """It depends on `score`, so it can't be cached. `reached` tells which war has failed."""
    battles = first.shape[1]
    mine = list(first[0])
    theirs = list(second[0])
    for pair in range(len(found)):
        reached[0] = pair
        if len(mine) != battles or len(theirs) != battles:  # The function has changed them.
            mine = list(first[0])
            theirs = list(second[0])
        for battle in range(battles):
            mine[battle] = first[pairs[0, pair], battle]
            theirs[battle] = second[pairs[1, pair], battle]
        found[pair] = score(mine, theirs)


def _in_plain_python(
    own: OwnScore, first: Array, second: Array, pairs: Pairs, size: Fraction
) -> Array:
    """`size` is the soldiers that 1 in an allocation stands for."""
    rows, columns = pairs.tolist()
    ours = {row: _as_typed(own, first[row], size) for row in set(rows)}
    theirs = {column: _as_typed(own, second[column], size) for column in set(columns)}
    before = states()
    with own.data_files.watched():
        found = [own.one(ours[row], theirs[column]) for row, column in zip(rows, columns)]
    if states() != before:
        raise _drew(own)
    for row, column, score in zip(rows[:REPEATED], columns, found):
        again = own.one(ours[row], theirs[column])
        if again != score:
            fault = f"must always give the same score, and gave {score:g} and then {again:g}"
            raise own.error(fault, ours[row], theirs[column])
    return np.array(found)


def _drew(own: OwnScore) -> InputError:
    return InputError(f"{own.name} must always give the same score, and it draws random numbers")


def _as_typed(own: OwnScore, allocation: Array, size: Fraction) -> list[Any]:
    """Split soldiers are exact fractions, or 3 × 0.3 would be less than 0.9."""
    if size == 1:
        return allocation.tolist()
    split = float if own.uses_floats else Fraction
    soldiers = [troops * size for troops in allocation.tolist()]
    return [int(troops) if troops % 1 == 0 else split(troops) for troops in soldiers]


def compared(ours: Array, theirs: Array) -> Array:
    """Return 1 where our score is higher, -1 where it is lower, and 0 for a tie."""
    lead = ours - theirs
    is_clear = np.abs(lead) > TOLERANCE * np.maximum(np.abs(ours), np.abs(theirs))
    return (np.sign(lead) * is_clear).astype(np.int8)


def summed(table: Array) -> Array:
    """Return each row's total. One that is only the rounding error of its terms is 0."""
    totals = table.sum(axis=1)
    totals[np.abs(totals) <= TOLERANCE * np.abs(table).sum(axis=1)] = 0
    return totals
