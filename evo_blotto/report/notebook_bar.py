"""A notebook shows progress as one line of output, which is drawn anew in place."""

import html
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any

#: The seconds before a bar appears, and between two drawings of it.
PAUSE = 0.25
#: An experiment's bar stands for all its runs, so those draw none.
_is_open = ContextVar("is_open", default=False)


def in_notebook() -> bool:
    ipython = sys.modules.get("IPython")
    return ipython is not None and hasattr(ipython.get_ipython(), "kernel")


@contextmanager
def notebook_bar(transient: bool) -> Iterator[Callable[[float, float, str], None]]:
    """Yield show(done, total, text). A `transient` bar goes away at the end."""
    if _is_open.get():
        yield lambda done, total, text: None
        return
    from IPython.display import display

    output: Any = None
    due = time.monotonic() + PAUSE

    def show(done: float, total: float, text: str) -> None:
        nonlocal output, due
        is_last = done >= total and (output is not None or not transient)
        if time.monotonic() < due and not is_last:
            return
        due = time.monotonic() + PAUSE
        bar = f'<progress value="{done}" max="{total}"></progress> {html.escape(text)}'
        forms = {"text/html": bar, "text/plain": text}
        if output is None:
            output = display(forms, raw=True, display_id=True)
        else:
            output.update(forms, raw=True)

    token = _is_open.set(True)
    try:
        yield show
    finally:
        _is_open.reset(token)
        if transient and output is not None:
            output.update({"text/html": "", "text/plain": ""}, raw=True)
