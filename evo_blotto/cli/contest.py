"""The commands that read a contest's entries: rank, counter, and the --field of evolve."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from evo_blotto.cli.entrant import print_candidates, read_entries, show
from evo_blotto.cli.method_options import MethodOptions
from evo_blotto.cli.options import PATH, given, json_option, options
from evo_blotto.cli.terminal import note, print_json, print_table, say
from evo_blotto.engine.assembly import choose
from evo_blotto.engine.pairing import ROUND_ROBIN
from evo_blotto.games import blotto
from evo_blotto.games.blotto.searches import Countering, Ranking, Reading
from evo_blotto.runs.files import check_writable, replace
from evo_blotto.settings import InputError, Settings, setting, whole
from evo_blotto.wording import counted

if TYPE_CHECKING:
    from evo_blotto.games.blotto.contest.counter import Counter
    from evo_blotto.games.blotto.contest.field import Field

#: Of the rows that were left out for one reason, this many are shown with their details.
MOST_DETAILED = 5
PAGES = (".html", ".htm")
FROM_FILE = {"soldiers": "the file's most common total", "battles": "the file's"}
contest_rules = options(
    blotto.Rules, "soldiers", "battles", "victory", "weights", "redistribution", shown=FROM_FILE
)


@dataclass(frozen=True)
class Listing(Settings):
    top: int | None = setting(None, "Print only this many of the best entries.", whole(1, 10**9))


def _read(files: Sequence[str], values: dict[str, Any]) -> tuple[blotto.Rules, list["Field"]]:
    """The files' fields and the rules for them. Tells how each was read."""
    from evo_blotto.games.blotto.contest.reading import JSON
    from evo_blotto.games.blotto.contest.reading.sheets import SPREADSHEETS

    if values["sheet"] and not any(file.lower().endswith(SPREADSHEETS + JSON) for file in files):
        raise InputError(f"--sheet is for spreadsheets and JSON, and {files[0]} is neither")
    rules = given(blotto.Rules, values)
    shape = {}
    for name in FROM_FILE:
        if name in rules:
            # Each is checked alone, since the other rules may fit only once the file is read.
            alone = blotto.Rules.of({name: rules[name]})
            shape[name] = getattr(alone, name)
    fields = [blotto.read_field(file, **shape, **given(Reading, values)) for file in files]
    for field in fields:
        note(field.note)
    rules["soldiers"] = fields[0].soldiers
    rules["battles"] = fields[0].battles
    return blotto.Rules.of(rules), fields


def _left_out(file: str, field: "Field") -> list[str]:
    """A line for each reason for which rows were left out, with those rows."""
    from evo_blotto.games.blotto.contest.reading.table import row_name

    if not field.skipped:
        return []
    groups = defaultdict(list)
    for row, reason in field.skipped:
        kind, _, details = reason.partition(": ")
        groups[kind].append((row_name(field.row_word, row), details))

    lines = [f"Left out of {file}: {counted(len(field.skipped), field.row_word)}."]
    for kind, rows in groups.items():
        names = []
        for place, (name, details) in enumerate(rows):
            is_detailed = details and place < MOST_DETAILED
            names.append(f"{name} ({details})" if is_detailed else name)
        noun = field.row_word + "s" if len(rows) > 1 else field.row_word
        lines.append(f"  {kind[0].upper()}{kind[1:]}: {noun} {', '.join(names)}")
    return lines


def _tell_left_out(files: Sequence[str], fields: list["Field"], as_json: bool) -> None:
    lines = []
    for file, field in zip(files, fields):
        lines += _left_out(file, field)
    if as_json:
        for line in lines:
            note(line)
    elif lines:
        say("", *lines)


def _check_target(out: Path, file: str) -> None:
    from evo_blotto.games.blotto.contest.ranking import EXPORT_HEAD
    from evo_blotto.report.results_page import MARK

    if out.is_dir():
        raise InputError(f"{out} is a folder. Name a file, such as {out / 'table.csv'}")
    if out.suffix.lower() not in ("", ".csv", ".txt", *PAGES):
        names = f"{out.with_suffix('.csv')} or {out.with_suffix('.html')}"
        raise InputError(f"the table is saved as CSV or as a page, so name it {names}")
    if out.exists():
        is_the_input = out.resolve() == Path(file).resolve()
        mark = MARK if out.suffix.lower() in PAGES else EXPORT_HEAD
        if is_the_input or mark.encode() not in out.read_bytes()[:99]:
            raise InputError(
                f"{out} exists, and is not an earlier table that may be replaced. "
                "Choose another name"
            )
    check_writable(out.parent)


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
    from evo_blotto.games.blotto.contest.ranking import export
    from evo_blotto.report.results_page import results_page

    shown = Listing.of(given(Listing, values)).top
    if out:
        _check_target(out, file)
    rules, fields = _read([file], values)
    field = fields[0]
    ranking = Ranking.of(given(Ranking, values))
    by_mean = ranking.rank_by == "mean"
    allocations = read_entries(texts, rules)
    entrant = blotto.Entrant(rules, field, **ranking.asdict()) if allocations else None
    candidates = [entrant.entered(each) for each in allocations] if entrant else []
    standings = blotto.rank(rules, field, **ranking.asdict())
    if out:
        out.parent.mkdir(parents=True, exist_ok=True)
        if out.suffix.lower() in PAGES:
            replace(out, results_page(rules, field, standings, by_mean))
        else:
            replace(out, export(standings, by_mean))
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
        say(str(rules), "")
        _print_standings(entries, field, by_mean)
        if entrant:
            print_candidates(entrant, allocations, candidates)
    _tell_left_out([file], [field], as_json)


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
            "mean": round(entry["mean"], 3),
        }
        rows.append([cells[column] for column in columns])
    print_table(headings, rows)


@click.command()
@click.argument("files", nargs=-1, required=True)
@contest_rules
@options(Reading)
@options(Countering)
@json_option
def counter(files: tuple[str, ...], as_json: bool, **values: Any) -> None:
    """Find the allocation that scores most against the Blotto entries in FILES, pooled.

    A file is CSV, TSV, JSON, a spreadsheet or plain text, or "example" for a generated field.
    """
    from evo_blotto.games.blotto.contest.field import pooled

    plan = Countering.of(given(Countering, values))
    rules, fields = _read(files, values)
    field = pooled(fields)
    if plan.time_limit:
        note(f"Searching, and trying to prove the result, for about {plan.time_limit:g} s at most.")
    else:
        note("Searching.")
    result = blotto.counter(rules, field, **plan.asdict())
    if as_json:
        skipped = []
        for file, its_field in zip(files, fields):
            skipped += [{"file": file} | row._asdict() for row in its_field.skipped]
        document = result.best._asdict() | {
            "proved": result.proved,
            "rules": rules.asdict(),
            "skipped": skipped,
            "alternatives": [each._asdict() for each in result.alternatives],
            "estimate": result.estimate._asdict() if result.estimate else None,
        }
        print_json(document)
    else:
        say(str(rules), "")
        _print_reply(result, field)
    _tell_left_out(files, fields, as_json)


def _print_reply(result: "Counter", field: "Field") -> None:
    best = result.best
    count = len(field.entries)
    say(f"Best reply: {show(best.allocation)}")
    if result.proved:
        say("Proved: no allocation of whole soldiers scores more.", "")
    else:
        say("Not proved: a better one may exist.", "")

    rows = []
    for each in (best, *result.alternatives):
        points = round(each.points, 3)
        rows.append([show(each.allocation), each.wins, each.ties, each.losses, points, each.place])
    print_table(["allocation", "wins", "ties", "losses", "points", f"place of {count + 1:,}"], rows)

    split = sum(_splits_soldiers(entry.troops) for entry in field.entries)
    if 10 * split > count:
        say(
            "",
            f"Soldiers are split in {counted(split, 'entry', 'entries')}, "
            "and the reply doesn't split them. For finer replies, scale the troops up.",
        )
    estimate = result.estimate
    if estimate:
        say(
            "",
            "Against the field that it was fitted to, "
            f"this reply takes {best.points / count:.2f} points a war, of 2.",
            f"Cross-validation estimates {estimate.points_per_war:.2f} "
            f"(standard error {estimate.error:.2f}) against other entries of the same round.",
            "That is no forecast for a next round, whose entrants will have studied this one.",
        )


def _splits_soldiers(allocation: Sequence[Any]) -> bool:
    return any(troops % 1 != 0 for troops in allocation)


def field_options(command: Any) -> Any:
    about = 'Score against the entries of this file, or "example", in place of the round robin.'
    add_reading = options(Reading)
    add_field = click.option("--field", metavar="FILE", help=about)
    return add_field(add_reading(command))


def field_toolbox(values: dict[str, Any]) -> Any:
    """The toolbox of `evolve --field`, or None without that option."""
    if not values.get("field"):
        idle = list(given(Reading, values))
        if idle:
            raise InputError(f"--{idle[0]} would have no effect without --field")
        return None
    settings = given(MethodOptions(blotto.MENU), values)
    chosen = choose(blotto.MENU, settings).evaluation
    if chosen is not ROUND_ROBIN or values["evaluation"] or values["enemy_soldiers"]:
        raise InputError(
            "--field is the only opponent, "
            "so it doesn't go with --algorithm, --evaluation or --enemy-soldiers"
        )
    rules, fields = _read([values["field"]], values)
    field = fields[0]
    for line in _left_out(values["field"], field):
        note(line)
    toolbox = blotto.toolbox(rules, **settings)
    toolbox.register("evaluate", blotto.against_field, toolbox, entries=field.typed())
    return toolbox
