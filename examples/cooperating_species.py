"""Cooperative coevolution of Rastrigin's function, against one GA with as many evaluations.

The function is a sum with a term for each variable, and its lowest value is 0. Potter and De Jong (1994) found
that species which each look after one part do better on it. That need not hold where the parts interact.
"""

import math
import random

import numpy as np
from deap import base, creator, tools
from scipy import stats

from evo_blotto import evolve

VARIABLES = 10
SIZE = 20
EVALUATIONS = 6000
SEEDS = range(1, 9)

creator.create("Error", base.Fitness, weights=(-1.0,))
creator.create("Part", list, fitness=creator.Error)


def rastrigin(*parts):
    return sum(10 + x * x - 10 * math.cos(2 * math.pi * x) for part in parts for x in part)


def nudge(part):
    part[random.randrange(len(part))] += random.gauss(0, 0.5)
    return (part,)


def toolbox_for(variables):
    toolbox = base.Toolbox()
    toolbox.register("individual", tools.initRepeat, creator.Part, lambda: random.uniform(-5.12, 5.12), variables)
    toolbox.register("mate", tools.cxUniform, indpb=0.5)
    toolbox.register("mutate", nudge)
    return toolbox


def cooperating(seed):
    species = [toolbox_for(1) for _ in range(VARIABLES)]
    out = "output/runs/cooperating-species" if seed == 1 else None
    run = evolve(species, SIZE, 10**6, seed, out, play=rastrigin, cooperative=True, budget=EVALUATIONS, mutpb=1)
    return rastrigin(*run.team)


def single(seed):
    toolbox = toolbox_for(VARIABLES)
    toolbox.register("evaluate", lambda individual: (rastrigin(individual),))
    generations = EVALUATIONS // SIZE - 1  # Generation 0 is evaluated too.
    return rastrigin(evolve(toolbox, SIZE, generations, seed, mutpb=1).champion)


if __name__ == "__main__":
    intervals = {}
    for method in (cooperating, single):
        errors = [method(seed) for seed in SEEDS]
        low, high = intervals[method] = stats.ttest_1samp(errors, 0).confidence_interval()
        print(
            f"{method.__name__}: a mean error of {np.mean(errors):.2g}, with a 95% interval of {low:.2g} to {high:.2g}"
        )
    assert intervals[cooperating].high < intervals[single].low
