"""A user's game with long genomes or a cheap `play`, where the engine's own work counts most."""

import random
import time
from functools import partial

import numba
import numpy as np
from deap import algorithms, base, creator, tools

from evo_blotto import evolve
from evo_blotto.games import own

creator.create("Points", base.Fitness, weights=(1.0,))
creator.create("Genes", list, fitness=creator.Points)


def plain_toolbox(gene, genes, play):
    toolbox = base.Toolbox()
    toolbox.register("individual", tools.initRepeat, creator.Genes, gene, genes)
    toolbox.register("mate", tools.cxTwoPoint)
    toolbox.register("mutate", tools.mutUniformInt, low=0, up=8, indpb=0.02)
    toolbox.register("select", tools.selTournament, tournsize=3)
    toolbox.register("play", play)
    return toolbox


def seconds_a_generation(toolbox, size, generations, **settings):
    """The median, without the measures. Generation 0 pays for compiling, and is left out."""
    marks = []

    def watch(run):
        marks.append(time.perf_counter())

    run = evolve(toolbox, size, generations, 1, effort=0, measure_every=10**6, watch=watch, **settings)
    return np.median(np.diff(marks)), run.logbook[0]["played"]


@numba.njit
def a_few_lookups(first, second):
    place = 0
    lead = 0
    for _ in range(8):
        lead += first[place] - second[place]
        place = (place * 9 + first[place] + second[place]) % len(first)
    return lead


@numba.njit
def round_robin(rows):
    points = np.zeros(len(rows))
    for first in range(len(rows)):
        for second in range(len(rows)):
            if first != second:
                result = a_few_lookups(rows[first], rows[second])
                points[first] += result
                points[second] -= result
    return points


def whole_genes():
    """600 whole genes and a population of 100, against a hand-written loop."""
    toolbox = plain_toolbox(partial(random.randint, 0, 8), 600, a_few_lookups)
    population = [toolbox.individual() for _ in range(100)]
    marks = []
    for _ in range(100):
        for individual, points in zip(population, round_robin(np.array(population))):
            individual.fitness.values = (points,)
        population = algorithms.varAnd(toolbox.select(population, 100), toolbox, 0.7, 0.3)
        marks.append(time.perf_counter())
    by_hand = np.median(np.diff(marks))
    ours, _ = seconds_a_generation(toolbox, 100, 100)
    print(f"by hand {by_hand * 1e3:.1f} ms a generation, ours {ours * 1e3:.1f} ms: {by_hand / ours:.1f}×")


@numba.njit(nogil=True)
def slow_sum(first, second):
    lead = 0.0
    for _ in range(ROUNDS):
        for gene in range(len(first)):
            lead = 0.999 * lead + first[gene] - second[gene]
    return np.tanh(lead)


#: These make a match of about 70 µs.
ROUNDS = 13


def real_genes():
    """2,500 real genes, 1,000 individuals and sampled opponents, on all cores."""
    rows = np.random.random((2, 2500))
    slow_sum(*rows)
    started = time.perf_counter()
    for _ in range(2000):
        slow_sum(*rows)
    a_match = (time.perf_counter() - started) / 2000
    settings = {"algorithm": "mirrored-es", "evaluation": "sampled"}
    bounded = own.toolbox(own.Rules([(-1.0, 1.0)] * 2500), slow_sum, **settings)
    plain = plain_toolbox(random.random, 2500, slow_sum)
    for name, toolbox, more in (("own.Rules", bounded, {}), ("a plain toolbox", plain, settings)):
        seconds, played = seconds_a_generation(toolbox, 1000, 8, threads=2, **more)
        share = played * a_match / 2 / seconds
        print(f"{name}: {seconds:.3f} s a generation, {share:.0%} of two cores in a play of {a_match * 1e6:.0f} µs")


def larger_sum(first, second):
    ours = sum(first)
    theirs = sum(second)
    return (ours > theirs) - (ours < theirs)


def cheap_python():
    """A plain Python play of about 1.5 µs, with 20 sampled opponents."""
    toolbox = plain_toolbox(partial(random.randint, 0, 8), 100, larger_sum)
    seconds, played = seconds_a_generation(toolbox, 500, 20, evaluation="sampled", sample=20, threads=1)
    print(f"{played / seconds:,.0f} matches a second")


BENCHMARKS = [whole_genes, real_genes, cheap_python]
