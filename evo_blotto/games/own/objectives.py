"""A user's own `evaluate`, which scores one individual as in DEAP, or else whole populations."""

import inspect
import operator
import re
from contextlib import suppress
from itertools import chain
from typing import Any

import numpy as np

from evo_blotto.core.individual import Individual, Population
from evo_blotto.core.seeds import seeded
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.games.own.individuals import OwnIndividuals
from evo_blotto.games.own.operators import individuals_of
from evo_blotto.games.own.players import shown
from evo_blotto.settings import InputError
from evo_blotto.wording import counted

MANY = re.compile(r"_?(pop|population|populations|individuals|members)", re.IGNORECASE)
ONE = re.compile(r"_?(ind|individual|genome|each|x)", re.IGNORECASE)
SCORES_A_MATCH = (
    "If it scores a match between two individuals, register it as play, and remove evaluate"
)


def takes_populations(evaluate: Any, own: OwnIndividuals) -> bool:
    """By its signature. Where that doesn't tell, by whether it sets the fitnesses of a list."""
    sides = len(own.operators)
    try:
        parameters = list(inspect.signature(evaluate).parameters.values())
    except ValueError:  # It is written in C, as `sum` is.
        return False
    if parameters and parameters[0].kind is inspect.Parameter.VAR_POSITIONAL:
        return True
    needed = [each.name for each in parameters if each.default is each.empty]
    needed = [name for name in needed if name not in ("args", "kwargs")]
    if len(needed) > 1 and len(needed) != sides:
        raise InputError(
            f"evaluate takes {len(needed)} arguments, and must take one individual, or "
            f"{counted(sides, 'population')}. {SCORES_A_MATCH}"
        )
    if len(needed) != 1 or sides > 1 or ONE.fullmatch(needed[0]):
        return len(needed) > 1
    if MANY.fullmatch(needed[0]):
        return True
    with seeded("evaluate"), suppress(Exception):
        group = [own.player(own.random_genome(0), 0) for _ in range(4)]
        evaluate(group)
        return any(individual.fitness.valid for individual in group)
    return False


def own_evaluation(toolbox: Toolbox, evaluate: Any, *populations: Population) -> None:
    """For an `evaluate` that takes whole populations, and sets every fitness itself."""
    own = individuals_of(toolbox)
    presented = [[own.presented(member, member.side) for member in each] for each in populations]
    hint = f". {SCORES_A_MATCH}" if len(populations) > 1 else ""
    try:
        evaluate(*map(list, presented))
    except Exception as error:
        fault = f"failed with {type(error).__name__}: {error}"
        raise InputError(f"evaluate was given whole populations, and {fault}{hint}") from error
    for population, individuals in zip(populations, presented):
        for member, individual in zip(population, individuals):
            if not individual.fitness.valid and not _breaks_a_constraint(individual):
                raise InputError(f"evaluate set no fitness for {shown(individual)}{hint}")
            member.fitness.wvalues = tuple(map(float, individual.fitness.wvalues))
        _rank_last(population, list(map(_breaks_a_constraint, individuals)))


def with_objectives(
    toolbox: Toolbox,
    by_play: Any,
    evaluators: list[Any],
    *populations: Population,
    penalised: list[bool],
) -> None:
    """For an `evaluate` that takes one individual, and returns its objectives beside the game's.

    `evaluators` has each side's, or None. `by_play` is None where there is no game.
    A penalty of DEAP's stands for the whole fitness.
    """
    own = individuals_of(toolbox)
    members = list(chain(*populations))
    individuals = [own.presented(member, member.side) for member in members]
    further = list(map(_objectives, [evaluators[each.side] for each in members], individuals))
    of_the_game = toolbox.game.objectives if by_play else 0
    if by_play:
        _play_for_the_first(by_play, populations, of_the_game)
    for member, individual, values in zip(members, individuals, further):
        weights = toolbox.game.weights(member.side)
        from_play = member.fitness.wvalues[:of_the_game]
        if penalised[member.side] and len(values) == len(weights):
            from_play = ()
        if len(from_play) + len(values) != len(weights) and not _breaks_a_constraint(individual):
            raise InputError(_miscounted(len(weights), len(from_play), len(values)))
        weighted = map(operator.mul, values, weights[len(from_play) :])
        member.fitness.wvalues = (*from_play, *weighted)
    violations = dict(zip(map(id, members), map(_breaks_a_constraint, individuals)))
    for population in populations:
        _rank_last(population, [violations[id(member)] for member in population])


def _play_for_the_first(by_play: Any, populations: tuple[Population, ...], count: int) -> None:
    """While the game scores them, their fitness has only the objectives that the game gives."""
    members = list(chain(*populations))
    all_weights = [member.fitness.weights for member in members]
    for member, weights in zip(members, all_weights):
        member.fitness.weights = weights[:count]
        member.fitness.wvalues = member.fitness.wvalues[:count]
    by_play(*populations)
    for member, weights in zip(members, all_weights):
        member.fitness.weights = weights


def _miscounted(weights: int, from_play: int, from_evaluate: int) -> str:
    text = f"the fitness has {counted(weights, 'weight')}, and evaluate returns "
    text += counted(from_evaluate, "value")
    if from_play:
        text += f" after the {from_play} from play. Put a weight for play's payoff first"
    return text


def _objectives(evaluate: Any, individual: Any) -> list[float]:
    if evaluate is None:
        return []
    try:
        returned = evaluate(individual)
        if _breaks_a_constraint(individual):
            return []
        if returned is None and individual.fitness.valid:  # It has set them itself.
            returned = individual.fitness.values
        values = np.array(returned, float).ravel()
        if not np.isfinite(values).all():
            raise ValueError("it must return finite numbers")
    except Exception as error:
        fault = f"failed with {type(error).__name__}: {error}"
        raise InputError(f"evaluate {fault} for {shown(individual)}") from error
    return values.tolist()


def _breaks_a_constraint(individual: Any) -> bool:
    """As DEAP's ConstrainedFitness notes it."""
    violation = getattr(individual.fitness, "constraint_violation", None)
    return violation is not None and sum(violation) > 0


def _rank_last(population: list[Individual], violations: list[bool]) -> None:
    """Those who break a constraint get a little less than the worst of the others."""
    if not any(violations):
        return
    kept = [member.fitness.wvalues for member, breaks in zip(population, violations) if not breaks]
    objectives = len(population[0].fitness.weights)
    worst = np.min(kept, axis=0) if kept else np.zeros(objectives)
    for member, breaks in zip(population, violations):
        if breaks:
            member.fitness.wvalues = tuple((worst - 1).tolist())
