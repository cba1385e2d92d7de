"""The dispatcher hands single matches to whatever plays them, and tries failed ones again."""

import math
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from evo_blotto.core import budget
from evo_blotto.core.batch import Batch
from evo_blotto.core.simulation import MatchFailed, Simulation
from evo_blotto.numerics.arrays import Array


class Playing(Protocol):
    """It plays a user's game in the process that it is in."""

    def played_here(self, batch: Batch) -> tuple[Array, bool]:
        """Return what `play` gives for each match, and whether it drew random numbers."""

    def failure(self, fault: str, batch: Batch) -> MatchFailed:
        """Return an error that names the batch's first match."""

    def matches_in_a_task(self, matches: int) -> int:
        """Return how many of a batch of so many are played together."""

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


class Dispatcher:
    def __init__(self, simulation: Simulation) -> None:
        self.simulation = simulation
        #: The local processes that play, and a map that goes before them, such as SCOOP's.
        self.workers = 1
        self.map: Any = None
        self._guards: Any = None

    def __getstate__(self) -> dict[str, Any]:
        return vars(self) | {"map": None, "_guards": None}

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

    def outcomes(self, playing: Playing, batch: Batch) -> Iterator[tuple[Array, Outcome]]:
        """Yield each task's places in the batch, and how it went."""
        # In a random order, the matches of one player that always fails don't come all at once.
        waiting = np.random.default_rng(batch.seed).permutation(batch.size)
        size = playing.matches_in_a_task(batch.size)
        while len(waiting):
            count = int(min(len(waiting), self._affordable(size)))
            tasks = np.split(waiting[:count], range(size, count, size))
            waiting = waiting[count:]
            parts = map(batch.reseeded_part, tasks)
            for places, outcome in zip(tasks, self._played(playing, parts), strict=True):
                budget.spend(outcome.repeats)
                yield places, outcome

    def _affordable(self, in_a_task: int) -> float:
        """Return how many matches can be started, with enough left for all their retries."""
        most_repeats = self.simulation.retries
        if in_a_task > 1 and self.simulation.expects_failures:
            most_repeats += 1
        if budget.left() < most_repeats:
            raise budget.Unaffordable
        return budget.left() / most_repeats if most_repeats else math.inf

    def _played(self, playing: Playing, parts: Iterator[Batch]) -> Iterator[Outcome]:
        from evo_blotto.parallel.parcel import Parcel, Received

        timeout = self.simulation.timeout
        portable = playing.portable()
        play: Any = playing.played_here
        if timeout or self.workers > 1 or self.map:
            parcel = Parcel(portable.played_here, not self.simulation.repeatable).content
            is_guarded = timeout or not self.map
            play = partial(self._guards.call, parcel, timeout) if is_guarded else Received(parcel)
        attempts = partial(_attempts, play, portable.failure, self.simulation)
        if self.map or self.workers == 1:
            yield from (self.map or map)(attempts, parts)
            return
        threads = ThreadPoolExecutor(self.workers)
        try:
            yield from threads.map(attempts, parts)
        finally:
            threads.shutdown(wait=False, cancel_futures=True)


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
    singles = [batch.reseeded_part([place]) for place in range(batch.size)]
    outcomes = [_attempts(play, failure, simulation, single) for single in singles]
    return Outcome(
        [outcome.results[0] for outcome in outcomes],
        any(outcome.drew_luck for outcome in outcomes),
        batch.size + sum(outcome.repeats for outcome in outcomes),
    )
