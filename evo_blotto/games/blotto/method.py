"""How Blotto strategies are found: the settings of evolution, and of the solver."""

from dataclasses import dataclass

from deap.base import Toolbox

from evo_blotto.engine import method
from evo_blotto.games.blotto.operators import CROSSOVERS, MUTATIONS
from evo_blotto.settings import SEED, Settings, choice, real, setting


@dataclass(frozen=True)
class Method(method.Method):
    crossover: str = setting("uniform", "How two parents mate.", choice(CROSSOVERS))
    mutation: str = setting("move-many", "How a child mutates.", choice(MUTATIONS))

    def built_in(self) -> list[method.Piece]:
        return [*super().built_in(), *CROSSOVERS.values(), *MUTATIONS.values()]

    def register(self, toolbox: Toolbox) -> None:
        super().register(toolbox)
        toolbox.register("mate", CROSSOVERS[self.crossover])
        toolbox.register("mutate", MUTATIONS[self.mutation])


@dataclass(frozen=True)
class Solving(Settings):
    tolerance: float = setting(1e-6, "Stop at this exploitability.", real(1e-9, 1))
    time_limit: float = setting(300, "Seconds after which the best mixture so far is returned.", real(0.001, 10**6))
    seed: int = setting(0, "Seed of the search for replies.", SEED)
