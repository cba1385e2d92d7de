"""These are the ways to evolve paddles."""

from evo_blotto.core.pieces import REAL_GENES, ZERO_SUM, Choice
from evo_blotto.engine.menu import Defaults, Menu
from evo_blotto.games.neural import CROSSOVERS, MUTATIONS
from evo_blotto.settings import SHARE, Setting, real, whole

SERIES = Setting("series", 1, "Rallies a pairing in training.", whole(1, 200))
SHAPING = Setting(
    "shaping", 4, "How much returns and near misses count beside points.", real(0, 100)
)
AIM = Setting("aim", 0, "How much meeting the ball with the paddle's middle counts.", real(0, 100))
BLIND = Setting("blind", 0, "The share of training in which the other paddle is unseen.", SHARE)

MENU = Menu(
    operators={
        "mate": Choice("crossover", "DEAP's crossover.", CROSSOVERS),
        "mutate": Choice("mutation", "DEAP's mutation.", MUTATIONS),
    },
    abilities=(ZERO_SUM, REAL_GENES),
    settings=(SERIES, SHAPING, AIM, BLIND),
    defaults=(
        Defaults(algorithm="mirrored-es", size=128, generations=500, effort=0),
        Defaults(tournament_size=5, crossover="blend", mutation_rate=1, archive=16),
        Defaults({"breeding": "mirrored-es"}, evaluation="sampled", aim=20, blind=0.5),
        Defaults({"breeding": "mirrored-es"}, size=64, generations=1200),
        Defaults({"breeding": "mirrored-es", "evaluation": "sampled"}, sample=32),
    ),
)
