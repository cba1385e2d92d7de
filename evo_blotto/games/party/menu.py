"""These are the ways to evolve target priorities, which are a matrix kept as a flat list."""

import math
import random
from typing import Any

from evo_blotto.core.pieces import REAL_GENES, TWO_POPULATIONS, ZERO_SUM, Choice, Evaluation, Piece
from evo_blotto.engine.menu import Defaults, Menu
from evo_blotto.engine.variation import GENE_RATE
from evo_blotto.games.party.rules import NAMES
from evo_blotto.settings import Setting, choice, whole

Weights = list[Any]
SERIES = Setting("series", 2000, "Battles a pairing.", whole(1, 10**6))
MOST_WEIGHT = Setting("most_weight", 99, "The largest weight that is bred.", whole(2, 10**9))
BASELINE = Setting(
    "baseline", "uniform", "The fixed strategy of baseline evaluation.", choice(NAMES)
)

IN_TOURNAMENTS = Evaluation(
    "evo_blotto.games.party.evaluators:in_tournaments",
    name="tournament",
    title="evaluation in tournaments",
    about="Groups of four fight, and fitness is the mean score over a lifetime.",
    settings={"series": SERIES},
    has_same_opponents=False,
    is_linear=True,
)
AGAINST_BASELINE = Evaluation(
    "evo_blotto.games.party.evaluators:against_baseline",
    name="baseline",
    title="evaluation against a baseline",
    about="Each newborn fights a fixed strategy, and keeps that score.",
    settings={"baseline": BASELINE, "series": SERIES},
    suggests={"fading": 0},
    is_linear=True,
)


def swap_rows(
    first: Weights, second: Weights, shapes: list[tuple[int, int]]
) -> tuple[Weights, Weights]:
    """Apply one-point crossover between rows. `shapes` is the matrix's shape on each side."""
    rows, columns = shapes[getattr(first, "side", 0)]
    if rows > 1:
        cut = random.randrange(1, rows) * columns
        first[cut:], second[cut:] = second[cut:], first[cut:]
    return first, second


def redraw(weights: Weights, gene_rate: float = 0.1, high: int = 99) -> tuple[Weights]:
    """Draw some weights anew."""
    weights[:] = [
        random.randint(1, high) if random.random() < gene_rate else weight for weight in weights
    ]
    return (weights,)


def regroup(weights: Weights, shapes: list[tuple[int, int]], high: int = 99) -> tuple[Weights]:
    """Apply `retarget` once or more. A party gains by agreeing, so single changes seldom help."""
    _, columns = shapes[getattr(weights, "side", 0)]
    retarget(weights, columns, high)
    while random.random() < 0.5:
        retarget(weights, columns, high)
    return (weights,)


def retarget(weights: Weights, columns: int, high: int) -> Weights:
    """Make one unit, or all, copy a row, swap two targets or rescale one, in place."""
    rows = range(0, len(weights), columns)
    model = random.choice(rows)
    target = random.randrange(columns)
    other = random.randrange(columns)
    copied = weights[model : model + columns]
    move = random.random()
    factor = math.exp(random.gauss(0, math.log(high) / 2))
    rescaled = min(max(round(copied[target] * factor), 1), high)
    changed = rows if random.random() < 0.5 else [random.choice(rows)]
    for row in changed:
        here = row + target
        there = row + other
        if move < 0.2:
            weights[row : row + columns] = copied
        elif move < 0.45:
            weights[here], weights[there] = weights[there], weights[here]
        else:
            weights[here] = rescaled
    return weights


def _shapes(game: Any) -> dict[str, Any]:
    return {"shapes": [game.rules.shape(side) for side in (0, 1)]}


def _highest(game: Any) -> dict[str, Any]:
    return {"high": game.high}


def _shapes_and_highest(game: Any) -> dict[str, Any]:
    return _shapes(game) | _highest(game)


MUTATIONS = {
    "redraw": Piece(redraw, {"gene_rate": GENE_RATE}, from_game=_highest),
    "regroup": Piece(regroup, from_game=_shapes_and_highest),
}
MENU = Menu(
    operators={
        "mate": Piece(swap_rows, from_game=_shapes),
        "mutate": Choice("mutation", "How a child mutates.", MUTATIONS),
    },
    abilities=(ZERO_SUM, REAL_GENES, TWO_POPULATIONS),
    settings=(SERIES, MOST_WEIGHT),
    schemes=(IN_TOURNAMENTS, AGAINST_BASELINE),
    defaults=(
        Defaults(evaluation="tournament", crossover_rate=1, mutation_rate=1),
        Defaults(size=30, generations=800),
        Defaults({"breeding": "pso"}, evaluation="baseline"),
        Defaults({"breeding": ("cma-es", "sep-cma-es", "mirrored-es")}, evaluation="round-robin"),
        Defaults({"breeding": "map-elites"}, evaluation="round-robin"),
        Defaults({"selection": "lexicase"}, evaluation="round-robin"),
        Defaults({"evaluation": ("tournament", "baseline")}, breeding="steady-state"),
        Defaults({"evaluation": "tournament"}, series=5),
        Defaults({"evaluation": "baseline"}, series=50),
        Defaults({"evaluation": ("round-robin", "league", "pareto")}, series=50),
        Defaults({"evaluation": "nash-memory"}, mutation="regroup", most_weight=10**6),
        Defaults({"evaluation": "fictitious-play"}, mutation="regroup", most_weight=10**6),
        Defaults({"evaluation": ("fictitious-play", "sampled", "twins")}, series=50),
        Defaults({"breeding": "steady-state"}, size=100, generations=2000),
        Defaults(
            {"breeding": ("pso", "cma-es", "sep-cma-es", "mirrored-es")}, size=25, generations=100
        ),
    ),
)
