"""The rank command prints a contest's table, and how the user's own entries would have done."""

import os
from collections.abc import Sequence
from fractions import Fraction
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from evo_blotto.cli.fields import contest_rules, left_out, read_fields, tell_if_slow, tell_left_out
from evo_blotto.cli.options import PATH, given, json_option, option, options
from evo_blotto.cli.terminal import note, print_json, print_table, say
from evo_blotto.contest.field import Field, as_numbers, pooled
from evo_blotto.games import blotto
from evo_blotto.games.blotto.rules import split_list
from evo_blotto.games.blotto.searches import Ranking, Reading
from evo_blotto.runs import seals
from evo_blotto.settings import InputError, plainly, whole
from evo_blotto.wording import counted, percent, shortened

if TYPE_CHECKING:
    from evo_blotto.contest.ranking import Candidate, Entrant, Standing

PAGES = (".html", ".htm")
RANKING = "ranking"
#: This many candidates are shown battle by battle.
MOST_EXPLAINED = 5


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
@option("top", "Print only this many of the best entries.", whole(1, 10**9))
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
    entries = [_as_document(standing) for standing in standings[: values["top"]]]
    if as_json:
        document = {
            "rules": rules.asdict(),
            "entries": entries,
            "candidates": [candidate._asdict() for candidate in candidates],
            "skipped": [row._asdict() for row in field.skipped],
            "left_out": field.left_out,
        }
        print_json(document)
    else:
        say(f"{rules} {ranking.in_words(rules)}", "")
        _print_standings(entries, field, ranking.by_mean)
        if candidates:
            print_candidates(entrant, allocations, candidates)
    tell_left_out([file], [field], values["keep"], as_json)


def _as_document(standing: "Standing") -> dict[str, Any]:
    figures = standing._asdict()
    entry = figures.pop("entry")
    who = {"row": entry.row, "name": entry.name, "allocation": entry.allocation}
    return {"rank": standing.rank} | who | figures


def _tell_of_hidden_names(field: Field) -> None:
    rows: list[Any] = [*field.entries, *field.absent]
    hidden = sum(row.name not in ("", field.public_name(row)) for row in rows)
    if hidden:
        note(
            f"The page leaves out the address, telephone number or id in {counted(hidden, 'name')}."
            f" Where no name is left, it has the {field.row_word}'s number."
        )


def _print_standings(entries: list[dict[str, Any]], field: Field, by_mean: bool) -> None:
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


def read_entries(
    texts: Sequence[str], rules: blotto.Rules, field: Field, reading: dict[str, Any]
) -> list[Sequence[Any]]:
    """Each text is an allocation, or a file of some. `reading` has the options for the field."""
    from evo_blotto.contest.ranking import MOST_CANDIDATES, checked_entry

    allocations: list[Sequence[Any]] = []
    for text in texts:
        is_typed = not any(letter.isalpha() for letter in text)
        if is_typed and not (len(text) < 200 and Path(text).is_file()):
            allocations.append(split_list(text))
            continue
        entries = _read_file(text, rules, reading)
        pooled([field, entries])  # Refuses the same battles in another order.
        for line in left_out(text, entries):
            note(line)
        allocations += [entry.troops for entry in entries.entries]
    if len(allocations) > MOST_CANDIDATES:
        raise InputError(f"--entry takes at most {MOST_CANDIDATES:,} allocations")
    checked: list[Sequence[Any]] = [checked_entry(rules, each) for each in allocations]
    for troops in checked if reading.get("exact_budget") else []:
        if sum(troops) < rules.soldiers:
            raise InputError(
                f"the entry {show(as_numbers(troops))} has {plainly(Fraction(sum(troops)))} "
                f"soldiers, and --exact-budget asks for {rules.soldiers}"
            )
    return checked


def _read_file(file: str, rules: blotto.Rules, reading: dict[str, Any]) -> Field:
    """The options are meant for the field, so this file gets them only if it needs some."""
    read = partial(blotto.read_field, file, rules.soldiers, rules.battles, caps=rules.caps)
    read = partial(read, exact_budget=reading.get("exact_budget", False))
    layout = {name: reading[name] for name in ("columns", "sheet", "layout") if name in reading}
    try:
        return read()
    except InputError:
        if not layout:
            raise
        return read(**layout)


def show(allocation: Sequence[float]) -> str:
    """Write an allocation so that it can be typed again, with a third as 1/3."""
    return ",".join(map(_typed, allocation))


@cache  # A large field has millions of numbers, and few different ones.
def _typed(troops: float) -> str:
    simple = Fraction(troops).limit_denominator(10**6)
    return str(plainly(simple) if float(simple) == troops else troops)


def print_as_entries(candidates: Sequence["Candidate"], others: int) -> None:
    rows = []
    for each in candidates:
        record = [each.wins, each.ties, each.losses, round(each.points, 3), shortened(each.mean)]
        rows.append([show(each.allocation), *record, each.place])
    places = f"place of {others + 1:,}"
    print_table(["allocation", "wins", "ties", "losses", "points", "mean", places], rows)


def print_candidates(
    entrant: "Entrant", allocations: list[Sequence[Any]], candidates: list["Candidate"]
) -> None:
    say("", "Each as one more entry:" if len(candidates) > 1 else "As one more entry:")
    print_as_entries(candidates, len(entrant.field.entries))
    for allocation, candidate in zip(allocations[:MOST_EXPLAINED], candidates):
        say("", f"{show(candidate.allocation)}, battle by battle against the field:")
        _print_battles(entrant, candidate)
        say(_change_in_words(entrant, candidate, entrant.improved(allocation)))


def _print_battles(entrant: "Entrant", candidate: "Candidate") -> None:
    rules = entrant.rules
    count = len(entrant.field.entries)
    # Under any other scoring, the larger force may get nothing for it.
    results = ["stronger", "equal", "weaker"] if rules.scoring else ["won", "tied", "lost"]
    rows = []
    for battle, weight in enumerate(rules.typed_weights):
        won = candidate.won[battle]
        lost = candidate.lost[battle]
        shares = [percent(wars / count) for wars in (won, count - won - lost, lost)]
        worth = [] if rules.own else [str(plainly(weight))]
        rows.append([battle + 1, *worth, show([candidate.allocation[battle]]), *shares])
    worth = [] if rules.own else ["worth"]
    print_table(["battle", *worth, "soldiers", *results], rows)


def _change_in_words(entrant: "Entrant", old: "Candidate", new: "Candidate | None") -> str:
    from evo_blotto.contest.ranking import MOST_BATTLES, MOST_MOVED

    if len(old.allocation) > MOST_BATTLES:
        return f"Changes are tried only in wars of up to {MOST_BATTLES} battles."
    if new is None:
        return f"No move of up to {MOST_MOVED} whole soldiers to one battle from another helps."
    changes = [after - before for before, after in zip(old.allocation, new.allocation)]
    source = f"battle {changes.index(min(changes)) + 1}" if min(changes) < 0 else "the unspent"
    move = f"{counted(round(max(changes)), 'soldier')} from {source}"
    result = "1 point" if new.points == 1 else f"{new.points:,.10g} points"
    if entrant.ranking.by_mean:
        result = f"a mean of {shortened(new.mean)}"
    return (
        f"The smallest change that helps: {move} to battle {changes.index(max(changes)) + 1}. "
        f"{show(new.allocation)} gets {result}, and place {new.place:,}."
    )
