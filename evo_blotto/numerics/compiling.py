"""These decorators compile a game's kernels."""

import ast
import hashlib
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache, partial
from typing import Any, TypeVar

Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function, **options: bool) -> Function:
    """Compile with Numba on first call, cache the result on disk, and release the GIL."""
    import numba

    # Numba caches the code under this name, and would not notice an edit to an imported file.
    function.__qualname__ += f"_{_source_hash(function.__module__)}"
    compile_with = partial(numba.njit, nogil=True, error_model="numpy", **options)
    try:
        return compile_with(function, cache=True)
    except RuntimeError:  # No folder can be written, so each process compiles for itself.
        return compile_with(function)


def is_compiled(function: object) -> bool:
    """Tell whether a user's function has @numba.njit. Asking doesn't import Numba."""
    return type(function).__module__.startswith("numba.")


def inlined(function: Function) -> Function:
    """Compile as `compiled` does, for a step in a kernel's inner loop.

    It counts no references, so it must neither allocate nor return an array, not even a slice.
    """
    return compiled(function, forceinline=True, _nrt=False)


@cache
def _source_hash(module: str) -> str:
    """Hash a module's source, and that of the modules of its package that it imports from."""
    source = inspect.getsource(sys.modules[module])
    editions = [_source_hash(name) for name in _own_imports(module, source)]
    text = source + "".join(editions)
    return hashlib.sha256(text.encode()).hexdigest()[:8]


def _own_imports(module: str, source: str) -> list[str]:
    """Return the modules of its own package that a module's `from ... import` lines name."""
    package = module.partition(".")[0]
    names = []
    for line in ast.parse(source).body:
        if not isinstance(line, ast.ImportFrom):
            continue
        origin = str(line.module)
        if origin.partition(".")[0] == package:
            names.append(origin)
            names += [f"{origin}.{alias.name}" for alias in line.names]
    return [name for name in names if name in sys.modules and name != module]


@contextmanager
def interruptible() -> Iterator[None]:
    """Numba turns a Ctrl-C that lands as a kernel returns into a SystemError. Turn it back."""
    try:
        yield
    except SystemError as error:
        cause: BaseException | None = error
        while isinstance(cause, SystemError):
            cause = cause.__cause__ or cause.__context__
        if isinstance(cause, KeyboardInterrupt):
            raise KeyboardInterrupt from None
        raise
