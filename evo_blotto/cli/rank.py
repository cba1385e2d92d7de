"""The rank command."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from evo_blotto.cli.entrant import print_candidates, read_entries, show
from evo_blotto.cli.fields import (
    contest_rules,
    read_fields,
    rules_in_words,
    tell_if_slow,
    tell_left_out,
)
from evo_blotto.cli.options import PATH, given, json_option, options
from evo_blotto.cli.terminal import note, print_json, print_table, say
from evo_blotto.games import blotto
from evo_blotto.games.blotto.searches import Ranking, Reading
from evo_blotto.runs import seals
from evo_blotto.settings import InputError, Settings, setting, whole
from evo_blotto.wording import counted, shortened

if TYPE_CHECKING:
    from evo_blotto.contest.field import Field

PAGES = (".html", ".htm")
RANKING = "ranking"


@dataclass(frozen=True)
class Listing(Settings):
    top: int | None = setting(None, "Print only this many of the best entries.", whole(1, 10**9))


def _check_target(out: Path, inputs: list[str]) -> None:
    if out.is_dir():
        raise InputError(f"{out} is a folder. Name a file, such as {out / 'table.csv'}")
    if out.suffix.lower() not in ("", ".csv", ".txt", *PAGES):
        names = f"{out.with_suffix('.csv')} or {out.with_suffix('.html')}"
        raise InputError(f"the table is saved as CSV or as a page, so name it {names}")
    for file in inputs:
        if out.exists() and os.path.exists(file) and out.samefile(file):
            raise InputError(f"{out} is also an input of this command. Choose another name")
    seals.check_replaceable(out, RANKING)


@click.command()
@click.argument("file")
@contest_rules
@options(Reading)
@options(Ranking)
@options(Listing)
@click.option(
    "--entry",
    "texts",
    multiple=True,
    metavar="ALLOCATION",
    help="Tell how this allocation, or each in this file, would have done. It can be repeated.",
)
@click.option(
    "--out",
    type=PATH,
    metavar="FILE",
    help="Also save the whole table: as a page if FILE ends in .html, or else as CSV.",
)
@json_option
def rank(file: str, texts: tuple[str, ...], out: Path | None, as_json: bool, **values: Any) -> None:
    """Play the round robin of the Blotto entries in FILE, and print the table.

    FILE is CSV, TSV, JSON, a spreadsheet or plain text, or "example" for a generated field.
    """
    from evo_blotto.contest.ranking import export
    from evo_blotto.contest.results_page import check_publishable, results_page

    shown = Listing.of(given(Listing, values)).top
    ranking = Ranking.of(given(Ranking, values))
    if out:
        _check_target(out, [file, *texts])
    rules, fields = read_fields([file], values)
    field = fields[0]
    allocations = read_entries(texts, rules, field, given(Reading, values))
    if out and out.suffix.lower() in PAGES:
        check_publishable(rules, field)
        _tell_of_hidden_names(field)
    tell_if_slow(rules, len(field.entries) ** 2)
    entrant = blotto.Entrant(rules, field, **ranking.asdict())
    candidates = [entrant.entered(each) for each in allocations]
    standings = entrant.standings()
    if out:
        if out.suffix.lower() in PAGES:
            seals.write(out, results_page(rules, field, standings, ranking), RANKING)
        else:
            seals.write(out, export(standings, ranking.by_mean), RANKING)
        note(f"Saved: {out}")
    entries: list[dict[str, Any]] = []
    for place, entry, wins, ties, losses, points, mean in standings[:shown]:
        entries.append(
            {
                "rank": place,
                "row": entry.row,
                "name": entry.name,
                "allocation": entry.allocation,
                "wins": wins,
                "ties": ties,
                "losses": losses,
                "points": points,
                "mean": mean,
            }
        )
    if as_json:
        skipped = [row._asdict() for row in field.skipped]
        print_json(
            {
                "rules": rules.asdict(),
                "entries": entries,
                "candidates": [candidate._asdict() for candidate in candidates],
                "skipped": skipped,
                "left_out": field.left_out,
            }
        )
    else:
        say(rules_in_words(rules, ranking), "")
        _print_standings(entries, field, ranking.by_mean)
        if candidates:
            print_candidates(entrant, allocations, candidates)
    tell_left_out([file], [field], values["keep"], as_json)


def _tell_of_hidden_names(field: "Field") -> None:
    rows: list[Any] = [*field.entries, *field.absent]
    hidden = sum(row.name not in ("", field.public_name(row)) for row in rows)
    if hidden:
        note(
            f"The page leaves out the address, telephone number or id in {counted(hidden, 'name')}."
            f" Where no name is left, it has the {field.row_word}'s number."
        )


def _print_standings(entries: list[dict[str, Any]], field: "Field", by_mean: bool) -> None:
    columns = list(entries[0])
    if not by_mean:
        columns.remove("mean")
    if not any(entry.name for entry in field.entries):
        columns.remove("name")
    headings = [field.row_word if column == "row" else column for column in columns]
    rows = []
    for entry in entries:
        cells = entry | {
            "name": entry["name"][:40],
            "allocation": show(entry["allocation"]),
            "points": round(entry["points"], 3),
            "mean": shortened(entry["mean"]),
        }
        rows.append([cells[column] for column in columns])
    print_table(headings, rows)
