"""One SCOOP worker under the cluster command. That of rank 0 runs the script, and exits with its code."""

import json
import os
import runpy
import signal
import socket
import sys
import time
import traceback
from pathlib import Path

import scoop
from scoop import _control, futures
from scoop.bootstrap.__main__ import Bootstrap

from evo_blotto.parallel import workarounds
from evo_blotto.parallel.crew import in_background

#: The seconds in which workers that have started must also have joined.
JOINING = 10


def main() -> None:
    rank, orders = int(sys.argv[1]), json.loads(sys.argv[2])
    (script, *arguments), (tasks, news, workarounds.crew_port) = orders["script"], orders["ports"]
    if script == "evo-blotto" and not Path(script).is_file():
        script = str(Path(__file__).parents[1] / "__main__.py")
    if not Path(script).is_file():
        print(f"Error: there is no script {Path(script).absolute()} on {socket.gethostname()}", file=sys.stderr)
        sys.exit(2)
    sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
    in_background(_die_with, os.getppid())
    workarounds.mend(rank)
    options = {"brokerHostname": workarounds.LOOPBACK, "taskPort": tasks, "metaPort": news, "size": orders["size"]}
    sys.argv[1:] = [f"--{name}={value}" for name, value in options.items()] + ["--origin"] * (not rank) + [script]
    boot = Bootstrap()
    boot.parse()
    boot.args.workingDirectory, boot.args.args, boot.log = os.getcwd(), arguments, scoop.utils.initLogging()
    boot.setScoop()
    if rank:
        _work(boot)
    else:
        boot.setupEnvironment(boot)
        try:
            ending = futures._startup(_run, script)
        except KeyboardInterrupt:  # It lands in SCOOP while the script waits for futures of its own.
            _control.execQueue.shutdown()
            ending = [130]
        sys.exit(ending[0] if ending else 1)


def _work(boot: Bootstrap) -> None:
    try:
        vars(sys.modules["__main__"]).update(boot.setupEnvironment(boot))
    except SystemExit as exit:
        print('The script exits when a worker imports it. It needs `if __name__ == "__main__":`', file=sys.stderr)
        sys.exit(exit.code or 1)
    futures._startup(None)


def _run(script: str) -> list[object]:
    """The script's exit code, in a list, since SCOOP takes any exception for a crash and has None for its own end."""
    try:
        signal.signal(signal.SIGINT, signal.default_int_handler)
        crew, deadline = workarounds.invited(), time.monotonic() + JOINING
        while len(crew.names) + 1 < scoop.SIZE:
            if time.monotonic() > deadline:
                return [f"Error: only {len(crew.names) + 1} of {scoop.SIZE} workers started"]
            time.sleep(0.005)
        runpy.run_path(script, run_name="__main__")
        return [0]
    except SystemExit as exit:
        return [exit.code]
    except KeyboardInterrupt:
        return [130]
    except BaseException:
        traceback.print_exc()
        return [1]


def _die_with(keeper: int) -> None:
    while os.getppid() == keeper:
        time.sleep(0.5)
    os.killpg(0, signal.SIGKILL)
