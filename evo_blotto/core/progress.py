"""Slow work says on standard error how many matches it has played, and how long the rest takes."""

import sys
import threading
import time
from collections.abc import Iterator, Sized
from contextlib import contextmanager
from contextvars import ContextVar
from datetime import timedelta

#: The seconds before the first line about some work, and between two lines.
QUIET = 2.0
PAUSE = 5.0


class Meter:
    """It counts the matches of one piece of work at a time, such as a generation."""

    def __init__(self) -> None:
        self.start("")

    def start(self, work: str, usual: int = 0) -> None:
        """`usual` is the number of matches that such work took the last time."""
        self.work = work
        self.started = time.monotonic()
        self.next_line = self.started + QUIET
        self.done = 0
        self.due = usual
        #: The results of a batch as they come in, which `done` doesn't include yet.
        self.arriving: Sized = ()

    def expect(self, matches: int) -> int:
        """Note that these matches come next, and return how many were done before them."""
        self.due = max(self.due, self.done + matches)
        return self.done

    def line(self) -> str:
        done = self.done + len(self.arriving)
        rate = done / (time.monotonic() - self.started)
        if not done:
            return f"{self.work}: at work, and no match has ended yet"
        if done >= self.due or self.work == "measuring":
            return f"{self.work}: {done:,} matches so far, {rate:,.1f} a second"
        left = timedelta(seconds=round((self.due - done) / rate))
        return f"{self.work}: {done:,} of {self.due:,} matches, {rate:,.1f} a second, {left} left"

    def report_until(self, finished: threading.Event) -> None:
        while not finished.wait(QUIET / 10):
            if self.work and self.due and time.monotonic() > self.next_line:
                self.next_line = time.monotonic() + PAUSE
                print(self.line(), file=sys.stderr, flush=True)


_meter: ContextVar[Meter | None] = ContextVar("meter", default=None)


def meter() -> Meter:
    """Return the meter that is shown. Elsewhere, as on a worker, nobody reads the one returned."""
    return _meter.get() or Meter()


@contextmanager
def shown() -> Iterator[None]:
    """A thread writes the lines, so they cost a cheap match nothing, and come while one hangs."""
    if _meter.get():
        yield
        return
    finished = threading.Event()
    token = _meter.set(Meter())
    threading.Thread(target=meter().report_until, args=[finished], daemon=True).start()
    try:
        yield
    finally:
        finished.set()
        _meter.reset(token)
