"""A tournament claims no more than it knows: samples are no exact results, and close calls are not settled."""

import random
from collections import Counter
from math import comb

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import blotto_oracle
from evo_blotto import tournament
from evo_blotto.games import blotto, dilemma, own
from evo_blotto.games.blotto import opponents
from evo_blotto.games.blotto.named_players import _drawn, named_player
from evo_blotto.games.dilemma.expected import expected_payouts
from evo_blotto.games.dilemma.strategies import BY_NAME
from evo_blotto.ratings.ecology import ecology
from evo_blotto.report.tournament.headline import headline
from evo_blotto.report.tournament.names import short_names


@pytest.fixture(autouse=True)
def fewer_draws(monkeypatch):
    monkeypatch.setattr("evo_blotto.versus.tournament.DRAWS", 60)


def test_uniform_is_drawn_anew_where_it_is_too_large_to_list():
    # All in one battle of three: it ties if the other leaves one of the two others empty, and else loses.
    found = tournament("blotto", ["uniform", "100,0,0"], matches=200_000, seed=1)
    everyone = blotto_oracle.allocations(100, 3)
    assert len(everyone) == comb(102, 2) > opponents.SAMPLE
    truth = np.mean([blotto_oracle.war(each, (100, 0, 0)) for each in everyone])
    low, high = (end.payoffs[0, 1] for end in found.intervals)
    assert low - 0.001 < truth < high + 0.001 < low + 0.005


def test_focused_is_exact_where_it_can_be_listed():
    found = tournament("blotto", ["focused", "8,7,5,0"])
    every = [each for each in blotto_oracle.allocations(20, 4) if sorted(each) == [0, 6, 7, 7]]
    assert found.intervals is None
    assert found.payoffs[0, 1] == pytest.approx(np.mean([blotto_oracle.war(each, (8, 7, 5, 0)) for each in every]))


@pytest.mark.slow
@pytest.mark.parametrize("name", ["uniform", "even", "focused"])
@pytest.mark.parametrize("rules", [{}, {"weights": "rising"}, {"caps": (2, 7, 7, 3)}], ids=str)
def test_listed_drawn_and_sampled_players_are_the_same_strategy(name, rules):
    rules = blotto.Rules(7, 4, **rules)
    count = 4000
    split = {
        "uniform": lambda: opponents.random_allocation(7, 4, rules.caps),
        "even": lambda: opponents._split(np.array(rules.worth), 7),
        "focused": lambda: opponents._split(opponents._bare_majority(rules), 7),
    }[name]
    expected = Counter(tuple(opponents.within(split(), rules.caps)) for _ in range(count))
    rng = np.random.default_rng(1)
    for rows in (_drawn(name, rules, 7, count, rng), named_player(name, rules, 0).draw(count, rng)):
        found = Counter(map(tuple, rows.tolist()))
        for each in found | expected:
            assert abs(found[each] - expected[each]) <= 4.5 * (found[each] + expected[each]) ** 0.5


@pytest.mark.parametrize(("most", "is_exact"), [(9, True), (999, False)])
def test_uniform_in_your_own_game(most, is_exact):
    toolbox = own.toolbox(own.Rules([(0, most)]), lambda first, second: np.sign(first[0] - second[0]))
    found = tournament(toolbox, ["uniform", [most // 4]], matches=20_000, seed=1)
    assert (found.intervals is None) == is_exact
    assert found.payoffs[0, 1] == pytest.approx((most - 2 * (most // 4)) / (most + 1), abs=0.015)


@pytest.mark.slow
def test_the_shares_intervals_hold_those_of_the_exact_payoffs():
    machines = list(BY_NAME.values())
    truth = ecology(expected_payouts(dilemma.Rules(noise=0.05), machines, machines)[:, :, 0], 1000)[-1]
    for seed in (1, 6):
        found = tournament("dilemma", noise=0.05, ecology=1000, seed=seed)
        low, high = np.transpose([player["final_share_interval"] for player in found.players])
        chances = np.array([player["chance_of_largest_share"] for player in found.players])
        assert ((low - 0.01 <= truth) & (truth <= high + 0.01)).all()
        assert chances.sum() == pytest.approx(1)
        assert chances[truth.argmax()] > 0
        assert ("not settled" in headline(found)[-1]) == (chances.max() < 0.95)


def test_a_clear_takeover_is_certain():
    found = tournament("dilemma", ["cooperator", "defector"], noise=0.05, ecology=50, seed=1)
    assert [player["chance_of_largest_share"] for player in found.players] == [0, 1]


@pytest.mark.parametrize(("strength", "is_settled"), [(100, False), (150, True)])
def test_the_headline_names_a_best_player_only_on_evidence(strength, is_settled):
    def duel(first, second):
        return 1 if random.random() < first[0] / (first[0] + second[0]) else -1

    toolbox = own.toolbox(own.Rules([(1, 200)], luck=1), duel)
    leads, is_ahead = headline(tournament(toolbox, [[strength], [99], [10]], seed=1))
    assert ("may be luck" not in leads) == ("don't settle" not in is_ahead) == is_settled


def test_names_that_differ_in_the_middle_keep_that_part():
    names = [f"output/runs/party-study-of-spring/{part}/population-50/generations-200/seed-1" for part in ("ga", "es")]
    assert short_names(names, 22) == ["…pring/ga/popul…", "…pring/es/popul…"]


@given(st.lists(st.lists(st.sampled_from(["a", "b", "a" * 15, "…"]), max_size=8).map("".join), max_size=8))
def test_names_that_differ_never_come_out_the_same(names):
    assert len(set(short_names(names, 22))) == len(set(names))
