"""The cluster command reads its options with argparse, as click can't take `--hosts A B`."""

import argparse
import os
import shutil
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, NoReturn

import click

from evo_blotto.settings import InputError, checked, whole
from evo_blotto.text import read_text, small_enough
from evo_blotto_hook import NOT_ON_WINDOWS, SWITCH, find_script

if TYPE_CHECKING:
    from evo_blotto.parallel.hosts import Offer

VALUES = {
    "-n": (
        "N",
        "the workers in all, of which the first runs the script "
        "(default: as many as the hosts offer)",
    ),
    "--hostfile": ("FILE", "a line 'HOST WORKERS' for each host, or 'HOST' for all its cores"),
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
    from evo_blotto.parallel.seating import MOST_WORKERS

    start = _script_among(words)
    given, unknown = _parser().parse_known_args(words[:start])
    _refuse_unknown(unknown)
    if start == len(words):
        raise InputError("cluster needs a script that exists")
    if given.ssh_executable and not shutil.which(given.ssh_executable):
        raise InputError(f"there is no program {given.ssh_executable}")
    plan = Plan(
        _offers(given),
        given.n and checked("-n", given.n, whole(1, MOST_WORKERS)),
        list(words[start:]),
        given.path or os.getcwd(),
        given.python_interpreter or sys.executable,
        given.pythonpath or os.environ.get("PYTHONPATH", ""),
        given.prolog and os.path.abspath(given.prolog),
        checked("nice", given.nice or 0, whole(-20, 19)),
        given.ssh_executable or "ssh",
        given.quiet,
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
    parser.add_argument("--verbose", "-v", action="count", help="changes nothing")
    parser.add_argument(
        "--quiet", "-q", action="store_true", help="don't say where the workers started"
    )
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
    """Return the index of the script, or the end if there is none."""
    found = find_script(list(words))
    if found is None:
        return len(words)
    place, path = found
    script = words[place]
    # Under --path it may exist on the other hosts alone.
    if path == script and script != "evo-blotto" and not Path(script).is_file():
        raise InputError(f"there is no script {script}")
    return place


def _offers(given: argparse.Namespace) -> list["Offer"]:
    from evo_blotto.parallel import seating

    if given.hosts and given.hostfile:
        raise InputError("give --hosts or --hostfile, not both")
    if given.hostfile:
        return seating.offers_in(read_text(small_enough(Path(given.hostfile), megabytes=1)))
    if given.hosts:
        return seating.listed_offers(given.hosts)
    return seating.default_offers()
