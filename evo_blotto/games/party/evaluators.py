"""Party combat's two ways of scoring. Fitness is the mean score a battle over a whole life."""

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
    """Each newborn fights a series against a fixed strategy, so old scores stay good."""
    note_trained_on(toolbox.memory, baseline)
    for side, population in enumerate(populations):
        newborn = [individual for individual in population if not individual.pedigree.matches]
        if not newborn:
            continue
        ours = genomes(newborn)
        theirs = opponents(rules_of(toolbox, Rules), 1 - side)[baseline].genomes
        our_rows = np.arange(len(newborn))
        their_rows = np.zeros(len(newborn), int)
        if side == 0:
            scores = _fight(toolbox, ours, theirs, np.column_stack([our_rows, their_rows]), series)
        else:
            scores = _fight(toolbox, theirs, ours, np.column_stack([their_rows, our_rows]), series)
        _credit(newborn, our_rows, scores[:, side], series)


def in_tournaments(toolbox: Toolbox, *populations: Population, series: int = 5) -> None:
    """A series for every ordered pair in each tournament, or against the other side's members."""
    groups = [draw_groups(toolbox, population) for population in populations]
    two_sides = len(populations) == 2
    meetings: list[tuple[int, ...]] = []
    if two_sides:
        for ours, theirs in zip(*groups):
            for pair in product(ours, theirs):
                # Twice, as within one population, so that each moves first as often.
                meetings += [pair, pair]
    else:
        for group in groups[0]:
            meetings += permutations(group, 2)
    pairs = np.array(meetings)

    first = populations[0]
    second = populations[-1]
    scores = _fight(toolbox, genomes(first), genomes(second), pairs, series, alternate=two_sides)
    _credit(first, pairs[:, 0], scores[:, 0], series)
    _credit(second, pairs[:, 1], scores[:, 1], series)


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
    seeds = draw_seed() + number
    first_movers = number % 2 if alternate else np.zeros_like(number)
    pairs = np.column_stack([pairs, seeds, first_movers])
    tasks = [pairs[rows] for rows in blocks(len(pairs), max(1, BATTLES_A_TASK // series))]
    scores = toolbox.map(partial(_scores, rules_of(toolbox, Rules), first, second, series), tasks)
    return np.concatenate(list(scores))


def _scores(rules: Rules, first: Array, second: Array, series: int, pairs: Array) -> Array:
    return fight(rules, first, second, pairs, series)[:, 2:]


def _credit(population: Population, who: Array, scores: Array, series: int) -> None:
    """Add each series' mean score to the lifetime mean of the individual that `who` names."""
    counts = np.bincount(who) * series
    sums = np.bincount(who, scores) * series
    for individual, count, total in zip(population, counts.tolist(), sums.tolist()):
        if count:
            earlier = (
                individual.pedigree.matches * fitness_of(individual)
                if individual.pedigree.matches
                else 0
            )
            individual.pedigree.matches += count
            individual.fitness.values = (round((earlier + total) / individual.pedigree.matches, 9),)
