"""How Blotto strategies are found: the settings of evolution, the solver and contests."""

from dataclasses import dataclass
from typing import ClassVar

from deap.base import Toolbox

from evo_blotto.engine import method
from evo_blotto.engine.nash_memory import nash_memory
from evo_blotto.games.blotto.operators import CROSSOVERS, MUTATIONS
from evo_blotto.settings import FLAG, choice, setting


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
