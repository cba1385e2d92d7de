"""How party combat appears in reports."""

from typing import Any

import numpy as np

from evo_blotto.core.individual import Genome
from evo_blotto.core.run_log import RunLog
from evo_blotto.core.view import View
from evo_blotto.games.party import pictures
from evo_blotto.games.party.rules import Rules
from evo_blotto.views.blocks import Block

OPPONENTS = {
    "uniform": "attacks any enemy, each equally likely",
    "weakest": "attacks the enemy with the least starting health",
    "hardest-hitter": "attacks the enemy with the most attack",
    "attack-per-health": "attacks the enemy with the most attack for its starting health",
}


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
        return pictures.who_targets_whom(self.rules, genome, side)

    def pictures(self, log: RunLog, side: int) -> list[Block]:
        return [pictures.targets(self.rules, log.last_champion(side).strategy, side)]


def _short(weight: float) -> str:
    """As in 1e6, and not 1e+06."""
    return f"{weight:.3g}".replace("+0", "").replace("+", "")
