"""A laboratory for competitive coevolution, built on DEAP."""

import sys

import lazy_loader

# The names in __init__.pyi load on first use, which keeps Numba and matplotlib out of --help.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)

if "scoop" in sys.modules:  # Under SCOOP's own launcher, this import stops the script.
    import evo_blotto.parallel  # noqa: F401
