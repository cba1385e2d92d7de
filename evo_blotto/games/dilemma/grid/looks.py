"""How each strategy looks on the grid and in plots."""

from collections.abc import Sequence

from evo_blotto.views.blocks import Key

# The first three are light, dark and middling, so they stay apart without their hues. The others
# were searched for, to keep the closest pair far apart, also for readers who confuse red and green.
KEYS = [
    Key("cooperator", "#86D780", "C", ()),
    Key("defector", "#8C1515", "D", (6, 2)),
    Key("tit-for-tat", "#3C82DC", "T", (1, 1.5)),
    Key("win-stay-lose-shift", "#CC8800", "W", (3, 1)),
    Key("tit-for-two-tats", "#FFBBFF", "2", (10, 2)),
    Key("grudger", "#000000", "G", (6, 2, 1, 2)),
    Key("joss", "#FF2288", "J", (1, 3)),
    Key("suspicious-tit-for-tat", "#1100EE", "S", (3, 1, 1, 1, 1, 1)),
    Key("zd-extort-2", "#006644", "Z", (5, 4)),
    Key("alternator", "#777777", "A", (3, 3)),
    Key("generous-tit-for-tat", "#00AABB", "+", (8, 1, 3, 1)),
    Key("random", "#CCCCCC", "R", (10, 1, 1, 1)),
]


def keys(names: Sequence[str]) -> list[Key]:
    """A built-in strategy always looks the same. Others take an unused look and a small letter."""
    fixed = {key.name: key for key in KEYS}
    # The first three come last, since readers know them as the usual strategies'.
    unused = (key for key in KEYS[3:] + KEYS[:3] if key.name not in names)
    marks = iter("abdefhkmnpqu")
    chosen = []
    for name in names:
        if name in fixed:
            chosen.append(fixed[name])
        else:
            chosen.append(next(unused)._replace(name=name, mark=next(marks)))
    return chosen
