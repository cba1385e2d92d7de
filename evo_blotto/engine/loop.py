"""The one loop that serves every game. It never looks inside a population."""

import itertools
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from evo_blotto.core.individual import Genome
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
            toolbox.memory = dict(last.memory)
            if number == 0:
                populations = first_populations(toolbox, size)
                _put_in(toolbox, populations, given)
            else:
                populations = next_populations(toolbox, last.populations)
            # Everyone is scored anew: fitness is relative, so last generation's says nothing now.
            evaluate(toolbox, populations)
            last = Generation(number, populations, dict(toolbox.memory))
        yield last


def first_populations(toolbox: Toolbox, size: int) -> list[Any]:
    sides = range(toolbox.game.sides)
    drawn = [toolbox.operator("population", side)(n=size) for side in sides]
    return [toolbox.admit(drawn[side], side, []) for side in sides]


def _put_in(toolbox: Toolbox, populations: list[Any], given: Sequence[list[Genome]]) -> None:
    """Only the genes change, so each keeps the id and the fitness weights of a drawn one."""
    for side, genomes in enumerate(given):
        for individual, genome in zip(populations[side], genomes):
            individual[:] = genome
            toolbox.operator("repair", side)(individual)


def next_populations(toolbox: Toolbox, populations: list[Any]) -> list[Any]:
    sides = range(toolbox.game.sides)
    toolbox.is_in_our_loop = True
    try:
        bred = [toolbox.operator("breed", side)(populations[side]) for side in sides]
    finally:
        toolbox.is_in_our_loop = False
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
