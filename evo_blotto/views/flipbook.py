"""A match as a user's game shows it: frames of text, or pictures."""

from typing import NamedTuple


class Flipbook(NamedTuple):
    title: str
    caption: str
    #: Each is a text or a PNG file, under its number in the match, counted from 1.
    frames: dict[int, str | bytes]
