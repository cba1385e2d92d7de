"""A page of paragraphs, pictures and tables is one HTML file that works offline."""

import base64
from collections.abc import Sequence

from evo_blotto.report.drawing.figures import Drawing, named
from evo_blotto.report.drawing.replays import packed
from evo_blotto.report.templating import pages
from evo_blotto.views.blocks import Block, Summary

pages.filters["packed"] = packed
pages.filters["base64"] = lambda content: base64.b64encode(content).decode()


class Page:
    """Its figures are drawn when it is made."""

    def __init__(self, blocks: Sequence[Block]) -> None:
        self.blocks = blocks
        #: By name, the SVG of each picture.
        self.svgs: dict[str, bytes] = {}
        #: By each picture's id, its images for a wide screen and for a narrow one.
        self.images: dict[int, list[str]] = {}
        for name, picture in named(blocks).items():
            drawing = Drawing(picture)
            self.svgs[name] = drawing.svg()
            self.images[id(picture)] = [
                data_url(self.svgs[name]),
                data_url(drawing.narrowed().svg()),
            ]

    def html(
        self, title: str, lead: Sequence[str | Summary], about: list[str], files: Sequence[str] = ()
    ) -> bytes:
        """`lead` is set off at the top, `about` is small print, and the `files` get links."""
        page = pages.get_template("page.html").render(
            title=title,
            lead=lead,
            about=about,
            blocks=self.blocks,
            images=lambda picture: self.images[id(picture)],
            files=files,
        )
        return page.encode(errors="replace")


def data_url(image: bytes) -> str:
    """As an image, and not as part of the page, an SVG can't clash with the others' ids."""
    return "data:image/svg+xml;base64," + base64.b64encode(image).decode()
