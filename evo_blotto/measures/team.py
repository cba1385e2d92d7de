"""Where all cooperate: the score of the team, and its members."""

import numpy as np

from evo_blotto.core import budget
from evo_blotto.core.individual import Genome
from evo_blotto.core.pieces import COOPERATION
from evo_blotto.core.replies import check_repeated
from evo_blotto.core.run_log import Row
from evo_blotto.core.seeds import draw_seed, seeded
from evo_blotto.engine.lineups import best_team
from evo_blotto.measures.measure import Data, Measure, MeasuredRun, Moment
from evo_blotto.measures.trend import change_of, early_and_late, is_beyond_luck
from evo_blotto.numerics.arrays import Array
from evo_blotto.ratings.significance import Measurement
from evo_blotto.views.blocks import Block, Finding, Table
from evo_blotto.views.charts import over_time

#: The matches behind a score where luck plays a part: along the way, and at the end.
TRIES = 30
LAST_TRIES = 400
#: Where none is known of, the result plays this often all the same, to see that there is none.
REPLAYS = 10
#: The last score takes at most this share of the budget that is left, and others in proportion.
SHARE = 0.3


class TeamScore(Measure):
    """Scores have the sign that `play` gives them, so an error that is minimised falls."""

    name = "team"
    needs = (COOPERATION,)
    if_left_out = "the team's score"

    def applies(self, run: MeasuredRun) -> bool:
        return super().applies(run) and (run.can_play or self.name in run.conclusions)

    def columns(self, run: MeasuredRun, moment: Moment) -> list[Row]:
        best = best_team(run.game, moment.generation.memory)
        team = [moment.champions[side] for side in run.game.seats]
        score = best.score if best else _played(run, team, TRIES, moment.generation.number).mean()
        return [{"team_score": _as_played(run, score)} for _ in range(run.sides)]

    def conclude(self, run: MeasuredRun) -> list[Data]:
        best = best_team(run.game, run.last.memory)
        end = _played(run, run.team_genomes(), LAST_TRIES, "end")
        if not run.game.has_luck:
            check_repeated(end, best.score if best else end[0])
        if "team_score" in run.row(0) and (best or not run.last.number):
            start = Measurement(_sign(run) * run.row(0)["team_score"])
        else:
            start = _mean(_played(run, _champions(run, 0), LAST_TRIES, "start"))
        early, late = (
            np.array([_played(run, _champions(run, each), TRIES, each).mean() for each in part])
            for part in early_and_late(run.last.number)
        )
        gain = _mean(end).minus(start)
        is_clear = _mean(end).is_ahead_of(start) or start.is_ahead_of(_mean(end))
        found = {
            "start": _as_played(run, start.value),
            "end": _as_played(run, _mean(end).value),
            "standard_error": _mean(end).standard_error,
            "change": change_of(gain.value, is_clear and is_beyond_luck(early, late)),
            "is_the_best": best is not None,
        }
        return [found for _ in range(run.sides)]

    def findings(self, run: MeasuredRun, side: int) -> Data:
        data = run.concluded(self.name)[side]
        if run.concluded("objective"):  # The user's own yardstick goes first.
            return {"team_score": data["end"]}
        return {"team_score": data["end"], "progress": data["change"]}

    def rows(self, run: MeasuredRun, side: int) -> list[Finding]:
        if side:
            return []
        data = run.concluded(self.name)[side]
        value = f"{data['end']:z.4g}"
        meaning = f"What play gives for {_which_team(data)}"
        if run.last.number:
            value = f"{data['start']:z.4g} → {value}"
            meaning += ": at the start, and at the end"
        meaning += f". {_which_is_better(run)}"
        if run.game.has_luck:
            meaning += " Luck plays a part, so it is a mean over fresh matches."
        return [Finding("Team score", value, meaning)]

    def shared_blocks(self, run: MeasuredRun) -> list[Block]:
        data = run.concluded(self.name)[0]
        line = run.ending_in("team_score", 0, data["end"])
        caption = f"What play gives for {_which_team(data)}. {_which_is_better(run)}"
        rows = [
            [str(seat + 1), run.game.view.show(genome, side)]
            for seat, (side, genome) in enumerate(zip(run.game.seats, run.team_genomes()))
        ]
        title = "The best team" if data["is_the_best"] else "The team of the last champions"
        return [
            over_time("The team's score", caption, {"team": line}, "score"),
            Table(title, f"It scores {data['end']:z.6g}.", ["seat", "member"], rows),
        ]


def _which_team(data: Data) -> str:
    return "the best team so far" if data["is_the_best"] else "the team of a generation's champions"


def _which_is_better(run: MeasuredRun) -> str:
    return "Less is better." if run.minimises(0) else "More is better."


def _sign(run: MeasuredRun) -> int:
    return -1 if run.game.weights(0)[0] < 0 else 1


def _as_played(run: MeasuredRun, score: float) -> float:
    return _sign(run) * float(score) + 0.0  # Adding 0 turns -0 into 0.


def _mean(scores: Array) -> Measurement:
    return Measurement.mean_of(scores) if np.ptp(scores) else Measurement(float(scores[0]))


def _champions(run: MeasuredRun, generation: int) -> list[Genome]:
    return [run.champions_of(side, [generation])[0].tolist() for side in run.game.seats]


def _played(run: MeasuredRun, team: list[Genome], tries: int, purpose: int | str) -> Array:
    """Return the team's scores in fresh matches, whose luck follows the run's seed."""
    if not run.game.has_luck:
        tries = REPLAYS if purpose == "end" else 1
    else:
        tries = int(max(2, min(tries, SHARE * budget.left() * tries / LAST_TRIES)))
    with seeded("team", run.setup["seed"], purpose):
        seed = draw_seed()
    groups = [np.array([member]) for member in team]
    return run.game.outcomes(groups, np.zeros((len(team), tries), int), seed)[:, 0]
