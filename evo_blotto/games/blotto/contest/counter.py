"""The allocation that scores most against a field, and how much of that score would last."""

import time
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.core.individual import Population, assign, genomes
from evo_blotto.core.memory import count_played, note_trained_on
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.seeds import seeded
from evo_blotto.core.toolbox import Toolbox, rules_of
from evo_blotto.games.blotto.contest.field import Field, whole_numbers
from evo_blotto.games.blotto.contest.proof import prove
from evo_blotto.games.blotto.contest.ranking import POINTS, as_points, round_robin, tally
from evo_blotto.games.blotto.kernel import fighting, wars
from evo_blotto.games.blotto.operators import random_allocation
from evo_blotto.games.blotto.replies import knapsack
from evo_blotto.games.blotto.replies.annealing import MOST_CELLS, anneal, force_map
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.games.blotto.searches import Countering
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError

FOLDS = 5
#: A larger field is searched on a sample first.
SAMPLE = 3000
#: The most of the time limit for the search, and for cross-validation. The proof gets the rest.
SEARCH_SHARE = 0.45
ESTIMATE_SHARE = 0.35
#: The battles that are fought to time a search.
TRIAL_WORK = 10**7


class Result(NamedTuple):
    """How an allocation would have done as one more entry."""

    allocation: list[int]
    wins: int
    ties: int
    losses: int
    points: float
    place: int


class Estimate(NamedTuple):
    """Points a war against entries that the reply was not fitted to, and its standard error."""

    points_per_war: float
    error: float


class Counter(NamedTuple):
    best: Result
    #: Whether no allocation of whole soldiers scores more.
    proved: bool
    #: Other good replies, each unlike those before it.
    alternatives: list[Result]
    #: None for a field of one.
    estimate: Estimate | None


def counter(rules: Rules, field: Field, **settings: Any) -> Counter:
    """Search for the best reply, then try to prove it. Keywords are `Countering`'s settings."""
    plan = Countering.of(settings)
    standings = round_robin(rules, field)[:, POINTS]
    deadline = time.monotonic() + plan.time_limit
    seconds = plan.time_limit or Countering().time_limit
    troops, scale = field.scaled
    found = search(rules, troops, scale, plan.seed, seconds=SEARCH_SHARE * seconds)
    estimate = _cross_validated(rules, field, plan.seed, ESTIMATE_SHARE * seconds)
    enemies, scale, exact = _coarse(rules, troops, scale)
    proved = _separable(rules)
    provable = exact and rules.victory_rule.is_monotone and enemies.size <= 5 * MOST_CELLS
    if not proved and provable:
        with suppress(KeyboardInterrupt):
            found[0], proved = prove(rules, enemies, scale, found[0], deadline)
    replies = _unlike(found, 1 + plan.alternatives)
    results = [entered(rules, field, reply, standings) for reply in replies]
    return Counter(results[0], proved, results[1:], estimate)


def search(
    rules: Rules, troops: Array, scale: int, seed: int, restarts: int = 96, seconds: float = 10
) -> Array:
    """Good replies to entries counted in 1/scale of a soldier, best first."""
    enemies, coarse_scale, _ = _coarse(rules, troops, scale)
    with seeded("counter", seed):
        starts = np.array(
            [random_allocation(rules.soldiers, rules.battles) for _ in range(restarts)]
        )
        sample = np.random.permutation(enemies)[:SAMPLE]

    def walk(starts: Array, against: Array, steps: int, heat: float, seconds: float) -> Array:
        def ends(starts: Array, steps: int) -> Array:
            shares = np.ones(len(against))
            return anneal(rules, starts, against, shares, steps, heat, seed, coarse_scale)

        # One short walk tells how many steps there is time for.
        ends(starts[:1], 0)  # This may compile the kernel, which is not to be timed.
        began = time.perf_counter()
        trial = min(steps, 50 + TRIAL_WORK // against.size)
        ends(starts[:1], trial)
        seconds_a_step = (time.perf_counter() - began) / trial * len(starts)
        steps = min(steps, int(seconds / seconds_a_step) + 10)
        return _best_first(rules, ends(starts, steps), troops, scale)

    # Long, hot walks find the best. Short, cold ones stop at other peaks: the alternatives.
    hot = walk(starts, sample, 1500 * rules.battles, 0.03, 0.7 * seconds)
    cold = walk(starts, sample, 150 * rules.battles, 0.003, 0.1 * seconds)
    found = np.concatenate([hot, cold])
    if len(sample) < len(enemies):
        polished = walk(_unlike(found, 6), enemies, 300 * rules.battles, 0.005, 0.2 * seconds)
        found = np.concatenate([polished, found])
    if _separable(rules):
        found = np.vstack([_exact_reply(rules, enemies), found])
    return _best_first(rules, found, troops, scale)


def _exact_reply(rules: Rules, enemies: Array) -> Array:
    """The best reply where the rules are `_separable`, to enemies counted in half soldiers."""
    field = Mixture(enemies, np.ones(len(enemies)) / len(enemies))
    won, lost = knapsack.gains(rules, 2 * rules.soldiers, field)
    gain = won - lost
    for_whole_soldiers = np.ascontiguousarray(gain[:, ::2])
    return knapsack.best_split(for_whole_soldiers)


def entered(
    rules: Rules, field: Field, allocation: Array, standings: Array | None = None
) -> Result:
    """`standings` are the field's own round-robin points, where they are at hand."""
    troops, scale = field.scaled
    if standings is None:
        standings = round_robin(rules, field)[:, POINTS]
    theirs = tally(rules, troops, _scaled(allocation[None], scale))
    losses, ties, wins, conceded = theirs.sum(axis=0).tolist()  # Their wins are its losses.
    units = 2 * fighting.scoring(rules).unit * len(troops) - conceded
    ahead = standings + theirs[:, POINTS] > units
    place = 1 + int(ahead.sum())
    return Result(allocation.tolist(), wins, ties, losses, as_points(rules, units), place)


def against_field(toolbox: Toolbox, *populations: Population, entries: Sequence[str]) -> None:
    """An evaluator: each individual's points against a fixed field, given as `Field.typed()`."""
    rules = rules_of(toolbox, Rules)
    troops, scale = _parsed(tuple(entries))
    if len(populations) > 1 or troops.shape[1] != rules.battles:
        raise InputError(f"this field takes one population, and {troops.shape[1]} battles")
    armies = _scaled(genomes(populations[0]), scale)
    units = tally(rules, armies, troops)[:, POINTS]
    unit = fighting.scoring(rules).unit
    assign(populations[0], units if unit == 1 else units / unit)
    count_played(toolbox.memory, len(units) * len(troops))
    note_trained_on(toolbox.memory, "the field")


@lru_cache(maxsize=1)
def _parsed(entries: tuple[str, ...]) -> tuple[Array, int]:
    return whole_numbers([[Fraction(troops) for troops in entry.split()] for entry in entries])


def _scaled(allocations: Array, scale: int) -> Array:
    return allocations.astype(np.int64 if scale <= 10**9 else object) * scale


def _separable(rules: Rules) -> bool:
    return knapsack.applies(rules, rules.soldiers)


def _coarse(rules: Rules, troops: Array, scale: int) -> tuple[Array, int, bool]:
    """The entries in units that fit the search's integers, their scale, and if wars stay exact."""
    if not rules.rf:  # Against whole soldiers, any fraction is as good as a half.
        has_fraction = troops % scale > 0
        halves = 2 * (troops // scale) + has_fraction
        return halves.astype(np.int64), 2, True
    if scale <= 10**9 and force_map(rules, scale)[1]:
        return troops, scale, True
    thousandths = troops.astype(object) * 1000 // scale
    return thousandths.astype(np.int64), 1000, False


def _best_first(rules: Rules, replies: Array, troops: Array, scale: int) -> Array:
    points = tally(rules, _scaled(replies, scale), troops)[:, POINTS]
    return replies[np.argsort(-points, kind="stable")]


def _unlike(replies: Array, count: int) -> Array:
    """The first replies that differ from each other in where over a tenth of the soldiers go."""
    chosen: list[Array] = []
    while len(replies) and len(chosen) < count:
        chosen.append(replies[0])
        # A soldier that moves counts twice: where it leaves, and where it arrives.
        distances = np.abs(replies - replies[0]).sum(axis=1)
        replies = replies[distances > replies[0].sum() / 5]
    return np.array(chosen)


def _cross_validated(rules: Rules, field: Field, seed: int, seconds: float) -> Estimate | None:
    """Fit a reply to all folds but one, and score it on that one."""
    troops, scale = field.scaled
    n = len(troops)
    if n < 2:
        return None
    folds = np.random.default_rng(seed).permutation(n) % FOLDS
    held_out = []
    for fold in range(min(FOLDS, n)):
        training = troops[folds != fold]
        testing = troops[folds == fold]
        replies = search(rules, training, scale, seed, restarts=32, seconds=seconds / FOLDS)
        payoffs = wars.payoffs(rules, _scaled(replies[:1], scale), testing)[0]
        held_out.append(1 + payoffs)
    points = np.concatenate(held_out)
    return Estimate(float(points.mean()), float(points.std(ddof=1) / n**0.5))
