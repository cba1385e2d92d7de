"""The run that a folder holds is continued only if the script still makes that run.

Reading the script can't tell, since it may draw on any module, file or variable. But runs are
repeatable. So the first generations and the latest are bred again, and held against the folder.
"""

import json
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np

from evo_blotto.core.memory import played
from evo_blotto.core.run_log import NOTHING, Generation
from evo_blotto.core.simulation import OR_UNREPEATABLE, Simulation
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.numerics.compiling import interruptible
from evo_blotto.runs import folder, provenance
from evo_blotto.runs.files import Mark
from evo_blotto.runs.run import RecordedRun
from evo_blotto.runs.setup import Setup, differences, has_another_play, has_own_code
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
#: A run keeps these entries of its first setup.
KEPT = ("versions", "dense_start", "behaviour")
#: These are the likely causes of a difference that only breeding shows.
CAUSES = (
    "The script has changed, or something that it reads, or it keeps a state outside "
    f"toolbox.memory. {OR_UNREPEATABLE}"
)
OTHER_TESTS = "its test matches come out differently"

_is_asked_for = ContextVar("is_asked_for", default=False)


@contextmanager
def asked_for() -> Iterator[None]:
    """Within this block a run goes on even if something outside its script prevents the check."""
    token = _is_asked_for.set(True)
    try:
        yield
    finally:
        _is_asked_for.reset(token)


def continue_saved(run: RecordedRun, toolbox: Toolbox, out: Path, halls: list[Any]) -> list[Mark]:
    """Take up what the claimed folder holds, unless that is another run."""
    if not folder.begun(out):  # A run that failed before its first checkpoint has nothing to lose.
        return folder.restore(run, toolbox)

    old = folder.read_setup(out)
    hashes = {old.get("behaviour"), run.setup.get("behaviour")}
    if "dense_start" not in old:  # The first releases had none, and their runs go on without.
        del run.setup["dense_start"]
    run.setup |= {name: old[name] for name in KEPT if name in old}
    changed = differences(old, run.setup) or _edited_data(toolbox, out)
    if changed:
        raise _another_run(out, "; ".join(changed[:3]))
    marks = folder.restore(run, toolbox)
    run.require(*folder.TABLES)
    _refuse_longer(run)
    if old.get("measure_budget") != run.setup.get("measure_budget"):
        run.conclusions, run.saved_conclusions = {}, set()
    if not run.is_repeatable:
        _announce(run, _unchecked(run, toolbox, halls))
        return marks
    if not old.get("repeatable", True):
        raise InputError(
            f"the run in {out} can't be checked. To go on, give repeatable=False again"
        )

    has_other_tests = len(hashes) > 1 and all(hashes) and not run.upgraded_at
    obstacles = partial(_obstacles, run, old, out)
    if has_other_tests and not obstacles():
        raise _another_run(out, "the code of its game is another, as its test matches show")
    with interruptible():
        # A state that isn't ours can't be wound back, so such a run is checked as it is bred again.
        difference = "" if toolbox.has_foreign_state else _first_difference(run, toolbox)
        warning = _judged(run, OTHER_TESTS if has_other_tests else difference, obstacles)
        # A folder holds neither the past populations that halls must see, nor a user's own state.
        if halls or toolbox.has_foreign_state:
            warning = _breed_all_again(run, toolbox, halls, obstacles) or warning
    if run.simulator:
        run.simulator.counts()  # The run has counted these matches already.
    _announce(run, warning)
    return marks


def plays_otherwise(toolbox: Toolbox, out: Path) -> bool:
    """Tell whether the test matches show another game than the run's, on a machine like its own."""
    setup = folder.read_setup(out)
    script = toolbox.game.script
    hashes = {setup.get("behaviour"), script.behaviour() if script else None}
    if "" in hashes:  # There are no test matches, which leaves the source.
        return has_another_play(toolbox, setup)
    if len(hashes) == 1:
        return False
    was_moved = folder.begun(out) and (folder.saved_provenance(out).upgraded_at or _upgrades(out))
    return None in hashes or not was_moved


def _unchecked(run: RecordedRun, toolbox: Toolbox, halls: list[Any]) -> str:
    """Go on without breeding anything again, and return a warning if something is missing then."""
    if toolbox.has_foreign_state and not run.finished:
        raise InputError(
            f"the run in {run.out} can't go on, since a folder doesn't hold the state of generate "
            "and update, and with repeatable=False it can't be bred again. Start a new run from it"
        )
    update_halls(halls, run.last)
    return "the halloffame has seen none of its earlier generations" if halls else ""


def _another_run(out: Path | None, reason: str) -> InputError:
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


def _breed_all_again(
    run: RecordedRun, toolbox: Toolbox, halls: list[Any], obstacles: Callable[[], list[str]]
) -> str:
    print("Breeding the saved generations again.", file=sys.stderr, flush=True)
    warning = ""
    for generation in islice(run.bred(toolbox), run.last.number + 1):
        if not run.upgraded_at and not _same_rows(run, toolbox, generation):
            warning = _judged(run, _from(generation.number), obstacles)
        update_halls(halls, generation)
    return warning


def _from(generation: int) -> str:
    return f"bred again it differs from generation {generation:,}"


def _judged(run: RecordedRun, difference: str, obstacles: Callable[[], list[str]]) -> str:
    """Refuse a run that differs, or else return a warning that says why it goes on."""
    if not difference:
        return ""
    if not obstacles():
        raise _another_run(run.out, f"{difference}. {CAUSES}")
    cause = f"{listing(obstacles())}, and {difference}"
    if has_own_code(run.setup) and not _is_asked_for.get():
        raise InputError(
            f"the run in {run.out} can't be checked against the script: {cause}. If the script is "
            "unchanged, go on with evo_blotto.resume, or give repeatable=False"
        )
    run.upgraded_at = run.last.number + 1
    run.earlier = run.last
    return f"{cause}, so this run differs from an unbroken one"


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
            return _from(reached)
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
            return _from(reached)
        if time.monotonic() > deadline:
            break
    return f"{_from(late)} or before"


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
        row, champion = run.recorded(toolbox, population)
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


def _obstacles(run: RecordedRun, old: Setup, out: Path) -> list[str]:
    """Return what, apart from the script, can explain a difference."""
    upgrades = _upgrades(out)
    found = [f"{listing(upgrades)} changed since it was saved"] if upgrades else []
    before, now = Simulation.among(old), Simulation.among(run.setup)
    if run.failed:
        found.append("some of its matches have failed")
    elif (before.is_by_match, before.skips) != (now.is_by_match, now.skips):
        found.append("it was made with other settings for failed or cached matches")
    return found


def _upgrades(out: Path) -> list[str]:
    setup = folder.read_setup(out)
    now = provenance.libraries(setup)
    before = setup["versions"] | folder.saved_provenance(out).libraries
    changed = {name for name in now if name in before and before[name] != now[name]}
    return [f"{name} ({before[name]} to {now[name]})" for name in sorted(changed)]
