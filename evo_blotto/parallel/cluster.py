"""The launcher of the cluster command. Everything listens on loopback, and ssh tunnels reach the other hosts."""

import json
import shlex
import signal
import socket
import subprocess
import sys
import time
from collections import Counter
from contextlib import suppress
from typing import Any, NamedTuple

import zmq
from scoop.broker.brokerzmq import Broker
from scoop.utils import localHostnames

from evo_blotto.parallel.crew import in_background
from evo_blotto.parallel.workarounds import LOOPBACK, loopback_broker

#: The seconds that workers get to start, and to save and stop.
STARTING, STOPPING = 120, 10
SSH = ["-x", "-T", "-oBatchMode=yes", "-oExitOnForwardFailure=yes", "-oConnectTimeout=20", "-oServerAliveInterval=5"]


class Launch(NamedTuple):
    #: A host's name for each worker. The first one runs the script.
    seats: list[str]
    script: list[str]
    path: str
    python: str
    pythonpath: str
    prolog: str | None
    nice: int
    ssh: str


class Ended(Exception):
    """The script can't go on. The arguments are the exit code and the reason."""


def launch(plan: Launch) -> int:
    """Run the script to its end, and return its exit code. Nothing that this starts outlives it."""
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, _stop)
    broker, hosts, faults = loopback_broker(), {}, list[str]()
    in_background(_run_broker, broker, faults)
    with socket.create_server((LOOPBACK, 0)) as spare:
        ports = [*broker.getPorts(), spare.getsockname()[1]]
    try:
        first = 0
        for name, count in Counter(plan.seats).items():
            hosts[name] = _start(plan, name, range(first, first := first + count), ports)
        _await_workers(hosts, broker, len(plan.seats) - 1)
        return _run(hosts, faults)
    except Ended as ended:
        code, reason = ended.args
        print(reason, file=sys.stderr, flush=True)
        return code
    finally:
        _end(list(hosts.values()))


def _stop(number: int, _: object) -> None:
    raise Ended(128 + number, "Stopping. To go on, give the same command again.")


def _run_broker(broker: Broker, faults: list[str]) -> None:
    try:
        broker.run()
    except zmq.ZMQError:
        faults.append("Error: SCOOP's broker sent a task to a dead worker. To go on, give the same command again.")


def _start(plan: Launch, name: str, ranks: range, ports: list[int]) -> subprocess.Popen[bytes]:
    """Start a host's keeper. Its input is the lifeline: a line starts the script, and the end of it stops all."""
    orders: dict[str, Any] = {"ranks": list(ranks), "size": len(plan.seats), "ports": ports, "nice": plan.nice}
    orders |= {"script": plan.script, "path": plan.path}
    words = ["env", f"PYTHONPATH={plan.pythonpath}"] if plan.pythonpath else []
    line = "exec " + shlex.join([*words, plan.python, "-m", "evo_blotto.parallel.host", json.dumps(orders)])
    line = f". {shlex.quote(plan.prolog)} && {line}" if plan.prolog else line
    if is_local(name):
        command = ["bash" if plan.prolog else "sh", "-c", line]
    else:  # The crew listens where the script runs, so that port may have to be fetched.
        ways = "RRL" if not ranks.start else "RRR"
        tunnels = [f"-{way}{LOOPBACK}:{port}:{LOOPBACK}:{port}" for way, port in zip(ways, ports)]
        command = [plan.ssh, *SSH, *tunnels, name, line]
    return subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=0, start_new_session=True)


def is_local(name: str) -> bool:
    return name in (*localHostnames, socket.gethostname())


def _await_workers(hosts: dict[str, subprocess.Popen[bytes]], broker: Broker, count: int) -> None:
    deadline = time.monotonic() + STARTING
    while True:
        for name, host in hosts.items():
            if (code := host.poll()) is not None:
                raise Ended(code if 0 < code < 255 else 1, f"Error: {name} didn't start its workers (exit code {code})")
        if (ready := len(broker.available_workers)) >= count:
            return
        if time.monotonic() > deadline:
            raise Ended(1, f"Error: {count - ready} of {count + 1} workers didn't start within {STARTING} s")
        time.sleep(0.02)


def _run(hosts: dict[str, subprocess.Popen[bytes]], faults: list[str]) -> int:
    for host in hosts.values():
        assert host.stdin
        with suppress(BrokenPipeError):
            host.stdin.write(b"\n")
    name, root = next(iter(hosts.items()))
    while (code := root.poll()) is None:
        if faults:
            raise Ended(1, faults[0])
        time.sleep(0.05)
    if code < 0 or (code == 255 and not is_local(name)):
        raise Ended(1, f"Error: lost {name}, which ran the script. To go on, give the same command again.")
    return code


def _end(hosts: list[subprocess.Popen[bytes]]) -> None:
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.SIG_IGN)
    for group in (hosts[:1], hosts[1:]):  # The script first, or it would see its workers die.
        deadline = time.monotonic() + STOPPING
        for host in group:
            assert host.stdin
            host.stdin.close()
        for host in group:
            with suppress(subprocess.TimeoutExpired):
                host.wait(deadline - time.monotonic())
            host.kill()
            host.wait()
