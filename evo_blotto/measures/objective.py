"""The user's own yardstick: a function of an individual, of which more is better."""

import math

import numpy as np

from evo_blotto.core.individual import Genome
from evo_blotto.core.run_log import Row
from evo_blotto.core.seeds import seeded
from evo_blotto.measures.measure import Data, Measure, MeasuredRun, Moment
from evo_blotto.settings import InputError
from evo_blotto.views.blocks import Block, Finding
from evo_blotto.views.charts import over_time

#: The late champions and the random individuals that the test scores.
LATE = 8
RANDOM = 40
#: A change must pass this many standard deviations. By luck alone, one in 20 would.
CLEAR = 2
AGREEING = 0.75
#: A 95% interval reaches this many standard errors to each side, by Student's t for LATE scores.
LUCK = 2.31


class Objective(Measure):
    name = "objective"

    def applies(self, run: MeasuredRun) -> bool:
        return "objective" in run.setup and (bool(run.objective) or self.name in run.conclusions)

    def columns(self, run: MeasuredRun, moment: Moment) -> list[Row]:
        with seeded("objective", moment.generation.number):
            scores = [_score(run, genome, side) for side, genome in enumerate(moment.champions)]
        return [{"objective": score} for score in scores]

    def conclude(self, run: MeasuredRun) -> list[Data]:
        with seeded("objective", run.setup["seed"]):
            return [_test(run, side) for side in range(run.sides)]

    def findings(self, run: MeasuredRun, side: int) -> Data:
        return {"progress": run.concluded(self.name)[side]["change"]}

    def rows(self, run: MeasuredRun, side: int) -> list[Finding]:
        data = run.concluded(self.name)[side]
        meaning = (
            "The script's own objective for generation 0's champion, and its mean for those of the "
            f"last quarter. Random individuals have {data['random']:z.4g}, "
            f"give or take {data['spread']:.2g}."
        )
        return [Finding("Objective", f"{data['start']:z.4g} → {data['end']:z.4g}", meaning)]

    def blocks(self, run: MeasuredRun, side: int) -> list[Block]:
        line = run.ending_in("objective", side, run.concluded(self.name)[side]["last"])
        caption = "What the script's own objective gives for each champion. More is better."
        return [over_time("Objective", caption, {"champion": line}, "objective")]


def _test(run: MeasuredRun, side: int) -> Data:
    """The late champions must differ from the first, and by more than drift would bring."""

    def scores(genomes: list[Genome]) -> list[float]:
        return [_score(run, genome, side) for genome in genomes]

    last = run.last.number
    generations = np.linspace(math.ceil(0.75 * last), last, LATE).round().astype(int).tolist()
    first = scores(run.champions_of(side, [0] * LATE).tolist())  # It may involve luck.
    late = scores(run.champions_of(side, generations).tolist())
    at_random = scores([run.game.random_genome(side) for _ in range(RANDOM)])
    again = scores(run.champions_of(side, generations).tolist())

    start, end = float(np.mean(first)), float(np.mean(late))
    spread = float(np.std(at_random, ddof=1))
    direction = np.sign(end - start)
    agreeing = np.mean(direction * (np.array(late) - start) > 0)
    is_beyond_luck = abs(end - start) > CLEAR * np.std(first) * math.sqrt(2 / LATE)
    is_beyond_drift = direction * (end - np.mean(at_random)) > CLEAR * spread
    # A few lucky individuals can make the spread wide, so passing them all counts too.
    is_beyond_drift |= direction * end > max(direction * np.array([*at_random, start]))
    change = "unclear"
    if last and agreeing >= AGREEING and is_beyond_luck and is_beyond_drift:
        change = "improved" if direction > 0 else "worse"
    reference = {"random": float(np.mean(at_random)), "spread": spread}
    variance_by_luck = np.mean((np.array(late) - again) ** 2) / 2
    luck = LUCK * math.sqrt(variance_by_luck / LATE)
    return {
        "change": change,
        "start": start,
        "end": end,
        "luck": luck,
        "last": late[-1],
    } | reference


def _score(run: MeasuredRun, genome: Genome, side: int) -> float:
    assert run.objective
    try:
        (score,) = np.ravel(run.objective(run.presented(list(genome), side))).astype(float)
        if not math.isfinite(score):
            raise ValueError(f"it gave {score}")
    except Exception as error:
        fault = f"{type(error).__name__}: {error}"
        raise InputError(f"objective must return one finite number. {fault}") from error
    return float(score)
