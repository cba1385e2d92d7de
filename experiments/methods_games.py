"""The games of methods.py that are not built in. Each has an exact yardstick, which training never sees."""

import random

import numpy as np
from deap import base, creator, tools

from evo_blotto import batched

DIMENSIONS = 5
SITES = 40
#: In the inspection game, what a site is worth to a smuggler who gets through, and to an inspector who catches one.
PROFITS = 0.4 + np.arange(SITES) / 50
REWARDS = 1 + np.arange(SITES) % 3

creator.create("MethodsFitness", base.Fitness, weights=(1.0,))
creator.create("MethodsPlayer", list, fitness=creator.MethodsFitness)


def with_two_populations(gene, genes, mutate, play, behaviour):
    toolbox = base.Toolbox()
    for alias in ("individual", "enemy_individual"):
        toolbox.register(alias, tools.initRepeat, creator.MethodsPlayer, gene, genes)
    toolbox.register("mutate", mutate)
    toolbox.register("play", batched(play))
    toolbox.register("behaviour", behaviour)
    return toolbox


def passes(learners, tests):
    """A test compares a learner with itself on just one dimension, which is the test's highest."""
    matches = np.arange(len(tests))
    tested = tests.argmax(axis=1)
    return np.where(learners[matches, tested] >= tests[matches, tested], 1.0, -1.0)


def mostly_harm(individual):
    for dimension in random.sample(range(DIMENSIONS), 2):
        individual[dimension] += random.uniform(-0.15, 0.05)
    return (individual,)


def highest_dimension(individual):
    return [np.argmax(individual)]


def compare_on_one():
    return with_two_populations(lambda: random.uniform(0, 0.05), DIMENSIONS, mostly_harm, passes, highest_dimension)


def inspect(inspectors, smugglers):
    """Each picks a site. The inspector earns only if they meet, and the smuggler only if they don't."""
    sites = smugglers[:, 0]
    is_caught = inspectors[:, 0] == sites
    return is_caught * REWARDS[sites], ~is_caught * PROFITS[sites]


def random_site():
    return random.randrange(SITES)


def another_site(individual):
    individual[0] = random_site()
    return (individual,)


def inspection():
    return with_two_populations(random_site, 1, another_site, inspect, list)


def nash_conv(inspector, smuggler):
    """Return exactly what both would gain by deviating, given each one's probability of every site."""
    inspectors_payoffs = smuggler * REWARDS
    smugglers_payoffs = (1 - inspector) * PROFITS
    gain = inspectors_payoffs.max() - inspector @ inspectors_payoffs
    return gain + smugglers_payoffs.max() - smuggler @ smugglers_payoffs
