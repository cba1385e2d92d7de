"""How target priorities are evolved."""

from dataclasses import dataclass
from typing import Any, ClassVar

from deap.base import Toolbox

from evo_blotto.engine import method
from evo_blotto.engine.selection import fittest
from evo_blotto.engine.steady_state import steady_state
from evo_blotto.engine.swarm import swarm
from evo_blotto.games.party.operators import redraw, regroup, swap_rows
from evo_blotto.games.party.opponents import NAMES
from evo_blotto.settings import SHARE, InputError, choice, real, setting, whole

SWARM = ("inertia", "cognitive", "social")
VARIATION = ("crossover_rate", "mutation_rate", "mutation", "gene_rate")


@dataclass(frozen=True)
class Method(method.Coevolution):
    algorithm: str = setting(
        "ga",
        "ga is steady state and pso a swarm. Only the rest, which are generational, select and keep an elite.",
        choice(["pso", *method.ALGORITHMS]),
    )
    crossover_rate: float = setting(1, "The chance that two parents mate.", SHARE)
    mutation_rate: float = setting(1, "The chance that a child mutates.", SHARE)
    mutation: str = setting(
        None, "How a child mutates: redraw, or regroup in Nash memory.", choice(["redraw", "regroup"])
    )
    most_weight: int = setting(None, "The largest weight bred: 99, or a million in Nash memory.", whole(2, 10**9))
    gene_rate: float = setting(0.1, "The chance that redraw changes each weight.", SHARE)
    evaluation: str = setting(
        None, "Whom the GA fights; the swarm always fights the baseline.", choice(["tournament", "baseline"])
    )
    baseline: str = setting("uniform", "The fixed strategy of baseline evaluation.", choice(NAMES))
    series: int = setting(
        None, "Battles a pairing: 5 in tournaments, 50 against the baseline, and else 2,000.", whole(1, 10**6)
    )
    inertia: float = setting(0.5, "The share of its velocity that a particle keeps.", SHARE)
    cognitive: float = setting(1, "The pull of a particle's own best place.", real(0, 10))
    social: float = setting(2, "The pull of the swarm's best place.", real(0, 10))

    governs: ClassVar = method.Coevolution.governs | {
        "evaluate": ("archive", "evaluation", "baseline"),
        "breed": (*method.Coevolution.governs["breed"], *SWARM),
        "mutate": ("mutation", "gene_rate"),
    }

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.algorithm == "pso" and self.evaluation == "tournament":
            raise InputError("a swarm remembers old scores, so pso needs baseline evaluation")

    def usual(self) -> dict[str, Any]:
        evaluation = self.evaluation or {"ga": "tournament", "pso": "baseline"}.get(self.algorithm)
        return {
            "immigrants": super().usual()["immigrants"],
            "most_weight": 10**6 if self.algorithm == "nash-memory" else 99,
            "evaluation": evaluation,
            "series": {"tournament": 5, "baseline": 50}.get(evaluation or "", 2000),
            "mutation": "regroup" if self.algorithm == "nash-memory" else "redraw",
        }

    def idle(self) -> set[str]:
        idle = super().idle() | ({"baseline"} if self.evaluation != "baseline" else set())
        idle |= {"gene_rate"} if self.mutation != "redraw" else set()
        if self.algorithm not in ("ga", "pso"):
            return idle | {"evaluation", *SWARM}
        return idle | {
            "elitism",
            "immigrants",
            *self.governs["select"],
            *(VARIATION if self.algorithm == "pso" else SWARM),
        }

    def usual_plan(self) -> dict[str, int]:
        size, generations = {"ga": (100, 2000), "pso": (25, 100)}.get(self.algorithm, (30, 800))
        return {"size": size, "generations": generations, "effort": 1}

    def built_in(self) -> list[method.Piece]:
        from evo_blotto.games.party.evaluators import against_baseline, in_tournaments

        return [*super().built_in(), swap_rows, redraw, regroup, against_baseline, in_tournaments, steady_state, swarm]

    def register(self, toolbox: Toolbox) -> None:
        from evo_blotto.games.party.evaluators import against_baseline, in_tournaments

        if self.algorithm != "pso":
            shapes = [toolbox.game.rules.shape(side) for side in (0, 1)]
            toolbox.register("mate", swap_rows, shapes=shapes)
            if self.mutation == "redraw":
                toolbox.register("mutate", redraw, gene_rate=self.gene_rate, high=self.most_weight)
            else:
                toolbox.register("mutate", regroup, shapes=shapes, high=self.most_weight)
        if self.algorithm == "pso":
            toolbox.register("breed", swarm, toolbox, **self.pick(*SWARM))
        elif self.algorithm == "ga":
            toolbox.register("select", fittest)
            toolbox.register("breed", steady_state, toolbox, **self.pick("crossover_rate", "mutation_rate"))
        else:
            return super().register(toolbox)
        if self.evaluation == "baseline":
            toolbox.register("evaluate", against_baseline, toolbox, **self.pick("baseline", "series"))
        else:
            toolbox.register("evaluate", in_tournaments, toolbox, series=self.series)
