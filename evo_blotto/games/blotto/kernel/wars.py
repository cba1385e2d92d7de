"""These functions take allocations, redistribute, run the kernel, and scale to payoffs.

Where there is a `scale`, the allocations count in 1/scale of a soldier. Only a user's own scoring
rule can tell the difference.
"""

import math
from functools import partial

import numpy as np

from evo_blotto import parallel
from evo_blotto.core.mixture import Mixture
from evo_blotto.games.blotto.kernel import fighting, own
from evo_blotto.games.blotto.kernel.forces import packed_forces
from evo_blotto.games.blotto.kernel.rule import KernelRule, kernel_rule, score_rule
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.numerics.arrays import Array, Pairs

#: Allocations turned into forces at a time, where there may be millions.
CHUNK = 2**17
#: The most wars in a table that is only a step to some totals.
MOST_IN_TABLE = 2**22
#: So many wars against a mixture are shared among the threads, which changes no result.
WORTH_THREADS = 2**21
#: The wars that vector registers take in one pass.
LANES = 32


def cost(rules: Rules) -> int:
    """Return about how many wars under the built-in rules take as long as one under these."""
    if not rules.own:
        return 1
    return own.COMPILED_COST if rules.own.is_compiled else own.PLAIN_COST


def chunks(first: Array, second: Array) -> list[slice]:
    """Return rows of `first`, so few that a table of their scores against `second` stays small."""
    step = max(1, MOST_IN_TABLE // len(second))
    return [slice(start, start + step) for start in range(0, len(first), step)]


def outcomes(rules: Rules, first: Array, second: Array, scale: int = 1) -> Array:
    """Return the payoff of each of `first` against each of `second`, times the rule's unit."""
    if not rules.own:
        return _table(rules, kernel_rule(rules), first, second)
    parts = []
    for rows in chunks(first, second):
        ours = own.scores(rules.own, first[rows], second, scale)
        theirs = own.scores(rules.own, second, first[rows], scale)
        parts.append(own.compared(ours, theirs.T))
    return np.concatenate(parts)


def scores(rules: Rules, first: Array, second: Array, scale: int = 1) -> Array:
    """Return the score of each of `first` against each of `second`, in `rules.score_unit`."""
    if rules.own:
        return own.scores(rules.own, first, second, scale)
    return _table(rules, score_rule(rules), first, second)


def _table(rules: Rules, rule: KernelRule, first: Array, second: Array) -> Array:
    armies, enemies = packed_forces(rules, first, second)
    return fighting.outcome_table(rule, armies, fighting.front(rule, enemies))


def payoffs(rules: Rules, first: Array, second: Array, scale: int = 1) -> Array:
    return outcomes(rules, first, second, scale) / kernel_rule(rules).unit


def listed(rules: Rules, first: Array, second: Array, pairs: Pairs) -> Array:
    """Return the payoff in each of the pairs."""
    if not rules.own:
        return paired(rules, first[pairs[0]], second[pairs[1]])
    ours = own.paired_scores(rules.own, first, second, pairs, 1)
    theirs = own.paired_scores(rules.own, second, first, pairs[::-1], 1)
    return own.compared(ours, theirs).astype(float)


def paired(rules: Rules, first: Array, second: Array) -> Array:
    """Return the payoff of each of `first` against the same row of `second`."""
    if rules.own:
        rows = np.arange(len(first))
        return listed(rules, first, second, np.array([rows, rows]))
    rule = kernel_rule(rules)
    return _paired(rules, rule, first, second) / rule.unit


def paired_scores(rules: Rules, first: Array, second: Array, scale: int = 1) -> Array:
    """Return the score of each of `first` against its row of `second`, in `rules.score_unit`."""
    if rules.own:
        rows = np.arange(len(first))
        return own.paired_scores(rules.own, first, second, np.array([rows, rows]), scale)
    return _paired(rules, score_rule(rules), first, second)


def _paired(rules: Rules, rule: KernelRule, first: Array, second: Array) -> Array:
    armies, enemies = packed_forces(rules, first, second)
    return fighting.paired_outcomes(rule, armies, fighting.front(rule, enemies, 1))


def running_scores(rules: Rules, first: Array, second: Array) -> list[list[int]]:
    """Return both sides' scores after each battle of one war under a built-in rule."""
    rule = score_rule(rules)
    (both,) = packed_forces(rules, np.array([first, second]))
    enemies = fighting.front(rule, both[::-1], 1)
    so_far = [np.ascontiguousarray(both[:, : battle + 1]) for battle in range(rules.battles)]
    return [fighting.paired_outcomes(rule, armies, enemies).tolist() for armies in so_far]


def expected(rules: Rules, mine: Array, theirs: Mixture) -> Array:
    """Return the mean payoff of each of `mine` against a mixture."""
    # The kernel wants the longer list as its front.
    met = len(theirs.genomes)
    if rules.own or (len(mine) < 64 and 16 * len(mine) < met < MOST_IN_TABLE // len(mine)):
        parts = []
        for rows in chunks(mine, theirs.genomes):
            earned = payoffs(rules, mine[rows], theirs.genomes)
            parts.append((earned * theirs.probabilities).sum(axis=1))
        return np.concatenate(parts)
    step = CHUNK
    if len(mine) * met >= WORTH_THREADS:
        registers = math.ceil(len(mine) / parallel.threads() / LANES)
        step = min(CHUNK, registers * LANES)
    shares = [mine[start : start + step] for start in range(0, len(mine), step)]
    return np.concatenate(list(parallel.on_this_machine(partial(_means, rules, theirs), shares)))


def _means(rules: Rules, theirs: Mixture, mine: Array) -> Array:
    # Filled up with copies, since wars that don't fill a register are fought one at a time.
    filled = mine
    if len(mine) > LANES:
        filled = np.resize(mine, (math.ceil(len(mine) / LANES) * LANES, mine.shape[1]))
    rule = kernel_rule(rules)
    armies, enemies = packed_forces(rules, theirs.genomes, filled)
    front = fighting.front(rule, enemies)
    means = fighting.mean_outcomes(rule, armies, theirs.probabilities, front)
    # These are the mixture's outcomes, so ours have the other sign.
    return means[: len(mine)] / -rule.unit
