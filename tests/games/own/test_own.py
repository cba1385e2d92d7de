import os
import random
import runpy
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from deap import tools

from evo_blotto import InputError, evolve, load, resume
from evo_blotto.games import own
from places import ROOT
from setups import duel, undercut

NUMBERS = own.Rules([(1, 5)], stakes=9)


def test_kuhn_poker_reaches_kuhns_solution(capsys):
    """Kuhn (1950): the value is -1/18. The second player bluffs a third of jacks, and calls with a third of queens."""
    script = runpy.run_path(str(ROOT / "examples/kuhn_poker.py"), run_name="__main__")
    genomes, probabilities = script["run"].result(1)[1]
    assert probabilities @ genomes == pytest.approx([1 / 3, 0, 1, 0, 1 / 3, 1])
    assert 2 * script["run"].last.memory["value"] == pytest.approx(-1 / 18)
    assert Path("output/runs/kuhn-poker/report.html").read_text("utf-8").count("The mixture is optimal") == 2


def test_undercut_reaches_its_only_equilibrium():
    """Hofstadter's game from Metamagical Themas, which is solved by 10, 26, 13, 16 and 1 in 66."""
    genomes, probabilities = evolve(own.toolbox(NUMBERS, undercut, algorithm="nash-memory"), 10, 20, 1).result()[1]
    assert dict(zip(genomes.flat, 66 * probabilities)) == pytest.approx({1: 10, 2: 26, 3: 13, 4: 16, 5: 1})


def test_the_first_seat_is_no_advantage():
    run = evolve(own.toolbox(NUMBERS, lambda first, second: 9), 20, 0, 1)
    assert {each.fitness.values for each in run.population} == {(19,)}


def test_every_match_played_is_counted():
    calls = []
    toolbox = own.toolbox(own.Rules([(0.0, 1.0)], luck=3), lambda first, second: calls.append(0) or 0)
    toolbox.evaluate(toolbox.population(n=40))
    assert len(calls) == toolbox.memory["played"] == 40 * 39 * 3


def test_play_gets_legal_genomes_of_its_own_whatever_the_operators():
    def play(first, second):
        assert [type(gene) for gene in first] == [int, int, float]
        assert 0 <= first[0] <= first[1] <= 9
        assert -1 <= first[2] <= 1
        score = first[2] - second[2]
        first.clear()
        return score / 2

    rules = own.Rules([(0, 9), range(10), (-1, 1.0)], opponents={"the best": [0, 0, 1]})
    toolbox = own.toolbox(rules, play, lambda genome: [*sorted(genome[:2]), genome[2]])
    toolbox.register("mutate", tools.mutGaussian, mu=0, sigma=5, indpb=0.5)
    run = evolve(toolbox, 10, 10, 1, effort=0, measure_every=10)
    assert (run.champion[2], run.logbook[-1]["vs_the best"]) == (1, 0)


def test_luck_is_the_same_on_a_users_threads_and_is_never_called_exact():
    toolbox = own.toolbox(own.Rules([(0.0, 1.0)], luck=2), duel)
    alone = evolve(toolbox, 40, 2, 1)
    with ThreadPoolExecutor(2) as pool:
        toolbox.register("map", pool.map)
        assert evolve(toolbox, 40, 2, 1).logbook == alone.logbook
    assert not alone.audits[0].of_result.exact


def test_a_coin_flip_is_not_called_exploitable():
    toolbox = own.toolbox(own.Rules([(0, 9)], luck=1), lambda first, second: random.choice((-1, 1)))
    for seed in range(8):
        found = evolve(toolbox, 4, 2, seed).findings()
        assert (found["progress"], found["cycles"], found["exploitability"]) == ("unclear", False, 0)
    run = evolve(toolbox, 4, 0, 1, effort=2)
    assert max(abs(run.logbook[0][column]) for column in ("exploitability", "vs_uniform")) < 0.04


def test_each_side_has_its_own_repair():
    """One hides in one of three places, and loses 1 if the other guesses it."""
    rules, hide = own.Rules([(0, 1)] * 3, [(0, 2)]), lambda places: [int(i == np.argmax(places)) for i in range(3)]
    toolbox = own.toolbox(rules, lambda places, guess: -places[guess[0]], hide)
    assert toolbox.game.measuring.value() == pytest.approx((-1 / 3, -1 / 3))


def test_rules_that_change_out_of_sight_make_another_run(monkeypatch):
    toolbox = own.toolbox(NUMBERS, lambda first, second: undercut(first, second) * int(os.environ["SIGN"]))
    monkeypatch.setenv("SIGN", "1")
    before = evolve(toolbox, 6, 0, 1, "run", report=False).audits[0].scores
    monkeypatch.setenv("SIGN", "0")
    with pytest.raises(InputError, match="test matches"):
        evolve(toolbox, 6, 2, 1, "run")
    assert before != evolve(toolbox, 6, 0, 1).audits[0].scores == {"uniform": 0}


def test_a_folder_opens_without_the_script_and_goes_on_with_it_alone():
    def run(play, generations):
        return evolve(own.toolbox(NUMBERS, play), 6, generations, 1, "run", report=False)

    with pytest.raises(InputError, match="luck"):  # A slip in the script doesn't spoil the folder.
        run(lambda first, second: random.random(), 2)
    assert run(undercut, 2).logbook == load("run").logbook
    with pytest.raises(InputError, match="run its script again"):
        resume("run", 4)
    with pytest.raises(InputError, match="play operator"):
        run(lambda first, second: 0, 4)
    assert run(undercut, 4).last.number == 4


@pytest.mark.parametrize(
    ("rules", "functions", "message"),
    [
        *(({"genome": genome}, [], "genome must be") for genome in ([], [1, 5], [(5, 1)], ["15"], [(0, float("nan"))])),
        ({"genome": None}, [], "rules with a genome"),
        ({"opponents": {"six": [6]}}, [undercut], "six is no legal genome"),
        ({"opponents": {"=sum": [1]}}, [undercut], "opponents must be"),
        ({}, [undercut], "stakes, ±1"),
        *(({}, [lambda a, b, result=result: result], "must return a number") for result in (None, float("nan"))),
        ({}, [lambda a, b: random.random()], "luck"),
        ({}, [lambda a, b: np.random.default_rng().random()], "two results"),
        *(({}, [lambda a, b: 0, lambda _, made=made: made], "within its bounds") for made in ([7], True)),
    ],
)
def test_a_mistake_is_named(rules, functions, message):
    with pytest.raises(InputError, match=message):
        evolve(own.toolbox(own.Rules(**{"genome": [(1, 5)]} | rules), *functions), 10, 1, 1)
