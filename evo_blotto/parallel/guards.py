"""A guard is a process that makes one call at a time, so that a hang or a crash ends only that.

It is a loky executor with one worker. Ending it also ends every process that the calls started.
"""

import multiprocessing.util
import os
import signal
import sys
import threading
from contextlib import suppress
from functools import cache
from typing import Any

from evo_blotto.parallel.local import ONE_THREAD, end_with
from evo_blotto.parallel.parcel import Received, pickled
from evo_blotto.parallel.pool import answer, unpack_answer


class Lost(Exception):
    """A call gave no answer. The message says why, and has the function as its subject."""


class Guard:
    def __init__(self, parcel: bytes, environment: dict[str, str] = ONE_THREAD) -> None:
        import loky

        self.parcel = parcel
        self.executor = loky.ProcessPoolExecutor(
            1, initializer=_initialise, initargs=(os.getpid(), parcel), env=environment
        )
        self.process = 0

    def call(self, task: Any, timeout: float | None) -> Any:
        from loky.process_executor import TerminatedWorkerError

        if not self.process:  # Starting and importing don't count against the timeout.
            self.process = self.executor.submit(_warm_up).result()
        future = self.executor.submit(answer, pickled((_call, task)))
        try:
            content, trace = future.result(timeout)
        except TimeoutError:
            raise Lost(f"took longer than the timeout of {timeout:g} s") from None
        except TerminatedWorkerError:
            raise Lost("ended its process, as a crash does,") from None
        return unpack_answer(content, trace, "a process")

    def end(self) -> None:
        self.executor.shutdown(kill_workers=True)  # It kills the worker's descendants too.
        if self.process:
            _kill_group(self.process)  # Orphans are no descendants any more.


class Guards:
    """It has a guard for each thread that calls it at once, and replaces any that is lost."""

    def __init__(self) -> None:
        self.all: list[Guard] = []
        self.idle: list[Guard] = []
        self.lock = threading.RLock()
        self.is_closed = False

    def __reduce__(self) -> tuple[Any, ...]:
        return _of_this_worker, ()

    def call(self, parcel: bytes, timeout: float | None, task: Any) -> Any:
        """Return what the function in a `Parcel`'s content gives for the task, or raise `Lost`."""
        guard = self._take(parcel)
        try:
            return guard.call(task, timeout)
        except Lost:
            self._end(guard)
            raise
        finally:
            if guard in self.all:
                self.idle.append(guard)

    def _take(self, parcel: bytes) -> Guard:
        with self.lock:
            if self.is_closed:
                raise RuntimeError("the run has ended")
            while self.idle:
                guard = self.idle.pop()
                if guard.parcel == parcel:
                    return guard
                self._end(guard)  # The script has changed something that the function reads.
            self.all.append(Guard(parcel))
            return self.all[-1]

    def _end(self, guard: Guard) -> None:
        with self.lock:
            if guard in self.all:
                self.all.remove(guard)
                guard.end()

    def close(self) -> None:
        with self.lock:
            self.is_closed = True
            for guard in list(self.all):
                self._end(guard)


@cache
def _of_this_worker() -> Guards:
    """A worker of a user's pool waits for its children before it ends, and may be allowed none."""
    guards = Guards()
    multiprocessing.util.Finalize(None, guards.close, exitpriority=100)
    multiprocessing.current_process().daemon = False  # A guard ends with its parent all the same.
    return guards


def _kill_group(leader: int) -> None:
    if hasattr(os, "killpg"):  # Windows has no groups.
        with suppress(OSError):
            os.killpg(leader, signal.SIGKILL)


# The rest runs in a guard.

_function: Received


def _initialise(parent: int, parcel: bytes) -> None:
    global _function
    _function = Received(parcel)
    if hasattr(os, "setsid"):
        os.setsid()
    end_with(parent, _end_itself)


def _end_itself() -> None:
    import psutil

    for process in psutil.Process().children(recursive=True):
        with suppress(psutil.Error):
            process.kill()
    _kill_group(os.getpid())


def _warm_up() -> int:
    with suppress(Exception):  # The first call then raises it, with its traceback.
        _function.unpacked()
    return os.getpid()


def _call(task: Any) -> Any:
    try:
        return _function(task)
    finally:
        sys.stdout.flush()  # A guard ends by being killed.
