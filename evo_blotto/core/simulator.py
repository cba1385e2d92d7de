"""Every match of a user's game passes the simulator, which counts, caches and retries it."""

import math
from collections import OrderedDict, deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from evo_blotto.core import budget, progress
from evo_blotto.core.batch import Batch
from evo_blotto.core.simulation import Simulation
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError

#: The cache forgets the results that were asked for longest ago. So many take about 150 MB.
MOST_CACHED = 500_000
#: A run stops once the failures among its latest matches lead by this many standard deviations.
LATEST = 100
CLEAR = 2.5
#: A batch of quick and reliable matches is cut into about this many tasks.
TASKS = 32


class MatchFailed(InputError):
    """`play` raised an exception, gave no legal result, hung or crashed."""


class Tried(Exception):
    """This ends a trial, which has played a run's first batch to learn what `play` returns."""


class Playing(Protocol):
    """It plays a user's game in the process that it is in."""

    def played_here(self, batch: Batch) -> tuple[Array, bool]:
        """Return what `play` gives for each match, and whether it drew random numbers."""

    def failure(self, fault: str, batch: Batch) -> MatchFailed:
        """Return an error that names the batch's first match."""

    def rows_at_once(self) -> float:
        """Return the most matches in a task, or 0 if it makes no difference to them."""

    def stacked(self, results: list[Array | None]) -> Array:
        """Return the results as an array, with NaN for a match that has none."""

    def portable(self) -> "Playing":
        """Return a copy without what playing doesn't need, to be sent to another process."""


class Outcome(NamedTuple):
    """It holds a task's result for each match, or the error of its last try."""

    results: list[Array | MatchFailed]
    drew_luck: bool
    #: The calls of `play` beyond one for each match.
    repeats: int


class Simulator:
    def __init__(self, simulation: Simulation | None = None) -> None:
        self.simulation = simulation or Simulation()
        #: The local processes that play, and a map that goes before them, such as SCOOP's.
        self.workers = 1
        self.map: Any = None
        self.cache: OrderedDict[bytes, Array] = OrderedDict()
        self.is_on_trial = False
        #: By their keys, the trial's results that the run has not asked for yet.
        self.prepaid: dict[bytes, list[Array]] = {}
        self.drew_luck = False
        #: Evolution's matches that have failed and that the cache has answered, since last read.
        self.failed = 0
        self.cached = 0
        self.first_error: MatchFailed | None = None
        self._latest: deque[bool] = deque(maxlen=LATEST)
        self._guards: Any = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"map": None, "cache": OrderedDict(), "_guards": None}

    @contextmanager
    def session(self) -> Iterator[None]:
        """The processes that play last until the outermost of these blocks ends."""
        if self._guards or not self.simulation.is_by_match:
            yield
            return
        from evo_blotto.parallel.guards import Guards

        self._guards = Guards()
        try:
            yield
        finally:
            self._guards.close()
            self._guards = None

    def counts(self) -> dict[str, int]:
        """Return what the generation that has just been played adds to the run's counts."""
        counts = {"failed": self.failed} if self.simulation.skips else {}
        counts |= {"cached": self.cached} if self.simulation.cache else {}
        self.failed = self.cached = 0
        self.prepaid = {}
        return counts

    def results(self, playing: Playing, batch: Batch) -> Array:
        """Return what `play` gives for each match, or NaN for one that is skipped."""
        budget.spend(batch.size)
        if not self.simulation.cache:
            return self._unless_prepaid(playing, batch)
        keys = batch.keys()
        unknown = {key: place for place, key in enumerate(keys) if key not in self.cache}
        found = {key: self.cache.pop(key) for key in set(keys) - unknown.keys()}
        try:
            if unknown:
                new = batch.part(list(unknown.values()), batch.seed)
                found.update(zip(unknown, self._unless_prepaid(playing, new).tolist()))
        finally:
            self._remember(found)
        if not budget.is_measuring():
            self.cached += batch.size - len(unknown)
        progress.meter().done += batch.size - len(unknown)
        return np.array([found[key] for key in keys])

    def _remember(self, found: dict[bytes, Any]) -> None:
        self.cache.update((key, each) for key, each in found.items() if not np.isnan(each).any())
        while len(self.cache) > MOST_CACHED:
            self.cache.popitem(last=False)

    def _unless_prepaid(self, playing: Playing, batch: Batch) -> Array:
        if self.is_on_trial:
            results = self._played(playing, batch)
            for key, result in zip(batch.keys(), results):
                self.prepaid.setdefault(key, []).append(result)
            raise Tried(results)
        if not self.prepaid:
            return self._played(playing, batch)
        keys = batch.keys()
        known = [self.prepaid[key].pop(0) if self.prepaid.get(key) else None for key in keys]
        places = [place for place, result in enumerate(known) if result is None]
        if places:
            for place, result in zip(places, self._played(playing, batch.part(places, batch.seed))):
                known[place] = result
        return np.array(known)

    def _played(self, playing: Playing, batch: Batch) -> Array:
        meter = progress.meter()
        meter.expect(batch.size)
        if not self.simulation.is_by_match:
            played, drew_luck = playing.played_here(batch)
            self.drew_luck |= drew_luck
            meter.done += batch.size
            return played
        # In a random order, the matches of one player that always fails don't come all at once.
        order = np.random.default_rng(batch.seed).permutation(batch.size)
        rows = int(min(playing.rows_at_once(), batch.size)) or math.ceil(batch.size / TASKS)
        results: list[Array | None] = [None] * batch.size
        with self.session():
            while len(order):
                now, order = np.split(order, [self._affordable(len(order), rows)])
                tasks = np.split(now, range(rows, len(now), rows))
                parts = (batch.part(places, batch.seed + 7919 * int(places[0])) for places in tasks)
                for places, outcome in zip(tasks, self._outcomes(playing, parts), strict=True):
                    budget.spend(outcome.repeats)
                    self.drew_luck |= outcome.drew_luck
                    meter.done += len(places)
                    for place, result in zip(places, outcome.results):
                        results[place] = self._counted(result)
        return playing.stacked(results)

    def _affordable(self, matches: int, rows: int) -> int:
        """Return how many of them can be started, with enough left for all their retries."""
        most_repeats = self.simulation.retries + (rows > 1 and self.simulation.expects_failures)
        affordable = int(min(matches, budget.left() / most_repeats)) if most_repeats else matches
        if not affordable:
            raise budget.Unaffordable
        return affordable

    def _outcomes(self, playing: Playing, parts: Iterator[Batch]) -> Iterator[Outcome]:
        from evo_blotto.parallel.parcel import Parcel

        timeout = self.simulation.timeout
        portable = playing.portable()
        is_guarded = timeout or (self.workers > 1 and not self.map)
        play: Any = portable.played_here if self.map or is_guarded else playing.played_here
        if is_guarded:
            play = partial(self._guards.call, Parcel(play).content, timeout)
        attempts = partial(_attempts, play, portable.failure, self.simulation)
        if self.map or self.workers == 1:
            yield from (self.map or map)(attempts, parts)
            return
        threads = ThreadPoolExecutor(self.workers)
        try:
            yield from threads.map(attempts, parts)
        finally:
            threads.shutdown(wait=False, cancel_futures=True)

    def _counted(self, result: Array | MatchFailed) -> Array | None:
        """Return a match's result, or None if it is skipped."""
        has_failed = isinstance(result, MatchFailed)
        if isinstance(result, MatchFailed):
            if not self.simulation.skips:
                raise result
            self.first_error = self.first_error or result
        if not budget.is_measuring():
            self.failed += has_failed
            self._latest.append(has_failed)
            failures, matches = sum(self._latest), len(self._latest)
            if 2 * failures - matches > CLEAR * math.sqrt(matches):
                raise self.mostly_failed(failures, f"the last {matches}")
        return None if isinstance(result, MatchFailed) else result

    def mostly_failed(self, failures: int, of_how_many: str) -> InputError:
        text = f"{failures:,} of {of_how_many} matches failed, which is too many to skip"
        error = InputError(f"{text}. The first error: {self.first_error}")
        error.__cause__ = self.first_error
        return error


def _attempts(
    play: Callable[[Batch], tuple[Array, bool]],
    failure: Callable[[str, Batch], MatchFailed],
    simulation: Simulation,
    batch: Batch,
) -> Outcome:
    """Play a task. If it has several matches and fails, each is tried by itself."""
    from evo_blotto.parallel.guards import Lost

    for retry in range(1 + simulation.retries if batch.size == 1 else 1):
        try:
            # A failure that luck has caused would come again under the same seed.
            results, drew_luck = play(batch._replace(seed=batch.seed + retry))
            return Outcome(list(results), drew_luck, retry)
        except Lost as lost:
            error = failure(str(lost), batch)
        except MatchFailed as failed:
            error = failed
    if batch.size == 1 or not simulation.expects_failures:
        return Outcome([error], False, simulation.retries)
    singles = [batch.part([place], batch.seed + 1009 * place) for place in range(batch.size)]
    outcomes = [_attempts(play, failure, simulation, single) for single in singles]
    return Outcome(
        [outcome.results[0] for outcome in outcomes],
        any(outcome.drew_luck for outcome in outcomes),
        batch.size + sum(outcome.repeats for outcome in outcomes),
    )
