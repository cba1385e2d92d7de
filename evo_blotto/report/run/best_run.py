"""Which of several runs did best, by the figures that can be compared between runs."""

from typing import NamedTuple

from evo_blotto.measures.exploitability import of_the_result
from evo_blotto.measures.opponents import result_scores
from evo_blotto.measures.replies import NOTHING
from evo_blotto.runs.run import RecordedRun
from evo_blotto.wording import listing


class Figure(NamedTuple):
    #: More is better.
    value: float
    #: A smaller lead may be the luck of the matches.
    luck: float = 0.0


def best_run(runs: dict[str, RecordedRun], side: int) -> str:
    """A run is the best if it leads each other on some figure, and trails it on none."""
    figures = {label: _figures(run, side) for label, run in runs.items()}
    first, *others = figures.values()
    shared = [name for name in first if all(name in each for each in others)]
    if not shared:
        return "These runs share no figure that could rank them."

    in_any = listing(shared, "or")

    def leads(label: str, other: str, name: str) -> bool:
        ours = figures[label][name]
        theirs = figures[other][name]
        return ours.value - theirs.value > ours.luck + theirs.luck + NOTHING

    def beats(label: str, other: str) -> bool:
        is_ahead = any(leads(label, other, name) for name in shared)
        return is_ahead and not any(leads(other, label, name) for name in shared)

    for label in runs:
        if all(beats(label, other) for other in runs if other != label):
            return (
                f"“{label}” did best: each other run is behind it somewhere, "
                f"and none is ahead of it {in_any}."
            )

    leaders = []
    for name in shared:
        for label in runs:
            if all(leads(label, other, name) for other in runs if other != label):
                leaders.append(f"“{label}” leads {name}")
    if not leaders:
        return f"No run clearly did best: none leads all others {in_any}."
    return f"No run clearly did best: {listing(leaders)}, but none leads on everything."


def _figures(run: RecordedRun, side: int) -> dict[str, Figure]:
    """Fitness and lower bounds rank nothing, so they are left out."""
    objective = run.concluded("objective")
    if objective:
        found = objective[side]
        # Where a folder doesn't say, the spread of random individuals stands in.
        luck = found["luck"] if "luck" in found else found["spread"]
        return {"by the script's objective": Figure(found["end"], luck)}
    team = run.concluded("team")
    if team and not run.game.has_luck:
        sign = -1 if run.minimises(side) else 1
        return {"in the team's score": Figure(sign * team[side]["end"])}
    comparing = run.game.comparing
    zero_sum = run.game.zero_sum
    if not comparing or (comparing.has_luck and not zero_sum):
        return {}
    luck = zero_sum.noise if zero_sum else 0.0
    figures = {}
    for name, score in result_scores(run, side).items():
        figures[f"against {name}"] = Figure(score, luck)
    exploit = of_the_result(run, side)
    if exploit and exploit.exact:
        figures["in exploitability"] = Figure(-exploit.amount)
    return figures
