"""These evaluations serve any number of players. An `aggregate` turns matches into fitness."""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from evo_blotto.core.game import Game
from evo_blotto.core.individual import Population, assign, genomes, ranking, side_of
from evo_blotto.core.memory import Memory, State
from evo_blotto.core.payoffs import MOST_AT_ONCE, Seats, seats_of
from evo_blotto.core.pieces import COOPERATION, Evaluation
from evo_blotto.core.results import MOST_RESULTS, Results
from evo_blotto.core.toolbox import Toolbox
from evo_blotto.engine.matches import ROUND_ROBIN, in_lineups
from evo_blotto.engine.rivals import HALL_OF_FAME, Halls, joined
from evo_blotto.engine.sampled import SAMPLED
from evo_blotto.numerics.arrays import Array, Lineups, every_pair
from evo_blotto.settings import InputError, Setting, choice, whole

#: Each takes a row of what a member has earned. By then more is better for everyone.
AGGREGATES: dict[str, Callable[..., Array]] = {"mean": np.mean, "best": np.max, "worst": np.min}
AGGREGATE = Setting("aggregate", "mean", "How matches become a fitness.", choice(AGGREGATES))
SAMPLE = Setting("sample", 10, "The lineups that each plays in.", whole(1, 1000))
FURTHER = Setting("sample", 0, "Random lineups beside the best partners.", whole(0, 1000))
#: This round robin holds all its results, where the usual one holds only their sums.
MOST_IN_A_ROUND_ROBIN = 3000


@dataclass
class BestTeam(State):
    """This is the best lineup that evolution has played."""

    #: For each seat, an array with one genome.
    members: list[Array]
    #: With the sign that makes more better.
    score: float


def best_team(game: Game, memory: Memory) -> BestTeam | None:
    """Return None where a score can't tell the best: under luck, or beside other objectives."""
    has_one_objective = all(len(game.weights(side)) == 1 for side in range(game.sides))
    if game.cooperative and has_one_objective and not game.has_luck:
        return BestTeam.load(memory)
    return None


def sampled_lineups(
    toolbox: Toolbox, *populations: Population, sample: int = 10, aggregate: str = "mean"
) -> None:
    """All of a population play in the same `sample` lineups, which are drawn for the generation.

    The sample is rounded up so that they take each of their seats equally often.
    """
    seats = toolbox.game.seats
    groups = [genomes(population) for population in populations]
    for side, population in enumerate(populations):
        lineups = _drawn(seats, side, len(population), sample)
        _score(toolbox, population, groups, lineups, aggregate)


def lineups_with_hall(
    toolbox: Toolbox,
    *populations: Population,
    sample: int = 10,
    aggregate: str = "mean",
    capacity: int = 50,
) -> None:
    """Play sampled lineups, and a lineup of past champions for each place in the hall of fame."""
    seats = toolbox.game.seats
    size = len(populations[0])
    groups = [genomes(population) for population in populations]
    before = Halls.load(toolbox.memory) or Halls([group[:0] for group in groups], 0)
    after = Halls([], before.crowned + 1)
    with_halls = [np.concatenate([group, hall]) for group, hall in zip(groups, before.hall)]
    for side, population in enumerate(populations):
        lineups = _drawn(seats, side, size, sample)
        famous = len(before.hall[side])
        if famous:
            lineups = np.hstack([lineups, size + _drawn(seats, side, famous, famous)])
        _score(toolbox, population, with_halls, lineups, aggregate)
        champion = groups[side][ranking(population)[0]]
        after.hall.append(joined(before.hall[side], champion, after.crowned, capacity))
    after.store(toolbox.memory)


@dataclass
class Partners(State):
    #: For each side, an array with its latest champion.
    best: list[Array]


def best_partners(
    toolbox: Toolbox, *populations: Population, sample: int = 0, aggregate: str = "best"
) -> None:
    """Each plays beside the best of every other species, as in Potter and De Jong (1994).

    The species take turns, so each meets the best that the one before has just found. The first
    partners are random. With a `sample`, each also plays in that many random lineups.
    """
    seats = toolbox.game.seats
    size = len(populations[0])
    groups = [genomes(population) for population in populations]
    before = Partners.load(toolbox.memory)
    best = list(before.best) if before else [group[[np.random.randint(size)]] for group in groups]
    with_best = [np.concatenate([group, partner]) for group, partner in zip(groups, best)]
    for side, population in enumerate(populations):
        among_the_best = np.full((len(seats), seats.count(side)), size)
        lineups = np.hstack([among_the_best, _drawn(seats, side, size, sample)])
        _score(toolbox, population, with_best, lineups, aggregate)
        best[side] = groups[side][[ranking(population)[0]]]
        with_best[side] = np.concatenate([groups[side], best[side]])
    Partners(best).store(toolbox.memory)


def every_lineup(toolbox: Toolbox, *populations: Population, aggregate: str = "mean") -> None:
    """Play the round robin of a game for two. One population plays each pair from both seats."""
    size = len(populations[0])
    if size > MOST_IN_A_ROUND_ROBIN:
        raise InputError(
            f"a round robin with an aggregate takes a size of at most {MOST_IN_A_ROUND_ROBIN:,}. "
            'Give evaluation="sampled"'
        )
    pairs = every_pair(size, size)
    if len(populations) == 1:
        pairs = pairs[:, pairs[0] != pairs[1]]
    earned = _played(toolbox, [genomes(population) for population in populations], pairs)
    for side, population in enumerate(populations):
        by_seat = []
        for seat in seats_of(toolbox.game.seats, side):
            by_member = earned[np.argsort(pairs[seat], kind="stable"), seat]
            by_seat.append(by_member.reshape(size, -1, *earned.shape[2:]))
        table = np.hstack(by_seat)
        results = Results(table, has_same_opponents=len(populations) == 2)
        scores = AGGREGATES[aggregate](table, axis=1)
        assign(population, scores, results if size**2 <= MOST_RESULTS else None)


def _drawn(seats: Seats, side: int, size: int, sample: int) -> Lineups:
    """Draw lineups for that side to join. Nobody is drawn again before all have had a turn."""
    turns = seats.count(side)
    count = math.ceil(sample / turns) * turns
    lineups = np.empty((len(seats), count), int)
    if not count:
        return lineups
    for each in range(max(seats) + 1):
        its_seats = seats_of(seats, each)
        lineups[its_seats] = np.resize(np.random.permutation(size), (count, len(its_seats))).T
    return lineups


def _score(
    toolbox: Toolbox, population: Population, groups: list[Array], lineups: Lineups, aggregate: str
) -> None:
    """Let every member join each of the lineups. The members lead their side's group."""
    side = side_of(population)
    members = np.arange(len(population))
    step = max(1, MOST_AT_ONCE // lineups.size)
    scores = []
    results = []
    for start in range(0, len(members), step):
        matches, taken = _joining(toolbox.game.seats, side, members[start : start + step], lineups)
        earned = _played(toolbox, groups, matches)[np.arange(len(taken)), taken]
        by_member = earned.reshape(-1, lineups.shape[1], *earned.shape[1:])
        scores.append(AGGREGATES[aggregate](by_member, axis=1))
        if len(members) * lineups.shape[1] <= MOST_RESULTS:
            results.append(by_member)
    assign(population, np.concatenate(scores), np.concatenate(results) if results else None)


def _joining(seats: Seats, side: int, members: Array, lineups: Lineups) -> tuple[Lineups, Array]:
    """Put each of that side's members into each of the lineups, and return those with its seats.

    The seat rotates from one lineup to the next. A member that is in a lineup already changes
    places, so that it doesn't meet itself.
    """
    own_seats = seats_of(seats, side)
    count = lineups.shape[1]
    joined = np.tile(lineups, len(members))
    matches = np.arange(joined.shape[1])
    newcomers = members.repeat(count)
    taken = np.tile(np.resize(own_seats, count), len(members))
    displaced = joined[taken, matches]
    for seat in own_seats:
        joined[seat] = np.where(joined[seat] == newcomers, displaced, joined[seat])
    joined[taken, matches] = newcomers
    return joined, taken


def _played(toolbox: Toolbox, groups: list[Array], lineups: Lineups) -> Array:
    """Return what each seat earns. Where all cooperate, the best team so far is kept."""
    earned = in_lineups(toolbox, groups, lineups)
    if toolbox.game.cooperative:
        best = int(earned[:, 0].argmax())
        before = BestTeam.load(toolbox.memory)
        if before is None or earned[best, 0] >= before.score:
            rows = lineups[:, best]
            members = [groups[side][[row]] for side, row in zip(toolbox.game.seats, rows)]
            BestTeam(members, float(earned[best, 0])).store(toolbox.memory)
    return earned


ABOUT_FITNESS = (
    "Fitness is the mean, the best or the worst of what an individual earns in its matches, as the "
    "setting aggregate says. It depends on the other players of the day."
)
#: These take the place of the evaluations with the same names.
IN_LINEUPS = (
    Evaluation(
        every_lineup,
        name=ROUND_ROBIN.name,
        title=ROUND_ROBIN.title,
        about="Everyone meets everyone else.",
        settings={"aggregate": AGGREGATE},
        about_fitness=ABOUT_FITNESS,
    ),
    Evaluation(
        sampled_lineups,
        name=SAMPLED.name,
        title=SAMPLED.title,
        about="All of a population play in the same few lineups, which are drawn at random.",
        settings={"sample": SAMPLE, "aggregate": AGGREGATE},
        about_fitness=ABOUT_FITNESS,
        is_linear=True,
        takes_any_players=True,
    ),
    Evaluation(
        lineups_with_hall,
        name=HALL_OF_FAME.name,
        title=HALL_OF_FAME.title,
        about="Sampled lineups, plus lineups of past champions.",
        is_algorithm=True,
        settings={"sample": SAMPLE, "aggregate": AGGREGATE, **HALL_OF_FAME.settings},
        about_fitness=ABOUT_FITNESS,
        is_linear=True,
        takes_any_players=True,
    ),
)
BEST_PARTNERS = Evaluation(
    best_partners,
    name="best-partners",
    title="evaluation beside the best partners",
    about="Where all cooperate, everyone plays beside the best of each other species.",
    needs=(COOPERATION,),
    settings={"sample": FURTHER, "aggregate": AGGREGATE},
    suggests={"aggregate": "best"},
    about_fitness="Fitness is the score of the team that an individual plays in.",
    is_linear=True,
    takes_any_players=True,
)
