"""The menu lists the ways to evolve Blotto strategies."""

from collections.abc import Callable
from typing import Any

from evo_blotto.core.pieces import SYMMETRY, TWO_POPULATIONS, ZERO_SUM, Choice, Evaluation, Piece
from evo_blotto.engine.menu import Defaults, Menu
from evo_blotto.games.blotto import operators


def _pieces(functions: dict[str, Callable[..., Any]]) -> dict[str, Piece]:
    return {name: Piece(function) for name, function in functions.items()}


MEAN_SCORE = Evaluation(
    "evo_blotto.games.blotto.evaluators:by_mean_score",
    name="mean-score",
    title="a round robin for the mean score",
    about="Everyone meets everyone else once, and fitness is the mean of one's own scores.",
)
MENU = Menu(
    operators={
        "mate": Choice("crossover", "How two parents mate.", _pieces(operators.CROSSOVERS)),
        "mutate": Choice("mutation", "How a child mutates.", _pieces(operators.MUTATIONS)),
    },
    abilities=(ZERO_SUM, SYMMETRY, TWO_POPULATIONS),
    schemes=(MEAN_SCORE,),
    defaults=(
        Defaults(mutation="move-many"),
        Defaults(
            {"evaluation": "fictitious-play"},
            size=300,
            generations=16_000,
            measure_every=1000,
            sample=50_000,
            crossover_rate=0,
        ),
    ),
    by_hand=(Piece("evo_blotto.games.blotto.evaluators:against_field"),),
)
