"""The commands read a contest's files here, and evolve gets its --field and --rank-by."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import click

from evo_blotto.cli.method_options import MethodOptions
from evo_blotto.cli.options import given, options
from evo_blotto.cli.terminal import note, say
from evo_blotto.contest.field import Field, row_name
from evo_blotto.engine.assembly import choose
from evo_blotto.engine.matches import ROUND_ROBIN
from evo_blotto.games import blotto
from evo_blotto.games.blotto.menu import MEAN_SCORE
from evo_blotto.games.blotto.searches import Ranking, Reading
from evo_blotto.settings import InputError
from evo_blotto.wording import counted

#: Of the rows that were left out for one reason, this many are shown with their details.
MOST_DETAILED = 5
MOST_REPEATED = 20
#: In plain Python, this many scores take a second or more.
MANY_SCORES = 250_000
FROM_FILE = {"soldiers": "the file's most common total", "battles": "the file's"}
#: All entrants have the same budget.
CONTEST_RULES = [each.name for each in blotto.Rules.declared() if each.name != "enemy_soldiers"]
contest_rules = options(blotto.Rules, *CONTEST_RULES, shown=FROM_FILE)


def read_fields(files: Sequence[str], values: dict[str, Any]) -> tuple[blotto.Rules, list[Field]]:
    """Return the files' fields and the rules for them, and tell how each was read."""
    from evo_blotto.contest.reading import JSON
    from evo_blotto.contest.reading.sheets import SPREADSHEETS

    if values["sheet"] and not any(file.lower().endswith(SPREADSHEETS + JSON) for file in files):
        raise InputError(f"--sheet is for spreadsheets and JSON, and {files[0]} is neither")
    rules = given(blotto.Rules, values)
    shape = {}
    for name in FROM_FILE:
        if name in rules:
            # Each is checked alone, since the other rules may fit only once the file is read.
            alone = blotto.Rules.of({name: rules[name]})
            shape[name] = getattr(alone, name)
    reading = shape | given(Reading, values) | {"caps": rules.get("caps")}
    fields = [blotto.read_field(file, **reading) for file in files]
    for field in fields:
        note(field.note)
    rules["soldiers"] = fields[0].soldiers
    rules["battles"] = fields[0].battles
    return blotto.Rules.of(rules), fields


def left_out(file: str, field: Field) -> list[str]:
    """Return a line for each reason for which rows were left out, with those rows."""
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


def repeated(file: str, field: Field) -> list[str]:
    """Return lines that tell which names occur more than once."""
    if not field.repeated:
        return []
    names = counted(len(field.repeated), "name occurs", "names occur")
    lines = [f"In {file}, {names} more than once, and each of these entries counts:"]
    for entries in field.repeated[:MOST_REPEATED]:
        rows = ", ".join(row_name(field.row_word, entry.row) for entry in entries)
        lines.append(f"  {entries[0].name[:40]}: {field.row_word}s {rows}")
    if len(field.repeated) > MOST_REPEATED:
        lines.append(f"  and {len(field.repeated) - MOST_REPEATED:,} more")
    return lines


def tell_left_out(
    files: Sequence[str], fields: list[Field], keep: str | None, as_json: bool
) -> None:
    lines = []
    for file, field in zip(files, fields):
        lines += left_out(file, field) + repeated(file, field)
    if not keep and any(field.repeated for field in fields):
        lines.append("--keep last or --keep first counts one entry for each person.")
    if as_json:
        for line in lines:
            note(line)
    elif lines:
        say("", *lines)


def tell_if_slow(rules: blotto.Rules, scores: float) -> None:
    """`scores` is about how many the command will ask of the rule."""
    if rules.own and not rules.own.is_compiled and scores >= MANY_SCORES:
        note(
            f"{rules.own} runs as plain Python. With @numba.njit on score, and on the functions "
            "that it calls, loops over numbers run 10 to 100 times as fast."
        )


def field_options(command: Any) -> Any:
    about = 'Score against the entries of this file, or "example", in place of the round robin.'
    add_ranking = options(Ranking)
    add_reading = options(Reading)
    add_field = click.option("--field", metavar="FILE", help=about)
    return add_field(add_reading(add_ranking(command)))


def field_toolbox(values: dict[str, Any]) -> Any:
    """Return the toolbox of `evolve --field` or `--rank-by mean`, or None without those options."""
    ranking = Ranking.of(given(Ranking, values))
    if values.get("field"):
        return _against_field(values, ranking)
    idle = [name.replace("_", "-") for name in given(Reading, values)]
    if ranking.points:
        idle.append("points")
    if idle:
        raise InputError(f"--{idle[0]} would have no effect without --field")
    if not ranking.by_mean:
        return None
    settings = given(MethodOptions(blotto.MENU), values)
    if choose(blotto.MENU, settings).evaluation not in (ROUND_ROBIN, MEAN_SCORE):
        raise InputError("--rank-by mean ranks a round robin, and this evaluation is another")
    rules = blotto.Rules.of(given(blotto.Rules, values))
    return blotto.toolbox(rules, **settings | {"evaluation": MEAN_SCORE.name})


def _against_field(values: dict[str, Any], ranking: Ranking) -> Any:
    settings = given(MethodOptions(blotto.MENU), values)
    chosen = choose(blotto.MENU, settings).evaluation
    if chosen is not ROUND_ROBIN or values["evaluation"] or values["enemy_soldiers"]:
        raise InputError(
            "--field is the only opponent, "
            "so it doesn't go with --algorithm, --evaluation or --enemy-soldiers"
        )
    rules, (field,) = read_fields([values["field"]], values)
    ranking.check(rules)
    for line in left_out(values["field"], field) + repeated(values["field"], field):
        note(line)
    keywords: dict[str, Any] = {"entries": field.typed(), "source": Path(values["field"]).name}
    if ranking.by_mean:
        keywords["rank_by"] = "mean"
    if ranking.points:
        keywords["points"] = ",".join(map(str, ranking.points))
    toolbox = blotto.toolbox(rules, **settings)
    toolbox.register("evaluate", blotto.against_field, toolbox, **keywords)
    return toolbox
