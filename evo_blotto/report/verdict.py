"""The judgements that a verdict rests on. `summary.py` and `findings.py` put them into words."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from evo_blotto.core.game import Game, zero_sum_of
from evo_blotto.measures.exploitability import Exploit
from evo_blotto.measures.history import Holder
from evo_blotto.runs.run import Run
from evo_blotto.wording import listing, signed

#: A smaller change in payoff is not worth calling one.
SMALL = 0.03
#: A run with a cycle goes in circles if its last champion does badly against this share of the
#: earlier ones.
CIRCLING = 0.1
#: A champion with this exploitability is worth advice on how to do better.
EASILY_BEATEN = 0.5


class Progress(NamedTuple):
    """How the champions did against one fixed opponent."""

    opponent: str
    #: "improved", "got worse" or "made no clear progress".
    trend: str
    start: float
    end: float
    #: Which champions `end` is the mean of, in words.
    when: str


def from_the_logbook(run: Run, side: int) -> str:
    """For a run that was opened without its script, so that nothing more can be played."""
    first = run.row(side)
    last = run.last_measured(side)
    changes = []
    for column in last:
        if column.startswith("vs_"):
            what = f"payoff against “{column.removeprefix('vs_')}”"
        elif column == "earns":
            what = "earnings against the champion that it meets"
        else:
            continue
        changes.append(
            f"the champion's {what} went from {first[column]:z.3g} to {last[column]:z.3g}"
        )
    if not changes or not last["generation"]:
        return "Only generation 0 was measured, and measuring more needs the run's script."
    return (
        f"Up to generation {last['generation']:,}, the last that was measured, {listing(changes)}."
    )


def advice(run: Run, side: int) -> str:
    """It comes once, after the last side."""
    if side < run.sides - 1 or run.trained_on:
        return ""
    exploits = [audit.of_result for audit in run.audits]
    is_beaten = any(exploit and exploit.amount >= EASILY_BEATEN for exploit in exploits)
    return run.game.view.advice() if is_beaten else ""


def payoff_text(run: Run, value: float) -> str:
    return signed(value) if zero_sum_of(run.game).is_bounded else signed(value, ".4g")


def first_mixtures_exploit(run: Run, side: int) -> Exploit:
    """Only its amount, and whether that is exact or shared, are generation 0's."""
    first = run.row(side)
    last = run.audits[side].exploits["mixture"]
    return last._replace(amount=first["mixture_exploitability"], exact=bool(first["mixture_exact"]))


def progress_of(run: Run, side: int) -> Progress:
    """Against the first fixed opponent that the run wasn't bred against."""
    last_scores = run.audits[side].scores
    trained_on = run.opponents_trained_on(side)
    unseen = [name for name in last_scores if name not in trained_on]
    name = unseen[0] if unseen else next(iter(last_scores))
    generations, scores = run.series(f"vs_{name}", side)
    is_late = (generations >= 0.75 * run.last.number) & (generations < run.last.number)
    late = [*scores[is_late], last_scores[name]]

    # A change counts when it stands out from how the late champions differ among themselves,
    # and from the luck in two measurements.
    change = np.mean(late) - scores[0]
    small = max(SMALL * zero_sum_of(run.game).scale, 2 * float(np.std(late)))
    small = max(small, 2 * math.sqrt(2) * run.luck_in_scores(side, name))
    trend = "made no clear progress"
    if abs(change) > small:
        trend = "improved" if change > 0 else "got worse"
    when = "over the last quarter of the run" if len(late) > 1 else "at the end"
    return Progress(name, trend, scores[0], float(np.mean(late)), when)


def training_in_words(run: Run, side: int) -> str:
    _, best = run.series("best", side)
    return (
        f"Bred against {run.trained_on}, "
        f"the best fitness went from {best[0]:z.6g} to {best[-1]:z.6g}."
    )


def cycle_in_words(game: Game, cycle: list[Holder]) -> str:
    """As in "generation 5 beats 0, 9 beats 5, and yet 0 beats 9"."""
    if game.sides == 1:
        names = [str(holder.generation) for holder in cycle]
    else:
        names = [f"{holder.generation} ({game.view.side_name(holder.side)})" for holder in cycle]
    wins = [f"{winner} beats {loser}" for loser, winner in pairwise(names)]
    return f"generation {', '.join(wins)}, and yet {names[0]} beats {names[-1]}"


def is_optimal(exploit: Exploit) -> bool:
    return exploit.exact and exploit.amount < 1e-6
