"""Choosing parents and making children, with the toolbox's `select`, `mate` and `mutate`."""

import random
import reprlib
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from evo_blotto.core.individual import (
    UNBORN,
    Individual,
    Population,
    carry_history,
    clone,
    fitnesses,
)
from evo_blotto.core.toolbox import NamedError, OperatorError, Toolbox
from evo_blotto.engine.inspection import WHEELS, has_any, parts_of
from evo_blotto.engine.selection import wheel_slices
from evo_blotto.settings import SHARE, Setting

CROSSOVER_RATE = Setting("crossover_rate", 0.7, "The chance that two parents mate.", SHARE)
MUTATION_RATE = Setting("mutation_rate", 0.3, "The chance that a child mutates.", SHARE)
GENE_RATE = Setting("gene_rate", 0.1, "The chance that a mutation changes each gene.", SHARE)


def select(toolbox: Toolbox, population: Population, k: int) -> Population:
    """k parents in random order, since some operators return them sorted and neighbours mate."""
    if k == 0:
        return []
    alias = toolbox.alias_for("select", population[0].side)
    selection = getattr(toolbox, alias)
    candidates = _on_a_wheel(population) if spins_a_wheel(selection) else population
    try:
        parents = list(selection(candidates, k))
    except NamedError:
        raise
    except Exception as error:
        raise OperatorError(toolbox, alias, f"failed: {error!r}") from error
    kinds = set(map(type, parents))
    if len(parents) != k or not all(issubclass(kind, Individual) for kind in kinds):
        raise OperatorError(
            toolbox,
            alias,
            f"must return {k} individuals, and returned {len(parents)}: {reprlib.repr(parents)}",
        )
    if candidates is not population:
        members = dict(zip(map(id, candidates), population))
        parents = [members[id(parent)] for parent in parents]
    random.shuffle(parents)
    return parents


@lru_cache(8)
def spins_a_wheel(selection: Any) -> bool:
    return has_any(parts_of(selection), WHEELS)


def _on_a_wheel(population: Population) -> Population:
    """DEAP's wheels go wrong on fitness that is negative, minimised or all 0. Twins have none."""
    slices = wheel_slices(population)
    is_maximised = population[0].fitness.weights[0] > 0
    if is_maximised and slices.tolist() == fitnesses(population):
        return population
    twins = list(map(clone, population))
    for twin, share in zip(twins, slices.tolist()):
        twin.fitness.weights = (1.0,)
        twin.fitness.wvalues = (share,)
    return twins


def offspring(
    toolbox: Toolbox, parents: Population, crossover_rate: float, mutation_rate: float
) -> Population:
    """A legal child for each parent, as by DEAP's varAnd: neighbours may mate, each may mutate."""
    if not parents:
        return []
    side = parents[0].side
    children = [Individual(parent, side, UNBORN, (parent.id,)) for parent in parents]
    for parent, child in zip(parents, children):
        carry_history(parent, child)
    mate = toolbox.alias_for("mate", side)
    mutate = toolbox.alias_for("mutate", side)
    repair = toolbox.operator("repair", side)

    for first, second in zip(children[::2], children[1::2]):
        if random.random() < crossover_rate:
            vary(toolbox, mate, repair, (first, second))
            first.parents += second.parents
            second.parents = first.parents[::-1]
    for child in children:
        if random.random() < mutation_rate:
            vary(toolbox, mutate, repair, (child,))
    return children


def vary(
    toolbox: Toolbox,
    alias: str,
    repair: Callable[[Individual], None],
    children: tuple[Individual, ...],
) -> None:
    """Apply the operator of that alias in place, and then `repair`."""
    try:
        results = toolbox.without_repair(alias)(*children)
        in_place = type(results) is tuple and len(results) == len(children)
        if not (in_place and results[0] is children[0] and results[-1] is children[-1]):
            _take_over(children, results)
        for child in children:
            repair(child)
            child.repaired = child.copy()
    except NamedError:
        raise
    except Exception as error:
        fault = f"can't work on {toolbox.game.name} genomes: {type(error).__name__}: {error}"
        fault += f". It left {' and '.join(reprlib.repr(list(child)) for child in children)}"
        raise OperatorError(toolbox, alias, fault) from error


def _take_over(children: tuple[Individual, ...], results: Any) -> None:
    """For an operator that returns new genomes, and doesn't just change its arguments."""
    if not isinstance(results, (tuple, list)) or isinstance(results, Individual):
        raise TypeError(f"it must return a tuple of {len(children)}, as DEAP's operators do")
    # Copied first, since an operator may return its arguments in another order.
    new_genomes = [list(result) for result in results]
    for child, genome in zip(children, new_genomes, strict=True):
        child[:] = genome
