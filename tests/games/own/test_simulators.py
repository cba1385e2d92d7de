"""Games that are slow, flaky or beyond the seed, and what their measures may cost."""

import multiprocessing
import os
import random
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import psutil
import pytest
from deap import creator
from plain_games import bits, more, reals

import evo_blotto
from evo_blotto import InputError, batched, evolve, load, resume, tournament
from evo_blotto.core import progress, simulator
from evo_blotto.experiment import PROGRESS, RESULT, experiment
from evo_blotto.games import blotto, own
from evo_blotto.report.run.page import report_blocks

outside = random.SystemRandom()
QUICK = {"measure_budget": 0, "report": False}


class Counted:
    """It plays by a rule, and keeps each match's players."""

    def __init__(self, rule=more):
        self.rule = rule
        self.calls = []

    def __call__(self, *players):
        self.calls.append(tuple(map(tuple, players)))
        return self.rule(*players)


def noisy(first, second):
    return more(first, second) + outside.gauss(0, 1)


GAMES = {
    "zero-sum": (more, {}),
    "luck": (lambda first, second: more(first, second) + random.gauss(0, 2), {"luck": 2}),
    "general-sum": (lambda first, second: (sum(first) - sum(second) / 2, sum(second) - sum(first) / 2), {}),
    "three": (lambda *all: [sum(each) * random.random() for each in all], {"players": 3}),
    "team": (lambda *all: sum(map(sum, all)) + random.random(), {"cooperative": True}),
    "mixture": (lambda first, second: np.sin(np.dot(first, second[1:] + second[:1])), {"algorithm": "nash-memory"}),
    "general-sum mixture": (
        lambda first, second: (np.sin(np.dot(first, second[1:] + second[:1])), np.cos(sum(first) * sum(second))),
        {"algorithm": "nash-memory"},
    ),
    "league": (more, {"algorithm": "league"}),
    "sampled": (more, {"evaluation": "sampled", "sample": 2}),
}


@pytest.mark.parametrize("game", GAMES)
@pytest.mark.parametrize(("size", "generations"), [(4, 1), (8, 8), (14, 12)])
@pytest.mark.parametrize("share", [None, 0, 0.1, 1])
def test_all_calls_beside_evolutions_stay_within_the_budget(game, size, generations, share):
    rule, settings = GAMES[game]
    play = Counted(rule)
    run = evolve(bits(play=play), size, generations, 1, measure_budget=share, **settings)
    assert run.verdict()
    assert run.audits
    played = run.logbook[-1]["played"]
    assert played <= len(play.calls) <= (max(3 * played, 1000) if share is None else (1 + share) * played)
    if share is None:
        assert not {"progress", "team"} & set(run.findings()["left_out"])
    if share == 0:
        assert run.findings()["left_out"]
        assert (run.findings()["progress"], run.findings()["exploitability"]) == ("unclear", None)


@pytest.mark.parametrize("game", GAMES)
def test_a_budget_leaves_evolution_as_it_is(game):
    rule, settings = GAMES[game]
    runs = [evolve(bits(play=rule), 20, 3, 1, measure_budget=share, **settings) for share in (None, 0, 3)]
    assert runs[0].champions == runs[1].champions == runs[2].champions


def test_a_run_without_measures_has_its_report_and_opens_without_the_script():
    run = evolve(bits(), 6, 3, 1, "run", measure_budget=0)
    assert load("run").findings() == run.findings()
    assert load("run").verdict() == run.verdict()


@pytest.mark.parametrize("keywords", [{}, {"measure_budget": 2}, {"retries": 1}])
def test_luck_beyond_the_seed_is_refused_with_the_keyword(keywords):
    with pytest.raises(InputError, match="repeatable=False"):
        evolve(bits(play=noisy), 8, 2, 1, luck=1, **keywords)


@pytest.mark.parametrize("game", ["zero-sum", "general-sum", "three", "team"])
def test_an_unrepeatable_run_plays_only_its_own_matches_and_goes_on(game):
    rule, settings = GAMES[game]
    play = Counted(lambda *players: np.add(rule(*players), outside.random()))
    toolbox = bits(play=play, individual=lambda: creator.Bits(outside.choices([0, 1], k=12)))
    first = evolve(toolbox, 6, 3, 1, "run", repeatable=False, **settings, **QUICK).logbook
    assert len(play.calls) == first[-1]["played"]
    assert evolve(toolbox, 6, 3, 1, "run", repeatable=False, **settings, **QUICK).logbook == first
    assert load("run", toolbox).logbook == first
    longer = resume("run", 5, toolbox=toolbox, report=False).logbook
    assert longer[:4] == first
    assert len(play.calls) == longer[-1]["played"]
    with pytest.raises(InputError, match="repeatable=False"):
        evolve(toolbox, 6, 6, 1, "run", **settings)
    with pytest.raises(InputError, match="another run"):
        evolve(bits(play=lambda *players: 0), 6, 6, 1, "run", repeatable=False, **settings)


@pytest.mark.parametrize("cache", [False, True])
def test_no_figure_of_an_unrepeatable_run_is_exact(cache):
    toolbox = own.toolbox(own.Rules([(0, 4)], stakes=4), more)
    run = evolve(toolbox, 10, 10, 1, repeatable=False, cache=cache)
    assert not run.findings()["exact"]
    assert not any(run.logbook.select("exact"))
    assert evolve(toolbox, 10, 10, 1).findings()["exact"]


def test_the_scale_of_an_unrepeatable_game_comes_from_its_own_matches():
    run = evolve(bits(play=lambda *_: outside.gauss(0, 2000)), 10, 10, 1, repeatable=False)
    assert run.setup["rules"]["scale"] >= 1000
    assert run.findings()["exploitability"] == 0


def fails_once():
    seen = set()

    def rule(first, second):
        match = tuple(first), tuple(second)
        if match not in seen:
            seen.add(match)
            raise OSError("the engine is gone")
        return more(first, second)

    return rule


def test_retries_give_the_run_that_no_failure_would():
    assert evolve(bits(play=fails_once()), 8, 5, 1, retries=1).champions == evolve(bits(), 8, 5, 1).champions


def test_a_match_is_tried_as_often_as_asked():
    play = Counted(lambda first, second: 1 / 0)
    with pytest.raises(InputError, match="ZeroDivisionError"):
        evolve(bits(play=play), 8, 5, 1, retries=3)
    assert len(play.calls) == 4


def test_retries_of_the_measures_count_toward_their_budget():
    play = Counted(lambda first, second: more(first, second) if outside.random() < 0.7 else None)
    run = evolve(bits(play=play), 12, 12, 1, retries=40, measure_budget=1, repeatable=False, effort=0)
    before = len(play.calls)
    assert run.findings()["progress"] != "worse"
    assert len(play.calls) - before + run.last.memory["measured"] <= run.logbook[-1]["played"]


@pytest.mark.parametrize("payoff", [-5, 5])
@pytest.mark.parametrize("settings", [{}, {"evaluation": "sampled"}, {"aggregate": "worst"}, {"players": 3}])
def test_a_skipped_match_counts_for_nobody(payoff, settings):
    def rule(*players):
        return [payoff] * len(players) if random.random() < 0.75 else None

    play = Counted(rule)
    run = evolve(bits(play=play), 12, 3, 1, on_failure="skip", **settings, **QUICK)
    whole = evolve(bits(play=lambda *players: [payoff] * len(players)), 12, 0, 1, **settings, **QUICK)
    assert {each.fitness.values for each in run.population} == {whole.population[0].fitness.values}
    assert run.logbook[-1]["failed"] == pytest.approx(len(play.calls) / 4, rel=0.3)
    assert f"{run.failed} of" in run.verdict()


def test_a_player_whose_matches_all_fail_is_never_the_champion():
    failures = []

    def rule(first, second):
        if max(first[0], second[0]) > 0.85:
            failures.append(1)
            raise ValueError
        return first[0] - second[0]

    run = evolve(own.toolbox(own.Rules([(0.0, 1.0)]), rule), 30, 3, 1, on_failure="skip", **QUICK)
    assert all(0.6 < champion.strategy[0] <= 0.85 for champion in run.champions)
    assert run.logbook[-1]["failed"] == len(failures) > 0


@pytest.mark.parametrize(("healthy", "failing"), [(0, 1), (0, 0.6), (500, 1)])
def test_a_run_in_which_most_matches_fail_stops_with_the_first_error(healthy, failing):
    failures = []

    def rule(first, second):
        if len(play.calls) > healthy and random.random() < failing:
            failures.append(1)
            raise OSError(f"crash {len(failures)}.")
        return more(first, second)

    play = Counted(rule)
    with pytest.raises(InputError, match=r"crash 1\."):
        evolve(bits(play=play), 8, 15, 1, on_failure="skip", **QUICK)
    assert failing < 1 or len(failures) < 100


def test_a_stopped_run_goes_on_under_skip_with_a_column_for_it():
    play = Counted(lambda first, second: None if len(play.calls) % 100 == 0 else more(first, second))
    with pytest.raises(InputError, match="None"):
        evolve(bits(play=play), 6, 9, 1, "run", repeatable=False, **QUICK)
    assert load("run").last.number == 2
    run = evolve(bits(play=play), 6, 9, 1, "run", repeatable=False, on_failure="skip", **QUICK)
    assert load("run").logbook == run.logbook
    assert run.logbook[-1]["failed"] == 2


def test_an_operators_exception_in_a_measure_loses_no_generation():
    def mutate(genes):
        if sys._getframe(2).f_code.co_name == "mutated" and seen:  # The search for a reply calls it.
            raise TimeoutError
        return (genes,)

    seen = []
    with pytest.raises(InputError, match="TimeoutError"):
        evolve(bits(mutate=mutate), 40, 5, 1, "run", effort=2, watch=seen.append)
    assert load("run").last.number == 1


@pytest.mark.parametrize("game", ["zero-sum", "general-sum", "mixture"])
def test_with_a_cache_no_match_is_played_twice_and_the_run_is_the_same(game):
    rule, settings = GAMES[game]
    play = Counted(rule)
    cached = evolve(bits(play=play), 12, 10, 1, cache=True, **settings)
    assert cached.findings()["progress"]
    assert max(Counter(play.calls).values()) == 1
    assert cached.champions == evolve(bits(play=rule), 12, 10, 1, **settings).champions


def test_the_cache_is_bounded_and_refuses_luck(monkeypatch):
    monkeypatch.setattr(simulator, "MOST_CACHED", 50)
    run = evolve(bits(), 12, 5, 1, cache=True)
    assert len(run.simulator.cache) == 50
    assert run.champions == evolve(bits(), 12, 5, 1).champions
    with pytest.raises(InputError, match="cache"):
        evolve(bits(play=GAMES["luck"][0]), 12, 5, 1, cache=True)


def hangs_or_crashes(first, second):
    if first[0] == 9:
        child = subprocess.Popen(["sleep", "600"], start_new_session=second[0] == 0)
        with open("children", "a") as file:
            print(child.pid, file=file)
        if second[0] == 1:
            os._exit(3)
        time.sleep(600)
    return np.sign(first[0] - second[0])


def are_ended(processes):
    time.sleep(0.2)  # A kill takes a moment.
    alive = [psutil.Process(each) for each in processes if psutil.pid_exists(each)]
    return all(each.status() == psutil.STATUS_ZOMBIE for each in alive)


@pytest.mark.slow
@pytest.mark.parametrize("workers", [None, 2])
def test_a_match_that_hangs_or_crashes_fails_and_leaves_no_process(workers):
    toolbox = own.toolbox(own.Rules([(0, 9)]), hangs_or_crashes)
    start = [[9], [0], [1], [2], [3]]
    run = evolve(toolbox, 5, 0, 1, start_from=start, timeout=1, on_failure="skip", workers=workers, **QUICK)
    children = list(map(int, Path("children").read_text().split()))
    assert run.failed == len(children) == 4
    assert are_ended(children)


def test_play_and_tournament_take_the_keywords():
    toolbox = own.toolbox(own.Rules([(0, 9)]), hangs_or_crashes)
    with pytest.raises(InputError, match="timeout"):
        evo_blotto.play(toolbox, [9], [2], timeout=0.3)
    assert are_ended(map(int, Path("children").read_text().split()))

    play = Counted(lambda first, second: noisy(first, second) / 100 + 3 if outside.random() < 0.8 else None)
    flaky = {"repeatable": False, "on_failure": "skip"}
    assert evo_blotto.play(bits(play=play), [1], [1], matches=200, **flaky) == pytest.approx(3, abs=0.01)
    assert len(play.calls) == 200
    play.rule = lambda first, second: noisy(first, second) if outside.random() < 0.8 else None
    result = tournament(bits(play=play), {"few": [0, 0], "many": [1, 1]}, matches=200, **flaky)
    assert result.ratings.payoffs[1, 0] == pytest.approx(2, abs=0.4)
    assert result.matches == 200


@pytest.mark.slow
def test_workers_and_a_timeout_leave_a_run_with_luck_as_it_is():
    toolbox = bits(play=GAMES["luck"][0])
    runs = [evolve(toolbox, 6, 2, 1, retries=1, **each) for each in ({}, {"timeout": 60, "workers": 2})]
    assert runs[0].logbook == runs[1].logbook


def test_variation_runs_on_that_many_threads():
    inside, most = [], []

    def mutate(genes):
        inside.append(threading.get_ident())
        most.append(len(inside))
        time.sleep(0.02)
        inside.pop()
        return (genes,)

    evolve(bits(mutate=mutate), 20, 2, 1, mutpb=1, repeatable=False, variation_threads=4).verdict()
    assert (max(most), len(most)) == (4, 2 * 18)
    with pytest.raises(InputError, match="repeatable=False"):
        evolve(bits(), 20, 2, 1, variation_threads=4)


def test_a_built_in_game_takes_unrepeatable_operators_and_no_timeout():
    toolbox = blotto.toolbox()
    toolbox.register("mutate", lambda genes: (outside.sample(genes, len(genes)),))
    for generations in (5, 10):
        run = evolve(toolbox, 12, generations, 1, "run", report=False, repeatable=False, variation_threads=2)
    assert run.last.number == 10
    with pytest.raises(InputError, match="timeout"):
        evolve(toolbox, timeout=1)


@pytest.mark.parametrize("size", [2, 64])
@pytest.mark.parametrize("keywords", [{}, {"cache": True}, {"repeatable": False}])
@pytest.mark.parametrize("is_zero_sum", [True, False])
def test_a_batched_play_always_gets_its_size(size, keywords, is_zero_sum):
    def rule(first, second):
        lead = first.sum(axis=-1) - second.sum(axis=-1)
        return lead if is_zero_sum else np.array([lead, second.sum(axis=-1)])

    shapes = set()
    toolbox = reals(creator.Vector)
    toolbox.register("play", batched(size=size)(lambda first, second: shapes.add(first.shape) or rule(first, second)))
    run = evolve(toolbox, 9, 4, 1, **keywords)
    assert run.verdict()
    assert shapes == {(size, 4)}
    toolbox.register("play", rule)
    assert run.logbook.select("best") == pytest.approx(evolve(toolbox, 9, 4, 1).logbook.select("best"))


def test_a_slow_generation_shows_how_far_it_is(monkeypatch, capsys):
    monkeypatch.setattr(progress, "QUIET", 0.1)
    evolve(bits(play=lambda *_: time.sleep(0.02) or 0), 5, 0, 1, repeatable=False, **QUICK)
    assert " of 20 matches" in capsys.readouterr().err


@pytest.mark.slow
@pytest.mark.parametrize("workers", [None, 2])
def test_an_experiment_takes_the_keywords(workers):
    def flaky(first, second):
        return noisy(first, second) if random.SystemRandom().random() < 0.9 else None

    def noisy(first, second):
        return sum(first) - sum(second) + random.SystemRandom().random()

    runs = []

    @experiment()
    def main(lab):
        """A flaky game"""
        keywords = {"repeatable": False, "timeout": 30, "on_failure": "skip", "report": False}
        results = lab.run({"ga": lambda: bits(play=flaky)}, size=6, generations=4, **keywords)
        lab.compare(results, [PROGRESS, RESULT], "method")
        runs.append([(run.logbook, run.verdict()) for run in results["ga"]])

    for _ in range(2):
        main(seeds=2, workers=workers)
    assert runs[0] == runs[1]
    assert all(logbook[-1]["failed"] for logbook, _ in runs[0])


def test_leaving_python_is_a_failure():
    with pytest.raises(InputError, match="SystemExit"):
        evolve(bits(play=lambda *_: sys.exit(0)), 4, 1, 1)


@pytest.mark.slow
def test_workers_draw_their_own_luck_from_a_scripts_generator():
    generator = np.random.default_rng()

    def play(first, second):
        with open("draws", "a") as file:
            print(generator.random(), file=file)
        return 0

    evolve(bits(play=play), 6, 2, 1, repeatable=False, workers=2, **QUICK)
    assert len(set(Path("draws").read_text().split())) == 90


@pytest.mark.slow
@pytest.mark.parametrize("pool", [ProcessPoolExecutor, multiprocessing.Pool])
def test_a_timeout_works_on_a_users_pool(pool):
    toolbox = bits()
    with pool(2) as opened:
        toolbox.register("map", opened.map)
        run = evolve(toolbox, 6, 1, 1, timeout=60, **QUICK)
    assert run.champions == evolve(bits(), 6, 1, 1).champions


def test_failing_in_the_worse_seat_gains_nothing():
    def rule(first, second):
        return None if second[0] > 0.8 else 0.5

    run = evolve(own.toolbox(own.Rules([(0.0, 1.0)]), rule), 20, 0, 1, on_failure="skip", **QUICK)
    assert run.failed
    assert [each.fitness.values[0] for each in run.population] == pytest.approx([19] * 20)


def test_a_batch_that_fails_whole_gets_the_lowest_result():
    play = Counted(lambda *_: None if 12 < len(play.calls) <= 18 else (-5, -5))
    assert set(evolve(bits(play=play), 3, 5, 1, on_failure="skip", **QUICK).logbook.select("best")) == {-10}


def test_the_cache_hides_no_failure():
    toolbox = bits(length=3, play=lambda first, second: None if first == second else more(first, second))
    with pytest.raises(InputError, match="too many"):
        evolve(toolbox, 12, 20, 1, on_failure="skip", cache=True, **QUICK)


def test_a_measure_whose_matches_mostly_fail_is_left_out():
    play = Counted()
    run = evolve(bits(play=play), 12, 12, 1, on_failure="skip", repeatable=False)
    play.rule = lambda first, second: more(first, second) if outside.random() < 0.03 else None
    assert {"progress", "opponents"} <= set(run.findings()["left_out"])
    assert "failed" in run.verdict()


def test_a_finished_run_is_measured_under_a_larger_budget_and_knows_its_game():
    found = []
    for share in (0, 3):
        found.append(evolve(bits(), 12, 12, 1, "run", report=False, measure_budget=share).findings())
    assert ["progress" in each["left_out"] for each in found] == [True, False]
    assert load("run").findings() == found[1]
    with pytest.raises(InputError, match="another game"):
        load("run", bits(play=noisy))


def test_an_own_evaluation_refuses_what_cannot_reach_it():
    with pytest.raises(InputError, match="timeout"):
        evolve(bits(evaluate=batched(lambda population: None)), 4, 1, 1, timeout=1)


@pytest.mark.parametrize(("repeatable", "shown"), [(True, "0"), (False, None)])
def test_the_report_gives_no_luck_only_where_there_is_none(repeatable, shown):
    run = evolve(own.toolbox(own.Rules([(0, 9)], stakes=9), more), 6, 2, 1, repeatable=repeatable)
    settings = dict(report_blocks(run)[-1].rows)
    assert settings.get("luck") == shown and "" not in settings.values()
