"""A contest's own points, one entry for each person, and an exact budget."""

import math
import shlex
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest

import blotto_oracle as oracle
from evo_blotto import InputError, load
from evo_blotto.contest.field import Entry, Field
from evo_blotto.contest.proof import prove
from evo_blotto.contest.search import Search
from evo_blotto.games import blotto
from evo_blotto.games.blotto.operators import random_allocation
from evo_blotto.games.blotto.replies.annealing import anneal
from evo_blotto.games.blotto.searches import Ranking
from places import TESTS

FIELDS = TESTS / "fields"


def more_battles(mine, theirs):
    return sum(ours > others for ours, others in zip(mine, theirs))


@pytest.mark.parametrize("options", [{}, {"victory": "majority", "weights": "rising"}, {"scoring": more_battles}])
def test_the_table_the_search_and_the_proof_follow_the_points(options):
    rules = blotto.Rules(9, 4, **options)
    war = oracle.under(blotto.Rules(9, 4) if rules.own else rules)
    rows = [tuple(random_allocation(9, 4)) for _ in range(25)]
    field = Field([Entry(row, "", troops) for row, troops in enumerate(rows)], 9)
    outcomes = {tuple(each): [war(each, row) for row in rows] for each in oracle.allocations(9, 4)}
    best_replies = []
    for points in ["3,1,0", "1,0,0", "1,1,0", "0.3,0.1,-2"]:
        worth = dict(zip([1, 0, -1], map(Fraction, points.split(","))))
        earned = {reply: sum(map(worth.get, results)) for reply, results in outcomes.items()}
        totals = [earned[row] - worth[0] for row in rows]
        for standing in blotto.rank(rules, field, points=points):
            total = totals[standing.entry.row]
            assert (standing.points, standing.rank) == (float(total), 1 + sum(other > total for other in totals))

        most = max(earned.values())
        best_replies.append({reply for reply in earned if earned[reply] == most})
        search = Search(rules, Ranking(points=points), *field.scaled)
        starts = np.array(rows[:6])
        ends = anneal(rules, starts, np.array(rows), np.ones(25), 200, 0.03, 0, ranking=search.ranking)
        assert earned[tuple(search.best_first(ends)[0])] == most
        if not rules.own:
            start = np.array([9, 0, 0, 0])
            reply, proved = prove(rules, search.enemies, search.enemy_scale, search.ranking, start, math.inf)
            assert (earned[tuple(reply)], proved) == (most, True)
        entered = blotto.Entrant(rules, field, points=points).entered(rows[0])
        others = [total + worth[war(row, rows[0])] for total, row in zip(totals, rows)]
        assert entered.place == 1 + sum(other > earned[rows[0]] for other in others)
    assert not set.intersection(*best_replies)  # Or the points would have made no difference.


def test_the_commands_take_the_points(cli):
    file = FIELDS / "wins-only.csv"
    entries = cli("rank --points 1,0,0 --json", file)["entries"]
    assert [(each["name"], each["rank"]) for each in entries[:3]] == [("Heron", 1), ("Marten", 2), ("Stoat", 2)]
    Path("twins.csv").write_text("3,0,0\n" * 5)
    reply = cli("counter twins.csv --points 7,1,0 --json")
    assert (reply["points"], reply["proved"], reply["estimate"]["points_per_war"]) == (35, True, 7)
    rounds = cli("counter twins.csv twins.csv --next-round --points 7,1,0 --json")
    assert rounds["backtests"][0]["points"] == 35
    cli("evolve --field twins.csv --points 7,1,0 --generations 2 --effort 0 --out run")
    assert load("run").series("best", 0)[1][-1] == 35


@pytest.mark.parametrize("options", ["3,1", "3,0,1", "1,1,1", "a,b,c", "1e9,1,0", "3,1,0 --victory margin"])
def test_points_that_make_no_sense_are_refused(cli, options):
    for command in ("rank", "counter"):
        assert "points" in cli(f"{command} example --points {options}", code=2)


def test_one_entry_counts_for_each_person(cli):
    file = FIELDS / "resubmitted.csv"
    table = cli("rank --keep last --exact-budget --json", file)
    assert [(each["name"], each["wins"]) for each in table["entries"]] == [("Heron", 2), ("Marten", 1), ("Vole", 0)]
    assert [each["row"] for each in table["skipped"]] == [2, 6]
    assert [each["row"] for each in cli("counter --keep first --json", file)["skipped"]] == [5]
    assert "Heron: rows 2, 5" in cli("rank", file)
    assert "--exact-budget" in cli("rank --exact-budget --entry 1,1,1", file, code=2)


def kept(text, **options):
    Path("field.csv").write_text(text, "utf-8")
    return [entry.row for entry in blotto.read_field("field.csv", keep="last", **options).entries]


def test_who_is_one_person():
    assert kept("Name,B1,B2\nZoë  Li,1,2\nZOE\u0308 li,2,1\nAsh,3,0\nAsh,9,9\n,0,3\n,0,3\n") == [3, 4, 6, 7]
    form = "Name,Email,B1,B2\nAsh,a@example.org,1,2\nAsh,b@example.org,2,1\nAsh L,A@example.org,3,0\n"
    assert (kept(form, id="Email"), kept(form, id="Name")) == ([3, 4], [3, 4])
    assert kept(form.replace("Ash L", "Ash").replace("Ash,b", "Elm,b"), names="none") == [3, 4]
    assert kept('{"Ash": [1, 2, 3], "Elm": [2, 2, 2], "Ash": [6, 0, 0]}') == [2, 3]
    teams = "Team,Name,B1,B2\nRed,Ash,1,2\nRed,Elm,2,1\nBlue,Ash,3,0\n"
    assert kept(teams, names="Team") == [3, 4]
    for unclear in (teams, "B1,B2\n1,2\n2,1\n"):
        with pytest.raises(InputError, match="--id"):
            kept(unclear)


@pytest.mark.parametrize(
    ("name", "column", "count"), [("namesakes.csv", "Email Address", 3), ("teacher-address.csv", "Name", 4)]
)
def test_where_names_and_addresses_disagree_the_organiser_is_asked(name, column, count, cli):
    for names in ([], ["--names", "Name"], ["--names", "none"]):
        assert f"--id {shlex.quote(column)}" in cli("rank --keep last", FIELDS / name, *names, code=2)
    assert len(cli("rank --keep last --json", FIELDS / name, "--id", column)["entries"]) == count


def test_nobody_is_not_one_person():
    assert len(blotto.read_field(FIELDS / "anonymous.csv", keep="last").entries) == 7
    assert len(blotto.read_field(FIELDS / "anonymous.csv", keep="last", id="Email").entries) == 7
    assert len(blotto.read_field(FIELDS / "null-names.json", keep="last").entries) == 4
    assert kept("Name,B1,B2\nAnonymous,1,2\nanonymous,2,1\n-,3,0\n-,0,3\nAsh,1,2\n") == [2, 3, 4, 5, 6]


def test_an_id_tells_namesakes_apart_unless_it_counts_the_rows():
    assert kept("ID,Name,B1,B2\n1,Ash,1,2\n2,Ash,2,1\n3,Elm,3,0\n") == [3, 4]
    with pytest.raises(InputError, match="--id 'Student ID'"):
        kept("Student ID,Name,B1,B2\n7104,Ash,1,2\n5211,Ash,2,1\n9350,Elm,3,0\n")
