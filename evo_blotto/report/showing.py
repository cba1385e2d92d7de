"""Results give figures to Python and pages to a notebook. Matplotlib loads only on demand."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import TYPE_CHECKING

from evo_blotto.views.blocks import Block, Picture, Summary

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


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
    from evo_blotto.report.drawing.figures import svg
    from evo_blotto.report.page import data_url, html
    from evo_blotto.report.templating import pages

    return pages.get_template("notebook.html").render(
        lead=lead,
        about=about,
        blocks=blocks,
        image=lambda picture: data_url(svg(picture)),
        player=lambda block: html("", [], [], [block]).decode(),
    )


class Replays:
    """A notebook shows each of them with its player."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self.blocks = blocks

    def __repr__(self) -> str:
        return "\n".join(block.title for block in self.blocks)

    def _repr_html_(self) -> str:
        return in_a_notebook([], [], self.blocks)
