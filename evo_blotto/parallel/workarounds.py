"""Patches to SCOOP's workers. Like worker.py they fit version 0.7.2.0, so that one is pinned."""

import importlib.util
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import SourceFileLoader
from types import ModuleType
from typing import Any

import scoop
import zmq
from scoop import _control, _types, futures
from scoop._comm.scoopzmq import ZMQCommunicator
from scoop.bootstrap import __main__ as bootstrap
from threadpoolctl import threadpool_limits

from evo_blotto.parallel.parcel import Parcel
from evo_blotto.parallel.pool import answer, pack_call, unpack_answer
from evo_blotto.settings import InputError
from evo_blotto_hook import SWITCH, switched_off


def at_root() -> bool:
    """Tell whether this is the script itself, and not a task that it handed out."""
    if threading.current_thread() is not threading.main_thread():
        return False
    if not scoop.IS_ORIGIN and _control.execQueue is None:
        raise InputError(
            "every SCOOP worker imports the script, "
            'so put its work under `if __name__ == "__main__":`'
        )
    return scoop.IS_ORIGIN and _control.current.parentId == (-1, 0)


def use_one_thread() -> None:
    """Limit the numeric libraries that are loaded, and those that will be."""
    for library in ("OMP", "OPENBLAS", "MKL"):
        os.environ[f"{library}_NUM_THREADS"] = "1"
    threadpool_limits(1)


def avoid_load_module() -> None:
    """SCOOP's workers import the script by `load_module`, which Python 3.15 no longer has."""

    def import_script(name: str, path: str) -> ModuleType:
        loader = SourceFileLoader(name, path)  # A script's name need not end in .py.
        spec = importlib.util.spec_from_file_location(name, path, loader=loader)
        assert spec
        module = sys.modules[name] = importlib.util.module_from_spec(spec)
        loader.exec_module(module)
        return module

    bootstrap.importFunction = import_script


def trust_slow_tasks() -> None:
    """Stop SCOOP from asking after slow tasks.

    It runs some twice, and reports on them from a thread that shares a socket.
    """
    _types.FutureQueue.askForPreviousFutures = lambda queue: None
    ZMQCommunicator._reportFutures = lambda channel: None


def use_unix_sockets(folder: str, rank: int) -> None:
    """Reach the broker through the folder, and listen nowhere. Replies then go by the broker."""
    create_socket = ZMQCommunicator.createZMQSocket

    def create_unbound(channel: Any, socket_type: int) -> Any:
        socket = create_socket(channel, socket_type)
        # Once the folder is removed, anyone could make another of that name.
        socket.reconnect_ivl = -1
        if socket_type == zmq.DEALER:
            scoop.worker = f"worker {rank}".encode()
        return _Unbound(socket) if socket_type == zmq.ROUTER else socket

    def add_broker(channel: Any, broker: Any) -> None:
        channel.socket.connect(f"ipc://{folder}/tasks")
        channel.infoSocket.connect(f"ipc://{folder}/news")
        channel.infoSocket.subscribe(b"")
        channel.broker_set.add(broker)

    ZMQCommunicator.createZMQSocket = create_unbound
    ZMQCommunicator._addBroker = add_broker


class _Unbound(zmq.Socket[bytes]):
    def bind(self, addr: str) -> Any:
        pass

    def connect(self, addr: str) -> Any:
        pass


def send_tracebacks(rank: int) -> None:
    send_result = ZMQCommunicator.sendResult

    def send_with_traceback(channel: Any, future: Any) -> None:
        if future.exceptionValue is not None and hasattr(future, "exceptionTraceback"):
            future.exceptionValue.add_note(
                f"\nOn worker {rank}:\n{future.exceptionTraceback.rstrip()}"
            )
        send_result(channel, future)

    ZMQCommunicator.sendResult = send_with_traceback


def shut_down_promptly() -> None:
    """Don't wait for ever on a dead broker, and shut down once, though SCOOP asks again at exit."""
    shut_down = ZMQCommunicator.shutdown

    def shut_down_once(channel: Any) -> None:
        channel.shutdown = lambda: None
        with suppress(zmq.ZMQError):
            channel.socket.sndtimeo = 300
            shut_down(channel)

    ZMQCommunicator.shutdown = shut_down_once


def stop_unless_wanted() -> None:
    """End a script under SCOOP's own launcher, unless the user has switched our hook off."""
    if switched_off():
        use_one_thread()
        trust_slow_tasks()
        return
    # A worker that is still importing the script leaves the message to the script itself.
    if _control.execQueue is not None:
        print(
            "Error: this script uses evo_blotto under SCOOP's own launcher, "
            "whose open ports let anyone run code as you. "
            "Put `evo-blotto cluster` in place of `python -m scoop`, with the same options:\n"
            f"    evo-blotto cluster -n {scoop.SIZE or 2} {scoop.MAIN_MODULE}\n"
            f"To use SCOOP's launcher all the same, set {SWITCH}=1 on every host.",
            file=sys.stderr,
            flush=True,
        )
        sys.stdout.flush()
        _control.execQueue.shutdown()
    os._exit(2)  # The script could catch an exception.


def map_on_futures(function: Parcel, tasks: list[Any]) -> Iterator[Any]:
    """Run our tasks as plain SCOOP futures. They don't survive the loss of a worker."""
    calls = [pack_call(function, task) for task in tasks]
    for result, trace in futures.map(answer, calls):
        yield unpack_answer(result, trace, "a worker")
