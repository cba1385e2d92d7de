"""Small games for more than two players, on plain DEAP toolboxes."""

import random

from deap import base, creator, tools

creator.create("Earned", base.Fitness, weights=(1.0,))
creator.create("Misfit", base.Fitness, weights=(-1.0,))
creator.create("Gainer", list, fitness=creator.Earned)
creator.create("Fitter", list, fitness=creator.Misfit)


def clip(individual):
    individual[:] = [min(1.0, max(0.0, gene)) for gene in individual]


def shares(genes=1, kind=creator.Gainer):
    """A toolbox without a play, whose genes lie between 0 and 1."""
    toolbox = base.Toolbox()
    toolbox.register("individual", tools.initRepeat, kind, random.random, genes)
    toolbox.register("mate", tools.cxBlend, alpha=0.3)
    toolbox.register("mutate", tools.mutGaussian, mu=0, sigma=0.05, indpb=1)
    toolbox.register("repair", clip)
    return toolbox


def cournot(*firms):
    """The price is 1 less all that is made. In equilibrium each of n firms makes 1 / (n + 1)."""
    price = 1 - sum(firm[0] for firm in firms)
    return [firm[0] * price for firm in firms]


def error(a, b, c):
    """It is 0 where all genes are 0.2, 0.5 and 0.8."""
    return sum((gene - aim) ** 2 for part, aim in ((a, 0.2), (b, 0.5), (c, 0.8)) for gene in part)


def species():
    return [shares(genes, creator.Fitter) for genes in (1, 2, 3)]
