"""A population holds the user's own objects, in built-in games too."""

import copy
import random

import numpy as np
import pytest
from deap import tools
from plain_games import bits, creator

from evo_blotto import evolve, resume
from evo_blotto.core.individual import assign, genomes
from evo_blotto.engine.matches import results_against
from evo_blotto.games import blotto

QUICK = {"effort": 0, "report": False}


@pytest.mark.parametrize("make", [bits, blotto.toolbox])
def test_the_scripts_clone_makes_every_copy(make):
    def clone(individual):
        twin = copy.deepcopy(individual)
        twin.copies = getattr(individual, "copies", 0) + 1
        return twin

    toolbox = make()
    toolbox.register("clone", clone)
    assert [each.copies for each in evolve(toolbox, 10, 3, 1, **QUICK).population] == [3] * 10


@pytest.mark.parametrize("kind", [creator.Bits, creator.Vector])
def test_a_built_in_game_keeps_the_scripts_class(kind):
    toolbox = blotto.toolbox()
    toolbox.register("individual", kind, [5, 5, 5, 5])
    run = evolve(toolbox, 10, 5, 1, **QUICK)
    assert {type(each) for each in [run.champion, *run.population]} == {kind}
    assert {sum(each) for each in run.population} == {20}


def test_attributes_in_a_built_in_game_survive_a_resume():
    def mutate(army):
        army.moves = getattr(army, "moves", 0) + 1
        army.unstorable = lambda: None
        army[random.randrange(4)] += army.moves
        return (army,)

    toolbox = blotto.toolbox()
    toolbox.register("mutate", mutate)
    whole = evolve(toolbox, 10, 12, 1, **QUICK)
    evolve(toolbox, 10, 6, 1, "run", **QUICK)
    assert resume("run", 12, toolbox=toolbox, report=False).logbook == whole.logbook


def test_an_evaluation_hands_each_its_row_of_results():
    toolbox = blotto.toolbox()
    opponents = np.array([[5, 5, 5, 5], [20, 0, 0, 0]])

    def evaluate(population):
        results = results_against(toolbox, 0, genomes(population), opponents)
        assign(population, results.sum(axis=1), results)

    toolbox.register("evaluate", evaluate)
    for each in evolve(toolbox, 10, 2, 1, **QUICK).population:
        assert each.pedigree.results.tolist() == (1 + np.sign(np.sign(each - opponents).sum(axis=1))).tolist()


def test_a_large_tournament_is_not_taken_for_a_roulette():
    toolbox = bits(length=200, select=lambda population, k: tools.selTournament(population, k, tournsize=100))
    assert evolve(toolbox, 16, 5, 1, **QUICK).last.number == 5


def test_a_repair_that_returns_its_genes_works_in_a_hand_written_loop():
    toolbox = blotto.toolbox()
    toolbox.register("repair", lambda army: [5, 5, 5, 5])
    assert toolbox.mutate(toolbox.individual()) == ([5, 5, 5, 5],)
