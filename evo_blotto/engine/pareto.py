"""Pareto coevolution takes every opponent as an objective of its own, and never adds them up.

This is DELPHI, from De Jong and Pollack's "Ideal evaluation from coevolution" (2004). The first
side are the learners, and the second the tests. A population is parents, and then their children.
"""

import random
from dataclasses import dataclass
from typing import Any

import numpy as np

from evo_blotto.core.individual import Population, assign, genomes, side_of
from evo_blotto.core.memory import State
from evo_blotto.core.pieces import TWO_POPULATIONS, Breeding, Evaluation
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.matches import both_results
from evo_blotto.engine.populations import refuse_minimising
from evo_blotto.engine.variation import CROSSOVER_RATE, MUTATION_RATE, offspring
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import InputError

#: The tests' distinctions take time in the cube of the size.
MOST_SIZE = 1000


@dataclass
class Survivors(State):
    #: For each side, the places of those who are the next generation's parents.
    places: list[Array]


def pareto_evaluation(toolbox: Toolbox, learners: Population, tests: Population) -> None:
    """Let every learner meet every test, and decide by dominance who survives.

    Fitness is the sum of the points, which only names the champion.
    """
    refuse_minimising([learners, tests], "Pareto coevolution")
    if len(learners) > MOST_SIZE:
        raise InputError(f"Pareto coevolution takes a size of at most {MOST_SIZE:,}")
    earned = both_results(toolbox, 0, genomes(learners), genomes(tests))
    outcomes = earned[:, :, 0]
    of_the_tests = earned[:, :, 1].swapaxes(0, 1)
    assign(learners, outcomes.sum(axis=1), outcomes)
    assign(tests, of_the_tests.sum(axis=1), of_the_tests)
    Survivors([surviving_learners(outcomes), surviving_tests(outcomes)]).store(toolbox.memory)


def surviving_learners(outcomes: Array) -> Array:
    """A child replaces a learner that it dominates over the tests: its parent, or else any.

    `outcomes` has a row for each learner, and a column for each test.
    """
    objectives = outcomes.reshape(len(outcomes), -1)
    survivors = np.arange(_parents_among(len(outcomes)))
    for parent, child in enumerate(range(len(survivors), len(outcomes))):
        dominated = np.flatnonzero(dominates(objectives[child], objectives[survivors]))
        if len(dominated):
            survivors[parent if parent in dominated else np.random.choice(dominated)] = child
    return survivors


def surviving_tests(outcomes: Array) -> Array:
    """A child replaces its parent if it makes all of the parent's distinctions, and more.

    Those are between the learners that are parents. Their children are mostly worse, and a test
    that had to go on telling those apart would stay easy for far longer.
    """
    size = outcomes.shape[1]
    survivors = np.arange(_parents_among(size))
    outcomes = outcomes[: _parents_among(len(outcomes))]
    for parent, child in enumerate(range(len(survivors), size)):
        if dominates(distinctions(outcomes[:, child]), distinctions(outcomes[:, parent])):
            survivors[parent] = child
    return survivors


def distinctions(outcomes: Array) -> Array:
    """Tell for each ordered pair of learners whether the first does better on this one test."""
    return (outcomes[:, None] > outcomes[None, :]).ravel()


def dominates(objectives: Array, others: Array) -> Any:
    """Tell for each of the others whether these are nowhere worse, and somewhere better."""
    return (objectives >= others).all(axis=-1) & (objectives > others).any(axis=-1)


def _parents_among(size: int) -> int:
    return size - size // 2


def pareto_breeding(
    toolbox: Toolbox, population: Population, crossover_rate: float = 0, mutation_rate: float = 1
) -> Population:
    """Return the survivors, and then a child of each in the same order."""
    survivors = Survivors.load(toolbox.memory)
    if survivors is None:
        raise InputError("Pareto breeding needs its own evaluation, so register no other evaluate")
    parents = [population[place] for place in survivors.places[side_of(population)].tolist()]
    random.shuffle(parents)  # Neighbours mate.
    with_a_child = parents[: len(population) - len(parents)]
    return parents + offspring(toolbox, with_a_child, crossover_rate, mutation_rate)


PARETO_EVALUATION = Evaluation(
    pareto_evaluation,
    name="pareto",
    title="Pareto coevolution",
    about="Every learner meets every test, and dominance over single results says who survives.",
    is_algorithm=True,
    needs=(TWO_POPULATIONS,),
    partner="pareto",
    suggests={"breeding": "pareto"},
    about_fitness=(
        "Fitness is the sum of the points against the other side of the day. It only names the "
        "champion, since dominance decides who survives."
    ),
)
PARETO_BREEDING = Breeding(
    pareto_breeding,
    name="pareto",
    title="Pareto coevolution",
    about="Half are the survivors of the evaluation `pareto`, and half their children.",
    is_algorithm=True,
    needs=(TWO_POPULATIONS,),
    partner="pareto",
    settings={"crossover_rate": CROSSOVER_RATE, "mutation_rate": MUTATION_RATE},
    uses=("mate", "mutate"),
    suggests={"crossover_rate": 0, "mutation_rate": 1},
)
