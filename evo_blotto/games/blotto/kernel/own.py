"""Wars under a user's `score`: in a compiled loop where Numba can, and else in plain Python.

Compiled code differs from Python in rare ways, as when a whole number passes 64 bits. So a function
that invites that is not compiled, a score of every allocation is checked against Python's, and
after one difference the compiled form is not used again.
"""

import dis
import inspect
import warnings
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from itertools import pairwise
from types import CodeType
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
            helpers = _helpers(function, [function])
            if not any(_may_overflow(each.__code__) for each in [function, *helpers]):
                for helper in helpers:
                    register_jitable(boundscheck=True)(helper)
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


def _helpers(function: Any, seen: list[Any]) -> list[Any]:
    """The functions of the same file that this one calls, and that those call."""
    found = []
    for name in function.__code__.co_names:
        helper = function.__globals__.get(name)
        is_a_neighbour = inspect.isfunction(helper) and helper.__globals__ is function.__globals__
        if is_a_neighbour and helper not in seen:
            seen.append(helper)
            found += [helper, *_helpers(helper, seen)]
    return found


def _may_overflow(code: CodeType) -> bool:
    """Whether it has a shift, or a power other than a square or a root.

    Compiled, 2 ** 64 and 2 ** -1 are both 0.
    """
    if "pow" in code.co_names:
        return True
    for before, step in pairwise(dis.get_instructions(code)):
        operator = step.argrepr.removesuffix("=") if step.opname == "BINARY_OP" else ""
        is_a_number = before.opname in ("LOAD_CONST", "LOAD_SMALL_INT")
        is_small = (
            is_a_number and isinstance(before.argval, int | float) and 0 <= before.argval <= 2
        )
        if operator == "<<" or (operator == "**" and not is_small):
            return True
    return any(_may_overflow(part) for part in code.co_consts if isinstance(part, CodeType))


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
def _loop(own: OwnScore, takes_floats: bool) -> Loop:
    """One for whole numbers and one for floats, since only one of them may compile."""
    return Loop(own.loaded())


@lru_cache(maxsize=16)
def cost(own: OwnScore, battles: int) -> int:
    """That of one war, in built-in wars."""
    ones = np.ones((1, battles), np.int64)
    loop = _loop(own.varied(Fraction(1), is_rough=False), False)
    loop.scores(ones, ones, np.zeros((2, 0), np.int64))  # This compiles it, and scores nothing.
    return PLAIN_COST if loop.score is None else COMPILED_COST


def paired_scores(own: OwnScore, first: Array, second: Array, pairs: Pairs, scale: int) -> Array:
    """The first one's score in each pair. Allocations count in 1/scale of a step."""
    size = own.step / scale
    if size == 1:
        return _quickly(own, first.astype(np.int64), second.astype(np.int64), pairs)
    ours = first.astype(object) * size.numerator
    theirs = second.astype(object) * size.numerator
    parts = size.denominator
    if own.is_rough:
        return _quickly(own, (ours / parts).astype(float), (theirs / parts).astype(float), pairs)

    # Split soldiers must arrive as exact fractions, or 3 × 0.3 would be less than 0.9.
    is_whole = ~(ours % parts).astype(bool).any(axis=1)[pairs[0]]
    is_whole &= ~(theirs % parts).astype(bool).any(axis=1)[pairs[1]]
    found = np.empty(len(is_whole))
    whole = [(side // parts).astype(np.int64) for side in (ours, theirs)]
    found[is_whole] = _quickly(own, whole[0], whole[1], pairs[:, is_whole])
    found[~is_whole] = _in_plain_python(own, first, second, pairs[:, ~is_whole], size)
    return found


def _quickly(own: OwnScore, first: Array, second: Array, pairs: Pairs) -> Array:
    """Compiled, if that is possible and worth it."""
    loop = _loop(own.varied(Fraction(1), is_rough=False), first.dtype.kind == "f")
    if pairs.shape[1] >= (10 if loop.has_run else WORTH_COMPILING):
        arrays = map(np.ascontiguousarray, (first, second, pairs.astype(np.int64, copy=False)))
        found = loop.scores(*arrays)
        if found is not None:
            checked = np.array([found.argmin(), found.argmax()])  # These find a NaN too.
            if not own.is_rough:
                checked = np.append(checked, _one_for_each_allocation(pairs))
            expected = _in_plain_python(own, first, second, pairs[:, checked])
            if np.isfinite(found[checked]).all() and not compared(found[checked], expected).any():
                return found
            loop.score = None
    return _in_plain_python(own, first, second, pairs)


def _one_for_each_allocation(pairs: Pairs) -> Array:
    """Places in `pairs`, among which every allocation appears on each side that it has."""
    order = np.random.default_rng(0).permutation(pairs.shape[1])  # So that the opponents vary.
    places = []
    for side in pairs:
        last_place = np.zeros(side.max() + 1, np.int64)
        last_place[side[order]] = order
        places.append(last_place)
    return np.unique(np.concatenate(places))


def _in_plain_python(
    own: OwnScore, first: Array, second: Array, pairs: Pairs, size: Fraction | int = 1
) -> Array:
    """`size` is the soldiers that 1 in an allocation stands for."""
    rows, columns = pairs.tolist()
    ours = {row: _as_typed(first[row], size) for row in set(rows)}
    theirs = {column: _as_typed(second[column], size) for column in set(columns)}
    found = [own.one(ours[row], theirs[column]) for row, column in zip(rows, columns)]
    for row, column, score in zip(rows[:8], columns, found):
        again = own.one(ours[row], theirs[column])
        if again != score:
            fault = f"must always give the same score, and gave {score:g} and then {again:g}"
            raise own.error(fault, ours[row], theirs[column])
    return np.array(found)


def _as_typed(allocation: Array, size: Fraction | int) -> list[Any]:
    soldiers = [troops * size for troops in allocation.tolist()]
    return [int(troops) if troops % 1 == 0 else troops for troops in soldiers]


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
