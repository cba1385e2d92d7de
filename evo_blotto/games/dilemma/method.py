"""How strategies spread: on the grid by a matcher and a learner, or by a GA over state machines."""

from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

from deap.base import Toolbox

from evo_blotto.engine import method
from evo_blotto.settings import FLAG, SHARE, choice, setting, whole

MATCHERS = ("neighborhood", "random", "all-neighbors")
LEARNERS = ("neighborhood", "overall", "random")


@dataclass(frozen=True)
class Method(method.Method):
    algorithm: str = setting(
        "grid", "Players on a grid learn from each other, or a GA breeds state machines.", choice(["grid", "ga"])
    )
    mutation_rate: float = setting(
        None, "The chance that a player mutates after learning: 0, or 0.5 for a child in the GA.", SHARE
    )
    states: int = setting(8, "The states of each machine that the GA breeds.", whole(1, 64))
    gene_rate: float = setting(0.05, "The chance that a mutation draws each of a machine's genes anew.", SHARE)
    matcher: str = setting("neighborhood", "Whom a player on the grid meets.", choice(MATCHERS))
    learner: str = setting("neighborhood", "Whose strategy it takes next.", choice(LEARNERS))
    radius: int = setting(1, "The neighbourhood's size: 1 is the eight squares around.", whole(1, 50))
    bias: float = setting(0.75, "The chance that the neighborhood matcher picks a neighbour.", SHARE)
    self_play: bool = setting(False, "Let the all-neighbors matcher add the player itself.", FLAG)
    memory_check: bool = setting(
        False, "Refuse at once a run that could outgrow memory. Without, it stops only if it does.", FLAG
    )

    governs: ClassVar = method.Method.governs | {
        "evaluate": (),
        "mutate": ("mutation", "gene_rate"),
        # The built-in matcher and learner still decide which settings and sizes are allowed.
        "match": (),
        "learn": (),
    }

    def usual(self) -> dict[str, Any]:
        return {"mutation_rate": 0.5 if self.algorithm == "ga" else 0.0}

    def idle(self) -> set[str]:
        if self.algorithm == "ga":
            return super().idle() | {"matcher", "learner", "radius", "bias", "self_play", "memory_check"}
        read = {
            "algorithm": True,
            "matcher": True,
            "learner": True,
            "mutation_rate": True,
            "memory_check": True,
            "radius": self.matcher != "random" or self.learner == "neighborhood",
            "bias": self.matcher == "neighborhood",
            "self_play": self.matcher == "all-neighbors",
        }
        return {name for name in vars(self) if not read.get(name)}

    def usual_plan(self) -> dict[str, int]:
        if self.algorithm == "ga":
            return {"size": 100, "generations": 200, "effort": 0}
        return {"generations": 100, "effort": 0}

    def built_in(self) -> list[method.Piece]:
        from evo_blotto.games.dilemma import learners, machines, matchers

        return [
            *super().built_in(),
            *(matchers.anyone, matchers.neighborhood, matchers.all_neighbors),
            *(learners.at_random, learners.overall, learners.best_neighbor),
            *(machines.swap_states, machines.redraw_genes),
        ]

    def register(self, toolbox: Toolbox) -> None:
        from evo_blotto.games.dilemma import grid, learners, machines, matchers, turn

        if self.algorithm == "ga":
            super().register(toolbox)
            toolbox.register("mate", machines.swap_states)
            toolbox.register("mutate", machines.redraw_genes, gene_rate=self.gene_rate)
            return toolbox.register("record", machines.record, toolbox)
        games = toolbox.game.rules.pick("games")
        match: dict[str, method.Piece] = {
            "neighborhood": partial(matchers.neighborhood, **games, **self.pick("radius", "bias")),
            "random": partial(matchers.anyone, **games),
            "all-neighbors": partial(matchers.all_neighbors, **self.pick("radius", "self_play")),
        }
        learn: dict[str, method.Piece] = {
            "neighborhood": partial(learners.best_neighbor, radius=self.radius),
            "overall": learners.overall,
            "random": learners.at_random,
        }
        toolbox.register("match", match[self.matcher])
        toolbox.register("learn", learn[self.learner])
        toolbox.register("population", grid.first_strategies, toolbox.game.rules)
        toolbox.register("enlist", turn.enlist, toolbox)
        toolbox.register("evaluate", turn.play_turn, toolbox)
        toolbox.register("breed", turn.learn_and_mutate, toolbox, **self.pick("mutation_rate"))
        toolbox.register("record", turn.record, toolbox)
        toolbox.register("pack", grid.pack)
        toolbox.register("unpack", grid.unpack)
