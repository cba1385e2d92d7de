"""This starts hosts, and hands matches to them. Each thread that plays has a host to itself."""

import os
import subprocess
import sys
from multiprocessing.connection import Pipe

from evo_blotto.games.dilemma.programs import host
from evo_blotto.games.dilemma.programs.match import Fault, Match
from evo_blotto.settings import InputError

SECONDS_A_MOVE = 3.0
SECONDS_A_MATCH = 20.0
#: A fixed order of sets makes a seed repeat its matches, and threads don't survive a fork.
ENVIRONMENT = {"PYTHONHASHSEED": "0", "OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}


class _Started:
    def __init__(self) -> None:
        if not hasattr(os, "fork"):
            raise InputError("strategies in Python need Linux, macOS or WSL")
        self.connection, its_end = Pipe()
        path = os.pathsep.join(os.path.abspath(folder) for folder in sys.path)
        code = f"from {host.__name__} import main; main()"
        with its_end:
            self.process = subprocess.Popen(
                # -B leaves no __pycache__ among people's files, and -P imports none by accident.
                [sys.executable, "-B", "-P", "-c", code, str(its_end.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[its_end.fileno()],
                env=os.environ | ENVIRONMENT | {"PYTHONPATH": path},
            )

    def close(self) -> None:
        """Close the connection, at which the host stops any match and ends."""
        self.connection.close()
        self.process.wait()


_idle: list[_Started] = []


def played(matches: list[Match], shows_output: bool = False) -> list[bytes] | Fault:
    """Return each match's games as `Outcome` has them, or else the first fault."""
    try:
        started = _idle.pop()
    except IndexError:
        started = _Started()
    try:
        started.connection.send(host.Job(matches, SECONDS_A_MOVE, SECONDS_A_MATCH, shows_output))
        results = started.connection.recv()
    except (EOFError, ConnectionError):
        started.close()
        raise InputError("the process that plays the strategies in Python was stopped") from None
    except BaseException:
        started.close()
        raise
    _idle.append(started)
    return results


def close() -> None:
    while _idle:
        _idle.pop().close()
