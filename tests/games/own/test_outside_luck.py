"""Luck and state in a script's libraries either follow the seed, or are refused."""

import os
import random
import subprocess
import sys
import textwrap
from pathlib import Path

import numba
import numpy as np
import pytest
from deap import creator
from plain_games import plain, reals

from evo_blotto import InputError, batched, evolve

WORDS = ["ash", "birch", "cedar", "elm", "fir", "oak", "pine"]


@numba.njit
def noise(count):
    return np.random.normal(0, 0.1, count)


@pytest.mark.parametrize(
    "functions",
    [
        {"mutate": lambda genes: (genes + noise(4),)},
        {"play": lambda first, second: first[0] - second[0] + noise(1)[0]},
        {"play": batched(lambda first, second: first[:, 0] - second[:, 0] + noise(len(first)))},
    ],
)
def test_a_compiled_helper_follows_the_seed(functions):
    toolbox = reals(creator.Vector)
    for alias, function in functions.items():
        toolbox.register(alias, function)
    first, second, other = (evolve(toolbox, 8, 5, seed).logbook for seed in (1, 1, 2))
    assert first == second != other


def words(take):
    def mutate(bag):
        bag.discard(take(bag))
        bag.add(random.choice(WORDS))
        return (bag,)

    return plain(
        individual=lambda: creator.Bag(random.sample(WORDS, 4)),
        mutate=mutate,
        play=lambda first, second: len(first) - len(second),
    )


@pytest.mark.slow
def test_a_script_must_not_depend_on_the_order_of_a_set_of_strings():
    with pytest.raises(InputError, match="repeatable=False"):
        evolve(words(set.pop), 6, 3, 1)
    assert evolve(words(set.pop), 6, 3, 1, repeatable=False).last.number == 3
    assert evolve(words(min), 6, 3, 1).last.number == 3


def printed_by(script, **environment):
    Path("script.py").write_text(textwrap.dedent(script))
    done = subprocess.run([sys.executable, "script.py"], env=os.environ | environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.split()


@pytest.mark.slow
def test_a_parallel_play_runs_under_numbas_workqueue():
    script = """
        import numba, numpy as np
        from evo_blotto import evolve
        from evo_blotto.games import own

        @numba.njit(parallel=True)
        def play(first, second):
            total = 0.0
            for step in numba.prange(2000):
                total += np.sin(step + first[0]) ** 2
            return np.sign(first[0] - second[0]) * min(1.0, total)

        print(evolve(own.toolbox(own.Rules([(0.0, 1.0)]), play), 40, 3, 1, threads=2).champion[0] > 0.9)
    """
    assert printed_by(script, NUMBA_THREADING_LAYER="workqueue") == ["True"]


@pytest.mark.slow
def test_a_package_with_resources_dispatch_and_pickles_plays_on_workers():
    Path("arena/data").mkdir(parents=True)
    Path("arena/__init__.py").touch()
    Path("arena/data/stake.txt").write_text("0.5")
    Path("arena/pieces.py").write_text("class Bonus:\n    size = 0\n")
    rules = """
        import functools, pickle
        from importlib.resources import files

        @functools.singledispatch
        def worth(value):
            raise TypeError

        @worth.register
        def _(value: list):
            return value[0]

        def play(first, second):
            stake = float((files(__package__) / "data" / "stake.txt").read_text())
            bonus, handicap = pickle.loads(open("saved", "rb").read())
            return stake * bonus.size * handicap.size * (worth(first) - worth(second))
    """
    Path("arena/rules.py").write_text(textwrap.dedent(rules))
    script = """
        import pickle
        from arena import pieces, rules
        from evo_blotto import evolve
        from evo_blotto.games import own

        class Handicap:
            size = 0.5

        pieces.Bonus.size = 1
        with open("saved", "wb") as file:
            pickle.dump((pieces.Bonus(), Handicap()), file)
        toolbox = own.toolbox(own.Rules([(0.0, 1.0)]), rules.play)
        for keywords in ({}, {"workers": 2}, {"timeout": 60}):
            print(round(evolve(toolbox, 40, 0, 1, effort=0, **keywords).logbook[0]["best"], 6))
    """
    alone, *elsewhere = printed_by(script)
    assert float(alone) > 39
    assert elsewhere == [alone, alone]
