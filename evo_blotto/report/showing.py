"""Results give figures to Python and pages to a notebook. Matplotlib loads only on demand."""

import html
import sys
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, Any

from evo_blotto.views.blocks import Block, Picture, Summary

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
#: The seconds before a bar appears, and between two drawings of it.
PAUSE = 0.25


class Illustrated(ABC):
    """This is a result that has figures."""

    @abstractmethod
    def pictures(self) -> dict[str, Picture]:
        """Return by name what each figure is drawn from."""

    def _main_picture(self) -> Picture:
        return next(iter(self.pictures().values()))

    def figures(self) -> "dict[str, Figure]":
        """Return every figure, by the name of its SVG file. Each call makes new ones."""
        from evo_blotto.report.drawing.figures import figure_of

        return {name: figure_of(picture) for name, picture in self.pictures().items()}

    def figure(self, name: str | None = None, ax: "Axes | None" = None) -> "Figure":
        """Return one matplotlib figure.

        Args:
            name: One of the names in `figures()`. Without it, the main figure is given.
            ax: Axes of your own to draw it on.
        """
        from evo_blotto.report.drawing.figures import chosen, figure_of

        picture = self._main_picture() if name is None else chosen(self.pictures(), name)
        return figure_of(picture, ax)


def in_a_notebook(lead: Sequence[str | Summary], about: list[str], blocks: Sequence[Block]) -> str:
    """Return a cell's HTML. What moves gets a frame, so that its script has its own page."""
    from evo_blotto.report.drawing.figures import Drawing
    from evo_blotto.report.page import Page, data_url
    from evo_blotto.report.templating import pages

    return pages.get_template("notebook.html").render(
        lead=lead,
        about=about,
        blocks=blocks,
        image=lambda picture: data_url(Drawing(picture).svg()),
        player=lambda block: Page([block]).html("", [], []).decode(),
    )


class Replays:
    """A notebook shows each of them with its player."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self.blocks = blocks

    def __repr__(self) -> str:
        return "\n".join(block.title for block in self.blocks)

    def _repr_html_(self) -> str:
        return in_a_notebook([], [], self.blocks)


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
