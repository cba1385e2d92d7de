"""Making a population, admitting the next one, and recording each in the logbook."""

import copy
import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from evo_blotto import parallel
from evo_blotto.core.individual import (
    NOTES_AND_SIDE,
    UNBORN,
    Fitness,
    Genome,
    Individual,
    Pedigree,
    Population,
    as_samples,
    encoding_of,
    enrol,
    example_of,
    genome_at,
    genomes,
    pedigrees,
    set_genes,
    side_of,
    unweighted,
    weighted,
)
from evo_blotto.core.memory import State, new_id
from evo_blotto.core.run_log import Champion, Row
from evo_blotto.core.toolbox import OperatorError, Toolbox, bare, call, mended
from evo_blotto.numerics.arrays import CACHED_GENES, Array, blocks
from evo_blotto.settings import InputError

#: Long genomes nearly always differ in this many first genes, which are far quicker to compare.
FIRST_GENES = 16
NUMBERS = {int, float, bool}


def random_individual(toolbox: Toolbox, side: int = 0) -> Individual:
    """Return a random legal individual of the toolbox's game."""
    return Individual(toolbox.game.random_genome(side), side)


def random_population(toolbox: Toolbox, n: int, side: int = 0) -> list[Any]:
    """Return n new members, from whatever is registered as `individual` at the time."""
    make = toolbox.operator("individual", side)
    return [newcomer(toolbox, make(), side) for _ in range(n)]


def newcomer(toolbox: Toolbox, made: Any, side: int, like: Any = None) -> Any:
    """Make a legal member with a new id of what an operator has made from no parent."""
    encoding = toolbox.game.encodings[side]
    if not hasattr(made, "fitness"):
        made = encoding.converted(made, like)
    elif hasattr(made, "pedigree") and made.pedigree.id != UNBORN:
        made = cloned(toolbox, made)  # It is a member already, of this run or of another.
    enrol(made, Pedigree(side, encoding, new_id(toolbox.memory)))
    repair(toolbox, made)
    note_as_legal(toolbox, [made])
    return made


def clone(individual: Any) -> Any:
    """Copy an individual as `copy.deepcopy` does, but much faster where it is a list of numbers."""
    kind: Any = type(individual)
    attributes = individual.__dict__
    if kind is Individual and len(attributes) == 3:
        twin = list.__new__(Individual)
        twin += individual
        twin.side = individual.side
        twin.pedigree = individual.pedigree
        twin.fitness = fitness = Fitness()
        fitness.weights = individual.fitness.weights
        fitness.wvalues = individual.fitness.wvalues
        return twin
    frozen = getattr(attributes.get("pedigree"), "frozen", None)
    is_plain = isinstance(individual, list) and not hasattr(kind, "__deepcopy__")
    if is_plain and not (frozen and frozen[0] == individual):  # What was frozen is numbers.
        is_plain = set(map(type, individual)) <= NUMBERS
    if not is_plain or not attributes.keys() <= NOTES_AND_SIDE:
        twin = copy.deepcopy(individual)
        if attributes.keys() != vars(twin).keys():  # A Counter's copy loses them, for one.
            vars(twin).update(copy.deepcopy(attributes))
        return twin
    twin = kind.__new__(kind)
    list.extend(twin, individual)
    twin.__dict__ = attributes.copy()
    twin.fitness = type(individual.fitness)()
    twin.fitness.__dict__ = individual.fitness.__dict__.copy()
    return twin


def cloned(toolbox: Toolbox, individual: Any) -> Any:
    return cloner(toolbox, individual.pedigree.side)(individual)


def cloner(toolbox: Toolbox, side: int) -> Callable[[Any], Any]:
    """Return the side's `clone`. A user's is checked, and its copy gets a fitness of its own."""
    alias = toolbox.alias_for("clone", side)
    if bare(getattr(toolbox, alias)) is clone:
        return clone

    def checked_clone(individual: Any) -> Any:
        twin = call(toolbox, alias, individual)
        if twin is individual or type(twin) is not type(individual):
            raise OperatorError(toolbox, alias, "must return a new individual of the same class")
        if vars(twin).get("fitness", individual.fitness) is individual.fitness:
            twin.fitness = copy.deepcopy(individual.fitness)
        twin.fitness.wvalues = individual.fitness.wvalues
        return enrol(twin, individual.pedigree) if hasattr(individual, "pedigree") else twin

    return checked_clone


def repair(toolbox: Toolbox, individual: Any) -> None:
    repairer(toolbox, individual.pedigree.side)(individual)


def repairer(toolbox: Toolbox, side: int) -> Callable[[Any], None]:
    """Return a function that makes an individual legal, by its side's `repair`.

    That may work in place, or return the mended genes.
    """
    alias = toolbox.alias_for("repair", side)
    function = getattr(toolbox, alias)
    encoding = toolbox.game.encodings[side]
    if not function:
        return lambda individual: None
    is_the_games = encoding.is_flat and function is toolbox.assembled.get(alias)
    if not is_the_games:  # If a game's own repair fails, the fault is the operator's before it.
        function = partial(call, toolbox, alias)

    def make_legal(individual: Any) -> None:
        given = individual
        if not isinstance(individual, list) and encoding.is_flat:  # A game's repair takes lists.
            given = Individual(individual.tolist(), side)
        returned = function(given)
        genes = given if returned is None else mended(given, returned)
        if genes is not individual:
            set_genes(individual, genes)

    return make_legal


def note_as_legal(toolbox: Toolbox, individuals: Population) -> None:
    """Spare them a second repair when they are admitted, unless they are changed before that."""
    if toolbox.operator("repair", side_of(individuals)):
        genome = encoding_of(individuals).genome
        for individual in individuals:
            individual.pedigree.repaired = genome(individual)


def admit(toolbox: Toolbox, members: Population, side: int, before: Population) -> Population:
    """Make a generation of what `population` or `breed` returned: legal, and each with its own id.

    A member of the generation `before` keeps its id once, and only if it is unchanged.
    """
    if before and len(members) != len(before):
        fault = f"must return {len(before):,} members, and returned {len(members):,}"
        raise OperatorError(toolbox, toolbox.alias_for("breed", side), fault)
    samples = as_samples(members)
    if samples and _repair_rows(toolbox, samples.rows, side):
        for each in samples.pedigrees:
            each.id = new_id(toolbox.memory)
        return samples

    encoding = toolbox.game.encodings[side]
    places = {pedigree.id: place for place, pedigree in enumerate(pedigrees(before))}
    like = example_of(before) if before else None
    make_legal = repairer(toolbox, side)
    population = []
    ids = set()
    for member in members:
        pedigree: Any = getattr(member, "pedigree", None)
        if pedigree is None or pedigree.side != side:
            member = newcomer(toolbox, member, side, like)
        elif pedigree.id in ids:
            member = _child_of(toolbox, member)
        elif pedigree.id in places:
            member = _survivor_or_child(toolbox, member, before[places[pedigree.id]])
        elif member.fitness.wvalues:  # It has been evaluated elsewhere, as in a hall of fame.
            member = newcomer(toolbox, member, side, like)
        else:  # It is new from `offspring` or `population`, and may have been changed since.
            if pedigree.id == UNBORN:
                pedigree.id = new_id(toolbox.memory)
            genome = member if type(member) is Individual else encoding.genome(member)
            if pedigree.repaired != genome:
                make_legal(member)
        member.pedigree.repaired = None
        ids.add(member.pedigree.id)
        population.append(member)
    if not before:
        _check_weights(population)
    return encoding.as_stored(population)


def _survivor_or_child(toolbox: Toolbox, member: Any, original: Any) -> Any:
    """The member has the `original`'s id. It has survived unless its genes have changed."""
    old = member.pedigree
    if member is not original and old.encoding.genome(member) != old.encoding.genome(original):
        return _child_of(toolbox, member)
    survivor = cloned(toolbox, member)  # The last generation must stay as it was.
    survivor.pedigree = Pedigree(old.side, old.encoding, old.id, old.parents, old.age + 1)
    survivor.pedigree.matches = old.matches
    return survivor


def _child_of(toolbox: Toolbox, member: Any) -> Any:
    parent = member.pedigree
    child = cloned(toolbox, member)
    del child.fitness.values
    child.pedigree = Pedigree(parent.side, parent.encoding, new_id(toolbox.memory), (parent.id,))
    repair(toolbox, child)
    return child


def _repair_rows(toolbox: Toolbox, rows: Array, side: int) -> bool:
    """Make samples legal as one array, and tell whether that could be done."""
    alias = toolbox.alias_for("repair", side)
    function = getattr(toolbox, alias)
    is_the_games = function is toolbox.assembled.get(alias)
    return function is None or (is_the_games and toolbox.game.repair_rows(rows, side))


def _check_weights(population: Population) -> None:
    found = {tuple(member.fitness.weights) for member in population}
    if len(found) > 1 or any(not weights or 0 in weights for weights in found):
        raise InputError(
            f"all need the same fitness weights, none of them 0, and one has {min(found)}"
        )


def refuse_minimising(populations: Sequence[Population], who: str) -> None:
    for population in populations:
        if encoding_of(population).weights(example_of(population))[0] < 0:
            raise InputError(f"{who} seeks the highest payoff, so no weight may be negative")


def adopt(toolbox: Toolbox, given: Any, side: int) -> Genome:
    """Return a legal genome for one that a user gives. A matrix of a flat game is read by rows."""
    encoding = toolbox.game.encodings[side]
    if encoding.is_flat:
        genes = np.ravel(given)
        if genes.dtype.kind not in "iuf" or not np.isfinite(genes).all():
            raise ValueError("its genes must be finite numbers")
        given = genes.tolist()
    individual = enrol(encoding.converted(copy.deepcopy(given)), Pedigree(side, encoding))
    repair(toolbox, individual)
    genome = encoding.genome(individual)
    return [np.asarray(gene).item() for gene in genome] if encoding.is_flat else genome


@dataclass
class CentrePlace(State):
    """An evolution strategy notes which member is the centre that the others were drawn around."""

    place: int


def champion_place(toolbox: Toolbox, population: Population) -> int:
    """The champion is the fittest, or a centre, since the fittest sample is lucky and noisy."""
    centre = CentrePlace.load(toolbox.memory, side_of(population))
    wvalues = weighted(population)
    return centre.place if centre else wvalues.index(max(wvalues))


def record(toolbox: Toolbox, population: Population) -> tuple[Row, Champion]:
    """Return a generation's row in the logbook, and its champion."""
    side = side_of(population)
    row: Row = {}
    everyones = weighted(population)
    for objective, weight in enumerate(example_of(population).fitness.weights):
        values = [wvalues[objective] for wvalues in everyones]
        if weight != 1:
            values = [unweighted(wvalue, weight) for wvalue in values]
        suffix = f"_{objective + 1}" if objective else ""
        row["best" + suffix] = max(values) if weight > 0 else min(values)
        row["mean" + suffix] = round(math.fsum(values) / len(values), 9)
    rows = genomes(population)
    row["distinct"] = _distinct(rows)
    span = toolbox.game.spans[side]
    numbers = encoding_of(population).numbers(rows) if span else None
    if numbers is not None:
        row["diversity"] = diversity(numbers, span)
    return row, champion_at(toolbox, population, champion_place(toolbox, population))


def champion_at(toolbox: Toolbox, population: Population, place: int) -> Champion:
    fitness = unweighted(weighted(population)[place][0], example_of(population).fitness.weights[0])
    return Champion(pedigrees(population)[place].id, fitness, genome_at(population, place))


def _distinct(rows: Array) -> int:
    starts = list(map(tuple, rows[:, :FIRST_GENES].tolist()))
    counts = Counter(starts)
    if rows.shape[1] <= FIRST_GENES:
        return len(counts)
    alike = rows[[counts[start] > 1 for start in starts]] + 0  # Adding 0 turns -0 into 0.
    return len(rows) - len(alike) + len({row.tobytes() for row in alike})


def diversity(rows: Array, span: float) -> float:
    """Return the sum of gene differences, averaged over all pairs, as a share of `span`.

    Sorting each gene avoids visiting the pairs: a value is added once for each value below it, and
    subtracted once for each above.
    """
    size = len(rows)
    below_less_above = np.arange(1 - size, size, 2.0)

    def total(genes: slice) -> float:
        by_gene = rows[:, genes].T.astype(float, order="C")
        by_gene.sort(axis=1)
        return float((by_gene.sum(axis=0) * below_less_above).sum())

    parts = parallel.on_this_machine(total, blocks(rows.shape[1], max(1, CACHED_GENES // size)))
    return round(sum(parts) / max(1, math.comb(size, 2)) / span, 6)
