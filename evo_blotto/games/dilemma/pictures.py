"""The dilemma's own pictures, tables and sentences."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from evo_blotto.engine.arrays import Array
from evo_blotto.engine.chronicle import Chronicle
from evo_blotto.engine.exhibits import Block, Film, Key, Picture, Table
from evo_blotto.engine.game import Genome
from evo_blotto.games.dilemma import strategies

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Green is light, blue middling and red dark, so they stay apart without their hues. Marks and dashes differ too.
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
SPARE = [("#F5E35A", (8, 1, 3, 1)), ("#F29BC6", (1, 3)), ("#0B6B66", (5, 4)), ("#7A5230", (10, 1, 1, 1))]


def keys(names: Sequence[str]) -> list[Key]:
    """A built-in strategy always looks the same. Others take the looks that are left, and a small letter."""
    fixed = {key.name: key for key in KEYS}
    spare = iter(zip("abcdefghijkm", [*SPARE, *((key.colour, key.dashes) for key in KEYS if key.name not in names)]))

    def own(name: str) -> Key:
        mark, (colour, dashes) = next(spare)
        return Key(name, colour, mark, dashes)

    return [fixed.get(name) or own(name) for name in names]


def film(chronicle: Chronicle) -> Film:
    grid = chronicle.population
    frames = dict(zip(range(0, grid.turn + 1, grid.stride), grid.film)) | {grid.turn: grid.strategies}
    caption = "Each square is a player, and the edges wrap around."
    caption += f" One turn in {grid.stride:,} is shown." if grid.stride > 1 else ""
    squares = np.array(list(frames.values())).reshape(-1, grid.side, grid.side)
    return Film("The grid", caption, squares, list(frames), keys(grid.names))


def _lines(title: str, caption: str, label: str, lines: list[tuple[Array, dict[str, Any]]], share: bool) -> Picture:
    """Each line has a value for every generation, and its style."""

    def draw(figure: "Figure") -> None:
        axes = figure.add_subplot(xlabel="generation", ylabel=label)
        for values, style in lines:
            axes.plot(values, linewidth=2, marker="o" if len(values) < 12 else "", markersize=4, **style)
        axes.locator_params("x", integer=True, min_n_ticks=1)
        axes.set(ylim=(-0.02, 1.02)) if share else axes.update_datalim([(0, 0)])
        if len(lines) > 1 or lines[0][1]:
            figure.legend(loc="outside upper center", ncols=min(3, len(lines)), handlelength=3.5)

    return Picture(title, caption, draw)


def _styles(chronicle: Chronicle) -> dict[str, dict[str, Any]]:
    return {
        key.name: {"label": key.name, "color": key.colour, "linestyle": (0, key.dashes)}
        for key in keys(chronicle.population.names)
    }


def shares(chronicle: Chronicle) -> Picture:
    size = len(chronicle.population)
    lines = [(chronicle.series(name)[1] / size, style) for name, style in _styles(chronicle).items()]
    return _lines("Strategy shares", "Generation g is the grid after g turns.", "share of players", lines, share=True)


def payouts(chronicle: Chronicle) -> Picture:
    lines = []
    for name, style in _styles(chronicle).items():
        players, paid = (chronicle.series(column)[1] for column in (name, f"{name}_payout"))
        lines.append((paid / np.where(players, players, np.nan), style))
    caption = "What a player of each strategy earns in a turn, on average. A line stops where its strategy dies out."
    return _lines("Payouts", caption, "mean payout", lines, share=False)


def cooperation(chronicle: Chronicle) -> Picture:
    lines: list[tuple[Array, dict[str, Any]]] = [(chronicle.series("cooperation")[1], {})]
    return _lines("Cooperation", "The share of moves that cooperate.", "cooperation rate", lines, share=True)


def against_built_in(chronicle: Chronicle) -> Picture:
    lines: list[tuple[Array, dict[str, Any]]] = [(chronicle.series("vs_built_in")[1], {})]
    caption = "Each champion's mean payout against the eight built-in strategies, which take no part in training."
    return _lines("Against the built-in strategies", caption, "payout per game", lines, share=False)


def champion_tables(genome: Genome, earned: Array) -> list[Block]:
    rows = [
        [state, ("cooperate", "defect")[move], *following]
        for state, (move, *following) in enumerate(strategies.states(strategies.smallest(genome)))
    ]
    columns = ["state", "move", "next, if the opponent cooperates", "if it defects"]
    scores = [[name, f"{ours:.2f}", f"{theirs:.2f}"] for name, (ours, theirs) in zip(strategies.BUILT_IN, earned)]
    return [
        Table("The last champion", "The smallest machine that plays the same. It starts in state 0.", columns, rows),
        Table("Its matches", "Payouts per game.", ["opponent", "the champion earns", "the opponent earns"], scores),
    ]


def _percent(share: float) -> str:
    """Rounding never makes a few look like none, or nearly all like all."""
    return "under 1%" if 0 < share < 0.01 else "over 99%" if 0.99 < share < 1 else f"{share:.0%}"


def shares_in_words(chronicle: Chronicle) -> str:
    grid = chronicle.population
    counts = {name: chronicle.series(name)[1] for name in grid.names}
    alive = sorted((name for name in counts if counts[name][-1]), key=lambda name: -counts[name][-1])
    held = ", ".join(f"{name} {_percent(counts[name][-1] / len(grid))}" for name in alive)
    ends = [
        f" {name[0].upper() + name[1:]} died out in turn {np.flatnonzero(count)[-1] + 1:,}."
        for name, count in counts.items()
        if count.any() and not count[-1]
    ]
    when = f"After {grid.turn:,} turn{'s' * (grid.turn > 1)}" if grid.turn else "At the start"
    return f"{when} the {grid.side} × {grid.side} grid holds: {held}." + "".join(ends)


def cooperation_in_words(chronicle: Chronicle) -> str:
    generations, rates = chronicle.series("cooperation")
    late = float(rates[generations >= 0.75 * generations[-1]].mean())
    then = f", and {_percent(late)} over the last quarter of the run" if len(rates) > 1 else ""
    return f"Of all moves, {_percent(rates[0])} cooperated at the start{then}."
