"""These measures tell why selection has stalled: disengagement, or a collapse of diversity."""

import numpy as np

from evo_blotto.core.payoffs import seats_of
from evo_blotto.core.pieces import COMPARING
from evo_blotto.measures.exploitability import of_the_result
from evo_blotto.measures.measure import Data, Measure, MeasuredRun
from evo_blotto.numerics.arrays import Array
from evo_blotto.views.blocks import Block, Finding
from evo_blotto.views.charts import over_time
from evo_blotto.wording import counted

#: A run is disengaged if it is so for this share of its generations, and at least this many.
SHARE = 0.2
LEAST = 5
#: A side is losing if its champion earns less than the other's in nearly all of some matches.
MATCHES = 12
NEARLY_ALL = 0.9
#: Diversity has collapsed if, late in the run, less than this share of the first is left.
LEFT = 0.05


class Disengagement(Measure):
    name = "disengagement"
    needs = (COMPARING,)
    if_left_out = "the test for disengagement"

    def applies(self, run: MeasuredRun) -> bool:
        is_coevolving = run.sides == 2 and not run.has_mixture and not run.trained_on
        return super().applies(run) and is_coevolving and "distinct" in run.columns

    def conclude(self, run: MeasuredRun) -> list[Data]:
        assert run.game.replies
        flat = np.flatnonzero(_is_flat(run, 0) & _is_flat(run, 1))
        losing = None
        exploits = [of_the_result(run, side) for side in (0, 1)]
        is_solved = all(exploit and exploit.is_optimal for exploit in exploits)
        if len(flat) and not is_solved:
            sample = flat[np.linspace(0, len(flat) - 1, MATCHES).astype(int)].tolist()
            champions = [run.champions_of(side, sample) for side in (0, 1)]
            seated = [champions[side] for side in run.game.seats]
            lineups = np.tile(np.arange(MATCHES), (len(seated), 1))
            earned = run.game.replies.within(1).payoffs.paired(seated, lineups, 0)
            first, second = (earned[:, seats_of(run.game.seats, s)].mean(axis=1) for s in (0, 1))
            if np.mean(first < second) >= NEARLY_ALL or np.mean(second < first) >= NEARLY_ALL:
                losing = int(first.mean() > second.mean())
        generations = 0 if losing is None else len(flat)  # Else the sides only tie.
        share = generations / (run.last.number + 1)
        return [{"generations": generations, "share": share, "losing": losing == n} for n in (0, 1)]

    def findings(self, run: MeasuredRun, side: int) -> Data:
        data = run.concluded(self.name)[side]
        return {"disengaged": data["share"] >= SHARE and data["generations"] >= LEAST}

    def rows(self, run: MeasuredRun, side: int) -> list[Finding]:
        if not self.findings(run, side)["disengaged"]:
            return []
        data = run.concluded(self.name)[side]
        outcome = "lost" if data["losing"] else "won"
        meaning = f"For so long all of this side {outcome} alike, which left nothing to select."
        return [Finding("Disengaged", counted(data["generations"], "generation"), meaning)]

    def notes(self, run: MeasuredRun, side: int) -> list[str]:
        if not self.findings(run, side)["disengaged"] or not run.game.zero_sum or side == 0:
            return []
        return ["Against disengagement, try the evaluation reduced-virulence."]


def has_only_drifted(run: MeasuredRun, side: int) -> bool:
    """Tell whether that side has lost every match for most of the run."""
    concluded = run.concluded(Disengagement.name)
    return bool(concluded) and concluded[side]["losing"] and concluded[side]["share"] > 0.5


def _is_flat(run: MeasuredRun, side: int) -> Array:
    """Tell for each generation whether all members have the same fitness.

    Copies of one genome always do. That counts only in a zero-sum game, where less is a loss.
    """
    best, mean, distinct = (run.series(column, side)[1] for column in ("best", "mean", "distinct"))
    is_flat = np.isclose(best, mean, rtol=1e-9, atol=1e-9)
    return is_flat & ((distinct > 1) | run.game.payoffs.is_zero_sum)


class Diversity(Measure):
    name = "diversity"

    def applies(self, run: MeasuredRun) -> bool:
        return "distinct" in run.columns

    def conclude(self, run: MeasuredRun) -> list[Data]:
        found = []
        for side in range(run.sides):
            generations, distinct = run.series("distinct", side)
            late = distinct[generations >= 0.75 * run.last.number].mean()
            found.append({"start": int(distinct[0]), "end": float(late)})
        return found

    def findings(self, run: MeasuredRun, side: int) -> Data:
        data = run.concluded(self.name)[side]
        return {"collapsed": data["end"] - 1 < LEFT * (data["start"] - 1)}

    def notes(self, run: MeasuredRun, side: int) -> list[str]:
        exploit = of_the_result(run, side)
        if not self.findings(run, side)["collapsed"] or (exploit and exploit.is_optimal):
            return []
        return [
            "Diversity has collapsed: nearly all members are copies of one. If that one isn't good "
            "enough, try a higher mutation rate, immigrants, or the breeding crowding."
        ]

    def blocks(self, run: MeasuredRun, side: int) -> list[Block]:
        generations, distinct = run.series("distinct", side)
        lines = {"distinct": (generations, distinct / run.setup["size"])}
        caption = "The share of the population that is distinct."
        distances = run.series("diversity", side)
        if len(distances[0]):
            lines = {"mean distance": distances} | lines
            unit = (
                "the range of random genomes" if not run.game.is_flat else "the most there can be"
            )
            caption = (
                f"The mean distance between two members, where 1 is {unit}, "
                "and the share of the population that is distinct."
            )
        return [over_time("Diversity", caption, lines, "share")]
