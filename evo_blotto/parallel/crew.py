"""Handing tasks to other processes, one at a time each, so that it is always known who holds which.

A worker is alive as long as its connection is. The system sees to that, however long a task takes.
The script's functions travel by value, with the globals that they read, since a worker never runs its main block.
"""

import io
import marshal
import os
import pickle
import secrets
import socket
import threading
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future, wait
from contextlib import suppress
from multiprocessing import AuthenticationError
from multiprocessing.connection import Connection, answer_challenge, deliver_challenge
from queue import Empty, SimpleQueue
from types import CodeType
from typing import Any

import cloudpickle

from evo_blotto.settings import InputError

#: A host that is silent for 15 seconds is gone.
KEEPALIVE = {"TCP_KEEPIDLE": 6, "TCP_KEEPINTVL": 3, "TCP_KEEPCNT": 3, "TCP_USER_TIMEOUT": 15_000, "TCP_NODELAY": 1}
#: A task under which this many workers have died is taken for the cause.
MOST_LOSSES = 3


class Job(Future[Any]):
    def __init__(self, function: Callable[[Any], Any], task: Any) -> None:
        super().__init__()
        self.call, self.starts, self.wanted = (function, task), 0, True


class Crew:
    """The workers that have joined this process. Only those who know `key` can."""

    def __init__(self, address: tuple[str, int], lost: Callable[[str], None]) -> None:
        """`lost` is called with the name of each worker that goes."""
        self.server, self.key, self.lost = socket.create_server(address, backlog=4096), secrets.token_bytes(32), lost
        self.port: int = self.server.getsockname()[1]
        self.names: list[str] = []
        self.waiting: SimpleQueue[Job] = SimpleQueue()
        in_background(self._admit)

    def map(self, function: Callable[[Any], Any], tasks: list[Any]) -> Iterator[Any]:
        """The results in order. The calling thread works too, so the map ends even if every worker is lost."""
        jobs = [Job(function, task) for task in reversed(tasks)]
        for job in reversed(jobs):
            self.waiting.put(job)
        try:
            while jobs:
                if jobs[-1].done():
                    yield jobs.pop().result()
                elif job_here := self._next(0):
                    job_here.set_result(job_here.call[0](job_here.call[1]))
                else:
                    wait(jobs[-1:], 0.1)
        finally:
            for job in jobs:
                job.wanted = False

    def _next(self, seconds: float) -> Job | None:
        """The next job that is still wanted."""
        with suppress(Empty):
            while not (job := self.waiting.get(timeout=seconds)).wanted:
                pass
            return job
        return None

    def _admit(self) -> None:
        while True:
            in_background(self._feed, _connection(self.server.accept()[0]))

    def _feed(self, worker: Connection) -> None:
        with worker:
            try:
                deliver_challenge(worker, self.key)
                answer_challenge(worker, self.key)
                name = worker.recv()
            except (AuthenticationError, EOFError, OSError):
                return
            self.names.append(name)
            job = None
            with suppress(EOFError, OSError):
                while not worker.poll():  # An idle worker has nothing to say, so this is its end.
                    if job := self._next(1):
                        _have_done(job, worker, name)
                        job = None
        if job and job.starts >= MOST_LOSSES:
            job.set_exception(OSError(f"{MOST_LOSSES} workers died on the same task. It may need more memory"))
        elif job:
            self.waiting.put(job)
        self.lost(name)


def _have_done(job: Job, worker: Connection, name: str) -> None:
    try:
        question = _pickled(job.call)
    except Exception as error:
        advice = "Move that, and the function that uses it, into a module that the script imports"
        return job.set_exception(InputError(f"a task can't be sent to a worker: {error}. {advice}"))
    worker.send_bytes(question)
    worker.recv_bytes()  # A worker that was dead already never says this, and is not held against the task.
    job.starts += 1
    answer, trace = worker.recv()
    try:
        result = pickle.loads(answer)
    except Exception as error:
        result, trace = error, trace or traceback.format_exc()
    if not trace:
        return job.set_result(result)
    result.add_note(f"\nOn worker {name}:\n{trace.rstrip()}")
    job.set_exception(result)


def join(address: tuple[str, int], key: bytes) -> Connection:
    """Once this returns, the crew notices the end of this process."""
    root = _connection(socket.create_connection(address))
    if hasattr(os, "register_at_fork"):  # Or a task's child would keep the connection of a dead worker open.
        os.register_at_fork(after_in_child=root.close)
    answer_challenge(root, key)
    deliver_challenge(root, key)
    root.send(worker_name())
    return root


def serve(root: Connection) -> None:
    """Do a crew's tasks until it ends."""
    with root, suppress(EOFError, OSError):
        while True:
            question = root.recv_bytes()
            root.send_bytes(b"got it")
            root.send(_answer(question))


def _answer(question: bytes) -> tuple[bytes, str]:
    try:
        function, task = pickle.loads(question)
        return _pickled(function(task)), ""
    except BaseException as error:
        trace = traceback.format_exc()
        with suppress(Exception):
            return _pickled(error), trace
        return pickle.dumps(RuntimeError(repr(error))), trace


class _Pickler(cloudpickle.Pickler):
    def reducer_override(self, value: Any) -> Any:
        """Code keeps its file's name, which tracebacks need, and so does a run that notes its operators' source."""
        return (
            (marshal.loads, (marshal.dumps(value),)) if isinstance(value, CodeType) else super().reducer_override(value)
        )


def _pickled(value: Any) -> bytes:
    _Pickler(content := io.BytesIO()).dump(value)
    return content.getvalue()


def _connection(plain: socket.socket) -> Connection:
    plain.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for option in KEEPALIVE.keys() & vars(socket):
        plain.setsockopt(socket.IPPROTO_TCP, getattr(socket, option), KEEPALIVE[option])
    return Connection(plain.detach())


def in_background(function: Callable[..., object], *arguments: object) -> threading.Thread:
    (thread := threading.Thread(target=function, args=arguments, daemon=True)).start()
    return thread


def worker_name() -> str:
    return f"{socket.gethostname()}:{os.getpid()}"
