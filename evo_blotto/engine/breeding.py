"""Breeding schemes: from an evaluated population to the next one. None of them changes a parent."""

import random
import reprlib
from operator import is_not
from typing import Any

from deap.base import Toolbox

from evo_blotto.engine.individuals import UNBORN, Individual, Population, alias_for, operator, random_population
from evo_blotto.engine.selection import fittest
from evo_blotto.settings import InputError


class OperatorError(InputError):
    """An operator that can't work on this game's genomes."""

    def __init__(self, toolbox: Toolbox, alias: str, fault: str) -> None:
        piece = getattr(toolbox, alias)
        function = getattr(piece, "func", piece)
        super().__init__(f"the {alias} operator {getattr(function, '__name__', function)} {fault}")

    def __reduce__(self) -> tuple[Any, ...]:
        return InputError, self.args


def generational(
    toolbox: Toolbox,
    population: Population,
    elitism: float = 0.1,
    crossover_rate: float = 0.7,
    mutation_rate: float = 0.3,
    immigrants: float = 0,
) -> Population:
    """Keep the best share unchanged, let in a share of random newcomers, and fill up with children."""
    kept = max(1, round(elitism * len(population))) if elitism else 0
    places = min(round(immigrants * len(population)), len(population) - kept)
    newcomers = random_population(toolbox, places, population[0].side)
    parents = select(toolbox, population, len(population) - kept - len(newcomers))
    return fittest(population, kept) + offspring(toolbox, parents, crossover_rate, mutation_rate) + newcomers


def select(toolbox: Toolbox, population: Population, k: int) -> Population:
    """k parents in random order, since some operators return them sorted and neighbours mate."""
    alias = alias_for(toolbox, "select", population[0].side)
    try:
        parents = list(getattr(toolbox, alias)(population, k)) if k else []
    except Exception as error:
        raise OperatorError(toolbox, alias, f"failed: {error!r}") from error
    if len(parents) != k or not all(isinstance(parent, Individual) for parent in parents):
        raise OperatorError(
            toolbox,
            alias,
            f"must return {k} individuals, and returned {len(parents)}: {reprlib.repr(parents)}. "
            "Where fitness can be zero or less, use the built-in proportional or universal selection",
        )
    random.shuffle(parents)
    return parents


def offspring(toolbox: Toolbox, parents: Population, crossover_rate: float, mutation_rate: float) -> Population:
    """A legal child for each parent: neighbours may mate, and then each may mutate."""
    children = [Individual(parent, parent.side, UNBORN, (parent.id,)) for parent in parents]
    for first, second in zip(children[::2], children[1::2]):
        if random.random() < crossover_rate:
            vary(toolbox, "mate", first, second)
            first.parents, second.parents = first.parents + second.parents, second.parents + first.parents
    for child in children:
        if random.random() < mutation_rate:
            vary(toolbox, "mutate", child)
    return children


def vary(toolbox: Toolbox, alias: str, *individuals: Individual) -> None:
    """Apply `mate` or `mutate` in place, then `repair`."""
    side = individuals[0].side
    alias = alias_for(toolbox, alias, side)
    try:
        results = getattr(toolbox, alias)(*individuals)
        if not isinstance(results, (tuple, list)) or isinstance(results, Individual):
            raise TypeError(f"it must return a tuple of {len(individuals)}, as DEAP's operators do")
        if len(results) != len(individuals) or any(map(is_not, results, individuals)):
            # Copied first, since an operator may return its arguments in another order.
            for individual, genome in zip(individuals, [list(result) for result in results], strict=True):
                individual[:] = genome
        for individual in individuals:
            operator(toolbox, "repair", side)(individual)
            individual.repaired = individual[:]
    except Exception as error:
        fault = f"can't work on {toolbox.game.name} genomes: {type(error).__name__}: {error}"
        raise OperatorError(toolbox, alias, fault) from error
