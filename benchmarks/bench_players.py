"""Many players: what a generation costs with five seats, against two."""

import random
import time

import numba
import numpy as np
from deap import base, creator, tools

from evo_blotto import evolve

GENES = 10
SIZE = 1000

creator.create("Prizes", base.Fitness, weights=(1.0,))
creator.create("Efforts", list, fitness=creator.Prizes)


@numba.njit
def _earned(mine, total):
    """Each of some prizes is shared in proportion to the efforts spent on it, and effort costs."""
    earned = 0.0
    for prize in range(len(mine)):
        earned += mine[prize] ** 2 / total[prize] - mine[prize] ** 2
    return earned


@numba.njit
def for_two(a, b):
    total = a**2 + b**2
    return _earned(a, total), _earned(b, total)


@numba.njit
def for_five(a, b, c, d, e):
    total = a**2 + b**2 + c**2 + d**2 + e**2
    return _earned(a, total), _earned(b, total), _earned(c, total), _earned(d, total), _earned(e, total)


def _generation(play, players, clock=time.perf_counter, **method):
    """The median of generations 1 to 20. Generation 0 pays for compiling."""
    toolbox = base.Toolbox()
    toolbox.register("individual", tools.initRepeat, creator.Efforts, random.random, GENES)
    toolbox.register("mate", tools.cxTwoPoint)
    toolbox.register("mutate", tools.mutGaussian, mu=0, sigma=0.05, indpb=0.2)
    toolbox.register("play", play)
    marks = []

    def watch(run):
        marks.append(clock())

    evolve(toolbox, SIZE, 20, 1, players=players, effort=0, measure_every=100, watch=watch, **method)
    return np.median(np.diff(marks))


def five_seats():
    """Everyone plays 10 matches of a compiled contest."""
    two = _generation(for_two, 2, evaluation="sampled")
    five = _generation(for_five, 5)
    print(
        f"population {SIZE:,}: two seats {two * 1000:.1f} ms a generation, five {five * 1000:.1f} ms: {five / two:.2f}×"
    )


BENCHMARKS = [five_seats]
