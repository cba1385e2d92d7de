"""A user's `play`: the three kinds that there are, and what it may return."""

import functools
import sys
from collections.abc import Callable
from functools import partial
from numbers import Real
from typing import Any, Self

import numpy as np

from evo_blotto.games.scripted.players import shown
from evo_blotto.numerics.arrays import Array, Pairs
from evo_blotto.settings import InputError


class batched:
    """Marks a `play` that takes two arrays, each with a row for every match.

    It returns an array of what the first wins, or two arrays of what each earns.
    """

    def __init__(self, function: Callable[..., Any]) -> None:
        self.function = function
        functools.update_wrapper(self, function)

    def __call__(self, firsts: Array, seconds: Array, *arguments: Any, **keywords: Any) -> Any:
        return self.function(firsts, seconds, *arguments, **keywords)


class Play:
    def __init__(self, function: Callable[..., Any], stakes: float | None = None) -> None:
        """With `stakes` it must return one number, which is no further from 0 than that."""
        self.stakes = stakes
        bare = function
        has_arguments = False
        while isinstance(bare, partial):  # As a toolbox holds it.
            has_arguments = has_arguments or bool(bare.args or bare.keywords)
            bare = bare.func
        self.function = function if has_arguments else bare
        self.name = getattr(bare, "__name__", type(bare).__name__)
        self.is_batched = isinstance(bare, batched)
        self.is_compiled = type(bare).__module__.startswith("numba.")
        self.takes_arrays = self.is_compiled
        #: Whether many matches can be played in one call.
        self.is_fast = self.is_batched or (self.is_compiled and not has_arguments)
        #: That of a result: () for what the first wins, (2,) for what each earns, and (2, n) for
        #: each one's n objectives. None until the first match has shown it.
        self.shape: tuple[int, ...] | None = None if stakes is None else ()
        self.most = sys.float_info.max if stakes is None else stakes * (1 + 1e-9)

    def for_lists(self) -> Self:
        """For a compiled function that is written for lists, and so is called match by match."""
        self.takes_arrays = False
        self.is_fast = False
        return self

    def one(self, first: Any, second: Any) -> Any:
        """The checked result of one match."""
        try:
            if self.is_batched:
                result = self._batch(np.array([first]), np.array([second]))[0]
            else:
                result = self.function(first, second)
        except Exception as error:
            fault = f"failed with {type(error).__name__}: {error}"
            raise self.error(fault, first, second) from error
        is_plain_number = type(result) is int or type(result) is float
        if is_plain_number and self.shape == () and abs(result) <= self.most:
            return result
        return self._checked(result, first, second)

    def _checked(self, result: Any, first: Any, second: Any) -> Array:
        numbers = _as_numbers(result)
        if numbers is not None and self.shape is None and numbers.shape[:1] in ((), (2,)):
            self.shape = numbers.shape
        if numbers is None or numbers.shape != self.shape or not self._in_range(numbers):
            raise self.error(f"must return {self._wanted()}, and gave {result!r}", first, second)
        return numbers

    def _wanted(self) -> str:
        if self.stakes is not None:
            return f"a number within the rules' stakes, ±{self.stakes:g}"
        if self.shape is None:
            return "a number, or a pair with what each player earns"
        if self.shape == ():
            return "a finite number"
        return "a finite pair, in the same form every time"

    def _in_range(self, numbers: Array) -> bool:
        return bool(np.abs(numbers).max() <= self.most)  # NaN fails this too.

    def many(self, firsts: Array, seconds: Array, matches: Pairs, seed: int) -> Array | None:
        """All results at once, or None if anything is amiss. `one` then finds out what."""
        if self.shape is None:
            return None
        ours = firsts.copy()
        theirs = seconds.copy()
        try:
            if self.is_batched:
                results = self._batch(ours[matches[0]], theirs[matches[1]])
            else:
                results = self._compiled(ours, theirs, matches, seed)
        except Exception as error:
            if self.is_batched and matches.shape[1] > 1:
                self._blame_the_batch(error, firsts[matches[0]], seconds[matches[1]])
            self.is_fast = self.is_batched
            return None
        untouched = np.array_equal(ours, firsts) and np.array_equal(theirs, seconds)
        has_right_shape = results.shape == (matches.shape[1], *self.shape)
        return results if untouched and has_right_shape and self._in_range(results) else None

    def _compiled(self, firsts: Array, seconds: Array, matches: Pairs, seed: int) -> Array:
        from evo_blotto.games.scripted import kernel

        assert self.shape is not None
        results = np.empty((matches.shape[1], *self.shape))
        kernel.play_all(self.function, firsts, seconds, matches, seed % 2**32, results)
        return results

    def _batch(self, firsts: Array, seconds: Array) -> Array:
        returned = self.function(firsts, seconds)
        if isinstance(returned, tuple):
            returned = np.stack(returned, axis=1)
        results = np.asarray(returned)
        if results.dtype.kind not in "iuf" or results.shape[:1] != (len(firsts),):
            raise ValueError(f"it must return numbers for each of its {len(firsts):,} rows")
        return results.astype(float)

    def _blame_the_batch(self, error: Exception, firsts: Array, seconds: Array) -> None:
        """Name the match that fails alone, or else say that only the whole batch does."""
        for first, second in zip(firsts, seconds):
            self.one(first, second)
        fault = f"failed on a batch with {type(error).__name__}: {error}, starting"
        raise self.error(fault, firsts[0], seconds[0]) from error

    def error(self, fault: str, first: Any, second: Any) -> InputError:
        name = "play" if self.name == "play" else f"the play function {self.name}"
        return InputError(f"{name} {fault} for {shown(first)} against {shown(second)}")


def _as_numbers(result: Any) -> Array | None:
    """None for anything else, also for True and False, which could mean either player."""
    if isinstance(result, tuple) and len(result) == 1:  # As DEAP's evaluators return it.
        result = result[0]
    if isinstance(result, Real) and not isinstance(result, bool):
        return np.array(float(result))
    try:
        numbers = np.asarray(result)
    except ValueError:  # Parts of unequal length.
        return None
    if numbers.dtype.kind not in "iuf" or numbers.ndim > 2 or not numbers.size:
        return None
    return numbers.astype(float)
