"""The cluster command. SCOOP's `--hosts A B` is beyond click, so argparse reads the options."""

import argparse
import os
import re
import shutil
import signal
import sys
from itertools import cycle, islice
from pathlib import Path
from typing import NoReturn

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
        "the workers in all, of which the first runs the script (default: as many as the hosts offer)",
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
    start = _script_among(words)
    given, unknown = parser.parse_known_args(words[:start])
    if flags := next((word for word in unknown if word.startswith("-")), ""):
        if flags in ("--rsh", "--debug", "--profile"):
            raise InputError(
                f"only SCOOP's own launcher has {flags}. It opens ports, and needs {SWITCH}=1"
            )
        raise InputError(
            f"cluster has no option {flags}, or its script is missing. See evo-blotto cluster --help"
        )
    if unknown or start == len(words):
        raise InputError(
            f"there is no script {unknown[0]}" if unknown else "cluster needs a script that exists"
        )
    if given.ssh_executable and not shutil.which(given.ssh_executable):
        raise InputError(f"there is no program {given.ssh_executable}")
    seats = _seats(given)
    if given.verbose:
        note(
            "Workers: "
            + ", ".join(f"{seats.count(name)} on {name}" for name in dict.fromkeys(seats))
        )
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
    if code := launch(plan):
        sys.exit(code)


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
    """A host's name for each worker. As in SCOOP, -n fills the hosts in order, and deals out what is left."""
    from scoop import utils

    from evo_blotto.parallel import cores
    from evo_blotto.parallel.hosts import is_local

    if given.hosts and given.hostfile:
        raise InputError("give --hosts or --hostfile, not both")
    if given.hostfile:
        lines = [
            line.partition("#")[0].split()
            for line in read_text(small_enough(Path(given.hostfile), 1)).splitlines()
        ]
        hosts = [
            (name, " ".join(rest).removeprefix("slots=") or 1)
            for name, *rest in filter(None, lines)
        ]
    elif given.hosts or utils.getEnv() != "other":  # SLURM, PBS or SGE
        hosts = utils.getHosts(None, given.hosts)
    else:
        hosts = [("localhost", cores())]
    seats = []
    for name, count in hosts:
        if not re.fullmatch(r"\w[\w.@:%-]*|::1", name):
            raise InputError(f"{name} is no host's name")
        seats += ["localhost" if is_local(name) else name] * checked(
            f"{name}'s workers", count, whole(1, MOST_WORKERS)
        )
    if not seats:
        raise InputError(f"{given.hostfile} names no host")
    count = checked("-n", given.n or len(seats), whole(1, MOST_WORKERS))
    seats = [*seats, *islice(cycle(dict.fromkeys(seats)), count)][:count]
    if seats.count("localhost") > (most := MOST_A_CORE * cores()):
        raise InputError(
            f"this machine takes at most {most} workers, not {seats.count('localhost'):,}"
        )
    return seats
