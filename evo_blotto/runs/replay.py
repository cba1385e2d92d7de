"""Whether a script still makes the run that its folder holds.

Reading the script can't tell, since it may draw on any module, file or variable. But runs are
repeatable. So the first generations and the latest are bred again, and held against the folder.
"""

import json
import sys
import time
from collections.abc import Iterator
from itertools import islice

import numpy as np

from evo_blotto.core.memory import played
from evo_blotto.core.run_log import NOTHING, Generation
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.runs import upgrade
from evo_blotto.runs.provenance import Provenance, libraries
from evo_blotto.runs.run import RecordedRun
from evo_blotto.runs.setup import has_own_code
from evo_blotto.settings import InputError
from evo_blotto.wording import listing

#: The first generations that are bred again: FIRST, and one more for every LONGER in the run,
#: up to MOST_FIRST.
FIRST = 2
LONGER = 100
MOST_FIRST = 20
#: The seconds spent on finding where a difference starts.
PATIENCE = 10


def check(run: RecordedRun, toolbox: Toolbox) -> str:
    """Refuse a toolbox that makes another run. If an upgrade is the cause, return a warning."""
    difference = _first_difference(run, toolbox)
    if not difference:
        return ""
    upgrades = _upgrades(run)
    if not upgrades:
        raise _another_run(run, difference)
    run.provenance = Provenance.of(run.setup, since=run.last.number + 1)
    run.earlier = run.last
    return (
        f"{listing(upgrades)} changed since it was saved, and bred again it differs {difference}, "
        "so this run differs from an unbroken one"
    )


def bred_again(run: RecordedRun, toolbox: Toolbox) -> Iterator[Generation]:
    """All the saved generations, for an object whose state only they can bring back."""
    print("Breeding the saved generations again.", file=sys.stderr, flush=True)
    for generation in islice(run.bred(toolbox), run.last.number + 1):
        is_comparable = not (run.provenance and run.provenance.since)
        if is_comparable and not _same_rows(run, toolbox, generation):
            raise _another_run(run, f"from generation {generation.number:,}")
        yield generation


def _another_run(run: RecordedRun, difference: str) -> InputError:
    return InputError(
        f"{run.out} holds another run: bred again, it differs {difference}. "
        "The script has changed, or something that it reads, "
        "or it keeps a state outside toolbox.memory. "
        "Choose another folder, or overwrite this one with overwrite=True or --overwrite"
    )


def _first_difference(run: RecordedRun, toolbox: Toolbox) -> str:
    """In words, where the toolbox's run leaves the folder's. Empty if nowhere."""
    last = run.last.number
    from_start = _replayed(run, toolbox, NOTHING)
    if run.provenance and run.provenance.since:  # The start was made with other libraries.
        from_start = iter(())
    first = min(FIRST + last // LONGER, MOST_FIRST)
    # Without an earlier generation to start from, the only way to the latest is from the start.
    has_earlier = run.earlier.number >= 0
    can_skip = run.earlier.number > first + FIRST
    deadline = time.monotonic() + PATIENCE
    reached = -1
    for reached, same in from_start:
        if not same:
            return f"from generation {reached:,}"
        out_of_time = not has_earlier and time.monotonic() > deadline
        if reached >= first and (can_skip or out_of_time):
            break
    if reached == last or not has_earlier:
        return ""

    latest = _replayed(run, toolbox, run.earlier)
    late = next((number for number, same in latest if not same), None)
    if late is None:
        return ""

    # The runs do differ. Go on from the start for a while, to say where that begins.
    deadline = time.monotonic() + PATIENCE
    for reached, same in from_start:
        if not same:
            return f"from generation {reached:,}"
        if time.monotonic() > deadline:
            break
    return f"from generation {late:,} or before"


def _replayed(run: RecordedRun, toolbox: Toolbox, start: Generation) -> Iterator[tuple[int, bool]]:
    """The number of each generation after `start`, and whether it comes out as in the folder."""
    course = run.bred(toolbox, start)
    for number in range(start.number + 1, run.last.number + 1):
        generation = next(course)
        same = _same_rows(run, toolbox, generation)
        if number == run.last.number:
            same = same and _same_populations(toolbox, generation, run.last)
        yield number, same


def _same_rows(run: RecordedRun, toolbox: Toolbox, generation: Generation) -> bool:
    for side, population in enumerate(generation.populations):
        row, champion = toolbox.record(population)
        row |= run.statistics(population)
        place = generation.number * run.game.sides + side
        logged = run.row(place)
        row = {column: cell for column, cell in row.items() if cell not in (None, "")}
        row = {column: cell for column, cell in row.items() if column not in run.left_out}
        if not all(_same_cell(cell, logged.get(column)) for column, cell in row.items()):
            return False
        if logged["played"] != played(generation.memory):
            return False
        if tuple(champion) != tuple(run.logged_champions[place]):
            return False
    return True


def _same_cell(cell: object, logged: object) -> bool:
    """The logbook has been through a file, where a user's own column may have become text."""
    return bool(cell == logged) or str(logged) in (str(cell), json.dumps(cell, default=str))


def _same_populations(toolbox: Toolbox, first: Generation, second: Generation) -> bool:
    for one, other in zip(first.populations, second.populations):
        ours = toolbox.pack(one)
        theirs = toolbox.pack(other)
        for name in ours.keys() & theirs.keys():
            if not np.array_equal(ours[name], theirs[name]):
                return False
    return True


def _upgrades(run: RecordedRun) -> list[str]:
    """The changes outside the script that can explain a difference."""
    now = libraries()
    before = _libraries_before(run)
    changed = {name for name in now if name in before and before[name] != now[name]}
    if upgrade.may_breed_otherwise(run.setup, before["evo-blotto"]):
        changed &= {"evo-blotto"}
    elif not run.provenance:
        # Else any edit to a folder of an earlier release would pass for an upgrade.
        changed.discard("evo-blotto")
    elif has_own_code(run.setup) and "streams" not in changed:
        # They draw as they did, so the script is the likelier cause.
        changed -= {"evo-blotto", "python", "numpy"}
    if changed == {"streams"}:
        return ["the random generators"]
    changed.discard("streams")
    return [f"{name} ({before[name]} to {now[name]})" for name in sorted(changed)]


def _libraries_before(run: RecordedRun) -> dict[str, str]:
    """The versions that made the saved run."""
    at_start = run.setup["versions"]
    if not run.provenance:
        return at_start
    before = at_start | run.provenance.libraries
    if not run.provenance.since:  # The start is as old as setup.json.
        now = libraries()
        before |= {name: old for name, old in at_start.items() if old != now.get(name)}
    return before
