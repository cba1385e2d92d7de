"""The repeated prisoner's dilemma: players on a grid copy what pays, or a GA breeds state machines."""

import lazy_loader

#: What `play` can do beyond telling and tallying.
PLAY_OPTIONS = ()
#: The rules of a single match, which are all that `play` offers.
PLAY_RULES = ("reward", "temptation", "sucker", "punishment", "noise", "games")
#: It has none of the measures, so `evolve` leaves out their options.
PLAN_OPTIONS = ("size", "generations", "seed", "budget", "threads")
#: The settings of `Method` that `watch` offers. A game that has these has a `Show`.
WATCH_METHOD = ("matcher", "learner", "radius", "bias", "self_play", "mutation_rate")

# The names in __init__.pyi load on first use, which keeps Numba and matplotlib out of --help.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
