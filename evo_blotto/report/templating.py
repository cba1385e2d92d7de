"""The report and the live page share this. It avoids matplotlib, so that the latter starts fast."""

import base64
import zlib

import numpy as np
from jinja2 import Environment, PackageLoader, StrictUndefined

from evo_blotto.numerics.arrays import Array

pages = Environment(
    loader=PackageLoader("evo_blotto.report"), autoescape=True, undefined=StrictUndefined
)


def deflated(squares: Array, level: int = 6) -> str:
    """Return a byte for each square, compressed as `inflated` in squares.js reads it."""
    content = squares.astype(np.uint8).tobytes()
    return base64.b64encode(zlib.compress(content, level)).decode()


pages.filters["deflated"] = deflated
