"""A host as the launcher sees it: a first visit holds its folder, and a keeper its workers."""

import json
import shlex
import socket
import subprocess
import sys
from typing import Any, NamedTuple

from scoop.utils import localHostnames

from evo_blotto.parallel.pool import in_background
from evo_blotto.parallel.visit import MARK

# ssh ends after three missed signs of life, so a host that is silent for 15 seconds is gone.
SSH = [
    "-x",
    "-T",
    "-oBatchMode=yes",
    "-oExitOnForwardFailure=yes",
    "-oConnectTimeout=20",
    "-oServerAliveInterval=5",
]


class Plan(NamedTuple):
    """What the command line asks for."""

    #: A host's name for each worker. The first one runs the script.
    seats: list[str]
    script: list[str]
    path: str
    python: str = sys.executable
    pythonpath: str = ""
    prolog: str | None = None
    nice: int = 0
    ssh: str = "ssh"


def is_local(name: str) -> bool:
    return name in (*localHostnames, socket.gethostname())


class Host:
    def __init__(self, name: str, plan: Plan) -> None:
        """Begin the first visit. `folder` is set once the host has answered."""
        self.name = name
        self.plan = plan
        self.folder = ""
        self.versions: dict[str, str] = {}
        self.keeper: subprocess.Popen[bytes] | None = None
        self.visit = self._start(["evo_blotto.parallel.visit"], [], stdout=subprocess.PIPE)
        in_background(self._read_report)

    def _read_report(self) -> None:
        assert self.visit.stdout
        for line in self.visit.stdout:
            if line.startswith(MARK.encode()):
                folder, self.versions = json.loads(line[len(MARK) :])
                self.folder = folder

    def start_keeper(self, ranks: list[int], hub: str, script_input: int) -> None:
        """Start the workers of those ranks. All sockets meet in `hub`, the launcher's folder."""
        plan = self.plan
        orders: dict[str, Any] = {
            "ranks": ranks,
            "size": len(plan.seats),
            "folder": self.folder,
            "nice": plan.nice,
        }
        orders |= {"script": plan.script, "path": plan.path}
        inherited = []
        if is_local(self.name):
            orders["input"] = script_input
            inherited.append(script_input)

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
        """Run a module of ours on the host. Its input is its lifeline: it stops when that ends."""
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
        """None while all is well."""
        return (self.keeper or self.visit).poll()
