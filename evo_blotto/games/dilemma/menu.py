"""How strategies spread: on the grid by a matcher and a learner, or by breeding state machines."""

from typing import Any

from evo_blotto.core.pieces import Breeding, Choice, Evaluation, Piece, PopulationKind
from evo_blotto.engine.menu import Defaults, Menu
from evo_blotto.engine.variation import GENE_RATE
from evo_blotto.settings import FLAG, SHARE, Setting, whole

HERE = "evo_blotto.games.dilemma"

STATES = Setting("states", 8, "The states of each machine that is bred.", whole(1, 64))
RADIUS = Setting(
    "radius", 1, "The neighbourhood's size: 1 is the eight squares around.", whole(1, 50)
)
BIAS = Setting("bias", 0.75, "The chance that the neighborhood matcher picks a neighbour.", SHARE)
SELF_PLAY = Setting(
    "self_play", False, "Let the all-neighbors matcher add the player itself.", FLAG
)
MEMORY_CHECK = Setting(
    "memory_check",
    False,
    "Refuse at once a run that could outgrow memory. Without, it stops only if it does.",
    FLAG,
)
MUTANTS = Setting(
    "mutation_rate", 0, "On the grid, the chance of a random strategy after learning.", SHARE
)


def _games(game: Any) -> dict[str, Any]:
    return {"games": game.rules.games}


def _rules(game: Any) -> dict[str, Any]:
    return {"rules": game.rules}


def _usual_turn(game: Any) -> dict[str, Any]:
    games = game.limits.games_in_round(1) * game.rules.rounds
    return {"usual": {"games": games, "lowest_payoff": min(game.rules.payoffs)}}


MATCHER = Choice(
    "matcher",
    "Whom a player on the grid meets.",
    {
        "neighborhood": Piece(
            f"{HERE}.matchers:neighborhood", {"radius": RADIUS, "bias": BIAS}, from_game=_games
        ),
        "random": Piece(f"{HERE}.matchers:anyone", from_game=_games),
        "all-neighbors": Piece(
            f"{HERE}.matchers:all_neighbors", {"radius": RADIUS, "self_play": SELF_PLAY}
        ),
    },
)
LEARNER = Choice(
    "learner",
    "Whose strategy it takes next.",
    {
        "neighborhood": Piece(f"{HERE}.learners:best_neighbor", {"radius": RADIUS}),
        "overall": Piece(f"{HERE}.learners:overall"),
        "random": Piece(f"{HERE}.learners:at_random"),
    },
)
GRID = PopulationKind(
    "a grid of players",
    {
        "population": Piece(f"{HERE}.grid:first_strategies", from_game=_rules),
        "admit": Piece(f"{HERE}.turn:admit", takes_toolbox=True),
        "record": Piece(f"{HERE}.turn:record", takes_toolbox=True),
        "pack": Piece(f"{HERE}.grid:pack", from_game=_usual_turn),
        "unpack": Piece(f"{HERE}.grid:unpack", from_game=_usual_turn),
    },
)
ON_THE_GRID = Evaluation(
    f"{HERE}.turn:play_turn",
    name="grid",
    title="play on a grid",
    about="Each player starts games against those whom the matcher picks.",
    uses=("match",),
    population=GRID,
    about_fitness="A player's payout in one turn: the best player's, and the mean.",
    is_linear=True,
)
IMITATION = Breeding(
    f"{HERE}.turn:learn_and_mutate",
    name="imitation",
    title="imitation",
    about="Each player takes the strategy that the learner picks.",
    settings={"mutation_rate": MUTANTS},
    uses=("learn",),
    population=GRID,
)

MENU = Menu(
    operators={
        "match": MATCHER,
        "learn": LEARNER,
        "mate": Piece(f"{HERE}.machines:swap_states"),
        "mutate": Piece(f"{HERE}.machines:redraw_genes", {"gene_rate": GENE_RATE}),
        "record": Piece(f"{HERE}.machines:record", takes_toolbox=True),
    },
    settings=(STATES, MEMORY_CHECK),
    schemes=(ON_THE_GRID, IMITATION),
    presets={"grid": {"evaluation": "grid", "breeding": "imitation"}},
    defaults=(
        Defaults(algorithm="grid", size=100, effort=0, gene_rate=0.05),
        Defaults({"breeding": "generational"}, mutation_rate=0.5),
        Defaults({"breeding": "imitation"}, mutation_rate=0, size=None, generations=100),
    ),
)
