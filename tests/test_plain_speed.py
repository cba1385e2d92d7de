"""The fast ways to play a user's game all give what plain Python gives."""

import multiprocessing
import pickle
import random
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numba
import numpy as np
import pytest
from auction import auction, auctions
from plain_games import GENOMES, bits, tables

from evo_blotto import InputError, batched, evolve
from evo_blotto.core.seeds import seeded
from evo_blotto.games import own
from evo_blotto.parallel.pool import pickled

COMPILED = numba.njit(auction)


@pytest.mark.parametrize("fast", [COMPILED, auctions])
def test_a_fast_play_gives_the_same_run(fast):
    rules = own.Rules([(0, 5)] * 4, stakes=16)  # So that shares add up exactly, in any order.
    for make in (lambda play: bits(play=play), lambda play: own.toolbox(rules, play)):
        slow, quick = (evolve(make(play), 20, 6, 1, effort=0) for play in (auction, fast))
        assert quick.champions == slow.champions
        assert quick.logbook.select("best") == slow.logbook.select("best")


def test_compiled_luck_is_seeded_and_the_same_on_any_threads():
    @numba.njit
    def lucky(first, second):
        return first.sum() - second.sum() + np.random.normal()

    one, two = (evolve(bits(play=lucky), 600, 1, 1, effort=0, threads=threads) for threads in (1, 2))
    assert one.setup["rules"]["luck"] == 1
    assert one.logbook == two.logbook


def test_a_fault_in_a_fast_play_names_the_match():
    @numba.njit
    def fragile(first, second):
        return np.nan if first.sum() == 12 else first.sum() - second.sum()

    with pytest.raises(InputError, match=r"fragile .*nan for \[1(, 1){11}\] against"):
        evolve(bits(play=fragile), 30, 60, 1, effort=0)
    with pytest.raises(InputError, match="each of its"):
        evolve(bits(play=batched(lambda firsts, seconds: 0.5)), 6, 1)


SCRIPT = """
import os, sys
from pathlib import Path
import evo_blotto.parallel.local, weights
from evo_blotto import evolve
from evo_blotto.games import own

evo_blotto.parallel.local.WORTH_STARTING = float(sys.argv[2])
evo_blotto.parallel.local.WORTH_SENDING = 0
weights.FIRST = int(sys.argv[3])

def play(first, second):
    Path(sys.argv[1] + "-processes", str(os.getpid())).touch()
    return weights.FIRST * (first[0] - second[0]) + first[1] - second[1]

Path(sys.argv[1] + "-processes").mkdir()
print("the script ran")
evolve(own.toolbox(own.Rules([(0.0, 1.0)] * 2, stakes=9), play), 48, 3, 1, sys.argv[1], report=False, threads=2)
"""


@pytest.mark.parametrize("weight", [1, 5], ids=["as imported", "changed by the script"])
def test_plain_python_is_spread_without_a_main_guard_and_keeps_its_bytes(weight):
    Path("weights.py").write_text("FIRST = 1")
    Path("script.py").write_text(SCRIPT)
    for name, worth in (("here", "inf"), ("spread", "0")):
        command = [sys.executable, "script.py", name, worth, str(weight)]
        assert subprocess.check_output(command, text=True, timeout=120) == "the script ran\n"
    assert tables("spread") == tables("here") != {}
    assert len(list(Path("here-processes").iterdir())) == 1
    assert len(list(Path("spread-processes").iterdir())) > 1


@pytest.mark.parametrize("draw", [random.random, partial(random.randint, 0, 10**6), np.random.random])
def test_an_alias_of_a_global_generator_stays_global_on_a_worker(draw):
    sent = pickle.loads(pickled(draw))
    with seeded(5):
        expected = draw()
    with seeded(5):
        assert sent() == expected


@pytest.mark.parametrize("name", GENOMES)
def test_any_genome_is_played_on_other_processes(name):
    make = GENOMES[name][0]
    spread = make()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        spread.register("map", pool.map)
        there = evolve(spread, 20, 2, 1, effort=0)
    assert there.logbook == evolve(make(), 20, 2, 1, effort=0).logbook
