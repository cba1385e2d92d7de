import csv
import math
import runpy
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from sample_field import TROOPS, lines

import blotto_oracle as oracle
from evo_blotto import load
from evo_blotto.contest.field import Entry, Field
from evo_blotto.contest.proof import prove
from evo_blotto.contest.reading import EXAMPLE
from evo_blotto.contest.search import Search
from evo_blotto.games import blotto
from evo_blotto.games.blotto.operators import random_allocation
from evo_blotto.games.blotto.searches import Ranking
from places import ROOT

DATA = ROOT.parent / "shared" / "data"


def a_field(rules, count):
    """With duplicates, fractions and entries under budget."""
    rows = [
        [Fraction(x, 4) for x in random_allocation(4 * rules.soldiers - n % 3, rules.battles)] for n in range(count)
    ]
    rows += [random_allocation(rules.soldiers, rules.battles) for _ in range(count)]
    return Field([Entry(n, "", tuple(row)) for n, row in enumerate(rows + rows[:2])], rules.soldiers)


@pytest.mark.parametrize("victory", ["plurality", "majority", "margin"])
@pytest.mark.parametrize("weights", ["equal", pytest.param("rising", marks=pytest.mark.slow)])
@pytest.mark.parametrize("rf", [0, 0.5, 1])
def test_rank_counter_and_the_proof_match_brute_force(victory, weights, rf):
    rules = blotto.Rules(9, 4, victory, weights, rf)
    field, war = a_field(rules, 6), oracle.under(rules)
    rows = [entry.troops for entry in field.entries]
    points = oracle.round_robin(rules, rows)
    for rank, entry, wins, ties, losses, total, _ in blotto.rank(rules, field):
        signs = np.sign([war(entry.troops, other) for other in rows]).tolist()
        assert (wins, ties + 1, losses, total) == (signs.count(1), signs.count(0), signs.count(-1), points[entry.row])
        assert rank == 1 + sum(other > total for other in points)

    def score(reply):
        return float(sum(1 + war(reply, row) for row in rows))

    most = max(map(score, oracle.allocations(9, 4)))
    search = Search(rules, Ranking(), *field.scaled)
    reply, proved = prove(rules, search.enemies, search.enemy_scale, Ranking(), np.array([9, 0, 0, 0]), math.inf)
    assert (score(reply.tolist()), proved, reply.sum()) == (most, True, 9)
    best = (result := blotto.counter(rules, field)).best
    assert (score(best.allocation), best.points, result.proved) == (most, most, True)
    assert best.place == 1 + sum(other > most for other in oracle.round_robin(rules, [*rows, best.allocation]))


@pytest.mark.slow
def test_no_proof_is_claimed_where_a_box_would_overflow():
    rules = blotto.Rules(20, 8, weights=[2**k for k in range(8)], redistribution=0.91)
    assert not blotto.counter(rules, Field([Entry(1, "", (0,) * 7 + (20,))], 20)).proved


def test_the_search_works_where_its_forces_are_rounded():
    rules = blotto.Rules(1000, 8, redistribution=0.91)
    field = Field([Entry(n, "", tuple(random_allocation(1000, 8))) for n in range(10)], 1000)
    assert blotto.counter(rules, field).best.wins == 10


def test_counter_says_when_it_has_no_proof():
    field = blotto.read_field("example")
    assert not blotto.counter(blotto.Rules(100, 10), field, time_limit=0).proved
    assert not blotto.counter(blotto.Rules(100, 10, redistribution=0.37), Field(field.entries[:9], 100)).proved


def test_cross_validation_sees_through_a_fit_to_luck():
    rules = blotto.Rules(100, 10)
    field = Field([Entry(n, "", tuple(random_allocation(100, 10))) for n in range(15)], 100)
    best, _, others, estimate = blotto.counter(rules, field, time_limit=0)
    assert best.points == 30
    assert estimate.points_per_war < 1.8
    assert all(np.abs(np.subtract(other.allocation, best.allocation)).sum() > 20 for other in others)


def test_entrants_text_stays_text(cli):
    Path("in.csv").write_text('name,a,b\n=1+1,3,1\n"\x1b[2J[bold]\nx",2,2\n@x,9,9\n')
    said = cli("rank in.csv --soldiers 4 --out table.csv")
    assert "?[2J[bold] x" in said
    rows = list(csv.DictReader(Path("table.csv").read_text("utf-8-sig").splitlines(True)))
    assert [(row["rank"], row["name"][:5]) for row in rows] == [("1", "'=1+1"), ("1", "\x1b[2J[")]
    assert [entry["allocation"] for entry in cli("rank table.csv --json")["entries"]] == [[3, 1], [2, 2]]
    assert cli("rank in.csv --soldiers 4 --json")["skipped"] == [{"row": 4, "reason": "over budget: 18 soldiers of 4"}]
    assert "exists" in cli("rank table.csv --out in.csv", code=2)
    assert "input" in cli("rank table.csv --out table.csv", code=2)


def test_counter_pools_files(cli):
    Path("a.csv").write_text(lines("{}"))
    Path("b.csv").write_text("1,1,1\n")
    once, twice = cli("counter a.csv --json"), cli("counter a.csv a.csv --json")
    assert (twice["wins"], twice["proved"]) == (2 * once["wins"], True)
    assert "Proved" in cli("counter a.csv")
    Path("ab.csv").write_text("North,South\n3,1\n")
    Path("ba.csv").write_text("South,North\n1,3\n")
    assert "different orders" in cli("counter ab.csv ba.csv", code=2)
    assert cli("counter ab.csv ba.csv --columns north,south --weights 1,2 --json")["wins"] == 2
    assert "different games" in cli("counter a.csv b.csv", code=2)


def test_evolve_against_a_field_and_resume_without_the_file(cli):
    Path("a.csv").write_text(lines("{}"))
    cli("evolve --field a.csv --generations 2 --size 8 --seed 1 --out run")
    Path("a.csv").unlink()
    champion = cli("resume run --generations 4 --json")["champion"]
    assert load("run").logbook[-1]["best"] == sum(1 + oracle.war(champion, entry) for entry in TROOPS)


def test_the_example_field_is_what_its_program_prints(capsys):
    runpy.run_path(str(ROOT / "examples" / "generate_field.py"), run_name="__main__")
    assert capsys.readouterr().out == EXAMPLE.read_text()


@pytest.mark.skipif(not DATA.exists(), reason="the Riddler's files are not part of the project")
@pytest.mark.parametrize(
    ("name", "count", "winner", "record", "reply"),
    [
        ("riddler-1.csv", 1387, [3, 5, 8, 10, 13, 1, 26, 30, 2, 2], (1162, 10, 214), 2 * 1272 + 4),
        ("riddler-2.csv", 932, [0, 1, 2, 16, 21, 3, 2, 1, 32, 22], (751, 5, 175), 2 * 792 + 10),
    ],
)
@pytest.mark.slow
def test_the_riddlers_contests(name, count, winner, record, reply):
    field, rules = blotto.read_field(DATA / name), blotto.Rules(100, 10, weights="rising")
    first = blotto.rank(rules, field)[0]
    assert (len(field.entries), first.entry.allocation, first[2:5]) == (count, winner, record)
    result = blotto.counter(rules, field, time_limit=0)
    assert (result.best.points, len(result.alternatives)) == (reply, 4)
