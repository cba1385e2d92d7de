"""The run that a folder holds is continued only if the script still makes that run.

Reading the script can't tell, since it may draw on any module, file or variable. But runs are
repeatable. So the first generations and the latest are bred again, and held against the folder.
"""

import json
import sys
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from evo_blotto.core.memory import played
from evo_blotto.core.run_log import NOTHING, Generation
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.numerics.compiling import interruptible
from evo_blotto.runs import folder, upgrade
from evo_blotto.runs.files import Mark
from evo_blotto.runs.run import RecordedRun
from evo_blotto.runs.setup import differences, has_own_code
from evo_blotto.runs.statistics import update_halls
from evo_blotto.settings import InputError
from evo_blotto.wording import counted, listing

#: The first generations that are bred again: FIRST, and one more for every LONGER in the run,
#: up to MOST_FIRST.
FIRST = 2
LONGER = 100
MOST_FIRST = 20
#: The seconds spent on finding where a difference starts.
PATIENCE = 10
#: These are the likely causes of a difference that only breeding shows.
CAUSES = (
    "The script has changed, or something that it reads, or it keeps a state outside toolbox.memory"
)


def continue_saved(run: RecordedRun, toolbox: Toolbox, out: Path, halls: list[Any]) -> list[Mark]:
    """Take up what the claimed folder holds, unless that is another run."""
    if not folder.begun(out):  # A run that failed before its first checkpoint has nothing to lose.
        return folder.restore(run, toolbox)

    old = folder.read_setup(out)
    run.setup |= {name: old[name] for name in ("versions", "dense_start") if name in old}
    changed = differences(old, run.setup) or _edited_data(toolbox, out)
    if changed:
        raise _another_run(out, "; ".join(changed[:3]))
    marks = folder.restore(run, toolbox)
    run.require(*folder.TABLES)
    upgrade.keep_the_logbooks_form(run, toolbox, old)
    _refuse_longer(run)
    with interruptible():
        # A state that isn't ours can't be wound back, so such a run is checked as it is bred again.
        warning = "" if toolbox.has_foreign_state else _check(run, toolbox, out)
    _announce(run, warning)
    # A folder holds neither the past populations that halls must see, nor a user's own state.
    if halls or toolbox.has_foreign_state:
        _breed_all_again(run, toolbox, out, halls)
    return marks


def _another_run(out: Path, reason: str) -> InputError:
    return InputError(
        f"{out} holds another run: {reason}. "
        "Choose another folder, or overwrite this one with overwrite=True or --overwrite"
    )


def _edited_data(toolbox: Toolbox, out: Path) -> list[str]:
    files = toolbox.game.script.data_files if toolbox.game.script else None
    edited = files.edited(folder.saved_data_files(out)) if files else []
    return [f"{name}, which its rules read, has been edited" for name in edited]


def _refuse_longer(run: RecordedRun) -> None:
    """Refuse a saved run that has gone past the generations or the budget now asked for."""
    _, amounts = run.series("played")
    budget = run.setup["budget"]
    overspent = budget and (amounts[:-1] >= budget).any()
    if run.last.number > run.setup["generations"] or overspent:
        length = counted(run.last.number, "generation")
        raise InputError(f"{run.out} holds a longer run, of {length}, and a run is never cut short")


def _announce(run: RecordedRun, warning: str) -> None:
    """Say that a saved run was taken up, since the user may have expected a new one."""
    if run.finished:
        length = counted(run.last.number, "generation")
        news = f"Returned the saved run in {run.out}, which had already finished its {length}"
    else:
        news = f"Continued the saved run in {run.out} from generation {run.last.number:,}"
    if warning:
        news += f"; {warning}"
    print(f"{news}.", file=sys.stderr, flush=True)


def _breed_all_again(run: RecordedRun, toolbox: Toolbox, out: Path, halls: list[Any]) -> None:
    print("Breeding the saved generations again.", file=sys.stderr, flush=True)
    for generation in islice(run.bred(toolbox), run.last.number + 1):
        if not run.upgraded_at and not _same_rows(run, toolbox, generation):
            difference = f"from generation {generation.number:,}"
            raise _another_run(out, f"bred again, it differs {difference}. {CAUSES}")
        update_halls(halls, generation)


def _check(run: RecordedRun, toolbox: Toolbox, out: Path) -> str:
    """Refuse a toolbox that makes another run. If an upgrade may be the cause, return a warning."""
    difference = _first_difference(run, toolbox)
    if not difference:
        return ""
    upgrades = _upgrades(run, folder.saved_provenance(out))
    if not upgrades:
        raise _another_run(out, f"bred again, it differs {difference}. {CAUSES}")
    run.upgraded_at = run.last.number + 1
    run.earlier = run.last
    return (
        f"{listing(upgrades)} changed since it was saved, and bred again it differs {difference}, "
        "so this run differs from an unbroken one"
    )


def _first_difference(run: RecordedRun, toolbox: Toolbox) -> str:
    """Say where the toolbox's run first differs from the folder's, or return "" if nowhere."""
    last = run.last.number
    from_start = _replayed(run, toolbox, NOTHING)
    if run.upgraded_at:  # The start was made with other libraries.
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
    """Yield each generation's number after `start`, and whether it comes out as in the folder."""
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


def _upgrades(run: RecordedRun, provenance: folder.Provenance) -> list[str]:
    """Return the changes outside the script that can explain a difference."""
    now = folder.libraries()
    before = run.setup["versions"] | provenance.libraries
    changed = {name for name in now if name in before and before[name] != now[name]}
    if upgrade.may_breed_otherwise(run.setup, before["evo-blotto"]):
        changed &= {"evo-blotto"}
    elif has_own_code(run.setup) or not provenance.checksums:
        # An edit to the script, or to a setup.json without checksums, is the likelier cause.
        changed.discard("evo-blotto")
    return [f"{name} ({before[name]} to {now[name]})" for name in sorted(changed)]
