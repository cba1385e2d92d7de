"""The array type, and the decorator that compiles a game's kernels."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, TypeAlias, TypeVar

from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Function = TypeVar("Function", bound=Callable[..., Any])


def compiled(function: Function) -> Function:
    """Compile with Numba on first call, cache the result on disk, and release the GIL."""
    import numba

    return numba.njit(function, cache=True, nogil=True, error_model="numpy")


def inlined(function: Function) -> Function:
    """Like `compiled`, for a step in a kernel's inner loop.

    It counts no references, so it must neither allocate nor return an array, not even a slice.
    """
    import numba

    return numba.njit(function, cache=True, nogil=True, error_model="numpy", forceinline=True, _nrt=False)


@contextmanager
def interruptible() -> Iterator[None]:
    """Numba turns a Ctrl-C that lands as a kernel returns into a SystemError. This turns it back."""
    try:
        yield
    except SystemError as error:
        cause: BaseException | None = error
        while isinstance(cause, SystemError):
            cause = cause.__cause__ or cause.__context__
        if isinstance(cause, KeyboardInterrupt):
            raise KeyboardInterrupt from None
        raise
