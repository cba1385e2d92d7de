"""Pareto coevolution, league play, MAP-Elites, and Nash memory in general-sum games."""

import random
import runpy
from collections import Counter

import numpy as np
import pytest
from plain_games import bits, creator, plain, tables

from evo_blotto import InputError, evolve, load, resume
from evo_blotto.engine import pareto
from evo_blotto.engine.league import League
from evo_blotto.extend import Game, Settings
from evo_blotto.games import blotto, dilemma
from evo_blotto.numerics.lemke_howson import bimatrix_equilibrium, symmetric_equilibrium
from places import ROOT

QUICK = {"effort": 0, "report": False}
GAMES = runpy.run_path(str(ROOT / "experiments/methods_games.py"))


def test_a_learners_child_replaces_only_one_that_it_dominates():
    parents = [[1, 1, 0], [0, 0, 1], [1, 0, 0], [0, 1, 1]]
    # The first has a higher sum than the second parent but misses its test, and dominates the third.
    children = [[1, 1, 0], [0, 0, 1], [0, 0, 0], [1, 1, 1]]
    assert pareto.surviving_learners(np.array(parents + children)).tolist() == [0, 1, 4, 7]


def test_a_tests_child_needs_all_its_parents_distinctions_and_more():
    parents = [[1, 1, 1], [1, 0, 0], [1, 0, 0]]
    children = [[1, 1, 0], [1, 1, 0], [2, 1, 0]]
    against_parents = np.array(parents + children).T
    outcomes = np.vstack([against_parents, np.zeros((3, 6))])
    assert pareto.surviving_tests(outcomes).tolist() == [3, 1, 5]


@pytest.mark.slow
def test_delphi_raises_the_dimension_that_summed_fitness_neglects():
    delphi = evolve(GAMES["compare_on_one"](), 100, 500, 21, algorithm="pareto", **QUICK)
    summed = evolve(GAMES["compare_on_one"](), 100, 500, 21, **QUICK)
    assert min(summed.champion) < 0 < 0.4 < min(delphi.champion)


def test_the_league_draws_by_the_squared_share_of_losses():
    league = League(np.arange(3)[:, None], np.array([1, 0.5, 0]), 3)
    counts = np.bincount([league.drawn(1)[0] for _ in range(5000)])
    assert counts / 5000 == pytest.approx(np.array([0.01, 0.26, 1.01]) / 1.28, abs=0.02)


def test_a_league_meets_the_champion_that_it_cant_beat_most_often():
    """A higher number wins, but nothing beats 0, which is the first champion and has no children."""
    met = Counter()
    numbers = iter(range(1, 10**6))

    def play(first, second):
        met[first[0]] += 1
        return float(np.sign((first[0] or 1e9) - (second[0] or 1e9)))

    def mutate(individual):
        individual[0] = next(numbers)
        return (individual,)

    toolbox = plain(individual=lambda: creator.Bits([random.randint(-9, -1)]), mutate=mutate, play=play)
    options = {"mutpb": 1, "elitism": 0, "repeatable": False, "measure_budget": 0, "start_from": [[0]]}
    run = evolve(toolbox, 4, 40, 1, algorithm="league", sample=2, **options, **QUICK)
    assert met[0] > 4 * 30
    assert max(met[each.strategy[0]] for each in run.champions[1:]) < 4 * 15


def test_an_elite_is_replaced_only_by_a_fitter_child_that_played_beside_it():
    toolbox = blotto.toolbox(breeding="map-elites", cells=[(0, 21, 7), (0, 10, 5)])
    toolbox.register("behaviour", lambda army: army[:2])
    elites = {}
    replaced = []

    def cell(army):
        return army[0] // 3, min(army[1] // 2, 4)

    def check(run):
        now = {cell(each): each for each in run.archive}
        assert [each.pedigree.cell for each in run.archive] == sorted(now)
        assert now.keys() == elites.keys() | set(map(cell, run.population))
        for place, elite in now.items():
            rivals = {each.id: each.fitness.values for each in run.population if cell(each) == place}
            old = elites.get(place)
            if rivals:
                assert elite.fitness.values == rivals[elite.id] == max(rivals.values())
            if old and old.id != elite.id:
                assert rivals[elite.id] > rivals[old.id]
                replaced.append(place)
        elites.update(now)

    run = evolve(toolbox, 11, 40, 1, "run", watch=check, effort=0)
    assert len(run.archive) > 20 and len(replaced) > 10
    assert load("run").archive == run.archive
    assert "the-map-of-elites" in load("run").figures()


def test_map_elites_finds_the_best_of_each_cell_on_a_plain_toolbox():
    toolbox = bits(length=8, behaviour=lambda genes: sum(genes[:4]))
    evolve(toolbox, 20, 30, 1, "run", breeding="map-elites", cells=[(0, 5, 5)], **QUICK)
    archive = resume("run", 60, toolbox, report=False).archive
    assert [(type(each), sum(each[:4]), sum(each[4:])) for each in archive] == [(creator.Bits, n, 4) for n in range(5)]
    assert load("run").archive == list(map(list, archive))


@pytest.mark.parametrize(
    ("behaviour", "cells", "message"),
    [
        (None, [(0, 1, 2)], "behaviour"),
        (sum, None, "and cells"),
        (sum, [(1, 1, 2)], "cells must be"),
        (sum, [(0, 1, 1000)] * 2, "cells must be"),
        (sum, [(0, 1, 2)] * 2, "2 finite numbers"),
        (lambda genes: float("nan"), [(0, 1, 2)], "1 finite number"),
    ],
)
def test_a_map_that_cant_be_made_is_refused(behaviour, cells, message):
    toolbox = bits(behaviour=behaviour) if behaviour else bits()
    with pytest.raises(InputError, match=message):
        evolve(toolbox, 6, 1, 1, breeding="map-elites", cells=cells, **QUICK)


@pytest.mark.parametrize("levels", [2, 3, 1000])
def test_lemke_howson_leaves_no_gain_even_with_ties(levels):
    for _ in range(100):
        rows, columns = np.random.randint(1, 15, 2)
        firsts, seconds = np.random.randint(levels, size=(2, rows, columns))
        x, y = bimatrix_equilibrium(firsts, seconds)
        assert (x @ firsts @ y, x @ seconds @ y) == pytest.approx([max(firsts @ y), max(x @ seconds)])
        payoffs = np.random.randint(levels, size=(rows, rows))
        z = symmetric_equilibrium(payoffs)
        assert z @ payoffs @ z == pytest.approx(max(payoffs @ z))


class Inspection(Game):
    """Its only equilibrium has the first side play 0 with a chance of 1/4, and the second with 2/3."""

    name = "inspection"
    has_luck = False
    PAYOFFS = np.array([[[1, 0], [0, 3]], [[0, 1], [2, 0]]])

    def random_genome(self, side):
        return [random.randrange(2)]

    def repair(self, individual):
        pass

    def outcomes(self, groups, lineups, seed):
        return self.PAYOFFS[groups[0][lineups[0], 0], groups[1][lineups[1], 0]]

    def behaviour(self, individual):
        return individual[0]


def chance_of_0(run, side):
    strategies, probabilities = run.result(side).mixture
    return sum(chance for strategy, chance in zip(strategies, probabilities) if strategy[0] == 0)


def test_psro_finds_the_only_equilibrium_and_its_judge_no_gain():
    evolve(Inspection(Settings(), 2), 8, 6, 1, "run", algorithm="nash-memory", report=False)
    run = load("run")
    assert [chance_of_0(run, side) for side in (0, 1)] == pytest.approx([1 / 4, 2 / 3])
    assert [run.findings(side)["earns"] for side in (0, 1)] == pytest.approx([2 / 3, 3 / 4])
    assert run.findings()["nash_conv"] == 0


def test_a_game_class_gives_its_behaviour_as_a_method():
    run = evolve(Inspection(Settings(), 2), 8, 2, 1, breeding="map-elites", cells=[(0, 2, 2)], **QUICK)
    assert run.archives == [[[0], [1]]] * 2


def test_the_judge_finds_the_true_gains_of_an_unfinished_mixture():
    run = evolve(GAMES["inspection"](), 30, 15, 1, algorithm="nash-memory")
    mixtures = [run.result(side).mixture for side in (0, 1)]
    exact = GAMES["nash_conv"](*(np.bincount(np.ravel(sites), chances, 40) for sites, chances in mixtures))
    assert max(len(each.genomes) for each in mixtures) > 1
    assert run.findings()["nash_conv"] == pytest.approx(exact) and exact > 0.05


def test_one_population_finds_the_mixture_of_hawks_and_doves():
    """With a prize of 2 and a fight that costs 6, a third are hawks."""
    payoffs = [[-2, 2], [0, 1]]
    toolbox = bits(length=1, mate=lambda a, b: (a, b), play=lambda a, b: (payoffs[a[0]][b[0]], payoffs[b[0]][a[0]]))
    run = evolve(toolbox, 10, 10, 1, algorithm="nash-memory")
    assert (chance_of_0(run, 0), run.findings()["earns"]) == pytest.approx([1 / 3, 2 / 3])
    assert run.findings()["deviation_gain"] == 0


def test_the_dilemmas_mixture_is_judged_too():
    run = evolve(dilemma.toolbox(algorithm="nash-memory"), 10, 5, 1)
    assert run.findings()["deviation_gain"] >= 0


@pytest.mark.slow
@pytest.mark.parametrize(
    "method",
    [
        {"algorithm": "nash-memory"},
        {"algorithm": "pareto"},
        {"algorithm": "league"},
        {"selection": "lexicase"},
        {"breeding": "map-elites", "cells": [(0, 40, 8)]},
    ],
)
def test_workers_and_resuming_change_nothing_in_a_general_sum_game(method):
    evolve(GAMES["inspection"](), 40, 7, 1, "whole", report=False, **method)
    evolve(GAMES["inspection"](), 40, 3, 1, "parts", report=False, workers=2, **method)
    resume("parts", 7, GAMES["inspection"]())
    assert tables("parts") == tables("whole")
