"""This module calls a user's `play`, whether plain, batched or compiled, and checks its results."""

import functools
import inspect
import sys
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext, suppress
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from evo_blotto import parallel
from evo_blotto.core import progress
from evo_blotto.core.batch import seed_of_part
from evo_blotto.core.simulation import MatchFailed
from evo_blotto.numerics.arrays import Array, Lineups, blocks
from evo_blotto.numerics.compiling import is_compiled
from evo_blotto.parallel.stopping import Terminated
from evo_blotto.settings import InputError, checked, whole
from evo_blotto.wording import counted, shown

#: A user's code runs under this lock. A `map` on threads would wait in vain for the run's own.
PLAYING = threading.RLock()
#: Compiled matches are cut into parts of at least about this many. Threads share those that take
#: that many seconds.
PART = 32
WORTH_THREADS = 0.001
PLAIN_NUMBERS = {int, float, bool, np.int64, np.float64}


class batched:
    """This decorator marks a `play` or an `evaluate` that takes many players at once.

    Such a `play` takes an array for each seat, with a row for every match. It returns an array of
    what the first wins, or an array for each seat of what that earns. Such an `evaluate` takes a
    population for each side, and sets every member's `fitness.values`.

    Args:
        function: The function, where the decorator has no arguments.
        size: As in `@batched(size=256)`, the rows that `play` gets in every call. The last call of
            a batch is padded with copies of its matches, whose results are dropped.
    """

    def __init__(self, function: Callable[..., Any] | None = None, *, size: int | None = None):
        if function is not None and not callable(function):
            raise InputError("batched takes its size by name, as in @batched(size=256)")
        self.function: Any = function
        self.size = None if size is None else checked("size", size, whole(1, 10**7))
        if function is not None:
            functools.update_wrapper(self, function, updated=())

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if self.function is None:
            return batched(*arguments, size=self.size)
        return self.function(*arguments, **keywords)


class Play:
    def __init__(
        self,
        function: Callable[..., Any],
        seats: int = 2,
        stakes: float | None = None,
        cooperative: bool = False,
    ) -> None:
        """With `stakes` it must return one number, which is no further from 0 than that."""
        self.cooperative = cooperative
        self.seats = seats
        self.stakes = stakes
        bare = function
        has_arguments = False
        while isinstance(bare, partial):  # As a toolbox holds it.
            has_arguments = has_arguments or bool(bare.args or bare.keywords)
            bare = bare.func
        self.function = function if has_arguments else bare
        name = getattr(bare, "__name__", type(bare).__name__)
        self.name = "play" if name == "play" else f"the play function {name}"
        self.is_batched = isinstance(bare, batched)
        #: The rows of every call, where a batched function wants one number of them.
        self.size = bare.size if isinstance(bare, batched) else None
        self.is_compiled = is_compiled(bare)
        #: Whether many matches can be played in one call.
        self.is_fast = self.is_batched or (self.is_compiled and not has_arguments)
        #: That of a result: () for one number, (seats,) for what each earns, and (seats, n) for
        #: each one's n objectives. None until the first match has shown it.
        self.shape: tuple[int, ...] | None = None if stakes is None and not cooperative else ()
        #: Whether a batch's results have a row for each seat, once a call has shown it.
        self.has_rows_of_seats: bool | None = None
        self.most = sys.float_info.max if stakes is None else stakes * (1 + 1e-9)
        #: As last measured in compiled matches. It only decides whether threads share them.
        self.seconds_a_match = 0.0
        self._check_arguments()

    def _check_arguments(self) -> None:
        try:
            signature = inspect.signature(self.function, follow_wrapped=self.is_fast)
        except ValueError:  # A function that is written in C may have none.
            return
        try:
            signature.bind(*range(self.seats))
        except TypeError:
            taken = players_taken(signature)
            fault = f"{self.name} must take {self.seats} players, and it takes "
            fault += str(signature) if taken is None else f"{taken}: {signature}"
            if self.seats == 2 and taken and taken > 2:
                fault += f". For a game of {taken}, give evolve a DEAP toolbox and players={taken}"
            raise InputError(fault) from None

    def each(self, players: list[list[Any]]) -> Array:
        """Return the checked results, given for each seat a list with its player in every match."""
        if self.size and all(map(_are_alike, players)):  # A call for each would be a whole batch.
            groups = [np.array(seat) for seat in players]
            with suppress(Exception):
                return np.array(list(map(self._checked, self._batch(groups), zip(*players))))
        results: list[Any] = []
        meter = progress.meter()
        meter.arriving = results
        try:
            results.extend(map(self._alone if self.is_batched else self.function, *players))
        except Terminated:
            raise
        except (Exception, SystemExit) as error:
            fault = f"failed with {type(error).__name__}: {error}"
            raise self.error(fault, [seat[len(results)] for seat in players]) from error
        finally:
            meter.arriving = ()
        if self.shape == () and set(map(type, results)) <= PLAIN_NUMBERS:
            numbers = np.array(results, float)
            if self._in_range(numbers):
                return numbers
        return np.array(list(map(self._checked, results, zip(*players))))

    def stacked(self, results: list[Array | None]) -> Array:
        """Return results that other processes may have checked, with NaN where there is none."""
        shapes = {each.shape for each in results if each is not None}
        if self.shape is None and shapes:
            self.shape = min(shapes)
        if shapes - {self.shape}:
            raise InputError(f"{self.name} must return {self._wanted()}")
        missing = np.full(self.shape or (), np.nan)
        return np.array([missing if each is None else each for each in results])

    def _alone(self, *players: Any) -> Any:
        return self._batch([np.array([player]) for player in players])[0]

    def _checked(self, result: Any, players: Sequence[Any]) -> Array:
        numbers = _as_numbers(result)
        is_by_seat = numbers is not None and numbers.shape == (self.seats,)
        if self.cooperative and numbers is not None and is_by_seat and not np.ptp(numbers):
            numbers = numbers[0]  # As in PettingZoo, each player is given the shared reward.
        if numbers is not None and self.shape is None and self._may_be(numbers.shape):
            self.shape = numbers.shape
        if numbers is None or numbers.shape != self.shape or not self._in_range(numbers):
            raise self.error(
                f"must return {self._wanted()}, and gave {self._gave(result)}", players
            )
        return numbers

    def _may_be(self, shape: tuple[int, ...]) -> bool:
        """Only between two players can one number say what each earns."""
        return shape[0] == self.seats if shape else self.seats == 2

    def _gave(self, result: Any) -> str:
        numbers = _as_numbers(result)
        if numbers is None or numbers.shape == self.shape:
            return repr(result)
        return f"{result!r}, which is {counted(len(np.atleast_1d(numbers)), 'payoff')},"

    def _wanted(self) -> str:
        payoffs = counted(self.seats, "payoff")
        if self.stakes is not None:
            return f"a number within the rules' stakes, ±{self.stakes:g}"
        if self.cooperative:
            return "one finite number, or the same for each player, under cooperative=True"
        if self.shape is None and self.seats > 2:
            return f"{payoffs}, one for each player (or one number, with cooperative=True)"
        if self.shape is None:
            return f"a number, or {payoffs} with what each player earns"
        if self.shape == ():
            return "a finite number"
        return f"{payoffs} that are finite, in the same form every time"

    def _in_range(self, numbers: Array) -> bool:
        return bool(np.abs(numbers).max(initial=0) <= self.most)  # NaN fails this too.

    def batch(self, groups: list[Array], lineups: Lineups) -> Array | None:
        """Return a batched function's results, or None if one is amiss. `each` then finds it."""
        if not self.size and self.has_rows_of_seats is None and lineups.shape[1] == self.seats:
            return None  # Rows of seats couldn't be told from rows of matches.
        players = [group[rows] for group, rows in zip(groups, lineups)]
        try:
            results = self._batch(players)
        except Terminated:
            raise
        except (Exception, SystemExit) as error:
            fresh = [list(group[rows]) for group, rows in zip(groups, lineups)]
            self.each(fresh)  # It names a match that fails alone.
            fault = f"failed on a batch with {type(error).__name__}: {error}, starting"
            raise self.error(fault, [seat[0] for seat in fresh]) from error
        return self._if_sound(results)

    def _batch(self, players: list[Array]) -> Array:
        count = len(players[0])
        if not self.size:
            return self._call(players)
        parts = []
        for start in range(0, count, self.size):
            padded = np.resize(np.arange(start, min(start + self.size, count)), self.size)
            parts.append(self._call([seat[padded] for seat in players]))
        return np.concatenate(parts)[:count]

    def _call(self, players: list[Array]) -> Array:
        returned = self.function(*players)
        if isinstance(returned, tuple):
            results = np.stack(returned, axis=1) if len(returned) > 1 else np.asarray(returned[0])
        else:
            results = np.asarray(returned)
            if self.has_rows_of_seats is None:
                self.has_rows_of_seats = results.shape[:2] == (self.seats, len(players[0]))
            if self.has_rows_of_seats:
                results = results.swapaxes(0, 1)
        if results.dtype.kind not in "biuf" or results.shape[:1] != (len(players[0]),):
            raise ValueError(f"it must return numbers for each of its {len(players[0]):,} rows")
        return results.astype(float)

    def compiled(
        self, groups: list[Array], lineups: Lineups, seed: int
    ) -> tuple[Array | None, bool]:
        """Return a compiled function's results likewise, and whether it drew random numbers."""
        from evo_blotto.games.own.kernel import loop_around, needs_one_thread
        from evo_blotto.numerics.compiled_random import next_draws, seed_compiled_code

        assert self.shape is not None
        play_all = loop_around(self.function, self.seats)
        results = np.empty((lineups.shape[1], *self.shape))

        def play_part(rows: slice) -> bool:
            untouched = seed_compiled_code(seed_of_part(seed, rows.start) % 2**32)
            started = time.perf_counter()
            play_all(tuple(groups), np.ascontiguousarray(lineups[:, rows]), results[rows])
            self.seconds_a_match = (time.perf_counter() - started) / max(1, rows.stop - rows.start)
            return bool(next_draws() != untouched)

        # The parts depend on the number of matches alone, so the luck is the same on any threads.
        parts = blocks(len(results), PART)
        is_slow = self.seconds_a_match * len(results) > WORTH_THREADS
        try:
            play_part(slice(0, 0))  # Compiling may start Numba's own threads.
            is_alone = needs_one_thread()
            each = parallel.on_this_machine if is_slow and not is_alone else map
            with PLAYING if is_alone else nullcontext():
                has_luck = any(list(each(play_part, parts)))
        except Exception:
            self.is_fast = False  # Its results may be of a type that the loop can't store.
            return None, False
        return self._if_sound(results), has_luck

    def _if_sound(self, results: Array) -> Array | None:
        if self.shape is None and self._may_be(results.shape[1:]):
            self.shape = results.shape[1:]
        return results if results.shape[1:] == self.shape and self._in_range(results) else None

    def error(self, fault: str, players: Sequence[Any]) -> MatchFailed:
        between = " with " if self.cooperative else " against "
        return MatchFailed(f"{self.name} {fault} for {between.join(map(shown, players))}")


def players_taken(signature: inspect.Signature) -> int | None:
    """Count the arguments that a function needs. It is None for *args or a required keyword."""
    needed = [each for each in signature.parameters.values() if each.default is each.empty]
    if any(each.kind in (each.VAR_POSITIONAL, each.KEYWORD_ONLY) for each in needed):
        return None
    return sum(each.kind is not each.VAR_KEYWORD for each in needed)


def _are_alike(players: list[Any]) -> bool:
    """Tell whether they make the rows of an array of numbers."""
    return not any(map(callable, players)) and len(set(map(np.shape, players))) == 1


def _as_numbers(result: Any) -> Array | None:
    """Return a result as an array, or None if it isn't numbers. True and False are 1 and 0."""
    if isinstance(result, tuple) and len(result) == 1:  # As DEAP's evaluators return it.
        result = result[0]
    if isinstance(result, Real):
        return np.array(float(result))
    try:
        numbers = np.asarray(result)
    except ValueError:  # Parts of unequal length.
        return None
    if numbers.dtype.kind not in "biuf" or numbers.ndim > 2 or not numbers.size:
        return None
    return numbers.astype(float)
