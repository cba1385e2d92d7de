"""In (μ + λ) breeding, `select` chooses the survivors. NSGA-II and SPEA2 are made for it."""

from evo_blotto.core.individual import Population
from evo_blotto.core.pieces import Breeding
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.variation import CROSSOVER_RATE, MUTATION_RATE, offspring, select


def mu_plus_lambda(
    toolbox: Toolbox, population: Population, crossover_rate: float = 0.7, mutation_rate: float = 1
) -> Population:
    """Half of the population survives, and its children make up the other half.

    So μ and λ are each half the size. Unlike in DEAP's eaMuPlusLambda, the survivors are scored
    again beside their children, since fitness is relative.
    """
    children = len(population) // 2
    survivors = select(toolbox, population, len(population) - children)
    return survivors + offspring(toolbox, survivors[:children], crossover_rate, mutation_rate)


MU_PLUS_LAMBDA = Breeding(
    mu_plus_lambda,
    name="mu-plus-lambda",
    title="(μ + λ) breeding",
    about="Selection picks the half that survives, and its children make up the other half.",
    settings={"crossover_rate": CROSSOVER_RATE, "mutation_rate": MUTATION_RATE},
    uses=("select", "mate", "mutate"),
    suggests={"mutation_rate": 1, "selection": "truncation"},
)
