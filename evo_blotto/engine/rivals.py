"""These two evaluations keep coevolution from forgetting what it has beaten.

Both are from Rosin and Belew's "New methods for competitive coevolution" (1997).
"""

import random
from dataclasses import dataclass

import numpy as np

from evo_blotto.core.game import zero_sum_of
from evo_blotto.core.individual import Population, assign, fitnesses, genomes
from evo_blotto.core.memory import State
from evo_blotto.core.pieces import ZERO_SUM, Evaluation
from evo_blotto.core.results import MOST_RESULTS, Results
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.matches import Scored, payoff_columns, scored, scored_against
from evo_blotto.engine.results import side_by_side
from evo_blotto.numerics.arrays import Array
from evo_blotto.settings import Setting, whole


@dataclass
class Halls(State):
    prefix = ""
    #: For each side, the genomes of some past champions.
    hall: list[Array]
    #: How many champions each side has had.
    crowned: int


def hall_of_fame(toolbox: Toolbox, *populations: Population, capacity: int = 50) -> None:
    """Play the round robin, and a match against each of a sample of the rival's past champions.

    DEAP's HallOfFame ranks by old scores, which mean nothing once the opponents change. This hall
    holds only genomes, and is played anew in every generation.

    Args:
        toolbox: The run's toolbox.
        *populations: A population for each side.
        capacity: The most past champions that a side keeps.
    """
    groups = [genomes(population) for population in populations]
    before = Halls.load(toolbox.memory) or Halls([group[:0] for group in groups], 0)
    after = Halls([], before.crowned + 1)

    for side, (points, results) in enumerate(scored(toolbox, *groups)):
        rivals = before.hall[toolbox.game.rival(side)]
        if len(rivals):
            in_the_hall = scored_against(toolbox, side, groups[side], rivals)
            points = points + in_the_hall.points
            results = side_by_side(results, in_the_hall.results)
        assign(populations[side], points, results)

        champion = groups[side][np.argmax(fitnesses(populations[side]))]
        after.hall.append(joined(before.hall[side], champion, after.crowned, capacity))
    after.store(toolbox.memory)


def joined(hall: Array, champion: Array, crowned: int, capacity: int) -> Array:
    hall = np.vstack([hall, champion])
    if len(hall) > capacity:
        hall = np.delete(hall, leaving(crowned, capacity), axis=0)
    return hall


def leaving(crowned: int, capacity: int) -> int:
    """Pick who leaves a full hall by reservoir sampling, so every champion has the same chance."""
    return min(random.randrange(crowned), capacity)


@dataclass
class SharedHalls(Halls):
    prefix = "sharing."


def shared_fitness(toolbox: Toolbox, *populations: Population, past_champions: int = 0) -> None:
    """Share fitness competitively: each opponent is worth 1, split among those who score on it.

    So beating what few others beat pays most, and rare strategies survive. The opponents are the
    rival population, and a sample of that many of its past champions.
    """
    groups = [genomes(population) for population in populations]
    before = SharedHalls.load(toolbox.memory) or SharedHalls([group[:0] for group in groups], 0)
    after = SharedHalls([], before.crowned + 1)
    for side, population in enumerate(populations):
        rival = toolbox.game.rival(side)
        opponents = np.concatenate([groups[rival], before.hall[rival]])
        shares, results = _shares(toolbox, side, groups[side], opponents)
        assign(population, shares.round(9), results)
        if past_champions:
            champion = groups[side][np.argmax(fitnesses(population))]
            after.hall.append(joined(before.hall[side], champion, after.crowned, past_champions))
    if past_champions:
        after.store(toolbox.memory)


def _shares(toolbox: Toolbox, side: int, mine: Array, opponents: Array) -> Scored:
    is_bounded = zero_sum_of(toolbox.game).is_bounded
    shares = np.zeros(len(mine))
    keeps_results = len(mine) * len(opponents) <= MOST_RESULTS
    results = np.empty((len(mine), len(opponents))) if keeps_results else None
    for columns, payoffs in payoff_columns(toolbox, side, mine, opponents):
        if results is not None:
            results[:, columns] = 1 + payoffs if is_bounded else payoffs
        # Points must not be negative, so they count from the lowest payoff that there is.
        points = 1 + payoffs if is_bounded else payoffs - payoffs.min(axis=0)
        if toolbox.game.sides == 1:  # Nobody scores against itself.
            np.fill_diagonal(points[columns], 0)
        claims = points.sum(axis=0)
        claims[claims == 0] = 1
        shares += (points / claims).sum(axis=1)
    return Scored(shares, None if results is None else Results(results))


HALL_OF_FAME = Evaluation(
    hall_of_fame,
    name="hall-of-fame",
    title="a hall of fame",
    about="The round robin, plus a match against each of a sample of past champions.",
    is_algorithm=True,
    settings={"capacity": Setting("archive", 50, "Places in the hall of fame.", whole(1, 1000))},
    sums_points=True,
)
FITNESS_SHARING = Evaluation(
    shared_fitness,
    name="fitness-sharing",
    title="fitness sharing",
    about="Each opponent is worth 1, split among those who score against it.",
    is_algorithm=True,
    needs=(ZERO_SUM,),
    settings={
        "past_champions": Setting(
            "past_champions", 0, "Past champions among the opponents in sharing.", whole(0, 1000)
        )
    },
)
