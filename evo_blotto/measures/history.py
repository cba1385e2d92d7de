"""Champion against champion: whether the champions go in circles, or forget what they could do."""

import math

import numpy as np

from evo_blotto.core import budget
from evo_blotto.core.game import measuring_of, zero_sum_of
from evo_blotto.core.pieces import MEASURING
from evo_blotto.measures.cycles import History, Holder, heat_map, history
from evo_blotto.measures.measure import Data, Measure, MeasuredRun
from evo_blotto.numerics.arrays import Array
from evo_blotto.views.blocks import Block, Finding
from evo_blotto.wording import listing, percent

#: The table's share of the budget that is left. The tests of its wins may take twice that again.
SHARE = 0.15
#: Cycling and forgetting count once they concern this share of the earlier champions.
MUCH = 0.1
#: Where luck plays a part, a win in the table is put to the test of this many more matches.
RETRIED = 60


class ChampionAgainstChampion(Measure):
    name = "history"
    needs = (MEASURING,)
    if_left_out = "the search for cycles"

    def conclude(self, run: MeasuredRun) -> list[Data]:
        replies = measuring_of(run.game).within(SHARE)
        with budget.at_most(3 * SHARE * budget.left()):
            return self._found(run, history(replies, run))

    def _found(self, run: MeasuredRun, table: History) -> list[Data]:
        cycle = table.cycle()
        wins = [(winner, [cycle[place - 1]]) for place, winner in enumerate(cycle)]
        if not all(_holds(run, *win, 1) for win in wins):
            cycle = []
        found: list[Data] = []
        for side in range(run.sides):
            forgotten = table.forgotten(side).tolist()
            victors = [Holder(run.game.rival(side), generation) for generation in forgotten]
            if victors and not _holds(run, Holder(side, run.last.number), victors, -1):
                forgotten = []
            found.append(
                {
                    "sampled": len(table.generations),
                    "setbacks": table.setbacks(side),
                    "cycle": list(map(list, cycle)),
                    "forgotten": forgotten,
                }
            )
        distinct, places = np.unique(table.payoffs, return_inverse=True)
        rounded = np.vectorize(zero_sum_of(run.game).rounded)(distinct, 6)[places]
        found[0]["_table"] = [table.generations.tolist(), rounded.tolist(), table.noise]
        return found

    def findings(self, run: MeasuredRun, side: int) -> Data:
        if run.has_mixture or run.trained_on:  # Their champions aren't meant to beat earlier ones.
            return {}
        data = run.concluded(self.name)[side]
        return {
            "cycles": bool(data["cycle"]) and data["setbacks"] >= MUCH,
            "forgetting": len(data["forgotten"]) >= MUCH * data["sampled"],
        }

    def rows(self, run: MeasuredRun, side: int) -> list[Finding]:
        return self.details(run, side)[1:] if self.findings(run, side).get("cycles") else []

    def details(self, run: MeasuredRun, side: int) -> list[Finding]:
        if not run.last.number or not self.findings(run, side):
            return []
        data = run.concluded(self.name)[side]
        clearly = "clearly " if zero_sum_of(run.game).noise else ""
        if run.sides == 1:
            meaning = f"The share of earlier champions that {clearly}beat the last one"
        else:
            meaning = (
                f"The share of the other side's earlier champions that do {clearly}better "
                "against the last one than in their own day"
            )
        if data["sampled"] <= run.last.number:
            meaning += f", in an even sample of {data['sampled']:,} generations"
        generations = sorted({generation for _, generation in data["cycle"]})
        ring = listing(generations) if generations else "none found"
        return [
            Finding("Setbacks", percent(data["setbacks"]), meaning + "."),
            Finding("Cycle", ring, "Generations whose champions beat each other in a ring."),
        ]

    def notes(self, run: MeasuredRun, side: int) -> list[str]:
        found = self.findings(run, side)
        if found.get("cycles"):
            usual = "Against cycling, evolve a mixture with nash-memory or fictitious-play."
            return [run.game.view.advice() or usual]
        if found.get("forgetting"):
            return [
                "The last champion loses to early opponents that were once beaten. "
                "Against such forgetting, try the algorithm hall-of-fame."
            ]
        return []

    def shared_blocks(self, run: MeasuredRun) -> list[Block]:
        cycle = [Holder(*holder) for holder in run.concluded(self.name)[0]["cycle"]]
        return [heat_map(run, history_of(run), cycle)]


def history_of(run: MeasuredRun) -> History:
    generations, payoffs, noise = run.concluded(ChampionAgainstChampion.name)[0]["_table"]
    return History(np.array(generations), np.array(payoffs), run.sides, noise)


def _holds(run: MeasuredRun, holder: Holder, opponents: list[Holder], sign: int) -> bool:
    """Tell whether its mean payoff against those clearly has that sign in fresh matches."""
    zero_sum = zero_sum_of(run.game)
    if not zero_sum.noise:
        return True
    repeats = math.ceil(max(6, RETRIED / zero_sum.matches_per_payoff) / len(opponents))
    mine = run.champions_of(holder.side, [holder.generation])
    theirs = run.champions_of(opponents[0].side, [each.generation for each in opponents] * repeats)
    payoffs: Array = sign * zero_sum.table(holder.side, mine, [theirs], 1)[0]
    return bool(payoffs.mean() > 2.5 * payoffs.std(ddof=1) / math.sqrt(len(payoffs)))
