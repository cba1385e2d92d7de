"""The games. Each is a package with `Rules`, `MENU`, and `toolbox`.

For the commands it has `COMMANDS`, `NOTATION` and `Referee`. `own` has none of those, since its
rules are in a user's script.
"""

from importlib import import_module
from types import ModuleType
from typing import NamedTuple

from evo_blotto.settings import checked, choice

GAMES = ("blotto", "party", "pong", "tanks", "dilemma")


#: The two forms of a user's game as run folders name them, and the module of each.
OWN_GAMES = {"own": "own", "plain": "own.plain"}


class Commands(NamedTuple):
    """What the commands offer for a game, known without loading its kernel."""

    #: What `play` can do beyond telling and tallying.
    play_extras: tuple[str, ...] = ()
    #: The rules that `play` takes and the plan's settings that `evolve` takes, if not all.
    play_rules: tuple[str, ...] = ()
    plan: tuple[str, ...] = ()
    #: Whether `evolve` takes a contest's --field as the opponent.
    field: bool = False
    #: The method's settings that `watch` takes. A game that has some has a `LiveGame`.
    watch: tuple[str, ...] = ()
    #: Whether a person can play against a run. Such a game has a `Challenge`.
    challenge: bool = False


def package(name: str) -> ModuleType:
    name = checked("game", name, choice([*GAMES, *OWN_GAMES]))
    return import_module(f"evo_blotto.games.{OWN_GAMES.get(name, name)}")
