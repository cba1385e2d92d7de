"""These functions tell how allocations fare against enemies. All count in 1/scale of a soldier."""

from typing import NamedTuple

import numpy as np

from evo_blotto import parallel
from evo_blotto.games.blotto.kernel import fighting, forces, own, wars
from evo_blotto.games.blotto.kernel.rule import KernelRule, kernel_rule, score_rule
from evo_blotto.games.blotto.own_score import OwnScore
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.games.blotto.searches import Ranking
from evo_blotto.numerics.arrays import Array, blocks

#: Totals of a user's scores are compared to this many digits, which rounding errors don't reach.
DIGITS = 12


class Records(NamedTuple):
    """It has figures for each allocation. Built-in rules count in whole units, for exact ties."""

    wins: Array
    ties: Array
    losses: Array
    #: 1 for each war plus its payoff, in the kernel rule's unit.
    points: Array
    #: The sum of its own scores, in `rules.score_unit`.
    scores: Array

    def objective(self, ranking: Ranking) -> Array:
        """Return what a contest ranks by."""
        return self.scores if ranking.by_mean else self.earned(ranking)

    def earned(self, ranking: Ranking) -> Array:
        """Return the contest's points, in whole units. `as_points` reads them."""
        if not ranking.points:
            return self.points
        win, tie, loss = ranking.whole_points
        return win * self.wins + tie * self.ties + loss * self.losses


def against(
    rules: Rules, armies: Array, enemies: Array, scale: int, with_scores: bool = True
) -> Records:
    rule = kernel_rule(rules)
    if rules.own:
        wins, losses, scores = _own_tallies(rules.own, armies, enemies, scale)
        net = wins - losses
    else:
        wins, losses, net = _tallies(rules, rule, armies, enemies)
        scores = total_scores(rules, armies, enemies, scale) if with_scores else np.zeros(0)
    ties = len(enemies) - wins - losses
    return Records(wins, ties, losses, net + rule.unit * len(enemies), scores)


def among_themselves(rules: Rules, armies: Array, scale: int) -> Records:
    """Play a round robin, in which nobody meets themselves."""
    if rules.own:
        wins, losses, scores = _own_tallies(rules.own, armies, None, scale)
        ties = len(armies) - 1 - wins - losses
        return Records(wins, ties, losses, 2 * wins + ties, scores)
    with_itself = against(rules, armies, armies, scale)
    return with_itself._replace(
        ties=with_itself.ties - 1,
        points=with_itself.points - kernel_rule(rules).unit,
        scores=with_itself.scores - wars.paired_scores(rules, armies, armies, scale),
    )


def objective(rules: Rules, ranking: Ranking, armies: Array, enemies: Array, scale: int) -> Array:
    """Return `Records.objective`, without the work for the other figures."""
    if ranking.by_mean:
        return total_scores(rules, armies, enemies, scale)
    return against(rules, armies, enemies, scale, with_scores=False).earned(ranking)


def total_scores(rules: Rules, armies: Array, enemies: Array, scale: int) -> Array:
    if rules.own:
        cuts = wars.chunks(armies, enemies)
        parts = [own.summed(wars.scores(rules, armies[rows], enemies, scale)) for rows in cuts]
        return np.concatenate(parts)
    if not rules.scoring_rule.is_additive:
        _, _, totals = _tallies(rules, score_rule(rules), armies, enemies)
        return totals
    won, tied = battles_won_and_tied(rules, armies, enemies)
    return (2 * won + tied if rules.ties else won) @ rules.worth


def battles_won_and_tied(rules: Rules, armies: Array, enemies: Array) -> tuple[Array, Array]:
    """Count by army and battle the enemies that have a smaller force there, and an equal one."""
    armies, enemies = forces.packed_forces(rules, armies, enemies)
    battles = list(zip(armies.T, np.sort(enemies, axis=0).T))
    below = np.column_stack([np.searchsorted(theirs, ours) for ours, theirs in battles])
    up_to = np.column_stack([np.searchsorted(theirs, ours, "right") for ours, theirs in battles])
    return below, up_to - below


def _tallies(rules: Rules, rule: KernelRule, armies: Array, enemies: Array) -> Array:
    """Return three rows: each army's outcomes above 0, those below 0, and the sum of all."""
    armies, enemies = forces.packed_forces(rules, armies, enemies)

    def fight(rows: slice) -> Array:
        return fighting.tallies(rule, armies[rows], fighting.front(rule, enemies))

    if len(armies) <= 4096:
        return fight(slice(None)).T
    parts = list(parallel.on_this_machine(fight, blocks(len(armies), 4096)))
    return np.concatenate(parts).T


def scores_against_others(rules: Rules, armies: Array, rows: slice) -> Array:
    """Return the total scores of those rows against all armies but themselves."""
    if not rules.own:
        totals = total_scores(rules, armies[rows], armies, 1)
        return totals - wars.paired_scores(rules, armies[rows], armies[rows])
    table = own.scores(rules.own, armies[rows], armies, 1)
    # Taking it off the total would lose a user's small scores beside a large one.
    np.fill_diagonal(table[:, rows], 0)
    return own.summed(table)


def _own_tallies(
    score: OwnScore, armies: Array, enemies: Array | None, scale: int
) -> tuple[Array, Array, Array]:
    """Return each army's wins, losses and total score. Without enemies, play a round robin."""
    wins = []
    losses = []
    totals = []
    others = armies if enemies is None else enemies
    cuts = wars.chunks(armies, others)
    for rows in cuts:
        ours = own.scores(score, armies[rows], others, scale)
        has_both_sides = enemies is None and len(cuts) == 1
        theirs = ours if has_both_sides else own.scores(score, others, armies[rows], scale)
        outcomes = own.compared(ours, theirs.T)
        wins.append((outcomes > 0).sum(axis=1))
        losses.append((outcomes < 0).sum(axis=1))
        if enemies is None:
            np.fill_diagonal(ours[:, rows], 0)
        totals.append(own.summed(ours))
    return np.concatenate(wins), np.concatenate(losses), np.concatenate(totals)


def snap_ties(totals: Array) -> Array:
    """Return the totals, with those that differ only by rounding errors made equal."""
    if totals.dtype.kind != "f":
        return totals
    order = np.argsort(totals)
    rising = totals[order]
    starts_a_level = np.append(True, own.compared(rising[1:], rising[:-1]) > 0)
    levels = np.array([float(f"{total:.{DIGITS}g}") for total in rising[starts_a_level]])
    level = np.empty_like(totals)
    level[order] = levels[starts_a_level.cumsum() - 1]
    return level


def as_points(rules: Rules, ranking: Ranking, units: Array) -> Array:
    unit = ranking.denominator if ranking.points else kernel_rule(rules).unit
    return units if unit == 1 else units / unit


def as_mean(rules: Rules, total: float, opponents: int) -> float:
    """Turn a total in `rules.score_unit` into a mean in the weights as they were typed."""
    unit = rules.score_unit
    mean = total * unit.numerator / (unit.denominator * max(1, opponents))
    return float(f"{mean:.{DIGITS}g}") if rules.own else mean
