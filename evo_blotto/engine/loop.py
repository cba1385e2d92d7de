"""This one loop serves every game. `admit` gives new members their ids, and repairs them."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from evo_blotto.core.individual import Genome, enrol
from evo_blotto.core.run_log import NOTHING, Generation
from evo_blotto.core.seeds import reseeded
from evo_blotto.core.toolbox import OperatorError, Toolbox


def generations(
    toolbox: Toolbox,
    size: int,
    seed: int,
    last: Generation = NOTHING,
    given: Sequence[list[Genome]] = (),
) -> Iterator[Generation]:
    """Breed and evaluate without end, from random populations or on from `last`.

    `given` has, for each side, genomes that take the first places in generation 0.
    """
    for number in itertools.count(last.number + 1):
        with reseeded(seed, number):
            toolbox.memory.clear()  # It stays the same dict, which a plain toolbox shares.
            toolbox.memory.update(last.memory)
            if number == 0:
                populations = first_populations(toolbox, size, given)
            else:
                populations = next_populations(toolbox, last.populations)
            # Everyone is scored anew: fitness is relative, so last generation's says nothing now.
            evaluate(toolbox, populations)
            if toolbox.method.breeding.after_evaluation:
                for population in populations:
                    toolbox.method.breeding.after_evaluation(toolbox, population)
            last = Generation(number, populations, dict(toolbox.memory))
        yield last


def first_populations(toolbox: Toolbox, size: int, given: Sequence[list[Genome]] = ()) -> list[Any]:
    populations = []
    for side in range(toolbox.game.sides):
        members = toolbox.operator("population", side)(n=size)
        if isinstance(members, list) and len(members) != size:
            fault = f"must return {size:,} individuals, and returned {len(members):,}"
            raise OperatorError(toolbox, toolbox.alias_for("population", side), fault)
        populations.append(toolbox.admit(members, side, []))
    _put_in(populations, given)
    return populations


def _put_in(populations: list[Any], given: Sequence[list[Genome]]) -> None:
    """Each given genome takes the place and the id of a drawn individual."""
    for population, genomes in zip(populations, given):
        for place, genome in enumerate(genomes):
            pedigree = population[place].pedigree
            individual = pedigree.encoding.individual(genome, like=population[place])
            population[place] = enrol(individual, pedigree)


def next_populations(toolbox: Toolbox, populations: list[Any]) -> list[Any]:
    sides = range(toolbox.game.sides)
    bred = [toolbox.operator("breed", side)(populations[side]) for side in sides]
    return [toolbox.admit(bred[side], side, populations[side]) for side in sides]


def evaluate(toolbox: Toolbox, populations: list[Any]) -> None:
    """Call the evaluator. One written for a single individual, as is usual in DEAP, gets a hint."""
    hint = "It is given whole populations, and must set each member's fitness.values"
    evaluator: Callable[..., object] = toolbox.evaluate
    try:
        returned = evaluator(*populations)
    except TypeError as error:
        if evaluator is toolbox.assembled["evaluate"]:
            raise
        raise OperatorError(toolbox, "evaluate", f"failed: {error}. {hint}") from error
    if isinstance(returned, tuple):
        raise OperatorError(toolbox, "evaluate", f"returned a fitness. {hint}")
