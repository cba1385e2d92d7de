"""The games. Each is a package with `Rules`, `Method`, `toolbox` and `Referee`."""

from importlib import import_module
from types import ModuleType

from evo_blotto.settings import checked, choice

GAMES = ("blotto", "party", "pong")


def package(name: str) -> ModuleType:
    return import_module(f"evo_blotto.games.{checked('game', name, choice(GAMES))}")
