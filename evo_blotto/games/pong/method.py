"""How paddles are evolved."""

from dataclasses import dataclass
from typing import ClassVar

from deap.base import Toolbox

from evo_blotto.engine import method
from evo_blotto.engine.cma import cma_es
from evo_blotto.engine.pairing import round_robin
from evo_blotto.engine.swarm import swarm
from evo_blotto.settings import SHARE, choice, real, setting, whole


@dataclass(frozen=True)
class Method(method.Coevolution):
    algorithm: str = setting(
        "ga",
        "All learn by self-play; pso and cma-es breed their own way.",
        choice(["ga", "hall-of-fame", "pso", "cma-es"]),
    )
    tournament_size: int = setting(5, "Individuals in each selection tournament.", whole(1, 100))
    archive: int = setting(16, "Places in the hall of fame.", whole(1, 1000))
    mutation_rate: float = setting(1, "The chance that a child mutates.", SHARE)
    immigrants: float = setting(0, "The share of random newcomers.", SHARE)
    crossover: str = setting(
        "blend", "DEAP's crossover.", choice(["uniform", "one-point", "two-point", "blend", "sbx"])
    )
    mutation: str = setting("gaussian", "DEAP's mutation.", choice(["gaussian", "polynomial"]))
    gene_rate: float = setting(0.1, "The chance that a mutation changes each weight.", SHARE)
    sigma: float = setting(0.3, "The step of gaussian mutation, and the first step of CMA-ES.", real(1e-4, 1000))
    series: int = setting(1, "Rallies a pairing in training.", whole(1, 200))
    shaping: float = setting(4, "How much returns and near misses count beside points.", real(0, 100))

    governs: ClassVar = method.Coevolution.governs | {"evaluate": ("archive",), "mutate": ("mutation", "gene_rate")}

    def idle(self) -> set[str]:
        if self.algorithm in ("ga", "hall-of-fame"):
            return super().idle() | (set() if self.mutation == "gaussian" else {"sigma"})
        breeding = {name for alias in ("select", "breed", "mate", "mutate") for name in self.governs[alias]}
        return super().idle() | breeding | ({"sigma"} if self.algorithm == "pso" else set())

    def usual_plan(self) -> dict[str, int]:
        return {"size": 128, "generations": 500, "effort": 0}

    def built_in(self) -> list[method.Piece]:
        return [*super().built_in(), swarm, cma_es]

    def register(self, toolbox: Toolbox) -> None:
        from evo_blotto.games.neural import stock_operators

        if self.algorithm in ("pso", "cma-es"):
            toolbox.register("evaluate", round_robin, toolbox)
            if self.algorithm == "pso":
                return toolbox.register("breed", swarm, toolbox, fading=0.3)
            return toolbox.register("breed", cma_es, toolbox, sigma=self.sigma)
        super().register(toolbox)
        operators = stock_operators(toolbox.game.rules.bound, self.sigma, self.gene_rate)
        toolbox.register("mate", operators[self.crossover])
        toolbox.register("mutate", operators[self.mutation])
