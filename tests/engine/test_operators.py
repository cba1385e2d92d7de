import random
from collections import Counter

import numpy as np
import pytest
from deap import algorithms, base, creator, tools
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

from evo_blotto import InputError, evolve
from evo_blotto.core.individual import Individual, assign
from evo_blotto.engine.selection import SELECTION
from evo_blotto.games import blotto
from evo_blotto.games.blotto.operators import CROSSOVERS, MUTATIONS, random_allocation, repair

SIZES = st.sampled_from([1, 2, 20, 1000, 10**9]), st.integers(1, 12)


def legal(genes, soldiers=20, battles=4):
    return len(genes) == battles and sum(genes) == soldiers and all(type(x) is int and x >= 0 for x in genes)


def scored(*scores):
    population = [Individual([i]) for i in range(len(scores))]
    assign(population, np.array(scores))
    return population


def test_initialisation_is_uniform_over_allocations():
    counts = Counter(tuple(random_allocation(5, 3)) for _ in range(10_000))
    assert len(counts) == 21
    assert chisquare(list(counts.values())).pvalue > 0.001


@pytest.mark.parametrize("name", [*MUTATIONS, *CROSSOVERS])
@given(*SIZES, st.random_module())
def test_built_in_children_are_legal_without_repair(name, soldiers, battles, _):
    parents = [random_allocation(soldiers, battles) for _ in range(1 if name in MUTATIONS else 2)]
    assert all(legal(child, soldiers, battles) for child in (MUTATIONS | CROSSOVERS)[name](*parents))


@pytest.mark.parametrize("name", [*MUTATIONS, *CROSSOVERS])
def test_no_operator_favours_a_battle(name):
    def mean_child(order):
        parents = [[parent[i] for i in order] for parent in ([11, 6, 3, 0], [1, 8, 2, 9])][: 1 + (name in CROSSOVERS)]
        children = [(MUTATIONS | CROSSOVERS)[name](*map(list, parents))[0] for _ in range(8000)]
        assert any(child != parents[0] for child in children)
        return np.mean(children, axis=0)[np.argsort(order)]

    assert np.allclose(mean_child([0, 1, 2, 3]), mean_child([3, 2, 0, 1]), atol=0.25)


def test_mutations_do_what_they_are_named_for():
    for _ in range(50):
        assert sorted(np.subtract(blotto.move_one([9, 7, 4, 0])[0], [9, 7, 4, 0])) == [-1, 0, 0, 1]
        assert sorted(blotto.swap([9, 7, 4, 0])[0]) == [0, 4, 7, 9]
        assert np.count_nonzero(np.subtract(blotto.resplit([9, 7, 4, 0])[0], [9, 7, 4, 0])) in (0, 2)


@given(st.lists(st.floats(-1e30, 1e30) | st.integers(-50, 50), min_size=1, max_size=8), SIZES[0])
def test_repair_makes_any_numbers_legal(genes, soldiers):
    repair(genes, soldiers, battles := len(genes))
    assert legal(genes, soldiers, battles)


def test_repair_keeps_proportions_on_average():
    repaired = [[1.0, 1.0, -3.0, 1.0] for _ in range(6000)]
    for genes in repaired:
        repair(genes, 20, 4)
    assert np.allclose(np.mean(repaired, axis=0), [20 / 3, 20 / 3, 0, 20 / 3], atol=0.03)


@pytest.mark.parametrize(
    ("name", "scores", "shares"),
    [
        ("tournament", [1, 2, 3], [1 / 27, 7 / 27, 19 / 27]),
        ("proportional", [0, 1, 3], [0, 1 / 4, 3 / 4]),
        ("proportional", [0, 0, 0], [1 / 3] * 3),
        ("proportional", [-2, -1, 1], [0, 1 / 4, 3 / 4]),
        ("universal", [0, 1, 3], [0, 1 / 4, 3 / 4]),
        ("universal", [0, 0, 0], [1 / 3] * 3),
        ("rank", [5, 5, 900], [1 / 4, 1 / 4, 1 / 2]),
        ("truncation", [1, 4, 2, 3], [0, 1 / 2, 0, 1 / 2]),
    ],
)
def test_selection_shares(name, scores, shares):
    chosen = SELECTION.options[name].load()(scored(*scores), 30_000)
    assert len(chosen) == 30_000
    assert np.allclose(np.bincount([each[0] for each in chosen]) / 30_000, shares, atol=0.01)


def test_universal_sampling_is_within_one_of_the_expected_copies():
    for _ in range(100):
        copies = np.bincount([each[0] for each in SELECTION.options["universal"].load()(scored(1, 2, 4), 10)])
        assert np.abs(copies - np.array([1, 2, 4]) * 10 / 7).max() < 1


STOCK = [
    ("mate", tools.cxOnePoint, {}),
    ("mate", tools.cxTwoPoint, {}),
    ("mate", tools.cxUniform, {"indpb": 0.5}),
    ("mate", tools.cxBlend, {"alpha": 0.5}),
    ("mate", tools.cxSimulatedBinary, {"eta": 2}),
    ("mate", tools.cxSimulatedBinaryBounded, {"eta": 2, "low": 0, "up": 20}),
    ("mutate", tools.mutGaussian, {"mu": 0, "sigma": 9, "indpb": 0.5}),
    ("mutate", tools.mutPolynomialBounded, {"eta": 2, "low": 0, "up": 20, "indpb": 0.5}),
    ("mutate", tools.mutShuffleIndexes, {"indpb": 0.5}),
    ("mutate", tools.mutFlipBit, {"indpb": 0.5}),
    ("mutate", tools.mutUniformInt, {"low": 0, "up": 20, "indpb": 0.5}),
    ("mutate", tools.mutInversion, {}),
    ("select", tools.selTournament, {"tournsize": 2}),
    ("select", tools.selDoubleTournament, {"fitness_size": 2, "parsimony_size": 1.2, "fitness_first": True}),
    ("select", tools.selEpsilonLexicase, {"epsilon": 1}),
    *(
        ("select", getattr(tools, f"sel{name}"), {})
        for name in ("Random", "Best", "Worst", "Roulette", "StochasticUniversalSampling", "Lexicase", "NSGA2", "SPEA2")
    ),
]


@pytest.mark.parametrize(("alias", "operator", "options"), STOCK)
def test_stock_operators_drop_in(alias, operator, options):
    def check(run):
        for population, soldiers in zip(run.populations, (20, 17), strict=True):
            assert len(population) == 15
            assert all(legal(individual, soldiers) for individual in population)

    toolbox = blotto.toolbox(blotto.Rules(enemy_soldiers=17), crossover="blend")
    usual = evolve(toolbox, 15, 6, 1, effort=0)
    toolbox.register(alias, operator, **options)
    assert evolve(toolbox, 15, 6, 1, watch=check, effort=0).populations != usual.populations


def poison(individual):
    individual[0] = float("nan")
    return (individual,)


def forgetful(individual):
    return individual


def too_few(individuals, k):
    return individuals[:2]


@pytest.mark.parametrize(
    ("alias", "operator"),
    [
        ("mate", tools.cxPartialyMatched),
        ("mate", tools.cxOrdered),
        ("mate", tools.cxMessyOnePoint),
        ("mate", tools.cxESTwoPoint),
        ("mutate", tools.mutGaussian),
        ("mutate", poison),
        ("mutate", forgetful),
        ("select", too_few),
        ("select", tools.selTournament),
    ],
)
def test_an_operator_that_cannot_work_is_named(alias, operator):
    toolbox = blotto.toolbox()
    toolbox.register(alias, operator)
    with pytest.raises(InputError, match=f"{alias} operator {operator.__name__}"):
        evolve(toolbox, 30, 3, 1)


def test_a_breeder_and_individuals_written_the_deap_way():
    creator.create("Most", base.Fitness, weights=(1.0,))
    creator.create("Army", list, fitness=creator.Most)
    toolbox = blotto.toolbox()
    toolbox.register("individual", tools.initRepeat, creator.Army, random.random, 4)
    toolbox.register("mate", tools.cxTwoPoint)
    toolbox.register("breed", lambda population: algorithms.varAnd(toolbox.select(population, 20), toolbox, 1, 1))
    genomes = {}

    def check(run):
        for individual in run.population:
            assert legal(individual)
            assert genomes.setdefault(individual.pedigree.id, list(individual)) == individual

    assert len({individual.pedigree.id for individual in evolve(toolbox, 20, 5, 1, watch=check).population}) == 20
