"""Spreading work over processes on this machine, with no launcher and no main guard.

A user's Python goes there only if the user asks. Other work goes there once that pays.
"""

import os
import signal
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import cache, partial
from typing import Any

from evo_blotto.parallel import stopping
from evo_blotto.parallel.parcel import Parcel, is_all_library_code
from evo_blotto.parallel.pool import answer, in_background, pack_call, unpack_answer

#: Processes are started unasked once this many seconds of work have been done or are in sight.
WORTH_STARTING = 2.0
#: Work of fewer seconds is not worth sending to them.
WORTH_SENDING = 0.02
#: After this many seconds of a user's Python, the user is told of workers.
WORTH_TELLING = 5.0
#: A map sends each process about this many batches of tasks.
BATCHES = 4
ONE_THREAD = {f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")}


class LocalProcesses:
    """They live for one run or one experiment, so that they never hold an earlier one's state."""

    def __init__(self, count: int, were_asked_for: bool) -> None:
        self.count = count
        self.were_asked_for = were_asked_for
        self.executor: Any = None
        #: It stands in for SIGTERM, which on Windows would kill a process before it has saved.
        self.stop_orders: Any = None
        self.unfinished: set[Future[Any]] = set()
        self.seconds_here = 0.0
        self.has_told = False

    def map(self, function: Callable[[Any], Any], tasks: list[Any]) -> Iterator[Any]:
        """Yield the results in order."""
        done = 0
        seconds = 0.0
        can_go = not self.has_told
        stays_here = not self.were_asked_for or len(tasks) == 1
        while stays_here and done < len(tasks):
            started = time.perf_counter()
            result = function(tasks[done])
            seconds = time.perf_counter() - started
            self.seconds_here += seconds
            done += 1
            yield result
            if can_go and self.pays(seconds, len(tasks) - done):
                can_go = is_all_library_code(function)
                stays_here = not can_go
                if stays_here:
                    self.tell_if_slow()
        if len(tasks) == 1 and can_go and seconds > WORTH_SENDING and not self.were_asked_for:
            self.tell_if_slow()
        if done < len(tasks):
            yield from self._elsewhere(function, tasks[done:])

    def pays(self, seconds_each: float, tasks: int) -> bool:
        seconds_left = seconds_each * tasks
        is_enough = (
            seconds_left > WORTH_SENDING and self.seconds_here + seconds_left > WORTH_STARTING
        )
        return self.count > 1 and tasks > 1 and is_enough

    def tell_if_slow(self) -> None:
        if self.seconds_here > WORTH_TELLING and not self.has_told:
            self.has_told = True
            _tell_of_workers(self.count)

    def _elsewhere(self, function: Callable[[Any], Any], tasks: list[Any]) -> Iterator[Any]:
        parcel = Parcel(function)
        size = max(1, len(tasks) // (BATCHES * self.count))
        starts = range(0, len(tasks), size)
        futures = [self.submit(parcel, tasks[start : start + size]) for start in starts]
        for future in futures:
            yield from results_of(future)

    def submit(self, function: Parcel, tasks: list[Any]) -> Future[Any]:
        """Start some tasks on one process. `results_of` reads the future."""
        import loky

        calls = pack_call(partial(_each, function), tasks)
        if self.executor is None:
            self.stop_orders = loky.backend.get_context().Semaphore(0)
            arguments = (os.getpid(), self.stop_orders)
            self.executor = loky.ProcessPoolExecutor(
                self.count, initializer=_initialise, initargs=arguments, env=ONE_THREAD
            )
        future = self.executor.submit(answer, calls)
        self.unfinished.add(future)
        future.add_done_callback(self.unfinished.discard)
        return future

    def let_save(self) -> None:
        """Have the processes stop their runs, and wait until those are saved."""
        if self.unfinished:
            for _ in range(self.count):
                self.stop_orders.release()
            wait(self.unfinished.copy(), stopping.SAVING)

    def close(self) -> None:
        if self.executor:
            self.executor.shutdown(kill_workers=True)


@cache  # Once is enough for a script, however many runs it makes.
def _tell_of_workers(cores: int) -> None:
    print(
        f"Your Python code runs on one of {cores} cores. To use them all, give "
        f"workers={cores}, or --workers {cores} to an experiment or a command.",
        file=sys.stderr,
        flush=True,
    )


def results_of(future: Future[Any]) -> list[Any]:
    content, trace = future.result()
    return unpack_answer(content, trace, "a process")


def _initialise(parent: int, stop_orders: Any) -> None:
    # If one process ended on SIGTERM, loky would kill the others while they save their runs.
    signal.signal(signal.SIGTERM, stopping.stop_soon)
    in_background(lambda: stopping.stop_soon(stop_orders.acquire()))
    end_with(parent)


def end_with(parent: int, last_act: Callable[[], None] = lambda: None) -> None:
    """Exit with the parent, so that nothing writes a run folder after the script was killed."""

    import psutil

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):  # On Windows os.getppid never changes.
            process = psutil.Process(parent)
            while process.is_running() and process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.2)
        last_act()
        os._exit(1)

    in_background(watch)


def _each(function: Parcel, tasks: list[Any]) -> list[Any]:
    return [function(task) for task in tasks]
