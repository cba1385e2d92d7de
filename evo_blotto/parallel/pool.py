"""Handing tasks to other processes, one at a time each, so that it is always known who holds which.

A worker is alive as long as its connection is. The system sees to that, however long a task takes.
"""

import os
import pickle
import socket
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from multiprocessing.connection import Client, Connection
from queue import Empty, SimpleQueue
from typing import Any

from evo_blotto.parallel import stopping
from evo_blotto.parallel.parcel import Parcel, pickled

#: A task under which this many workers have died is taken for the cause.
MOST_LOSSES = 3


class Job(Future[Any]):
    def __init__(self, function: Parcel, task: Any) -> None:
        super().__init__()
        self.function = function
        self.task = task
        self.starts = 0
        self.wanted = True


class WorkerPool:
    """It holds the workers that have joined. The socket's folder must keep all others out."""

    def __init__(self, path: str, lost: Callable[[str], None]) -> None:
        """`lost` is called with the name of each worker that goes."""
        self.server = socket.create_server(path, family=socket.AF_UNIX, backlog=4096)
        self.lost = lost
        self.names: list[str] = []
        self.waiting: SimpleQueue[Job] = SimpleQueue()
        in_background(self._accept)

    def map(self, function: Parcel, tasks: list[Any]) -> Iterator[Any]:
        """Yield the results in order. The caller works too, so this ends without any worker."""
        jobs = deque(Job(function, task) for task in tasks)
        for job in jobs:
            self.waiting.put(job)
        try:
            while jobs:
                if jobs[0].done():
                    yield jobs.popleft().result()
                elif job_here := self._next(0):
                    job_here.set_result(job_here.function(job_here.task))
                else:
                    wait([jobs[0]], 0.1)
        finally:
            for job in jobs:
                job.wanted = False

    def _next(self, seconds: float) -> Job | None:
        """Return the next job that is still wanted."""
        with suppress(Empty):
            while True:
                job = self.waiting.get(timeout=seconds)
                if job.wanted:
                    return job
        return None

    def _accept(self) -> None:
        while True:
            accepted, _ = self.server.accept()
            in_background(self._feed, Connection(accepted.detach()))

    def _feed(self, worker: Connection) -> None:
        name = ""
        job = None
        with worker, suppress(EOFError, OSError):
            name = worker.recv()
            self.names.append(name)
            while not worker.poll():  # An idle worker has nothing to say, so this is its end.
                job = self._next(1)
                if job:
                    _dispatch(job, worker, name)
                job = None
        if job and job.starts >= MOST_LOSSES:
            job.set_exception(
                OSError(f"{MOST_LOSSES} workers died on the same task. It may need more memory")
            )
        elif job:
            self.waiting.put(job)
        if name:
            self.lost(name)


#: Set by our launcher in the process that runs the script.
of_this_script: WorkerPool | None = None


def _dispatch(job: Job, worker: Connection, name: str) -> None:
    worker.send_bytes(pack_call(job.function, job.task))
    # A worker that was dead already never answers, and is not held against the task.
    worker.recv_bytes()
    job.starts += 1
    result, trace = worker.recv()
    try:
        job.set_result(unpack_answer(result, trace, f"worker {name}"))
    except BaseException as error:
        job.set_exception(error)


def join(path: str) -> Connection:
    """Once this returns, the pool notices the end of this process."""
    root = Client(path)
    # Or a task's child would keep a dead worker's connection open.
    os.register_at_fork(after_in_child=root.close)
    root.send(worker_name())
    return root


def serve(root: Connection) -> None:
    """Do a pool's tasks until it ends."""
    with root, suppress(EOFError, OSError):
        while True:
            call = root.recv_bytes()
            root.send_bytes(b"got it")
            reply = answer(call)
            if stopping.was_asked:  # The pool gives the task to another worker.
                return
            root.send(reply)


def pack_call(function: Callable[[Any], Any], task: Any) -> bytes:
    return pickled((function, task))


def answer(call: bytes) -> tuple[bytes, str]:
    """Return the pickled result of a call, or its pickled error with the traceback."""
    try:
        stopping.stop_if_asked()
        function, task = pickle.loads(call)
        return pickled(function(task)), ""
    except BaseException as error:
        trace = traceback.format_exc()
        with suppress(Exception):
            return pickled(error), trace
        return pickle.dumps(RuntimeError(repr(error))), trace


def unpack_answer(content: bytes, trace: str, worker: str) -> Any:
    """Return the result that `answer` gave, or raise its error."""
    try:
        result = pickle.loads(content)
    except Exception as error:
        result = error
        trace = trace or traceback.format_exc()
    if not trace:
        return result
    result.add_note(f"\nOn {worker}:\n{trace.rstrip()}")
    raise result


def in_background(function: Callable[..., object], *arguments: object) -> None:
    threading.Thread(target=function, args=arguments, daemon=True).start()


def worker_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"
