"""How different the members of a population are, and whether that has collapsed."""

from evo_blotto.measures.exploitability import of_the_result
from evo_blotto.measures.measure import Data, Measure, MeasuredRun
from evo_blotto.views.blocks import Block
from evo_blotto.views.charts import over_time

#: Diversity has collapsed if, late in the run, less than this share of the first is left.
LEFT = 0.05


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
