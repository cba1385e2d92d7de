"""Operators that need to know nothing of a game."""

from deap import tools
from deap.base import Toolbox

from evo_blotto import parallel
from evo_blotto.engine import method
from evo_blotto.engine.game import Genome
from evo_blotto.engine.individuals import Individual


class Method(method.Coevolution):
    def register(self, toolbox: Toolbox) -> None:
        super().register(toolbox)
        toolbox.register("mate", tools.cxUniform, indpb=0.5)
        toolbox.register("mutate", nudge, toolbox)
        toolbox.register("map", parallel.spread_python)


def nudge(toolbox: Toolbox, individual: Individual) -> tuple[Genome]:
    return (toolbox.game.nudge(individual, individual.side),)
