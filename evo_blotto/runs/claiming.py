"""A run claims its folder in such a way that no file of anyone else's is lost."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from evo_blotto.runs import folder, seals, upgrade
from evo_blotto.runs.files import Mark, check_writable, is_as_written, locked
from evo_blotto.runs.folder import (
    CHECKPOINT,
    FITNESS,
    MEASURES,
    REPORT,
    RUN,
    SETUP,
    SOLUTION,
    TABLES,
)
from evo_blotto.runs.seals import FIGURES, remove_figures
from evo_blotto.runs.setup import KEYS
from evo_blotto.settings import InputError


@contextmanager
def claimed(out: Path, keeps_lineage: bool, overwrite: bool, report: bool) -> Iterator[None]:
    """Hold the folder for a run. It is refused if the run would replace a file that isn't ours."""
    check_writable(out)
    tables = TABLES if keeps_lineage else TABLES[:2]
    _refuse_strangers(out, tables)
    with locked(out):
        _refuse_strangers(out, tables)  # Another process may have finished in the meantime.
        ours = _files_of_the_run(out, tables) if (out / SETUP).exists() else []
        seals.check_replaceable(out / MEASURES, RUN)
        earlier = upgrade.unsealed_report(out)
        for name in (REPORT, FITNESS):
            if report and out / name not in earlier:
                seals.check_replaceable(out / name, RUN)
        if overwrite:
            upgrade.set_aside(earlier)
            _clear(out, ours)
        yield


def _refuse_strangers(out: Path, tables: tuple[str, ...]) -> None:
    if (out / SETUP).exists():
        folder.read_setup(out)
        return
    for name in (SETUP, *tables, CHECKPOINT, REPORT, FITNESS, SOLUTION):
        if os.path.lexists(out / name):
            raise InputError(
                f"{out} already holds a {name}, and no run to continue. Choose another folder"
            )


def _files_of_the_run(out: Path, tables: tuple[str, ...]) -> list[Path]:
    """Return the saved run's files, in a safe order for removal. Each must be unedited."""
    setup = folder.read_setup(out)
    folder.check_unedited(out, setup)
    if not setup.keys() <= KEYS:
        raise seals.not_ours(out / SETUP, RUN)
    if folder.begun(out):
        marks, generation = folder.saved_marks(out)
    else:
        folder.check_nothing_is_lost(out)
        marks, generation = [], -1

    # A table that the saved run lacks, and the new one needs, must be free or just begun.
    by_name = dict.fromkeys(tables, Mark()) | dict(zip(TABLES, marks))
    paths = []
    for name, mark in by_name.items():
        path = out / name
        if os.path.lexists(path) and not is_as_written(path, mark, generation):
            raise InputError(
                f"{path} was cut short or changed after the run wrote it, or is not the run's. "
                "Move it away, or choose another folder"
            )
        paths.append(path)
    return [*paths, out / CHECKPOINT, out / SETUP]


def _clear(out: Path, paths: list[Path]) -> None:
    remove_figures(out / FIGURES, REPORT)
    for name in (REPORT, FITNESS, MEASURES):
        seals.remove(out / name, RUN)
    for path in paths:
        path.unlink(missing_ok=True)
