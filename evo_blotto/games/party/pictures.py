"""Who targets whom, as a picture and in words."""

from typing import TYPE_CHECKING

import numpy as np

from evo_blotto.core.individual import Genome
from evo_blotto.games.party.rules import Rules, Unit
from evo_blotto.numerics.arrays import Array
from evo_blotto.views.blocks import Picture
from evo_blotto.wording import listing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

NEARLY_ALWAYS = 0.9
SINGULAR = {"go for": "goes for", "favour": "favours", "have": "has"}


def _chances(rules: Rules, genome: Genome, side: int) -> Array:
    """Each unit's chance of picking each enemy in the first round."""
    weights = np.reshape(genome, rules.shape(side)) * [
        unit.health > 0 for unit in rules.parties[1 - side]
    ]
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)


def who_targets_whom(rules: Rules, genome: Genome, side: int) -> str:
    units_by_habit: dict[tuple[str, str], list[int]] = {}
    for number, (unit, chances) in enumerate(
        zip(rules.parties[side], _chances(rules, genome, side)), 1
    ):
        if unit.health:
            units_by_habit.setdefault(_habit(chances, rules.parties[1 - side]), []).append(number)
    sentences = []
    for (verb, rest), units in units_by_habit.items():
        if len(units) == 1:
            sentences.append(f"Unit {units[0]} {SINGULAR[verb]} {rest}.")
        else:
            sentences.append(f"Units {listing(units)} {verb} {rest}.")
    return " ".join(sentences)


def _habit(chances: Array, enemies: tuple[Unit, ...]) -> tuple[str, str]:
    """A verb and the rest of its sentence. Weights are chances, so only very unequal ones make an order."""
    first, *rest = np.argsort(-chances, kind="stable").tolist()
    favourite = f"enemy {first + 1} ({enemies[first]})"
    if chances[first] >= NEARLY_ALWAYS:
        if len(rest) > 1 and chances[rest[0]] >= NEARLY_ALWAYS * chances[rest].sum() > 0:
            return "go for", f"{favourite} first, then enemy {rest[0] + 1} ({enemies[rest[0]]})"
        return "go for", f"{favourite} first"
    if rest and chances[first] >= 2 * chances[rest[0]] > 0:
        return "favour", f"{favourite}, with a chance of {chances[first]:.0%}"
    return "have", "no clear favourite"


def targets(rules: Rules, genome: Genome, side: int) -> Picture:
    chances = _chances(rules, genome, side)
    ours, theirs = (
        [f"{n} ({unit})" for n, unit in enumerate(rules.parties[s], 1)] for s in (side, 1 - side)
    )

    def draw(figure: "Figure") -> None:
        axes = figure.add_subplot(xlabel="enemy unit (attack:health)", ylabel="own unit")
        image = axes.imshow(chances, "Blues", vmin=0, vmax=1, aspect="auto")
        axes.set_xticks(range(len(theirs)), theirs, rotation=90 * (len(theirs) > 6))
        axes.set_yticks(range(len(ours)), ours)
        axes.grid(False)
        for (row, column), weight in np.ndenumerate(
            np.reshape(genome, chances.shape) if chances.size <= 150 else []
        ):
            colour = "white" if chances[row, column] > 0.6 else "black"
            axes.text(column, row, f"{weight:.3g}", ha="center", va="center", color=colour)
        figure.colorbar(image, label="chance in the first round")

    caption = "The last champion's weights. " + who_targets_whom(rules, genome, side)
    return Picture("Who targets whom", caption, draw, (7, max(3.4, 1.5 + 0.22 * len(ours))))
