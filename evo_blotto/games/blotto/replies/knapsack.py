"""Dynamic programming gives exact replies where a war's worth adds up battle by battle."""

import numpy as np

from evo_blotto.core.mixture import Mixture
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.compiling import compiled

#: The program takes B * S * S / 2 steps.
MOST_STEPS = 10**8


def applies(rules: Rules, soldiers: int, to_one_allocation: bool = False) -> bool:
    """Tell whether the payoff adds up over the battles, or against one allocation its aims do."""
    victory = rules.victory_rule
    adds_up = victory.is_additive or (to_one_allocation and len(victory.aims) > 0)
    return adds_up and can_split(rules, soldiers)


def can_split(rules: Rules, soldiers: int) -> bool:
    """Tell whether each battle depends on its own soldiers alone, and the program is quick."""
    return not rules.rf and rules.battles * soldiers**2 <= 2 * MOST_STEPS


def gains(rules: Rules, soldiers: int, theirs: Mixture) -> tuple[Array, Array]:
    """Return the weight that each number of troops in each battle can expect to win and to lose."""
    # The last place stands for all forces past our budget.
    columns = np.minimum(theirs.genomes.T.astype(int), soldiers + 1)
    met = np.array([np.bincount(column, theirs.probabilities, soldiers + 2) for column in columns])
    up_to = met.cumsum(axis=1)
    worth = np.array(rules.worth)[:, None] / sum(rules.worth)
    won = worth * (up_to - met)
    lost = worth * (1 - up_to)
    return won[:, :-1], lost[:, :-1]


def candidates(rules: Rules, soldiers: int, theirs: Mixture) -> Array:
    """Return a few allocations among which is a best reply, wherever the program `applies`."""
    won, lost = gains(rules, soldiers, theirs)
    aims = [(1, 1)] if rules.victory_rule.is_additive else rules.victory_rule.aims
    return np.array([best_split(capped(rules, a * won - b * lost)) for a, b in aims])


def capped(rules: Rules, gain: Array) -> Array:
    """Return the gains with a loss past each cap that no gain elsewhere can make up for."""
    is_legal = np.arange(gain.shape[1]) <= np.array(rules.most_troops)[:, None]
    return np.where(is_legal, gain, -1000.0)


@compiled
def best_split(gain: Array) -> Array:
    """Return the allocation with the largest sum of gain[battle, troops].

    `best[budget]` is the most that so many soldiers gain in the battles so far. Each new battle
    tries every share of that budget and notes the best in `troops`, which is then read backwards.
    """
    battles = gain.shape[0]
    soldiers = gain.shape[1] - 1
    best = gain[0].copy()
    troops = np.zeros(gain.shape, np.int64)
    for battle in range(1, battles):
        for budget in range(soldiers, -1, -1):
            most = -np.inf
            for here in range(budget + 1):
                if best[budget - here] + gain[battle, here] > most:
                    most = best[budget - here] + gain[battle, here]
                    troops[battle, budget] = here
            best[budget] = most
    allocation = np.empty(battles, np.int64)
    for battle in range(battles - 1, 0, -1):
        allocation[battle] = troops[battle, soldiers]
        soldiers -= allocation[battle]
    allocation[0] = soldiers
    return allocation
