"""How Blotto strategies are found: the settings of evolution, the solver and contests."""

from dataclasses import dataclass
from typing import ClassVar

from deap.base import Toolbox

from evo_blotto.engine import method
from evo_blotto.engine.nash_memory import nash_memory
from evo_blotto.games.blotto.operators import CROSSOVERS, MUTATIONS
from evo_blotto.settings import FLAG, SEED, Kind, Settings, choice, real, setting, whole


@dataclass(frozen=True)
class Method(method.Coevolution):
    crossover: str = setting("uniform", "How two parents mate.", choice(CROSSOVERS))
    mutation: str = setting("move-many", "How a child mutates.", choice(MUTATIONS))
    symmetry: bool = setting(True, "Let Nash memory play the battles in a random order, if that changes nothing.", FLAG)

    governs: ClassVar = method.Coevolution.governs | {"evaluate": ("algorithm", "archive", "symmetry")}

    def idle(self) -> set[str]:
        return super().idle() | (set() if self.algorithm == "nash-memory" else {"symmetry"})

    def built_in(self) -> list[method.Piece]:
        from evo_blotto.games.blotto.contest.counter import against_field

        return [*super().built_in(), against_field, *CROSSOVERS.values(), *MUTATIONS.values()]

    def register(self, toolbox: Toolbox) -> None:
        super().register(toolbox)
        if not self.symmetry:
            toolbox.register("evaluate", nash_memory, toolbox, capacity=self.archive, symmetry=False)
        toolbox.register("mate", CROSSOVERS[self.crossover])
        toolbox.register("mutate", MUTATIONS[self.mutation])


@dataclass(frozen=True)
class Solving(Settings):
    tolerance: float = setting(1e-6, "Stop at this exploitability.", real(1e-9, 1))
    time_limit: float = setting(300, "Seconds after which the best mixture so far is returned.", real(0.001, 10**6))
    seed: int = setting(0, "Seed of the search for replies.", SEED)


@dataclass(frozen=True)
class Reading(Settings):
    columns: str | None = setting(
        None, "The troop columns, found unless given.", Kind("a list such as B-K or 2,4,6", str)
    )
    sheet: str | None = setting(None, "The sheet to read, where several hold numbers.", Kind("its name", str))


@dataclass(frozen=True)
class Countering(Settings):
    time_limit: float = setting(20, "Seconds for the proof; 0 only searches.", real(0, 10**6))
    alternatives: int = setting(4, "Other good replies to show.", whole(0, 50))
    seed: int = setting(0, "Seed of the search.", SEED)
