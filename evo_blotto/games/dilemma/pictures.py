"""A grid's pictures, tables and sentences."""

from typing import Any

import numpy as np

from evo_blotto.core.run_log import RunLog
from evo_blotto.games.dilemma.grid.looks import keys
from evo_blotto.games.dilemma.grid.population import Grid
from evo_blotto.games.dilemma.grid.timeline import Change
from evo_blotto.numerics.arrays import Array
from evo_blotto.views.blocks import Film, Picture, Table
from evo_blotto.views.charts import over_time
from evo_blotto.wording import counted, listing, percent


def film(log: RunLog) -> Film:
    """A run's grid over time.

    Args:
        log: The run.
    """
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
    deeds = []
    for key, deed in (("set", "settings were changed"), ("paint", "squares were painted")):
        turns = sum(key in change for change in changes)
        if turns:
            deeds.append(f"{deed} in {counted(turns, 'turn')}")
    return f"The run was steered: {listing(deeds)}."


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
