"""MAP-Elites keeps the best individual of each kind of behaviour, in a grid of cells.

It follows Mouret and Clune's "Illuminating search spaces by mapping elites" (2015). Fitness is
relative here, so a cell's elite joins the population beside a child that lands in its cell. The two
are then compared on the same opponents.
"""

import math
import reprlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from evo_blotto.core.individual import (
    Pedigree,
    Population,
    encoding_of,
    enrol,
    example_of,
    genomes,
    pedigrees,
    ranking,
    side_of,
    weighted,
)
from evo_blotto.core.memory import Memory, State
from evo_blotto.core.pieces import Breeding
from evo_blotto.core.toolbox import OperatorError, Toolbox, call
from evo_blotto.engine.populations import note_as_legal
from evo_blotto.engine.variation import CROSSOVER_RATE, MUTATION_RATE, offspring
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError, Kind, Setting, whole
from evo_blotto.wording import counted

MOST_CELLS = 100_000
MOST_COORDINATES = 16
#: For each coordinate: its lowest value, its highest, and the number of cells between them.
Cells = list[list[float]]


@dataclass(slots=True)
class ElitePedigree(Pedigree):
    #: What `behaviour` gave for it, and its cell's number along each coordinate, counted from 0.
    behaviour: tuple[float, ...] = ()
    cell: tuple[int, ...] = ()


@dataclass
class Elites(State):
    """It is one side's map. All fields but `cells` have a row for each elite."""

    cells: Array
    genomes: Array
    behaviours: Array
    #: The weighted fitness that it had when it last played.
    wvalues: Array
    ids: Array
    ages: Array

    def rows_by_cell(self) -> dict[tuple[int, ...], int]:
        return {cell: row for row, cell in enumerate(cells_of(self.behaviours, self.cells))}

    def individual(self, row: int, population: Population) -> Any:
        """Make that elite as an individual like those of the population, with no fitness yet."""
        encoding = encoding_of(population)
        pedigree = ElitePedigree(side_of(population), encoding, int(self.ids[row]))
        pedigree.age = int(self.ages[row])
        individual = encoding.individual(self.genomes[row].tolist(), like=example_of(population))
        return enrol(individual, pedigree)


@dataclass
class Bred(State):
    """It holds the behaviour of each member of a population that has just been bred."""

    behaviours: Array


def map_elites(
    toolbox: Toolbox,
    population: Population,
    cells: Cells,
    crossover_rate: float = 0.2,
    mutation_rate: float = 1,
) -> Population:
    """Return children of random elites, together with the elites of the cells that they land in."""
    side = side_of(population)
    size = len(population)
    elites = Elites.load(toolbox.memory, side)
    assert elites
    rows_by_cell = elites.rows_by_cell()
    members: list[Any] = []
    behaviours = []
    defending = set()
    children = _children(toolbox, elites, population, crossover_rate, mutation_rate)
    while len(members) < size:
        child = next(children)
        behaviour = _behaviour(toolbox, child, len(cells))
        (cell,) = cells_of(behaviour[None], elites.cells)
        row = rows_by_cell.get(cell)
        if row is not None and row not in defending:
            defending.add(row)
            members.append(elites.individual(row, population))
            behaviours.append(elites.behaviours[row])
        if len(members) < size:  # A child whose elite has taken the last place is left out.
            members.append(child)
            behaviours.append(behaviour)
    note_as_legal(toolbox, members)
    Bred(np.array(behaviours)).store(toolbox.memory, side)
    return members


def _children(
    toolbox: Toolbox,
    elites: Elites,
    population: Population,
    crossover_rate: float,
    mutation_rate: float,
) -> Iterator[Any]:
    while True:
        rows = np.random.randint(len(elites.ids), size=2).tolist()
        parents = [elites.individual(row, population) for row in rows]
        yield from offspring(toolbox, parents, crossover_rate, mutation_rate)


def add_to_the_map(toolbox: Toolbox, population: Population) -> None:
    """The fittest member in each cell becomes its elite. In a tie the elite keeps its cell."""
    side = side_of(population)
    cells = np.array(toolbox.method.values["cells"], float)
    bred = Bred.load(toolbox.memory, side)
    Bred.forget(toolbox.memory, side)
    old = Elites.load(toolbox.memory, side)
    if bred:
        behaviours = bred.behaviours
    elif old:
        raise InputError("the toolbox's own breed would leave MAP-Elites no effect")
    else:
        behaviours = np.array([_behaviour(toolbox, member, len(cells)) for member in population])
    everyone = {
        "genomes": genomes(population),
        "behaviours": behaviours,
        "wvalues": np.array(weighted(population)),
        "ids": np.array([each.id for each in pedigrees(population)]),
        "ages": np.array([each.age for each in pedigrees(population)]),
    }
    rows_by_cell: dict[tuple[int, ...], int] = {}
    their_cells = cells_of(behaviours, cells)
    for place in ranking(population):  # An elite has its place before any child in its cell.
        rows_by_cell.setdefault(their_cells[place], place)

    if old:
        old.ages = old.ages + 1
        everyone = {name: np.concatenate([everyone[name], vars(old)[name]]) for name in everyone}
        for cell, row in old.rows_by_cell().items():
            rows_by_cell.setdefault(cell, len(population) + row)
    rows = [rows_by_cell[cell] for cell in sorted(rows_by_cell)]
    Elites(cells, **{name: everyone[name][rows] for name in everyone}).store(toolbox.memory, side)


def cells_of(behaviours: Array, cells: Array) -> list[tuple[int, ...]]:
    """Return the cell of each row. A coordinate beyond its range counts as at the edge."""
    lows, highs, counts = cells.T
    numbers = np.floor((behaviours - lows) * counts / (highs - lows)).clip(0, counts - 1)
    return list(map(tuple, numbers.astype(int).tolist()))


def _behaviour(toolbox: Toolbox, individual: Any, count: int) -> Array:
    alias = toolbox.alias_for("behaviour", individual.pedigree.side)
    if getattr(toolbox, alias, None) is None:
        raise InputError(
            "MAP-Elites needs a function that gives an individual's coordinates. "
            'In a script, register it on the toolbox as "behaviour"'
        )
    returned = call(toolbox, alias, individual)
    try:
        coordinates = np.array(returned, float).reshape(count)
    except (ValueError, TypeError):
        coordinates = np.array([math.nan])
    if not np.isfinite(coordinates).all():
        wanted = counted(count, "finite number")
        fault = f"must return {wanted}, as cells says, and returned {reprlib.repr(returned)}"
        raise OperatorError(toolbox, alias, fault, [individual])
    return coordinates


def archive_of(memory: Memory, population: Population) -> list[Any]:
    """Return that side's elites in the order of their cells, each with its latest fitness."""
    elites = Elites.load(memory, side_of(population))
    if elites is None:
        return []
    archive = []
    for cell, row in elites.rows_by_cell().items():
        elite = elites.individual(row, population)
        elite.fitness.weights = example_of(population).fitness.weights
        elite.fitness.wvalues = tuple(elites.wvalues[row].tolist())
        elite.pedigree.behaviour = tuple(elites.behaviours[row].tolist())
        elite.pedigree.cell = cell
        archive.append(elite)
    return archive


def _read_cells(given: Any) -> Cells:
    if given is None:
        raise InputError(
            f"MAP-Elites needs a script that gives a behaviour, and cells: {CELLS.range}"
        )
    cells = [[float(low), float(high), whole(1, MOST_CELLS).read(n)] for low, high, n in given]
    are_ranges = all(0 < high - low < math.inf for low, high, _ in cells)
    is_small = math.prod(count for _, _, count in cells) <= MOST_CELLS
    if not are_ranges or not is_small or not 1 <= len(cells) <= MOST_COORDINATES:
        raise ValueError(given)
    return cells


CELLS = Kind(
    f"a list with (low, high, count) for each of up to {MOST_COORDINATES} coordinates, "
    f"with at most {MOST_CELLS:,} cells in all",
    _read_cells,
)
MAP_ELITES = Breeding(
    map_elites,
    name="map-elites",
    title="MAP-Elites",
    about="Each kind of behaviour has a cell, and only a fitter child replaces a cell's elite.",
    settings={
        "cells": Setting("cells", None, "How the behaviours are cut into cells.", CELLS),
        "crossover_rate": CROSSOVER_RATE,
        "mutation_rate": MUTATION_RATE,
    },
    uses=("mate", "mutate"),
    suggests={"crossover_rate": 0.2, "mutation_rate": 1},
    needs_same_opponents=True,
    after_evaluation=add_to_the_map,
)
