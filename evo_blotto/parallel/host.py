"""The keeper of one host's workers under the cluster command. It ends them all when its input ends."""

import json
import os
import select
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from typing import Any

#: The seconds that the script gets to save its run.
SAVING = 8
# Ctrl-C ends a worker without a traceback until the script runs.
WORKER = "import signal as s; s.signal(s.SIGINT, s.SIG_DFL); import evo_blotto.parallel.worker as w; w.main()"


def keep(orders: dict[str, Any], workers: dict[int, subprocess.Popen[bytes]]) -> int:
    def start(rank: int) -> None:
        # By -c, since SCOOP fills the main module with the script's names.
        command = [sys.executable, "-c", WORKER, str(rank), sys.argv[1]]
        workers[rank] = subprocess.Popen(command, stdin=subprocess.DEVNULL, cwd=orders["path"], start_new_session=True)

    os.nice(orders["nice"])
    for rank in filter(None, orders["ranks"]):
        start(rank)
    begun = False
    while True:
        if select.select([0], [], [], 0.05)[0]:
            if not os.read(0, 1):
                return 0
            begun = True
            if 0 in orders["ranks"]:
                start(0)
        # Once the script runs, it deals with the loss of any other worker.
        for rank, worker in list(workers.items()):
            if (code := worker.poll()) is not None and begun and rank:
                kill(workers.pop(rank))
            elif code is not None:
                if code < 0:
                    advice = "To go on, give the same command again."
                    print(f"Error: worker {rank} was killed by signal {-code}. {advice}", file=sys.stderr)
                return 128 - code if code < 0 else code


def end(workers: dict[int, subprocess.Popen[bytes]]) -> None:
    if 0 in workers:
        workers[0].send_signal(signal.SIGINT)
        with suppress(subprocess.TimeoutExpired):
            workers[0].wait(SAVING)
    for worker in workers.values():
        kill(worker)


def kill(worker: subprocess.Popen[bytes]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(worker.pid, signal.SIGKILL)  # With whatever it started.
    worker.wait()


if __name__ == "__main__":
    for stop in (signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, lambda number, _: sys.exit(128 + number))
    started: dict[int, subprocess.Popen[bytes]] = {}
    try:
        sys.exit(keep(json.loads(sys.argv[1]), started))
    except OSError as error:
        sys.exit(f"Error on {socket.gethostname()}: {error}")
    finally:
        end(started)
