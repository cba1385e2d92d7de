"""The commands that read a contest's entries: rank, counter, and the --field of evolve."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from evo_blotto.cli.options import PATH, given, json_option, options
from evo_blotto.cli.terminal import note, print_json, print_table, say
from evo_blotto.games import blotto
from evo_blotto.games.blotto.searches import Countering, Reading
from evo_blotto.runs.files import replace
from evo_blotto.settings import InputError, Settings, setting, whole

if TYPE_CHECKING:
    from evo_blotto.games.blotto.contest.field import Field

FROM_FILE = {"soldiers": "the file's most common total", "battles": "the file's"}
contest_rules = options(blotto.Rules, "soldiers", "battles", "victory", "weights", "redistribution", shown=FROM_FILE)


@dataclass(frozen=True)
class Listing(Settings):
    top: int | None = setting(None, "Print only this many of the best entries.", whole(1, 10**9))


def _read(files: Sequence[str], values: dict[str, Any]) -> tuple[blotto.Rules, list["Field"]]:
    """The files' fields and the rules for them. Tells how each was read, and what was left out."""
    from evo_blotto.games.blotto.contest.sheets import SPREADSHEETS

    if values["sheet"] and not any(file.lower().endswith(SPREADSHEETS) for file in files):
        raise InputError(f"--sheet is for spreadsheets, and {files[0]} is none")
    rules = given(blotto.Rules, values)
    shape = {name: getattr(blotto.Rules.of({name: rules[name]}), name) for name in FROM_FILE if name in rules}
    fields = [blotto.read_field(file, **shape, **given(Reading, values)) for file in files]
    for field in fields:
        note(field.note)
        for row, reason in field.skipped:
            note(f"  Left out row {row}: {reason}")
    return blotto.Rules.of(rules | {"soldiers": fields[0].soldiers, "battles": fields[0].battles}), fields


def _show(allocation: Sequence[float]) -> str:
    return ",".join(map(str, allocation))


@click.command()
@click.argument("file")
@contest_rules
@options(Reading)
@options(Listing)
@click.option("--out", type=PATH, metavar="FILE", help="Also save the whole table as this CSV file.")
@json_option
def rank(file: str, out: Path | None, as_json: bool, **values: Any) -> None:
    """Play the round robin of the Blotto entries in FILE, and print the table.

    FILE is CSV, TSV or a spreadsheet, or "example" for a generated field.
    """
    from evo_blotto.games.blotto.contest.ranking import EXPORT_HEAD, export
    from evo_blotto.games.blotto.contest.sheets import SPREADSHEETS

    shown = Listing.of(given(Listing, values)).top
    if (
        out
        and out.exists()
        and (out.resolve() == Path(file).resolve() or EXPORT_HEAD.encode() not in out.read_bytes()[:99])
    ):
        raise InputError(f"{out} exists, and is not an earlier table that may be replaced. Choose another name")
    if out and out.suffix.lower() in SPREADSHEETS:
        raise InputError(f"the table is saved as CSV, so name it {out.with_suffix('.csv')}")
    rules, (field,) = _read([file], values)
    standings = blotto.rank(rules, field)
    if out:
        out.parent.mkdir(parents=True, exist_ok=True)
        replace(out, export(standings))
        note(f"Saved: {out}")
    entries: list[dict[str, Any]] = [
        {"rank": place, "row": entry.row, "name": entry.name, "allocation": entry.allocation}
        | dict(zip(("wins", "ties", "losses", "points"), record))
        for place, entry, *record in standings[:shown]
    ]
    if as_json:
        print_json({"rules": rules.asdict(), "entries": entries, "skipped": [row._asdict() for row in field.skipped]})
        return
    columns = [column for column in entries[0] if column != "name" or any(entry.name for entry in field.entries)]
    for line in entries:
        line.update(name=str(line["name"])[:40], allocation=_show(line["allocation"]), points=round(line["points"], 3))
    say(str(rules), "")
    print_table(columns, [[line[column] for column in columns] for line in entries])
    if field.skipped:
        say("", f"Rows left out: {len(field.skipped):,}, as listed above the table.")


@click.command()
@click.argument("files", nargs=-1, required=True)
@contest_rules
@options(Reading)
@options(Countering)
@json_option
def counter(files: tuple[str, ...], as_json: bool, **values: Any) -> None:
    """Find the allocation that scores most against the Blotto entries in FILES, pooled.

    A file is CSV, TSV or a spreadsheet, or "example" for a generated field.
    """
    from evo_blotto.games.blotto.contest.field import pooled

    plan = Countering.of(given(Countering, values))
    rules, fields = _read(files, values)
    field = pooled(fields)
    note(f"Searching, then trying for up to {plan.time_limit:g} s to prove the result.")
    best, proved, alternatives, estimate = blotto.counter(rules, field, **plan.asdict())
    if as_json:
        skipped = [{"file": file} | row._asdict() for file, each in zip(files, fields) for row in each.skipped]
        more = {"alternatives": [each._asdict() for each in alternatives], "estimate": estimate and estimate._asdict()}
        print_json(best._asdict() | {"proved": proved, "rules": rules.asdict(), "skipped": skipped} | more)
        return
    n = len(field.entries)
    say(str(rules), "", f"Best reply: {_show(best.allocation)}")
    say("Proved: no allocation of whole soldiers scores more." if proved else "Not proved: a better one may exist.", "")
    rows = [[_show(each.allocation), *each[1:4], round(each.points, 3), each.place] for each in (best, *alternatives)]
    print_table(["allocation", "wins", "ties", "losses", "points", f"place of {n + 1:,}"], rows)
    if 10 * (split := sum(any(troops % 1 for troops in entry.troops) for entry in field.entries)) > n:
        say("", f"{split:,} entries split soldiers, which the reply doesn't. For finer replies, scale the troops up.")
    if estimate:
        say(
            "",
            f"A reply fitted to a field flatters itself: this one takes {best.points / n:.2f} points a war, of 2.",
            f"The cross-validated estimate, for new entries like these, is {estimate.points_per_war:.2f} "
            f"(standard error {estimate.error:.2f}), or about place {estimate.place:,}.",
            "Entrants who have studied this field will be harder still.",
        )


def field_options(command: Any) -> Any:
    about = 'Score against the entries of this file, or "example", in place of the round robin.'
    return click.option("--field", metavar="FILE", help=about)(options(Reading)(command))


def field_toolbox(values: dict[str, Any]) -> Any:
    """The toolbox of `evolve --field`, or None without that option."""
    if not values.get("field"):
        if idle := given(Reading, values):
            raise InputError(f"--{next(iter(idle))} would have no effect without --field")
        return None
    if values["algorithm"] not in (None, "ga") or values["enemy_soldiers"]:
        raise InputError("--field is the only opponent, so it doesn't go with --algorithm or --enemy-soldiers")
    rules, (field,) = _read([values["field"]], values)
    toolbox = blotto.toolbox(rules, **given(blotto.Method, values))
    toolbox.register("evaluate", blotto.against_field, toolbox, entries=field.typed())
    return toolbox
