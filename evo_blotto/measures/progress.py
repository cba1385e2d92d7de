"""Whether the late champions are better than the first, by a test with a known error rate.

There are two yardsticks: random strategies, and the run's own champions from start to end. Against
each, a t-test over its opponents says whether the late champions earn more than the first. All
yardsticks that can show a change must show the same one, and in one of them the change must be
beyond the luck of who became champion.
"""

from typing import NamedTuple

import numpy as np

from evo_blotto.core import budget
from evo_blotto.core.pieces import COMPARING
from evo_blotto.core.replies import Replies
from evo_blotto.core.seeds import seeded
from evo_blotto.engine.lineups import AGGREGATES
from evo_blotto.measures.disengagement import has_only_drifted
from evo_blotto.measures.exploitability import of_the_result
from evo_blotto.measures.measure import Data, Measure, MeasuredRun
from evo_blotto.measures.opponents import payoff_text
from evo_blotto.measures.trend import (
    LEAST_LATE,
    MOST_LATE,
    change_of,
    early_and_late,
    is_beyond_luck,
)
from evo_blotto.numerics.arrays import Array
from evo_blotto.ratings.significance import Measurement
from evo_blotto.views.blocks import Finding

#: It plans for this share of the budget that is left, and where that is little takes up to more.
SHARE = 0.05
MOST_SHARE = 0.55
#: The chance that one yardstick shows a change by luck alone, up or down.
ERROR_RATE = 0.04
#: Of the late champions, this share must differ from the first in the same direction.
AGREEING = 0.75
#: A change below this share of the range of the payoffs is not worth calling one.
SMALL = 0.015
#: A yardstick is too weak if the first champion already does its best against this share of it.
CEILING = 0.8
#: It wants the first of these numbers of opponents, and can't do with fewer than the second.
WANTED_OPPONENTS = 40
LEAST_OPPONENTS = 8
MOST_OPPONENTS = 200
MOST_PAST = 24
TITLES = {"random": "random strategies", "champions": "of the run's champions"}


class Yardstick(NamedTuple):
    #: "improved", "worse" or "unclear".
    change: str
    #: Whether its opponents are too weak, or too strong, to show a change.
    shows_nothing: bool
    #: The mean payoffs of the first champion, and of the late ones.
    start: float
    end: float
    #: None where the run goes by the worst or the best match.
    p: float | None
    opponents: int
    #: Whether the luck of who became champion could explain the change.
    may_be_luck: bool = False

    @property
    def claim(self) -> str:
        return "unclear" if self.may_be_luck else self.change


class Progress(Measure):
    name = "progress"
    needs = (COMPARING,)
    if_left_out = "the test of progress"

    def applies(self, run: MeasuredRun) -> bool:
        """A general-sum equilibrium may well earn less, so only the gain by deviating judges it."""
        return super().applies(run) and not (run.has_mixture and run.game.general_sum)

    def conclude(self, run: MeasuredRun) -> list[Data]:
        assert run.game.replies
        if not run.last.number:
            return [{} for _ in range(run.sides)]
        replies = run.game.replies.within(SHARE / run.sides)
        # The second yardstick has a quarter of the opponents, or under luck meets them more often.
        each = sum(map(len, _generations(run, replies))) * (2 if replies.has_luck else 1.25)
        affordable = replies.within(MOST_SHARE / run.sides).pairings / each
        count = int(
            min(MOST_OPPONENTS, affordable, max(WANTED_OPPONENTS, 4 * replies.history_size))
        )
        if count < LEAST_OPPONENTS:
            raise budget.Unaffordable
        with seeded("progress", run.setup["seed"]):
            at_random = [
                np.array([run.game.random_genome(side) for _ in range(count)])
                for side in range(run.sides)
            ]
        past = run.sample(min(MOST_PAST, count // 4))
        champions = [run.champions_of(side, past) for side in range(run.sides)]
        repeats = max(1, count // len(past)) if replies.has_luck else 1
        return [
            {
                "random": _yardstick(run, replies, side, at_random, 1)._asdict(),
                "champions": _yardstick(run, replies, side, champions, repeats)._asdict(),
            }
            for side in range(run.sides)
        ]

    def findings(self, run: MeasuredRun, side: int) -> Data:
        if run.concluded("objective"):  # The user's own yardstick goes first.
            return {}
        if has_only_drifted(run, side):
            return {"progress": "unclear"}
        if run.has_mixture and of_the_result(run, side):
            return {"progress": _by_exploitability(run, side)}
        return {"progress": _by_yardsticks(_yardsticks(run, side))}

    def rows(self, run: MeasuredRun, side: int) -> list[Finding]:
        """The row is that of a yardstick which bears the verdict out."""
        rows = self.details(run, side)
        if not rows or run.concluded("objective"):
            return []
        yardsticks = _yardsticks(run, side)
        verdict = _by_yardsticks(yardsticks)
        fitting = [row for row, each in zip(rows, yardsticks) if each.claim == verdict]
        if fitting:
            return [fitting[0]._replace(name="Progress")]
        return [Finding("Progress", "unclear", "Two yardsticks show opposite changes.")]

    def details(self, run: MeasuredRun, side: int) -> list[Finding]:
        if run.has_mixture and of_the_result(run, side):
            return []
        late = "the mixture's" if run.has_mixture else "that of the late champions"
        payoff = "payoff" if _aggregate(run) == "mean" else f"{_aggregate(run)} payoff"
        rows = []
        for name, yardstick in zip(TITLES, _yardsticks(run, side)):
            value = f"{payoff_text(run, yardstick.start)} → {payoff_text(run, yardstick.end)}"
            meaning = (
                f"Against {yardstick.opponents} {TITLES[name]}: the {payoff} of generation 0's "
                f"champion, and {late}. {_in_words(yardstick)}"
            )
            rows.append(Finding(f"Test against {name}", value, meaning))
        return rows


def _yardsticks(run: MeasuredRun, side: int) -> list[Yardstick]:
    data = run.concluded(Progress.name)[side]
    return [Yardstick(**data[name]) for name in TITLES if name in data]


def _by_yardsticks(yardsticks: list[Yardstick]) -> str:
    changes = {each.change for each in yardsticks if not each.shows_nothing}
    is_claimed = any(each.claim != "unclear" for each in yardsticks)
    return changes.pop() if len(changes) == 1 and is_claimed else "unclear"


def _in_words(yardstick: Yardstick) -> str:
    if yardstick.shows_nothing:
        return "They are too weak or too strong to show a change."
    if yardstick.change == "unclear":
        return "That is no clear change."
    if yardstick.may_be_luck:
        return "The luck of who became champion could explain that."
    return f"That is a clear {'gain' if yardstick.change == 'improved' else 'loss'}."


def _generations(run: MeasuredRun, replies: Replies) -> tuple[list[int], list[int]]:
    most_late = min(MOST_LATE, max(LEAST_LATE, replies.history_size // 4))
    return early_and_late(run.last.number, most_late)


def _yardstick(
    run: MeasuredRun, replies: Replies, side: int, profile: list[Array], repeats: int
) -> Yardstick:
    """Where luck plays a part, each opponent is met `repeats` times."""
    first, last = _generations(run, replies)
    groups = [run.champions_of(side, first), run.champions_of(side, last)]
    if run.has_mixture:
        mixture = run.found(side).mixture
        groups[1] = mixture.genomes[mixture.spread(len(last), 0)]
    repeated = [each.repeat(repeats, axis=0) for each in profile]
    seed = 4 * run.setup["seed"] % 2**30 + 2 * side
    tables = [replies.table(side, group, repeated, seed + n) for n, group in enumerate(groups)]
    played = np.concatenate([tables[0][:1], tables[1]])
    small = SMALL * float(np.ptp(played))
    early, late = (table.reshape(len(table), -1, repeats).mean(axis=2) for table in tables)

    aggregate = AGGREGATES[_aggregate(run)]
    early_strengths = aggregate(early, axis=1)
    late_strengths = aggregate(late, axis=1)
    start = float(early_strengths[0])
    end = float(late_strengths.mean())
    gain = end - start
    agreeing = np.mean((late_strengths - start) * gain > 0)
    if _aggregate(run) == "mean":
        p = Measurement.mean_of(late.mean(axis=0) - early[0]).p_value()
        is_clear = p < ERROR_RATE and agreeing >= AGREEING and abs(gain) > small
    else:  # One match decides each figure, so there is no mean for a t-test.
        p = None
        is_clear = agreeing == 1 and abs(gain) > small

    compared = np.concatenate([early[:1], late])
    at_an_end = max((compared == played.max()).mean(), (compared == played.min()).mean())
    shows_nothing = not is_clear and (at_an_end >= CEILING or (late == early[0]).all())
    may_be_luck = not is_beyond_luck(early_strengths, late_strengths)
    change = change_of(gain, bool(is_clear))
    return Yardstick(change, bool(shows_nothing), start, end, p, late.shape[1], may_be_luck)


def _aggregate(run: MeasuredRun) -> str:
    return run.setup["method"].get("aggregate", "mean")


def _by_exploitability(run: MeasuredRun, side: int) -> str:
    """A mixture is meant to be safe, and not to beat the weak.

    The last search is the stronger, so a bound that has fallen hasn't done so for want of trying.
    """
    last = of_the_result(run, side)
    assert last
    generations, amounts = run.series("mixture_exploitability", side)
    if not len(generations) or generations[0] == run.last.number:
        return "unclear"
    fall = amounts[0] - last.amount
    is_clear = abs(fall) > SMALL * run.game.payoffs.scale + 2 * last.margin_of_error
    was_exact = run.series("mixture_exact", side)[1][0]
    return change_of(fall, is_clear and (fall > 0 or was_exact))
