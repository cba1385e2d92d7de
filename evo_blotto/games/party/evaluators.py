"""Party combat has two evaluations of its own. Fitness is the mean score a battle over a life."""

from functools import partial
from itertools import permutations, product

import numpy as np

from evo_blotto.core.individual import Population, fitness_of, genomes
from evo_blotto.core.memory import count_played, note_trained_on
from evo_blotto.core.seeds import draw_seed
from evo_blotto.core.toolbox import Toolbox, rules_of
from evo_blotto.engine.steady_state import draw_groups
from evo_blotto.games.party.kernel import fight, seated
from evo_blotto.games.party.rules import Rules, opponents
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
        theirs = opponents(rules_of(toolbox, Rules), 1 - side)[baseline].genomes
        our_rows = np.arange(len(newborn))
        pairs = np.column_stack(seated(side, our_rows, np.zeros_like(our_rows)))
        first, second = seated(side, genomes(newborn), theirs)
        scores = _fight(toolbox, first, second, pairs, series, alternate=False)
        _credit(newborn, our_rows, scores[:, side], series)


def in_tournaments(toolbox: Toolbox, *populations: Population, series: int = 5) -> None:
    """Play a series for every ordered pair in a tournament, or against the other side's members."""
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
    toolbox: Toolbox, first: Array, second: Array, pairs: Array, series: int, alternate: bool
) -> Array:
    """Return both sides' mean scores in each pair's series."""
    count_played(toolbox.memory, len(pairs) * series)
    number = np.arange(len(pairs))
    seeds = draw_seed() + number
    first_movers = number % 2 if alternate else np.zeros_like(number)
    pairs = np.column_stack([pairs, seeds, first_movers])
    tasks = [pairs[rows] for rows in blocks(len(pairs), max(1, BATTLES_A_TASK // series))]
    play = partial(fight, rules_of(toolbox, Rules), first, second, length=series)
    return np.concatenate(list(toolbox.map(play, tasks)))[:, 2:]


def _credit(population: Population, who: Array, scores: Array, series: int) -> None:
    """Add each series' mean score to the lifetime mean of the individual that `who` names."""
    counts = np.bincount(who) * series
    sums = np.bincount(who, scores) * series
    for individual, count, total in zip(population, counts.tolist(), sums.tolist()):
        if count:
            pedigree = individual.pedigree
            earlier = pedigree.matches * fitness_of(individual) if pedigree.matches else 0
            pedigree.matches += count
            individual.fitness.values = (round((earlier + total) / pedigree.matches, 9),)
