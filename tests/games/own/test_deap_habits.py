"""What ordinary DEAP scripts do: minimising, wheels, NumPy individuals, odd genomes and penalties."""

import operator
import random
from collections import Counter, defaultdict
from functools import partial
from pathlib import Path

import numba
import numpy as np
import pytest
from deap import base, cma, creator, gp, tools
from plain_games import PSET, bits, more, plain, reals, tables, trees, value_of

import evo_blotto
from evo_blotto import InputError, batched, evolve, load, resume
from evo_blotto.core.run_log import Champion

QUICK = {"effort": 0, "report": False}
creator.create("Loss", base.Fitness, weights=(-1.0,))
creator.create("Loser", list, fitness=creator.Loss)
creator.create("Mapping", dict, fitness=creator.Gain)
creator.create("Tally", Counter, fitness=creator.Gain)
creator.create("Limited", base.ConstrainedFitness, weights=(1.0,))
creator.create("Bounded", list, fitness=creator.Limited)


def skills(first, second=None, **functions):
    def maker(kind):
        return partial(tools.initRepeat, kind, partial(random.randint, 0, 5), 2)

    usual = {"individual": maker(first), "mutate": partial(tools.mutUniformInt, low=0, up=9, indpb=0.5)}
    if second:
        usual["enemy_individual"] = maker(second)
    return plain(**usual | functions)


@pytest.mark.parametrize("algorithm", ["ga", "hall-of-fame", "fitness-sharing", "nash-memory", "fictitious-play"])
@pytest.mark.parametrize("kinds", [("Loser", "Bits"), ("Loser", "Loser"), ("Bits", "Loser"), ("Bits", "Bits")])
@pytest.mark.slow
def test_the_second_side_wants_the_opposite_whatever_its_weight(kinds, algorithm):
    first, second = (getattr(creator, kind) for kind in kinds)
    sign = first().fitness.weights[0]
    toolbox = skills(first, second, play=lambda ours, theirs: (sign * (30 + more(ours, theirs)),))
    run = evolve(toolbox, 16, 50, 1, algorithm=algorithm, mutpb=0.8, effort=0)
    for side, population in enumerate(run.populations):
        assert max(population, key=lambda each: each.fitness) == run.champions[side - 2].strategy
        assert sum(run.champions[side - 2].strategy) >= 17
    if algorithm == "ga":
        ours, theirs = run.populations
        assert ours[0].fitness.wvalues[0] == sum(30 + more(ours[0], each) for each in theirs)
        assert theirs[0].fitness.wvalues[0] == -sum(30 + more(each, theirs[0]) for each in ours)
        assert run.logbook[-2]["best"] == max(ours, key=lambda each: each.fitness).fitness.values[0]


def test_every_measure_follows_a_minimised_fitness():
    toolbox = skills(creator.Loser, play=lambda first, second: more(second, first))
    run = evolve(toolbox, 20, 30, 1, "run")
    found = run.findings()
    assert (run.champion, found["progress"], found["exploitability"]) == ([9, 9], "improved", 0)
    assert load("run").findings() == found
    standings = evo_blotto.tournament(toolbox, {"strong": [9, 9], "weak": [1, 1]})
    assert standings.payoffs.tolist() == [[0, 16], [-16, 0]]


def test_a_general_sum_game_follows_each_sides_weight():
    def goals(keeper, striker):
        return (20 + more(striker, keeper),) * 2

    run = evolve(skills(creator.Loser, creator.Bits, play=goals), 16, 40, 1)
    assert [champion.strategy for champion in run.champions[-2:]] == [[9, 9], [9, 9]]
    assert [(run.findings(side)["progress"], run.findings(side)["exploitability"]) for side in (0, 1)] == [
        ("improved", 0)
    ] * 2


def wrapped(selection):
    return lambda population, k: selection(population, k)


@pytest.mark.parametrize("wheel", [tools.selRoulette, tools.selStochasticUniversalSampling])
@pytest.mark.parametrize("kind", [creator.Bits, creator.Loser])
def test_a_wheel_works_on_fitness_that_sums_to_0(wheel, kind):
    sign = kind().fitness.weights[0]
    toolbox = bits(kind, 30, select=wheel, play=lambda first, second: sign * more(first, second))
    run = evolve(toolbox, 40, 1, 1, cxpb=0, mutpb=0, elitism=0, **QUICK)
    assert run.logbook[1]["distinct"] > 15
    run = evolve(toolbox, 40, 15, 1, elitism=0, **QUICK)
    assert np.mean(run.population) > 0.75


@pytest.mark.parametrize("roulette", [tools.selRoulette, tools.selStochasticUniversalSampling])
def test_a_wrapped_roulette_runs_as_written_and_its_failure_is_named(roulette):
    with pytest.raises(InputError, match="proportional"):
        evolve(bits(length=30, select=wrapped(roulette)), 40, 5, 1, **QUICK)


@pytest.mark.parametrize("settings", [{}, {"breeding": "generational"}])
def test_a_selection_is_not_known_by_what_it_calls(settings):
    def by_max(population, k):
        return [max(random.sample(population, 3), key=lambda each: each.fitness) for _ in range(k)]

    def by_sel_best(population, k):
        return [tools.selBest(random.sample(population, 3), 1)[0] for _ in range(k)]

    first, second = (evolve(bits(select=each), 30, 10, 1, **QUICK, **settings) for each in (by_max, by_sel_best))
    assert first.logbook == second.logbook


def test_a_given_breeding_wins_over_a_survivor_selection():
    run = evolve(bits(length=200, select=tools.selBest), 40, 1, 1, cxpb=0, mutpb=0, breeding="generational", **QUICK)
    assert run.logbook[-1]["distinct"] == 36


def test_a_survivor_selection_selects_wherever_it_stands():
    for functions in ({"enemy_select": tools.selBest}, {"select": tools.selNSGA2}):
        toolbox = bits(enemy_individual=bits().individual, **functions)
        run = evolve(toolbox, 40, 1, 1, cxpb=0, mutpb=0, **QUICK)
        assert run.logbook[-1]["distinct"] <= 20
    by_hand = bits(length=200, select=lambda population, k: sorted(population, key=lambda each: each.fitness)[-k:])
    with pytest.raises(InputError, match="mu-plus-lambda"):
        evolve(by_hand, 40, 9, 1, **QUICK)


@pytest.mark.parametrize("crossover", [tools.cxOnePoint, tools.cxTwoPoint])
def test_a_crossover_of_numpy_individuals_loses_no_genes(crossover):
    toolbox = bits(creator.Vector, 30, mate=crossover)
    toolbox.register("select", lambda population, k: population[:k])
    settings = {"cxpb": 1, "mutpb": 0, "elitism": 0}
    parents, children = (evolve(toolbox, 20, count, 1, **settings, **QUICK).population for count in (0, 1))
    assert np.array_equal(np.sum(parents, axis=0), np.sum(children, axis=0))
    assert not {tuple(each) for each in children} <= {tuple(each) for each in parents}
    assert {type(child) for child in children} == {creator.Vector}
    with pytest.raises(InputError, match="loses genes"):
        evolve(bits(creator.Vector, mate=lambda first, second: crossover(first, second)), 20, 3, 1, **QUICK)


@pytest.mark.parametrize("dtype", [np.uint8, np.uint64, np.float32])
@pytest.mark.parametrize("kind", [creator.Vector, creator.Bits])
@pytest.mark.slow
def test_a_fast_play_gets_the_genomes_own_type(dtype, kind):
    seen = set()

    @batched
    def at_once(firsts, seconds):
        seen.update([firsts.dtype, seconds.dtype])
        return firsts[:, 0] > seconds[:, 0]

    def itemsize(first, second):
        return first.itemsize, second.itemsize

    def toolbox(play):
        return bits(individual=lambda: kind(np.random.randint(9, size=4).astype(dtype)), play=play)

    evolve(toolbox(at_once), 6, 2, 1, mutpb=0, effort=0)
    assert seen == {np.dtype(dtype)}
    if kind is creator.Vector:
        run = evolve(toolbox(numba.njit(itemsize)), 6, 0, 1, effort=0)
        assert run.champion.fitness.values == (5 * np.dtype(dtype).itemsize,)


def test_nsga3_with_memory_is_repeatable_and_resumes():
    select = tools.selNSGA3WithMemory(tools.uniform_reference_points(2, 5))
    toolbox = bits(creator.CostlyBits, select=select, evaluate=lambda individual: (individual[0] + sum(individual),))
    evolve(toolbox, 12, 8, 1, "whole", **QUICK)
    evolve(toolbox, 12, 3, 1, "parts", **QUICK)
    resume("parts", 8, toolbox=toolbox, report=False)
    assert tables("parts") == tables("whole")


def test_the_trees_of_an_adf_keep_their_own_types():
    main = gp.PrimitiveSetTyped("main", [float], float)
    helper = gp.PrimitiveSetTyped("helper", [int], int)
    for pset, kind in ((main, float), (helper, int)):
        pset.addPrimitive(operator.add, [kind, kind], kind)

    def individual():
        return creator.Bits(gp.PrimitiveTree(gp.genFull(pset, 1, 2)) for pset in (main, helper))

    toolbox = plain(individual=individual, mutate=lambda each: (each,), play=lambda first, second: 0)
    for each in evolve(toolbox, 4, 1, 1, **QUICK).population:
        assert [{node.ret for node in tree} for tree in each] == [{float}, {int}]


class Gene:
    def __init__(self, value):
        self.value = value


def grow(genes, key):
    genes[key] = genes[key] + random.random()


#: By name: how to make a genome, to mutate it, and to score it.
ODD_GENOMES = {
    "matrices": (
        lambda: creator.Bits([np.random.rand(2, 3), np.random.rand(3)]),
        lambda each: grow(each, 0),
        lambda each: each[0].sum(),
    ),
    "named matrices": (
        lambda: creator.Mapping(w=np.random.rand(2, 2)),
        lambda each: grow(each, "w"),
        lambda each: each["w"].sum(),
    ),
    "objects": (
        lambda: creator.Bits([Gene(random.random())]),
        lambda each: grow(vars(each[0]), "value"),
        lambda each: each[0].value,
    ),
    "counter": (lambda: creator.Tally("aab"), lambda each: each.update("a"), lambda each: each["a"] + each["z"]),
    "defaultdict": (
        lambda: creator.Bits([defaultdict(lambda: 1.0)]),
        lambda each: grow(each[0], random.randrange(9)),
        lambda each: sum(each[0].values()),
    ),
    "free terminals": (
        lambda: creator.Program.from_string("add(ARG0, 2)", PSET),
        lambda each: each.__setitem__(slice(0, len(each)), creator.Program.from_string(f"add({each}, 0.5)", PSET)),
        value_of,
    ),
}


@pytest.mark.parametrize("name", ODD_GENOMES)
def test_an_odd_genome_evolves_and_resumes(name):
    individual, change, quality = ODD_GENOMES[name]

    def mutate(each):
        change(each)
        return (each,)

    toolbox = plain(individual=individual, mutate=mutate, play=lambda first, second: quality(first) - quality(second))
    toolbox.pset = PSET
    run = evolve(toolbox, 8, 6, 1, "whole", mutpb=1, **QUICK)
    assert quality(run.champion) > quality(run.champions[0].strategy)
    evolve(toolbox, 8, 2, 1, "parts", mutpb=1, **QUICK)
    resume("parts", 6, toolbox=toolbox, report=False)
    assert tables("parts") == tables("whole")


def test_play_may_use_a_compiled_tree():
    target = gp.compile("add(ARG0, ARG0)", PSET)
    toolbox = trees()
    toolbox.register("play", lambda a, b: abs(value_of(b) - target(1.0)) - abs(value_of(a) - target(1.0)))
    assert value_of(evolve(toolbox, 20, 10, 1, **QUICK).champion) == pytest.approx(2, abs=0.1)


def has_few_ones(individual):
    return sum(individual) <= 8


@batched
def within_the_limit(population):
    for each in population:
        if has_few_ones(each):
            each.fitness.values = (sum(each),)
        else:
            each.fitness.constraint_violation = [True]


def test_penalties_and_constraints_hold():
    penalised = bits(creator.CostlyBits, evaluate=lambda individual: (0,))
    penalised.decorate("evaluate", tools.DeltaPenalty(has_few_ones, (-1000, 1000)))
    in_play = bits()
    in_play.decorate("play", tools.DeltaPenalty(has_few_ones, -100))
    for toolbox in (penalised, in_play, bits(creator.Bounded, evaluate=within_the_limit)):
        assert sum(evolve(toolbox, 20, 20, 1, **QUICK).champion) == 8


def test_a_tournament_by_dominance_and_crowding():
    toolbox = bits(creator.CostlyBits, select=tools.selTournamentDCD, evaluate=lambda individual: (individual[0],))
    assert evolve(toolbox, 22, 25, 1, **QUICK).champion[1:] == [1] * 11


def test_the_old_evaluate_of_a_match_is_named():
    for extra in ({}, {"enemy_individual": bits().individual}):
        with pytest.raises(InputError, match="remove evaluate"):
            evolve(bits(evaluate=lambda first, second: (more(first, second),), **extra), 6, 1, 1)


def test_true_and_false_are_1_and_0():
    for play in (lambda a, b: (sum(a) > sum(b), sum(a) < sum(b)), lambda a, b: sum(a) > sum(b)):
        assert sum(evolve(bits(play=play), 20, 25, 1, **QUICK).champion) == 12


def nearer(first, second):
    return float(np.sum((np.asarray(second) - 3) ** 2) - np.sum((np.asarray(first) - 3) ** 2))


@pytest.mark.parametrize("kind", [creator.Bits, creator.Vector, creator.Packed])
@pytest.mark.parametrize("algorithm", ["cma-es", "pso", "mirrored-es"])
def test_floats_of_one_length_get_the_algorithms_for_real_genes(algorithm, kind):
    toolbox = plain(individual=reals(kind).individual, play=nearer)
    rate = {"learning_rate": 0.3} if algorithm == "mirrored-es" else {}
    run = evolve(toolbox, 20, 60, 1, algorithm=algorithm, effort=0, measure_every=60, **rate)
    assert (type(run.champion), list(run.champion)) == (kind, pytest.approx([3] * 4, abs=0.3))
    assert run.logbook[0]["diversity"] > run.logbook[-1]["diversity"] > 0


def test_whole_genes_are_refused_by_cma_es():
    with pytest.raises(InputError, match="real genes"):
        evolve(bits(), 6, 1, algorithm="cma-es")


def with_a_strategy():
    strategy = cma.Strategy([0.0] * 4, 1.0, lambda_=12)
    toolbox = base.Toolbox()
    toolbox.register("generate", strategy.generate, creator.Bits)
    toolbox.register("update", strategy.update)
    toolbox.register("play", nearer)
    return toolbox, strategy


def test_generate_and_update_breed_and_go_on():
    toolbox, strategy = with_a_strategy()
    run = evolve(toolbox, generations=40, seed=1, out="whole", report=False)
    assert strategy.centroid == pytest.approx([3] * 4, abs=0.05)
    assert (strategy.update_count, run.findings()["progress"]) == (40, "improved")
    evolve(with_a_strategy()[0], generations=15, seed=1, out="parts", report=False)
    resume("parts", 40, toolbox=with_a_strategy()[0], report=False)
    assert tables("parts") == tables("whole")
    with pytest.raises(InputError, match="earlier run"):
        resume("parts", 50, toolbox=toolbox)


def test_breed_and_record_see_the_users_own_individuals():
    def breed(population):
        best = tools.selBest(population, 1)[0]
        return [best, *(toolbox.mutate(toolbox.clone(best))[0] for _ in population[1:])]

    def record(population):
        worst = min(population, key=sum)
        return {"kind": type(worst).__name__, "fewest": sum(worst)}, Champion(0, 0, worst)

    toolbox = bits(breed=breed, record=record)
    run = evolve(toolbox, 10, 30, 1, "run", **QUICK)
    assert max(map(sum, run.population)) == 12
    assert (load("run").logbook[-1]["kind"], run.logbook[-1]["fewest"]) == ("Bits", sum(run.champion))


def test_a_built_in_selection_is_a_setting():
    toolbox = bits()
    with pytest.raises(InputError, match="has a select"):
        evolve(toolbox, 6, 1, selection="rank")
    toolbox.unregister("select")
    run = evolve(toolbox, 20, 1, 1, selection="truncation", truncation=0.1, cxpb=0, mutpb=0, **QUICK)
    assert run.logbook[-1]["distinct"] <= 3


@pytest.mark.parametrize("kind", [creator.Bits, creator.Loser])
def test_evaluate_is_enough_without_play(kind):
    toolbox = bits(kind, evaluate=lambda individual: (sum(individual),))
    toolbox.unregister("play")
    run = evolve(toolbox, 20, 30, 1, "run")
    assert run.champion.fitness.values == (12 if kind is creator.Bits else 0,) == (load("run").logbook[-1]["best"],)
    assert (run.findings()["progress"], run.findings()["exploitability"]) == ("unclear", None)
    assert Path("run/report.html").exists()
    with pytest.raises(InputError, match="budget"):
        evolve(toolbox, 20, budget=100)
