"""Which algorithm a weak run of a user's game might try. Built-in games have fitting defaults."""

from evo_blotto.engine.cma import MOST_CMA_GENES
from evo_blotto.measures.exploitability import of_the_result
from evo_blotto.measures.measure import Data, Measure, MeasuredRun
from evo_blotto.measures.opponents import result_scores

WIDER = (
    "If small steps hardly change the play, "
    "give the mirrored strategy sigma=1 and learning_rate=0.25."
)
MANUAL = "See “Which algorithm?” in the manual."


class Advice(Measure):
    name = "advice"

    def applies(self, run: MeasuredRun) -> bool:
        is_a_users_game = run.game.script is not None or "outline" in run.setup
        return is_a_users_game and (run.can_play or self.name in run.conclusions)

    def conclude(self, run: MeasuredRun) -> list[Data]:
        """Only the script knows whether the genes are real numbers, so their count is stored."""
        count = run.game.limits.genes if run.game.real_genes else 0
        return [{"real_genes": count} for _ in range(run.sides)]

    def notes(self, run: MeasuredRun, side: int) -> list[str]:
        if not _is_weak(run, side):
            return []
        genes = run.concluded(self.name)[side]["real_genes"]
        breeding = run.setup["method"].get("breeding")
        if breeding in ("cma-es", "sep-cma-es"):
            return [f"Try the algorithm mirrored-es, whose spread doesn't shrink. {WIDER} {MANUAL}"]
        if genes and breeding != "mirrored-es":
            cma = "cma-es" if genes <= MOST_CMA_GENES else "sep-cma-es"
            choice = f"The genes are real numbers, so try the algorithm {cma} or mirrored-es."
            return [f"{choice} {WIDER} {MANUAL}"]
        if genes and run.setup["method"].get("sigma", 1) < 1:
            return [f"{WIDER} {MANUAL}"]
        exploit = of_the_result(run, side)
        if run.game.zero_sum and exploit and exploit.amount and not run.trained_on:
            return [f"If any one strategy can be beaten, try the algorithm nash-memory. {MANUAL}"]
        return []


def _is_weak(run: MeasuredRun, side: int) -> bool:
    """Tell whether it made no progress, or loses to a fixed opponent, for no known reason."""
    found = run.merged_findings(side)
    if not run.last.number or run.has_mixture or "progress" not in found:
        return False
    exploit = of_the_result(run, side)
    # Circles and disengagement have advice of their own.
    if found.get("cycles") or found.get("disengaged") or (exploit and exploit.is_optimal):
        return False
    if run.game.general_sum and found.get("exploitability") == 0:  # It may be in equilibrium.
        return False
    # Only within one population is a payoff below 0 sure to be a loss.
    is_even = run.game.zero_sum is not None and run.sides == 1
    loses = is_even and min(result_scores(run, side).values(), default=0) < 0
    return found["progress"] != "improved" or loses
