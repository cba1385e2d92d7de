"""Spreading work: over threads, or over SCOOP's workers when the script runs under `python -m scoop`."""

import os
import socket
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

import scoop

Task = TypeVar("Task")
Result = TypeVar("Result")

_threads: ContextVar[int | None] = ContextVar("threads", default=None)


def cores() -> int:
    """The cores that this process may use, which on a cluster is fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def threads() -> int:
    return _threads.get() or cores()


def worker_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"


@contextmanager
def on_threads(count: int | None) -> Iterator[None]:
    """Within this block `spread` uses that many threads, even under SCOOP. None changes nothing."""
    token = _threads.set(count or _threads.get())
    try:
        yield
    finally:
        _threads.reset(token)


def spread(function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
    """The default `toolbox.map`. Threads only pay for kernels that release the GIL."""
    tasks = list(tasks)
    if len(tasks) < 2 or _threads.get() == 1:
        yield from map(function, tasks)
    elif scoop.IS_RUNNING and _threads.get() is None:
        from scoop import futures

        yield from futures.map(function, tasks)
    else:
        with ThreadPoolExecutor(threads()) as pool:
            yield from pool.map(function, tasks)


def spread_runs(function: Callable[[Task], Result], tasks: list[Task]) -> Iterator[Result]:
    """Map over whole runs. They share the global generators, so never on threads.

    With fewer runs than SCOOP has workers, the runs take turns and each spreads its matches.
    """
    if not scoop.IS_RUNNING or len(tasks) < scoop.SIZE:
        return map(function, tasks)
    return spread(_alone, [(function, task) for task in tasks])


def _alone(job: tuple[Callable[[Task], Result], Task]) -> Result:
    function, task = job
    with on_threads(1):
        return function(task)
