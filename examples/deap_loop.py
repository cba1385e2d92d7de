"""Blotto's toolbox runs in a hand-written DEAP loop, here with SCOOP's map.

Start it with `python -m scoop -n 2 deap_loop.py`. Under plain Python, SCOOP warns and maps in one process.
"""

import random

import numpy as np
from deap import algorithms, tools
from scoop import futures

from evo_blotto.games import blotto

toolbox = blotto.toolbox(blotto.Rules(soldiers=20, battles=4))
toolbox.register("select", tools.selTournament, tournsize=3)
toolbox.register("map", futures.map)  # `evaluate` maps over blocks of the round robin's wars.

stats = tools.Statistics(lambda individual: individual.fitness.values[0])
stats.register("mean", np.mean)
stats.register("best", max)

if __name__ == "__main__":
    random.seed(1)
    logbook = tools.Logbook()
    logbook.header = "generation", "mean", "best", "champion"
    population = toolbox.population(n=50)
    for generation in range(30):
        toolbox.evaluate(population)  # Fitness is relative, so the elite is evaluated again too.
        elite = tools.selBest(population, 5)
        logbook.record(generation=generation, champion=list(elite[0]), **stats.compile(population))
        print(logbook.stream)
        parents = toolbox.select(population, len(population) - len(elite))
        population = elite + algorithms.varAnd(parents, toolbox, cxpb=0.7, mutpb=0.3)
