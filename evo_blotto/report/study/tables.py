"""An experiment's numbers: a row for each run, and a row for each pair of variants."""

import csv
import io
import math
import re
from collections.abc import Hashable, Iterable, Sequence
from itertools import compress
from typing import Any

from evo_blotto.ratings.significance import Difference
from evo_blotto.report.run.result import Run
from evo_blotto.report.study.scores import Results, Scores, are_repeats, as_text, decimals_for

Row = dict[str, Any]
RUN_COLUMNS = ("topic", "variant", "seed")
PAIR_COLUMNS = ("topic", "measure", *Difference._fields)


class RunTable:
    """A run has one row, however many comparisons it takes part in."""

    def __init__(self) -> None:
        self.rows: list[Row] = []
        #: The rows by their runs' folders, and by their topic, variant and seed.
        self._known: dict[Hashable, Row] = {}

    def rows_of(self, results: Results, topic: str) -> dict[str, list[Row]]:
        """Return the rows by variant and seed. Runs that are new get one."""
        rows = {}
        for label, runs in results.items():
            rows[label] = [self._row(run, topic, label, place) for place, run in enumerate(runs, 1)]
            for row in compress(rows[label], are_repeats(runs)):
                row["repeats_a_seed"] = "yes"
        return rows

    def _row(self, run: Any, topic: str, label: str, place: int) -> Row:
        """A metric may also be of something made from a run, which is known only by its place."""
        is_a_run = isinstance(run, Run)
        name = (topic, label, run.setup["seed"] if is_a_run else place)
        key = run.out if is_a_run and run.out else name
        if key not in self._known:
            row: Row = dict(zip(RUN_COLUMNS, name))
            if is_a_run:
                row["last_generation"] = run.last.number
                row["played"] = run.row(-1)["played"]
            self.rows.append(row)
            self._known[key] = self._known[name] = row
        return self._known[key]

    def add(self, scores: Scores, topic: str) -> None:
        cells = [
            cell
            for label, rows in self.rows_of(scores.results, topic).items()
            for cell in zip(rows, scores[label].tolist(), scores.are_bounds[label])
        ]
        # Two metrics may have one name, and neither may replace the other.
        column = scores.metric.name
        number = 1
        while any(column in row and _cell(row[column]) != _cell(value) for row, value, _ in cells):
            number += 1
            column = f"{scores.metric.name} ({number})"
        for row, value, is_lower_bound in cells:
            row[column] = value
            if is_lower_bound:  # It has a column of its own, so that the value stays a number.
                row[f"{column} (bound)"] = "at least"


def pair_rows(scores: Scores, topic: str) -> list[Row]:
    rows = []
    for pair in scores.pairs:
        rows.append({"topic": topic, "measure": scores.metric.name} | pair._asdict())
        if scores.bound(pair.first, pair.second):
            rows[-1]["first_bound"] = scores.bound(pair.first).strip()
            rows[-1]["second_bound"] = scores.bound(pair.second).strip()
    return rows


def as_csv(first_columns: Sequence[str], rows: list[Row]) -> bytes:
    columns = list(dict.fromkeys([*first_columns, *(column for row in rows for column in row)]))
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_cell, columns))
    for row in rows:
        writer.writerow(_cell(row.get(column, "")) for column in columns)
    return text.getvalue().encode(errors="replace")


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:z.12g}"
    text = " ".join(str(value).splitlines())
    is_number = re.fullmatch(r"[-+]?[\d.]+(e[-+]?\d+)?%?", text)
    # A spreadsheet would take it for a formula.
    if text.lstrip().startswith(("=", "+", "-", "@")) and not is_number:
        return "'" + text
    return text


def as_markdown(columns: Sequence[object], rows: Iterable[Sequence[object]]) -> str:
    rule = ["---"] * len(columns)
    lines = []
    for row in [columns, rule, *rows]:
        cells = " | ".join(as_text(cell) for cell in row)
        lines.append(f"| {cells} |")
    return "\n".join(lines)


def pairs_as_markdown(scores: Scores) -> str:
    columns = ["first", "second", "difference", "95% interval", "effect size", "corrected p", ""]
    if all(pair.low == pair.high == 0 for pair in scores.pairs):
        what = "lower bound" if scores.bound() else "value"
        return f"All variants have the same {what} for every seed."
    # One number of decimals for the whole table, which is enough for its narrowest interval.
    known = [pair for pair in scores.pairs if not math.isnan(pair.difference)]
    largest = max((abs(pair.difference) for pair in known), default=0)
    halves = [pair.high - pair.difference for pair in known if pair.high > pair.difference]
    form = f"z,.{decimals_for(largest, min(halves, default=0))}f"
    return as_markdown(columns, [_pair_cells(scores, pair, form) for pair in scores.pairs])


def _pair_cells(scores: Scores, pair: Difference, form: str) -> list[str]:
    cells = [f"{label} (at least)" if scores.bound(label) else label for label in pair[:2]]
    if math.isnan(pair.difference):
        return [*cells, "none", "", "", "", ""]
    cells.append(format(pair.difference, form))
    if pair.seeds == 1:
        return [*cells, "", "", "", ""]
    cells.append(f"{pair.low:{form}} to {pair.high:{form}}")
    cells.append("" if math.isnan(pair.effect_size) else f"{pair.effect_size:z,.2f}")
    cells.append("under 0.001" if pair.p_corrected < 0.001 else f"{pair.p_corrected:.3f}")
    clear = "clear in what the search found" if scores.bound(pair.first, pair.second) else "clear"
    return [*cells, clear if pair.is_clear else ""]
