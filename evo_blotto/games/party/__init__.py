"""In party combat, a side chooses whom each unit attacks, and wins by having units left."""

import lazy_loader

from evo_blotto.games import Commands

COMMANDS = Commands(play_extras=("exact",))

# The names in __init__.pyi load on first use, which keeps Numba and matplotlib out of --help.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
