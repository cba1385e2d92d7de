"""What only some reports have: general-sum measures, further objectives, a user's statistics."""

import itertools

from evo_blotto.runs.run import Run
from evo_blotto.views.blocks import Block, Picture
from evo_blotto.views.charts import Lines, over_time


def earnings_and_deviation(run: Run, side: int) -> Picture:
    lines = {"earns": run.up_to_the_end("earns", side)}
    whom = "a copy of itself" if run.sides == 1 else "the other side's champion"
    caption = f"What each champion earns in a match against {whom}."
    if "deviation_gain" in run.columns:
        lines["gain by deviating (at least)"] = run.up_to_the_end("deviation_gain", side)
        caption += (
            " The gain is what a search found that it could add by changing alone. "
            "It is 0 in an equilibrium."
        )
    return over_time("Earnings, and the gain by deviating", caption, lines, "payoff")


def further_objectives(run: Run, side: int) -> list[Block]:
    blocks: list[Block] = []
    for number in itertools.count(2):
        generations, best = run.series(f"best_{number}", side)
        if not len(best):
            break
        lines = {"best": (generations, best), "mean": run.series(f"mean_{number}", side)}
        caption = "The best value that any member has, and the mean."
        blocks.append(over_time(f"Objective {number}", caption, lines, "fitness"))
    return blocks


def statistics(run: Run, side: int) -> list[Block]:
    """A plot for each chapter of the user's statistics."""
    chapters: dict[str, Lines] = {}
    for column, (chapter, name) in run.setup.get("stats", {}).items():
        lines = chapters.setdefault(chapter, {})
        try:
            generations, values = run.series(column, side)
        except ValueError:  # Lists of unequal length make no line.
            continue
        if values.ndim == 1:
            lines[name] = (generations, values)
        elif values.ndim == 2 and values.shape[1] <= 8:
            for place, line in enumerate(values.T, 1):
                lines[f"{name} {place}"] = (generations, line)
    caption = "As the script's own statistics give them."
    return [
        over_time(f"Statistics: {chapter}" if chapter else "Statistics", caption, lines, chapter)
        for chapter, lines in chapters.items()
        if lines
    ]
