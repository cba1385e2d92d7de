"""A script gets what it says: never a stale run, and no registration that is ignored."""

import json
import os
import runpy
import types
from pathlib import Path

import numpy as np
import pytest
from deap import base, tools
from plain_games import bits

import blotto_oracle as oracle
from evo_blotto import InputError, evolve, load, resume
from evo_blotto.games import blotto, party, pong
from evo_blotto.games.blotto.operators import random_allocation
from evo_blotto.runs import provenance
from setups import SETUPS, SIZE, contents

elsewhere = types.SimpleNamespace(step=1)
counting = {"step": 1, "calls": 0}


def counted_step():
    counting["calls"] += 1
    return counting["step"]


STEPS = {
    "another module": (lambda: elsewhere.step, lambda step: setattr(elsewhere, "step", step)),
    "the environment": (lambda: int(os.environ["STEP"]), lambda step: os.environ.update(STEP=str(step))),
    "a file": (lambda: int(Path("step").read_text()), lambda step: Path("step").write_text(str(step))),
    "a dict that counts calls": (counted_step, lambda step: counting.update(step=step)),
}


def stepping(step, generations=30, out="run", **options):
    toolbox = blotto.toolbox()
    toolbox.register("mutate", lambda genes: blotto.move_many(genes, step(toolbox)))
    return evolve(toolbox, 12, generations, 1, out, report=False, **options)


@pytest.mark.parametrize("source", STEPS)
def test_an_edit_to_what_an_operator_reads_is_refused(source, capsys, monkeypatch):
    monkeypatch.setenv("STEP", "1")
    read, write = STEPS[source]
    write(1)
    stepping(lambda _: read(), 20)
    assert capsys.readouterr().err == ""
    stepping(lambda _: read())
    assert capsys.readouterr().err == "Continued the saved run in run from generation 20.\n"
    stepping(lambda _: read())
    assert capsys.readouterr().err == "Returned the saved run in run, which had already finished its 30 generations.\n"
    stepping(lambda _: read(), out="whole")
    write(5)
    with pytest.raises(InputError, match=r"differs from generation 1\."):
        stepping(lambda _: read())
    assert contents("run") == contents("whole")


def test_an_edit_that_only_shows_late_is_found_where_it_starts():
    def schedule(late_step):
        return lambda toolbox: late_step if toolbox.memory["played"] >= 66 * 40 else 1

    old, new = stepping(schedule(1), 60), stepping(schedule(9), 60, out=None)
    first = next(number for number in range(61) if old.logbook[number] != new.logbook[number])
    with pytest.raises(InputError, match=rf"differs from generation {first}\."):
        stepping(schedule(9), 60)


def test_an_edit_that_no_replay_reaches_shows_in_the_source():
    def run_with(text):
        Path(f"{len(text)}.py").write_text(f"def mutate(genes):\n    return (genes if genes else {text},)\n")
        toolbox = blotto.toolbox()
        toolbox.register("mutate", runpy.run_path(f"{len(text)}.py")["mutate"])
        evolve(toolbox, 12, 3, 1, "run", report=False)

    run_with("None")
    run_with("None")
    with pytest.raises(InputError, match="source of its mutate operator"):
        run_with("[]")


def test_returning_a_finished_run_breeds_only_a_few_generations():
    counting.update(step=1, calls=0)
    stepping(lambda _: counted_step(), 200)
    whole = counting["calls"]
    stepping(lambda _: counted_step(), 200)
    assert 0 < counting["calls"] - whole < whole / 10


def test_a_run_goes_on_after_an_upgrade_and_says_that_it_differs(monkeypatch, capsys):
    before = evolve(blotto.toolbox(), 12, 9, 1, "run", report=False).logbook
    randint = np.random.randint
    monkeypatch.setattr(np.random, "randint", lambda *given, **named: randint(*given, **named)[::-1])
    monkeypatch.setitem(provenance.versions(), "numpy", "99")
    assert evolve(blotto.toolbox(), 12, 20, 1, "run", report=False).logbook[:10] == before
    said = capsys.readouterr().err
    assert "to 99)" in said
    assert "differs from an unbroken one" in said
    resume("run", 25, report=False)
    assert capsys.readouterr().err == "Continued the saved run in run from generation 20.\n"


@pytest.mark.parametrize("change", ["processor", "python", "a library of the script's"])
@pytest.mark.parametrize("way", ["resume", "repeatable"])
def test_a_script_that_a_new_machine_keeps_from_being_checked_goes_on_only_if_asked(change, way, monkeypatch):
    def make():
        return bits(play=lambda first, second: elsewhere.step * (sum(first) - sum(second)))

    monkeypatch.setattr(elsewhere, "step", 1)
    evolve(make(), 6, 4, 1, "run", report=False)
    saved = contents("run")
    if change == "processor":
        monkeypatch.setattr(provenance, "_processor_model", lambda: "another")
    elif change == "python":
        monkeypatch.setitem(provenance.versions(), "python", "3.99.0")
    else:
        monkeypatch.setattr(provenance, "installed_libraries", lambda: "others")
    assert evolve(make(), 6, 4, 1, "run", report=False).last.number == 4  # Here it makes no difference.
    monkeypatch.setattr(elsewhere, "step", 1.000001)
    for generations in (4, 8):
        with pytest.raises(InputError, match=r"resume.*repeatable=False") as refusal:
            evolve(make(), 6, generations, 1, "run", report=False)
        assert "overwrite" not in str(refusal.value)
    assert contents("run") == saved
    assert load("run", make()).last.number == 4
    if way == "resume":
        assert resume("run", 8, toolbox=make(), report=False).last.number == 8
        assert evolve(make(), 6, 12, 1, "run", report=False).last.number == 12
    else:
        assert evolve(make(), 6, 8, 1, "run", report=False, repeatable=False).last.number == 8


def test_an_upgrade_from_before_the_checkpoint_does_not_excuse_an_edit():
    stepping(lambda _: 1)
    setup = json.loads(Path("run/setup.json").read_text())
    setup["versions"]["numpy"] = "2.0"
    Path("run/setup.json").write_text(json.dumps(setup))
    with pytest.raises(InputError, match="another run"):
        stepping(lambda _: 5)


def test_overwrite_removes_only_the_runs_own_files(cli):
    evolve(SETUPS["pong-1-ga"](), 4, 1, 1, "run")
    Path("run/notes.txt").write_text("mine")
    stepping(lambda _: 1, overwrite=True)
    stepping(lambda _: 1, out="fresh")
    assert contents("run") == contents("fresh") | {"notes.txt": b"mine"}
    assert cli("evolve --generations 1 --seed 7 --out run --overwrite --json")["seed"] == 7
    assert "without --out" in cli("evolve --overwrite", code=2)
    Path("setup.json").write_text("{}")
    assert "setup.json" in cli("evolve --out . --overwrite", code=2)
    assert Path("setup.json").exists()


class Least(base.Fitness):
    weights = (-1.0,)


class Loser(list):
    def __init__(self, genes):
        super().__init__(genes)
        self.fitness = Least()


@pytest.mark.parametrize("select", [None, tools.selBest])
def test_a_negative_weight_is_minimised(select):
    def toolbox():
        made = blotto.toolbox()
        made.register("individual", lambda: Loser(random_allocation(20, 4)))
        if select:
            made.register("select", select)
        return made

    def check(run):
        points = oracle.round_robin(blotto.Rules(), run.population)
        assert [each.fitness.values[0] for each in run.population] == points
        assert run.logbook[-1]["best"] == run.champions[-1].fitness == min(points)
        assert run.champion == run.population[points.index(min(points))]
        assert run.logbook[-1]["mean"] == 19
        assert not champions or champions[-1] in run.population
        champions.append(run.champion)

    champions = []
    run = evolve(toolbox(), 20, 30, 1, "whole", report=False, watch=check)
    assert run.logbook[-1]["vs_uniform"] < -0.5
    for generations in (9, 30):
        evolve(toolbox(), 20, generations, 1, "parts", report=False)
    assert contents("parts") == contents("whole")


def test_a_weight_without_an_objective_is_refused(monkeypatch):
    monkeypatch.setattr(Least, "weights", (1.0, -1.0))
    toolbox = blotto.toolbox()
    toolbox.register("individual", lambda: Loser([5, 5, 5, 5]))
    with pytest.raises(InputError, match="2 weights, and the game gives 1 objective"):
        evolve(toolbox)


@pytest.mark.parametrize("alias", ["mutate", "mate", "select"])
@pytest.mark.parametrize("name", ["blotto-2-ga", "party-2-ga", "tanks-1-ga"])
def test_the_second_side_uses_its_own_operators(name, alias):
    toolbox, sides = SETUPS[name](), {"": set(), "enemy_": set()}
    usual = getattr(toolbox, alias)

    def noting(prefix, *arguments):
        sides[prefix].add((arguments[0][0] if alias == "select" else arguments[0]).side)
        return usual(*arguments)

    for prefix in sides:
        toolbox.register(prefix + alias, noting, prefix)
    evolve(toolbox, SIZE, 3, 1, effort=0)
    assert sides == {"": {0}, "enemy_": {1}}


@pytest.mark.parametrize(
    ("toolbox", "alias"), [(blotto.toolbox(), "enemy_mutate"), (party.toolbox(algorithm="pso"), "mutate")]
)
def test_an_operator_that_nothing_would_call_is_refused(toolbox, alias):
    toolbox.register(alias, blotto.swap)
    with pytest.raises(InputError, match=f"nothing calls {alias}"):
        evolve(toolbox)


def test_cma_es_refuses_a_large_network_before_any_match():
    toolbox = pong.toolbox(pong.Rules(layers="8-64-64-1"), algorithm="cma-es")
    toolbox.register("map", lambda *_: pytest.fail("a match was played"))
    with pytest.raises(InputError, match="at most 2,000 genes"):
        evolve(toolbox)
