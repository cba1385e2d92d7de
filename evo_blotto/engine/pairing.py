"""The round robin is the plainest evaluation."""

from evo_blotto.core.individual import Population, assign, genomes
from evo_blotto.core.pieces import Evaluation
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.matches import meet


def round_robin(toolbox: Toolbox, *populations: Population) -> None:
    """Everyone meets everyone else once, or with two sides, everyone on the other side."""
    groups = [genomes(population) for population in populations]
    for population, points in zip(populations, meet(toolbox, *groups)):
        assign(population, points)


ROUND_ROBIN = Evaluation(
    round_robin,
    name="round-robin",
    title="a round robin",
    about="Everyone meets everyone else once, and fitness is the sum of the points.",
    sums_points=True,
)
