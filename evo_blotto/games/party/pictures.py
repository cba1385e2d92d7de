"""This is how party combat appears in reports: who targets whom, as a picture and in words."""

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from evo_blotto.core.individual import Genome
from evo_blotto.core.run_log import RunLog
from evo_blotto.core.view import View
from evo_blotto.games.party.rules import Rules, Unit
from evo_blotto.numerics.arrays import Array
from evo_blotto.views.blocks import Block, Picture
from evo_blotto.views.charts import on_one_axes
from evo_blotto.wording import listing

if TYPE_CHECKING:
    from matplotlib.axes import Axes

OPPONENTS = {
    "uniform": "attacks any enemy, each equally likely",
    "weakest": "attacks the enemy with the least starting health",
    "hardest-hitter": "attacks the enemy with the most attack",
    "attack-per-health": "attacks the enemy with the most attack for its starting health",
}
NEARLY_ALWAYS = 0.9
#: A larger matrix has no room for its weights in print.
MOST_NUMBERS = 150
#: The inches that a weight takes, and a label that stands on end.
WEIGHT_WIDTH = 0.3
LABEL_WIDTH = 0.17
SINGULAR = {"go for": "goes for", "favour": "favours", "have": "has"}


class PartyView(View):
    title = "party"
    genome_word = "weights"
    match_word = "battle"
    matches_word = "battles"
    opponents = OPPONENTS
    rules: Rules

    def as_json(self, genome: Genome, side: int) -> list[Any]:
        return np.array(genome, object).reshape(self.rules.shape(side)).tolist()

    def show(self, genome: Genome, side: int) -> str:
        rows = [",".join(map(_short, row)) for row in self.as_json(genome, side)]
        return "[[" + "],[".join(rows) + "]]"

    def explain(self, genome: Genome, side: int) -> str:
        return who_targets_whom(self.rules, genome, side)

    def pictures(self, log: RunLog, side: int) -> list[Block]:
        return [targets(self.rules, log.last_champion(side).strategy, side)]


def _short(weight: float) -> str:
    """Write a weight as in 1e6, and not as in 1e+06."""
    return f"{weight:.3g}".replace("+0", "").replace("+", "")


def _chances(rules: Rules, genome: Genome, side: int) -> Array:
    """Return each unit's chance of picking each enemy in the first round."""
    alive = [unit.health > 0 for unit in rules.parties[1 - side]]
    weights = np.reshape(genome, rules.shape(side)) * alive
    return weights / np.maximum(weights.sum(axis=1, keepdims=True), 1e-300)


def who_targets_whom(rules: Rules, genome: Genome, side: int) -> str:
    by_preference: dict[tuple[str, str], list[int]] = {}
    chances = _chances(rules, genome, side)
    for row, unit in enumerate(rules.parties[side]):
        if unit.health:
            preference = _preference(chances[row], rules.parties[1 - side])
            by_preference.setdefault(preference, []).append(row + 1)
    sentences = []
    for (verb, rest), units in by_preference.items():
        if len(units) == 1:
            sentences.append(f"Unit {units[0]} {SINGULAR[verb]} {rest}.")
        else:
            sentences.append(f"Units {listing(units)} {verb} {rest}.")
    return " ".join(sentences)


def _preference(chances: Array, enemies: tuple[Unit, ...]) -> tuple[str, str]:
    """Return a verb and the rest of its sentence. Only very unequal chances make an order."""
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
    """Return a heat map of whom each unit attacks.

    Args:
        rules: The game's rules.
        genome: The party's weights.
        side: The party's side, 0 or 1.
    """
    chances = _chances(rules, genome, side)
    ours = _labels(rules.parties[side])
    theirs = _labels(rules.parties[1 - side])

    def plot(axes: "Axes") -> None:
        axes.set(xlabel="enemy unit (attack:health)", ylabel="own unit")
        image = axes.imshow(chances, "Blues", vmin=0, vmax=1, aspect="auto")
        # The colour bar will take a part of the width.
        cell_width = 0.8 * axes.bbox.width / axes.figure.dpi / len(theirs)
        step = math.ceil(LABEL_WIDTH / cell_width)
        rotation = 90 if cell_width < 0.08 * max(map(len, theirs)) else 0
        axes.set_xticks(range(0, len(theirs), step), theirs[::step], rotation=rotation)
        axes.set_yticks(range(len(ours)), ours)
        axes.grid(False)
        if chances.size <= MOST_NUMBERS and cell_width >= WEIGHT_WIDTH:
            weights = np.reshape(genome, chances.shape)
            for (row, column), weight in np.ndenumerate(weights):
                colour = "white" if chances[row, column] > 0.6 else "black"
                axes.text(column, row, f"{weight:.3g}", ha="center", va="center", color=colour)
        axes.figure.colorbar(image, ax=axes, label="chance in the first round")

    caption = "The last champion's weights. " + who_targets_whom(rules, genome, side)
    height = max(3.4, 1.5 + 0.22 * len(ours))
    picture = on_one_axes("Who targets whom", caption, plot, (7, height))
    return picture._replace(depends_on_width=True)


def _labels(party: tuple[Unit, ...]) -> list[str]:
    return [f"{number} ({unit})" for number, unit in enumerate(party, 1)]
