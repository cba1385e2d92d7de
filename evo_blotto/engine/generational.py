"""Generational breeding: the plain genetic algorithm."""

from evo_blotto.core.individual import Population, fitnesses
from evo_blotto.core.pieces import Breeding
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.populations import random_population
from evo_blotto.engine.selection import fittest
from evo_blotto.engine.variation import (
    CROSSOVER_RATE,
    MUTATION_RATE,
    offspring,
    select,
    spins_a_wheel,
)
from evo_blotto.settings import SHARE, InputError, Setting

#: So many parents are never all different by chance.
LEAST_TELLING = 12


def generational(
    toolbox: Toolbox,
    population: Population,
    elitism: float = 0.1,
    crossover_rate: float = 0.7,
    mutation_rate: float = 0.3,
    immigrants: float = 0,
) -> Population:
    """Keep the best unchanged, let in some random newcomers, and fill up with children.

    `elitism` and `immigrants` are shares of the population. The rates are DEAP's cxpb and mutpb.
    """
    size = len(population)
    elite_size = max(1, round(elitism * size)) if elitism else 0
    elite = fittest(population, elite_size)

    places = min(round(immigrants * size), size - elite_size)
    newcomers = random_population(toolbox, places, population[0].side)

    parents = select(toolbox, population, size - elite_size - places)
    _refuse_survivors(toolbox, population, parents)
    children = offspring(toolbox, parents, crossover_rate, mutation_rate)
    return elite + children + newcomers


def _refuse_survivors(toolbox: Toolbox, population: Population, parents: Population) -> None:
    """A selection that takes each of the best once would leave out hardly anyone here."""
    chosen = set(map(id, parents))
    if len(chosen) < max(len(parents), LEAST_TELLING, 0.75 * len(population)):
        return
    others = [member for member in population if id(member) not in chosen]
    alias = toolbox.alias_for("select", population[0].side)
    is_a_plain_toolbox = toolbox.game.native is not None
    if not is_a_plain_toolbox or not others or spins_a_wheel(getattr(toolbox, alias)):
        return
    if max(fitnesses(others)) < min(fitnesses(parents)):
        raise InputError(
            f"{alias} takes each of the best once, so it picks survivors and not parents. "
            'Give breeding="mu-plus-lambda", or use a selection such as selTournament'
        )


GENERATIONAL = Breeding(
    generational,
    name="generational",
    title="generational breeding",
    about="An elite is kept, and children of selected parents replace the rest.",
    settings={
        "elitism": Setting("elitism", 0.1, "The share of the best that is kept unchanged.", SHARE),
        "crossover_rate": CROSSOVER_RATE,
        "mutation_rate": MUTATION_RATE,
        "immigrants": Setting("immigrants", 0, "The share of random newcomers.", SHARE),
    },
    uses=("select", "mate", "mutate"),
)
