"""Spreading work: over threads, or over SCOOP's workers when the script runs under SCOOP."""

import os
import sys
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from importlib import import_module
from typing import Any, TypeVar

import scoop

from evo_blotto.settings import InputError

Task = TypeVar("Task")
Result = TypeVar("Result")

_threads: ContextVar[int | None] = ContextVar("threads", default=None)
_processes: ContextVar[Any] = ContextVar("processes", default=None)


def cores() -> int:
    """The cores that this process may use, which on a cluster is fewer than the machine has."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def threads() -> int:
    """Under SCOOP the other cores have workers of their own."""
    return _threads.get() or (1 if scoop.IS_RUNNING else cores())


def workers() -> int:
    """The SCOOP workers that `spread` would use here, counting this process."""
    if not scoop.IS_RUNNING:
        return 1
    from evo_blotto.parallel.workarounds import at_root

    # SCOOP's size is 0 where a host file leaves it to the hosts.
    return (scoop.SIZE or 2) if at_root() and _threads.get() is None else 1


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
    if len(tasks) > 1 and workers() > 1:
        yield from _on_workers(partial(_alone, function), tasks)
    elif len(tasks) > 1 and threads() > 1:
        with ThreadPoolExecutor(threads()) as pool:
            yield from pool.map(function, tasks)
    else:
        yield from map(function, tasks)


@contextmanager
def on_local_processes(count: int | None = None) -> Iterator[None]:
    """Within this block `spread_python` may start processes on this machine, where that pays."""
    from evo_blotto.parallel.local import LocalProcesses

    processes = LocalProcesses(count or threads())
    token = _processes.set(processes if processes.count > 1 and not scoop.IS_RUNNING else None)
    try:
        yield
    finally:
        _processes.reset(token)
        processes.close()


def spread_python(
    function: Callable[[Task], Result],
    tasks: Iterable[Task],
    probe: Callable[[], Any] | None = None,
) -> Iterator[Result]:
    """`spread` for plain Python. Never on threads: it holds the GIL and uses global generators."""
    processes = _processes.get()
    if workers() > 1:
        return spread(function, tasks)
    if processes:
        return processes.map(partial(_alone, function), list(tasks), probe)
    return map(function, tasks)


def spread_runs(
    function: Callable[[Task], Result],
    runs: list[Task],
    width: Callable[[], int],
    probe: Callable[[], Any],
) -> Iterator[Result]:
    """Map over whole runs.

    `width` gives the tasks that a generation is cut into. Where those would keep over twice as many
    workers busy, which makes up for breeding on one, the runs take turns and each spreads its
    matches. `probe` must give the same on a local process as here, for that to be used.
    """
    if 2 * len(runs) < workers() and 2 * len(runs) < width():
        return map(function, runs)
    return spread_python(function, runs, probe)


def safe_map(piece: Any) -> Any:
    """The map that a run uses in place of the registered one."""
    function = getattr(piece, "func", piece)
    # DEAP's manual has users register SCOOP's map, which a killed worker hangs.
    if getattr(function, "__module__", "") == "scoop.futures":
        return spread
    if getattr(function, "__name__", "") == "imap_unordered":
        raise InputError(
            "map must keep the tasks' order, so register the pool's map or imap, not imap_unordered"
        )
    return piece


def _on_workers(function: Callable[[Task], Result], tasks: list[Task]) -> Iterator[Result]:
    from evo_blotto.parallel import pool, stock

    # The workers' name for the script, in what they send back.
    sys.modules["SCOOP_WORKER"] = sys.modules["__main__"]
    if pool.of_this_script:
        return pool.of_this_script.map(function, tasks)
    return stock.map_on_futures(function, tasks)


def _alone(function: Callable[[Task], Result], task: Task) -> Result:
    with on_threads(1):
        return function(task)


# Our launcher imports this module before it starts SCOOP, so one that runs is SCOOP's own.
if scoop.IS_RUNNING:
    import_module("evo_blotto.parallel.stock").stop_unless_wanted()
