"""The engine's operators for a plain toolbox. Each calls the user's on the user's individuals."""

import copy
import operator
from itertools import chain
from typing import Any

import numpy as np

from evo_blotto.core.individual import Genome, Individual, Population, carry_history
from evo_blotto.core.memory import new_id
from evo_blotto.core.run_log import Champion, Row
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.record import fitness_record
from evo_blotto.engine.selection import tournament
from evo_blotto.games.plain.individuals import OwnIndividuals
from evo_blotto.games.scripted.players import shown
from evo_blotto.settings import InputError
from evo_blotto.wording import counted


def individuals_of(toolbox: Toolbox) -> OwnIndividuals:
    assert isinstance(toolbox.game.native, OwnIndividuals)
    return toolbox.game.native


def _member(toolbox: Toolbox, individual: Any, side: int) -> Individual:
    own = individuals_of(toolbox)
    member = Individual(own.genome(individual, side), side, new_id(toolbox.memory))
    member.fitness.weights = tuple(own.codecs[side].fitness_kind.weights)
    carry_history(individual, member)
    return member


def own_individual(toolbox: Toolbox, side: int = 0) -> Individual:
    return _member(toolbox, individuals_of(toolbox).drawn(side), side)


def own_population(toolbox: Toolbox, n: int, side: int = 0) -> Population:
    own = individuals_of(toolbox)
    if "population" not in own.operators[side]:
        return [own_individual(toolbox, side) for _ in range(n)]
    individuals = own.call("population", side, n=n)
    if len(individuals) != n:
        raise own.error("population", side, f"must return {n} individuals", [])
    return [_member(toolbox, individual, side) for individual in individuals]


def own_genome(toolbox: Toolbox, individual: Any, side: int) -> Genome:
    """A copy goes through the user's repair, which may work in place."""
    return individuals_of(toolbox).genome(copy.deepcopy(individual), side)


def own_variation(toolbox: Toolbox, *children: Individual, alias: str) -> tuple[Individual, ...]:
    own = individuals_of(toolbox)
    side = children[0].side
    if alias not in own.operators[side]:
        return children
    results = own.varied(alias, side, [own.presented_member(child) for child in children])
    for child, result in zip(children, results):
        child[:] = own.genome(result, side)
        carry_history(result, child)
    return children


def own_selection(toolbox: Toolbox, population: Population, k: int) -> Population:
    own = individuals_of(toolbox)
    side = population[0].side
    if "select" not in own.operators[side]:
        return tournament(population, k)
    individuals = [own.presented_member(member) for member in population]
    members = {id(individual): member for individual, member in zip(individuals, population)}
    chosen = own.call("select", side, list(individuals), k)
    if not isinstance(chosen, list) or not all(id(each) in members for each in chosen):
        raise own.error("select", side, "must return a list of the individuals it was given", [])
    return [members[id(individual)] for individual in chosen]


def own_evaluation(toolbox: Toolbox, evaluate: Any, *populations: Population) -> None:
    """For an `evaluate` that takes whole populations, and sets every fitness itself."""
    own = individuals_of(toolbox)
    presented = [[own.presented_member(member) for member in each] for each in populations]
    evaluate(*presented)
    for member, individual in zip(chain(*populations), chain(*presented)):
        if not individual.fitness.valid:
            raise InputError(f"evaluate set no fitness for {shown(individual)}")
        member.fitness.wvalues = tuple(map(float, individual.fitness.wvalues))


def with_objectives(
    toolbox: Toolbox, by_play: Any, evaluate: Any, *populations: Population
) -> None:
    """For an `evaluate` that takes one individual, and returns its objectives beside the game's."""
    own = individuals_of(toolbox)
    members = list(chain(*populations))
    all_weights = [member.fitness.weights for member in members]
    further = [_objectives(evaluate, own.presented(member, member.side)) for member in members]
    # While the game scores them, their fitness has only the objectives that the game gives.
    for member, weights, values in zip(members, all_weights, further):
        if len(values) >= len(weights):
            raise InputError(
                f"the fitness has {counted(len(weights), 'weight')}, and evaluate returns as many "
                "values, so play would count for nothing. Put a weight for play's payoff first"
            )
        member.fitness.weights = weights[: len(weights) - len(values)]
        member.fitness.wvalues = member.fitness.wvalues[: len(member.fitness.weights)]
    by_play(*populations)
    for member, weights, values in zip(members, all_weights, further):
        their_weights = weights[len(weights) - len(values) :]
        member.fitness.wvalues += tuple(map(operator.mul, values, their_weights))
        member.fitness.weights = weights


def _objectives(evaluate: Any, individual: Any) -> list[float]:
    try:
        values = np.array(evaluate(individual), float).ravel()
        if not np.isfinite(values).all():
            raise ValueError("it must return finite numbers")
    except Exception as error:
        fault = f"failed with {type(error).__name__}: {error}"
        raise InputError(f"evaluate {fault} for {shown(individual)}") from error
    return values.tolist()


def plain_record(population: Population) -> tuple[Row, Champion]:
    """The usual row without `diversity`, since such genomes have no distance."""
    return fitness_record(population)
