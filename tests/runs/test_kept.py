"""What a run keeps and passes on: its populations, a plain toolbox's memory, and its result as an opponent."""

import numpy as np
import pytest
from plain_games import GENOMES, bits, more, tables

from evo_blotto import InputError, evolve, load, resume
from evo_blotto.extend import Mixture
from evo_blotto.games import blotto, dilemma, own
from setups import contents, undercut

QUICK = {"effort": 0, "report": False}


def described(population):
    return [(type(each), str(each), each.fitness.values, each.pedigree.id) for each in population]


@pytest.mark.parametrize(
    "make",
    [
        lambda: blotto.toolbox(blotto.Rules(enemy_soldiers=17)),
        lambda: own.toolbox(own.Rules([(0.0, 1.0)] * 2), lambda a, b: a[0] - b[0], algorithm="cma-es"),
        *(GENOMES[name][0] for name in ("ndarray", "strategy", "tree")),
    ],
)
def test_every_generation_comes_back_after_a_resume_and_a_load(make):
    seen = []
    options = {"keep_populations": True} | QUICK
    whole = evolve(
        make(), 6, 5, 1, "whole", watch=lambda run: seen.append(list(map(described, run.populations))), **options
    )
    evolve(make(), 6, 2, 1, "parts", **options)
    resume("parts", 5, make(), report=False)
    assert contents("parts") == contents("whole")
    for run in (whole, load("parts", make())):
        assert [[described(run.population_at(n, side)) for side in range(run.sides)] for n in range(6)] == seen
    assert len(load("parts").population_at(3)) == 6


def test_populations_that_are_not_kept_are_refused(monkeypatch):
    with pytest.raises(InputError, match="keep_populations"):
        evolve(blotto.toolbox(), 6, 2, 1, **QUICK).population_at(1)
    with pytest.raises(InputError, match="from 0 to 2"):
        evolve(blotto.toolbox(), 6, 2, 1, keep_populations=True, **QUICK).population_at(3)
    with pytest.raises(InputError, match="grid"):
        evolve(dilemma.toolbox(), keep_populations=True)
    with pytest.raises(InputError, match="500 MB"):
        evolve(blotto.toolbox(), 1000, 10**5, 1, keep_populations=True, watch=pytest.fail, **QUICK)


def test_a_plain_toolboxs_memory_is_saved_and_starts_empty():
    def breed(population):
        toolbox.memory["bred"] = toolbox.memory.get("bred", 0) + 1
        for each in population:
            each[0] = toolbox.memory["bred"]
        return population

    toolbox = bits(breed=breed)
    assert evolve(toolbox, 4, 6, 1, "run", **QUICK).champion[0] == 6
    assert resume("run", 9, toolbox, report=False).champion[0] == 9
    assert evolve(toolbox, 4, 2, 1, **QUICK).champion[0] == 2


def test_a_memory_that_cant_be_saved_is_named():
    def breed(population):
        toolbox.memory["islands"] = {}
        return population

    toolbox = bits(breed=breed)
    with pytest.raises(InputError, match="dict under 'islands'"):
        evolve(toolbox, 4, 2, 1, "run", **QUICK)


@pytest.mark.parametrize("form", [lambda run: run, lambda run: "first", lambda run: run.out, lambda run: run.result()])
@pytest.mark.parametrize("genome", ["list", "tree"])
def test_a_run_is_a_fixed_opponent(form, genome):
    make, _, quality = GENOMES[genome]
    first = evolve(make(), 8, 3, 1, "first", **QUICK)
    run = evolve(make(), 8, 0, 2, opponents={"old": form(first)}, **QUICK)
    assert run.logbook[0]["vs_old"] == pytest.approx(quality(run.champion) - quality(first.champion), abs=1e-5)


def test_a_mixture_is_bred_against_by_its_probabilities():
    def mixed(chance):
        return {"mixed": Mixture([[0] * 12, [1] * 12], [1 - chance, chance])}

    run = evolve(bits(), 8, 2, 1, "run", opponents=mixed(0.25), evaluation="fixed", **QUICK)
    assert [each.fitness.values[0] for each in run.population] == [sum(each) - 3 for each in run.population]
    assert run.logbook[-1]["vs_mixed"] == more(run.champion, [3])
    with pytest.raises(InputError, match="another run"):
        evolve(bits(), 8, 4, 1, "run", opponents=mixed(0.5), evaluation="fixed", **QUICK)
    with pytest.raises(InputError, match="add up to 1"):
        evolve(bits(), opponents={"mixed": Mixture([[0] * 12], [0.5])})


def test_nothing_beats_a_solved_run_as_an_opponent_in_rules():
    evolve(own.toolbox(own.Rules([(1, 5)], stakes=9), undercut, algorithm="nash-memory"), 10, 20, 1, "solved", **QUICK)

    def make():
        return own.toolbox(own.Rules([(1, 5)], stakes=9, opponents={"solved": "solved"}), undercut)

    run = evolve(make(), 10, 6, 1, "whole", **QUICK)
    assert np.abs(run.series("vs_solved")[1]).max() < 1e-6
    evolve(make(), 10, 3, 1, "parts", **QUICK)
    resume("parts", 6, make(), report=False)
    assert tables("parts") == tables("whole")
    assert load("whole").logbook == run.logbook
    with pytest.raises(InputError, match="no legal genome"):
        own.toolbox(own.Rules([(1, 2)], opponents={"solved": "solved"}), undercut)
