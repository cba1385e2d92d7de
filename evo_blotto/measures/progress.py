"""Whether the late champions are better than the first, by a test with a known error rate.

There are two yardsticks: random strategies, and the run's own champions from start to end. Against
each opponent of a yardstick, the late champions' mean payoff is compared with the first one's.
A t-test over the opponents says whether the difference is more than luck and the choice of
opponents explain. Every yardstick that is able to show a change must show the same one.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from evo_blotto.core.pieces import COMPARING
from evo_blotto.core.replies import Replies
from evo_blotto.core.seeds import seeded
from evo_blotto.engine.lineups import AGGREGATES
from evo_blotto.measures.disengagement import has_only_drifted
from evo_blotto.measures.exploitability import of_the_result
from evo_blotto.measures.measure import Data, Measure, MeasuredRun
from evo_blotto.measures.opponents import payoff_text
from evo_blotto.numerics.arrays import Array
from evo_blotto.views.blocks import Finding

#: What this measure may play, as a share of what evolution has played.
SHARE = 0.25
#: The chance that one yardstick shows a change by luck alone, up or down.
ERROR_RATE = 0.04
#: Of the late champions, this share must differ from the first in the same direction.
AGREEING = 0.75
#: A change below this share of the range of the payoffs is not worth calling one.
SMALL = 0.015
#: A yardstick is too weak if the first champion already does its best against this share of it.
CEILING = 0.8
LEAST_OPPONENTS = 40
MOST_OPPONENTS = 200
MOST_LATE = 8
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


class Progress(Measure):
    name = "progress"
    needs = (COMPARING,)

    def conclude(self, run: MeasuredRun) -> list[Data]:
        assert run.game.comparing
        if not run.last.number:
            return [{} for _ in range(run.sides)]
        comparing = run.game.comparing.within(run.allowance(SHARE) / run.sides)
        count = min(MOST_OPPONENTS, max(LEAST_OPPONENTS, 4 * comparing.history_size))
        with seeded("progress", run.setup["seed"]):
            at_random = [
                np.array([run.game.random_genome(side) for _ in range(count)])
                for side in range(run.sides)
            ]
        past = run.sample(min(MOST_PAST, count // 4))
        champions = [run.champions_of(side, past) for side in range(run.sides)]
        repeats = max(1, count // len(past)) if comparing.has_luck else 1
        return [
            {
                "random": _yardstick(run, comparing, side, at_random, 1)._asdict(),
                "champions": _yardstick(run, comparing, side, champions, repeats)._asdict(),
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
        yardsticks = [Yardstick(**each) for each in run.concluded(self.name)[side].values()]
        changes = {each.change for each in yardsticks if not each.shows_nothing}
        return {"progress": changes.pop() if len(changes) == 1 else "unclear"}

    def rows(self, run: MeasuredRun, side: int) -> list[Finding]:
        if run.has_mixture and of_the_result(run, side):
            return []
        late = "the mixture's" if run.has_mixture else "that of the last quarter's champions"
        rows: list[Finding] = []
        for name, data in run.concluded(self.name)[side].items():
            yardstick = Yardstick(**data)
            value = f"{payoff_text(run, yardstick.start)} → {payoff_text(run, yardstick.end)}"
            whom = f"{yardstick.opponents} {TITLES[name]}"
            payoff = "payoff" if _aggregate(run) == "mean" else f"{_aggregate(run)} payoff"
            if rows:
                meaning = f"The same against {whom}, from start to end."
            else:
                meaning = f"Against {whom}: the {payoff} of generation 0's champion, and {late}."
            meaning += f" {_in_words(yardstick)}"
            rows.append(Finding(f"Test against {name}", value, meaning))
        return rows


def _in_words(yardstick: Yardstick) -> str:
    if yardstick.shows_nothing:
        return "They are too weak or too strong to show a change."
    if yardstick.change == "unclear":
        return "That is no clear change."
    return f"That is a clear {'gain' if yardstick.change == 'improved' else 'loss'}."


def _yardstick(
    run: MeasuredRun, comparing: Replies, side: int, company: list[Array], repeats: int
) -> Yardstick:
    """Where luck plays a part, each opponent is met `repeats` times."""
    late = _late(run, side, min(MOST_LATE, max(3, comparing.history_size // 4)))
    first = run.champions_of(side, [0] * (len(late) // 2 + 1 if comparing.has_luck else 1))
    repeated = [each.repeat(repeats, axis=0) for each in company]
    seed = 2 * run.setup["seed"] % 2**30 + side
    if first.shape[1] == late.shape[1]:
        payoffs = comparing.table(side, np.concatenate([first, late]), repeated, seed)
    else:  # In tanks, a champion is a whole team, and a member of a mixture is one tank.
        tables = [comparing.table(side, group, repeated, seed) for group in (first, late)]
        payoffs = np.concatenate(tables)
    lowest, highest = float(payoffs.min()), float(payoffs.max())
    payoffs = payoffs.reshape(len(payoffs), -1, repeats).mean(axis=2)
    if _aggregate(run) != "mean":
        by_champion = AGGREGATES[_aggregate(run)](payoffs, axis=1)
        small = SMALL * (highest - lowest)
        return _of_extremes(by_champion[: len(first)], by_champion[len(first) :], small, payoffs)
    start = payoffs[: len(first)].mean(axis=0)
    gains = payoffs[len(first) :] - start  # By late champion and opponent.

    by_opponent = gains.mean(axis=0)
    gain = float(by_opponent.mean())
    p = _p_value(by_opponent)
    agreeing = np.mean(gains.mean(axis=1) * gain > 0)
    is_clear = p < ERROR_RATE and agreeing >= AGREEING and abs(gain) > SMALL * (highest - lowest)
    change = "unclear"
    if is_clear:
        change = "improved" if gain > 0 else "worse"

    is_at_an_end = (payoffs == highest).mean() >= CEILING or (payoffs == lowest).mean() >= CEILING
    shows_nothing = not is_clear and (is_at_an_end or not gains.any())
    first_mean = float(start.mean())
    return Yardstick(change, bool(shows_nothing), first_mean, first_mean + gain, p, len(start))


def _aggregate(run: MeasuredRun) -> str:
    return run.setup["method"].get("aggregate", "mean")


def _of_extremes(first: Array, late: Array, small: float, payoffs: Array) -> Yardstick:
    """For a run that goes by the worst match or the best. All late champions must pass the first.

    One match decides each figure, so there is no mean for a t-test. Under luck, `first` has several
    tries of the first champion, and the late ones must pass them all.
    """
    change = "unclear"
    if late.min() > first.max() + small:
        change = "improved"
    elif late.max() < first.min() - small:
        change = "worse"
    start, end = float(first.mean()), float(late.mean())
    return Yardstick(change, not np.ptp(payoffs), start, end, None, payoffs.shape[1])


def _late(run: MeasuredRun, side: int, count: int) -> Array:
    """Champions from the last quarter of the run, or draws from its mixture."""
    if run.has_mixture:
        mixture = run.found(side).mixture
        return mixture.genomes[mixture.spread(count, 0)]
    generations = np.linspace(math.ceil(0.75 * run.last.number), run.last.number, count)
    return run.champions_of(side, generations.round().astype(int).tolist())


def _p_value(differences: Array) -> float:
    """That of a two-sided t-test of whether their mean is 0."""
    mean = differences.mean()
    error = differences.std(ddof=1) / math.sqrt(len(differences))
    if not error:
        return 0.0 if mean else 1.0
    return float(2 * stdtr(len(differences) - 1, -abs(mean) / error))


def _by_exploitability(run: MeasuredRun, side: int) -> str:
    """A mixture is meant to be safe, and not to beat the weak.

    The last search is the stronger, so a bound that has fallen hasn't done so for want of trying.
    """
    last = of_the_result(run, side)
    assert last and run.game.zero_sum
    first = run.row(side)
    margin = SMALL * run.game.zero_sum.scale + 2 * last.margin_of_error
    fall = first["mixture_exploitability"] - last.amount
    if not run.last.number or abs(fall) <= margin:
        return "unclear"
    if fall > 0:
        return "improved"
    return "worse" if first["mixture_exact"] else "unclear"
