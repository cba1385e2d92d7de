"""Choosing parents and making children, with the toolbox's `select`, `mate` and `mutate`.

A few of DEAP's operators go wrong in coevolution. Those that are registered directly are known by
their identity, and are looked after. Any other function runs as it is written, and is checked.
"""

import copy
import random
import reprlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from types import SimpleNamespace
from typing import Any

import numpy as np
from deap import tools

from evo_blotto.core.individual import (
    UNBORN,
    Individual,
    Pedigree,
    Population,
    enrol,
    fitnesses,
    side_of,
)
from evo_blotto.core.toolbox import OperatorError, Toolbox, bare, call, checked_children
from evo_blotto.engine.populations import clone, cloner, note_as_legal, repairer
from evo_blotto.engine.selection import cases_of, roulette_shares
from evo_blotto.settings import SHARE, InputError, Setting

CROSSOVER_RATE = Setting("crossover_rate", 0.7, "The chance that two parents mate.", SHARE)
MUTATION_RATE = Setting("mutation_rate", 0.3, "The chance that a child mutates.", SHARE)
GENE_RATE = Setting("gene_rate", 0.1, "The chance that a mutation changes each gene.", SHARE)

#: These give each individual a share of the total fitness, so none may be negative.
ROULETTE_SELECTIONS = (tools.selRoulette, tools.selStochasticUniversalSampling)
#: These return each individual at most once, so they choose survivors and not parents.
SURVIVOR_SELECTIONS = (tools.selBest, tools.selNSGA2, tools.selNSGA3, tools.selSPEA2)
#: These swap slices or rows, which in a NumPy array are views of the very genes that they replace.
SWAPPING = (tools.cxOnePoint, tools.cxTwoPoint, tools.cxESTwoPoint, tools.cxUniform)
#: These go through the fitness's objectives as their cases.
LEXICASE_SELECTIONS = (
    tools.selLexicase,
    tools.selEpsilonLexicase,
    tools.selAutomaticEpsilonLexicase,
)
#: What selNSGA3WithMemory remembers.
NSGA3_POINTS = ("best_point", "worst_point", "extreme_points")
#: So many parents are never all alike, or all different, by chance.
SIGNIFICANT_PARENTS = 12
_ON_ROULETTE = (
    "Roulette selection does that where fitness is 0 or negative. Register selRoulette itself, "
    'which then gets shifted fitness, or give selection="proportional" in place of a select'
)


def selects_survivors(selection: Any) -> bool:
    function = bare(selection)
    return function in SURVIVOR_SELECTIONS or isinstance(function, tools.selNSGA3WithMemory)


def select(toolbox: Toolbox, population: Population, k: int) -> list[Any]:
    """Return k parents by the toolbox's `select`, in random order, since neighbours mate."""
    if k == 0:
        return []
    alias = toolbox.alias_for("select", side_of(population))
    function = bare(getattr(toolbox, alias))
    if function in ROULETTE_SELECTIONS:
        parents = _by_roulette(toolbox, alias, population, k)
    elif function in LEXICASE_SELECTIONS:
        parents = _by_cases(toolbox, alias, population, k)
    elif function is tools.selTournamentDCD:
        parents = _by_crowding_distance(toolbox, alias, population, k)
    elif isinstance(function, tools.selNSGA3WithMemory):
        parents = _with_nsga3_points(toolbox, alias, population, k)
    else:
        parents = _checked_selection(toolbox, alias, population, k)
    random.shuffle(parents)
    return parents


def _checked_selection(toolbox: Toolbox, alias: str, population: Population, k: int) -> list[Any]:
    # Zero-sum fitness adds up to 0, give or take rounding, which a roulette selection can't share.
    module = bare(getattr(toolbox, alias)).__module__
    is_known = module in ("deap.tools.selection", roulette_shares.__module__)
    may_be_roulette = not is_known and sum(fitnesses(population)) < 1e-6
    state = random.getstate() if may_be_roulette else None
    hint = f". {_ON_ROULETTE}" if may_be_roulette else ""
    try:
        parents = getattr(toolbox, alias)(list(population), k)
    except Exception as error:
        if isinstance(error, InputError) and is_known:  # It names the cause already.
            raise
        if "crowding_dist" in str(error):
            hint = ". Register selTournamentDCD itself, which then gets its crowding distances"
        fault = f"failed with {type(error).__name__}: {error}{hint}"
        raise OperatorError(toolbox, alias, fault) from error
    is_a_list = isinstance(parents, list | tuple | np.ndarray)
    if not is_a_list or len(parents) != k or not all(hasattr(each, "pedigree") for each in parents):
        count = f"{len(parents)}: " if is_a_list else ""
        fault = f"must return a list of {k} individuals, and returned {count}"
        raise OperatorError(toolbox, alias, f"{fault}{reprlib.repr(parents)}{hint}")
    is_one_parent = k >= SIGNIFICANT_PARENTS and all(each is parents[0] for each in parents)
    if state and is_one_parent and _is_proportional(toolbox, alias, population, k, state):
        raise OperatorError(toolbox, alias, f"drew one parent for everyone{hint}")
    return list(parents)


def _is_proportional(
    toolbox: Toolbox, alias: str, population: Population, k: int, state: tuple[Any, ...]
) -> bool:
    """A large tournament picks one parent too, but does so however the fitness is shifted."""
    shifted = list(map(clone, population))
    for member, share in zip(shifted, roulette_shares(population).tolist()):
        member.fitness.wvalues = (share + 1, *member.fitness.wvalues[1:])
    after = random.getstate()
    random.setstate(state)
    parents = getattr(toolbox, alias)(shifted, k)
    random.setstate(after)
    return len(set(map(id, parents))) != 1


def _by_roulette(toolbox: Toolbox, alias: str, population: Population, k: int) -> list[Any]:
    """Stand-ins carry the shares, since the fitness may be negative, minimised or all 0."""
    stand_ins = [Individual([place]) for place in range(len(population))]
    for stand_in, share in zip(stand_ins, roulette_shares(population).tolist()):
        stand_in.fitness.wvalues = (share,)
    return [population[place] for (place,) in _checked_selection(toolbox, alias, stand_ins, k)]


def _by_cases(toolbox: Toolbox, alias: str, population: Population, k: int) -> list[Any]:
    """Stand-ins carry the results as objectives, since one summed fitness would be one case."""
    stand_ins = []
    for member, cases in zip(population, cases_of(population).tolist()):
        fitness = SimpleNamespace(values=cases, weights=[1] * len(cases))
        stand_ins.append(SimpleNamespace(member=member, fitness=fitness, pedigree=member.pedigree))
    return [each.member for each in _checked_selection(toolbox, alias, stand_ins, k)]


def _by_crowding_distance(
    toolbox: Toolbox, alias: str, population: Population, k: int
) -> list[Any]:
    """selTournamentDCD needs the distances that selNSGA2 assigns, and picks four at a time."""
    if len(population) < 4:
        raise OperatorError(toolbox, alias, "needs at least 4 individuals")
    tools.selNSGA2(list(population), len(population))
    parents: list[Any] = []
    while len(parents) < k:
        parents += _checked_selection(toolbox, alias, population, len(population) // 4 * 4)
    return parents[:k]


def _with_nsga3_points(toolbox: Toolbox, alias: str, population: Population, k: int) -> list[Any]:
    """The selection's memory belongs to the run, so it has none of an earlier one, and is saved."""
    selection = bare(getattr(toolbox, alias))
    fresh = tools.selNSGA3WithMemory(selection.ref_points)
    keys = {name: f"nsga3.{name}{side_of(population)}" for name in NSGA3_POINTS}
    for name, key in keys.items():
        setattr(selection, name, toolbox.memory.get(key, getattr(fresh, name)))
    parents = _checked_selection(toolbox, alias, population, k)
    for name, key in keys.items():
        if getattr(selection, name) is not None:
            toolbox.memory[key] = getattr(selection, name)
    return parents


def offspring(
    toolbox: Toolbox, parents: Population, crossover_rate: float, mutation_rate: float
) -> list[Any]:
    """Return a legal child for each parent, as DEAP's varAnd does.

    Each parent is cloned. Neighbours then mate with the chance `crossover_rate`, and each child
    mutates with the chance `mutation_rate`.
    """
    if not parents:
        return []
    mate = checked_operator(toolbox, "mate", parents[0])
    mutate = checked_operator(toolbox, "mutate", parents[0])
    children = _children_of(toolbox, parents)

    def mate_at(place: int) -> None:
        first, second = mate(children[place - 1], children[place])
        first.pedigree.parents += second.pedigree.parents
        second.pedigree.parents = first.pedigree.parents[::-1]
        children[place - 1 : place + 1] = first, second

    def mutate_at(place: int) -> None:
        (children[place],) = mutate(children[place])

    _by_chance(toolbox, mate_at, range(1, len(children), 2), crossover_rate)
    _by_chance(toolbox, mutate_at, range(len(children)), mutation_rate)
    note_as_legal(toolbox, children)
    return children


def _by_chance(toolbox: Toolbox, vary: Callable[[int], None], places: range, rate: float) -> None:
    if toolbox.variation_threads > 1:
        with ThreadPoolExecutor(toolbox.variation_threads) as threads:
            list(threads.map(vary, [place for place in places if random.random() < rate]))
        return
    for place in places:
        if random.random() < rate:
            vary(place)


def _children_of(toolbox: Toolbox, parents: Population) -> list[Any]:
    """Each is a clone with a pedigree of its own, and no fitness yet."""
    side = side_of(parents)
    encoding = toolbox.game.encodings[side]
    children = list(map(cloner(toolbox, side), parents))
    for child in children:
        child.fitness.wvalues = ()
        parent = child.pedigree
        child.pedigree = Pedigree(side, encoding, UNBORN, (parent.id,))
        child.pedigree.frozen = parent.frozen
    return children


def checked_operator(toolbox: Toolbox, alias: str, like: Any) -> Callable[..., Sequence[Any]]:
    """Return `mate` or `mutate` for such individuals. Its results are checked and repaired."""
    side = like.pedigree.side
    has_arrays = _has_arrays(like)
    alias = toolbox.alias_for(alias, side)
    if getattr(toolbox, alias) is None:
        return lambda *children: children
    make_legal = repairer(toolbox, side)
    operator = getattr(toolbox, alias)
    operator = getattr(operator, "unrepaired", operator)

    def vary(*children: Any) -> Sequence[Any]:
        if has_arrays and len(children) == 2:
            results = _mate_arrays(toolbox, alias, children)
        else:
            try:
                results = operator(*children)
            except Exception as error:
                fault = f"failed with {type(error).__name__}: {error}"
                raise OperatorError(toolbox, alias, fault, children) from error
        is_a_tuple = type(results) is tuple and len(results) == len(children)
        is_in_place = is_a_tuple and results[0] is children[0] and results[-1] is children[-1]
        try:
            if not is_in_place:
                checked_children(toolbox, alias, children, results)
                results = list(map(partial(_in_place_of, toolbox), children, results))
            for child in results:
                make_legal(child)
        except OperatorError:
            raise
        except (ValueError, TypeError, ArithmeticError) as error:
            fault = f"made no legal genome ({error})"
            raise OperatorError(toolbox, alias, fault, results) from error
        return results

    return vary


def _in_place_of(toolbox: Toolbox, child: Any, result: Any) -> Any:
    """An operator may return bare genes, or an individual that it keeps or returns twice."""
    if result is child:
        return child
    if type(result) is type(child):
        if isinstance(result.fitness, type):  # Arithmetic on an array gives one without a fitness.
            result.fitness = result.fitness()
        result = cloner(toolbox, child.pedigree.side)(result)
    else:
        result = child.pedigree.encoding.converted(result, child)
    result.fitness.wvalues = ()
    return enrol(result, child.pedigree)


def _has_arrays(individual: Any) -> bool:
    strategy = getattr(individual, "strategy", None)
    return isinstance(individual, np.ndarray) or isinstance(strategy, np.ndarray)


def _mate_arrays(toolbox: Toolbox, alias: str, children: Sequence[Any]) -> Any:
    """A swap of NumPy slices loses the first parent's genes, and leaves the second as it was."""
    if bare(getattr(toolbox, alias)) in SWAPPING:
        call(toolbox, alias, *map(_with_copying_slices, children))
        return tuple(map(_with_plain_strategy, children))
    parents = copy.deepcopy(children)
    state = random.getstate()
    results = call(toolbox, alias, *children)
    first_has_changed = not np.array_equal(children[0], parents[0])
    if first_has_changed and np.array_equal(children[1], parents[1]):
        # That is also what a one-sided crossover does, so the call is repeated without views.
        after = random.getstate()
        random.setstate(state)
        call(toolbox, alias, *map(_with_copying_slices, parents))
        random.setstate(after)
        if np.array_equal(children[0], parents[0]) and not np.array_equal(children[1], parents[1]):
            raise InputError(
                f"{alias} loses genes, since a slice of a NumPy array is a view. Copy the slices "
                "that it swaps, or register DEAP's crossover itself, which then gets copies"
            )
    return results


class _CopyingSlices:
    def __getitem__(self, key: Any) -> Any:
        return np.asarray(self)[key].copy()

    def __setitem__(self, key: Any, genes: Any) -> None:
        np.asarray(self)[key] = genes  # NumPy's own would write to what `__getitem__` returns.


@cache
def _copying(kind: type) -> type:
    # It bypasses the metaclass, which in deap.creator takes other arguments.
    return type.__new__(type(kind), kind.__name__, (_CopyingSlices, kind), {})


def _with_copying_slices(individual: Any) -> Any:
    """Return a view of the individual, whose slices and those of its `strategy` are copies."""
    if isinstance(getattr(individual, "strategy", None), np.ndarray):
        individual.strategy = _with_copying_slices(individual.strategy)
    if not isinstance(individual, np.ndarray):
        return individual
    kind: Any = type(individual)
    view: Any = individual.view(_copying(kind))
    vars(view).update(getattr(individual, "__dict__", {}))
    return view


def _with_plain_strategy(individual: Any) -> Any:
    if isinstance(getattr(individual, "strategy", None), _CopyingSlices):
        individual.strategy = individual.strategy.view(type(individual.strategy).__bases__[1])
    return individual
