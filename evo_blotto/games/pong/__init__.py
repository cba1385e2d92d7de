"""In Pong, neural paddles learn by playing each other."""

import lazy_loader

from evo_blotto.games import Commands

COMMANDS = Commands(
    play_extras=("gif",),
    play_rules=("points", "rallies", "rally_ticks", "bounce_noise", "layers", "activation"),
    challenge=True,
)

# The names in __init__.pyi load on first use, which keeps Numba and matplotlib out of --help.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
