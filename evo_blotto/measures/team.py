"""Where all cooperate: the score of the team, and its members."""

import math

import numpy as np

from evo_blotto.core.individual import Genome
from evo_blotto.core.pieces import COOPERATION
from evo_blotto.core.run_log import Generation, Row
from evo_blotto.engine.lineups import best_team
from evo_blotto.measures.measure import Data, Measure, MeasuredRun, Moment
from evo_blotto.numerics.arrays import Array
from evo_blotto.views.blocks import Block, Finding, Table
from evo_blotto.views.charts import over_time

#: The matches behind a score where luck plays a part: along the way, and at the end.
TRIES = 30
LAST_TRIES = 400
#: A change must pass this many standard errors. By luck alone, one in 80 would.
CLEAR = 2.5


class TeamScore(Measure):
    """Scores have the sign that `play` gives them, so an error that is minimised falls."""

    name = "team"
    needs = (COOPERATION,)

    def applies(self, run: MeasuredRun) -> bool:
        return super().applies(run) and (run.can_play or self.name in run.conclusions)

    def columns(self, run: MeasuredRun, moment: Moment) -> list[Row]:
        scores = _scores(run, moment.generation, moment.champions, TRIES)
        return [{"team_score": _as_played(run, scores)} for _ in range(run.sides)]

    def conclude(self, run: MeasuredRun) -> list[Data]:
        champions = [champion.strategy for champion in run.last_champions]
        end = _scores(run, run.last, champions, LAST_TRIES)
        is_the_best = best_team(run.game, run.last.memory) is not None
        if is_the_best or not run.last.number:
            start = np.array([_sign(run) * run.row(0)["team_score"]])
        else:
            first = [run.champions_of(side, [0])[0].tolist() for side in range(run.sides)]
            start = _played(run, first, LAST_TRIES, seed=0)
        gain = end.mean() - start.mean()
        error = math.sqrt(start.var() / len(start) + end.var() / len(end))
        change = "unclear"
        if run.last.number and abs(gain) > CLEAR * error:
            change = "improved" if gain > 0 else "worse"
        found = {"start": _as_played(run, start), "end": _as_played(run, end), "change": change}
        return [found | {"is_the_best": is_the_best} for _ in range(run.sides)]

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


def _as_played(run: MeasuredRun, scores: Array) -> float:
    return _sign(run) * float(scores.mean()) + 0.0  # Adding 0 turns -0 into 0.


def _scores(run: MeasuredRun, generation: Generation, champions: list[Genome], tries: int) -> Array:
    """That of the best team so far, where one is kept, and else some of the champions' team."""
    best = best_team(run.game, generation.memory)
    if best:
        return np.array([best.score])
    return _played(run, champions, tries, generation.number)


def _played(run: MeasuredRun, champions: list[Genome], tries: int, seed: int) -> Array:
    game = run.game
    groups = [np.array([champions[side]]) for side in game.seats]
    lineups = np.zeros((len(game.seats), tries if game.has_luck else 1), int)
    return game.outcomes(groups, lineups, seed)[:, 0]
