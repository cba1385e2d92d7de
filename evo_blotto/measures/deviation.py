"""In a general-sum game: what the champions earn together, and what each gains by deviating."""

import math
from functools import partial
from typing import NamedTuple

import numpy as np

from evo_blotto.core.game import from_stored, stored
from evo_blotto.core.individual import Genome, genomes
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.payoffs import seats_of
from evo_blotto.core.pieces import GENERAL_SUM
from evo_blotto.core.replies import Replies, best_of
from evo_blotto.core.run_log import Row
from evo_blotto.measures.exploitability import LONGEST_REPLY
from evo_blotto.measures.measure import Data, Measure, MeasuredRun, Moment
from evo_blotto.measures.replies import LEAST_AT_THE_END, LEAST_TRIES
from evo_blotto.numerics.arrays import Array
from evo_blotto.ratings.significance import Measurement
from evo_blotto.views.blocks import Block, Finding
from evo_blotto.views.charts import over_time

#: Under luck, a gain rests on at least this many trials, whose spread shows its standard error.
LEAST_TRIALS = 10
#: Its share of the budget that is left. A search takes half of that, and so may its figures.
SHARE = 0.6


class Deviation(NamedTuple):
    """A champion among the other sides' champions, or with one population among its copies."""

    earns: float
    #: What it could add if it alone changed, as the mean over its side's seats. It is a lower
    #: bound, or None where nothing was searched.
    gain: float | None
    #: What it would change to, in the seat that gains most.
    reply: Genome


class Deviations(Measure):
    name = "deviation"
    needs = (GENERAL_SUM,)
    if_left_out = "the earnings and the gain by deviating"

    def columns(self, run: MeasuredRun, moment: Moment) -> list[Row]:
        rows: list[Row] = []
        for side in range(run.sides):
            deviation = _deviation(run, moment, side, past=[])
            rows.append({"earns": deviation.earns})
            if moment.effort:
                rows[-1]["deviation_gain"] = deviation.gain
        return rows

    def conclude(self, run: MeasuredRun) -> list[Data]:
        moment = run.last_moment()
        past = list(range(run.last.number + 1))
        found = [_deviation(run, moment, side, past) for side in range(run.sides)]
        return [each._asdict() | {"reply": stored(run.game, each.reply)} for each in found]

    def findings(self, run: MeasuredRun, side: int) -> Data:
        """Its gain by deviating is what exploitability means in such a game."""
        data = run.concluded(self.name)[side]
        return {
            "exploitability": data["gain"],
            "exact": False,
            "earns": data["earns"],
            "deviation_gain": data["gain"],
            "nash_conv": nash_conv(run),
        }

    def rows(self, run: MeasuredRun, side: int) -> list[Finding]:
        deviation = last_deviation(run, side)
        assert deviation
        value = f"{deviation.earns:z.4g}"
        meaning = f"What the champion earns in a match {_among_whom(run, side)}"
        if run.last.number and "earns" in run.row(side):
            value = f"{run.row(side)['earns']:z.4g} → {value}"
            meaning += ": at the start, and at the end"
        if run.minimises(side):
            meaning += ". Its fitness is minimised, so costs have a minus sign here"
        rows = [Finding("Earnings", value, meaning + ".")]
        if deviation.gain is not None:
            has_several = run.game.seats.count(side) > 1
            meaning = "What the last champion could add if it alone changed"
            meaning += ", as the mean over its seats." if has_several else "."
            reply = run.game.view.show(deviation.reply, side)
            if not deviation.gain:
                meaning += " A search that finds nothing doesn't show that there is nothing."
            elif len(reply) <= LONGEST_REPLY:
                meaning += (
                    f" {'In one of them it' if has_several else 'It'} would change to {reply}."
                )
            gain = f"at least {deviation.gain:.4g}" if deviation.gain else "none found"
            rows.append(Finding("Gain by deviating", gain, meaning))
        total = nash_conv(run)
        if total is not None and side == run.sides - 1:
            meaning = (
                f"The sum of the gains by deviating over all {len(run.game.seats)} seats. "
                "It is 0 in an equilibrium."
            )
            value = f"at least {total:.4g}" if total else "none found"
            rows.append(Finding("NashConv", value, meaning))
        return rows

    def notes(self, run: MeasuredRun, side: int) -> list[str]:
        is_left_out = run.setup["effort"] and run.concluded(self.name)[side]["gain"] is None
        return (
            ["The measures' budget couldn't afford the gain by deviating."] if is_left_out else []
        )

    def blocks(self, run: MeasuredRun, side: int) -> list[Block]:
        deviation = last_deviation(run, side)
        assert deviation
        lines = {"earns": run.ending_in("earns", side, deviation.earns)}
        caption = f"What each champion earns in a match {_among_whom(run, side)}."
        if deviation.gain is not None:
            gains = run.ending_in("deviation_gain", side, deviation.gain)
            lines["gain by deviating (at least)"] = gains
            caption += (
                " The gain is what a search found that it could add by changing alone. "
                "It is 0 in an equilibrium."
            )
        return [over_time("Earnings, and the gain by deviating", caption, lines, "payoff")]


def last_deviation(run: MeasuredRun, side: int) -> Deviation | None:
    concluded = run.concluded(Deviations.name)
    if not concluded:
        return None
    data = concluded[side]
    return Deviation(data["earns"], data["gain"], from_stored(run.game, data["reply"]))


def nash_conv(run: MeasuredRun) -> float | None:
    """Return the sum over the seats of the gains by deviating, which is a lower bound."""
    gains = [run.concluded(Deviations.name)[side]["gain"] for side in run.game.seats]
    return None if None in gains else float(sum(gains))


def _among_whom(run: MeasuredRun, side: int) -> str:
    seats = run.game.seats
    if run.sides == 1:
        copies = "a copy" if len(seats) == 2 else f"{len(seats) - 1} copies"
        return f"against {copies} of itself"
    others = "the other side's champion" if run.sides == 2 else "the other sides' champions"
    if seats.count(side) > 1:
        return f"against {others}, with itself in all of its side's seats"
    return f"against {others}"


def _deviation(run: MeasuredRun, moment: Moment, side: int, past: list[int]) -> Deviation:
    """Search for a better genome in each of that side's seats, since those may be unlike.

    At the end, `past` has the generations whose champions are tried too.
    """
    assert run.game.replies
    replies = run.game.replies.within(SHARE / (run.sides - side))
    own = moment.champions[side]
    seats = seats_of(run.game.seats, side)
    by_side = [np.array([champion]) for champion in moment.champions]
    profile = [by_side[each] for each in run.game.seats]
    seed = moment.generation.number

    trials = replies.least_measured if replies.has_luck else 1
    before = _earned(replies, profile, np.zeros((len(profile), trials), int), seed + 2)[:, seats]
    earns = float(before.mean())
    if not moment.effort or not replies.can_search(2 * LEAST_AT_THE_END if past else LEAST_TRIES):
        return Deviation(earns, None, own)

    known = genomes(moment.generation.populations[side])
    if past:
        known = np.concatenate([known, run.champions_of(side, past)])
    known = replies.affordable(Mixture.of(known.tolist()).genomes, 4)
    trials = max(LEAST_TRIALS, math.ceil(trials / len(seats))) if replies.has_luck else 1
    found = []
    after = []
    for seat in seats:
        score = partial(_in_a_seat, replies, profile, seat, replies.payoffs.repeats)
        candidates = replies.candidates(score, side, own, seed + 4 * seat, moment.effort)
        found.append(best_of(score, np.concatenate([candidates, known]), seed).genome)
        # The winner of a noisy contest looks better than it is, so it is scored on fresh luck.
        copies: Array = np.array(found[-1:] * trials)
        after.append(_in_a_seat(replies, profile, seat, 1, copies, seed + 4 * seat + 3))

    by_trial = [np.mean(after, axis=0), before.mean(axis=1)]
    changed, unchanged = (
        Measurement.mean_of(each) if replies.has_luck else Measurement(each[0]) for each in by_trial
    )
    if not changed.is_ahead_of(unchanged):
        return Deviation(earns, 0.0, own)
    gains = np.mean(after, axis=1) - before.mean(axis=0)
    return Deviation(earns, float(gains.mean()), found[gains.argmax()])


def _in_a_seat(
    replies: Replies, profile: list[Array], seat: int, repeats: int, mine: Array, seed: int
) -> Array:
    """Return what each genome earns in that seat, while the `profile` keeps the others."""
    groups = list(profile)
    groups[seat] = mine
    lineups = np.zeros((len(groups), len(mine) * repeats), int)
    lineups[seat] = np.arange(len(mine)).repeat(repeats)
    return _earned(replies, groups, lineups, seed)[:, seat].reshape(-1, repeats).mean(axis=1)


def _earned(replies: Replies, groups: list[Array], lineups: Array, seed: int) -> Array:
    earned = replies.payoffs.outcomes(groups, lineups, seed)
    return earned.reshape(len(earned), len(groups), -1)[:, :, 0]
