"""The cluster command. SCOOP's `--hosts A B` is beyond click, so argparse reads the options."""

import argparse
import os
import re
import shutil
import signal
import sys
from pathlib import Path
from typing import Any, NoReturn

import click

from evo_blotto.cli.terminal import note
from evo_blotto.settings import InputError, checked, whole
from evo_blotto.text import read_text, small_enough
from evo_blotto_hook import NOT_ON_WINDOWS, SWITCH, find_script

#: The most workers in all, and for each core of this machine.
MOST_WORKERS = 4096
MOST_A_CORE = 16
VALUES = {
    "-n": (
        "N",
        "the workers in all, of which the first runs the script "
        "(default: as many as the hosts offer)",
    ),
    "--hostfile": ("FILE", "a file with a line 'HOST WORKERS' for each host"),
    "--path -p": ("FOLDER", "the working folder on every host (default: this one)"),
    "--python-interpreter": (
        "FILE",
        "the Python on every host, which must have evo-blotto (default: this one)",
    ),
    "--pythonpath": ("PATH", "PYTHONPATH on every host (default: as here)"),
    "--prolog": ("FILE", "a shell script that every host sources first"),
    "--nice": ("N", "how far to lower the workers' priority"),
    "--ssh-executable": ("FILE", "the program to use for ssh"),
    "--external-hostname": ("NAME", "not needed, since every host is reached through a tunnel"),
}


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(message)


@click.command(
    context_settings={"ignore_unknown_options": True, "allow_interspersed_args": False},
    add_help_option=False,
)
@click.argument("words", nargs=-1, type=click.UNPROCESSED)
def cluster(words: tuple[str, ...]) -> None:
    """Run a script on SCOOP's workers, with its real exit code and no open port."""
    if sys.platform == "win32" or not hasattr(signal, "SIGHUP"):
        raise InputError(NOT_ON_WINDOWS)
    from evo_blotto.parallel.hosts import Plan
    from evo_blotto.parallel.launcher import launch

    start = _script_among(words)
    given, unknown = _parser().parse_known_args(words[:start])
    _refuse_unknown(unknown)
    if start == len(words):
        raise InputError("cluster needs a script that exists")
    if given.ssh_executable and not shutil.which(given.ssh_executable):
        raise InputError(f"there is no program {given.ssh_executable}")
    seats = _seats(given)
    if given.verbose:
        shares = [f"{seats.count(name)} on {name}" for name in dict.fromkeys(seats)]
        note(f"Workers: {', '.join(shares)}")
    plan = Plan(
        seats,
        list(words[start:]),
        given.path or os.getcwd(),
        given.python_interpreter or sys.executable,
        given.pythonpath or os.environ.get("PYTHONPATH", ""),
        given.prolog and os.path.abspath(given.prolog),
        checked("nice", given.nice or 0, whole(-20, 19)),
        given.ssh_executable or "ssh",
    )
    code = launch(plan)
    if code:
        sys.exit(code)


def _parser() -> Parser:
    parser = Parser(
        "evo-blotto cluster",
        "%(prog)s [OPTIONS] SCRIPT [ARGUMENTS...]",
        f"{cluster.help} SCRIPT may also be the word evo-blotto. The options are SCOOP's.",
    )
    parser.add_argument(
        "--hosts", "--host", nargs="+", metavar="HOST", help="a host for each worker"
    )
    for flags, (metavar, help) in VALUES.items():
        parser.add_argument(*flags.split(), metavar=metavar, help=help)
    parser.add_argument("--tunnel", action="store_true", help="always on")
    parser.add_argument(
        "--verbose", "-v", action="count", help="say which hosts get how many workers"
    )
    parser.add_argument("--quiet", "-q", action="store_true", help="don't, which is the default")
    parser.add_argument("-b", choices=["1"], help="SCOOP's brokers, of which there is always one")
    parser.add_argument("--backend", choices=["ZMQ"], help="always that")
    return parser


def _refuse_unknown(words: list[str]) -> None:
    """Explain the words before the script that the parser couldn't place."""
    for word in words:
        if word in ("--rsh", "--debug", "--profile"):
            raise InputError(
                f"only SCOOP's own launcher has {word}. It opens ports, and needs {SWITCH}=1"
            )
        if word.startswith("-"):
            raise InputError(
                f"cluster has no option {word}, or its script is missing. "
                "See evo-blotto cluster --help"
            )
    if words:
        raise InputError(f"there is no script {words[0]}")


def _script_among(words: tuple[str, ...]) -> int:
    """Where the script is, or the end if there is none."""
    found = find_script(list(words))
    if found is None:
        return len(words)
    place, path = found
    script = words[place]
    # Under --path it may exist on the other hosts alone.
    if path == script and script != "evo-blotto" and not Path(script).is_file():
        raise InputError(f"there is no script {script}")
    return place


def _seats(given: argparse.Namespace) -> list[str]:
    """A host's name for each worker.

    As in SCOOP, -n fills the hosts in order, and deals out what is left.
    """
    from evo_blotto.parallel import cores
    from evo_blotto.parallel.hosts import is_local

    seats = []
    for name, offered in _hosts(given):
        if not re.fullmatch(r"\w[\w.@:%-]*|::1", name):
            raise InputError(f"{name} is no host's name")
        host = "localhost" if is_local(name) else name
        workers = checked(f"{name}'s workers", offered, whole(1, MOST_WORKERS))
        seats += [host] * workers
    if not seats:
        raise InputError(f"{given.hostfile} names no host")

    wanted = checked("-n", given.n or len(seats), whole(1, MOST_WORKERS))
    one_on_each_host = list(dict.fromkeys(seats))
    while len(seats) < wanted:
        seats += one_on_each_host
    seats = seats[:wanted]

    local = seats.count("localhost")
    most = MOST_A_CORE * cores()
    if local > most:
        raise InputError(f"this machine takes at most {most} workers, not {local:,}")
    return seats


def _hosts(given: argparse.Namespace) -> list[tuple[str, Any]]:
    """Each host's name and the workers that it offers, both unchecked."""
    from scoop import utils

    from evo_blotto.parallel import cores

    if given.hosts and given.hostfile:
        raise InputError("give --hosts or --hostfile, not both")
    if given.hostfile:
        return _read_hostfile(Path(given.hostfile))
    if given.hosts or utils.getEnv() != "other":  # SLURM, PBS or SGE
        return utils.getHosts(None, given.hosts)
    return [("localhost", cores())]


def _read_hostfile(path: Path) -> list[tuple[str, Any]]:
    """A line is "HOST", "HOST 4" or "HOST slots=4", and # starts a comment."""
    hosts = []
    for line in read_text(small_enough(path, megabytes=1)).splitlines():
        words = line.partition("#")[0].split()
        if words:
            workers = " ".join(words[1:]).removeprefix("slots=")
            hosts.append((words[0], workers or 1))
    return hosts
