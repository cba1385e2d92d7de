"""The --entry of rank: reading the user's own allocations, and telling how they would have done."""

from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evo_blotto.cli.fields import left_out
from evo_blotto.cli.terminal import note, print_table, say
from evo_blotto.games import blotto
from evo_blotto.games.blotto.rules import split_list
from evo_blotto.settings import InputError, plainly
from evo_blotto.wording import counted, percent, shortened

if TYPE_CHECKING:
    from evo_blotto.contest.entrant import Candidate, Entrant
    from evo_blotto.contest.field import Field

#: This many candidates are shown battle by battle.
MOST_EXPLAINED = 5


def read_entries(
    texts: Sequence[str], rules: blotto.Rules, field: "Field", reading: dict[str, Any]
) -> list[Sequence[Any]]:
    """Each text is an allocation, or a file of some. `reading` has the options for the field."""
    from evo_blotto.contest.entrant import MOST_CANDIDATES, checked_entry
    from evo_blotto.contest.field import as_numbers, pooled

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


def _read_file(file: str, rules: blotto.Rules, reading: dict[str, Any]) -> "Field":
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
    """So that it can be typed again: a third is 1/3."""
    cells = []
    for troops in allocation:
        simple = Fraction(troops).limit_denominator(10**6)
        cells.append(str(plainly(simple) if float(simple) == troops else troops))
    return ",".join(cells)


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
    from evo_blotto.contest.entrant import MOST_BATTLES, MOST_MOVED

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
