"""The entry to send to a contest's next round, and how that way of choosing did in earlier ones."""

from collections.abc import Sequence
from fractions import Fraction
from typing import Any, NamedTuple

from evo_blotto.contest.entrant import Candidate, Entrant
from evo_blotto.contest.field import Field, as_numbers, pooled
from evo_blotto.contest.ranking import check_field
from evo_blotto.contest.search import Search, unlike
from evo_blotto.contest.steps import Steps
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.games.blotto.searches import Countering
from evo_blotto.settings import InputError

#: Only so many of the latest rounds are backtested.
MOST_BACKTESTS = 5


class Backtest(NamedTuple):
    """The entry that was fitted to all rounds before this one, as one more entry in it."""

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
    """The best reply to all rounds pooled, and how such a reply did in each round after the first.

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
    """Good replies to those rounds pooled, best first."""
    steps = Steps(rules, plan.step)
    search = Search(steps.rules, plan, *steps.troops_of(pooled(rounds)))
    found = unlike(search.replies(plan.seed, seconds=seconds), 1 + plan.alternatives)
    return [steps.as_soldiers(reply) for reply in search.best_first(found, exactly=True)]
