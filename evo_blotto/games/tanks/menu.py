"""These are the ways to evolve tanks, with GISMO's crossover and mutation."""

import random
from typing import Any

import numpy as np

from evo_blotto.core.individual import Individual
from evo_blotto.core.pieces import REAL_GENES, TWO_POPULATIONS, ZERO_SUM, Choice, Evaluation, Piece
from evo_blotto.engine.menu import Defaults, Menu
from evo_blotto.engine.variation import GENE_RATE
from evo_blotto.games import neural
from evo_blotto.games.tanks.rules import NEW, USUAL_MAP
from evo_blotto.settings import SHARE, Setting, choice, real, whole


def swap_half(first: Individual, second: Individual) -> tuple[Individual, Individual]:
    """Swap half of the weights.

    They are one stretch that starts anywhere and wraps round, so that most neurons stay whole.
    """
    half = len(first) // 2
    start = random.randrange(len(first))
    stop = start + half
    wrapped = max(0, stop - len(first))
    for part in (slice(start, stop), slice(0, wrapped)):
        first[part], second[part] = second[part], first[part]
    return first, second


def nudge_weights(
    individual: Individual, gene_rate: float = 0.1, step: float = 0.02
) -> tuple[Individual]:
    """Move each weight with that chance, one step up or down."""
    chosen = np.random.random(len(individual)) < gene_rate
    for gene in np.flatnonzero(chosen).tolist():
        individual[gene] += step if random.random() < 0.5 else -step
    return (individual,)


SHAPING = Setting(
    "shaping",
    4,
    "How much closing in on the enemy base and shelling it count beside winning.",
    real(0, 100),
)
TEAMS = Evaluation(
    "evo_blotto.games.tanks.training:team_games",
    name="teams",
    title="evaluation in teams",
    has_same_opponents=False,
    about="Tanks are dealt into teams at random, and each is paid for what it does itself.",
    settings={
        "deals": Setting("deals", 1, "How often a generation is dealt into teams.", whole(1, 200)),
        "distance": Setting(
            "distance",
            "closest",
            "Which distance to the enemy base counts.",
            choice(["closest", "final"]),
        ),
        "penalty": Setting("penalty", 0.9, "The share of fitness lost on a mountain.", SHARE),
        "siege": Setting("siege", 0, "The fitness for destroying a base alone.", real(0, 10_000)),
    },
    about_fitness=(
        "A tank earns 100 for closing the whole way to the enemy base, "
        "before any penalty or siege reward."
    ),
)
SPARRING = Evaluation(
    "evo_blotto.games.tanks.clones:sparring",
    name="sparring",
    title="sparring",
    about="A tank's four clones play the scripted team, and are paid for wins and for damage.",
    is_algorithm=True,
    settings={"games": Setting("games", 1, "Games against the scripted team.", whole(1, 200))},
    about_fitness="Against the scripted team: 2 points for a win, and 4 for destroying its tanks.",
)
SELF_PLAY = Evaluation(
    "evo_blotto.games.tanks.clones:self_play",
    name="self-play",
    title="self-play",
    about="A tank's four clones play the other colour's centre, which is mostly blind to them.",
    is_algorithm=True,
    partner="mirrored-es",
    has_same_opponents=False,
    about_fitness="Against the other colour's centre: a shaped reward for attack and defence.",
)
CROSSOVERS = {"half": Piece(swap_half), **neural.CROSSOVERS}
MUTATIONS = {
    "nudge": Piece(nudge_weights, {"gene_rate": GENE_RATE, "step": neural.STEP}),
    **neural.MUTATIONS,
}
#: What works better than GISMO's choices do.
STRONGER: dict[str, Any] = {
    "selection": "tournament",
    "elitism": 0.1,
    "mutation": "gaussian",
    "sigma": 0.1,
}

MENU = Menu(
    operators={
        "mate": Choice("crossover", "GISMO's crossover, or DEAP's.", CROSSOVERS),
        "mutate": Choice("mutation", "GISMO's mutation, or DEAP's.", MUTATIONS),
        "record": Piece("evo_blotto.games.tanks.training:record_team", takes_toolbox=True),
    },
    abilities=(ZERO_SUM, REAL_GENES, TWO_POPULATIONS),
    settings=(SHAPING,),
    schemes=(TEAMS, SPARRING, SELF_PLAY),
    presets={"roaming": {}},
    defaults=(
        Defaults(evaluation="teams", map=USUAL_MAP, size=20, generations=40, effort=0),
        Defaults({"breeding": "map-elites"}, evaluation="round-robin"),
        Defaults({"selection": "lexicase"}, evaluation="round-robin"),
        Defaults(tournament_size=4, crossover_rate=1, mutation_rate=1, archive=4, **STRONGER),
        Defaults({"evaluation": "teams"}, size=100, generations=100, deals=2, penalty=0, siege=100),
        # A round robin leaves time for only a few tanks, so those take larger steps.
        Defaults({"evaluation": ("round-robin", "hall-of-fame", "fitness-sharing")}, sigma=0.3),
        Defaults({"evaluation": ("league", "pareto")}, sigma=0.3),
        Defaults({"evaluation": "nash-memory"}, size=50, generations=50),
        Defaults({"algorithm": "roaming"}, map=NEW),
        Defaults({"evaluation": "fictitious-play"}, size=50, generations=50, sigma=0.3),
        Defaults({"evaluation": "sparring"}, map=NEW, size=128, generations=150),
        Defaults({"evaluation": ("sparring", "self-play")}, breeding="mirrored-es", bearings=True),
        Defaults({"breeding": "mirrored-es"}, sigma=0.2, learning_rate=0.05),
        Defaults({"evaluation": "self-play"}, map=NEW, size=193, generations=300),
        Defaults({"evaluation": "self-play"}, sigma=0.15, learning_rate=0.02),
        # GISMO's method.
        Defaults(
            {"algorithm": "ga", "evaluation": "teams", "breeding": "generational"},
            generations=25,
            selection="proportional",
            elitism=0,
            mutation="nudge",
            sigma=0.02,
            deals=1,
            penalty=0.9,
            siege=0,
        ),
    ),
)
