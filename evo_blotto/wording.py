"""These functions put numbers and genomes into sentences."""

from collections.abc import Sequence
from typing import Any

MOST_SHOWN = 200


def counted(count: int, singular: str, plural: str = "") -> str:
    """Return a count with its noun, such as "1 generation" or "2,000 generations".

    Args:
        count: The number.
        singular: The noun.
        plural: Its plural, if that is not the noun with an s.
    """
    plural = plural or singular + "s"
    noun = singular if count == 1 else plural
    return f"{count:,} {noun}"


def signed(value: float, form: str = ".2f") -> str:
    """Return a number with its sign, and without one where it rounds to 0.

    Args:
        value: The number.
        form: Its format, as in an f-string.
    """
    text = format(value, f"+z{form}")
    return text.removeprefix("+") if float(text) == 0 else text


def shortened(value: float) -> float:
    """Round to three decimals, or to three digits where that shows more."""
    return round(value, 3) if abs(value) >= 0.1 else float(f"{value:.3g}")


def percent(share: float) -> str:
    """Return a percentage, which never makes a few look like none, or nearly all like all."""
    if 0 < share < 0.01:
        return "under 1%"
    if 0.99 < share < 1:
        return "over 99%"
    return f"{share:.0%}"


def listing(items: Sequence[object], joint: str = "and") -> str:
    """Join the items, as in "a, b and c".

    Args:
        items: At least one thing to list.
        joint: The word before the last.
    """
    *others, last = map(str, items)
    return f"{', '.join(others)} {joint} {last}" if others else last


def shown(player: Any) -> str:
    """Return a genome's text or a function's name, short enough for a message."""
    if callable(player) and hasattr(player, "__name__"):
        return player.__name__
    text = str(player.tolist() if hasattr(player, "ndim") else player)
    return text if len(text) <= MOST_SHOWN else text[:MOST_SHOWN] + "…"
