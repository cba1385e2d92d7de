"""The run folder: reading one, and writing one as the run goes."""

import io
import json
import os
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from deap.base import Toolbox
from filelock import FileLock, Timeout

from evo_blotto.engine.loop import Generation
from evo_blotto.engine.record import Champion
from evo_blotto.runs.files import Mark, Table, read_table, replace
from evo_blotto.runs.run import Birth, Run
from evo_blotto.runs.setup import FORMAT, Setup, settings_of
from evo_blotto.settings import InputError

SETUP, CHECKPOINT = "setup.json", "checkpoint.npz"
TABLES = ("logbook.csv", "champions.csv", "lineage.csv")
REPORT, FITNESS = "report.html", "fitness.png"
#: The least time between checkpoints. When they are written changes no result.
SECONDS = 2


@contextmanager
def damage_named(path: Path) -> Iterator[None]:
    """Turn the many ways in which a file can fail to parse into one error that names it."""
    try:
        yield
    except InputError:
        raise
    except (
        ValueError,
        LookupError,
        TypeError,
        AttributeError,
        EOFError,
        zipfile.BadZipFile,
        zlib.error,
    ) as error:
        raise InputError(f"{path} is damaged: {type(error).__name__}: {error}") from None
    except FileNotFoundError as error:
        raise InputError(f"{error.filename} is missing") from None


@contextmanager
def claimed(folder: Path) -> Iterator[None]:
    """Hold the folder against other processes. The system lets go if this one is killed."""
    if folder.exists() and not folder.is_dir():
        raise InputError(f"{folder} is a file, not a folder")
    if not (folder / SETUP).exists():
        for name in (*TABLES, CHECKPOINT, REPORT, FITNESS):
            if (folder / name).exists():
                raise InputError(f"{folder} already holds a {name}, and no run to continue. Choose another folder")
    folder.mkdir(parents=True, exist_ok=True)
    lock = FileLock(folder / ".lock", blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise InputError(f"another process is writing {folder}") from None
    try:
        yield
    finally:
        lock.release()


def begun(folder: Path) -> bool:
    """Whether a run there has saved a generation, and so has something to go on from or to lose."""
    return (folder / CHECKPOINT).exists()


def read_setup(folder: Path) -> Setup:
    if not (folder / SETUP).is_file():
        raise InputError(f"{folder} is not a run folder: it has no {SETUP}")
    with damage_named(folder / SETUP):
        setup = json.loads((folder / SETUP).read_bytes())
        if setup["format"] > FORMAT:
            raise InputError(f"{folder} has format {setup['format']}, and needs a newer evo-blotto than this one")
        settings_of(setup)
    return setup


def restore(run: Run, toolbox: Toolbox) -> list[Mark]:
    """Fill the run from its folder, as of the checkpoint. Returns how far the tables are vouched for."""
    assert run.out
    if not begun(run.out):
        # The first checkpoint follows generation 0, so a longer logbook has lost its checkpoint.
        logbook = run.out / TABLES[0]
        if logbook.exists() and logbook.read_bytes().count(b"\n") > 1 + run.game.sides:
            raise InputError(f"{run.out / CHECKPOINT} is missing")
        return [Mark()] * (3 if run.game.keeps_lineage else 2)
    with damage_named(run.out / CHECKPOINT), np.load(run.out / CHECKPOINT, allow_pickle=False) as saved:

        def part(prefix: str) -> dict[str, Any]:
            arrays = {name.removeprefix(prefix): saved[name] for name in saved if name.startswith(prefix)}
            return {name: array if array.ndim else array.item() for name, array in arrays.items()}

        populations = [toolbox.unpack(part(f"side{side}."), side) for side in range(run.game.sides)]
        run.last = Generation(int(saved["generation"]), populations, part("memory."))
        marks = [Mark(*mark) for mark in saved["marks"].tolist()]
        rows, champions, *lineage = (read_table(run.out / name, mark, "genome") for name, mark in zip(TABLES, marks))
        for row, champion in zip(rows, champions, strict=True):
            run.log(row, Champion(*map(champion.__getitem__, Champion._fields)))
        run.births = [Birth(*map(row.__getitem__, Birth._fields)) for table in lineage for row in table]
    return marks


class Writer:
    """Appends each generation to the tables, and checkpoints now and then, and on leaving for any reason."""

    def __init__(self, run: Run, toolbox: Toolbox, marks: list[Mark]) -> None:
        assert run.out
        self.run, self.folder, self.toolbox, self.marks = run, run.out, toolbox, marks
        self.tables: list[Table] = []
        self.unsaved: tuple[Generation, list[Mark]] | None = None
        self.due = 0.0

    def __enter__(self) -> "Writer":
        replace(self.folder / SETUP, json.dumps(self.run.setup, indent=2).encode() + b"\n")
        return self

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        try:
            self._checkpoint()
            if isinstance(error, KeyboardInterrupt):
                error.add_note(f"The run in {self.folder} is saved. To go on, run the script again.")
        finally:
            for table in self.tables:
                table.file.close()

    def append(self) -> None:
        """Write the run's latest generation."""
        run, sides = self.run, self.run.game.sides
        rows = list(map(run.row, range(-sides, 0)))
        champions = [
            {key: row[key] for key in ("generation", "side") if key in row} | champion._asdict()
            for row, champion in zip(rows, run.champions[-sides:])
        ]
        if not self.tables:
            firsts = zip(TABLES, self.marks, (run.columns, champions[0], [*Birth._fields, "genome"]))
            self.tables = [Table(self.folder / name, mark, list(first)) for name, mark, first in firsts]
        births = [birth._asdict() | {"genome": genome} for birth, genome in run.newborn(run.last)]
        for table, new in zip(self.tables, (rows, champions, births)):
            table.append(new)
        # One assignment, so that Ctrl-C never parts a generation from its marks.
        self.unsaved = run.last, [table.mark for table in self.tables]
        if (now := time.monotonic()) >= self.due:
            self._checkpoint()
            self.due = now + max(SECONDS, 20 * (time.monotonic() - now))

    def _checkpoint(self) -> None:
        if not self.unsaved:
            return
        generation, marks = self.unsaved
        arrays: dict[str, Any] = {"generation": generation.number, "marks": marks}
        arrays |= {f"memory.{name}": value for name, value in sorted(generation.memory.items())}
        for side, population in enumerate(generation.populations):
            arrays |= {f"side{side}.{name}": array for name, array in self.toolbox.pack(population).items()}
        for table in self.tables:
            os.fsync(table.file.fileno())
        np.savez(content := io.BytesIO(), allow_pickle=False, **arrays)
        replace(self.folder / CHECKPOINT, content.getvalue())
        self.unsaved = None
