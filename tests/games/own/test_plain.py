"""A plain DEAP toolbox with a `play`, and the habits that DEAP's users bring."""

import random
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from deap import algorithms, creator, tools
from plain_games import GENOMES, bits, more, plain, reals, tables, trees, variable_lengths

import evo_blotto
from evo_blotto import InputError, batched, evolve, load, resume
from evo_blotto.games import blotto

QUICK = {"effort": 0, "report": False}


@pytest.mark.parametrize("name", GENOMES)
@pytest.mark.slow
def test_any_genome_improves_and_resumes_to_the_same_bytes(name):
    make, kind, quality = GENOMES[name]
    run = evolve(make(), 16, 12, 1, "whole", mutpb=0.5)
    assert type(run.champion) is kind
    assert quality(run.champion) > quality(run.champions[0].strategy)
    assert b"<img" in Path("whole/report.html").read_bytes()

    evolve(make(), 16, 5, 1, "parts", mutpb=0.5, report=False)
    resume("parts", 12, toolbox=make(), report=False)
    assert tables("parts") == tables("whole") != {}
    assert quality(load("parts", make()).champion) == quality(run.champion)
    assert load("parts").logbook.select("best") == run.logbook.select("best")


@pytest.mark.parametrize("algorithm", ["hall-of-fame", "fitness-sharing", "nash-memory"])
@pytest.mark.slow
def test_trees_get_every_algorithm_and_keep_their_limit(algorithm):
    run = evolve(trees(), 12, 10, 1, "run", algorithm=algorithm)
    assert max(tree.height for tree in run.populations[0]) == 3
    assert str(run.champion) in Path("run/champions.csv").read_text()


def test_an_individuals_own_attributes_evolve_and_are_stored():
    make = GENOMES["strategy"][0]
    run = evolve(make(), 16, 12, 1, "run", **QUICK)
    assert run.champion.strategy != run.champions[0].strategy.strategy
    assert load("run", make()).champion.strategy == run.champion.strategy


def test_a_genome_that_cant_be_stored_is_refused_before_the_run():
    toolbox = bits(individual=lambda: creator.Bits([lambda: 1]), play=lambda first, second: 0)
    with pytest.raises(InputError, match="can't be stored"):
        evolve(toolbox, 6, 2, 1, "run")
    assert not Path("run").exists()


def test_the_second_population_has_its_own_operators():
    def lower(enemy):
        enemy[0] -= 1
        return (enemy,)

    toolbox = bits(
        enemy_individual=lambda: creator.Packed([0.5]),
        enemy_mate=lambda first, second: (first, second),
        enemy_mutate=lower,
        enemy_select=tools.selWorst,
    )
    ours, theirs = evolve(toolbox, 8, 5, 1, mutpb=1, **QUICK).populations
    assert {type(each) for each in ours} == {creator.Bits}
    assert {type(each) for each in theirs} == {creator.Packed}
    assert min(enemy[0] for enemy in theirs) == -4.5


def test_fitness_keeps_the_scale_of_play():
    run = evolve(bits(play=lambda first, second: 1000 * more(first, second)), 8, 0, 1, **QUICK)
    (population,) = run.populations
    for each in population:
        assert each.fitness.values == (sum(1000 * more(each, other) for other in population),)


def dilemma(first, second):
    """Giving costs 1 and brings the other 3."""
    return 3 * sum(second) - sum(first), 3 * sum(first) - sum(second)


def test_a_general_sum_game_is_measured_by_earnings_and_deviation():
    run = evolve(bits(length=4, play=dilemma), 20, 20, 1, "run")
    assert run.champion == [0, 0, 0, 0]
    assert (run.logbook[-1]["earns"], run.logbook[-1]["deviation_gain"]) == (0, 0)
    assert "exploitab" not in Path("run/report.html").read_text("utf-8").lower()

    generous = bits(individual=lambda: creator.Bits([1, 1]), play=dilemma)
    first = evolve(generous, 40, 0, 1, effort=4).logbook[0]
    assert (first["earns"], first["deviation_gain"]) == (4, 2)


def test_fictitious_play_refuses_a_general_sum_game():
    with pytest.raises(InputError, match="zero-sum"):
        evolve(bits(play=dilemma), 6, 2, algorithm="fictitious-play")


def with_cost(first, second):
    return (more(first, second), sum(first)), (more(second, first), sum(second))


@batched
def score_all(population):
    for each in population:
        each.fitness.values = (sum(more(each, other) for other in population), sum(each))


@pytest.mark.parametrize(
    "objectives", [{"play": with_cost}, {"evaluate": lambda each: (sum(each),)}, {"evaluate": score_all}]
)
@pytest.mark.slow
def test_nsga2_spreads_over_the_front(objectives):
    front = tools.ParetoFront()
    toolbox = bits(creator.CostlyBits, 6, select=tools.selNSGA2, **objectives)
    run = evolve(toolbox, 28, 40, 1, "run", halloffame=front)
    # Each further bit wins more and costs more, so every count of bits is on the front.
    assert {sum(each) for each in run.populations[0]} == set(range(7))
    assert len(front[0].fitness.values) == 2
    assert load("run").logbook[-1]["best_2"] == 0


def test_statistics_reach_the_logbook_the_folder_and_the_page():
    ones = tools.Statistics(sum)
    fitness = tools.Statistics(lambda each: each.fitness.values)
    stats = tools.MultiStatistics(ones=ones, fitness=fitness)
    stats.register("top", np.max)
    hall = tools.HallOfFame(3)
    run = evolve(bits(), 10, 6, 1, "run", stats=stats, halloffame=hall)
    saved = load("run").logbook
    assert saved[-1]["ones_top"] == max(map(sum, run.populations[0]))
    assert saved.select("fitness_top") == saved.select("best")
    assert "ones_top" in Path("run/report.html").read_text("utf-8")
    assert type(hall[0]) is creator.Bits
    assert hall[0].fitness.values == (max(saved.select("best")),)

    again = tools.HallOfFame(3)
    evolve(bits(), 10, 6, 1, "run", stats=stats, halloffame=again)
    assert list(again) == list(hall)


def test_a_statistic_never_replaces_one_of_our_columns():
    stats = tools.Statistics(sum)
    stats.register("mean", np.mean)
    row = evolve(blotto.toolbox(), 6, 1, 1, stats=stats, **QUICK).logbook[-1]
    assert row["stats_mean"] == blotto.Rules().soldiers != row["mean"]


def test_history_traces_the_champion_back():
    history = tools.History()
    toolbox = bits()
    for alias in ("mate", "mutate"):
        toolbox.decorate(alias, history.decorator)
    run = evolve(toolbox, 10, 8, 1, cxpb=1, mutpb=1, **QUICK)
    assert history.genealogy_history[run.champion.history_index] == run.champion
    assert len(history.getGenealogy(run.champion)) > 8


def test_deaps_own_loops_on_our_toolbox():
    toolbox = blotto.toolbox()
    toolbox.register("mate", tools.cxTwoPoint)
    population = toolbox.population(n=30)
    children = algorithms.varAnd(population, toolbox, 1, 1)
    assert {sum(child) for child in children} == {blotto.Rules().soldiers}
    with pytest.raises(InputError, match="eaSimple"):
        algorithms.eaSimple(population, toolbox, 0.5, 0.5, 1)


def guess(first, second):
    """The first wins by being near the second. A function is asked for its number."""
    ours, theirs = (each() if callable(each) else each[0] for each in (first, second))
    return abs(theirs - 3) - abs(ours - 3)


def test_a_population_is_bred_against_a_function():
    toolbox = reals(creator.Bits)
    toolbox.register("play", guess)
    run = evolve(toolbox, 30, 40, 1, "run", evaluation="fixed", opponents={"five": lambda: 5}, mutpb=1)
    assert run.champion[0] == pytest.approx(3, abs=0.05)
    assert run.logbook[-1]["vs_five"] == pytest.approx(2, abs=0.05)
    assert run.trained_on == "five"


def test_folders_are_compared_without_rules_and_played_from_python(cli):
    runs = [evolve(variable_lengths(), 8, 4, seed, f"run{seed}", report=False) for seed in (1, 2)]
    cli("compare run1 run2 --out both.html")
    assert "exploitability of champion" in Path("both.html").read_text("utf-8")
    assert "toolbox" in cli("resume run1 --generations 9", code=2)
    assert evo_blotto.play(variable_lengths(), "run1", runs[1]) == more(runs[0].champion, runs[1].champion)
    assert evo_blotto.play(variable_lengths(), "run1@0", [1]) == sum(runs[0].champions[0].strategy) - 1
    with pytest.raises(InputError, match="another game"):
        load("run1", bits(play=dilemma))


def test_sampled_opponents_cost_in_proportion_to_the_size():
    played = [evolve(bits(), size, 0, 1, evaluation="sampled", **QUICK).logbook[0]["played"] for size in (50, 100)]
    assert played == [500, 1000]


@pytest.mark.parametrize("luck", [0, 0.1])
def test_measures_and_report_add_at_most_twice_evolutions_matches(luck):
    calls = []

    def play(first, second):
        calls.append(None)
        return more(first, second) + (luck and random.gauss(0, luck))

    run = evolve(bits(length=13, play=play), 24, 30, 1, "run")
    assert run.logbook[-1]["played"] < len(calls) <= 3 * run.logbook[-1]["played"]


def spoil(first, second):
    first[0] = 7
    return 0


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        (lambda first, second: float("nan"), "gave nan"),
        (lambda first, second: None, "gave None"),
        (lambda first, second: (1, 2), r"gave \(1, 2\)"),
        (lambda first, second: 1 / 0, "ZeroDivisionError"),
        (spoil, "changed one"),
    ],
)
def test_a_fault_in_play_names_both_genomes_and_the_run_is_saved(fault, words):
    def duel(first, second):
        return fault(first, second) if len(first) == 15 else more(first, second)

    toolbox = variable_lengths()
    toolbox.unregister("mate")
    toolbox.register("play", duel)
    with pytest.raises(InputError, match=rf"duel .*{words}.* for \[.*\] against \[.*\]"):
        evolve(toolbox, 6, 10, 1, "run", mutpb=1, **QUICK)
    assert load("run").last.number == 2


@pytest.mark.parametrize(
    ("functions", "words"),
    [
        ({"mutate": lambda each: each}, "mutate.*tuple"),
        ({"mate": lambda first, second: 1 / 0}, r"mate.*ZeroDivisionError.*\[.*\] and \["),
        ({"select": lambda population, k: None}, "select.*list"),
        ({"enemy_mutate": tools.mutFlipBit}, "no enemy_individual"),
        ({"individual": lambda: [1, 2]}, "needs a fitness"),
        ({"play": partial(lambda rng, first, second: rng.random(), random.Random(1))}, "generator of your own"),
    ],
)
def test_a_fault_in_an_operator_is_named(functions, words):
    with pytest.raises(InputError, match=words):
        evolve(bits(**functions), 6, 3, 1, cxpb=1, mutpb=1)


def test_a_toolbox_without_variation_is_refused():
    with pytest.raises(InputError, match="nothing would ever change"):
        evolve(plain(individual=lambda: creator.Bits([1])))
