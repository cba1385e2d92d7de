"""The verdict as the report and the terminal show it: one plain line, and a table of figures."""

import re
import textwrap
from itertools import zip_longest
from typing import NamedTuple

from evo_blotto.core.game import zero_sum_of
from evo_blotto.report.findings import findings
from evo_blotto.report.verdict import (
    CIRCLING,
    advice,
    from_the_logbook,
    is_optimal,
    progress_of,
    training_in_words,
)
from evo_blotto.runs.run import Run
from evo_blotto.runs.setup import AGAINST_FIELD
from evo_blotto.runs.start import start_in_words
from evo_blotto.views.blocks import Finding
from evo_blotto.wording import counted, listing

#: Where matches involve luck, a smaller exploitability may be luck too, and is no headline.
BEYOND_LUCK = 0.2
#: In text, a longer name or value takes several lines.
WIDEST_CELL = 20


class Summary(NamedTuple):
    headline: str
    findings: list[Finding]
    #: Sentences that follow the table.
    notes: list[str]


def summary(run: Run, side: int = 0) -> Summary:
    view = run.game.view
    whose = f"The {view.side_name(side)}. " if run.sides > 1 else ""
    if not run.can_play:
        return Summary(whose + from_the_logbook(run, side), [], [])

    notes = view.verdict(run, side)
    if run.game.measuring:
        headline = _of_a_mixture(run, side) if run.has_mixture else _of_champions(run, side)
    elif run.game.general_sum:
        headline = _of_earnings(run, side)
    elif notes:
        headline, *rest = re.split(r"(?<=\.) (?=[A-Z])", notes[0], maxsplit=1)
        notes = [*rest, *notes[1:]]
    else:
        headline = f"The run has {counted(run.last.number, 'generation')}."

    if _has_luck(run):
        notes.append("These are estimates, since luck plays a part.")
    if run.game.measuring and not run.has_mixture:
        notes.append(advice(run, side))
    return Summary(whose + headline, findings(run, side), [note for note in notes if note])


def _has_luck(run: Run) -> bool:
    if run.game.general_sum:
        return run.game.general_sum.has_luck
    return bool(run.game.measuring and zero_sum_of(run.game).noise)


def _of_champions(run: Run, side: int) -> str:
    if not run.last.number:
        return "Nothing was bred, so these figures are those of generation 0."
    if run.trained_on:
        return training_in_words(run, side)
    progress = progress_of(run, side)
    sentence = f"The champions {progress.trend}"
    if progress.trend != "made no clear progress":
        sentence += f" against “{progress.opponent}”"
    if run.history.cycle() and run.history.setbacks(side) >= CIRCLING:
        joint = "but" if progress.trend == "improved" else "and"
        sentence += f" {joint} went in circles"

    exploit = run.audits[side].of_result
    if exploit and is_optimal(exploit):
        sentence += ", and the last one is optimal"
    elif exploit and not exploit.shared and _is_exploited(run, side):
        sentence += ", and the last one can be " + ("beaten" if run.sides == 1 else "exploited")
    return sentence + "."


def _is_exploited(run: Run, side: int) -> bool:
    exploit = run.audits[side].of_result
    least = BEYOND_LUCK if _has_luck(run) else 1e-6
    return exploit is not None and exploit.amount >= least * zero_sum_of(run.game).scale


def _of_a_mixture(run: Run, side: int) -> str:
    size = counted(len(run.found(side).mixture.genomes), "strategy", "strategies")
    exploit = run.audits[side].of_result
    if exploit is None:
        return f"The result is a mixture of {size}, and nothing has looked for what beats it."
    if is_optimal(exploit):
        return "The mixture is optimal: no reply earns more than the game's value grants."
    if exploit.amount < 1e-6 and not exploit.shared:
        return f"The result is a mixture of {size}, and a search found no way to exploit it."
    return f"The result is a mixture of {size}, with an exploitability of {exploit}."


def _of_earnings(run: Run, side: int) -> str:
    deviation = run.audits[side].deviation
    assert deviation
    sentence = f"The last champion earns {deviation.earns:z.4g}"
    if deviation.gain:
        sentence += ", and would earn more if it alone played otherwise"
    elif deviation.gain is not None:
        sentence += ", and a search found nothing that would earn it more"
    return sentence + "."


def about(run: Run) -> list[str]:
    """The paragraphs that say which run this is."""
    length = counted(run.last.number, "generation")
    plan = f"Population {run.setup['size']:,}, seed {run.setup['seed']}, {length}."
    return [run.game.view.describe(), " ".join([plan, *circumstances(run)])]


def circumstances(run: Run) -> list[str]:
    """Sentences on what the run was given beside its rules: a field, and a starting population."""
    sentences = []
    given = run.setup["registered"].get("evaluate", {})
    if given.get("name") == AGAINST_FIELD and "entries" in given["keywords"]:
        field = counted(len(given["keywords"]["entries"]), "entry", "entries")
        source = given["keywords"].get("source")
        if source:
            field += f" from {source if isinstance(source, str) else listing(source)}"
        sentences.append(f"The field that it was bred against has {field}.")
    if "start_from" in run.setup:
        sentences.append(start_in_words(run.setup, run.game.view))
    return sentences


def as_text(verdict: Summary, width: int = 100) -> list[str]:
    """The lines for a terminal. Only the table is wrapped, so a command in a note can be copied."""
    lines = [verdict.headline]
    if verdict.findings:
        # Not every terminal has an arrow.
        rows = [row._replace(value=row.value.replace("→", "->")) for row in verdict.findings]
        names = min(WIDEST_CELL, max(len(row.name) for row in rows))
        values = min(WIDEST_CELL, max(len(row.value) for row in rows))
        widths = (names, values, max(WIDEST_CELL, width - names - values - 6))
        lines.append("")
        for row in rows:
            cells = [textwrap.wrap(cell, room) for cell, room in zip(row, widths)]
            for name, value, meaning in zip_longest(*cells, fillvalue=""):
                lines.append(f"  {name:{names}}  {value:{values}}  {meaning}".rstrip())
    if verdict.notes:
        lines += ["", *verdict.notes]
    return lines
