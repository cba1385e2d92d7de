"""The ways to evolve paddles."""

from evo_blotto.core.pieces import REAL_GENES, ZERO_SUM, Choice
from evo_blotto.engine.menu import Defaults, Menu
from evo_blotto.games.neural import CROSSOVERS, MUTATIONS
from evo_blotto.settings import Setting, real, whole

SERIES = Setting("series", 1, "Rallies a pairing in training.", whole(1, 200))
SHAPING = Setting(
    "shaping", 4, "How much returns and near misses count beside points.", real(0, 100)
)

MENU = Menu(
    operators={
        "mate": Choice("crossover", "DEAP's crossover.", CROSSOVERS),
        "mutate": Choice("mutation", "DEAP's mutation.", MUTATIONS),
    },
    abilities=(ZERO_SUM, REAL_GENES),
    settings=(SERIES, SHAPING),
    defaults=(
        Defaults(size=128, generations=500, effort=0),
        Defaults(tournament_size=5, crossover="blend", mutation_rate=1, archive=16),
    ),
)
