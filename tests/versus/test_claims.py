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
from evo_blotto.report.tournament.headline import headline, short_names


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


def shares_held(truth, seeds, players=None, **settings):
    """Count the seeds in which every player's interval holds its true final share."""
    held = 0
    for seed in range(seeds):
        found = tournament("dilemma", players, seed=seed, **settings)
        low, high = np.transpose([player["final_share_interval"] for player in found.players])
        held += ((low - 1e-9 <= truth) & (truth <= high + 1e-9)).all()
        chances = np.array([player["chance_of_largest_share"] for player in found.players])
        assert chances.sum() == pytest.approx(1)
        assert ("not settled" in headline(found)[-1]) == (chances.max() < 0.95)
    return held


@pytest.mark.slow
@pytest.mark.parametrize("generations", [50, 1000])
def test_the_shares_intervals_hold_those_of_the_exact_payoffs(generations):
    machines = list(BY_NAME.values())
    truth = ecology(expected_payouts(dilemma.Rules(noise=0.05), machines, machines)[:, :, 0], generations)[-1]
    assert shares_held(truth, 20, noise=0.05, ecology=generations) >= 19


@pytest.mark.slow
def test_the_shares_intervals_hold_equal_shares():
    """None of these defects first, so all earn the same, and only the matches' lengths differ."""
    nice = ["cooperator", "tit-for-tat", "grudger", "tit-for-two-tats", "win-stay-lose-shift"]
    assert shares_held(0.2, 40, nice, end_chance=0.1, ecology=300) >= 37


def test_the_shares_intervals_shrink_with_the_root_of_the_matches():
    widths = []
    for matches in (100, 10_000):
        found = tournament("dilemma", ["joss", "grudger", "random"], games=10, ecology=5, matches=matches, seed=1)
        widths.append(np.ptp(found.players[0]["final_share_interval"]))
    assert widths[1] < 0.01
    assert 6 < widths[0] / widths[1] < 16


@pytest.mark.parametrize("luck", [0, 1])
@pytest.mark.parametrize("enemy_genome", [None, [(0, 9)]])
def test_ordered_players_are_ranked_though_the_first_seat_always_gains(enemy_genome, luck):
    def play(attack, guard):
        return (1 + attack[0]) / (2 + attack[0] + guard[0]) + (random.random() / 100 if luck else 0)

    toolbox = own.toolbox(own.Rules([(0, 9)], enemy_genome, luck=luck), play)
    found = tournament(toolbox, [([n], [n]) if enemy_genome else [n] for n in (0, 4, 9)], matches=40, seed=1)
    assert found.ranks == [3, 2, 1]
    assert found.ratings.elo[0] < -300 < 300 < found.ratings.elo[2]


def test_sums_that_differ_by_rounding_alone_are_a_tie():
    table = [[0, 0.1 + 0.2], [0.3, 0]]
    found = tournament(own.toolbox(own.Rules([(0, 1)]), lambda one, other: table[one[0]][other[0]]), [[0], [1]])
    assert found.ranks == [1, 1]


@pytest.mark.parametrize("players", [2, 7])
def test_after_clean_sweeps_elo_lies_inside_its_interval(players):
    toolbox = own.toolbox(own.Rules([(0, 9)], luck=1), lambda one, other: np.sign(one[0] - other[0]))
    found = tournament(toolbox, [[n] for n in range(players)], matches=20, seed=1)
    for player in found.players:
        low, high = player["elo_interval"]
        assert low + 20 < player["elo"] < high - 20
    assert found.is_ahead(players - 1, 0)


@pytest.mark.slow
def test_programs_without_chance_get_no_intervals():
    found = tournament("dilemma", [lambda mine, theirs: "D", "cooperator", "tit-for-tat"], games=5, seed=1)
    assert np.array_equal(found.intervals[0].elo, found.intervals[1].elo)
    assert found.ratings.elo == pytest.approx(
        tournament("dilemma", ["defector", *found.names[1:]], games=5).ratings.elo
    )
    assert "[" not in repr(found)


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
