"""What the evolution strategies share: the centre as the result, and genes without bounds."""

import json
import math
from pathlib import Path

import numpy as np
import pytest
from deap import creator
from plain_games import reals

from evo_blotto import InputError, evolve, load
from evo_blotto.engine.cma import Separable
from evo_blotto.games import own

STRATEGIES = ["cma-es", "sep-cma-es", "mirrored-es"]
TARGET = np.array([3.0, -2.5, 4.0])


def nearer(first, second):
    return math.tanh(math.dist(second, TARGET) - math.dist(first, TARGET))


def unbounded(**settings):
    return own.toolbox(own.Rules([(None, None), (-math.inf, 0), (1, None)]), nearer, **settings)


def plain():
    return reals(creator.Bits)


@pytest.mark.parametrize("size", [8, 9])
@pytest.mark.parametrize("is_plain", [False, True])
def test_the_champion_is_the_mean_of_the_mirrored_samples(is_plain, size):
    if is_plain:
        run = evolve(plain(), size, 5, 1, effort=0, algorithm="mirrored-es")
    else:
        run = evolve(own.toolbox(own.Rules([(None, None)] * 3), nearer, algorithm="mirrored-es"), size, 5, 1, effort=0)
    assert list(run.champion) == pytest.approx(np.mean(run.population, axis=0))
    assert run.champions[-1].fitness < run.logbook[-1]["best"]


@pytest.mark.parametrize("algorithm", ["cma-es", "sep-cma-es"])
def test_the_champion_is_the_weighted_mean_of_the_better_half(algorithm):
    make = own.toolbox(own.Rules([(None, None)] * 3), nearer, algorithm=algorithm)
    samples = evolve(make, 8, 3, 1, effort=0).population[:-1]
    parents = sorted(samples, key=lambda sample: math.dist(sample, TARGET))[:4]
    expected = np.average(parents, axis=0, weights=np.log(4.5 / np.arange(1, 5)))
    assert evolve(make, 8, 4, 1, effort=0).champion == pytest.approx(expected)


@pytest.mark.parametrize("algorithm", ["ga", *STRATEGIES])
def test_genes_without_bounds_leave_their_starting_range(algorithm):
    settings = {"learning_rate": 0.08} if algorithm == "mirrored-es" else {}
    run = evolve(unbounded(algorithm=algorithm, **settings), 10, 120, 1, effort=0, measure_every=1000)
    assert math.dist(run.champion, TARGET) < 0.2
    assert math.dist(run.champions[0].strategy, TARGET) > 2


def test_a_single_bound_holds_and_the_folder_is_plain_json():
    toolbox = own.toolbox(own.Rules([(None, 1), (0, None), (None, None)]), nearer, algorithm="sep-cma-es")
    run = evolve(toolbox, 10, 60, 1, "run", effort=0, report=False)
    assert run.champion == pytest.approx([1, 0, 4], abs=0.1)
    assert all(first <= 1 and second >= 0 for first, second, _ in run.population)
    assert json.loads(Path("run/setup.json").read_text())["rules"]["genome"] == [[None, 1], [0, None], [None, None]]
    assert load("run").game.rules == toolbox.game.rules


@pytest.mark.parametrize("gene", [(math.inf, math.inf), (None, -math.inf), (math.nan, None), (None, 1e16)])
def test_bounds_that_leave_no_number_are_refused(gene):
    with pytest.raises(InputError):
        own.Rules([gene])


def test_separable_cma_learns_the_scale_of_each_gene():
    """On an ellipsoid, the spreads end in inverse proportion to the axes' weights."""
    weights = np.logspace(0, 2, 10)
    generator = np.random.default_rng(1)
    now = Separable(np.ones(10), 0.5, np.ones(10), np.zeros(10), np.zeros(10))
    for _ in range(70):
        samples = now.centre + now.sigma * np.sqrt(now.variances) * generator.normal(size=(20, 10))
        order = np.linalg.norm(samples * weights, axis=1).argsort()
        now = now.fitted(samples[order[:10]])
    slope, _ = np.polyfit(np.log(weights), np.log(now.variances) / 2, 1)
    assert slope == pytest.approx(-1, abs=0.25)
    assert np.linalg.norm(now.centre * weights) < 0.5


@pytest.mark.slow
@pytest.mark.parametrize("algorithm", ["sep-cma-es", "mirrored-es"])
def test_thousands_of_genes_give_the_same_run_on_any_threads(algorithm):
    rules = own.Rules([(None, None)] * 2500)
    toolbox = own.toolbox(
        rules, lambda a, b: math.tanh(a[0] - b[0]), algorithm=algorithm, evaluation="sampled", sample=2
    )
    runs = [evolve(toolbox, 120, 2, 1, effort=0, measure_every=1000, threads=threads) for threads in (1, 2)]
    assert runs[0].population == runs[1].population
    assert len({member[0] for member in runs[0].population}) >= 119


@pytest.mark.parametrize("size", [8, 9])
def test_twins_are_opposite_and_meet_only_each_other(size):
    run = evolve(own.toolbox(own.Rules([(None, None)] * 3), nearer, evaluation="twins"), size, 2, 1, effort=0)
    for one, other in zip(run.population[:4], run.population[4:]):
        assert np.mean([one, other], axis=0) == pytest.approx(run.champion)
        assert one.fitness.values[0] == pytest.approx(1 + nearer(one, other))
    assert run.champions[-1].fitness == 1


def test_twins_of_two_sides_meet_the_same_opponents():
    rules = own.Rules([(None, None)] * 3, [(None, None)] * 3)
    ours, theirs = evolve(own.toolbox(rules, nearer, evaluation="twins"), 9, 2, 1, effort=0).populations
    for place, met in ((1, (1, 5)), (5, (1, 5)), (8, (8,))):
        assert ours[place].fitness.values[0] == pytest.approx(
            1 + np.mean([nearer(ours[place], theirs[i]) for i in met])
        )


@pytest.mark.parametrize(("size", "distinct"), [(8, 7), (9, 9)])
def test_samples_that_differ_only_in_late_genes_are_distinct(size, distinct):
    rules = own.Rules([(0.0, 0.0)] * 20 + [(None, None)])
    toolbox = own.toolbox(rules, lambda a, b: math.tanh(a[-1] - b[-1]), algorithm="mirrored-es")
    assert evolve(toolbox, size, 1, 1, effort=0).logbook[-1]["distinct"] == distinct


@pytest.mark.parametrize("method", [{"algorithm": "mirrored-es"}, {"evaluation": "twins"}])
@pytest.mark.parametrize(("gene", "sigma"), [((None, None), 1), ((0.0, None), 0.05), ((0.0, 1.0), 0.05)])
def test_mirrored_samples_are_wide_by_default_where_no_gene_has_a_bound(method, gene, sigma):
    assert own.toolbox(own.Rules([gene] * 3), nearer, **method).method.values["sigma"] == sigma
