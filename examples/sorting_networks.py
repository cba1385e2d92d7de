"""Sorting networks against the inputs that test them, after Hillis's "Co-evolving parasites" (1990)."""

import random
from itertools import product

from deap import base, creator, tools

from evo_blotto import evolve

WIRES = 6
CASES = 8

creator.create("SortsAndIsShort", base.Fitness, weights=(1.0, -1.0))
creator.create("Network", list, fitness=creator.SortsAndIsShort)  # Any number of comparators.
creator.create("Defeats", base.Fitness, weights=(1.0, -1.0))
creator.create("Tests", list, fitness=creator.Defeats)  # Some inputs of zeros and ones.


def comparator():
    return tuple(sorted(random.sample(range(WIRES), 2)))


def bits():
    return [random.randint(0, 1) for _ in range(WIRES)]


def sorts(network, case):
    values = list(case)
    for low, high in network:
        if values[low] > values[high]:
            values[low], values[high] = values[high], values[low]
    return values == sorted(values)


def play(network, tests):
    """The network loses 1 for each different input that it fails on."""
    return -sum(not sorts(network, case) for case in set(map(tuple, tests)))


def rewire(network):
    """Insert, remove or replace a comparator."""
    place = random.randrange(len(network))
    change = random.choice(["insert", "remove", "replace"])
    if change != "insert" and len(network) > 2:
        del network[place]
    if change != "remove":
        network.insert(place, comparator())
    return (network,)


def new_case(tests):
    tests[random.randrange(CASES)] = bits()
    return (tests,)


toolbox = base.Toolbox()
toolbox.register("individual", tools.initRepeat, creator.Network, comparator, 20)
toolbox.register("mate", tools.cxTwoPoint)
toolbox.register("mutate", rewire)
toolbox.register("enemy_individual", tools.initRepeat, creator.Tests, bits, CASES)
toolbox.register("enemy_mutate", new_case)
toolbox.register("select", tools.selTournament, tournsize=3)
toolbox.register("play", play)
toolbox.register("evaluate", lambda individual: (len(individual),))  # The second objective breaks ties.

if __name__ == "__main__":
    run = evolve(toolbox, 40, 80, 1, "output/runs/sorting", evaluation="sampled", mutation_rate=0.8)
    print(f"{len(run.champion)} comparators, where 12 is the least possible: {run.champion}")
    # A network that sorts all inputs of zeros and ones sorts anything.
    assert all(sorts(run.champion, case) for case in product((0, 1), repeat=WIRES))
