"""Going on with the run that a folder holds."""

import sys
from pathlib import Path

from evo_blotto.core.toolbox import Toolbox
from evo_blotto.numerics.compiling import interruptible
from evo_blotto.runs import folder, replay, upgrade
from evo_blotto.runs.files import Mark
from evo_blotto.runs.run import RecordedRun
from evo_blotto.runs.setup import differences
from evo_blotto.settings import InputError
from evo_blotto.wording import counted


def continue_saved(run: RecordedRun, toolbox: Toolbox, out: Path) -> list[Mark]:
    """Take up what the folder holds, unless that is another run."""
    if not folder.begun(out):  # A run that failed before its first checkpoint has nothing to lose.
        return folder.restore(run, toolbox)

    old = folder.read_setup(out)
    folder.check_unedited(out, old)
    run.setup["versions"] = old["versions"]
    if "dense_start" in old:
        run.setup["dense_start"] = old["dense_start"]
    else:
        del run.setup["dense_start"]
    changed = differences(upgrade.brought_up_to_date(old), run.setup) or _edited_data(toolbox, out)
    if changed:
        raise InputError(
            f"{out} holds another run: {'; '.join(changed[:3])}. "
            "Choose another folder, or overwrite this one with overwrite=True or --overwrite"
        )
    marks = folder.restore(run, toolbox)
    run.require(*folder.TABLES)
    run.left_out = upgrade.columns_left_out(run.columns)
    _refuse_longer(run)
    with interruptible():
        # A state that isn't ours can't be wound back, so such a run is checked as it is bred again.
        warning = "" if toolbox.has_foreign_state else replay.check(run, toolbox)
    _announce(run, warning)
    return marks


def _edited_data(toolbox: Toolbox, out: Path) -> list[str]:
    files = toolbox.game.script.data_files if toolbox.game.script else None
    edited = files.edited(folder.saved_data_files(out)) if files else []
    return [f"{name}, which its rules read, has been edited" for name in edited]


def _refuse_longer(run: RecordedRun) -> None:
    """Refuse a saved run that has gone past the generations or the budget now asked for."""
    _, played = run.series("played")
    budget = run.setup["budget"]
    overspent = budget and (played[:-1] >= budget).any()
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
