"""The games. Each is a package with `Rules`, `Method`, `toolbox` and `Referee`.

`own` has no commands, since its rules are in a user's script.
"""

from importlib import import_module
from pkgutil import iter_modules
from types import ModuleType

from evo_blotto.settings import checked, choice

GAMES = tuple(module.name for module in iter_modules(__path__) if module.ispkg and module.name != "own")


def package(name: str) -> ModuleType:
    return import_module(f"evo_blotto.games.{checked('game', name, choice([*GAMES, 'own']))}")
