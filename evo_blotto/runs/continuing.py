"""Going on with the run that a folder holds."""

import sys
from pathlib import Path

from evo_blotto.core.toolbox import Toolbox
from evo_blotto.numerics.compiling import interruptible
from evo_blotto.runs import folder, replay
from evo_blotto.runs.files import Mark
from evo_blotto.runs.run import Run
from evo_blotto.runs.setup import differences
from evo_blotto.settings import InputError
from evo_blotto.wording import counted


def take_up(run: Run, toolbox: Toolbox, out: Path) -> list[Mark]:
    """Take up what the folder holds, unless that is another run."""
    if not folder.begun(out):  # A run that failed before its first checkpoint has nothing to lose.
        if (out / folder.SETUP).exists():
            seed = folder.read_setup(out)["seed"]
            if run.setup["seed"] is None:
                run.setup["seed"] = seed
        return folder.restore(run, toolbox)

    old = folder.read_setup(out)
    folder.check_unedited(out, old)
    if run.setup["seed"] is None:
        run.setup["seed"] = old["seed"]
    run.setup["versions"] = old["versions"]
    changed = differences(old, run.setup) or _edited_data(toolbox, out)
    if changed:
        raise InputError(
            f"{out} holds another run: {'; '.join(changed[:3])}. "
            "Choose another folder, or overwrite this one with overwrite=True or --overwrite"
        )
    marks = folder.restore(run, toolbox)
    run.require(*folder.TABLES)
    _refuse_longer(run)
    with interruptible():
        warning = replay.check(run, toolbox)
    _announce(run, warning)
    return marks


def _edited_data(toolbox: Toolbox, out: Path) -> list[str]:
    files = toolbox.game.script.data_files if toolbox.game.script else None
    edited = files.edited(folder.saved_data_files(out)) if files else []
    return [f"{name}, which its rules read, has been edited" for name in edited]


def _refuse_longer(run: Run) -> None:
    """Refuse a saved run that has gone past the generations or the budget now asked for."""
    _, played = run.series("played")
    budget = run.setup["budget"]
    overspent = budget and (played[:-1] >= budget).any()
    if run.last.number > run.setup["generations"] or overspent:
        length = counted(run.last.number, "generation")
        raise InputError(f"{run.out} holds a longer run, of {length}, and a run is never cut short")


def _announce(run: Run, warning: str) -> None:
    """Say that a saved run was taken up, since the user may have expected a new one."""
    if run.finished:
        length = counted(run.last.number, "generation")
        news = f"Returned the saved run in {run.out}, which had already finished its {length}"
    else:
        news = f"Continued the saved run in {run.out} from generation {run.last.number:,}"
    if warning:
        news += f"; {warning}"
    print(f"{news}.", file=sys.stderr, flush=True)
