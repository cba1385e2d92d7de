"""A page of paragraphs, pictures and tables, as one HTML file that works offline."""

import base64
from collections.abc import Sequence

from evo_blotto.report.figures import png
from evo_blotto.report.replays import packed
from evo_blotto.report.templating import pages
from evo_blotto.views.blocks import Block

pages.filters["png"] = lambda picture: base64.b64encode(png(picture)).decode()
pages.filters["packed"] = packed


def html(title: str, lead: list[str], about: list[str], blocks: Sequence[Block]) -> bytes:
    """`lead` is set off at the top, and `about` follows it in small print. All text is escaped."""
    template = pages.get_template("page.html")
    page = template.render(title=title, lead=lead, about=about, blocks=blocks)
    return page.encode()
