"""Where an experiment's runs are made: in this process, on local ones, or on other workers.

Several copies of a script may share the runs. Each goes through them all, and comes back later to
one whose folder another copy holds. By then it is finished and is only read, or its copy has died.
"""

import sys
import threading
import time
import uuid
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Executor, Future
from contextlib import ExitStack
from contextvars import Context
from functools import partial
from importlib import import_module
from pathlib import Path
from types import FunctionType
from typing import Any, NamedTuple

from evo_blotto import parallel
from evo_blotto.api import evolve, game_settings
from evo_blotto.cli.terminal import note
from evo_blotto.core.simulation import Simulation
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.parallel.local import LocalProcesses, results_of
from evo_blotto.parallel.parcel import Parcel, Received, is_all_library_code
from evo_blotto.parallel.pool import answer, pack_call, unpack_answer, worker_name
from evo_blotto.report.run.result import Run
from evo_blotto.runs import folder
from evo_blotto.runs.files import Held, is_held, reserved
from evo_blotto.toolboxes import for_a_run
from evo_blotto.user_code import is_users_file
from evo_blotto.wording import counted

Maker = Callable[[], Toolbox]
#: These keywords of `evolve` take objects that the script goes on to read.
CALLBACKS = {"watch", "stats", "halloffame"}
#: The seconds between two polls of the runs that other copies hold grow, to spare NFS.
FIRST_PAUSE = 0.1
LONGEST_PAUSE = 10
#: The generators are global, so runs on an executor's threads must take turns.
_turn = threading.Lock()
#: An executor can't cancel the runs that it has handed out, so those of these batches don't start.
_abandoned: set[uuid.UUID] = set()


class Job(NamedTuple):
    make: Maker
    #: These are the keywords for `evolve`.
    plan: dict[str, Any]


#: It holds a run, and the name of the process that made it.
Finished = tuple[Run, str]
#: None stands for a run whose folder another process holds.
Attempt = Finished | None


def finished_runs(
    jobs: list[Job], executor: Executor | None
) -> Generator[tuple[int, Finished], None, None]:
    """Yield each run with its job's number, in order unless another process holds some."""
    left = dict(enumerate(jobs))
    free = list(left)
    try:
        while left:
            due = [jobs[number] for number in free]
            attempts = _on_an_executor(due, executor) if executor else _attempts(due)
            for number, attempt in zip(free, attempts):
                if attempt:
                    del left[number]
                    yield number, attempt
            free = _wait_for_free(left)
    finally:
        if processes := parallel.local_processes():
            processes.let_save()


def _wait_for_free(left: dict[int, Job]) -> list[int]:
    """The script needs all these runs before it can go on, so there is nothing to do but wait."""
    pause = FIRST_PAUSE
    while True:
        free = [number for number, job in left.items() if not is_held(job.plan["out"])]
        if free or not left:
            return free
        if pause == FIRST_PAUSE:
            note(f"Waiting for {counted(len(left), 'run')} that another process holds.")
        time.sleep(pause)
        pause = min(1.1 * pause, LONGEST_PAUSE)


def _attempts(jobs: list[Job]) -> Iterator[Attempt]:
    """Try each job, and yield the attempts in the jobs' order."""
    processes = parallel.local_processes()
    workers = parallel.workers()
    # Where a generation keeps far more workers busy than there are runs, the runs take turns.
    is_narrow = 2 * len(jobs) < workers and 2 * len(jobs) < _most_tasks(jobs[0])
    if is_narrow or (workers == 1 and not processes):
        return (_run(job.make(), job.plan) for job in jobs)
    if processes and not processes.were_asked_for:
        return _spread_if_it_pays(jobs, processes)
    sent = parallel.spread_python(_work(jobs), range(len(jobs)))
    return (_with_its_game(finished, job.make(), job.plan) for job, finished in zip(jobs, sent))


def _work(jobs: list[Job]) -> Callable[[int], Attempt]:
    """Return the function with which a worker makes the run of that number."""
    work = partial(_on_a_worker, jobs, _patches())
    if Simulation.among(jobs[0].plan).repeatable:
        return work
    return Received(Parcel(work, has_fresh_luck=True).content)


def _on_an_executor(jobs: list[Job], executor: Executor) -> Iterator[Attempt]:
    # Its workers may have started in another folder.
    jobs = [Job(make, plan | {"out": plan["out"].absolute()}) for make, plan in jobs]
    work = Parcel(partial(parallel.alone, _work(jobs)))
    calls = [pack_call(work, number) for number in range(len(jobs))]
    batch = uuid.uuid4()
    try:
        for job, reply in zip(jobs, executor.map(partial(_answer_in_turn, batch), calls)):
            with _turn:
                finished = unpack_answer(*reply, "the executor")
                attempt = _with_its_game(finished, job.make(), job.plan)
            yield attempt
    finally:
        _abandoned.add(batch)


def _answer_in_turn(batch: uuid.UUID, call: bytes) -> tuple[bytes, str]:
    with _turn:
        if batch in _abandoned:
            raise CancelledError
        content, trace = Context().run(answer, call)  # A forked worker has the script's context.
        if "KeyboardInterrupt" in trace:  # Ctrl-C reaches a pool's processes too.
            _abandoned.add(batch)
        return content, trace


def _spread_if_it_pays(jobs: list[Job], processes: LocalProcesses) -> Iterator[Attempt]:
    """Every toolbox is made here. Its run goes elsewhere if it has no code of the user's."""
    waiting: deque[tuple[Future[Any], Toolbox, Job]] = deque()
    pays = False
    for done, job in enumerate(jobs, 1):
        toolbox = job.make()
        if pays and not job.plan.keys() & CALLBACKS:
            made = Job(partial(_same, toolbox), job.plan)
            work = partial(parallel.alone, partial(_on_a_worker, [made], _patches()))
            if is_all_library_code(work):
                waiting.append((processes.submit(Parcel(work), [0]), toolbox, job))
                continue
        yield from _collected(waiting)
        if pays:
            processes.tell_if_slow()
        started = time.perf_counter()
        finished = _run(toolbox, job.plan)
        seconds = time.perf_counter() - started
        processes.seconds_here += seconds
        pays = pays or processes.pays(seconds, len(jobs) - done)
        yield finished
    yield from _collected(waiting)


def _collected(waiting: deque[tuple[Future[Any], Toolbox, Job]]) -> Iterator[Attempt]:
    while waiting:
        future, toolbox, job = waiting.popleft()
        (finished,) = results_of(future)
        yield _with_its_game(finished, toolbox, job.plan)


def _same(toolbox: Toolbox) -> Toolbox:
    return toolbox


def _run(toolbox: Toolbox, plan: dict[str, Any]) -> Attempt:
    with ExitStack() as stack:
        try:
            stack.enter_context(reserved(plan["out"]))
        except Held:
            return None
        keywords = {"report": plan["seed"] == 1} | plan
        if plan.get("time_limit") is not None and not plan.get("overwrite"):
            keywords |= _where_it_ended(plan["out"])
        run = evolve(toolbox, **keywords)
        # These are worked out here, so that the workers share their cost and the folder keeps them.
        _ = run.audits
        run.closing_rows()
        folder.save_conclusions(run)
    return run, worker_name()


def _where_it_ended(out: Path) -> dict[str, int]:
    """Without this, each start and each copy would give a run its whole time limit again."""
    if not folder.begun(out):
        return {}
    _, reached = folder.saved_marks(out)
    has_ended = reached >= folder.read_setup(out)["generations"]
    return {"generations": reached} if has_ended else {}


def _on_a_worker(jobs: list[Job], patches: dict[str, dict[str, Any]], number: int) -> Attempt:
    for module, variables in patches.items():
        vars(import_module(module)).update(variables)
    attempt = _run(jobs[number].make(), jobs[number].plan)
    if attempt:
        run, _ = attempt
        run.objective = None
        if run.game.script or "outline" in run.setup:  # The script must not get copies back.
            del run.game
    return attempt


def _with_its_game(attempt: Attempt, toolbox: Toolbox, plan: dict[str, Any]) -> Attempt:
    if attempt and not hasattr(attempt[0], "game"):
        attempt[0].game = for_a_run(toolbox, game_settings(plan), attempt[0].setup).game
    return attempt


def _patches() -> dict[str, dict[str, Any]]:
    """Return by module what a script may have set in evo-blotto: constants and functions."""
    state = {}
    for name, module in list(sys.modules.items()):
        if name.startswith(("evo_blotto.engine.", "evo_blotto.games.", "evo_blotto.measures.")):
            variables = vars(module).items()
            state[name] = {key: value for key, value in variables if _may_be_set(key, value)}
    return {name: variables for name, variables in state.items() if variables}


def _may_be_set(name: str, value: Any) -> bool:
    if isinstance(value, FunctionType):
        return is_users_file(value.__code__.co_filename)
    return name.isupper() and isinstance(value, int | float)


def _most_tasks(job: Job) -> int:
    """Count the most tasks that a run hands out at once, by playing its first generation."""
    if Simulation.among(job.plan).is_by_match:
        return sys.maxsize
    toolbox = job.make()
    counts = [1]

    def counting(function: Callable[[Any], Any], tasks: Iterable[Any]) -> Iterator[Any]:
        tasks = list(tasks)
        counts.append(len(tasks))
        return parallel.spread(function, tasks)

    first = toolbox[0] if isinstance(toolbox, list | tuple) else toolbox  # Its map serves all.
    first.register("map", counting)
    evolve(toolbox, job.plan.get("size"), 0, effort=0, **game_settings(job.plan))
    return max(counts)
