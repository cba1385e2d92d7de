"""A user's own `evaluate` scores one individual as in DEAP, or else whole populations."""

import inspect
import operator
from itertools import chain
from typing import Any

import numpy as np
from deap import tools

from evo_blotto.core.individual import Population
from evo_blotto.core.toolbox import Toolbox, bare
from evo_blotto.games.own.play import batched, players_taken
from evo_blotto.settings import InputError
from evo_blotto.wording import counted, shown

SCORES_A_MATCH = (
    "If it scores a match between two individuals, register it as play, and remove evaluate"
)
ONE_OR_ALL = (
    "It is given one individual. If it takes whole populations, mark it @evo_blotto.batched"
)
#: An `evaluate` that one of DEAP's penalties decorates is known by its wrapper's identity.
PENALTIES = (
    tools.DeltaPenalty(None, 0)(len).__code__,
    tools.ClosestValidPenalty(None, None, 0)(len).__code__,
)


def takes_populations(evaluate: Any, sides: int) -> bool:
    """It does if it is marked as `batched`, or needs an argument for each of several sides."""
    if isinstance(bare(evaluate), batched):
        return True
    try:
        needed = players_taken(inspect.signature(evaluate)) or 1
    except ValueError:  # It is written in C, as `sum` is.
        return False
    if needed not in (1, sides):
        raise InputError(
            f"evaluate takes {needed} arguments, and must take one individual, or "
            f"{counted(sides, 'population')}. {SCORES_A_MATCH}"
        )
    return needed > 1


def own_evaluation(toolbox: Toolbox, evaluate: Any, *populations: Population) -> None:
    """Call an `evaluate` that takes whole populations, and sets every fitness itself."""
    for member in chain(*populations):
        member.fitness = type(member.fitness)()
    hint = f". {SCORES_A_MATCH}" if len(populations) > 1 else ""
    try:
        evaluate(*map(list, populations))
    except Exception as error:
        fault = f"failed with {type(error).__name__}: {error}"
        raise InputError(f"evaluate was given whole populations, and {fault}{hint}") from error
    for population in populations:
        for member in population:
            if not member.fitness.valid and not _breaks_a_constraint(member):
                raise InputError(f"evaluate set no fitness for {shown(member)}{hint}")
            member.fitness.wvalues = tuple(map(float, member.fitness.wvalues))
        _rank_last(population, list(map(_breaks_a_constraint, population)))


def with_objectives(
    toolbox: Toolbox, by_play: Any, evaluators: list[Any], *populations: Population
) -> None:
    """Call an `evaluate` that takes one individual, and put its objectives after the game's.

    `evaluators` has each side's, or None. `by_play` is None where there is no game.
    A penalty of DEAP's stands for the whole fitness.
    """
    of_the_game = toolbox.game.objectives if by_play else 0
    further = []
    violations = []
    for evaluate, population in zip(evaluators, populations):
        # `evaluate` gets an empty fitness, as in DEAP. A lifetime's score comes back for the game.
        before = [member.fitness.wvalues[:of_the_game] for member in population]
        for member in population:
            member.fitness = type(member.fitness)()
        further.append([_objectives(evaluate, member) for member in population])
        violations.append(list(map(_breaks_a_constraint, population)))
        for member, wvalues in zip(population, before):
            member.fitness.wvalues = wvalues
    if by_play:
        by_play(*populations)
    for side, population in enumerate(populations):
        weights = toolbox.game.weights(side)
        is_penalised = getattr(bare(evaluators[side]), "__code__", None) in PENALTIES
        for member, values, breaks in zip(population, further[side], violations[side]):
            from_play = member.fitness.wvalues
            if is_penalised and len(values) == len(weights):
                from_play = ()
            if len(from_play) + len(values) != len(weights) and not breaks:
                raise InputError(_miscounted(len(weights), len(from_play), len(values)))
            weighted = map(operator.mul, values, weights[len(from_play) :])
            member.fitness.wvalues = (*from_play, *weighted)
        _rank_last(population, violations[side])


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
        raise InputError(f"evaluate {fault} for {shown(individual)}. {ONE_OR_ALL}") from error
    return values.tolist()


def _breaks_a_constraint(individual: Any) -> bool:
    """Tell whether DEAP's ConstrainedFitness has noted a violation."""
    violation = getattr(individual.fitness, "constraint_violation", None)
    return violation is not None and sum(violation) > 0


def _rank_last(population: Population, violations: list[bool]) -> None:
    """Those who break a constraint get a little less than the worst of the others."""
    if not any(violations):
        return
    kept = [member.fitness.wvalues for member, breaks in zip(population, violations) if not breaks]
    objectives = len(population[0].fitness.weights)
    worst = np.min(kept, axis=0) if kept else np.zeros(objectives)
    for member, breaks in zip(population, violations):
        if breaks:
            member.fitness = type(member.fitness)()
            member.fitness.wvalues = tuple((worst - 1).tolist())
