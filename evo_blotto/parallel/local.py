"""Spreading plain Python over this machine's cores, with no launcher and no main guard.

loky starts processes that don't run the script. They lack whatever the script has changed in other
modules, so they are trusted only after they have given the same results as this process. On any
doubt the work stays here. Where it is done therefore changes nothing but the time.
"""

import operator
import os
import time
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np

from evo_blotto.parallel.pool import answer, in_background, pack_call, unpack_answer

#: Processes are started once this many seconds of work have been done or are in sight.
WORTH_STARTING = 2.0
#: Work of fewer seconds is not worth sending to them.
WORTH_SENDING = 0.02
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}


class LocalProcesses:
    """They live for one run or one experiment, so that they never hold an earlier one's state."""

    def __init__(self, count: int) -> None:
        self.count = count
        self.executor: Any = None
        self.are_trusted = True
        self.seconds_here = 0.0

    def map(
        self,
        function: Callable[[Any], Any],
        tasks: list[Any],
        probe: Callable[[], Any] | None = None,
    ) -> Iterator[Any]:
        """The results in order. `probe` is the test for the processes, and by default a task is."""
        for done, task in enumerate(tasks, 1):
            started = time.perf_counter()
            result = function(task)
            seconds = time.perf_counter() - started
            self.seconds_here += seconds
            yield result

            left = tasks[done:]
            if self._is_worth_it(seconds, len(left)):
                batch = max(1, min(int(0.2 / seconds), len(left) // (2 * self.count)))
                test = self._sent(operator.call, [probe or partial(function, task)])
                expected = probe() if probe else result
                if probe:  # Such tasks may write files, so none starts before the test is passed.
                    self._check(test, expected)
                yield from self._elsewhere(
                    function, left, batch, partial(self._check, test, expected)
                )
                return

    def _is_worth_it(self, seconds_each: float, tasks: int) -> bool:
        in_sight = seconds_each * tasks
        is_enough = in_sight > WORTH_SENDING and self.seconds_here + in_sight > WORTH_STARTING
        return self.are_trusted and tasks > 1 and is_enough

    def _check(self, test: Future[Any], expected: Any) -> None:
        try:
            (found,) = _results_of(test)
            np.testing.assert_equal(found, expected)
        except Exception:
            self.close()

    def _elsewhere(
        self,
        function: Callable[[Any], Any],
        tasks: list[Any],
        batch: int,
        check: Callable[[], None],
    ) -> Iterator[Any]:
        batches = [tasks[start : start + batch] for start in range(0, len(tasks), batch)]
        futures = [self._sent(function, each) for each in batches]
        check()
        for each, future in zip(batches, futures):
            results: Iterable[Any] | None = None
            if self.are_trusted:
                with suppress(Exception):
                    results = _results_of(future)
            if results is None:  # If the fault is the task's own, it shows here too.
                self.close()
                results = map(function, each)
            yield from results

    def _sent(self, function: Callable[[Any], Any], tasks: list[Any]) -> Future[Any]:
        import loky

        try:
            call = pack_call(_each, (function, tasks))
            if self.executor is None:
                self.executor = loky.ProcessPoolExecutor(
                    self.count, initializer=_end_with, initargs=(os.getpid(),), env=ONE_THREAD
                )
            return self.executor.submit(answer, call)
        except Exception as error:
            failed: Future[Any] = Future()
            failed.set_exception(error)
            return failed

    def close(self) -> None:
        self.are_trusted = False
        if self.executor:
            self.executor.shutdown(kill_workers=True)


def _end_with(parent: int) -> None:
    """So that no process goes on writing a run folder after the script was killed."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(0.2)
        os._exit(1)

    if os.getppid() == parent:  # On Windows a launcher may stand between them.
        in_background(watch)


def _results_of(future: Future[Any]) -> list[Any]:
    content, trace = future.result()
    return unpack_answer(content, trace, "a process")


def _each(call: tuple[Callable[[Any], Any], list[Any]]) -> list[Any]:
    function, tasks = call
    return [function(task) for task in tasks]
