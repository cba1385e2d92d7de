"""A page of paragraphs, pictures and tables, as one HTML file that works offline."""

import base64
from collections.abc import Sequence
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from evo_blotto.engine.game import Picture
from evo_blotto.engine.replay import Replay
from evo_blotto.report.figures import png
from evo_blotto.report.replays import packed


class Table(NamedTuple):
    title: str
    caption: str
    columns: list[str]
    rows: Sequence[Sequence[object]]


class Heading(NamedTuple):
    title: str


Block = Picture | Table | Heading | Replay


def html(title: str, lead: list[str], about: list[str], blocks: Sequence[Block]) -> bytes:
    """`lead` is set off at the top, and `about` follows it in small print. All text is escaped."""
    pages = Environment(loader=PackageLoader("evo_blotto.report"), autoescape=True, undefined=StrictUndefined)
    pages.filters["png"] = lambda picture: base64.b64encode(png(picture)).decode()
    pages.filters["packed"] = packed
    return pages.get_template("page.html").render(title=title, lead=lead, about=about, blocks=blocks).encode()
