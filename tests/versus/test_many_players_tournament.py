"""Tournaments of many players, and alpha-rank against OpenSpiel's."""

import json
import random

import numpy as np
import pytest
from many_games import cournot, error, shares, species

import evo_blotto
from evo_blotto import InputError, evolve, tournament
from evo_blotto.ratings.lineups import Profiles


def of_tables(tables):
    """The play in which the gene 0.1 * n picks the tables' entry n."""
    return lambda *players: tuple(tables[(slice(None), *(round(10 * each[0]) % tables.shape[1] for each in players))])


def ranks_of(found):
    return [player["alpha_rank"] for player in json.loads(json.dumps(found.asdict()))["players"]]


def open_spiels(tables):
    alpharank = pytest.importorskip("open_spiel.python.egt.alpharank")
    shares = alpharank.compute(list(tables))[2]
    if len(tables) == 1:
        return shares
    shares = shares.reshape(tables[0].shape)
    return np.mean([np.moveaxis(shares, seat, 0).reshape(len(shares), -1).sum(1) for seat in range(shares.ndim)], 0)


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:overflow")
@pytest.mark.parametrize("scale", [0.002, 0.05, 5])
def test_alpha_rank_for_two_is_open_spiels(scale):
    table = scale * np.random.default_rng(1).random((5, 5))
    found = tournament(shares(), [[n / 10] for n in (0, 1, 2, 3, 4, 4)], play=of_tables(np.array([table, table.T])))
    assert found.payoffs[:5, :5] == pytest.approx(table)
    assert ranks_of(found) == pytest.approx(open_spiels([found.payoffs]), abs=1e-8)


@pytest.mark.slow
@pytest.mark.parametrize("scale", [0.001, 0.01])
@pytest.mark.parametrize("seats", [(0, 0, 0), (0, 1, 2), (0, 0, 1)])
def test_alpha_rank_for_three_is_open_spiels(seats, scale):
    tables = scale * np.random.default_rng(2).random((3, 3, 3, 3))
    if seats == (0, 0, 0):
        first = tables[0] + tables[0].swapaxes(1, 2)
        tables = np.array([first, first.swapaxes(0, 1), first.swapaxes(0, 2)])
    elif seats == (0, 0, 1):
        tables = np.array([tables[0], tables[0].swapaxes(0, 1), tables[2] + tables[2].swapaxes(0, 1)])
    sides = max(seats) + 1
    field = [[n / 10] if sides == 1 else ([n / 10],) * sides for n in range(3)]
    found = tournament([shares()] * sides, field, play=of_tables(tables), seats=seats)
    assert found.payoffs == pytest.approx(np.moveaxis(tables, 0, -1))
    assert ranks_of(found) == pytest.approx(open_spiels(tables), abs=1e-8)
    assert np.ptp(ranks_of(found)) > 0.01


@pytest.mark.parametrize(("stag", "winner"), [(5.5, 1), (6.5, 0)])
def test_of_two_conventions_the_one_that_is_harder_to_leave_prevails(stag, winner):
    """Leaving either is too rare for a float. The stag needs all three, and a hare is a sure 2."""
    profiles = Profiles((0, 1, 2), 2)
    hunts_hare = profiles.lineups.T == 1
    earned = np.where(hunts_hare, 2, stag * ~hunts_hare.any(axis=1, keepdims=True))
    # Leaving the hares takes two steps that each lose 2. Leaving the stag takes one that loses stag - 2.
    ranks = profiles.by_player(profiles.alpha_rank(profiles.payoffs(earned)))
    assert ranks[winner] == pytest.approx(1)


def test_the_seats_come_from_play_or_from_the_runs():
    field = {"modest": [0.1], "nash": [0.25], "greedy": [0.45]}
    found = tournament(shares(), field, play=lambda a, b, c: cournot(a, b, c), out="page")
    assert [player["rank"] for player in found.players][1] == 1
    assert found.players[1]["alpha_rank"] == pytest.approx(1)
    assert found.players[0]["mean_score"] == pytest.approx(0.1 * (0.9 - 2 * 0.8 / 3))
    assert ranks_of(tournament(shares(), field, play=cournot, seats=3)) == ranks_of(found)

    run = evolve(species(), 6, 3, 1, "run", play=error, cooperative=True, report=False)
    teams = tournament(species(), [run, "run@0"], play=error)
    assert teams.payoffs[0, 0, 0] == pytest.approx([-error(*run.team)] * 3)
    assert evo_blotto.play(species(), run, run, "run", play=error, cooperative=True) == error(*run.team)
    assert evo_blotto.play(shares(), [0.1], [0.2], [0.3], play=cournot) == pytest.approx((0.04, 0.08, 0.12))


def test_intervals_hold_the_true_scores_as_often_as_they_say():
    def lucky(a, b, c):
        shock = random.gauss(0, 0.05)
        return [earned + shock for earned in cournot(a, b, c)]

    held = []
    for seed in range(10):
        found = tournament(shares(), [[0.1], [0.3]], play=lucky, matches=20, seed=seed)
        for player, made in zip(found.players, (0.1, 0.3)):
            low, high = player["mean_score_interval"]
            held.append(low <= made * (0.6 - made) <= high)
            assert 0.012 < high - low < 0.03
    assert sum(held) >= 17


@pytest.mark.parametrize(
    ("keywords", "message"), [({"seats": 3, "ecology": 5}, "two players"), ({"seats": 12}, "at most 2 players")]
)
def test_what_is_out_of_reach_is_refused(keywords, message):
    with pytest.raises(InputError, match=message):
        tournament(shares(), [[0.1], [0.2], [0.3]], play=cournot, **keywords)
