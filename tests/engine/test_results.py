"""Each individual's results against single opponents, and the selections that take them as cases."""

import random
from collections import Counter
from itertools import permutations

import numpy as np
import pytest
from deap import base, tools
from plain_games import bits, creator, tables

import blotto_oracle as oracle
from evo_blotto import InputError, evolve, load
from evo_blotto.core.individual import Individual, assign
from evo_blotto.engine.selection import lexicase
from evo_blotto.games import blotto, dilemma, own, party

QUICK = {"effort": 0, "report": False}
creator.create("Cost", base.Fitness, weights=(-1.0,))
creator.create("Thrifty", list, fitness=creator.Cost)


def points(rules, one, other):
    return oracle.round_robin(rules, [one, other])[0]


def test_blotto_gives_the_points_against_each_member_live_and_loaded():
    rules = blotto.Rules(15, 3)
    run = evolve(blotto.toolbox(rules), 9, 2, 1, "run", **QUICK)
    expected = [[points(rules, one, other) for other in run.population] for one in run.population]
    assert [each.results.tolist() for each in run.population] == expected
    assert [each.results.tolist() for each in load("run").population] == expected


@pytest.mark.parametrize("kind", [creator.Bits, creator.Vector, creator.Thrifty])
@pytest.mark.parametrize("size", [5, 40])
def test_a_plain_toolbox_gets_what_play_gave_and_plays_nothing_more(kind, size):
    calls = []

    def play(first, second):
        calls.append(1)
        return float(sum(first) - sum(second))

    run = evolve(bits(kind, play=play), size, 1, 1, measure_budget=0, **QUICK)
    before = len(calls)
    for one in run.population:
        assert one.results.tolist() == [sum(one) - sum(other) for other in run.population]
        assert one.results.sum() == one.fitness.values[0]
    assert len(calls) == before


def test_each_side_of_a_general_sum_game_gets_its_own_payoffs():
    toolbox = bits(play=lambda first, second: (sum(first) * sum(second), sum(first) - 2 * sum(second)))
    toolbox.register("enemy_individual", toolbox.individual)
    firsts, seconds = evolve(toolbox, 20, 1, 1, **QUICK).populations
    assert [one.results.tolist() for one in firsts] == [[sum(one) * sum(two) for two in seconds] for one in firsts]
    assert [two.results.tolist() for two in seconds] == [[sum(one) - 2 * sum(two) for one in firsts] for two in seconds]


@pytest.mark.parametrize(
    ("make", "columns"),
    [
        (lambda: blotto.toolbox(blotto.Rules(enemy_soldiers=17), algorithm="hall-of-fame"), 8 + 3),
        (lambda: blotto.toolbox(blotto.Rules(enemy_soldiers=17), algorithm="league", sample=1), 8 + 1),
        (lambda: blotto.toolbox(evaluation="sampled", sample=4), 4),
        (lambda: blotto.toolbox(algorithm="nash-memory"), 1),
        (lambda: party.toolbox(party.Rules("2:3,1:2", "1:2,1:1"), evaluation="round-robin", series=3), 8),
        (lambda: dilemma.toolbox(evaluation="field"), None),
    ],
)
def test_the_results_add_up_to_the_fitness(make, columns):
    evolve(make(), 8, 3, 1, "run", **QUICK)
    for population in load("run").populations:
        for each in population:
            assert (each.results.sum() if columns else each.results.mean()) == pytest.approx(each.fitness.values[0])
            assert columns in (None, len(each.results))


def test_a_scripts_own_attribute_of_that_name_is_left_alone():
    def mutate(individual):
        individual.results = "mine"
        return (individual,)

    assert {each.results for each in evolve(bits(mutate=mutate), 6, 1, 1, mutpb=1, elitism=0, **QUICK).population} == {
        "mine"
    }
    assert not hasattr(creator.Bits(), "results")


def test_lexicase_picks_as_often_as_the_orders_of_the_cases_say():
    table = np.array([[2, 0, 0, 1], [1, 1, 1, 1], [0, 2, 0, 1], [0, 2, 0, 1], [2, 0, 1, 1], [1, 1, 0, 1]])
    expected = np.zeros(len(table))
    for order in permutations(range(4)):
        rows = list(map(tuple, table[:, order]))
        best = [place for place, row in enumerate(rows) if row == max(rows)]
        expected[best] += 1 / 24 / len(best)
    population = [Individual([place]) for place in range(len(table))]
    assign(population, table.sum(axis=1), table)
    counts = Counter(place for (place,) in lexicase(population, 6000))
    assert [counts[place] / 6000 for place in range(len(table))] == pytest.approx(expected, abs=0.02)


@pytest.mark.parametrize(
    "select",
    [
        None,
        (tools.selLexicase, {}),
        (tools.selEpsilonLexicase, {"epsilon": 0.1}),
        (tools.selAutomaticEpsilonLexicase, {}),
    ],
)
def test_a_specialist_with_the_lowest_sum_becomes_a_parent(select):
    """Only the last beats the last test, and only the one before it is never the best."""
    table = np.array([[1, 1, 1, 0]] * 8 + [[0, 0, 0, -1], [-1, -1, -1, 1]])
    toolbox = blotto.toolbox(elitism=0, crossover_rate=0, **({} if select else {"selection": "lexicase"}))
    toolbox.register("evaluate", lambda population: assign(population, table.sum(axis=1), table))
    if select:
        toolbox.register("select", select[0], **select[1])
    parents = {each.parents[0] for seed in range(4) for each in evolve(toolbox, 10, 1, seed, **QUICK).population}
    assert 9 in parents
    assert 8 not in parents


def test_lexicase_seeks_the_lowest_where_the_fitness_is_minimised():
    run = evolve(bits(creator.Thrifty, select=tools.selLexicase), 20, 15, 1, **QUICK)
    assert sum(run.champion) == 0


@pytest.mark.parametrize("evaluation", ["sampled", "nash-memory", "mean-score"])
@pytest.mark.parametrize("is_deaps", [False, True])
def test_lexicase_is_refused_without_common_cases(evaluation, is_deaps):
    toolbox = blotto.toolbox(evaluation=evaluation, selection=None if is_deaps else "lexicase")
    if is_deaps:
        toolbox.register("select", tools.selLexicase)
    with pytest.raises(InputError, match=r"^lexicase selection needs"):
        evolve(toolbox, 8, 1, 1, **QUICK)


def test_lexicase_resumes_under_luck():
    def make():
        rules = own.Rules([(0.0, 1.0)] * 2, luck=1)
        return own.toolbox(rules, lambda a, b: random.random() * (a[0] - b[0]), selection="lexicase")

    evolve(make(), 20, 7, 1, "whole", **QUICK)
    for generations in (0, 5, 7):
        evolve(make(), 20, generations, 1, "parts", **QUICK)
    assert tables("parts") == tables("whole")
