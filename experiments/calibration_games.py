"""Small games in which it is known whether evolution makes progress. Each function returns a plain DEAP toolbox."""

import math
import random

import numpy as np
from deap import base, creator, tools

from evo_blotto import batched

BITS = 60

creator.create("CalibrationMost", base.Fitness, weights=(1.0,))
creator.create("CalibrationLeast", base.Fitness, weights=(-1.0,))
creator.create("Maximiser", list, fitness=creator.CalibrationMost)
creator.create("Minimiser", list, fitness=creator.CalibrationLeast)


def with_bits(play, kind=creator.Maximiser):
    toolbox = base.Toolbox()
    toolbox.register("bit", random.randint, 0, 1)
    toolbox.register("individual", tools.initRepeat, kind, toolbox.bit, BITS)
    toolbox.register("mate", tools.cxTwoPoint)
    toolbox.register("mutate", tools.mutFlipBit, indpb=0.04)
    toolbox.register("select", tools.selTournament, tournsize=3)
    toolbox.register("play", batched(play))
    return toolbox


def lead(first, second):
    """How many more ones the first has, for each match."""
    return first.sum(axis=1) - second.sum(axis=1)


def transitive():
    return with_bits(lambda first, second: np.sign(lead(first, second)))


def noisy():
    def play(first, second):
        luck = np.random.normal(0, 8, len(first))
        return np.sign(lead(first, second) + luck)

    return with_bits(play)


def minimised():
    return with_bits(lambda first, second: np.sign(lead(first, second)), creator.Minimiser)


def general_sum():
    def play(first, second):
        mine = first.sum(axis=1)
        theirs = second.sum(axis=1)
        return mine + theirs / 2, theirs + mine / 2

    return with_bits(play)


def backwards():
    """The transitive game, in which the worst of three is the one that breeds."""

    def select(population, count):
        return [tools.selWorst(random.sample(population, 3), 1)[0] for _ in range(count)]

    toolbox = transitive()
    toolbox.register("select", select)
    return toolbox


def pure_luck():
    return with_bits(lambda first, second: np.random.choice([-1, 1], len(first)))


def general_sum_luck():
    return with_bits(lambda first, second: (np.random.random(len(first)), np.random.random(len(first))))


def rock_paper_scissors():
    def play(first, second):
        ahead = lead(first, second) % 3
        return (ahead == 1).astype(int) - (ahead == 2)

    return with_bits(play)


def circle():
    """A player is an angle, and beats those up to half a turn behind it."""
    toolbox = base.Toolbox()
    toolbox.register("angle", random.uniform, 0, 2 * math.pi)
    toolbox.register("individual", tools.initRepeat, creator.Maximiser, toolbox.angle, 1)
    toolbox.register("mate", tools.cxBlend, alpha=0.5)
    toolbox.register("mutate", tools.mutGaussian, mu=0, sigma=0.6, indpb=1)
    toolbox.register("select", tools.selTournament, tournsize=3)
    toolbox.register("play", batched(lambda first, second: np.sign(np.sin(lead(first, second)))))
    return toolbox


def three_players():
    def play(first, second, third):
        ones = [each.sum(axis=1) for each in (first, second, third)]
        return tuple(np.sign(each - sum(ones) / 3) for each in ones)

    return with_bits(play)


def draw_afresh(bits):
    bits[:] = np.random.randint(2, size=len(bits)).tolist()
    return (bits,)


def without_inheritance(make):
    """That game, with a mutation that draws every bit anew."""
    toolbox = make()
    toolbox.register("mutate", draw_afresh)
    return toolbox


def flip(ones, down, up):
    """The one gene counts the ones among 100 bits, which flip down and up with these chances."""
    ones[0] += int(np.random.binomial(100 - ones[0], up) - np.random.binomial(ones[0], down))
    return (ones,)


def hosts_and_parasites(hosts=0, parasites=0):
    """The larger number wins, and mutation favours the parasites. It follows Cartlidge and Bullock (2004)."""
    toolbox = base.Toolbox()
    toolbox.register("individual", creator.Maximiser, [hosts])
    toolbox.register("enemy_individual", creator.Maximiser, [parasites])
    toolbox.register("mutate", flip, down=0.015, up=0.015)
    toolbox.register("enemy_mutate", flip, down=0.003, up=0.027)
    toolbox.register("select", tools.selTournament, tournsize=5)
    toolbox.register("play", batched(lambda host, parasite: np.sign(lead(host, parasite))))
    return toolbox
