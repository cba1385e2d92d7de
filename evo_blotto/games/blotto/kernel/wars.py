"""Wars between arrays of allocations: redistribute, run the kernel, and scale to payoffs."""

import numpy as np

from evo_blotto.core.mixture import Mixture
from evo_blotto.games.blotto.kernel import fighting
from evo_blotto.games.blotto.kernel.forces import packed_forces
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.numerics.arrays import Array

#: Allocations turned into forces at a time, where there may be millions.
CHUNK = 2**17


def outcomes(rules: Rules, first: Array, second: Array) -> Array:
    """Each of `first` against each of `second`: the payoff times the scoring's unit."""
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
    # The kernel wants the longer list as its front.
    met = len(theirs.genomes)
    if len(mine) < 64 and 16 * len(mine) < met < 2**22 // len(mine):
        return (payoffs(rules, mine, theirs.genomes) * theirs.probabilities).sum(axis=1)
    rule = fighting.scoring(rules)
    parts = []
    for start in range(0, len(mine), CHUNK):
        armies, enemies = packed_forces(rules, theirs.genomes, mine[start : start + CHUNK])
        front = fighting.front(rule, enemies)
        parts.append(fighting.mean_outcomes(rule, armies, theirs.probabilities, front))
    # These are the mixture's outcomes, so ours have the other sign.
    return np.concatenate(parts) / -rule.unit
