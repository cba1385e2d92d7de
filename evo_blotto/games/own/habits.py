"""The habits of DEAP scripts that go wrong in coevolution unless they are looked after."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
from deap import gp, tools

from evo_blotto.core.memory import Memory
from evo_blotto.engine.inspection import WHEELS, has_any, parts_of

#: These return each individual at most once, so they choose survivors and not parents.
SURVIVOR_SELECTIONS = (tools.selBest, tools.selNSGA2, tools.selNSGA3, tools.selSPEA2)
PARENT_SELECTIONS = (tools.selTournament, tools.selRandom, *WHEELS)
#: These swap slices or rows, which in a NumPy array are views of the very genes that they replace.
SWAPPING = (tools.cxOnePoint, tools.cxTwoPoint, tools.cxESTwoPoint, tools.cxUniform)
PENALTIES = (tools.DeltaPenalty, tools.ClosestValidPenalty)
#: What selNSGA3WithMemory remembers.
NSGA3_POINTS = ("best_point", "worst_point", "extreme_points")


class Habits:
    """What one side's operators are made of."""

    def __init__(self, operators: dict[str, Callable[..., Any]]) -> None:
        select = parts_of(operators.get("select"))
        self.memories = [each for each in select if isinstance(each, tools.selNSGA3WithMemory)]
        self.spins_a_wheel = has_any(select, WHEELS)
        self.needs_crowding = has_any(select, (tools.selTournamentDCD,))
        draws_parents = self.needs_crowding or has_any(select, PARENT_SELECTIONS)
        has_survivors = bool(self.memories) or has_any(select, SURVIVOR_SELECTIONS)
        self.selects_survivors = has_survivors and not draws_parents
        self.swaps_views = has_any(parts_of(operators.get("mate")), SWAPPING)


def has_penalty(evaluate: Any) -> bool:
    return any(isinstance(part, PENALTIES) for part in parts_of(evaluate))


def primitive_sets(values: list[Any]) -> list[Any]:
    return [part for part in parts_of(values) if isinstance(part, gp.PrimitiveSetTyped)]


def with_copying_slices(individual: Any) -> Any:
    """A NumPy individual on which a swap of slices loses no genes. Any other is left as it is."""
    if isinstance(getattr(individual, "strategy", None), np.ndarray):
        individual.strategy = with_copying_slices(individual.strategy)
    if not isinstance(individual, np.ndarray):
        return individual
    kind: Any = type(individual)
    return _viewed_as(individual, _copying(kind))


def as_it_was(individual: Any) -> Any:
    """The reverse."""
    if isinstance(getattr(individual, "strategy", None), np.ndarray):
        individual.strategy = as_it_was(individual.strategy)
    if not isinstance(individual, _CopyingSlices):
        return individual
    return _viewed_as(individual, type(individual).__bases__[1])


class _CopyingSlices:
    def __getitem__(self, key: Any) -> Any:
        return np.asarray(self)[key].copy()


@cache
def _copying(kind: type) -> type:
    # Not through the metaclass, which in deap.creator takes other arguments.
    return type.__new__(type(kind), kind.__name__, (_CopyingSlices, kind), {})


def _viewed_as(individual: Any, kind: type) -> Any:
    view = individual.view(kind)
    if hasattr(individual, "__dict__") and hasattr(view, "__dict__"):
        vars(view).update(vars(individual))
    return view


def load_points(selection: Any, memory: Memory, side: int) -> None:
    """Give a selNSGA3WithMemory the points of this run, and none of an earlier one."""
    fresh = tools.selNSGA3WithMemory(selection.ref_points)
    for name in NSGA3_POINTS:
        setattr(selection, name, memory.get(f"nsga3.{name}{side}", getattr(fresh, name)))


def store_points(selection: Any, memory: Memory, side: int) -> None:
    for name in NSGA3_POINTS:
        if getattr(selection, name) is not None:
            memory[f"nsga3.{name}{side}"] = getattr(selection, name)
