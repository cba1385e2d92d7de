"""What both a grid and bred machines show of their course."""

from evo_blotto.core.run_log import RunLog
from evo_blotto.views.blocks import Finding, Picture
from evo_blotto.views.charts import over_time


def cooperation(log: RunLog, sampled: bool = False) -> Picture:
    lines = {"": log.series("cooperation")}
    caption = "The share of moves that cooperate"
    caption += ", in a sample of matches where each machine meets the next." if sampled else "."
    if "tit-for-tat" in log.columns and log.last.number:
        caption += (
            " Even two tit-for-tats can feud, over what one of them did under an earlier strategy."
        )
    return over_time("Cooperation", caption, lines, "cooperation rate", 1)


def trend(log: RunLog, column: str, name: str, meaning: str) -> Finding:
    """A column of the logbook, from its start to its end."""
    _, values = log.series(column)
    if len(values) == 1:
        return Finding(name, f"{values[0]:z.4g}", f"{meaning} At the start.")
    when = "At the start, and over the last quarter of the run."
    return Finding(name, f"{values[0]:z.4g} → {log.late(column):z.4g}", f"{meaning} {when}")
