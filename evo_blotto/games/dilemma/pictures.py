"""This is how a run on a grid appears in reports, with the trends that bred machines show too."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from evo_blotto.core.individual import Genome
from evo_blotto.core.run_log import RunLog
from evo_blotto.core.view import View
from evo_blotto.games.dilemma import strategies
from evo_blotto.games.dilemma.grid.population import Grid
from evo_blotto.games.dilemma.grid.timeline import Change
from evo_blotto.games.dilemma.rules import Rules
from evo_blotto.numerics.arrays import Array
from evo_blotto.views.blocks import Block, Film, Finding, Key, Picture, Table
from evo_blotto.views.charts import over_time
from evo_blotto.wording import counted, listing, percent

# The first three are light, dark and middling, so they stay apart without their hues. The others
# were searched for, to keep the closest pair far apart, also for readers who confuse red and green.
KEYS = [
    Key("cooperator", "#86D780", "C", ()),
    Key("defector", "#8C1515", "D", (6, 2)),
    Key("tit-for-tat", "#3C82DC", "T", (1, 1.5)),
    Key("win-stay-lose-shift", "#CC8800", "W", (3, 1)),
    Key("tit-for-two-tats", "#FFBBFF", "2", (10, 2)),
    Key("grudger", "#000000", "G", (6, 2, 1, 2)),
    Key("joss", "#FF2288", "J", (1, 3)),
    Key("suspicious-tit-for-tat", "#1100EE", "S", (3, 1, 1, 1, 1, 1)),
    Key("zd-extort-2", "#006644", "Z", (5, 4)),
    Key("alternator", "#777777", "A", (3, 3)),
    Key("generous-tit-for-tat", "#00AABB", "+", (8, 1, 3, 1)),
    Key("random", "#CCCCCC", "R", (10, 1, 1, 1)),
]


class GridView(View):
    title = "dilemma"
    match_word = "game"
    matches_word = "games"
    curves = (("cooperation", "Cooperation"), ("mean", "Mean payout"))
    rules: Rules

    def __init__(self, rules: Rules, changes: list[Change]) -> None:
        super().__init__(rules)
        self.changes = changes

    def describe(self) -> str:
        names = ", ".join(self.rules.names)
        about = f"{self.rules.title} on a torus, among {names}. {self.rules}"
        if any("set" in change for change in self.changes):
            about += " These are the rules at the start."
        return about

    def show(self, genome: Genome, side: int) -> str:
        names = dict(zip(self.rules.genomes, self.rules.names))
        return names.get(tuple(genome)) or strategies.show(genome, self.rules.noise)

    def explain(self, genome: Genome, side: int) -> str:
        return "That is the strategy of the best-paid player, which need not be the commonest."

    def _changes_in(self, log: RunLog) -> list[Change]:
        return [change for change in self.changes if change["turn"] <= log.last.number]

    def verdict(self, log: RunLog, side: int) -> list[str]:
        sentences = [shares_in_words(log)]
        if self._changes_in(log):
            sentences.append(changes_in_words(self._changes_in(log)))
        return sentences

    def findings(self, log: RunLog, side: int) -> list[Finding]:
        return [
            trend(log, "cooperation", "Cooperation", "The share of all moves that cooperate."),
            trend(log, "mean", "Mean payout", "What a player earns in all its games of a turn."),
        ]

    def opening(self, log: RunLog) -> list[Block]:
        blocks: list[Block] = [film(log)]
        if self._changes_in(log):
            blocks.append(changes_table(self._changes_in(log)))
        return [*blocks, shares(log), cooperation(log), payouts(log)]


def keys(names: Sequence[str]) -> list[Key]:
    """A built-in strategy always looks the same. Others take an unused look and a small letter."""
    fixed = {key.name: key for key in KEYS}
    # The first three come last, since readers know them as the usual strategies'.
    unused = (key for key in KEYS[3:] + KEYS[:3] if key.name not in names)
    marks = iter("abdefhkmnpqu")
    chosen = []
    for name in names:
        if name in fixed:
            chosen.append(fixed[name])
        else:
            chosen.append(next(unused)._replace(name=name, mark=next(marks)))
    return chosen


def film(log: RunLog) -> Film:
    """Return a run's grid over time."""
    return film_up_to(log.population)


def film_up_to(grid: Grid) -> Film:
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
    """Return a column of the logbook per player, with a gap where there are none."""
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


def changes_in_words(changes: list[Change]) -> str:
    parts = []
    for key, words in (("set", "settings were changed"), ("paint", "squares were painted")):
        turns = sum(key in change for change in changes)
        if turns:
            parts.append(f"{words} in {counted(turns, 'turn')}")
    return f"The run was steered: {listing(parts)}."


def changes_table(changes: list[Change]) -> Table:
    rows = []
    for change in changes:
        settings = change.get("set", {}).items()
        paint = change.get("paint", {}).items()
        set_to = [f"{name.replace('_', ' ')} {value}" for name, value in settings]
        painted = [f"{counted(len(squares), 'square')} {name}" for name, squares in paint]
        rows.append([change["turn"], ", ".join(set_to), ", ".join(painted)])
    caption = "A turn's grid is painted first, and then plays by the new settings."
    return Table("Changes along the way", caption, ["turn", "set", "painted"], rows)


def cooperation(log: RunLog, sampled: bool = False) -> Picture:
    lines = {"": log.series("cooperation")}
    caption = "The share of moves that cooperate"
    caption += ", in a sample of matches where each machine meets the next." if sampled else "."
    if "tit-for-tat" in log.columns and log.last.number:
        caption += (
            " Even two tit-for-tats can feud, over what one of them did under an earlier strategy."
        )
    return over_time("Cooperation", caption, lines, "cooperation rate", 1)


def trend(log: RunLog, column: str, name: str, meaning: str) -> Finding:
    """Return a column of the logbook, from its start to its end."""
    _, values = log.series(column)
    if len(values) == 1:
        return Finding(name, f"{values[0]:z.4g}", f"{meaning} At the start.")
    when = "At the start, and over the last quarter of the run."
    return Finding(name, f"{values[0]:z.4g} → {log.late(column):z.4g}", f"{meaning} {when}")
