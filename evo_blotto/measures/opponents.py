"""The champions' payoffs against fixed opponents."""

import math
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np

from evo_blotto.core import budget
from evo_blotto.core.game import Game
from evo_blotto.core.pieces import COMPARING, Result
from evo_blotto.core.replies import Replies
from evo_blotto.core.run_log import Row
from evo_blotto.core.view import View
from evo_blotto.measures.measure import Data, Measure, MeasuredRun, Moment
from evo_blotto.views.blocks import Block, Finding
from evo_blotto.views.charts import MOST_CROWDED, about_smoothing, draw_lines, over_time
from evo_blotto.wording import listing, signed

if TYPE_CHECKING:
    from matplotlib.figure import Figure

#: Its shares of the budget that is left: along the way, and at the end.
SHARE = 0.5
LAST_SHARE = 0.25
#: The verdict says so if the scores rest on fewer matches.
FEW = 100
CHALLENGERS = (
    " In this run a champion is only the mixture's latest challenger, and isn't meant to improve."
)


class FixedOpponents(Measure):
    name = "opponents"
    needs = (COMPARING,)
    if_left_out = "the scores against fixed opponents"

    def columns(self, run: MeasuredRun, moment: Moment) -> list[Row]:
        by_side = [_scores(run.game, moment, side, SHARE / run.sides) for side in range(run.sides)]
        return [{f"vs_{name}": score for name, score in scores.items()} for scores in by_side]

    def conclude(self, run: MeasuredRun) -> list[Data]:
        moment = run.last_moment()
        share = LAST_SHARE / run.sides / (5 if run.has_mixture else 1)
        found = []
        for side in range(run.sides):
            with budget.at_most(budget.left()) as account:
                data: Data = {"champion": _scores(run.game, moment, side, share)}
            if run.simulator and data["champion"] and budget.left() < math.inf:
                data["matches"] = account.spent
            if run.has_mixture:
                data["mixture"] = mixture_scores(run.found(side), side, share)
            found.append(data | {"trained_on": _trained_on(run, side)})
        return found

    def rows(self, run: MeasuredRun, side: int) -> list[Finding]:
        """The verdict has the first opponent, and any that the script names or trains against."""
        names = list(result_scores(run, side))
        built_in = set(run.game.view.opponents) - {*names[:1], run.trained_on}
        return [row for row, name in zip(self.details(run, side), names) if name not in built_in]

    def details(self, run: MeasuredRun, side: int) -> list[Finding]:
        data = run.concluded(self.name)[side]
        subject = "The mixture's" if run.has_mixture else "The champion's"
        rows: list[Finding] = []
        for name, score in result_scores(run, side).items():
            value = payoff_text(run, score)
            meaning = who_is(run.game.view, name)
            shows_the_start = (
                run.last.number and not run.has_mixture and f"vs_{name}" in run.row(side)
            )
            if shows_the_start:
                value = f"{payoff_text(run, run.row(side)[f'vs_{name}'])} → {value}"
            if name in data["trained_on"]:
                meaning += " The run was bred against it."
            if not rows and data.get("matches", FEW) < FEW:
                meaning += f" The budget allowed only {data['matches']} matches at the end."
            if not rows:
                when = ", at the start and at the end" if shows_the_start else ""
                meaning = f"{subject} mean payoff ({run.game.view.about_scale}){when}. {meaning}"
            rows.append(Finding(f"Against {name}", value, meaning))
        return rows

    def blocks(self, run: MeasuredRun, side: int) -> list[Block]:
        data = run.concluded(self.name)[side]
        last = data["champion"]
        lines = {name: run.ending_in(f"vs_{name}", side, last[name]) for name in last}
        if not lines:
            return []

        def draw(figure: "Figure") -> None:
            panels = figure.subplots(len(lines), sharex=True, squeeze=False)
            for axes, (name, line) in zip(panels.flat, lines.items()):
                draw_lines(axes, {name: line}, "payoff")
                axes.set_title(f"against {name}")
                axes.axhline(0, color="grey", linewidth=0.8)
                axes.label_outer()

        scale = run.game.view.about_scale
        caption = f"Each champion's mean payoff against fixed opponents ({scale})."
        if data["trained_on"]:
            caption += f" This run was bred against {listing(data['trained_on'])}."
        elif not run.has_own_evaluation:
            caption += " Training never uses them."
        caption += CHALLENGERS if run.has_mixture else " Progress against them shows as a rise."
        caption += about_smoothing(lines)
        # On given axes all opponents share one plot, where jagged lines would hide each other.
        together = over_time("Against fixed opponents", "", lines, "payoff", most=MOST_CROWDED)
        return [together._replace(caption=caption, draw=draw, size=(8, 0.6 + 1.4 * len(lines)))]


def result_scores(run: MeasuredRun, side: int) -> dict[str, float]:
    """Return the scores of the run's mixture, or else of its last champion."""
    concluded = run.concluded(FixedOpponents.name)
    return concluded[side]["mixture" if run.has_mixture else "champion"] if concluded else {}


def who_is(view: View, opponent: str) -> str:
    what = view.opponents.get(opponent, "is an opponent that the script names")
    return f"“{opponent}” {what}."


def payoff_text(run: MeasuredRun, value: float) -> str:
    is_bounded = run.game.zero_sum and run.game.zero_sum.is_bounded
    return signed(value) if is_bounded else signed(value, ".4g")


def _scores(game: Game, moment: Moment, side: int, share: float) -> dict[str, float]:
    assert game.replies
    replies = game.replies.within(share)
    return dict(_of_a_champion(replies, side, game.rival(side), tuple(moment.champions[side])))


@lru_cache(maxsize=256)  # Champions reign for a while, and come back.
def _of_a_champion(
    replies: Replies, side: int, rival: int, champion: tuple[Any, ...]
) -> dict[str, float]:
    scores = {}
    for name, opponent in replies.fixed_opponents(rival).items():
        scores[name] = replies.measured(side, list(champion), opponent, 0)
        if replies.payoffs.is_zero_sum:
            scores[name] = replies.payoffs.rounded(scores[name], 6)
    return scores


def mixture_scores(result: Result, side: int, share: float) -> dict[str, float]:
    """Return a mixture's expected payoff against each fixed opponent."""
    genomes, probabilities = result.mixture
    assert result.game.replies
    measuring = result.game.replies.within(share / len(genomes))
    scores = {}
    for name, opponent in measuring.fixed_opponents(result.game.rival(side)).items():
        earned = [measuring.measured(side, genome, opponent, 0) for genome in genomes.tolist()]
        scores[name] = float(probabilities @ earned)
    return scores


def _trained_on(run: MeasuredRun, side: int) -> list[str]:
    """Return the fixed opponents that a side was bred against, under all their names."""
    assert run.game.replies
    opponents = run.game.replies.fixed_opponents(run.game.rival(side))
    if run.trained_on not in opponents:
        return []
    met = opponents[run.trained_on].genomes
    return [name for name in opponents if np.array_equal(opponents[name].genomes, met)]
