"""A page of paragraphs, pictures and tables is one HTML file that works offline."""

import base64
from collections.abc import Sequence

from evo_blotto.report.drawing.figures import named, narrow, svg
from evo_blotto.report.drawing.replays import packed
from evo_blotto.report.templating import pages
from evo_blotto.views.blocks import Block, Picture, Summary

pages.filters["packed"] = packed
pages.filters["base64"] = lambda content: base64.b64encode(content).decode()


def html(
    title: str, lead: Sequence[str | Summary], about: list[str], blocks: Sequence[Block]
) -> bytes:
    """`lead` is set off at the top, and `about` follows it in small print. All text is escaped."""
    return page_and_figures(title, lead, about, blocks)[0]


def page_and_figures(
    title: str, lead: Sequence[str | Summary], about: list[str], blocks: Sequence[Block]
) -> tuple[bytes, dict[str, bytes]]:
    """Return the page, and by name the SVG of each of its pictures."""
    svgs = svgs_of(blocks)
    return page_with(svgs, title, lead, about, blocks), svgs


def svgs_of(blocks: Sequence[Block]) -> dict[str, bytes]:
    return {name: svg(picture) for name, picture in named(blocks).items()}


def page_with(
    svgs: dict[str, bytes],
    title: str,
    lead: Sequence[str | Summary],
    about: list[str],
    blocks: Sequence[Block],
    files: Sequence[str] = (),
) -> bytes:
    """Return the page of figures that are drawn already, with links to the `files` beside it."""
    by_picture = {id(picture): svgs[name] for name, picture in named(blocks).items()}

    def images(picture: Picture) -> list[str]:
        """Return the images for a wide screen and for a narrow one."""
        return [data_url(by_picture[id(picture)]), data_url(svg(narrow(picture)))]

    template = pages.get_template("page.html")
    page = template.render(
        title=title, lead=lead, about=about, blocks=blocks, images=images, files=files
    )
    return page.encode(errors="replace")


def data_url(image: bytes) -> str:
    """As an image, and not as part of the page, an SVG can't clash with the others' ids."""
    return "data:image/svg+xml;base64," + base64.b64encode(image).decode()
