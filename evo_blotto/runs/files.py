"""These files survive a kill, since they are replaced whole or only grow."""

import csv
import io
import json
import math
import os
import secrets
import time
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from pathlib import Path
from typing import Any, NamedTuple

from filelock import FileLock, Timeout

from evo_blotto.settings import InputError

_reserved: ContextVar[Path | None] = ContextVar("reserved", default=None)
_DECODER = json.JSONDecoder()
#: The bytes of a table that are checked at a time.
CHUNK = 2**20
#: The seconds for which a file that can't be replaced is tried again.
PATIENCE = 10


def replace(path: Path, content: bytes | Iterable[bytes]) -> None:
    """Write a file so that a kill or a full disk leaves either the old one or the new."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            file.writelines([content] if isinstance(content, bytes) else content)
            file.flush()
            os.fsync(file.fileno())
        _move(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def _move(source: Path, target: Path) -> None:
    """Windows refuses while another program, such as a virus scanner, has either file open."""
    deadline = time.monotonic() + PATIENCE
    while True:
        with suppress(PermissionError):
            return os.replace(source, target)
        if time.monotonic() > deadline:
            raise InputError(f"{target} is read-only, or open in another program")
        time.sleep(0.05)


def create(path: Path, content: bytes) -> None:
    """Write a file that must be new."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        raise InputError(f"{path} exists. Choose another place") from None


class Held(InputError):
    """Another process holds the folder."""


@contextmanager
def locked(folder: Path, waits: bool = False) -> Iterator[None]:
    """Hold the folder against other processes. The system lets go if this one is killed."""
    if folder == _reserved.get():
        yield
        return
    folder.mkdir(parents=True, exist_ok=True)
    path = folder / ".lock"
    if path.exists() and path.stat().st_size:  # Taking the lock would empty it.
        raise InputError(f"{path} is another program's. Choose another folder")
    lock = FileLock(path, blocking=waits)
    try:
        lock.acquire()
    except Timeout:
        raise Held(f"another process is writing {folder}") from None
    try:
        os.listdir(folder)  # NFS may remember the folder as it was before another host wrote it.
        yield
    finally:
        lock.release()


@contextmanager
def reserved(folder: Path) -> Iterator[None]:
    """Hold the folder for a run that is made within this block, from before it to after it."""
    with locked(folder):
        token = _reserved.set(folder)
        try:
            yield
        finally:
            _reserved.reset(token)


def is_held(folder: Path) -> bool:
    try:
        with locked(folder):
            return False
    except Held:
        return True


def check_writable(folder: Path) -> None:
    """Refuse a place for results before the work starts. The folder need not exist yet."""
    upwards = [folder, *folder.absolute().parents]
    nearest = next(path for path in upwards if path.exists())
    if not nearest.is_dir():
        raise InputError(f"{nearest} is a file, not a folder")
    # On Windows, tempfile would try new names for hours in a folder that can't be written.
    probe = nearest / f".{secrets.token_hex(8)}.probe"
    try:
        probe.touch(exist_ok=False)
    except OSError as error:
        raise InputError(
            f"nothing can be written in {nearest}: {error.strerror}. Choose another place"
        ) from None
    with suppress(PermissionError):  # A virus scanner may have it open.
        probe.unlink()


def unused(path: Path) -> Path:
    """Make the first free folder of path-1, path-2 and so on, which claims that name."""
    path.parent.mkdir(parents=True, exist_ok=True)
    number = 1
    while True:
        folder = path.with_name(f"{path.name}-{number}")
        try:
            folder.mkdir()
            return folder
        except FileExistsError:
            number += 1


class Mark(NamedTuple):
    """A mark is the length and the checksum of a table at the time of a checkpoint."""

    length: int = 0
    crc: int = 0

    def after(self, content: bytes) -> "Mark":
        return Mark(self.length + len(content), zlib.crc32(content, self.crc))


class Table:
    """A table is a CSV file whose cells are JSON.

    Rows past the mark were written after the checkpoint, and are dropped.
    """

    def __init__(self, path: Path, mark: Mark, columns: list[str]) -> None:
        # The mark counts the bytes that the run wrote, so changed line ends are put back first.
        if mark.length and _line_ends(path, mark) is None:
            replace(path, _lines(path, mark.length, None))
        self.file = path.open("ab", buffering=0)
        self.mark = mark
        self.text = io.StringIO()
        self.file.truncate(mark.length)
        self.writer = csv.DictWriter(self.text, columns, lineterminator="\n")
        if not mark.length:
            self.writer.writeheader()

    def append(self, rows: list[dict[str, Any]]) -> None:
        for row in rows:
            self.writer.writerow({column: _cell(value) for column, value in row.items()})
        content = self.text.getvalue().encode()
        self.text.seek(0)
        self.text.truncate()
        if self.file.write(content) != len(content):
            raise OSError(f"no space left for {self.file.name}")
        self.mark = self.mark.after(content)


def read_table(path: Path, mark: Mark, skip: str = "") -> Iterator[dict[str, Any]]:
    """Read it line by line, since a long run's lineage can be larger than memory."""
    lines = _lines(path, mark.length, _line_ends(path, mark))
    csv.field_size_limit(2**31 - 1)  # A genome is one cell.
    rows = csv.reader(map(bytes.decode, lines))
    columns = next(rows, [])
    for row in rows:
        # An empty cell is kept, since a column that has had no value yet must keep its place.
        cells = ((column, cell) for column, cell in zip(columns, row) if column != skip)
        yield {column: _value(cell) if cell else None for column, cell in cells}


def is_as_written(path: Path, mark: Mark, generation: int) -> bool:
    """Tell whether the table matches its mark, and past that has only later generations."""
    try:
        newline = _line_ends(path, mark)
    except InputError:
        return False
    if newline == "" and path.stat().st_size == mark.length:
        return True
    length = 0
    for line in _lines(path, math.inf, newline):
        is_the_heading = not length and line.startswith(b"generation,")
        length += len(line)
        if length <= mark.length or is_the_heading:
            continue
        first_cell = line.partition(b",")[0].strip(b"\0\r\n")  # A power cut can leave zeros.
        is_cut_short = b"," not in line and (first_cell.isdigit() or not first_cell)
        if not is_cut_short and not (first_cell.isdigit() and int(first_cell) > generation):
            return False
    return True


def _line_ends(path: Path, mark: Mark) -> str | None:
    """Return the `newline` with which the file reads as the run wrote it.

    That is "" for the file as it is, or None if another program has changed its line ends.
    """
    if not path.exists():
        raise InputError(f"{path} is missing")
    if _mark_of(_chunks(path, mark.length)) == mark:
        return ""
    if _mark_of(_lines(path, mark.length, None)) == mark:
        return None
    raise InputError(f"{path} was cut short or changed after the run wrote it")


def _mark_of(parts: Iterator[bytes]) -> Mark:
    mark = Mark()
    for part in parts:
        mark = mark.after(part)
    return mark


def _chunks(path: Path, length: int) -> Iterator[bytes]:
    with path.open("rb") as file:
        for start in range(0, length, CHUNK):
            yield file.read(min(CHUNK, length - start))


def _lines(path: Path, length: float, newline: str | None) -> Iterator[bytes]:
    """Yield the lines in the first `length` bytes. `newline` is as `_line_ends` gives it."""
    as_it_is = newline == ""
    encoding = "utf-8" if as_it_is else "utf-8-sig"
    with path.open(encoding=encoding, errors="replace", newline=newline) as file:
        for line in file:
            if length <= 0:
                return
            content = line.encode()
            if not as_it_is and not content.endswith(b"\n"):
                content += b"\n"
            length -= len(content)
            yield content


def _cell(value: Any) -> Any:
    """Write a value as JSON where Python's own text for it is none."""
    is_special = isinstance(value, float) and not math.isfinite(value)
    if is_special or isinstance(value, list | dict | bool):
        return json.dumps(value, default=str)
    return value


def _value(cell: str) -> Any:
    """A cell that isn't JSON is text, from a user's own `record`."""
    try:
        value, end = _DECODER.raw_decode(cell)  # Much quicker than json.loads for a short text.
    except ValueError:
        return cell
    return value if end == len(cell) else cell
