"""In Colonel Blotto you split your soldiers over the battles, to win more than the enemy."""

from pkgutil import resolve_name
from typing import Any

import lazy_loader

from evo_blotto.games import Commands

COMMANDS = Commands(field=True, challenge=True)

#: Users find these here, beside the rules. They are built on the game, in `evo_blotto.contest`.
OF_CONTESTS = {
    "read_field": "reading",
    "rank": "ranking",
    "Entrant": "ranking",
    "counter": "counter",
    "next_round": "counter",
}
# The names in __init__.pyi load on first use, which keeps Numba and matplotlib out of --help.
_of_the_game, _, __all__ = lazy_loader.attach_stub(__name__, __file__)
__all__ = [*__all__, *OF_CONTESTS]


def __getattr__(name: str) -> Any:
    if name in OF_CONTESTS:
        return resolve_name(f"evo_blotto.contest.{OF_CONTESTS[name]}:{name}")
    return _of_the_game(name)


def __dir__() -> list[str]:
    return __all__
