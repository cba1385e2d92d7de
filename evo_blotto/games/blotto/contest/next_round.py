"""The entry to send to a contest's next round, and how that way of choosing did in earlier ones."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from evo_blotto.games.blotto.contest.entrant import Candidate, Entrant
from evo_blotto.games.blotto.contest.field import Field, as_numbers, pooled
from evo_blotto.games.blotto.contest.forecast import Forecaster, Model
from evo_blotto.games.blotto.contest.ranking import check_field
from evo_blotto.games.blotto.contest.search import Search, unlike
from evo_blotto.games.blotto.contest.steps import Steps
from evo_blotto.games.blotto.rules import Rules
from evo_blotto.games.blotto.searches import Countering
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError

#: Only so many of the latest rounds are backtested.
MOST_BACKTESTS = 5
#: The share of a fit's time that goes into finding other entrants' replies.
REPLY_SHARE = 0.35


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


def next_round(
    rules: Rules, rounds: Sequence[Field], model: Model | None = None, **settings: Any
) -> NextRound:
    """The best reply to a forecast of the next field. The rounds are in order, oldest first.

    Keywords are `Countering`'s settings.
    """
    plan = Countering.of(settings)
    if not rounds:
        raise InputError("next_round needs at least one earlier round")
    steps = Steps(rules, plan.step)
    whole = pooled(rounds)
    for field in rounds:
        check_field(rules, field)
    troops, scale = steps.troops_of(whole)
    ends = np.cumsum([len(field.entries) for field in rounds])
    past = np.split(troops, ends[:-1])
    # How many rounds each fit may see. The last fit sees all.
    fits = range(max(1, len(rounds) - MOST_BACKTESTS), len(rounds) + 1)
    seconds = (plan.time_limit or Countering().time_limit) / len(fits)

    backtests = []
    entries: list[list[Any]] = []
    for seen in fits:
        latest = Entrant(rules, rounds[seen - 1], rank_by=plan.rank_by)
        if entries:
            count = len(latest.field.entries) + 1
            backtests.append(Backtest(seen, latest.entered(entries[0]), count))
        order = np.argsort(-latest.records.merits(plan.rank_by), kind="stable")
        forecaster = Forecaster(steps.rules, plan.rank_by, scale, model or Model(), plan.seed)
        replies = _fit(forecaster, past[:seen], past[seen - 1][order], seconds)
        entries = [steps.as_soldiers(reply) for reply in unlike(replies, 1 + plan.alternatives)]
    best, *others = map(as_numbers, entries)
    return NextRound(best, others, backtests)


def _fit(forecaster: Forecaster, rounds: list[Array], ranked: Array, seconds: float) -> Array:
    """Good replies to the forecast, best first."""
    field = forecaster.next_field(rounds, ranked, REPLY_SHARE * seconds)
    search = Search(forecaster.rules, forecaster.rank_by, field, forecaster.scale)
    return search.replies(forecaster.seed, 64, (1 - REPLY_SHARE) * seconds)
