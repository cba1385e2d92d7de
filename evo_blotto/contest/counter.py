"""These functions find the best reply to a field or to past rounds, and test how it holds up."""

import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.contest.field import Field, as_numbers, pooled
from evo_blotto.contest.ranking import Candidate, Entrant, check_field
from evo_blotto.contest.search import Search, distinct_replies
from evo_blotto.games.blotto.kernel import wars
from evo_blotto.games.blotto.kernel.forces import rescaled, whole_numbers
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.games.blotto.searches import Countering
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError, exactly

FOLDS = 5
#: The most of the time limit for the search, and for cross-validation. The proof gets the rest.
SEARCH_SHARE = 0.45
ESTIMATE_SHARE = 0.35
#: Only so many of the latest rounds are backtested.
MOST_BACKTESTS = 5
MOST_STEPS = 10**9


class Estimate(NamedTuple):
    """It has a reply's mean results against held-out entries, with their standard errors."""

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
    search = _search_in_steps(rules, field, plan)
    entrant = Entrant(rules, field, **plan.pick("rank_by", "points"))
    deadline = time.monotonic() + plan.time_limit
    seconds = plan.time_limit or Countering().time_limit
    found = search.replies(plan.seed, seconds=SEARCH_SHARE * seconds)
    estimate = _cross_validated(search, plan.seed, ESTIMATE_SHARE * seconds)
    proved = False
    with suppress(KeyboardInterrupt):
        found[0], proved = search.prove(found[0], deadline)
    results = [entrant.entered(reply) for reply in _finalists(search, found, plan)]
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
        reply = rescaled(replies[:1], whole.scale)
        testing = whole.troops[folds == fold]
        payoffs = wars.payoffs(rules, reply, testing, whole.scale)[0]
        # A payoff of -1 earns the points for a loss, and a margin lies in between.
        points.append(np.interp(payoffs, [-1, 0, 1], [loss, tie, win]))
        scores.append(wars.scores(rules, reply, testing, whole.scale)[0] * float(rules.score_unit))
    return Estimate(*_mean_and_error(points), *_mean_and_error(scores))


def _mean_and_error(parts: list[Array]) -> tuple[float, float]:
    values = np.concatenate(parts)
    return float(values.mean()), float(values.std(ddof=1) / len(values) ** 0.5)


class Backtest(NamedTuple):
    """It is the result in one round of the entry that was fitted to all rounds before it."""

    #: From 1.
    round: int
    result: Candidate
    #: The round's entries, with this one.
    entries: int

    @property
    def top_share(self) -> float:
        return self.result.place / self.entries


class NextRound(NamedTuple):
    allocation: list[float]
    #: Other good entries, each unlike those before it.
    alternatives: list[list[float]]
    backtests: list[Backtest]


def next_round(rules: Rules, rounds: Sequence[Field], **settings: Any) -> NextRound:
    """Return the best reply to all rounds pooled, and how such a reply did in each later round.

    Args:
        rules: The contest's rules.
        rounds: Its fields in order, oldest first.
        **settings: As for `counter`.
    """
    plan = Countering.of(settings)
    if not rounds:
        raise InputError("next_round needs at least one earlier round")
    pooled(rounds)  # Refuses rounds of different games.
    for field in rounds:
        check_field(rules, field)
    backtested = range(max(1, len(rounds) - MOST_BACKTESTS), len(rounds))
    seconds = (plan.time_limit or Countering().time_limit) / (len(backtested) + 1)

    backtests = []
    for seen in backtested:
        entry, *_ = _replies(rules, rounds[:seen], plan, seconds)
        result = Entrant(rules, rounds[seen], **plan.pick("rank_by", "points")).entered(entry)
        backtests.append(Backtest(seen + 1, result, len(rounds[seen].entries) + 1))
    best, *others = map(as_numbers, _replies(rules, rounds, plan, seconds))
    return NextRound(best, others, backtests)


def _replies(
    rules: Rules, rounds: Sequence[Field], plan: Countering, seconds: float
) -> list[list[Fraction]]:
    """Return good replies to those rounds pooled, best first."""
    search = _search_in_steps(rules, pooled(rounds), plan)
    return _finalists(search, search.replies(plan.seed, seconds=seconds), plan)


def _search_in_steps(rules: Rules, field: Field, plan: Countering) -> Search:
    """Return a search in a game that has one soldier for each step, such as each tenth."""
    step = exactly(plan.step)
    if step == 1:
        return Search(rules, plan, *field.scaled)
    soldiers = rules.soldiers / step
    if soldiers.denominator != 1:
        raise InputError(f"steps of {plan.step} don't add up to {rules.soldiers:,} soldiers")
    if soldiers > MOST_STEPS:
        raise InputError(f"the soldiers may make up at most {MOST_STEPS:,} steps")
    caps = [cap // step for cap in rules.most_troops] if rules.caps else None
    scoring = rules.own.varied(step, uses_floats=False) if rules.own else rules.scoring
    try:
        in_steps = replace(rules, soldiers=int(soldiers), caps=caps, scoring=scoring)
    except InputError as error:
        raise InputError(f"counted in steps of {plan.step}, {error}") from None
    rows = [[troops / step for troops in entry.troops] for entry in field.entries]
    return Search(in_steps, plan, *whole_numbers(rows))


def _finalists(search: Search, found: Array, plan: Countering) -> list[list[Fraction]]:
    """Return the best reply and its alternatives, counted in soldiers."""
    replies = search.best_first(distinct_replies(found, 1 + plan.alternatives), exactly=True)
    return [[steps * exactly(plan.step) for steps in reply] for reply in replies.tolist()]
