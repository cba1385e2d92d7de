"""What only some reports have: further objectives, and a user's statistics."""

import itertools

from evo_blotto.runs.run import RecordedRun
from evo_blotto.views.blocks import Block
from evo_blotto.views.charts import Lines, over_time


def further_objectives(run: RecordedRun, side: int) -> list[Block]:
    blocks: list[Block] = []
    for number in itertools.count(2):
        generations, best = run.series(f"best_{number}", side)
        if not len(best):
            break
        lines = {"best": (generations, best), "mean": run.series(f"mean_{number}", side)}
        caption = "The best value that any member has, and the mean."
        blocks.append(over_time(f"Objective {number}", caption, lines, "fitness"))
    return blocks


def statistics(run: RecordedRun, side: int) -> list[Block]:
    """Return a plot for each chapter of the user's statistics."""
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
