"""The launcher behind `evo-blotto cluster` and `python -m scoop`.

It runs SCOOP's broker. Everything listens on Unix sockets in a private folder, which ssh carries to
the other hosts.
"""

import os
import signal
import socket
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from contextlib import suppress

import zmq
from scoop.broker.brokerzmq import Broker

from evo_blotto.parallel import seating
from evo_blotto.parallel.hosts import Host, Plan, is_local
from evo_blotto.parallel.pool import in_background
from evo_blotto.parallel.stopping import GO_ON
from evo_blotto.parallel.visit import versions
from evo_blotto.wording import counted

#: The seconds that workers get to start, and to save and stop.
STARTING = 120
STOPPING = 10


class Ended(Exception):
    """The script can't go on. The arguments are the exit code and the reason."""


def launch(plan: Plan) -> int:
    """Run the script to its end, and return its exit code. Nothing that this starts outlives it."""
    _on_signals(_stop)
    hosts: list[Host] = []
    try:
        for name in _hosts_to_visit(plan):
            hosts.append(Host(name, plan))
        if not any(is_local(host.name) for host in hosts):  # The broker needs a folder here.
            hosts.append(Host("localhost", Plan([], None, [], "")))
        _wait_for(hosts, lambda: [host.name for host in hosts if not host.folder])
        seats = seating.seats(plan.offers, plan.wanted, {host.name: host.cores for host in hosts})
        working = [host for host in hosts if host.name in seats]
        _check_versions(working)
        hub = next(host.folder for host in hosts if is_local(host.name))
        return _run(plan, seats, working, hub)
    except Ended as ended:
        code, reason = ended.args
        print(reason, file=sys.stderr, flush=True)
        return code
    finally:
        _on_signals(signal.SIG_IGN)
        keepers = [host.keeper for host in hosts if host.keeper]
        _end(keepers[:1])  # The script first, or it would see its workers die.
        _end(keepers[1:])
        _end([host.visit for host in hosts])


def _hosts_to_visit(plan: Plan) -> list[str]:
    """Return those that get a worker, or all if that depends on cores that are not yet known."""
    if all(offer.workers for offer in plan.offers):
        return list(dict.fromkeys(seating.seats(plan.offers, plan.wanted, {})))
    return list(dict.fromkeys(offer.host for offer in plan.offers))


def _on_signals(handler: Callable[[int, object], None] | int) -> None:
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, handler)


def _stop(number: int, _: object) -> None:
    raise Ended(128 + number, f"Stopping. {GO_ON}")


def _check_versions(hosts: list[Host]) -> None:
    """Functions travel between workers as bytecode, which only the same Python can read."""
    first = hosts[0]
    wanted = {"evo-blotto": ("the launcher", versions()), "Python": (first.name, first.versions)}
    differences = []
    for host in hosts:
        for software, (holder, theirs) in wanted.items():
            found = host.versions[software]
            if found != theirs[software]:
                differences.append(
                    f"{host.name} has {software} {found}, but {holder} has {theirs[software]}"
                )
    if differences:
        advice = (
            "Install the same versions on every host, "
            "or choose another Python with --python-interpreter"
        )
        raise Ended(2, f"Error: {'; '.join(differences)}. {advice}")


def _run(plan: Plan, seats: list[str], hosts: list[Host], hub: str) -> int:
    broker = Broker(f"ipc://{hub}/tasks", f"ipc://{hub}/news")
    faults: list[str] = []
    in_background(_run_broker, broker, faults)

    script_input = os.dup(0)
    names = sorted(seats, key=seats.index)
    for host in hosts:
        ranks = [rank for rank, name in enumerate(names) if name == host.name]
        host.start_keeper(ranks, len(seats), hub, script_input)

    def late_hosts() -> list[str]:
        ready = set(broker.available_workers)
        return [
            name
            for rank, name in enumerate(names)
            if rank and f"worker {rank}".encode() not in ready
        ]

    _wait_for(hosts, late_hosts)
    if not plan.quiet:
        print(_started(seats), file=sys.stderr, flush=True)
    for host in hosts:
        assert host.keeper and host.keeper.stdin
        with suppress(BrokenPipeError):
            host.keeper.stdin.write(b"\n")  # This line starts the script.

    first = hosts[0]
    while (code := first.exit_code()) is None:
        if faults:
            raise Ended(1, faults[0])
        time.sleep(0.02)
    if code < 0 or (code == 255 and not is_local(first.name)):
        raise Ended(1, f"Error: lost {first.name}, which ran the script. {GO_ON}")
    return code


def _started(seats: list[str]) -> str:
    shares = []
    for name, count in Counter(seats).items():
        shares.append(f"{count:,} on {socket.gethostname() if is_local(name) else name}")
    return f"Started {counted(len(seats), 'worker')}: {', '.join(shares)}."


def _run_broker(broker: Broker, faults: list[str]) -> None:
    try:
        broker.run()
    except zmq.ZMQError:
        faults.append(f"Error: SCOOP's broker sent a task to a dead worker. {GO_ON}")


def _wait_for(hosts: list[Host], late_hosts: Callable[[], list[str]]) -> None:
    deadline = time.monotonic() + STARTING
    while True:
        for host in hosts:
            code = host.exit_code()
            if code is None:
                continue
            reason = f"Error: {host.name} didn't start its workers (exit code {code})"
            if not host.keeper and code != 255:  # 255 is ssh's own code, and ssh has said why.
                version = versions()["evo-blotto"]
                reason += f". It needs evo-blotto {version}, installed for {host.plan.python}"
            raise Ended(code if 0 < code < 255 else 1, reason)
        late = dict.fromkeys(late_hosts())
        if not late:
            return
        if time.monotonic() > deadline:
            raise Ended(
                1, f"Error: the workers on {', '.join(late)} didn't start within {STARTING} s"
            )
        time.sleep(0.01)


def _end(processes: list[subprocess.Popen[bytes]]) -> None:
    deadline = time.monotonic() + STOPPING
    for process in processes:
        assert process.stdin
        process.stdin.close()
    for process in processes:
        with suppress(subprocess.TimeoutExpired):
            process.wait(deadline - time.monotonic())
        process.kill()
        process.wait()
