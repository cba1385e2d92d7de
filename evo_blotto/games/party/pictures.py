"""Who targets whom, as a picture and in words."""

from typing import TYPE_CHECKING

import numpy as np

from evo_blotto.engine.arrays import Array
from evo_blotto.engine.exhibits import Picture
from evo_blotto.engine.game import Genome
from evo_blotto.games.party.rules import Rules

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def _chances(rules: Rules, genome: Genome, side: int) -> Array:
    """Each unit's chance of picking each enemy in the first round."""
    weights = np.reshape(genome, rules.shape(side)) * [unit.health > 0 for unit in rules.parties[1 - side]]
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)


def who_targets_whom(rules: Rules, genome: Genome, side: int) -> str:
    habits: dict[str, list[str]] = {}
    for row, (unit, chances) in enumerate(zip(rules.parties[side], _chances(rules, genome, side))):
        first, *rest = np.argsort(-chances, kind="stable").tolist()
        habit = "no clear favourite"
        if chances[first] > 0.5:
            habit = f"enemy {first + 1} ({rules.parties[1 - side][first]}) first"
            if len(rest) > 1 and chances[rest[0]] > 2 * chances[rest[1:]].sum():
                habit += f", then enemy {rest[0] + 1} ({rules.parties[1 - side][rest[0]]})"
        if unit.health:
            habits.setdefault(habit, []).append(str(row + 1))
    sentences = []
    for habit, units in habits.items():
        who = f"Unit {units[0]}" if len(units) == 1 else f"Units {', '.join(units[:-1])} and {units[-1]}"
        verbs = ("has", "have") if habit.startswith("no") else ("goes for", "go for")
        sentences.append(f"{who} {verbs[len(units) > 1]} {habit}.")
    return " ".join(sentences)


def targets(rules: Rules, genome: Genome, side: int) -> Picture:
    chances = _chances(rules, genome, side)
    ours, theirs = ([f"{n} ({unit})" for n, unit in enumerate(rules.parties[s], 1)] for s in (side, 1 - side))

    def draw(figure: "Figure") -> None:
        axes = figure.add_subplot(xlabel="enemy unit (attack:health)", ylabel="own unit")
        image = axes.imshow(chances, "Blues", vmin=0, vmax=1, aspect="auto")
        axes.set_xticks(range(len(theirs)), theirs, rotation=90 * (len(theirs) > 6))
        axes.set_yticks(range(len(ours)), ours)
        axes.grid(False)
        for (row, column), weight in np.ndenumerate(np.reshape(genome, chances.shape) if chances.size <= 150 else []):
            colour = "white" if chances[row, column] > 0.6 else "black"
            axes.text(column, row, f"{weight:.3g}", ha="center", va="center", color=colour)
        figure.colorbar(image, label="chance in the first round")

    caption = "The last champion's weights. " + who_targets_whom(rules, genome, side)
    return Picture("Who targets whom", caption, draw, (7, max(3.4, 1.5 + 0.22 * len(ours))))
