"""The allocation that scores most against a field, and how much of that score would last."""

import time
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.contest.entrant import Candidate, Entrant
from evo_blotto.contest.field import Field
from evo_blotto.contest.search import Search, unlike
from evo_blotto.contest.steps import Steps
from evo_blotto.games.blotto.kernel import wars
from evo_blotto.games.blotto.records import in_parts
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.games.blotto.searches import Countering
from evo_blotto.numerics.arrays import Array

FOLDS = 5
#: The most of the time limit for the search, and for cross-validation. The proof gets the rest.
SEARCH_SHARE = 0.45
ESTIMATE_SHARE = 0.35


class Estimate(NamedTuple):
    """What a reply gets in a war with entries that it was not fitted to, with standard errors."""

    points_per_war: float
    error: float
    mean: float
    mean_error: float


class Counter(NamedTuple):
    best: Candidate
    #: Whether no other way to split all the soldiers, in the steps asked for, does better.
    proved: bool
    #: Other good replies, each unlike those before it.
    alternatives: list[Candidate]
    #: None for a field of one.
    estimate: Estimate | None


def counter(rules: Rules, field: Field, **settings: Any) -> Counter:
    """Search for the best reply to a field, then try to prove that it is the best.

    Args:
        rules: The game's rules.
        field: The entries, from `read_field`.
        **settings: The options of `evo-blotto counter`, such as `rank_by`, `seed` and `time_limit`.
    """
    plan = Countering.of(settings)
    steps = Steps(rules, plan.step)
    entrant = Entrant(rules, field, **plan.pick("rank_by", "points"))
    search = Search(steps.rules, plan, *steps.troops_of(field))
    deadline = time.monotonic() + plan.time_limit
    seconds = plan.time_limit or Countering().time_limit
    found = search.replies(plan.seed, seconds=SEARCH_SHARE * seconds)
    estimate = _cross_validated(search, plan.seed, ESTIMATE_SHARE * seconds)
    proved = False
    with suppress(KeyboardInterrupt):
        found[0], proved = search.settle(found[0], deadline)
    replies = search.best_first(unlike(found, 1 + plan.alternatives), exactly=True)
    results = [entrant.entered(steps.as_soldiers(reply)) for reply in replies]
    return Counter(results[0], proved, results[1:], estimate)


def _cross_validated(whole: Search, seed: int, seconds: float) -> Estimate | None:
    """Fit a reply to all folds but one, and score it on that one."""
    rules = whole.rules
    count = len(whole.troops)
    if count < 2:
        return None
    folds = np.random.default_rng(seed).permutation(count) % FOLDS
    win, tie, loss = map(float, whole.ranking.war_points)
    points = []
    scores = []
    for fold in range(min(FOLDS, count)):
        search = Search(rules, whole.ranking, whole.troops[folds != fold], whole.scale)
        replies = search.replies(seed, restarts=32, seconds=seconds / FOLDS)
        reply = in_parts(replies[:1], whole.scale)
        testing = whole.troops[folds == fold]
        payoffs = wars.payoffs(rules, reply, testing, whole.scale)[0]
        # A payoff of -1 earns the points for a loss, and a margin lies in between.
        points.append(np.interp(payoffs, [-1, 0, 1], [loss, tie, win]))
        scores.append(wars.scores(rules, reply, testing, whole.scale)[0] * float(rules.score_unit))
    return Estimate(*_mean_and_error(points), *_mean_and_error(scores))


def _mean_and_error(parts: list[Array]) -> tuple[float, float]:
    values = np.concatenate(parts)
    return float(values.mean()), float(values.std(ddof=1) / len(values) ** 0.5)
