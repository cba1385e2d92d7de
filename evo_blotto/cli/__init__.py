"""The command line parses, calls and prints."""

import atexit
import gc

import click

from evo_blotto.cli.cluster import cluster
from evo_blotto.cli.counter import counter
from evo_blotto.cli.fixation import fixation
from evo_blotto.cli.options import run_command
from evo_blotto.cli.play import play, tournament
from evo_blotto.cli.rank import rank
from evo_blotto.cli.runs import compare, evolve, resume
from evo_blotto.cli.serving import challenge, watch
from evo_blotto.cli.solve import solve


@click.group(
    commands=[
        evolve,
        resume,
        compare,
        play,
        tournament,
        watch,
        challenge,
        fixation,
        solve,
        rank,
        counter,
        cluster,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="evo-blotto")
def program() -> None:
    """A laboratory for competitive coevolution. Start with: evo-blotto evolve"""


def main() -> None:
    # Looking for cycles among the libraries' objects would take a fifth of a short command.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    run_command(program, "evo-blotto")
