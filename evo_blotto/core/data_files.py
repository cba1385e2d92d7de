"""This module tracks the files that a user's code reads, so that a run can tell an edit."""

import hashlib
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from types import FrameType
from typing import Any

from evo_blotto.user_code import is_users_file

_this_thread = threading.local()


class DataFiles:
    def __init__(self, folder: Path) -> None:
        self.folder = folder.resolve()
        #: By its path from the folder, each file's checksum as it was first read.
        self.checksums: dict[str, str] = {}
        self._seen: set[str] = set()

    @contextmanager
    def watched(self) -> Iterator[None]:
        """Note the files that this thread opens for reading."""
        _listen()
        _this_thread.files = self
        try:
            yield
        finally:
            _this_thread.files = None

    def note(self, name: str) -> None:
        if name in self._seen:
            return
        self._seen.add(name)
        path = Path(name)
        if path.is_file() and path.suffix != ".pyc" and is_users_file(name):
            self.checksums.setdefault(self._key(path), _checksum(path))

    def edited(self, saved: dict[str, str]) -> list[str]:
        """Return those of a saved run's files that have changed. The others count as read."""
        now = {name: _checksum(self.folder / name) for name in saved}
        self.checksums = now | self.checksums
        return [name for name in saved if self.checksums[name] != saved[name]]

    def _key(self, path: Path) -> str:
        """A run folder is shared, so it should not tell where its maker keeps things."""
        path = path.resolve()
        if path.anchor == self.folder.anchor:
            path = Path(os.path.relpath(path, self.folder))
        return path.as_posix()


def _checksum(path: Path) -> str:
    if not path.is_file():
        return ""
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).hexdigest()[:16]


@cache  # Python can't remove such a hook, so there is only one.
def _listen() -> None:
    sys.addaudithook(_on_event)


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    files = getattr(_this_thread, "files", None) if event == "open" else None
    if files is None:
        return
    name, _, flags = arguments
    if isinstance(name, int) or flags & (os.O_WRONLY | os.O_RDWR):
        return
    _this_thread.files = None  # Looking into it opens files too.
    try:
        if not _is_a_librarys_own(sys._getframe()):
            files.note(os.path.abspath(os.fsdecode(name)))
    finally:
        _this_thread.files = files


def _is_a_librarys_own(frame: FrameType | None) -> bool:
    """Tell whether a library opens it while that library is imported, as for its own settings."""
    while frame and not is_users_file(frame.f_code.co_filename):
        if frame.f_code.co_name == "<module>":
            return True
        frame = frame.f_back
    return False
