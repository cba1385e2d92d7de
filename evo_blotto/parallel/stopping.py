"""Stopping on SIGTERM, which a scheduler sends at a job's time limit, with every run saved.

The script's process stops at once, by an exception. A worker stops its run after the generation
that it is in.
"""

import os
import signal
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

#: The exit code, which is the one that shells give for SIGTERM.
TERMINATED = 128 + signal.SIGTERM
#: The seconds that a process gets to save its run.
SAVING = 8
GO_ON = "To go on, give the same command again."

#: Whether this process has been told to stop.
was_asked = False
#: An entry for each block of `saved_on_sigterm` that has not been left.
_open_blocks: list[None] = []


class Terminated(SystemExit):
    """If nothing catches it, Python exits with its code and shows no traceback."""


@contextmanager
def saved_on_sigterm(advice: str) -> Iterator[None]:
    """Within this block SIGTERM raises `Terminated`, unless the signal already has a handler.

    Args:
        advice: What the user is then told about going on.
    """
    global was_asked
    is_main_thread = threading.current_thread() is threading.main_thread()
    is_ours_to_handle = is_main_thread and signal.getsignal(signal.SIGTERM) == signal.SIG_DFL
    _open_blocks.append(None)
    try:
        if is_ours_to_handle:
            signal.signal(signal.SIGTERM, stop_now)
        yield
        stop_if_asked()
    except (Terminated, Exception) as error:
        if not _stems_from_sigterm(error):
            raise
        if is_ours_to_handle:
            print(f"Stopped by SIGTERM. {advice}", file=sys.stderr, flush=True)
        raise Terminated(TERMINATED) from None
    finally:
        _open_blocks.pop()
        if is_ours_to_handle:
            signal.signal(signal.SIGTERM, signal.SIG_DFL)
            was_asked = False


def _stems_from_sigterm(error: BaseException | None) -> bool:
    """Numba, and code that calls a user's function, may wrap the exception in one of their own."""
    while error and not isinstance(error, Terminated):
        error = error.__context__
    return error is not None


def stop_if_asked(*_: object) -> None:
    """Stop a worker, or a script whose exception was swallowed, as by a bare `except`."""
    if was_asked:
        raise Terminated(TERMINATED)


def stop_now(number: int, _: object) -> None:
    """Stop the script. A second signal does nothing, since it would cut the saving short."""
    global was_asked
    if was_asked:
        return
    was_asked = True
    raise KeyboardInterrupt if number == signal.SIGINT else Terminated(TERMINATED)


def stop_soon(*_: object) -> None:
    """Handle the signal in a worker that the script will end."""
    global was_asked
    was_asked = True


def exit_once_saved(*_: object) -> None:
    """Handle the signal in a worker whose tasks run on another thread."""
    stop_soon()
    deadline = time.monotonic() + SAVING
    while _open_blocks and time.monotonic() < deadline:
        time.sleep(0.01)
    os._exit(TERMINATED)
