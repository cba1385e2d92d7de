import random
from concurrent.futures import ThreadPoolExecutor
from itertools import combinations
from pathlib import Path

import numpy as np
import pytest
from deap import base, tools

import blotto_oracle as oracle
from evo_blotto import InputError, evolve
from evo_blotto.core.individual import Individual, fitnesses
from evo_blotto.games import blotto


def test_the_default_run():
    toolbox = blotto.toolbox()
    run = evolve(toolbox, generations=20, seed=1)
    assert isinstance(toolbox, base.Toolbox)
    assert isinstance(run.logbook, tools.Logbook)
    assert run.logbook.select("generation", "mean") == (list(range(21)), [49] * 21)
    assert run.logbook[-1]["played"] == 21 * 1225
    assert not list(Path().iterdir())


def test_every_generation_is_scored_anew_and_keeps_its_elite():
    rules, seen, genomes = blotto.Rules(redistribution=0.5), [], {}

    def check(run):
        population, row = run.population, run.logbook[-1]
        assert fitnesses(population) == oracle.round_robin(rules, population)
        assert row["best"] == max(fitnesses(population)) == run.champions[-1].fitness
        assert row["distinct"] == len(set(map(tuple, population)))
        distances = [np.abs(np.subtract(a, b)).sum() for a, b in combinations(population, 2)]
        assert row["diversity"] == pytest.approx(np.mean(distances) / 40, abs=1e-6)
        assert all(genomes.setdefault(each.id, list(each)) == each for each in population)
        if seen:
            before = {each.id: each.fitness.values[0] for each in seen[-1]}
            elite = [before[each.id] for each in population if each.id in before]
            assert sorted(elite) == sorted(before.values())[-2:]
            assert all(
                set(each.parents) <= set(before) and each.parents for each in population if each.id not in before
            )
        seen.append(population)

    evolve(blotto.toolbox(rules), 20, 8, 1, watch=check)
    assert len(seen) == 9


@pytest.mark.parametrize("algorithm", blotto.MENU.algorithms())
def test_the_seed_alone_decides_a_run(algorithm):
    toolbox = blotto.toolbox(blotto.Rules(enemy_soldiers=17 if algorithm == "pareto" else None), algorithm=algorithm)
    first, other, again = (evolve(toolbox, 12, 10, seed) for seed in (1, 2, 1))
    assert first.logbook == again.logbook != other.logbook
    assert evolve(toolbox, 12, 6, 1).logbook == first.logbook[: 7 * first.sides]
    assert evolve(toolbox, 12, 10, 1, effort=0, measure_every=7).champions == first.champions


def test_the_callers_generators_are_left_alone():
    expected = random.Random(0).random(), np.random.RandomState(0).random()
    evolve(blotto.toolbox(blotto.Rules(100, 10)), 10, 3)
    assert (random.random(), np.random.random()) == expected


def test_runs_on_threads_do_not_disturb_each_other():
    toolbox = blotto.toolbox(algorithm="hall-of-fame")

    def logbook(seed):
        return evolve(toolbox, 30, 60, seed).logbook

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(logbook, range(3))) == list(map(logbook, range(3)))


@pytest.mark.parametrize("algorithm", ["ga", "fitness-sharing"])
def test_threads_change_nothing(algorithm):
    runs = [evolve(blotto.toolbox(algorithm=algorithm), 4200, 1, 1, threads=n) for n in (1, 3)]
    assert runs[0].logbook == runs[1].logbook


def test_a_budget_ends_the_run():
    assert evolve(blotto.toolbox(), 10, 100, 1, budget=100).logbook.select("played") == [45, 90, 135]


@pytest.mark.parametrize("algorithm", blotto.MENU.algorithms())
@pytest.mark.parametrize("rules", [{"battles": 1}, {"soldiers": 1}, {"soldiers": 10**9, "enemy_soldiers": 1}])
def test_the_smallest_runs(algorithm, rules):
    rules = blotto.Rules(**({"enemy_soldiers": 3} if algorithm == "pareto" else {}) | rules)
    run = evolve(blotto.toolbox(rules, algorithm=algorithm), 2, 3, 1)
    assert [{sum(each) for each in population} for population in run.populations] == [
        {soldiers} for soldiers in rules.budgets[: run.game.sides]
    ]


def test_a_run_can_start_from_another_runs_population():
    old, toolbox, genomes = evolve(blotto.toolbox(), 10, 2, 1), blotto.toolbox(), {}
    before = fitnesses(old.population)
    toolbox.register("population", lambda n: old.population[:n])

    def check(run):
        assert all(genomes.setdefault(each.id, list(each)) == each for each in run.population)

    evolve(toolbox, 8, 9, 1, watch=check)
    assert fitnesses(old.population) == before


@pytest.mark.parametrize(
    ("alias", "piece", "message"),
    [("evaluate", lambda genes: (sum(genes),), "whole populations"), ("mutation", blotto.swap, "as 'mutate'")],
)
def test_usual_slips_get_a_hint(alias, piece, message):
    toolbox = blotto.toolbox()
    toolbox.register(alias, piece)
    with pytest.raises(InputError, match=message):
        evolve(toolbox)


def test_misspelt_settings_are_refused():
    with pytest.raises(InputError, match="try mutation"):
        blotto.toolbox(mutaton="swap")
    with pytest.raises(InputError, match="no setting 'thread'"):
        evolve(blotto.toolbox(), thread=2)


# A beats C, B beats A, and B ties with C.
A, B, C = [8, 1, 6, 5], [9, 1, 0, 10], [6, 6, 4, 4]


def evaluated(toolbox, *genomes):
    population = [Individual(genome) for genome in genomes]
    toolbox.evaluate(population)
    return fitnesses(population)


def test_fitness_sharing_splits_each_opponent_among_those_who_score():
    # B alone scores against each A. C alone scores against B, and C is split 2:2:1 among the As and B.
    assert evaluated(blotto.toolbox(algorithm="fitness-sharing"), A, A, B, C) == pytest.approx(
        [0.4 + 1 / 3, 0.4 + 1 / 3, 4 / 3 + 0.2, 1]
    )


def test_the_hall_of_fame_is_played_anew():
    toolbox = blotto.toolbox(algorithm="hall-of-fame")
    assert evaluated(toolbox, A, C) == [2, 0]
    assert evaluated(toolbox, B, C) == [1 + 2, 1 + 0]
    assert toolbox.memory["hall0"].tolist() == [A, B]


def test_the_hall_of_fame_gives_every_champion_the_same_chance():
    places = []
    for _ in range(300):
        toolbox = blotto.toolbox(algorithm="hall-of-fame", archive=2)
        for generation in range(6):
            evaluated(toolbox, *[[generation, 20 - generation, 0, 0]] * 2)
        places += toolbox.memory["hall0"][:, 0].tolist()
    assert np.allclose(np.bincount(places), 100, atol=25)


@pytest.mark.parametrize("options", [{}, {"enemy_soldiers": 5}, {"weights": "rising"}, {"redistribution": 0.5}])
def test_nash_memory_finds_an_equilibrium(options):
    rules = blotto.Rules(6, 3, **options)
    run = evolve(blotto.toolbox(rules, algorithm="nash-memory"), 20, 40, 1)
    game, (genomes, probabilities) = run.result()
    earned = oracle.best_reply(rules, rules.budgets[1], genomes.tolist(), probabilities, game.shuffled)
    assert earned == pytest.approx(-4 / 9 if rules.enemy_soldiers else 0, abs=1e-7)
    assert run.audits[0].exploits["mixture"][:2] == (pytest.approx(0, abs=1e-7), True)


def test_nash_memory_holds_only_what_evolution_found():
    bred = set()
    run = evolve(
        blotto.toolbox(algorithm="nash-memory"),
        4,
        5,
        1,
        watch=lambda run: bred.update(map(tuple, np.sort(run.population))),
    )
    assert set(map(tuple, run.last.memory["archive0"])) <= bred
