"""In a general-sum game: what the champions earn together, and what each gains by deviating."""

import numpy as np

from evo_blotto.core.game import from_stored, stored
from evo_blotto.core.individual import genomes
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.pieces import GENERAL_SUM
from evo_blotto.core.replies import Deviation
from evo_blotto.core.run_log import Row
from evo_blotto.measures.exploitability import LONGEST_REPLY
from evo_blotto.measures.measure import Data, Measure, MeasuredRun, Moment
from evo_blotto.measures.opponents import FOR_THE_END
from evo_blotto.views.blocks import Block, Finding
from evo_blotto.views.charts import over_time


class Deviations(Measure):
    name = "deviation"
    needs = (GENERAL_SUM,)

    def columns(self, run: MeasuredRun, moment: Moment) -> list[Row]:
        rows: list[Row] = []
        for side in range(run.sides):
            deviation = _deviation(run, moment, side, past=[])
            rows.append({"earns": deviation.earns})
            if deviation.gain is not None:
                rows[-1]["deviation_gain"] = deviation.gain
        return rows

    def conclude(self, run: MeasuredRun) -> list[Data]:
        moment = run.last_moment(FOR_THE_END)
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
        meaning = (
            f"What the champion, its generation's fittest, earns in a match {_company(run, side)}"
        )
        if run.last.number:
            value = f"{run.row(side)['earns']:z.4g} → {value}"
            meaning += ": at the start, and at the end"
        if run.minimises(side):
            meaning += ". Its fitness is minimised, so costs have a minus sign here"
        rows = [Finding("Earnings", value, meaning + ".")]
        if deviation.gain is not None:
            meaning = "What the last champion could add if it alone changed."
            reply = run.game.view.show(deviation.reply, side)
            if not deviation.gain:
                meaning += " A search that finds nothing doesn't show that there is nothing."
            elif len(reply) <= LONGEST_REPLY:
                meaning += f" It would change to {reply}."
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

    def blocks(self, run: MeasuredRun, side: int) -> list[Block]:
        deviation = last_deviation(run, side)
        assert deviation
        lines = {"earns": run.ending_in("earns", side, deviation.earns)}
        caption = f"What each champion earns in a match {_company(run, side)}."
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
    """The sum over the seats of what each gains by deviating: a lower bound, like its terms."""
    gains = [run.concluded(Deviations.name)[side]["gain"] for side in run.game.seats]
    return None if None in gains else float(sum(gains))


def _company(run: MeasuredRun, side: int) -> str:
    seats = run.game.seats
    if run.sides == 1:
        copies = "a copy" if len(seats) == 2 else f"{len(seats) - 1} copies"
        return f"against {copies} of itself"
    others = "the other side's champion" if run.sides == 2 else "the other sides' champions"
    if seats.count(side) > 1:
        return f"against {others}, with itself in all of its side's seats"
    return f"against {others}"


def _deviation(run: MeasuredRun, moment: Moment, side: int, past: list[int]) -> Deviation:
    """`past` has the generations whose champions are tried too."""
    assert run.game.general_sum
    known = genomes(moment.generation.populations[side])
    if past:
        known = np.concatenate([known, run.champions_of(side, past)])
    distinct = Mixture.of(known.tolist()).genomes
    general_sum = run.game.general_sum.within(moment.allowance)
    seed = moment.generation.number
    return general_sum.deviation(side, moment.champions, distinct, seed, moment.effort)
