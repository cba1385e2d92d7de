"""The one loop that serves every game."""

from collections.abc import Iterator
from itertools import count
from typing import Any, NamedTuple

from deap.base import Toolbox

from evo_blotto.engine.breeding import OperatorError
from evo_blotto.engine.chance import reseeded
from evo_blotto.engine.individuals import operator


class Generation(NamedTuple):
    """All that the next generation depends on, and so all that a checkpoint holds."""

    number: int
    #: One evaluated population a side.
    populations: list[Any]
    #: A copy of `toolbox.memory`. Pieces replace its arrays and never write into them.
    memory: dict[str, Any]


#: Where a new run starts from.
NOTHING = Generation(-1, [], {})


def generations(toolbox: Toolbox, size: int, seed: int, last: Generation = NOTHING) -> Iterator[Generation]:
    """Breed and evaluate without end, from random populations or on from `last`."""
    for number in count(last.number + 1):
        with reseeded(seed, number):
            toolbox.memory = dict(last.memory)
            if number:
                born = [(operator(toolbox, "breed", side)(each), each) for side, each in enumerate(last.populations)]
            else:
                makers = ("population", "enemy_population")[: toolbox.game.sides]
                born = [(getattr(toolbox, make)(n=size), []) for make in makers]
            populations = [toolbox.enlist(members, side, before) for side, (members, before) in enumerate(born)]
            # Everyone is scored anew: fitness is relative, so last generation's says nothing now.
            evaluate(toolbox, populations)
            last = Generation(number, populations, dict(toolbox.memory))
        yield last


def evaluate(toolbox: Toolbox, populations: list[Any]) -> None:
    """Call the evaluator. One written for a single individual, as is usual in DEAP, gets a hint."""
    hint = "It is given whole populations, and must set each member's fitness.values"
    try:
        returned = toolbox.evaluate(*populations)
    except TypeError as error:
        if toolbox.evaluate is toolbox.assembled["evaluate"]:
            raise
        raise OperatorError(toolbox, "evaluate", f"failed: {error}. {hint}") from error
    if isinstance(returned, tuple):
        raise OperatorError(toolbox, "evaluate", f"returned a fitness. {hint}")
