"""Generational breeding is the plain genetic algorithm."""

from evo_blotto.core.individual import Population, fitnesses, fittest, side_of
from evo_blotto.core.pieces import Breeding
from evo_blotto.core.toolbox import Toolbox, bare
from evo_blotto.engine.populations import random_population
from evo_blotto.engine.variation import (
    CROSSOVER_RATE,
    MUTATION_RATE,
    ROULETTE_SELECTIONS,
    SIGNIFICANT_PARENTS,
    offspring,
    select,
)
from evo_blotto.settings import SHARE, InputError, Setting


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
    newcomers = random_population(toolbox, places, side_of(population))

    parents = select(toolbox, population, size - elite_size - places)
    _refuse_survivors(toolbox, population, parents)
    children = offspring(toolbox, parents, crossover_rate, mutation_rate)
    return elite + children + newcomers


def _refuse_survivors(toolbox: Toolbox, population: Population, parents: Population) -> None:
    """A selection that takes each of the best once would leave out hardly anyone here."""
    is_a_plain_toolbox = not toolbox.game.is_flat
    if not is_a_plain_toolbox or "breeding" in toolbox.method.given:
        return
    chosen = {parent.pedigree.id for parent in parents}
    if len(chosen) < max(len(parents), SIGNIFICANT_PARENTS, 0.75 * len(population)):
        return
    others = [member for member in population if member.pedigree.id not in chosen]
    alias = toolbox.alias_for("select", side_of(population))
    is_roulette = bare(getattr(toolbox, alias)) in ROULETTE_SELECTIONS
    if others and not is_roulette and max(fitnesses(others)) < min(fitnesses(parents)):
        raise InputError(
            f"{alias} takes each of the best once, so it picks survivors and not parents. "
            'Give breeding="mu-plus-lambda", or breeding="generational" if that is meant'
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
