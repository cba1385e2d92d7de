"""The fast ways to play a user's game all give what plain Python gives."""

import multiprocessing
import pickle
import random
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numba
import numpy as np
import pytest
from auction import auction, auctions
from plain_games import GENOMES, bits

from evo_blotto import InputError, batched, evolve
from evo_blotto.core.seeds import seeded
from evo_blotto.games import own
from evo_blotto.parallel.parcel import pickled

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


@pytest.mark.parametrize("draw", [random.random, partial(random.randint, 0, 10**6), np.random.random])
def test_an_alias_of_a_global_generator_stays_global_on_a_worker(draw):
    sent = pickle.loads(pickled(draw))
    with seeded(5):
        expected = draw()
    with seeded(5):
        assert sent() == expected


@pytest.mark.parametrize("name", GENOMES)
@pytest.mark.slow
def test_any_genome_is_played_on_other_processes(name):
    make = GENOMES[name][0]
    spread = make()
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        spread.register("map", pool.map)
        there = evolve(spread, 20, 2, 1, effort=0)
    assert there.logbook == evolve(make(), 20, 2, 1, effort=0).logbook
