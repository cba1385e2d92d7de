"""A host as the launcher sees it: a first visit holds its folder, and a keeper its workers."""

import json
import os
import shlex
import socket
import subprocess
import sys
from functools import cache
from typing import Any, NamedTuple

from scoop.utils import localHostnames

from evo_blotto.parallel.pool import in_background
from evo_blotto.parallel.visit import MARK

# ssh ends after three missed keepalives, so a host that is silent for 15 seconds is gone.
SSH = [
    "-x",
    "-T",
    "-oBatchMode=yes",
    # The user's own ssh settings may forward a port that is taken. The keeper checks our tunnels.
    "-oExitOnForwardFailure=no",
    "-oConnectTimeout=20",
    "-oServerAliveInterval=5",
]


class Offer(NamedTuple):
    host: str
    #: None stands for all its cores, which only the host itself knows.
    workers: int | None


class Plan(NamedTuple):
    """It holds what the command line asks for."""

    #: The first host runs the script.
    offers: list[Offer]
    #: The workers in all, or None for as many as are offered.
    wanted: int | None
    script: list[str]
    path: str
    python: str = sys.executable
    pythonpath: str = ""
    prolog: str | None = None
    nice: int = 0
    ssh: str = "ssh"
    quiet: bool = False


def is_local(name: str) -> bool:
    return name.lower() in _own_names()


@cache
def _own_names() -> set[str]:
    """Return this machine's names, with and without their domain, and the scheduler's for it."""
    names = {socket.gethostname(), socket.getfqdn()}
    names |= {name.partition(".")[0] for name in names}
    names |= {*localHostnames, os.environ.get("SLURMD_NODENAME", "localhost")}
    return {name.lower() for name in names}


class Host:
    def __init__(self, name: str, plan: Plan) -> None:
        """Begin the first visit. `folder` is set once the host has answered."""
        self.name = name
        self.plan = plan
        self.folder = ""
        self.versions: dict[str, str] = {}
        self.cores = 0
        self.keeper: subprocess.Popen[bytes] | None = None
        self.visit = self._start(
            ["evo_blotto.parallel.visit"], ["-oClearAllForwardings=yes"], stdout=subprocess.PIPE
        )
        in_background(self._read_report)

    def _read_report(self) -> None:
        assert self.visit.stdout
        for line in self.visit.stdout:
            if line.startswith(MARK.encode()):
                folder, self.versions, self.cores = json.loads(line[len(MARK) :])
                self.folder = folder

    def start_keeper(self, ranks: list[int], size: int, hub: str, script_input: int) -> None:
        """Start the workers of those ranks. All sockets meet in `hub`, the launcher's folder."""
        plan = self.plan
        orders: dict[str, Any] = {
            "ranks": ranks,
            "size": size,
            "folder": self.folder,
            "nice": plan.nice,
            "script": plan.script,
            "path": plan.path,
        }
        inherited = []
        if is_local(self.name):
            orders["input"] = script_input
            inherited.append(script_input)
        else:
            orders["tunnel"] = f"{self.folder}/tasks"

        tunnels = [f"-R{self.folder}/{name}:{hub}/{name}" for name in ("tasks", "news")]
        if 0 in ranks:  # The pool listens where the script runs.
            tunnels.append(f"-L{hub}/pool:{self.folder}/pool")
        else:
            tunnels.append(f"-R{self.folder}/pool:{hub}/pool")
        self.keeper = self._start(
            ["evo_blotto.parallel.keeper", json.dumps(orders)], tunnels, pass_fds=inherited
        )

    def _start(
        self, module: list[str], tunnels: list[str], **options: Any
    ) -> subprocess.Popen[bytes]:
        """Run a module of ours on the host. It stops when its standard input ends."""
        plan = self.plan
        words = [plan.python, "-m", *module]
        if plan.pythonpath:
            words = ["env", f"PYTHONPATH={plan.pythonpath}", *words]
        line = f"exec {shlex.join(words)}"
        if plan.prolog:
            line = f". {shlex.quote(plan.prolog)} && {line}"

        if is_local(self.name):
            command = ["bash" if plan.prolog else "sh", "-c", line]
        else:
            command = [plan.ssh, *SSH, *tunnels, self.name, line]
        return subprocess.Popen(
            command, stdin=subprocess.PIPE, bufsize=0, start_new_session=True, **options
        )

    def exit_code(self) -> int | None:
        """Return None while all is well."""
        return (self.keeper or self.visit).poll()
