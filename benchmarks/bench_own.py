"""A user's own game: a sealed-bid auction of 13 prizes, in which each player has the cards 1 to 13."""

import random
import time
from functools import partial

import numba
import numpy as np
from auction import auction, auctions
from deap import base, creator, tools

from evo_blotto import evolve
from evo_blotto.games import own
from timing import race

PRIZES = 13

creator.create("Winnings", base.Fitness, weights=(1.0,))
creator.create("Bids", list, fitness=creator.Winnings)


def plain_toolbox(play):
    toolbox = base.Toolbox()
    toolbox.register("individual", tools.initIterate, creator.Bids, partial(random.sample, range(PRIZES), PRIZES))
    toolbox.register("mate", tools.cxPartialyMatched)
    toolbox.register("mutate", tools.mutShuffleIndexes, indpb=0.1)
    toolbox.register("select", tools.selTournament, tournsize=3)
    toolbox.register("play", play)
    return toolbox


def bounded_toolbox(play):
    return own.toolbox(own.Rules([(1, PRIZES)] * PRIZES, stakes=91), play)


def own_game():
    """Whole generations, against the same on one core with the function as plain Python."""
    compiled = numba.njit(auction)
    for make in (plain_toolbox, bounded_toolbox):
        for size in (200, 1000, 2000):
            ways = {
                "plain Python": (auction, {}),
                "on two workers": (auction, {"workers": 2}),
                "batched": (auctions, {}),
                "compiled": (compiled, {}),
                "compiled, one core": (compiled, {"threads": 1}),
            }
            seconds = [_generation(make(play), size, **how) for play, how in ways.values()]
            ratios = ", ".join(f"{name} {seconds[0] / each:.1f}×" for name, each in zip(list(ways)[1:], seconds[1:]))
            print(f"{make.__name__}, population {size}: plain Python {seconds[0]:.2f} s a generation, {ratios}")


def _generation(toolbox, size, **how):
    """The best of generations 1 to 3. Generation 0 pays for compiling and for starting processes."""
    marks = []

    def watch(run):
        marks.append(time.perf_counter())

    evolve(toolbox, size, 3, 1, effort=0, measure_every=100, watch=watch, **how)
    return np.diff(marks).min()


def sampled():
    for size in (1000, 10_000):
        (seconds,) = race(
            partial(evolve, plain_toolbox(auction), size, 2, 1, evaluation="sampled", effort=0), repeats=2
        )
        print(f"population {size:,}: {seconds / 3:.2f} s a generation")


BENCHMARKS = [own_game, sampled]
