"""How tanks are evolved."""

from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

from deap.base import Toolbox

from evo_blotto.engine import method
from evo_blotto.engine.selection import SELECTIONS
from evo_blotto.games.tanks.operators import nudge_weights, swap_half
from evo_blotto.games.tanks.rules import BOUND
from evo_blotto.settings import SHARE, Kind, choice, real, setting, whole

#: The settings in which the two algorithms differ: GISMO's, and roaming's.
USUAL: dict[str, tuple[Any, Any]] = {
    "selection": ("proportional", "tournament"),
    "elitism": (0.0, 0.1),
    "mutation": ("nudge", "gaussian"),
    "sigma": (0.02, 0.1),
    "deals": (1, 2),
    "penalty": (0.9, 0.0),
    "siege": (0.0, 100.0),
}


def _differing(name: str, help: str, kind: Kind) -> Any:
    ours, theirs = (f"{value:g}" if isinstance(value, float) else value for value in USUAL[name])
    return setting(None, f"{help}: {ours}, or {theirs} when roaming.", kind)


@dataclass(frozen=True)
class Method(method.Method):
    algorithm: str = setting(
        "ga", "GISMO's method on one map, or a stronger one that roams over new maps.", choice(["ga", "roaming"])
    )
    selection: str = _differing("selection", "How parents are picked", choice(SELECTIONS))
    tournament_size: int = setting(4, "Individuals in each selection tournament.", whole(1, 100))
    elitism: float = _differing("elitism", "The share of the best that is kept unchanged", SHARE)
    crossover_rate: float = setting(1, "The chance that two parents mate.", SHARE)
    mutation_rate: float = setting(1, "The chance that a child mutates.", SHARE)
    crossover: str = setting(
        "half", "GISMO's crossover, or DEAP's.", choice(["half", "uniform", "one-point", "two-point", "blend", "sbx"])
    )
    mutation: str = _differing("mutation", "GISMO's mutation, or DEAP's", choice(["nudge", "gaussian", "polynomial"]))
    gene_rate: float = setting(0.1, "The chance that a mutation changes each weight.", SHARE)
    sigma: float = _differing("sigma", "The step of nudge and of gaussian mutation", real(1e-4, 2 * BOUND))
    deals: int = _differing("deals", "How often a generation is dealt into teams that play", whole(1, 200))
    distance: str = setting("closest", "Which distance to the enemy base counts.", choice(["closest", "final"]))
    penalty: float = _differing("penalty", "The share of fitness lost by hitting a mountain", SHARE)
    siege: float = _differing("siege", "The fitness for destroying the enemy base alone", real(0, 10_000))

    governs: ClassVar = method.Method.governs | {
        "evaluate": ("deals", "distance", "penalty", "siege"),
        "mutate": ("mutation", "gene_rate", "sigma"),
    }

    def usual(self) -> dict[str, Any]:
        return {name: values[self.algorithm == "roaming"] for name, values in USUAL.items()}

    def idle(self) -> set[str]:
        return super().idle() | ({"sigma"} if self.mutation == "polynomial" else set())

    def usual_plan(self) -> dict[str, int]:
        return {"size": 100, "generations": 100 if self.algorithm == "roaming" else 25, "effort": 0}

    def built_in(self) -> list[method.Piece]:
        from evo_blotto.games.tanks.training import team_games

        return [*super().built_in(), team_games, swap_half, nudge_weights]

    def register(self, toolbox: Toolbox) -> None:
        from evo_blotto.games.neural import stock_operators
        from evo_blotto.games.tanks.training import record_team, team_games

        super().register(toolbox)
        operators = stock_operators(BOUND, self.sigma, self.gene_rate) | {
            "half": swap_half,
            "nudge": partial(nudge_weights, gene_rate=self.gene_rate, step=self.sigma),
        }
        toolbox.register("evaluate", team_games, toolbox, **self.pick(*self.governs["evaluate"]))
        toolbox.register("record", record_team, toolbox)
        toolbox.register("mate", operators[self.crossover])
        toolbox.register("mutate", operators[self.mutation])
