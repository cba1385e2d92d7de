from itertools import pairwise, permutations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import blotto_oracle as oracle
from evo_blotto import InputError, parallel
from evo_blotto.core.mixture import Mixture
from evo_blotto.engine.matches import totals
from evo_blotto.games import blotto
from evo_blotto.games.blotto.game import Blotto
from evo_blotto.games.blotto.kernel import shuffled, wars
from evo_blotto.games.blotto.operators import random_allocation
from evo_blotto.games.blotto.replies import allocations

VICTORIES = ["plurality", "majority", "margin"]
A, B, C = [8, 1, 6, 5], [9, 1, 0, 10], [6, 6, 4, 4]


@st.composite
def players(draw, weighted, redistributed):
    soldiers = draw(st.sampled_from([1, 3, 20, 127, 128, 255, 256, 32_767, 32_768, 65_536, 10**9]))
    battles = draw(st.sampled_from([1, 2, 3, 4, 5, 7, 12]))
    weight = st.sampled_from([1, 2, 3, 0.5, 0.1, 200, 70_000])
    weights = draw(st.just("rising") | st.lists(weight, min_size=battles, max_size=battles)) if weighted else "equal"
    rf = draw(st.sampled_from([1, 0.5, 0.1, 0.37, "1/3", 1e-17, "0.9999999999999999999"])) if redistributed else 0
    # Cuts from a small pool make ties common, and ties are what goes wrong.
    pool = draw(st.lists(st.integers(0, soldiers), min_size=1, max_size=4))
    cuts = st.lists(st.sampled_from([0, soldiers, *pool]), min_size=battles - 1, max_size=battles - 1)
    rows = [
        [b - a for a, b in pairwise([0, *sorted(each), soldiers])]
        for each in draw(st.lists(cuts, min_size=1, max_size=7))
    ]
    return {"soldiers": soldiers, "battles": battles, "weights": weights, "redistribution": rf}, rows


@pytest.mark.parametrize("victory", VICTORIES)
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("redistributed", [False, True])
@given(data=st.data())
def test_kernel_agrees_with_exact_fractions(victory, weighted, redistributed, data):
    options, rows = data.draw(players(weighted, redistributed))
    rules = blotto.Rules(victory=victory, **options)
    assert blotto.points(rules, rows).tolist() == oracle.round_robin(rules, rows)


@pytest.mark.parametrize("victory", VICTORIES)
@pytest.mark.parametrize("rf", [0, 0.5, 1])
def test_every_way_into_the_kernel_agrees_with_unequal_budgets(victory, rf):
    rules = blotto.Rules(9, 4, victory, "rising", rf, enemy_soldiers=7)
    first, second = (np.array([random_allocation(s, 4) for _ in range(25)]) for s in (9, 7))
    table = np.array([[float(oracle.under(rules)(a, b)) for b in second] for a in first])
    assert np.array_equal(wars.payoffs(rules, first, second), table)
    assert np.array_equal(wars.paired(rules, first, second), table.diagonal())
    assert np.allclose(wars.expected(rules, first, Mixture.of(second)), table.mean(axis=1))
    assert np.allclose(
        totals(Blotto(rules).payoffs, (first, second), 0)[0], [25 + table.sum(axis=1), 25 - table.sum(axis=0)]
    )


@pytest.mark.parametrize(
    ("victory", "rf", "payoffs"),
    [
        ("plurality", 0, [-1, 1, 0]),
        ("plurality", 0.5, [-1, 1, 0]),
        ("plurality", 1, [-1, 1, -1]),
        ("majority", 0, [0, 1, 0]),
    ],
)
def test_known_wars(victory, rf, payoffs):
    rules = blotto.Rules(victory=victory, redistribution=rf)
    assert wars.paired(rules, np.array([A, A, B]), np.array([B, C, C])).tolist() == payoffs


def test_wars_that_floats_get_wrong():
    assert blotto.points(blotto.Rules(redistribution=0.5), [[7, 4, 6, 3], [5, 11, 0, 4]]).tolist() == [2, 0]
    assert blotto.points(blotto.Rules(redistribution=1), [[0, 13, 0, 7], [2, 0, 8, 10]]).tolist() == [0, 2]


def test_plurality_and_majority_disagree_on_a_quarter_of_pairings():
    every = allocations.every(20, 4)
    plurality, majority = (wars.payoffs(blotto.Rules(victory=v), every, every) for v in VICTORIES[:2])
    assert round((plurality != majority).mean(), 3) == 0.257


@pytest.mark.parametrize("options", [{}, {"victory": "margin", "weights": "rising"}, {"redistribution": 0.37}])
def test_a_round_robin_in_many_blocks(options):
    rules = blotto.Rules(100, 10, **options)
    kinds = [random_allocation(100, 10) for _ in range(30)]
    picked = np.random.randint(30, size=9001)
    table = np.array([[float(1 + oracle.under(rules)(a, b)) for b in kinds] for a in kinds])
    rows, expected = np.array(kinds)[picked], (table @ np.bincount(picked) - 1)[picked]
    assert np.allclose(blotto.points(rules, rows), expected)
    assert np.array_equal(
        totals(Blotto(rules).payoffs, (rows,), 0, parallel.spread).points[0], blotto.points(rules, rows)
    )


@pytest.mark.parametrize("victory", VICTORIES)
@pytest.mark.parametrize("battles", [1, 4, 7, 8])
def test_shuffled_payoffs_are_the_mean_over_all_orders(victory, battles):
    rules = blotto.Rules(12, battles, victory, enemy_soldiers=11)
    first, second = (np.array([random_allocation(s, battles) for _ in range(n)]) for s, n in ((12, 6), (11, 5)))
    means = [wars.payoffs(rules, first, np.array(list(permutations(b)))).mean(axis=1) for b in second]
    assert np.allclose(shuffled.payoffs(rules, first, second), np.transpose(means))


@pytest.mark.parametrize(("soldiers", "battles"), [(20, 4), (1, 1), (3, 6), (128, 2), (127, 3)])
def test_listing_allocations(soldiers, battles):
    every = oracle.allocations(soldiers, battles)
    for up_to_order, expected in ((False, every), (True, sorted({tuple(sorted(each)) for each in every}))):
        assert list(map(tuple, allocations.every(soldiers, battles, up_to_order).tolist())) == expected
        assert allocations.count(soldiers, battles, up_to_order) == len(expected)


@pytest.mark.parametrize("rows", [[[1, 2, 3]], [[5.5, 4.5, 5, 5]], [[21, -1, 0, 0]], [[20, 1, 0, 0]], [5, 5, 5, 5]])
def test_points_refuses_illegal_allocations(rows):
    with pytest.raises(InputError, match="allocation"):
        blotto.points(blotto.Rules(), rows)


@pytest.mark.parametrize("weights", ["rising", [10**8 + 1, 3, 5, 7]])
def test_threads_change_no_payoff_against_a_large_mixture(monkeypatch, weights):
    monkeypatch.setattr(wars, "WORTH_THREADS", 1000)
    rules = blotto.Rules(20, 4, weights=weights, victory="margin")
    rows = np.array([random_allocation(20, 4) for _ in range(170)])
    theirs = Mixture(rows[70:], np.arange(100) / 4950)
    with parallel.on_threads(1):
        alone = wars.expected(rules, rows[:70], theirs)
    with parallel.on_threads(2):
        assert wars.expected(rules, rows[:70], theirs).tolist() == alone.tolist()
    table = wars.payoffs(rules, rows[:70], theirs.genomes)
    assert alone == pytest.approx(table @ theirs.probabilities, abs=1e-12)
