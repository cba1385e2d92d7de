"""Import from here to add an evaluation, a breeding, a measure or a game class."""

from evo_blotto.core.game import Game
from evo_blotto.core.individual import assign, genomes
from evo_blotto.core.memory import State
from evo_blotto.core.mixture import Mixture
from evo_blotto.core.payoffs import Payoffs
from evo_blotto.core.pieces import (
    COMPARING,
    COOPERATION,
    GENERAL_SUM,
    MEASURING,
    REAL_GENES,
    SYMMETRY,
    TWO_POPULATIONS,
    ZERO_SUM,
    Breeding,
    Evaluation,
)
from evo_blotto.core.replies import Replies
from evo_blotto.engine.matches import (
    against_mixture,
    in_pairs,
    meet,
    payoff_columns,
    points_against,
    results_against,
)
from evo_blotto.engine.registry import SCHEMES
from evo_blotto.engine.variation import offspring, select
from evo_blotto.measures.measure import Measure
from evo_blotto.measures.registry import MEASURES
from evo_blotto.settings import Setting, Settings, real, whole
from evo_blotto.views.blocks import Finding
from evo_blotto.views.charts import over_time

__all__ = [
    "COMPARING",
    "COOPERATION",
    "GENERAL_SUM",
    "MEASURES",
    "MEASURING",
    "REAL_GENES",
    "SCHEMES",
    "SYMMETRY",
    "TWO_POPULATIONS",
    "ZERO_SUM",
    "Breeding",
    "Evaluation",
    "Finding",
    "Game",
    "Measure",
    "Mixture",
    "Payoffs",
    "Replies",
    "Setting",
    "Settings",
    "State",
    "against_mixture",
    "assign",
    "genomes",
    "in_pairs",
    "meet",
    "offspring",
    "over_time",
    "payoff_columns",
    "points_against",
    "real",
    "results_against",
    "select",
    "whole",
]
