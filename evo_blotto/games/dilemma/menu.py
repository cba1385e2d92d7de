"""Strategies spread on the grid by a matcher and a learner, or by breeding state machines."""

from dataclasses import dataclass
from typing import Any

from evo_blotto.core.pieces import Breeding, Choice, Evaluation, Piece
from evo_blotto.engine.menu import Defaults, Menu
from evo_blotto.engine.variation import GENE_RATE
from evo_blotto.games.dilemma.field import WHOLE_TEXTBOOK, strategy_list
from evo_blotto.settings import (
    FLAG,
    SEED,
    SHARE,
    InputError,
    Setting,
    Settings,
    choice,
    real,
    setting,
    whole,
)

HERE = "evo_blotto.games.dilemma"

STATES = Setting(
    "states", 8, "The states of each machine that is bred; 12 against a field.", whole(1, 64)
)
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
INTENSITY = Setting(
    "intensity", 1, "Moran's w: a player's fitness is 1 − w + w × its payout per game.", SHARE
)
BETA = Setting(
    "beta", 1, "Fermi's β: how surely the better paid is copied. 0 tosses a coin.", real(0, 1000)
)
UPDATES = Setting(
    "updates", 1, "The players that Moran or Fermi may change in a turn.", whole(1, 10**6)
)
AGAINST = Setting(
    "against",
    WHOLE_TEXTBOOK,
    "The field of --evaluation field. Giving one also selects that evaluation.",
    strategy_list("against"),
)
RELATIVES = Setting(
    "relatives",
    0,
    "Add so many copies of each of the field, each with one change; 10 for the textbook.",
    whole(0, 50),
)
HELD_OUT = Setting(
    "held_out",
    None,
    "Judge them by these: the built-in strategies that are not in the field, unless given.",
    strategy_list("held_out"),
)


@dataclass(frozen=True)
class Invasion(Settings):
    """These are the settings of `fixation`."""

    size: int = setting(16, "The players, of whom one is the mutant.", whole(2, 1000))
    runs: int = setting(10_000, "How many times the mutant tries.", whole(1, 10**8))
    learner: str = setting("moran", "How strategies spread.", choice(["moran", "fermi"]))
    intensity: float | None = setting(None, f"{INTENSITY.help} 1 unless given.", INTENSITY.kind)
    beta: float | None = setting(None, f"{BETA.help} 1 unless given.", BETA.kind)
    seed: int | None = setting(None, "Drawn at random unless given.", SEED)

    @property
    def strength(self) -> float:
        """Return the learner's intensity of selection."""
        used, unused = (INTENSITY, BETA) if self.learner == "moran" else (BETA, INTENSITY)
        if getattr(self, unused.name) is not None:
            raise InputError(f"{unused.name} would have no effect with learner {self.learner}")
        given = getattr(self, used.name)
        return used.default if given is None else given


def _games(game: Any) -> dict[str, Any]:
    return {"games": game.rules.games}


def _rules(game: Any) -> dict[str, Any]:
    return {"rules": game.rules}


def _usual_turn(game: Any) -> dict[str, Any]:
    return {"usual": game.usual_turn}


MATCHER = Choice(
    "matcher",
    "Whom a player on the grid meets.",
    {
        "neighborhood": Piece(
            f"{HERE}.grid.operators:neighborhood",
            {"radius": RADIUS, "bias": BIAS},
            from_game=_games,
        ),
        "random": Piece(f"{HERE}.grid.operators:anyone", from_game=_games),
        "all-neighbors": Piece(
            f"{HERE}.grid.operators:all_neighbors", {"radius": RADIUS, "self_play": SELF_PLAY}
        ),
        "everyone": Piece(f"{HERE}.grid.operators:everyone"),
    },
)
#: The matchers that don't read the rules' `games`.
ONCE_EACH = ("all-neighbors", "everyone")
MORAN = {"intensity": INTENSITY, "updates": UPDATES}
FERMI = {"beta": BETA, "updates": UPDATES}
LEARNER = Choice(
    "learner",
    "Whose strategy it takes next.",
    {
        "neighborhood": Piece(f"{HERE}.grid.operators:best_neighbor", {"radius": RADIUS}),
        "overall": Piece(f"{HERE}.grid.operators:overall"),
        "random": Piece(f"{HERE}.grid.operators:at_random"),
        "moran": Piece(f"{HERE}.grid.operators:moran", MORAN),
        "fermi": Piece(f"{HERE}.grid.operators:fermi", FERMI),
        "local-moran": Piece(f"{HERE}.grid.operators:moran", MORAN | {"radius": RADIUS}),
        "local-fermi": Piece(f"{HERE}.grid.operators:fermi", FERMI | {"radius": RADIUS}),
    },
)
GRID = "a grid of players"
OF_A_GRID = {
    "population": Piece(f"{HERE}.grid.population:first_strategies", from_game=_rules),
    "admit": Piece(f"{HERE}.grid.turn:admit", takes_toolbox=True),
    "record": Piece(f"{HERE}.grid.turn:record", takes_toolbox=True),
    "pack": Piece(f"{HERE}.grid.population:pack", from_game=_usual_turn),
    "unpack": Piece(f"{HERE}.grid.population:unpack", from_game=_usual_turn),
}
ON_THE_GRID = Evaluation(
    f"{HERE}.grid.turn:play_turn",
    name="grid",
    title="play on a grid",
    about="Each player starts games against those whom the matcher picks.",
    uses=("match",),
    population=GRID,
    about_fitness="A player's payout in one turn: the best player's, and the mean.",
    is_linear=True,
)
IMITATION = Breeding(
    f"{HERE}.grid.turn:learn_and_mutate",
    name="imitation",
    title="imitation",
    about="Each player takes the strategy that the learner picks.",
    settings={"mutation_rate": MUTANTS},
    uses=("learn",),
    brings=OF_A_GRID,
    population=GRID,
)
FIELD = Evaluation(
    f"{HERE}.machines:against_field",
    name="field",
    title="a field",
    about="Each machine plays a match with each of some given strategies.",
    is_linear=True,
)

MENU = Menu(
    operators={
        "match": MATCHER,
        "learn": LEARNER,
        "mate": Piece(f"{HERE}.machines:swap_states"),
        "mutate": Piece(f"{HERE}.machines:redraw_genes", {"gene_rate": GENE_RATE}),
        "record": Piece(f"{HERE}.machines:record", takes_toolbox=True),
    },
    settings=(STATES, AGAINST, RELATIVES, HELD_OUT, MEMORY_CHECK),
    schemes=(ON_THE_GRID, IMITATION, FIELD),
    presets={"grid": {"evaluation": "grid", "breeding": "imitation"}},
    defaults=(
        Defaults(algorithm="grid", size=100, effort=0, gene_rate=0.05),
        Defaults({"breeding": "generational"}, mutation_rate=0.5),
        Defaults({"evaluation": "nash-memory"}, effort=1),
        # Against a fixed field, a small population that only mutates gets furthest.
        Defaults({"evaluation": "field"}, states=12, size=30, generations=1000),
        Defaults(
            {"evaluation": "field", "breeding": "generational"}, mutation_rate=1, crossover_rate=0
        ),
        Defaults({"against": WHOLE_TEXTBOOK}, relatives=10),
        Defaults({"breeding": "imitation"}, mutation_rate=0, size=None, generations=100),
    ),
)
