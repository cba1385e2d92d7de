"""Wars between arrays of allocations: the kernel, with redistribution applied and outcomes as payoffs."""

import numpy as np

from evo_blotto.core.mixture import Mixture
from evo_blotto.games.blotto.kernel import fighting
from evo_blotto.games.blotto.kernel.forces import packed_forces
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.numerics.arrays import Array

#: Allocations mustered at a time, where there may be millions.
CHUNK = 2**17


def outcomes(rules: Rules, first: Array, second: Array) -> Array:
    """Each of `first` against each of `second`, as whole numbers: the payoff times the scoring's unit."""
    rule = fighting.scoring(rules)
    armies, enemies = packed_forces(rules, first, second)
    return fighting.outcome_table(rule, armies, fighting.front(rule, enemies))


def payoffs(rules: Rules, first: Array, second: Array) -> Array:
    return outcomes(rules, first, second) / fighting.scoring(rules).unit


def paired(rules: Rules, first: Array, second: Array) -> Array:
    """The payoff of each of `first` against the same row of `second`."""
    rule = fighting.scoring(rules)
    armies, enemies = packed_forces(rules, first, second)
    return fighting.paired_outcomes(rule, armies, fighting.front(rule, enemies, 1)) / rule.unit


def expected(rules: Rules, mine: Array, theirs: Mixture) -> Array:
    """The mean payoff of each of `mine` against a mixture."""
    if (
        len(mine) * 16 < len(theirs.genomes) < 2**22 // len(mine)
    ):  # The kernel wants the longer list as its front.
        return (payoffs(rules, mine, theirs.genomes) * theirs.probabilities).sum(axis=1)
    rule = fighting.scoring(rules)
    parts = []
    for start in range(0, len(mine), CHUNK):
        armies, enemies = packed_forces(rules, theirs.genomes, mine[start : start + CHUNK])
        parts.append(
            fighting.mean_outcomes(
                rule, armies, theirs.probabilities, fighting.front(rule, enemies)
            )
        )
    return np.concatenate(parts) / -rule.unit
