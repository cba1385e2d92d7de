"""The baselines: Blotto and its GA as a careful beginner would write them, with lists and loops."""

import random

from deap import algorithms, base, creator, tools

creator.create("Most", base.Fitness, weights=(1.0,))
creator.create("Army", list, fitness=creator.Most)


def war(first, second):
    lead = 0
    for x, y in zip(first, second):
        if x > y:
            lead += 1
        elif x < y:
            lead -= 1
    return lead


def war_with_redistribution(first, second, rf=0.5):
    """In floats, which misjudge ties, because exact fractions would make too easy a baseline."""
    lead, carried, left = 0, 0.0, len(first)
    for x, y in zip(first, second):
        surplus, left = x - y + carried, left - 1
        if surplus > 0:
            lead += 1
        elif surplus < 0:
            lead -= 1
        if left:
            carried += rf * surplus / left
    return lead


def round_robin(players, war=war):
    points = [0] * len(players)
    for i, first in enumerate(players):
        for j in range(i):
            lead = war(first, players[j])
            if lead > 0:
                points[i] += 2
            elif lead < 0:
                points[j] += 2
            else:
                points[i] += 1
                points[j] += 1
    return points


def allocation(soldiers, battles):
    cuts = sorted(random.sample(range(soldiers + battles - 1), battles - 1))
    return [b - a - 1 for a, b in zip([-1, *cuts], [*cuts, soldiers + battles - 1])]


def move(army):
    source, target = random.sample(range(len(army)), 2)
    moved = random.randint(0, army[source])
    army[source] -= moved
    army[target] += moved
    return (army,)


def average(first, second):
    for battle in range(0, len(first) - 1, 2):
        moved = min((first[battle] - second[battle]) // 2, second[battle + 1])
        if moved > 0:
            first[battle], first[battle + 1] = first[battle] - moved, first[battle + 1] + moved
            second[battle], second[battle + 1] = second[battle] + moved, second[battle + 1] - moved
    return first, second


def deap_script(soldiers, battles, generations, size=50):
    toolbox = base.Toolbox()
    toolbox.register("mate", average)
    toolbox.register("mutate", move)
    population, logbook = [creator.Army(allocation(soldiers, battles)) for _ in range(size)], tools.Logbook()
    for generation in range(generations + 1):
        if generation:
            parents = tools.selTournament(population, size - size // 10, 3)
            population = tools.selBest(population, size // 10) + algorithms.varAnd(parents, toolbox, 0.7, 0.3)
        points = round_robin(population)
        for army, total in zip(population, points):
            army.fitness.values = (total,)
        logbook.record(generation=generation, best=max(points), mean=sum(points) / size)
    return logbook


def war_first_to_20(first, second):
    """Battle k is worth k."""
    ours = theirs = 0
    for x, y, worth in zip(first, second, range(1, 11)):
        if x > y:
            ours += worth
            if ours >= 20:
                break
        elif x < y:
            theirs += worth
            if theirs >= 20:
                break
    return ours - theirs


def war_3_in_a_row(first, second):
    """Battle k is worth k, up to 10."""
    lead = run = 0
    for x, y, worth in zip(first, second, range(1, 11)):
        if x > y:
            lead += worth
            run = run + 1 if run > 0 else 1
            if run == 3:
                return lead + 55 - worth * (worth + 1) // 2
        elif x < y:
            lead -= worth
            run = run - 1 if run < 0 else -1
            if run == -3:
                return lead - 55 + worth * (worth + 1) // 2
        else:
            run = 0
    return lead
