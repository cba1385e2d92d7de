"""This module turns a population into arrays for the checkpoint, and back."""

import json
from contextlib import suppress
from typing import Any

import numpy as np

from evo_blotto.core.individual import (
    NOTES_AND_SIDE,
    Encoding,
    Individual,
    Pedigree,
    Population,
    as_samples,
    encoding_of,
    enrol,
    example_of,
    genomes,
    hand_out,
    pedigrees,
    weighted,
)
from evo_blotto.core.results import Results
from evo_blotto.core.seeds import seeded
from evo_blotto.core.storage import Storage
from evo_blotto.core.toolbox import Toolbox, shared_alias
from evo_blotto.engine.results import replayed
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError


def pack(population: Population, with_results: bool = True) -> dict[str, Array]:
    """Turn an evaluated population into arrays for the checkpoint. A missing parent is -1."""
    members = pedigrees(population)
    parents = np.full((len(members), max(len(each.parents) for each in members)), -1)
    for row, each in zip(parents, members):
        row[: len(each.parents)] = each.parents
    fitness = np.array(weighted(population))
    weights = np.array(example_of(population).fitness.weights)
    is_flat = encoding_of(population).is_flat
    arrays = {
        "genomes": genomes(population),
        "fitness": fitness[:, 0] if len(weights) == 1 else fitness,
        "weight": (weights if is_flat else np.abs(weights)).squeeze(),
        "ids": np.array([each.id for each in members]),
        "lives": np.array([(each.age, each.matches) for each in members]),
        "parents": parents,
    }
    if with_results and members[0].place_in_results:
        arrays |= _packed_results(members[0].place_in_results[0])
    if is_flat and not as_samples(population):
        # A user's operators may keep some, such as the `strategy` of self-adaptation.
        storage = Storage()
        attributes = [storage.attributes(member, NOTES_AND_SIDE) for member in population]
        if any(attributes):
            arrays["attributes"] = np.array(list(map(json.dumps, attributes)))
    return arrays


def _packed_results(results: Results) -> dict[str, Array]:
    if results.opponents is not None:
        return {"opponents": results.opponents}
    return {"results": results.table, "has_same_opponents": np.array(results.has_same_opponents)}


def unpack(toolbox: Toolbox, arrays: dict[str, Array], side: int) -> Population:
    """Make the population again, of the class that the toolbox's operators give."""
    encoding = toolbox.game.encodings[side]
    like = _users_example(toolbox, side) if encoding.is_flat else None
    population = members_of(arrays, side, encoding, like)
    if "opponents" in arrays:
        payoffs = toolbox.game.payoffs
        hand_out(population, replayed(payoffs, side, arrays["genomes"], arrays["opponents"]))
    elif "results" in arrays:
        has_same_opponents = bool(arrays.get("has_same_opponents", True))
        hand_out(population, Results(arrays["results"], has_same_opponents))
    return population


def members_of(arrays: dict[str, Array], side: int, encoding: Encoding, like: Any) -> list[Any]:
    """Return the packed individuals, without their results. `like` is one of their class."""
    weights = tuple(np.atleast_1d(arrays.get("weight", 1.0)).tolist())
    names = ("genomes", "ids", "parents", "fitness", "lives")
    population = []
    for genome, id, parents, fitness, life in zip(*(arrays[name].tolist() for name in names)):
        known_parents = tuple(parent for parent in parents if parent >= 0)
        member = encoding.individual(genome, like)
        if type(member) is Individual:
            member.fitness.weights = weights
        member.fitness.wvalues = tuple(fitness) if len(weights) > 1 else (fitness,)
        population.append(enrol(member, Pedigree(side, encoding, id, known_parents, *life)))

    storage = Storage()
    if like is not None:
        storage.attributes(like, NOTES_AND_SIDE)  # It learns their classes.
    for member, text in zip(population, arrays.get("attributes", ())):
        for name, stored in json.loads(text).items():
            with suppress(InputError):  # A run that is opened without its script lacks classes.
                vars(member)[name] = storage.value(stored)
    return population


def _users_example(toolbox: Toolbox, side: int) -> Any:
    if not {"individual", "population"} & set(map(shared_alias, toolbox.replaced())):
        return None
    with seeded("class"):
        example = toolbox.operator("population", side)(n=1)[0]
    return example if hasattr(example, "fitness") else None
