"""One SCOOP worker under our launcher. That of rank 0 runs the script, and exits with its code.

SCOOP's queue can't say who holds a task, and hangs when a worker dies. So SCOOP carries an
invitation to each worker, and our tasks go through a `WorkerPool`. A script's own futures go
through SCOOP as ever.
"""

import json
import os
import runpy
import signal
import socket
import sys
import time
import traceback
from functools import cache
from pathlib import Path
from typing import Any

import scoop
from scoop import _control, futures
from scoop.bootstrap.__main__ import Bootstrap

from evo_blotto.parallel import pool, stopping, workarounds

#: The seconds in which workers that have started must also have joined.
JOINING = 10


@cache
def orders() -> dict[str, Any]:
    """Return the launcher's orders. They are read before the script's arguments replace ours."""
    return json.loads(sys.argv[2])


def main() -> None:
    rank = int(sys.argv[1])
    script, *arguments = orders()["script"]
    if script == "evo-blotto" and not Path(script).is_file():
        script = str(Path(__file__).parents[1] / "__main__.py")
    if not Path(script).is_file():
        print(
            f"Error: there is no script {Path(script).absolute()} on {socket.gethostname()}",
            file=sys.stderr,
        )
        sys.exit(2)
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    pool.in_background(_die_with, os.getppid())

    workarounds.avoid_load_module()
    workarounds.use_one_thread()
    workarounds.use_unix_sockets(orders()["folder"], rank)
    workarounds.trust_slow_tasks()
    workarounds.send_tracebacks(rank)
    workarounds.shut_down_promptly()
    bootstrap = _bootstrap(rank, script, arguments)
    if rank == 0:
        _lead(bootstrap, script)
    else:
        _work(bootstrap)


def _bootstrap(rank: int, script: str, arguments: list[str]) -> Bootstrap:
    # SCOOP looks this address up to name the worker. Nothing is sent to it.
    sys.argv[1:] = [
        "--brokerHostname=127.0.0.1",
        "--taskPort=1",
        f"--size={orders()['size']}",
        script,
    ]
    bootstrap = Bootstrap()
    bootstrap.parse()
    bootstrap.args.origin = rank == 0
    bootstrap.args.workingDirectory = os.getcwd()
    bootstrap.args.args = arguments
    bootstrap.log = scoop.utils.initLogging()
    bootstrap.setScoop()
    return bootstrap


def _work(bootstrap: Bootstrap) -> None:
    try:
        names = bootstrap.setupEnvironment(bootstrap)
    except SystemExit as exit:
        print(
            'The script exits when a worker imports it. It needs `if __name__ == "__main__":`',
            file=sys.stderr,
        )
        sys.exit(exit.code or 1)
    vars(sys.modules["__main__"]).update(names)
    signal.signal(signal.SIGTERM, stopping.exit_once_saved)
    futures._startup(None)


def _lead(bootstrap: Bootstrap, script: str) -> None:
    bootstrap.setupEnvironment(bootstrap)
    try:
        ending = futures._startup(_run, script)
    except (KeyboardInterrupt, stopping.Terminated) as stop:
        # It lands in SCOOP while the script waits for futures of its own.
        _control.execQueue.shutdown()
        ending = [getattr(stop, "code", 130)]
    sys.exit(ending[0] if ending else 1)


def _run(script: str) -> list[object]:
    """Run the script, and return its exit code.

    It is in a list, since SCOOP takes any exception for a crash and has None for its own end.
    """
    try:
        signal.signal(signal.SIGINT, stopping.stop_now)
        signal.signal(signal.SIGTERM, stopping.stop_now)
        _gather_workers()
        runpy.run_path(script, run_name="__main__")
        return [0]
    except SystemExit as exit:
        return [exit.code]
    except KeyboardInterrupt:
        return [130]
    except BaseException:
        traceback.print_exc()
        return [1]


def _gather_workers() -> None:
    """The script starts once all have joined, so that none can die unnoticed."""
    workers = pool.WorkerPool(f"{orders()['folder']}/pool", _on_loss)
    deadline = time.monotonic() + JOINING
    next_invitation = 0.0
    while len(workers.names) + 1 < scoop.SIZE:
        if time.monotonic() > deadline:
            sys.exit(f"Error: only {len(workers.names) + 1} of {scoop.SIZE} workers started")
        # SCOOP loses a constant that is shared just as a worker connects.
        if time.monotonic() > next_invitation:
            _control.execQueue.socket.sendVariable("evo-blotto pool", Invitation())
            next_invitation = time.monotonic() + 1
        time.sleep(0.005)
    pool.of_this_script = workers


class Invitation:
    """SCOOP shares it as a constant. Unpickling it makes a worker join the pool."""

    def __reduce__(self) -> tuple[Any, ...]:
        return _accept, ()


@cache
def _accept() -> None:
    if not scoop.IS_ORIGIN:
        pool.in_background(pool.serve, pool.join(f"{orders()['folder']}/pool"))


def _on_loss(name: str) -> None:
    """Our tasks survive the loss of a worker. A script's own futures may never come back."""
    if scoop.SHUTDOWN_REQUESTED or stopping.was_asked:
        return
    print(f"Worker {name} is gone. The others take over its work.", file=sys.stderr, flush=True)
    while len(_control.futureDict) < 2:  # The script itself is the first.
        time.sleep(0.2)
    sys.stdout.flush()
    print(
        "Error: SCOOP's own futures hang without it. To go on, run the script again.",
        file=sys.stderr,
        flush=True,
    )
    os._exit(1)


def _die_with(keeper: int) -> None:
    while os.getppid() == keeper:
        time.sleep(0.5)
    os.killpg(0, signal.SIGKILL)
