"""Plain DEAP toolboxes as users write them, one for each kind of genome."""

import array
import operator
import random
from functools import partial
from pathlib import Path

import numpy as np
from deap import base, creator, gp, tools

creator.create("Gain", base.Fitness, weights=(1.0,))
creator.create("GainAndCost", base.Fitness, weights=(1.0, -1.0))
creator.create("Bits", list, fitness=creator.Gain)
creator.create("CostlyBits", list, fitness=creator.GainAndCost)
creator.create("Packed", array.array, typecode="d", fitness=creator.Gain)
creator.create("Vector", np.ndarray, fitness=creator.Gain)
creator.create("Stepped", list, fitness=creator.Gain, strategy=None)
creator.create("Bag", set, fitness=creator.Gain)
creator.create("Program", gp.PrimitiveTree, fitness=creator.Gain)

PSET = gp.PrimitiveSet("main", 1)
PSET.addPrimitive(operator.add, 2)
PSET.addPrimitive(operator.neg, 1)
PSET.addEphemeralConstant("fraction", partial(random.uniform, -1, 1))


def more(first, second):
    return float(sum(first) - sum(second))


def plain(**functions):
    toolbox = base.Toolbox()
    toolbox.register("select", tools.selTournament, tournsize=3)
    toolbox.register("play", more)
    for alias, function in functions.items():
        toolbox.register(alias, function)
    return toolbox


def bits(kind=creator.Bits, length=12, **functions):
    usual = {
        "individual": partial(tools.initRepeat, kind, partial(random.randint, 0, 1), length),
        "mate": tools.cxTwoPoint,
        "mutate": partial(tools.mutFlipBit, indpb=0.1),
    }
    return plain(**usual | functions)


def reals(kind):
    return plain(
        individual=partial(tools.initRepeat, kind, random.random, 4),
        mate=partial(tools.cxBlend, alpha=0.5),
        mutate=partial(tools.mutGaussian, mu=0, sigma=0.3, indpb=0.5),
    )


def order_of(permutation):
    return sum(place * item for place, item in enumerate(permutation))


def permutations():
    return plain(
        individual=partial(tools.initIterate, creator.Bits, partial(random.sample, range(8), 8)),
        mate=tools.cxOrdered,
        mutate=partial(tools.mutShuffleIndexes, indpb=0.2),
        play=lambda first, second: order_of(first) - order_of(second),
    )


def grow(individual):
    individual.append(1)
    return (individual,)


def variable_lengths():
    return bits(mate=tools.cxMessyOnePoint, mutate=grow)


def with_steps():
    individual = creator.Stepped(random.random() for _ in range(4))
    individual.strategy = [random.uniform(0.1, 0.5) for _ in range(4)]
    return individual


def evolution_strategy():
    return plain(
        individual=with_steps,
        mate=partial(tools.cxESBlend, alpha=0.1),
        mutate=partial(tools.mutESLogNormal, c=1, indpb=0.5),
    )


def add_item(bag):
    bag.add(random.randrange(50))
    return (bag,)


def sets():
    return plain(individual=lambda: creator.Bag(random.sample(range(50), 2)), mutate=add_item)


def value_of(tree):
    return gp.compile(tree, PSET)(1.0)


def trees():
    expr = partial(gp.genHalfAndHalf, pset=PSET, min_=1, max_=2)
    toolbox = plain(
        individual=partial(tools.initIterate, creator.Program, expr),
        mate=gp.cxOnePoint,
        mutate=partial(gp.mutUniform, expr=expr, pset=PSET),
        play=lambda first, second: value_of(first) - value_of(second),
    )
    for alias in ("mate", "mutate"):
        toolbox.decorate(alias, gp.staticLimit(operator.attrgetter("height"), 3))
    return toolbox


#: By name: the toolbox, its individuals' class, and the quality that its game rewards.
GENOMES = {
    "list": (bits, creator.Bits, sum),
    "array": (partial(reals, creator.Packed), creator.Packed, sum),
    "ndarray": (partial(reals, creator.Vector), creator.Vector, sum),
    "permutation": (permutations, creator.Bits, order_of),
    "variable": (variable_lengths, creator.Bits, sum),
    "strategy": (evolution_strategy, creator.Stepped, sum),
    "set": (sets, creator.Bag, sum),
    "tree": (trees, creator.Program, value_of),
}


def tables(folder):
    return {path.name: path.read_bytes() for path in Path(folder).glob("*.csv")}
