"""The dilemma's own pictures, tables and sentences."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evo_blotto.core.individual import Genome
from evo_blotto.core.run_log import RunLog
from evo_blotto.games.dilemma import strategies
from evo_blotto.games.dilemma.genome import D, smallest, states
from evo_blotto.numerics.arrays import Array
from evo_blotto.views.blocks import Block, Film, Key, Picture, Table
from evo_blotto.views.charts import over_time
from evo_blotto.wording import counted, percent

# Green is light, blue middling and red dark, so they stay apart without their hues.
# Marks and dashes differ too.
KEYS = [
    Key("cooperator", "#86D780", "C", ()),
    Key("defector", "#8C1515", "D", (6, 2)),
    Key("tit-for-tat", "#3C82DC", "T", (1, 1.5)),
    Key("grudger", "#2B2140", "G", (6, 2, 1, 2)),
    Key("win-stay-lose-shift", "#F0A028", "W", (3, 1)),
    Key("tit-for-two-tats", "#A9DDF5", "2", (10, 2)),
    Key("suspicious-tit-for-tat", "#9B59B6", "S", (3, 1, 1, 1, 1, 1)),
    Key("alternator", "#8E8E8E", "A", (3, 3)),
]
SPARE = [
    ("#F5E35A", (8, 1, 3, 1)),
    ("#F29BC6", (1, 3)),
    ("#0B6B66", (5, 4)),
    ("#7A5230", (10, 1, 1, 1)),
]


def keys(names: Sequence[str]) -> list[Key]:
    """A built-in strategy always looks the same. Others take a spare look and a small letter."""
    fixed = {key.name: key for key in KEYS}
    unused = [(key.colour, key.dashes) for key in KEYS if key.name not in names]
    looks = iter(SPARE + unused)
    marks = iter("abcdefghijkm")
    chosen = []
    for name in names:
        if name in fixed:
            chosen.append(fixed[name])
        else:
            colour, dashes = next(looks)
            chosen.append(Key(name, colour, next(marks), dashes))
    return chosen


def film(log: RunLog) -> Film:
    grid = log.population
    filmed_turns = range(0, grid.turn + 1, grid.stride)
    frames = dict(zip(filmed_turns, grid.film))
    frames[grid.turn] = grid.strategies
    caption = "Each square is a player, and the edges wrap around."
    if grid.stride > 1:
        caption += f" One turn in {grid.stride:,} is shown."
    squares = np.array(list(frames.values())).reshape(-1, grid.side, grid.side)
    return Film("The grid", caption, squares, list(frames), keys(grid.names))


def _styles(log: RunLog) -> list[dict[str, Any]]:
    return [
        {"color": key.colour, "linestyle": (0, key.dashes), "linewidth": 2}
        for key in keys(log.population.names)
    ]


def _per(log: RunLog, column: str, players: Array | int) -> tuple[Array, Array]:
    """A column of the logbook per player, with a gap where there are none."""
    generations, totals = log.series(column)
    return generations, totals / np.where(players, players, np.nan)


def shares(log: RunLog) -> Picture:
    lines = {name: _per(log, name, len(log.population)) for name in log.population.names}
    caption = "Generation g is the grid after g turns."
    return over_time("Strategy shares", caption, lines, "share of players", 1, _styles(log))


def payouts(log: RunLog) -> Picture:
    lines = {}
    for name in log.population.names:
        _, players = log.series(name)
        lines[name] = _per(log, f"{name}_payout", players)
    caption = (
        "What a player of each strategy earns in a turn, on average. "
        "A line stops where its strategy dies out."
    )
    return over_time("Payouts", caption, lines, "mean payout", styles=_styles(log))


def cooperation(log: RunLog, sampled: bool = False) -> Picture:
    lines = {"": log.series("cooperation")}
    caption = "The share of moves that cooperate"
    caption += ", in a sample of matches where each machine meets the next." if sampled else "."
    if "tit-for-tat" in log.columns and log.last.number:
        caption += (
            " Even two tit-for-tats can feud, over what one of them did under an earlier strategy."
        )
    return over_time("Cooperation", caption, lines, "cooperation rate", 1)


def against_built_in(log: RunLog) -> Picture:
    lines = {"": log.series("vs_built_in")}
    caption = (
        "Each champion's mean payout against the eight built-in strategies, "
        "which take no part in training."
    )
    return over_time("Against the built-in strategies", caption, lines, "payout per game")


def champion_tables(genome: Genome, earned: Array) -> list[Block]:
    return [_machine_table(genome), _matches_table(earned)]


def _machine_table(genome: Genome) -> Table:
    rows = []
    for state, (move, successors) in enumerate(states(smallest(genome))):
        verb = "defect" if move == D else "cooperate"
        rows.append([state, verb, *successors[:2]])
    caption = "The smallest machine that plays the same. It starts in state 0."
    columns = ["state", "move", "next, if the opponent cooperates", "if it defects"]
    return Table("The last champion", caption, columns, rows)


def _matches_table(earned: Array) -> Table:
    rows = [
        [name, f"{ours:z.2f}", f"{theirs:z.2f}"]
        for name, (ours, theirs) in zip(strategies.BUILT_IN, earned)
    ]
    columns = ["opponent", "the champion earns", "the opponent earns"]
    return Table("Its matches", "Payouts per game.", columns, rows)


def shares_in_words(log: RunLog) -> str:
    grid = log.population
    counts = {name: log.series(name)[1] for name in grid.names}
    alive = {name: count[-1] for name, count in counts.items() if count[-1]}
    ranked = sorted(alive, key=lambda name: -alive[name])
    held = ", ".join(f"{name} {percent(alive[name] / len(grid))}" for name in ranked)
    when = f"After {counted(grid.turn, 'turn')}" if grid.turn else "At the start"
    sentences = [f"{when} the {grid.side} × {grid.side} grid holds: {held}."]
    for name, count in counts.items():
        if count.any() and name not in alive:
            last_seen = np.flatnonzero(count)[-1]
            subject = name[0].upper() + name[1:]
            sentences.append(f"{subject} died out in turn {last_seen + 1:,}.")
    return " ".join(sentences)


def cooperation_in_words(log: RunLog, sampled: bool = False) -> str:
    rates = log.series("cooperation")[1]
    late = log.late("cooperation")
    then = f", and {percent(late)} over the last quarter of the run" if len(rates) > 1 else ""
    moves = "the moves in a sample of matches" if sampled else "all moves"
    return f"Of {moves}, {percent(rates[0])} cooperated at the start{then}."
