"""Ways around SCOOP's faults. Like worker.py they fit version 0.7.2.0, which is why that one is pinned.

SCOOP's queue can't say who holds a task, hangs when an idle worker dies, and reruns slow tasks. So SCOOP starts the
workers and carries an invitation to each, and our tasks go through a `Crew`. A script's own futures still work.
"""

import os
import pickle
import sys
import threading
import time
from contextlib import suppress
from functools import cache, partial
from typing import Any

import scoop
import zmq
from scoop import _control
from scoop._comm import scoopzmq
from scoop.broker.brokerzmq import Broker
from threadpoolctl import threadpool_limits

from evo_blotto.parallel.crew import Crew, in_background, join, serve, worker_name
from evo_blotto.settings import InputError

LOOPBACK = "127.0.0.1"
#: The seconds after which missing workers are reported.
PATIENCE = 30
#: Where the crew listens. The cluster command fixes it, to tunnel it.
crew_port = 0


def at_root() -> bool:
    """Whether this is the script itself, and not a task that it handed out."""
    main = threading.current_thread() is threading.main_thread()
    if main and not scoop.IS_ORIGIN and _control.execQueue is None:
        raise InputError('every SCOOP worker imports the script, so put its work under `if __name__ == "__main__":`')
    return scoop.IS_ORIGIN and main and _control.current.parentId == (-1, 0)


def crew() -> Crew:
    sys.modules["SCOOP_WORKER"] = sys.modules["__main__"]  # The workers' name for the script, in what they send back.
    return invited()


@cache
def invited() -> Crew:
    use_one_thread()
    local = scoop.BROKER.externalHostname in scoop.utils.loopbackReferences
    crew = Crew((LOOPBACK if local else "", crew_port), _on_loss)
    host = LOOPBACK if local else scoop.worker.decode().rpartition(":")[0]
    channel = _control.execQueue.socket
    channel.shutdown = partial(_shut_down, channel)
    in_background(_invite, crew, host)
    return crew


class Invitation:
    """A shared constant reaches every worker, also a late one. Unpickling this one joins the crew."""

    def __init__(self, address: tuple[str, int], key: bytes) -> None:
        self.arguments = address, key

    def __reduce__(self) -> tuple[Any, ...]:
        return _accept, self.arguments


@cache
def _accept(address: tuple[str, int], key: bytes) -> None:
    if not scoop.IS_ORIGIN:
        use_one_thread()
        try:
            in_background(serve, join(address, key))
        except (EOFError, OSError) as error:  # It can still work on the script's own futures.
            print(f"Worker {worker_name()} can't reach the script: {error!r}", file=sys.stderr, flush=True)


def watch_for_losses() -> None:
    """From the start, so also while the script waits for futures of its own."""
    if scoop.IS_ORIGIN:
        if scoop.SIZE != 1 and at_root():
            invited()
    elif _control.execQueue is None:  # This worker is importing the script, so the script will invite it.
        ask = scoopzmq.ZMQCommunicator.sendRequest

        def join_and_ask(channel: Any) -> None:
            """A worker that took a future before it had joined could die unnoticed."""
            while not _accept.cache_info().currsize and channel.infoSocket.poll(1000 * PATIENCE):
                channel.pumpInfoSocket()
            scoopzmq.ZMQCommunicator.sendRequest = ask
            ask(channel)

        scoopzmq.ZMQCommunicator.sendRequest = join_and_ask


def _shut_down(channel: Any) -> None:
    """Without waiting for ever to say goodbye to a dead broker. Once, though SCOOP asks again as Python ends."""
    channel.shutdown = lambda: None
    with suppress(zmq.ZMQError):
        channel.socket.sndtimeo = 300
        scoopzmq.ZMQCommunicator.shutdown(channel)


def use_one_thread() -> None:
    """For the numeric libraries that are loaded, and those that will be."""
    os.environ.update({f"{library}_NUM_THREADS": "1" for library in ("OMP", "OPENBLAS", "MKL")})
    threadpool_limits(1)


def _invite(crew: Crew, host: str) -> None:
    """Again and again, since SCOOP loses a constant that is shared just as a worker connects."""
    constant = ("evo-blotto crew", Invitation((host, crew.port), crew.key), scoop.worker)
    with zmq.Context() as context, context.socket(zmq.DEALER) as broker:
        broker.linger = 0
        broker.connect(f"tcp://{scoop.BROKER.hostname}:{scoop.BROKER.task_port}")
        for _ in range(PATIENCE):
            broker.send_multipart([scoopzmq.VARIABLE, *map(pickle.dumps, constant)])
            time.sleep(1)
            if len(crew.names) + 1 == scoop.SIZE:
                return
    if (working := len(crew.names) + 1) < scoop.SIZE:
        print(f"Only {working} of {scoop.SIZE} workers have started after {PATIENCE} s.", file=sys.stderr, flush=True)


def _on_loss(name: str) -> None:
    """Our tasks survive the loss of a worker. A script's own futures may never come back."""
    if scoop.SHUTDOWN_REQUESTED:
        return
    print(f"Worker {name} is gone. The others take over its work.", file=sys.stderr, flush=True)
    while len(_control.futureDict) < 2:
        time.sleep(0.2)
    sys.stdout.flush()
    print("Error: SCOOP's own futures hang without it. To go on, run the script again.", file=sys.stderr, flush=True)
    os._exit(1)


def loopback_broker() -> Broker:
    broker = Broker(f"tcp://{LOOPBACK}:*", f"tcp://{LOOPBACK}:*")
    ports = []
    for socket in (broker.task_socket, broker.info_socket):  # Again as IPv4, which every tool knows for loopback.
        socket.unbind(socket.last_endpoint)
        socket.ipv6 = False
        ports.append(socket.bind_to_random_port(f"tcp://{LOOPBACK}"))
    broker.t_sock_port, broker.info_sock_port = ports
    return broker


def mend(rank: int) -> None:
    """Patch a worker of the cluster command, before it connects."""
    use_one_thread()
    channel = scoopzmq.ZMQCommunicator
    make, send = channel.createZMQSocket, channel.sendResult

    def unbound(self: Any, socket_type: int) -> Any:
        """A worker listens nowhere, and is named by its rank. Its replies go through the broker."""
        made = make(self, socket_type)
        if socket_type == zmq.DEALER:
            scoop.worker = f"worker {rank}".encode()
        return _Unbound(made) if socket_type == zmq.ROUTER else made

    def with_traceback(self: Any, future: Any) -> None:
        if future.exceptionValue is not None and hasattr(future, "exceptionTraceback"):
            future.exceptionValue.add_note(f"\nOn worker {rank}:\n{future.exceptionTraceback.rstrip()}")
        send(self, future)

    channel.createZMQSocket, channel.sendResult = unbound, with_traceback
    # The first shares a socket between threads, and the second takes slow tasks for lost ones.
    channel._reportFutures = scoop._types.FutureQueue.askForPreviousFutures = lambda self: None


class _Unbound(zmq.Socket[bytes]):
    def bind(self, addr: str) -> Any:
        pass

    def connect(self, addr: str) -> Any:
        pass
