"""A user's own scoring rule is a function `score(mine, theirs)`, which may come from a file."""

import hashlib
import runpy
import sys
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from decimal import Decimal
from fractions import Fraction
from numbers import Real
from os import PathLike
from pathlib import Path
from typing import Any, Self

import numpy as np

from evo_blotto.core.data_files import DataFiles
from evo_blotto.numerics.compiling import is_compiled
from evo_blotto.settings import InputError, plainly
from evo_blotto.user_code import is_users_file

#: How the label of a function starts. That of a file is its name.
FUNCTION = "the function "
#: Sums of larger scores could overflow.
MOST_SCORE = 1e200


def _print_aside(*values: Any, **options: Any) -> None:
    """Stand in for a scoring file's `print`, which must not get into the output of --json."""
    options.setdefault("file", sys.stderr)
    print(*values, **options)


@contextmanager
def _neighbours_of(path: Path) -> Iterator[list[Path]]:
    """Let a file import the files beside it, as a script can. The list gets those that it did.

    Python then forgets them, or the next scoring file would be given these under the same names.
    """
    folder = path.resolve().parent
    before = set(sys.modules)
    imported: list[Path] = []
    sys.path.insert(0, str(folder))
    try:
        yield imported
    finally:
        sys.path.remove(str(folder))
        for name in sorted(sys.modules.keys() - before):
            file = getattr(sys.modules[name], "__file__", None)
            if file and Path(file).is_relative_to(folder) and is_users_file(file):
                imported.append(Path(file))
                del sys.modules[name]


class OwnScore:
    """A saved file has only its label, so one that is read from there has no function."""

    def __init__(
        self, label: str, function: Callable[..., Any] | None = None, path: Path | None = None
    ) -> None:
        self.label = label
        self.function = function
        #: For the commands that are suggested. It is never saved.
        self.path = path
        #: The soldiers that 1 in an allocation stands for.
        self.step = Fraction(1)
        #: For a search, whose finds are scored again: it gives split soldiers as floats.
        self.uses_floats = False
        #: Of the whole file and the neighbours that it imports, since the function may read any.
        self.checksum = ""
        self.data_files = DataFiles(path.parent if path else Path())
        #: A copy in a worker has the same.
        self.identity = label if function is None and path is None else uuid.uuid4().hex

    @classmethod
    def of_function(cls, function: Callable[..., Any]) -> Self:
        return cls(FUNCTION + getattr(function, "__name__", type(function).__name__), function)

    @classmethod
    def of_file(cls, name: str | PathLike[str]) -> Self:
        path = Path(name)
        if not path.is_file():
            raise InputError(f"there is no scoring file {path}")
        own = cls(path.name, None, path)
        try:
            with _neighbours_of(path) as imported, own.data_files.watched():
                names = runpy.run_path(str(path), {"print": _print_aside})
        except (Exception, SystemExit) as error:
            raise InputError(f"{path} failed with {type(error).__name__}: {error}") from error
        if not callable(names.get("score")):
            raise InputError(f"{path} must define a function score(mine, theirs)")
        own.function = names["score"]
        own.data_files.checksums.pop(path.name, None)  # `checksum` has it, under any name.
        for file in imported:
            own.data_files.note(str(file))
        beside = [file for file in imported if file.parent == path.resolve().parent]
        lines = [line for file in [path, *beside] for line in file.read_bytes().splitlines()]
        own.checksum = hashlib.sha256(b"\n".join(lines)).hexdigest()
        return own

    @property
    def name(self) -> str:
        """Return what messages call it."""
        return self.label if self.label.startswith(FUNCTION) else f"score in {self.label}"

    @property
    def is_compiled(self) -> bool:
        return is_compiled(self.function)

    def varied(self, step: Fraction, uses_floats: bool) -> "OwnScore":
        """Return the same rule, with another `step` and `uses_floats`."""
        other = OwnScore(self.label, self.function)
        vars(other).update(vars(self), step=step, uses_floats=uses_floats)
        return other

    def loaded(self) -> Callable[..., Any]:
        if self.function is not None:
            return self.function
        if self.label.startswith(FUNCTION):
            remedy = "Give it in Python, or from a file with --scoring FILE.py"
        else:
            remedy = f"Give it with --scoring {self.label}"
        raise InputError(
            f"these wars are scored by {self.label}, "
            f"and code is never loaded because a saved file names it. {remedy}"
        )

    def one(self, mine: list[Any], theirs: list[Any]) -> float:
        """Return the checked score of one side in one war, in plain Python."""
        function = self.loaded()
        try:
            result = function(mine.copy(), theirs.copy())
        except (Exception, SystemExit) as error:
            fault = f"failed with {type(error).__name__}: {error}"
            raise self.error(fault, mine, theirs) from error
        if isinstance(result, Decimal):
            result = float(result)
        is_number = type(result) in (int, float) or isinstance(result, Real | np.bool_)
        if not is_number or not abs(result) < MOST_SCORE:  # NaN fails this too.
            fault = f"must return a finite number, and gave {result!r:.60}"
            raise self.error(fault, mine, theirs)
        return float(result)

    def error(self, fault: str, mine: list[Any], theirs: list[Any]) -> InputError:
        first, second = map(_spelt, (mine, theirs))
        return InputError(f"{self.name} {fault} for {first} against {second}")

    def __str__(self) -> str:
        return self.label

    def __repr__(self) -> str:
        return f"<scoring by {self.label}>"

    def _key(self) -> tuple[str, Fraction, bool]:
        return self.identity, self.step, self.uses_floats

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, OwnScore):
            return NotImplemented
        return self._key() == other._key()

    def __hash__(self) -> int:
        return hash(self._key())

    def __deepcopy__(self, memo: dict[int, Any]) -> Self:
        return self


def _spelt(allocation: list[Any]) -> str:
    return ",".join(str(plainly(Fraction(str(troops)))) for troops in allocation)
