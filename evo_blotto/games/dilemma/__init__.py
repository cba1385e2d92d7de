"""In the repeated prisoner's dilemma, players on a grid copy what pays, or a GA breeds machines."""

import lazy_loader

from evo_blotto.games import Commands
from evo_blotto.games.dilemma.rules import MATCH_RULES

COMMANDS = Commands(
    play_rules=(*MATCH_RULES, "end_chance", "wrapper"),
    # It has none of the measures.
    plan=("size", "generations", "seed", "budget", "time_limit", "threads"),
    watch=(
        "matcher",
        "learner",
        "radius",
        "bias",
        "self_play",
        "mutation_rate",
        "intensity",
        "beta",
        "updates",
    ),
)

# The names in __init__.pyi load on first use, which keeps Numba and matplotlib out of --help.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
