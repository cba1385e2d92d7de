"""Spreading work: over threads, over local processes, or over SCOOP's workers."""

import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache, partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, TypeVar

from evo_blotto.parallel.scheduler import cores_here
from evo_blotto.settings import InputError
from evo_blotto.wording import counted

# From 3.12 on, Python warns whenever it compiles SCOOP's source. So this precedes the import.
warnings.filterwarnings("ignore", ".*invalid escape sequence", module=r".*[/\\]scoop[/\\]")

import scoop  # noqa: E402

if TYPE_CHECKING:
    from evo_blotto.parallel.local import LocalProcesses

Task = TypeVar("Task")
Result = TypeVar("Result")

_threads: ContextVar[int | None] = ContextVar("threads", default=None)
_processes: ContextVar[Any] = ContextVar("processes", default=None)


def cores() -> int:
    """Return the cores that this process may use, which in a scheduler's job are the job's."""
    given = cores_here()
    return min(_usable_cores(), given) if given else _usable_cores()


@cache
def _usable_cores() -> int:
    from loky import cpu_count  # It knows of the affinity, and of a container's quota.

    return int(cpu_count())


def _within_the_job(count: int | None, what: str) -> int | None:
    """Many clusters don't stop a job from taking the cores of others."""
    given = cores_here() if count and count > 1 else None
    if count and given and count > given:
        _say_once(
            f"The job has {counted(given, 'core')} here, so {what}={count} is cut to {given}."
        )
        return given
    return count


@cache
def _say_once(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


@cache
def _limit_numeric_libraries(most: int) -> None:
    """NumPy's linear algebra starts a thread for each of the machine's cores."""
    from threadpoolctl import ThreadpoolController

    for library in ThreadpoolController().lib_controllers:
        library.set_num_threads(min(library.num_threads, most))


def threads() -> int:
    """Return the threads that `spread` would use here. Under SCOOP it is one for each worker."""
    return _threads.get() or (1 if scoop.IS_RUNNING else cores())


def workers() -> int:
    """Return the SCOOP workers that `spread` would use here, counting this process."""
    if not scoop.IS_RUNNING:
        return 1
    from evo_blotto.parallel.workarounds import at_root

    # SCOOP's size is 0 where a host file leaves it to the hosts.
    return (scoop.SIZE or 2) if at_root() and _threads.get() is None else 1


@contextmanager
def on_threads(count: int | None) -> Iterator[None]:
    """Within this block `spread` uses that many threads, even under SCOOP.

    In a scheduler's job they are at most its cores. None changes nothing.
    """
    token = _threads.set(_within_the_job(count, "threads") or _threads.get())
    try:
        yield
    finally:
        _threads.reset(token)


def spread(function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
    """This is the default `toolbox.map`. It gives the results in the tasks' order.

    It uses SCOOP's workers, or the processes that `workers=` asked for, or else threads. Those
    only pay if the function releases the GIL.
    """
    tasks = list(tasks)
    processes = local_processes()
    if len(tasks) > 1 and workers() > 1:
        yield from _on_workers(partial(alone, function), tasks)
    elif processes and processes.were_asked_for:
        yield from processes.map(partial(alone, function), tasks)
    else:
        yield from on_this_machine(function, tasks)


def on_this_machine(function: Callable[[Task], Result], tasks: list[Task]) -> Iterator[Result]:
    """Map on threads alone, for a function that is not worth sending, or can't be sent."""
    if len(tasks) > 1 and threads() > 1:
        with ThreadPoolExecutor(threads()) as pool:
            yield from pool.map(partial(alone, function), tasks)
    else:
        yield from map(function, tasks)


def spread_python(function: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
    """Map plain Python, but never on threads: it holds the GIL and uses global generators."""
    processes = local_processes()
    if workers() > 1:
        return spread(function, tasks)
    if processes:
        return processes.map(partial(alone, function), list(tasks))
    return map(function, tasks)


@contextmanager
def on_local_processes(asked_for: int | None) -> Iterator[None]:
    """Within this block work may go to processes on this machine.

    In a scheduler's job they are at most its cores. If none are asked for, they start once that
    pays, and get only work that has no code of the user's.
    """
    from evo_blotto.parallel.local import LocalProcesses

    if _processes.get() and asked_for is None:  # A run shares those of its experiment.
        yield
        return
    if given := cores_here():
        _limit_numeric_libraries(given)
    asked_for = _within_the_job(asked_for, "workers")
    processes = LocalProcesses(asked_for or threads(), asked_for is not None)
    token = _processes.set(processes)
    try:
        yield
    finally:
        _processes.reset(token)
        processes.close()


def local_processes() -> "LocalProcesses | None":
    """Return the processes of the enclosing `on_local_processes`, if work may go to them."""
    processes = _processes.get()
    return processes if processes and processes.count > 1 and not scoop.IS_RUNNING else None


def has_other_processes(map: Any) -> bool:
    """Tell whether a run's `toolbox.map` may send tasks elsewhere."""
    processes = local_processes()
    is_ours = getattr(map, "func", map) in (spread, spread_python)
    return not is_ours or workers() > 1 or bool(processes and processes.were_asked_for)


def safe_map(registered: Any) -> Any:
    """Return the map that a run uses in place of the registered one."""
    function = getattr(registered, "func", registered)
    if function in (spread, spread_python, _in_parcels):
        return registered
    # DEAP's manual has users register SCOOP's map, which a killed worker hangs.
    if getattr(function, "__module__", "") == "scoop.futures":
        return spread
    if getattr(function, "__name__", "") == "imap_unordered":
        raise InputError(
            "map must keep the tasks' order, so register the pool's map or imap, not imap_unordered"
        )
    if hasattr(getattr(function, "__self__", None), "get_executor") and function.__name__ == "map":
        raise InputError("a Dask client's map gives futures, so register client.get_executor().map")
    return partial(_in_parcels, registered)


def _in_parcels(their_map: Any, function: Callable[[Task], Result], tasks: Any) -> Any:
    """A user's pool gets the user's modules as they are now, as our own workers do."""
    from evo_blotto.parallel.parcel import Parcel

    return their_map(Parcel(function), list(tasks))  # Dask's takes no iterator.


def _on_workers(function: Callable[[Task], Result], tasks: list[Task]) -> Iterator[Result]:
    from evo_blotto.parallel import pool, workarounds
    from evo_blotto.parallel.parcel import Parcel

    parcel = Parcel(function)
    _ = parcel.content  # What can't be sent is refused before any task starts.
    # The workers' name for the script, in what they send back.
    sys.modules["SCOOP_WORKER"] = sys.modules["__main__"]
    if pool.of_this_script:
        return pool.of_this_script.map(parcel, tasks)
    return workarounds.map_on_futures(parcel, tasks)


def alone(function: Callable[[Task], Result], task: Task) -> Result:
    """Do a task on one thread, since the other cores have tasks of their own."""
    with on_threads(1):
        return function(task)


# Our launcher imports this module before it starts SCOOP, so one that runs is SCOOP's own.
if scoop.IS_RUNNING:
    import_module("evo_blotto.parallel.workarounds").stop_unless_wanted()
