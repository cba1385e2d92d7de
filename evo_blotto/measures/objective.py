"""The user's own yardstick: a function of an individual, of which more is better."""

import math

import numpy as np

from evo_blotto.core.individual import Genome
from evo_blotto.core.run_log import Row
from evo_blotto.core.seeds import seeded
from evo_blotto.measures.measure import Data, Measure, MeasuredRun, Moment
from evo_blotto.measures.trend import change_of, early_and_late, is_beyond_luck
from evo_blotto.numerics.arrays import Array
from evo_blotto.ratings.significance import Measurement
from evo_blotto.settings import InputError
from evo_blotto.views.blocks import Block, Finding
from evo_blotto.views.charts import over_time

#: The random individuals that the test scores.
RANDOM = 40
#: The last champion is scored this often, which shows the luck in a score.
REPEATS = 12
#: The late champions must stand out from those by this many standard deviations.
CLEAR = 2
AGREEING = 0.75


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
            "The script's own objective for generation 0's champion, and its mean for the late "
            f"champions. Random individuals have {data['random']:z.4g}, "
            f"give or take {data['spread']:.2g}."
        )
        return [Finding("Objective", f"{data['start']:z.4g} → {data['end']:z.4g}", meaning)]

    def blocks(self, run: MeasuredRun, side: int) -> list[Block]:
        line = run.ending_in("objective", side, run.concluded(self.name)[side]["last"])
        caption = "What the script's own objective gives for each champion. More is better."
        return [over_time("Objective", caption, {"champion": line}, "objective")]


def _test(run: MeasuredRun, side: int) -> Data:
    """The late champions must differ from the first, and by more than drift would bring."""

    def scores(genomes: list[Genome]) -> Array:
        return np.array([_score(run, genome, side) for genome in genomes])

    first, last = early_and_late(run.last.number)
    early = scores(run.champions_of(side, first).tolist())
    late = scores(run.champions_of(side, last).tolist())
    at_random = scores([run.game.random_genome(side) for _ in range(RANDOM)])
    repeated = scores(run.champions_of(side, last[-1:] * REPEATS).tolist())

    start = float(early[0])
    end = float(late.mean())
    spread = float(at_random.std(ddof=1))
    direction = np.sign(end - start)
    agreeing = np.mean(direction * (late - start) > 0)
    is_beyond_drift = direction * (end - at_random.mean()) > CLEAR * spread
    # A few lucky individuals can make the spread wide, so passing them all counts too.
    is_beyond_drift |= direction * end > max(direction * at_random)
    is_clear = agreeing >= AGREEING and is_beyond_drift and is_beyond_luck(early, late)
    standard_error = float(np.std(repeated - repeated[0], ddof=1)) / math.sqrt(len(late))
    return {
        "change": change_of(end - start, is_clear),
        "start": start,
        "end": end,
        "luck": Measurement(end, standard_error, REPEATS - 1).margin_of_error(),
        "last": float(late[-1]),
        "random": float(at_random.mean()),
        "spread": spread,
    }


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
