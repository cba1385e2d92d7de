"""This module calls a user's `show` as `play` is called, and reads the frames that it returns."""

import io
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
from PIL import Image

from evo_blotto.settings import InputError
from evo_blotto.views.blocks import Flipbook
from evo_blotto.wording import shown

#: A match of more frames is taken to be endless.
MOST_FRAMES = 200_000
#: What is kept of one match. A longer one skips frames, evenly.
MOST_TEXTS = 1000
MOST_PICTURES = 200
MOST_LETTERS = 1_000_000
MOST_PIXELS = (512, 512)
#: They colour text in a terminal, and would be litter on a page.
TERMINAL_CODES = re.compile(r"\x1b\[[0-9;]*[A-Za-z]")

Frame = str | Image.Image


def flipbook(show: Callable[..., Any], players: list[Any]) -> Flipbook:
    """Return the match, without a title. Its caption says what had to be left out."""
    who = " against ".join(map(shown, players))
    try:
        frames = _thinned(_listed(show(*players)))
    except _Unshowable as fault:
        raise InputError(f"show {fault} for {who}") from None
    except Exception as error:
        raise InputError(f"show failed with {type(error).__name__}: {error} for {who}") from error

    notes = []
    if len(frames) < max(frames):
        notes.append(f"Of its {max(frames):,} frames, {len(frames):,} are shown.")
    letters = [len(frame) for frame in frames.values() if isinstance(frame, str)]
    longest = MOST_LETTERS
    if sum(letters) > MOST_LETTERS:
        longest //= len(letters)
        notes.append(f"A frame's text is cut after {longest:,} letters.")
    kept = {
        number: frame[:longest] if isinstance(frame, str) else _png(frame)
        for number, frame in frames.items()
    }
    return Flipbook("", " ".join(notes), kept)


class _Unshowable(Exception):
    """What `show` returned is no match."""


def _listed(match: Any) -> Iterable[Any]:
    is_one_frame = isinstance(match, str | Image.Image) or getattr(match, "ndim", 0) == 3
    if is_one_frame:
        return [match]
    if not isinstance(match, Iterable) or isinstance(match, Mapping | set):
        raise _Unshowable(f"must return a text or a list of frames, and gave {match!r:.60}")
    return match


def _thinned(match: Iterable[Any]) -> dict[int, Frame]:
    """Thin the frames as they come, so that a long match is never in memory. Keep both ends."""
    frames: dict[int, Frame] = {}
    stride = 1
    number = 0
    for number, given in enumerate(match, 1):
        if number > MOST_FRAMES:
            raise _Unshowable(f"gave more than the limit of {MOST_FRAMES:,} frames")
        last = _frame(given)
        if (number - 1) % stride == 0:
            frames[number] = last
        if len(frames) > (MOST_TEXTS if isinstance(last, str) else MOST_PICTURES):
            stride *= 2
            frames = {at: frame for at, frame in frames.items() if (at - 1) % stride == 0}
    if not number:
        raise _Unshowable("gave no frame")
    return frames | {number: last}


def _frame(given: Any) -> Frame:
    if isinstance(given, str):
        return TERMINAL_CODES.sub("", given)
    if (
        isinstance(given, np.ndarray)
        and given.dtype == np.uint8
        and given.shape[2:] in [(3,), (4,)]
    ):
        given = Image.fromarray(given)
    if not isinstance(given, Image.Image):
        raise _Unshowable(
            "must give each frame as a text, a Pillow image, or a uint8 array of "
            f"height × width × 3, and gave {given!r:.60}"
        )
    picture = given.convert("RGBA")  # That is a copy, as a game may draw on one surface again.
    picture.thumbnail(MOST_PIXELS)
    return picture


def _png(picture: Image.Image) -> bytes:
    file = io.BytesIO()
    picture.save(file, "png")
    return file.getvalue()
