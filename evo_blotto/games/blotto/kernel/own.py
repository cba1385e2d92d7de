"""Wars under a user's `score`: in a compiled loop where Numba can, and else in plain Python.

Compiled code differs from Python in rare ways, as when a whole number passes 64 bits. So some of
its scores are always checked against Python's, and after one difference it is not used again.
"""

import inspect
import warnings
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numba
import numpy as np
from numba.extending import register_jitable

from evo_blotto.games.blotto.own_score import OwnScore
from evo_blotto.numerics.arrays import Array, Pairs, every_pair

#: Scores that differ by less than this share are equal, since 0.1 + 0.2 is not quite 0.3.
TOLERANCE = 1e-12
#: Fewer scores than this are not worth compiling for.
WORTH_COMPILING = 2000
#: About how many built-in wars take as long as one of these.
COMPILED_COST = 100
PLAIN_COST = 1000


class Loop:
    """The compiled form of a user's function, for as long as it proves right."""

    def __init__(self, function: Callable[..., Any]) -> None:
        function = getattr(function, "py_func", function)
        self.score = None
        self.has_run = False
        if inspect.isfunction(function):
            _offer_helpers(function, {function})
            self.score = numba.njit(function, boundscheck=True)

    def scores(self, first: Array, second: Array, pairs: Pairs) -> Array | None:
        """None where it can't be compiled, or fails. Plain Python then finds out why."""
        if self.score is None:
            return None
        try:
            with warnings.catch_warnings(action="ignore", category=numba.NumbaWarning):
                found: Array = _score_all(self.score, first, second, pairs)
        except Exception:
            self.score = None
            return None
        self.has_run = True
        return found


def _offer_helpers(function: Any, seen: set[Any]) -> None:
    """Let Numba compile the functions of the same file that this one calls."""
    for name in function.__code__.co_names:
        helper = function.__globals__.get(name)
        is_a_neighbour = inspect.isfunction(helper) and helper.__globals__ is function.__globals__
        if is_a_neighbour and helper not in seen:
            seen.add(helper)
            register_jitable(boundscheck=True)(helper)
            _offer_helpers(helper, seen)


@numba.njit(nogil=True)  # type: ignore[untyped-decorator]
def _score_all(score: Any, first: Array, second: Array, pairs: Pairs) -> Array:
    """It depends on `score`, so it can't be cached."""
    battles = first.shape[1]
    mine = list(first[0])
    theirs = list(second[0])
    found = np.empty(pairs.shape[1])
    for pair in range(len(found)):
        if len(mine) != battles or len(theirs) != battles:
            raise ValueError("the function has changed the length of its lists")
        for battle in range(battles):
            mine[battle] = first[pairs[0, pair], battle]
            theirs[battle] = second[pairs[1, pair], battle]
        found[pair] = score(mine, theirs)
    return found


@lru_cache(maxsize=16)
def _loop(own: OwnScore) -> Loop:
    return Loop(own.loaded())


@lru_cache(maxsize=16)
def cost(own: OwnScore, battles: int) -> int:
    """That of one war, in built-in wars."""
    ones = np.ones((1, battles), np.int64)
    loop = _loop(own.counted_in(Fraction(1)))
    loop.scores(ones, ones, np.zeros((2, 0), np.int64))  # This compiles it, and scores nothing.
    return PLAIN_COST if loop.score is None else COMPILED_COST


def paired_scores(own: OwnScore, first: Array, second: Array, pairs: Pairs, scale: int) -> Array:
    """The first one's score in each pair. Allocations count in 1/scale of a step."""
    first = _as_soldiers(first, own.step / scale)
    second = _as_soldiers(second, own.step / scale)
    loop = _loop(own.counted_in(Fraction(1)))
    if loop.has_run or pairs.shape[1] >= WORTH_COMPILING:
        found = loop.scores(first, second, np.ascontiguousarray(pairs, np.int64))
        if found is not None:
            checked = _worth_checking(first, second, pairs, found)
            expected = _in_plain_python(own, first, second, pairs[:, checked])
            if np.isfinite(found[checked]).all() and not compared(found[checked], expected).any():
                return found
            loop.score = None
    return _in_plain_python(own, first, second, pairs)


def _worth_checking(first: Array, second: Array, pairs: Pairs, found: Array) -> Array:
    """An even sample of the pairs, and those in which a number is likeliest to have overflowed."""
    sample = np.linspace(0, len(found) - 1, 8 + len(found) // 1000, dtype=int)
    ours = first.max(axis=1)[pairs[0]]
    theirs = second.max(axis=1)[pairs[1]]
    largest_troops = [ours.argmax(), theirs.argmax(), (ours + theirs).argmax()]
    extreme_scores = [found.argmin(), found.argmax()]  # These find a NaN too.
    return np.concatenate([sample, largest_troops, extreme_scores])


def _as_soldiers(allocations: Array, size: Fraction) -> Array:
    if size == 1:
        return np.ascontiguousarray(allocations, np.int64)
    exact = allocations.astype(object) * size.numerator
    return np.ascontiguousarray(exact / size.denominator, float)


def _in_plain_python(own: OwnScore, first: Array, second: Array, pairs: Pairs) -> Array:
    rows, columns = pairs.tolist()
    ours = {row: _as_typed(first[row]) for row in set(rows)}
    theirs = {column: _as_typed(second[column]) for column in set(columns)}
    found = [own.one(ours[row], theirs[column]) for row, column in zip(rows, columns)]
    for row, column, score in zip(rows[:8], columns, found):
        again = own.one(ours[row], theirs[column])
        if again != score:
            fault = f"must always give the same score, and gave {score:g} and then {again:g}"
            raise own.error(fault, ours[row], theirs[column])
    return np.array(found)


def _as_typed(allocation: Array) -> list[float]:
    return [int(troops) if troops % 1 == 0 else troops for troops in allocation.tolist()]


def scores(own: OwnScore, first: Array, second: Array, scale: int) -> Array:
    """The score of each of `first` (rows) against each of `second` (columns)."""
    pairs = every_pair(len(first), len(second))
    return paired_scores(own, first, second, pairs, scale).reshape(len(first), len(second))


def compared(ours: Array, theirs: Array) -> Array:
    """1 where our score is higher, -1 where it is lower, and 0 for a tie."""
    lead = ours - theirs
    size = np.maximum(np.maximum(np.abs(ours), np.abs(theirs)), 1)
    is_clear = np.abs(lead) > TOLERANCE * size
    return (np.sign(lead) * is_clear).astype(np.int8)
