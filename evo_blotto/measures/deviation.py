"""In a general-sum game: what the results earn together, and what each gains by deviating."""

import math
from functools import partial
from itertools import product
from typing import NamedTuple

import numpy as np

from evo_blotto.core.game import from_stored, stored
from evo_blotto.core.individual import Genome, genomes
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.payoffs import seats_of
from evo_blotto.core.pieces import GENERAL_SUM
from evo_blotto.core.replies import Replies, best_of
from evo_blotto.core.run_log import Row
from evo_blotto.engine.nash_memory import NASH_MEMORY
from evo_blotto.engine.registry import mixture_result
from evo_blotto.measures.exploitability import LONGEST_REPLY
from evo_blotto.measures.measure import Data, Measure, MeasuredRun, Moment
from evo_blotto.measures.replies import LEAST_AT_THE_END, LEAST_TRIES
from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.matrix_game import TOLERANCE
from evo_blotto.ratings.significance import Measurement
from evo_blotto.views.blocks import Block, Finding
from evo_blotto.views.charts import over_time

#: Under luck, a gain rests on at least this many trials, whose spread shows its standard error.
LEAST_TRIALS = 10
#: Its share of the budget that is left. A search takes half of that, and so may its figures.
SHARE = 0.6


class Deviation(NamedTuple):
    """A champion among the other sides' champions, or with one population among its copies.

    Where the run's result is a mixture for each side, those take the champions' places.
    """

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

    def applies(self, run: MeasuredRun) -> bool:
        """Nothing else can judge a mixture, so it is measured even in a game without replies."""
        is_nash_memory = run.setup["method"].get("evaluation") == NASH_MEMORY.name
        return super().applies(run) or (is_nash_memory and not run.game.zero_sum)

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
        is_the_yardstick = run.has_mixture and not run.concluded("objective")
        return ({"progress": _progress(run)} if is_the_yardstick else {}) | {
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
        meaning = f"What the {_result_word(run)} earns in a match {_among_whom(run, side)}"
        if run.last.number and "earns" in run.row(side):
            value = f"{run.row(side)['earns']:z.4g} → {value}"
            meaning += ": at the start, and at the end"
        if run.minimises(side):
            meaning += ". Its fitness is minimised, so costs have a minus sign here"
        rows = [Finding("Earnings", value, meaning + ".")]
        if deviation.gain is not None:
            has_several = run.game.seats.count(side) > 1
            meaning = f"What the last {_result_word(run)} could add if it alone changed"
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
        caption = f"What each {_result_word(run)} earns in a match {_among_whom(run, side)}."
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


def _progress(run: MeasuredRun) -> str:
    """The last search is the strongest, so a NashConv that has halved has truly fallen."""
    last = nash_conv(run)
    gains = [run.series("deviation_gain", side)[1] for side in run.game.seats]
    if last is None or not run.last.number or not all(map(len, gains)):
        return "unclear"
    return "improved" if last < sum(each[0] for each in gains) / 2 else "unclear"


def _result_word(run: MeasuredRun) -> str:
    return "mixture" if run.has_mixture else "champion"


def _among_whom(run: MeasuredRun, side: int) -> str:
    seats = run.game.seats
    if run.sides == 1:
        copies = "a copy" if len(seats) == 2 else f"{len(seats) - 1} copies"
        return f"against {copies} of itself"
    word = _result_word(run)
    others = f"the other side's {word}" if run.sides == 2 else f"the other sides' {word}s"
    if seats.count(side) > 1:
        return f"against {others}, with itself in all of its side's seats"
    return f"against {others}"


def _deviation(run: MeasuredRun, moment: Moment, side: int, past: list[int]) -> Deviation:
    """Search for a better genome in each of that side's seats, since those may be unlike.

    At the end, `past` has the generations whose champions are tried too.
    """
    by_side = [_result_of(run, moment, each) for each in range(run.sides)]
    profile = [by_side[each] for each in run.game.seats]
    own = by_side[side].genomes[0].tolist()
    seats = seats_of(run.game.seats, side)
    seed = moment.generation.number
    # Each try of a search meets all of the rival's mixture.
    support = max(len(each.genomes) for each in profile)
    replies = (run.game.replies or Replies(run.game)).within(SHARE / (run.sides - side) / support)

    trials = 1
    if replies.has_luck:
        trials = max(min(LEAST_TRIALS, replies.least_measured), replies.least_measured // support)
    lineups, chances = _every_lineup(profile)
    groups = [mixture.genomes for mixture in profile]
    earned = _earned(replies, groups, np.tile(lineups, trials), seed + 2)[:, seats]
    before = chances @ earned.reshape(trials, len(chances), len(seats))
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
    solvers_error = TOLERANCE * np.abs(earned).max() if support > 1 else 0
    if not changed.is_ahead_of(unchanged) or changed.value - earns <= solvers_error:
        return Deviation(earns, 0.0, own)
    gains = np.mean(after, axis=1) - before.mean(axis=0)
    return Deviation(earns, float(gains.mean()), found[gains.argmax()])


def _result_of(run: MeasuredRun, moment: Moment, side: int) -> Mixture:
    result = mixture_result(run.game, moment.generation.memory, side)
    return result.mixture if result else Mixture.of([moment.champions[side]])


def _in_a_seat(
    replies: Replies, profile: list[Mixture], seat: int, repeats: int, mine: Array, seed: int
) -> Array:
    """Return what each genome earns in that seat, while the `profile` keeps the others."""
    others = list(profile)
    others[seat] = Mixture(mine, np.ones(1))
    once, chances = _every_lineup(others)
    lineups = np.tile(once, len(mine) * repeats)
    lineups[seat] = np.arange(len(mine)).repeat(repeats * len(chances))
    earned = _earned(replies, [mixture.genomes for mixture in others], lineups, seed)[:, seat]
    return earned.reshape(len(mine), repeats, len(chances)).mean(axis=1) @ chances


def _every_lineup(profile: list[Mixture]) -> tuple[Array, Array]:
    """Return all the lineups that can be drawn from the mixtures, and the chance of each."""
    rows = [range(len(mixture.probabilities)) for mixture in profile]
    lineups = np.array(list(product(*rows))).T
    by_seat = [mixture.probabilities[drawn] for mixture, drawn in zip(profile, lineups)]
    return lineups, np.prod(by_seat, axis=0)


def _earned(replies: Replies, groups: list[Array], lineups: Array, seed: int) -> Array:
    earned = replies.payoffs.outcomes(groups, lineups, seed)
    return earned.reshape(len(earned), len(groups), -1)[:, :, 0]
