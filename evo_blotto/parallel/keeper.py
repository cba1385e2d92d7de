"""The keeper of one host's workers.

A line on its input starts the script, and the end of its input stops them all.
"""

import json
import os
import select
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from typing import Any

from evo_blotto.parallel.stopping import GO_ON, SAVING
from evo_blotto.parallel.visit import exit_on_signals

# By -c, since SCOOP fills the main module with the script's names.
# Until the script runs, Ctrl-C shows no traceback.
WORKER = (
    "import signal as s; s.signal(s.SIGINT, s.SIG_DFL); "
    "import evo_blotto.parallel.worker as w; w.main()"
)

Workers = dict[int, subprocess.Popen[bytes]]


def keep(orders: dict[str, Any], workers: Workers) -> int:
    """Run the workers, and return the exit code of the script, or of one that didn't start."""
    if "tunnel" in orders and not os.path.exists(orders["tunnel"]):
        raise OSError("its ssh server must allow the forwarding of Unix sockets")
    os.nice(orders["nice"])
    for rank in orders["ranks"]:
        if rank > 0:
            workers[rank] = start(rank, orders)
    begun = False
    while True:
        readable, _, _ = select.select([0], [], [], 0.02)
        if readable:
            if not os.read(0, 1):
                return 0
            begun = True
            if 0 in orders["ranks"]:
                workers[0] = start(0, orders)

        for rank, worker in list(workers.items()):
            code = worker.poll()
            if code is None:
                continue
            # Once the script runs, it deals with the loss of any other worker.
            if begun and rank > 0:
                kill(workers.pop(rank))
            elif code < 0:
                print(
                    f"Error: worker {rank} was killed by signal {-code}. {GO_ON}", file=sys.stderr
                )
                return 128 - code
            else:
                return code


def start(rank: int, orders: dict[str, Any]) -> subprocess.Popen[bytes]:
    command = [sys.executable, "-c", WORKER, str(rank), json.dumps(orders)]
    stdin = orders.get("input", subprocess.DEVNULL) if rank == 0 else subprocess.DEVNULL
    return subprocess.Popen(command, stdin=stdin, cwd=orders["path"], start_new_session=True)


def end(workers: Workers) -> None:
    """Let all save their runs. The script stops first, or it would see its workers die."""
    signal.signal(signal.SIGTERM, signal.SIG_IGN)
    deadline = time.monotonic() + SAVING
    script = [worker for rank, worker in workers.items() if rank == 0]
    others = [worker for rank, worker in workers.items() if rank > 0]
    for group, stop in ((script, signal.SIGINT), (others, signal.SIGTERM)):
        for worker in group:
            worker.send_signal(stop)
        for worker in group:
            with suppress(subprocess.TimeoutExpired):
                worker.wait(deadline - time.monotonic())
    for worker in workers.values():
        kill(worker)


def kill(worker: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(worker.pid, signal.SIGKILL)  # With whatever it started.
    worker.wait()


if __name__ == "__main__":
    exit_on_signals()
    started: Workers = {}
    try:
        sys.exit(keep(json.loads(sys.argv[1]), started))
    except OSError as error:
        sys.exit(f"Error on {socket.gethostname()}: {error}")
    finally:
        end(started)
