"""Party combat's two ways of scoring. Fitness is the mean score a battle over an individual's whole life."""

from functools import partial
from itertools import permutations, product

import numpy as np

from evo_blotto.core.individual import Population, fitness_of, genomes
from evo_blotto.core.memory import count_played, note_trained_on
from evo_blotto.core.seeds import draw_seed
from evo_blotto.core.toolbox import Toolbox, rules_of
from evo_blotto.engine.steady_state import draw_groups
from evo_blotto.games.party.kernel import fight
from evo_blotto.games.party.opponents import opponents
from evo_blotto.games.party.rules import Rules
from evo_blotto.numerics.arrays import Array, blocks

BATTLES_A_TASK = 50_000


def against_baseline(
    toolbox: Toolbox, *populations: Population, baseline: str = "uniform", series: int = 50
) -> None:
    """Each newborn fights a series against a fixed strategy. That never changes, so old scores stay good."""
    note_trained_on(toolbox.memory, baseline)
    for side, population in enumerate(populations):
        if newborn := [individual for individual in population if not individual.matches]:
            sides = [
                genomes(newborn),
                opponents(rules_of(toolbox, Rules), 1 - side)[baseline].genomes,
            ]
            pairs = np.column_stack([np.arange(len(newborn)), np.zeros(len(newborn), int)])
            step = -1 if side else 1
            first, second = sides[::step]
            scores = _fight(toolbox, first, second, pairs[:, ::step], series)[:, side]
            _credit(newborn, pairs[:, 0], scores, series)


def in_tournaments(toolbox: Toolbox, *populations: Population, series: int = 5) -> None:
    """The members of each tournament fight a series for every ordered pair, or against the other side's."""
    groups = [draw_groups(toolbox, population) for population in populations]
    if len(groups) == 1:
        pairs = np.array([pair for group in groups[0] for pair in permutations(group, 2)])
    else:  # Twice, as within one population, so that each moves first as often.
        pairs = np.repeat([pair for both in zip(*groups) for pair in product(*both)], 2, axis=0)
    scores = _fight(
        toolbox, genomes(populations[0]), genomes(populations[-1]), pairs, series, len(groups) == 2
    )
    for side, population in enumerate((populations[0], populations[-1])):
        _credit(population, pairs[:, side], scores[:, side], series)


def _fight(
    toolbox: Toolbox,
    first: Array,
    second: Array,
    pairs: Array,
    series: int,
    alternate: bool = False,
) -> Array:
    """Both sides' mean scores in each pair's series."""
    count_played(toolbox.memory, len(pairs) * series)
    number = np.arange(len(pairs))
    pairs = np.column_stack([pairs, draw_seed() + number, number % 2 * alternate])
    tasks = [pairs[rows] for rows in blocks(len(pairs), max(1, BATTLES_A_TASK // series))]
    scores = toolbox.map(partial(_scores, rules_of(toolbox, Rules), first, second, series), tasks)
    return np.concatenate(list(scores))


def _scores(rules: Rules, first: Array, second: Array, series: int, pairs: Array) -> Array:
    return fight(rules, first, second, pairs, series)[:, 2:]


def _credit(population: Population, who: Array, scores: Array, series: int) -> None:
    counts = np.bincount(who) * series
    sums = np.bincount(who, scores) * series
    for individual, count, total in zip(population, counts.tolist(), sums.tolist()):
        if count:
            earlier = individual.matches and individual.matches * fitness_of(individual)
            individual.matches += count
            individual.fitness.values = (round((earlier + total) / individual.matches, 9),)
