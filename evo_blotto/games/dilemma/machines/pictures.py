"""The plots and tables of machines that are bred."""

from functools import partial

import numpy as np

from evo_blotto.core.individual import Genome
from evo_blotto.core.run_log import RunLog
from evo_blotto.games.dilemma.genome import D, smallest, states
from evo_blotto.numerics.arrays import Array
from evo_blotto.views.blocks import Block, Picture, Table
from evo_blotto.views.charts import about_smoothing, draw_lines, on_one_axes, over_time


def against_built_in(log: RunLog, in_training: str) -> Picture:
    lines = {"": log.series("vs_built_in")}
    caption = (
        "Each champion's mean payout against the eight built-in strategies without chance, "
        f"{in_training}."
    )
    return over_time("Against the built-in strategies", caption, lines, "payout per game")


def against_held_out(log: RunLog, best: str, to_beat: float) -> Picture:
    generations, earned = log.series("vs_held_out")
    lines = {
        "the champion": (generations, earned),
        best: (generations[[0, -1]], np.full(2, to_beat)),
    }
    caption = (
        "What each champion can expect against the strategies that are held out, "
        "beside the built-in strategy that does best against them."
    )
    # Its axis needn't reach 0, which would hide the gap between the two.
    plot = partial(draw_lines, lines=lines, label="payout per game")
    return on_one_axes("Against those held out", caption + about_smoothing(lines), plot)


def champion_tables(genome: Genome, opponents: list[str], earned: Array) -> list[Block]:
    return [_machine_table(genome), _matches_table(opponents, earned)]


def _machine_table(genome: Genome) -> Table:
    rows = []
    for state, (move, successors) in enumerate(states(smallest(genome))):
        verb = "defect" if move == D else "cooperate"
        rows.append([state, verb, *successors[:2]])
    caption = "The smallest machine that plays the same. It starts in state 0."
    columns = ["state", "move", "next, if the opponent cooperates", "if it defects"]
    return Table("The last champion", caption, columns, rows)


def _matches_table(opponents: list[str], earned: Array) -> Table:
    rows = [
        [name, f"{ours:z.2f}", f"{theirs:z.2f}"] for name, (ours, theirs) in zip(opponents, earned)
    ]
    columns = ["opponent", "the champion earns", "the opponent earns"]
    return Table("Its matches", "Payouts per game.", columns, rows)
