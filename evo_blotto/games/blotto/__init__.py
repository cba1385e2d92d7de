"""Colonel Blotto: split the soldiers over the battles, and win more of them than the enemy."""

import lazy_loader

from evo_blotto.games import Commands

COMMANDS = Commands(field=True)

# The names in __init__.pyi load on first use, which keeps Numba and matplotlib out of --help.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
