"""The settings that choose a toolbox's pieces, and the toolbox that they make."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar, Self

from deap.base import Toolbox

from evo_blotto import parallel
from evo_blotto.engine import individuals
from evo_blotto.engine.breeding import generational
from evo_blotto.engine.game import Breedable, Game
from evo_blotto.engine.nash_memory import nash_memory
from evo_blotto.engine.pairing import round_robin
from evo_blotto.engine.record import record
from evo_blotto.engine.rivals import hall_of_fame, shared_fitness
from evo_blotto.engine.selection import SELECTIONS
from evo_blotto.settings import SHARE, InputError, Settings, choice, real, setting, whole

Piece = Callable[..., Any]

ALGORITHMS: dict[str, Piece] = {
    "ga": round_robin,
    "hall-of-fame": hall_of_fame,
    "fitness-sharing": shared_fitness,
    "nash-memory": nash_memory,
}
ARCHIVING = ("hall-of-fame", "nash-memory")


@dataclass(frozen=True)
class Method(Settings):
    """A generational GA. A game's own `Method` adds its algorithms, its evaluator and its variation operators."""

    algorithm: str = setting("ga", "How individuals are scored and bred.", choice(["ga"]))
    selection: str = setting("tournament", "How parents are picked.", choice(SELECTIONS))
    tournament_size: int = setting(3, "Individuals in each selection tournament.", whole(1, 100))
    truncation: float = setting(0.5, "The share that truncation selection keeps.", real(0.001, 1))
    elitism: float = setting(0.1, "The share of the best that is kept unchanged.", SHARE)
    crossover_rate: float = setting(0.7, "The chance that two parents mate.", SHARE)
    mutation_rate: float = setting(0.3, "The chance that a child mutates.", SHARE)
    immigrants: float = setting(0, "The share of random newcomers.", SHARE)

    #: The settings that lose their meaning when a user registers something else under that name.
    governs: ClassVar[dict[str, tuple[str, ...]]] = {
        "evaluate": ("algorithm",),
        "select": ("selection", "tournament_size", "truncation"),
        "breed": ("elitism", "crossover_rate", "mutation_rate", "immigrants"),
        "mate": ("crossover",),
        "mutate": ("mutation",),
    }

    def __post_init__(self) -> None:
        super().__post_init__()
        for name, value in self.usual().items():
            if getattr(self, name) is None:
                object.__setattr__(self, name, value)

    @classmethod
    def of(cls, values: dict[str, Any]) -> Self:
        method = super().of(values)
        if idle := sorted(name for name in method.idle() if values.get(name) is not None):
            raise InputError(f"{idle[0]} would have no effect with algorithm {method.algorithm} and the other settings")
        return method

    def usual(self) -> dict[str, Any]:
        """The defaults that depend on other settings, for those that are None."""
        return {}

    def idle(self) -> set[str]:
        """The settings that the chosen pieces don't read."""
        read = {"tournament_size": self.selection == "tournament", "truncation": self.selection == "truncation"}
        return {name for name, is_read in read.items() if not is_read}

    def usual_plan(self) -> dict[str, int]:
        """The size, length and effort of a run, where the user gives none."""
        return {"size": 50, "generations": 200, "effort": 1}

    def built_in(self) -> list[Piece]:
        """The pieces that `resume` may register again by name."""
        return [*ALGORITHMS.values(), *SELECTIONS.values(), generational]

    def register(self, toolbox: Toolbox) -> None:
        options: dict[str, Any] = {
            "tournament": {"tournsize": self.tournament_size},
            "truncation": {"share": self.truncation},
        }
        toolbox.register("evaluate", round_robin, toolbox)
        toolbox.register("select", SELECTIONS[self.selection], **options.get(self.selection, {}))
        toolbox.register("breed", generational, toolbox, **self.pick(*Method.governs["breed"]))


@dataclass(frozen=True)
class Coevolution(Method):
    """The GA with the algorithms that any duel can have."""

    algorithm: str = setting("ga", "Whom each individual is scored against.", choice(ALGORITHMS))
    mutation_rate: float = setting(None, "The chance that a child mutates: 0.3, or 1 in Nash memory.", SHARE)
    immigrants: float = setting(None, "The share of random newcomers: 0, or 0.2 in Nash memory.", SHARE)
    archive: int = setting(50, "Places in the hall of fame, or spare ones in Nash memory.", whole(1, 1000))

    governs: ClassVar = Method.governs | {"evaluate": ("algorithm", "archive")}

    def usual(self) -> dict[str, Any]:
        # Nash memory's target moves whenever it is beaten, so it needs new ideas more than it needs good copies.
        restless = self.algorithm == "nash-memory"
        return {"mutation_rate": 1.0 if restless else 0.3, "immigrants": 0.2 if restless else 0.0}

    def idle(self) -> set[str]:
        return super().idle() | (set() if self.algorithm in ARCHIVING else {"archive"})

    def register(self, toolbox: Toolbox) -> None:
        super().register(toolbox)
        options = {"capacity": self.archive} if self.algorithm in ARCHIVING else {}
        toolbox.register("evaluate", ALGORITHMS[self.algorithm], toolbox, **options)


def assemble(game: Game, method: Method) -> Toolbox:
    """A plain DEAP toolbox that carries its game, so that `evolve` needs nothing else."""
    toolbox = Toolbox()
    toolbox.game, toolbox.method, toolbox.memory = game, method, {}
    if isinstance(game, Breedable):  # Any other game's method brings its own kind of population.
        for side, prefix in enumerate(("", "enemy_")):
            toolbox.register(prefix + "individual", individuals.random_individual, toolbox, side=side)
            toolbox.register(prefix + "population", individuals.random_population, toolbox, side=side)
        toolbox.register("clone", individuals.clone)
        toolbox.register("repair", game.repair)
        toolbox.register("enlist", individuals.enlist, toolbox)
        toolbox.register("pack", individuals.pack)
        toolbox.register("unpack", individuals.unpack)
        toolbox.register("record", record, toolbox)
    toolbox.register("map", parallel.spread)
    method.register(toolbox)
    # Kept so that a run can tell what the user registered afterwards.
    toolbox.assembled = {alias: piece for alias, piece in vars(toolbox).items() if isinstance(piece, partial)}
    return toolbox
