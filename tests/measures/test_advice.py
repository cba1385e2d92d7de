import math
import re

import pytest
from deap import creator
from plain_games import bits, reals

from evo_blotto import evolve, load
from evo_blotto.games import own


def advised(run):
    (note,) = [line for line in run.verdict().splitlines() if "Which algorithm" in line] or [""]
    return re.findall(r"mirrored-es|sep-cma-es|cma-es|nash-memory", note)


def larger(first, second):
    return math.tanh(sum(first) - sum(second))


@pytest.mark.parametrize(
    ("gene", "algorithm", "expected"),
    [
        ((0.0, 1.0), "ga", ["cma-es", "mirrored-es"]),
        ((0.0, 1.0), "cma-es", ["mirrored-es"]),
        ((0, 1), "ga", ["nash-memory"]),
    ],
)
def test_a_run_that_still_loses_is_told_what_fits_its_genes(gene, algorithm, expected):
    rules = own.Rules([gene] * 30, opponents={"best": [1] * 30})
    assert advised(evolve(own.toolbox(rules, larger, algorithm=algorithm), 10, 3, 1)) == expected


def test_a_run_that_improves_and_loses_to_nobody_gets_no_advice():
    run = evolve(own.toolbox(own.Rules([(0.0, 1.0)] * 30), larger), 16, 30, 1, effort=0)
    assert run.findings()["progress"] == "improved"
    assert advised(run) == []


@pytest.mark.parametrize(("make", "genes"), [(reals, 4), (bits, 0)])
def test_a_folder_gives_the_same_advice_without_its_script(make, genes):
    run = evolve(make(creator.Bits), 6, 1, 1, "run", effort=0, report=False, objective=lambda _: 0)
    assert advised(load("run")) == advised(run) == (["cma-es", "mirrored-es"] if genes else [])
