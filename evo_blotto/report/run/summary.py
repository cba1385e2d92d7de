"""The verdict as the report and the terminal show it: one plain line, and a table of figures."""

import re
import textwrap
from fractions import Fraction
from itertools import zip_longest
from typing import Any

from evo_blotto.core import memory
from evo_blotto.measures.disengagement import has_only_drifted
from evo_blotto.measures.exploitability import LONGEST_REPLY, of_the_result
from evo_blotto.measures.measure import FAILURES
from evo_blotto.runs.run import RecordedRun
from evo_blotto.runs.setup import AGAINST_FIELD
from evo_blotto.runs.start import start_in_words
from evo_blotto.views.blocks import Finding, Summary
from evo_blotto.wording import counted, listing

#: What a run has found unless one of its measures says otherwise.
NO_FINDINGS = {
    "progress": "unclear",
    "cycles": False,
    "forgetting": False,
    "disengaged": False,
    "collapsed": False,
    "exploitability": None,
    "exact": False,
}
TRENDS = {"improved": "improved", "worse": "got worse", "unclear": "made no clear progress"}
#: In text, a longer name or value takes several lines.
WIDEST_CELL = 20


def findings(run: RecordedRun, side: int) -> dict[str, Any]:
    """Return the measures' findings, with each one's last measurements as the evidence."""
    found = NO_FINDINGS | run.merged_findings(side)
    evidence = {}
    for measure in run.measures:
        data = run.concluded(measure.name)[side]
        evidence[measure.name] = {key: data[key] for key in data if not key.startswith("_")}
    return found | {"left_out": [each.name for each in run.left_out], "evidence": evidence}


def summaries(run: RecordedRun) -> list[Summary]:
    """Return a summary for each side, or one for the team that they make."""
    return [summary(run, side) for side in range(1 if run.game.cooperative else run.sides)]


def summary(run: RecordedRun, side: int = 0) -> Summary:
    if run.game.cooperative:
        return _of_a_team(run)
    view = run.game.view
    found = findings(run, side)
    notes = view.verdict(run, side)
    if run.has_mixture and (found["evidence"].get("deviation") or "deviation" in found["left_out"]):
        headline = _of_an_equilibrium(run, side, found["exploitability"])
    elif "progress" in found["left_out"] and "objective" not in found["evidence"]:
        headline = "There are too few matches to tell whether the champions improved."
    elif run.game.replies and not {"progress", "objective"} & found["evidence"].keys():
        headline = _from_the_logbook(run, side)
    elif run.game.replies or "objective" in found["evidence"]:
        headline = _of_a_mixture(run, side) if run.has_mixture else _of_champions(run, side, found)
    elif notes:
        headline, *rest = re.split(r"(?<=\.) (?=[A-Z])", notes[0], maxsplit=1)
        notes = [*rest, *notes[1:]]
    else:
        headline = _of_fitness(run, side)

    rows = [_result(run, side)] if run.game.replies or run.has_mixture else []
    rows += view.findings(run, side)
    if run.game.replies and run.game.replies.has_luck:
        # A user's class is taken to have luck unless it says otherwise.
        plays = "may play" if "outline" in run.setup else "plays"
        notes.append(f"These are estimates, since luck {plays} a part.")
    for measure in run.measures:
        rows += measure.rows(run, side)
        notes += measure.notes(run, side)
    notes += _about_the_matches(run) if side == run.sides - 1 else []
    whose = f"The {view.side_name(side)}. " if run.sides > 1 else ""
    return Summary(whose + headline, rows, [note for note in dict.fromkeys(notes) if note])


def _result(run: RecordedRun, side: int) -> Finding:
    game, mixture = run.found(side)
    likeliest = int(mixture.probabilities.argmax())
    shown = game.view.show(mixture.genomes[likeliest].tolist(), side)
    if len(shown) > LONGEST_REPLY:
        shown = shown[:LONGEST_REPLY].rstrip("…") + "…"
    if run.has_mixture:
        chance = mixture.probabilities[likeliest]
        meaning = f"The likeliest is {shown}, with a probability of {chance:.2g}."
        return Finding("Result", f"a mixture of {len(mixture.genomes):,}", meaning)
    if len(shown) <= WIDEST_CELL:
        return Finding("Result", shown, "The champion of the last generation.")
    return Finding("Result", "the last champion", f"It is {shown}" + ("" if "…" in shown else "."))


def _of_a_team(run: RecordedRun) -> Summary:
    found = findings(run, 0)
    if run.last.number and "team" in found["evidence"]:
        headline = f"The team {TRENDS[found['evidence']['team']['change']]}."
    else:
        headline = _of_fitness(run, 0)
    rows = []
    notes = []
    for side in range(run.sides):
        whose = f"The {run.game.view.side_name(side)}. " if run.sides > 1 else ""
        for measure in run.measures:
            own_rows = measure.rows(run, side)
            if measure.name != "team":
                own_rows = [row._replace(meaning=whose + row.meaning) for row in own_rows]
            rows += own_rows
            notes += [whose + note for note in measure.notes(run, side)]
    return Summary(headline, rows, notes + _about_the_matches(run))


def _about_the_matches(run: RecordedRun) -> list[str]:
    notes = []
    if run.failed:
        played = memory.played(run.last.memory)
        notes.append(f"{run.failed:,} of evolution's {played:,} matches failed, and were skipped.")
    left_out = listing([each.if_left_out for each in run.left_out]) if run.left_out else ""
    failures = run.conclusions.get(FAILURES)
    if failures:
        notes.append(
            f"In the last measurements, {failures[0]['matches']:,} failed and were skipped."
        )
    if left_out and failures:
        notes.append(f"Left out, since their matches failed or can't be afforded: {left_out}.")
    elif left_out:
        notes.append(f"Left out, since their matches can't be afforded: {left_out}.")
        notes.append("To have them, run it again with a larger measure_budget.")
    return notes


def _of_champions(run: RecordedRun, side: int, found: dict[str, Any]) -> str:
    if not run.last.number:
        return "Nothing was bred, so these figures are those of generation 0."
    has_objective = "objective" in found["evidence"]
    if run.trained_on and not has_objective:
        return _of_training(run, side)
    if has_only_drifted(run, side) and not has_objective:
        return "It was disengaged: for most of the run it lost every match, and only drifted."

    sentence = f"The champions {TRENDS[found['progress']]}"
    if has_objective:
        sentence += " by the script's objective"
    joint = "but" if found["progress"] == "improved" else "and"
    if found["disengaged"]:
        return f"{sentence}, {joint} the sides were disengaged."
    if found["cycles"]:
        sentence += f" {joint} went in circles"

    exploit = of_the_result(run, side)
    if exploit and exploit.is_optimal:
        sentence += ", and the last one is optimal"
    elif exploit and not exploit.shared and exploit.amount:
        sentence += ", and the last one can be " + ("beaten" if run.sides == 1 else "exploited")
    elif run.game.general_sum and found["exploitability"]:
        sentence += ", and the last one would earn more if it alone played otherwise"
    return sentence + "."


def _of_training(run: RecordedRun, side: int) -> str:
    _, best = run.series("best", side)
    change = f"went from {best[0]:z,.6g} to {best[-1]:z,.6g}"
    field = _field(run)
    if not field:
        return f"Bred against {run.trained_on}, the best fitness {change}."
    if field.get("rank_by") == "mean":
        return f"Bred against the field, the champion's mean score in a war {change}."
    points = field.get("points") or [2]
    for_a_win = Fraction(points.split(",")[0]) if isinstance(points, str) else points[0]
    most = float(for_a_win) * len(field["entries"])
    return f"Bred against the field, the champion's points {change} out of {most:,.10g}."


def _field(run: RecordedRun) -> dict[str, Any]:
    """Return the keywords of the evaluator that breeds against a field, if the run has it."""
    given = run.setup["registered"].get("evaluate", {})
    is_a_field = given.get("name") == AGAINST_FIELD and "entries" in given["keywords"]
    return given["keywords"] if is_a_field else {}


def _of_fitness(run: RecordedRun, side: int) -> str:
    """This headline is for a run where nothing is known of what the fitness means."""
    _, best = run.series("best", side)
    if not run.last.number:
        return f"Nothing was bred, and the best fitness is {best[0]:z.6g}."
    length = counted(run.last.number, "generation")
    return f"In {length}, the best fitness went from {best[0]:z.6g} to {best[-1]:z.6g}."


def _of_a_mixture(run: RecordedRun, side: int) -> str:
    size = counted(len(run.found(side).mixture.genomes), "strategy", "strategies")
    exploit = of_the_result(run, side)
    if exploit is None:
        return f"The result is a mixture of {size}, and nothing has looked for what beats it."
    if exploit.is_optimal:
        return "The mixture is optimal: no reply earns more than the game's value grants."
    if not exploit.amount:
        return (
            f"The result is a mixture of {size}. "
            "A search found nothing that exploits it, which doesn't show that nothing does."
        )
    return f"The result is a mixture of {size}, with an exploitability of {exploit}."


def _of_an_equilibrium(run: RecordedRun, side: int, gain: float | None) -> str:
    """This headline is for a mixture in a general-sum game, given its gain by deviating."""
    size = counted(len(run.found(side).mixture.genomes), "strategy", "strategies")
    if gain is None:
        return f"The result is a mixture of {size}, and nothing has looked for a better reply."
    if not gain:
        return (
            f"The result is a mixture of {size}. "
            "A search found no gain by deviating, which doesn't show that there is none."
        )
    return f"The result is a mixture of {size}, which would gain at least {gain:.3g} by deviating."


def _from_the_logbook(run: RecordedRun, side: int) -> str:
    """This headline is for a run with no script and no last measurements, as after a kill."""
    changes = []
    for column in run.columns:
        if column.startswith("vs_"):
            what = f"payoff against “{column.removeprefix('vs_')}”"
        elif column == "earns":
            what = "earnings against the champion that it meets"
        else:
            continue
        generations, values = run.series(column, side)
        if len(values) > 1:
            last = generations[-1]
            changes.append(f"the champion's {what} went from {values[0]:z.3g} to {values[-1]:z.3g}")
    if not changes:
        return "Only generation 0 was measured, and measuring more needs the run's script."
    return f"Up to generation {last:,}, the last that was measured, {listing(changes)}."


def about(run: RecordedRun) -> list[str]:
    """Return the paragraphs that say which run this is."""
    length = counted(run.last.number, "generation")
    plan = f"Population {run.setup['size']:,}, seed {run.setup['seed']}, {length}."
    return [run.game.view.describe(), " ".join([plan, *circumstances(run)])]


def circumstances(run: RecordedRun) -> list[str]:
    """Return sentences on what the run was given beside its rules: a field, and a start."""
    sentences = []
    given = _field(run)
    if given:
        field = counted(len(given["entries"]), "entry", "entries")
        source = given.get("source")
        if source:
            field += f" from {source if isinstance(source, str) else listing(source)}"
        sentences.append(f"The field that it was bred against has {field}.")
    if "start_from" in run.setup:
        sentences.append(start_in_words(run.setup, run.game.view))
    return sentences


def as_text(verdict: Summary, width: int = 100) -> list[str]:
    """Return a terminal's lines. Only the table is wrapped, so a note's command can be copied."""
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
