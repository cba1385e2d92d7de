"""Evaluators that keep coevolution from forgetting what it has beaten."""

import random

import numpy as np
from deap.base import Toolbox

from evo_blotto.engine.chance import draw_seed
from evo_blotto.engine.individuals import Population, assign, fitnesses, genomes
from evo_blotto.engine.pairing import count_played, meet, payoff_columns


def hall_of_fame(toolbox: Toolbox, *populations: Population, capacity: int = 50) -> None:
    """The round robin, plus a match against each of a sample of past champions.

    DEAP's HallOfFame ranks by old scores, which mean nothing once the opponents change. This hall
    holds genomes only, gives every generation's champion the same chance of a place, and is played anew.
    """
    memory, groups = toolbox.memory, [genomes(population) for population in populations]
    halls = [memory.get(f"hall{side}", group[:0]) for side, group in enumerate(groups)]
    memory["crowned"] = crowned = int(memory.get("crowned", 0)) + 1
    for side, points in enumerate(meet(toolbox, *groups)):
        if len(rivals := halls[-1 - side]):
            points = points + (meet(toolbox, rivals, groups[1])[1] if side else meet(toolbox, groups[0], rivals)[0])
        assign(populations[side], points)
        hall = np.concatenate([halls[side], groups[side][[np.argmax(fitnesses(populations[side]))]]])
        if len(hall) > capacity:
            hall = np.delete(hall, min(random.randrange(crowned), capacity), axis=0)
        memory[f"hall{side}"] = hall


def shared_fitness(toolbox: Toolbox, *populations: Population) -> None:
    """Competitive fitness sharing: each opponent is worth one point, split among those who score against it.

    So beating what few others beat pays most, and rare strategies survive.
    """
    groups = [genomes(population) for population in populations]
    for side, population in enumerate(populations):
        shares = np.zeros(len(population))
        for columns, payoffs in payoff_columns(toolbox, side, groups[side], groups[-1 - side], draw_seed()):
            points = 1 + payoffs
            if len(groups) == 1:
                np.fill_diagonal(points[columns], 0)
            claims = points.sum(axis=0)
            shares += (points / np.where(claims, claims, 1)).sum(axis=1)
        count_played(toolbox, len(population) * len(groups[-1 - side]) * toolbox.game.matches_per_payoff)
        assign(population, shares.round(9))
