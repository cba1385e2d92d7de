"""This module reads a run folder, and writes one as the run goes."""

import io
import json
import os
import time
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np

from evo_blotto.core.game import from_stored
from evo_blotto.core.memory import check_storable
from evo_blotto.core.run_log import Champion, Generation
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.runs import seals, upgrade
from evo_blotto.runs.files import Mark, Table, read_table, replace
from evo_blotto.runs.provenance import Provenance, checksums, libraries
from evo_blotto.runs.run import Birth, RecordedRun
from evo_blotto.runs.setup import (
    FORMAT,
    Setup,
    settings_of,
)
from evo_blotto.settings import InputError
from evo_blotto.wording import listing

SETUP = "setup.json"
CHECKPOINT = "checkpoint.npz"
LOGBOOK = "logbook.csv"
CHAMPIONS = "champions.csv"
LINEAGE = "lineage.csv"
TABLES = (LOGBOOK, CHAMPIONS, LINEAGE)
MEASURES = "measures.json"
REPORT = "report.html"
FITNESS = "fitness.png"
#: The owner in the seals of those three.
RUN = "run"
#: What `solve` writes. It can't share a folder with a run, since `play` takes a folder as one side.
SOLUTION = "strategy.json"
#: In the checkpoint, this starts the names of the arrays of an earlier generation.
EARLIER = "earlier."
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
def _checkpoint_of(folder: Path) -> Iterator[Any]:
    path = folder / CHECKPOINT
    with damage_named(path), np.load(path, allow_pickle=False) as saved:
        yield saved


def begun(folder: Path) -> bool:
    """Tell whether a run there has saved a generation, and so has something to lose."""
    return (folder / CHECKPOINT).exists()


def read_setup(folder: Path) -> Setup:
    if not (folder / SETUP).is_file():
        raise InputError(f"{folder} is not a run folder: it has no {SETUP}")
    with damage_named(folder / SETUP):
        setup = json.loads((folder / SETUP).read_bytes())
        if setup["format"] > FORMAT:
            raise InputError(
                f"{folder} has format {setup['format']}, and needs a newer evo-blotto than this one"
            )
        setup = upgrade.with_current_calls(setup)
        settings_of(setup)
    return setup


def check_unedited(folder: Path, setup: Setup) -> None:
    """Refuse a setup.json that no longer says how the run was made."""
    if not begun(folder):
        return
    now = checksums(setup)
    before = saved_provenance(folder).checksums
    edited = [name for name, checksum in before.items() if now.get(name) != checksum]
    if edited:
        raise InputError(
            f"{folder / SETUP} was edited, and no longer says how the run was made "
            f"from generation 0 on. Put back its {listing(edited)}"
        )


def check_nothing_is_lost(folder: Path) -> None:
    """The first checkpoint follows generation 0, so a longer logbook has lost its checkpoint."""
    logbook = folder / LOGBOOK
    if logbook.is_file() and b"\n1," in logbook.read_bytes():
        raise InputError(f"{folder / CHECKPOINT} is missing")


def saved_data_files(folder: Path) -> dict[str, str]:
    """Return by name the checksum of each file that the run's rules have read."""
    with _checkpoint_of(folder) as saved:
        return dict(saved["data_files"].tolist()) if "data_files" in saved else {}


def saved_provenance(folder: Path) -> Provenance:
    with _checkpoint_of(folder) as saved:
        return Provenance(*upgrade.provenance_in(saved))


def saved_sides(folder: Path) -> int:
    with _checkpoint_of(folder) as saved:
        return len({name.partition(".")[0] for name in saved if name.startswith("side")})


def saved_marks(folder: Path) -> tuple[list[Mark], int]:
    """Return the mark of each table that the run has, and the generation that they reach to."""
    with _checkpoint_of(folder) as saved:
        return [Mark(*mark) for mark in saved["marks"].tolist()], int(saved["generation"])


def restore(run: RecordedRun, toolbox: Toolbox) -> list[Mark]:
    """Fill the run from its folder, as of the checkpoint, and return the tables' marks.

    A table that was edited is noted in `run.damaged`, and is an error only where it is needed.
    """
    assert run.out
    if not begun(run.out):
        check_nothing_is_lost(run.out)
        tables = TABLES if run.game.view.keeps_lineage else (LOGBOOK, CHAMPIONS)
        return [Mark() for _ in tables]
    with _checkpoint_of(run.out) as saved:
        run.last = _generation(saved, "", toolbox)
        if EARLIER + "generation" in saved:
            run.earlier = _generation(saved, EARLIER, toolbox)
        run.kept.restore(saved)
    run.upgraded_at = saved_provenance(run.out).upgraded_at
    marks, _ = saved_marks(run.out)
    for name, mark in zip(TABLES, marks):
        try:
            with damage_named(run.out / name):
                _fill(run, name, read_table(run.out / name, mark, skip="genome"))
        except InputError as error:
            run.damaged[name] = str(error)
    if seals.is_ours(run.out / MEASURES, RUN):
        saved_measures = json.loads((run.out / MEASURES).read_bytes())
        if saved_measures["generation"] == run.last.number:
            run.conclusions = saved_measures["measures"]
            run.saved_conclusions = set(run.conclusions)
    if CHAMPIONS in run.damaged:
        toolbox.memory = dict(run.last.memory)
        run.last_champions = [toolbox.record(population)[1] for population in run.last.populations]
    return marks


def save_conclusions(run: RecordedRun) -> None:
    """Store the last measurements that the run has made, in place of any earlier ones."""
    assert run.out
    if not run.conclusions:
        seals.remove(run.out / MEASURES, RUN)
    if run.conclusions.keys() <= run.saved_conclusions:
        return
    run.saved_conclusions = set(run.conclusions)
    document = {"generation": run.last.number, "measures": dict(sorted(run.conclusions.items()))}
    seals.write(run.out / MEASURES, json.dumps(document).encode() + b"\n", RUN)


def _fill(run: RecordedRun, name: str, rows: Iterator[dict[str, Any]]) -> None:
    for row in rows:
        if name == LOGBOOK:
            run.add_row(row)
        elif name == CHAMPIONS:
            strategy = from_stored(run.game, row["strategy"])
            run.add_champion(Champion(row["id"], row["fitness"], strategy))
        else:
            run.births.append(Birth(row["generation"], row["id"], row["parents"], row["fitness"]))


def _generation(saved: Any, prefix: str, toolbox: Toolbox) -> Generation:
    def part(name: str) -> dict[str, Any]:
        start = f"{prefix}{name}."
        read = toolbox.game.encodings[0].from_the_checkpoint
        arrays = {
            key.removeprefix(start): read(saved[key]) for key in saved if key.startswith(start)
        }
        return {key: array if array.ndim else array.item() for key, array in arrays.items()}

    populations = [toolbox.unpack(part(f"side{side}"), side) for side in range(toolbox.game.sides)]
    return Generation(int(saved[prefix + "generation"]), populations, part("memory"))


def _arrays(generation: Generation, prefix: str, toolbox: Toolbox) -> dict[str, Any]:
    arrays: dict[str, Any] = {"generation": generation.number}
    check_storable(generation.memory)
    arrays |= {f"memory.{name}": value for name, value in sorted(generation.memory.items())}
    for side, population in enumerate(generation.populations):
        arrays |= {f"side{side}.{name}": array for name, array in toolbox.pack(population).items()}
    encoding = toolbox.game.encodings[0]
    return {prefix + name: encoding.for_the_checkpoint(array) for name, array in arrays.items()}


class Writer:
    """It appends each generation to the tables, and checkpoints now and then and on any exit."""

    def __init__(self, run: RecordedRun, toolbox: Toolbox, marks: list[Mark]) -> None:
        assert run.out
        self.run = run
        self.folder = run.out
        self.toolbox = toolbox
        self.marks = marks
        self.tables: list[Table] = []
        self.saved_columns = list(run.columns)
        self.unsaved: tuple[Generation, Generation, list[Mark]] | None = None
        self.provenance = Provenance(checksums(run.setup), libraries(run.setup), run.upgraded_at)
        self.due = 0.0

    def __enter__(self) -> "Writer":
        self.write_setup()
        return self

    def write_setup(self) -> None:
        path = self.folder / SETUP
        content = json.dumps(self.run.setup, indent=2).encode() + b"\n"
        if not path.exists() or path.read_bytes() != content:
            replace(path, content)

    def __exit__(self, _: object, error: BaseException | None, __: object) -> None:
        try:
            self._checkpoint()
            if isinstance(error, KeyboardInterrupt):
                error.add_note(
                    f"The run in {self.folder} is saved. To go on, run the script again."
                )
        finally:
            for table in self.tables:
                table.file.close()

    def append(self, run: RecordedRun) -> None:
        """Write the run's latest generation."""
        rows = [run.row(place) for place in range(-run.game.sides, 0)]
        champions = []
        for row, champion in zip(rows, run.last_champions):
            which = {key: row[key] for key in ("generation", "side") if key in row}
            champions.append(which | champion._asdict())
            if not run.game.is_flat:
                champions[-1]["strategy"] = str(champion.strategy[0])
        if not self.tables:
            self._open_tables(champion_columns=list(champions[0]))
        if len(run.columns) > len(self.tables[0].writer.fieldnames):
            self._widen_the_logbook()
        births = [birth._asdict() | {"genome": genome} for birth, genome in run.newborn(run.last)]
        for table, new_rows in zip(self.tables, (rows, champions, births)):
            table.append(new_rows)
        # One assignment, so that Ctrl-C never parts a generation from its marks.
        self.unsaved = run.last, run.earlier, [table.mark for table in self.tables]
        self._checkpoint_if_due()

    def _open_tables(self, champion_columns: list[str]) -> None:
        columns = {
            LOGBOOK: self.saved_columns or list(self.run.columns),
            CHAMPIONS: champion_columns,
            LINEAGE: [*Birth._fields, "genome"],
        }
        # A run without a lineage has no mark for it, and so gets no such table.
        self.tables = [
            Table(self.folder / name, mark, columns[name]) for name, mark in zip(TABLES, self.marks)
        ]

    def _widen_the_logbook(self) -> None:
        """Write it again, since a column has come up later than the others."""
        path = self.folder / LOGBOOK
        columns = list(self.run.columns)
        with TemporaryDirectory() as scratch:
            wider = Table(Path(scratch, LOGBOOK), Mark(), columns)
            with wider.file:
                wider.append(self.run.logbook[: -self.run.sides])
            self.tables[0].file.close()
            replace(path, Path(scratch, LOGBOOK).read_bytes())
        self.tables[0] = Table(path, wider.mark, columns)
        self.due = 0  # The last checkpoint no longer fits the file.

    def _checkpoint_if_due(self) -> None:
        started = time.monotonic()
        if started >= self.due:
            self._checkpoint()
            took = time.monotonic() - started
            # Checkpoints may take a twentieth of the run's time at most.
            self.due = started + max(SECONDS, 20 * took)

    def _checkpoint(self) -> None:
        if not self.unsaved:
            return
        generation, earlier, marks = self.unsaved
        arrays = _arrays(generation, "", self.toolbox)
        arrays |= self.run.kept.as_arrays(generation.number)
        arrays["marks"] = marks
        arrays["provenance"] = np.frombuffer(json.dumps(self.provenance).encode(), np.uint8)
        script = self.run.game.script
        if script and script.data_files and script.data_files.checksums:
            arrays["data_files"] = np.array(sorted(script.data_files.checksums.items()))
        if earlier.number >= 0:
            arrays |= _arrays(earlier, EARLIER, self.toolbox)
        for table in self.tables:
            os.fsync(table.file.fileno())
        content = io.BytesIO()
        np.savez(content, allow_pickle=False, **arrays)
        replace(self.folder / CHECKPOINT, content.getvalue())
        self.unsaved = None
