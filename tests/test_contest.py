import csv
import math
import runpy
from fractions import Fraction
from pathlib import Path

import numpy as np
import openpyxl
import pytest

import blotto_oracle as oracle
from evo_blotto import InputError, load
from evo_blotto.games import blotto
from evo_blotto.games.blotto.contest.counter import _coarse
from evo_blotto.games.blotto.contest.field import EXAMPLE, Entry, Field
from evo_blotto.games.blotto.contest.proof import prove
from evo_blotto.games.blotto.operators import random_allocation

ROOT = Path(__file__).parents[1]
DATA = ROOT.parent / "shared" / "data"
TROOPS = [
    (8, 1, 6, 5),
    (9, 1, 0, 10),
    (6, 6, 4, 4),
    (8, 1, 6, 5),
    (Fraction("2.5"), Fraction("7.5"), 5, 4),
    (0, 0, 0, 0),
]
LINES = ["8,1,6,5", "9,1,0,10", "6,6,4,4", "8,1,6,5", "2.5,7.5,5,4", "0,0,0,0"]


def read(text, encoding="utf-8", **options):
    Path("field.csv").write_bytes(text.encode(encoding))
    return blotto.read_field("field.csv", **options)


def lines(pattern, head=""):
    return head + "".join(pattern.format(line, n=n) + "\n" for n, line in enumerate(LINES, 1))


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (lines("{}"), "utf-8"),
        (lines("{}", "North,South,East,West\n"), "utf-8-sig"),
        (lines("{}").replace("\n", "\r"), "utf-8"),
        (lines("{}").replace("\n", "\r\n").replace(",", "\t"), "utf-16"),
        (lines("{}").replace(",", " "), "utf-8"),
        (lines("{}").replace(",", " , "), "utf-8"),
        (lines("Zoë;{};“€”", "sep=;\nName,A,B,C,D,Why\n").replace(",", ";").replace(".", ","), "cp1252"),
        (lines("{n},{}"), "utf-8"),
        (lines("{},10{n}"), "utf-8"),
        (lines("{n},{}", "Ticket,Castle 1,Castle 2,Castle 3,Castle 4\n"), "utf-8"),
        (lines("{},20", "a,b,c,d,Total\n"), "utf-8"),
        (lines("1{n},2026-01-0{n} 10:00,x,{},7", "ID,When,Name,a,b,c,d,Age\n"), "utf-8"),
        (lines("{}\n,,,\n", "Blotto contest, round 2\n\na,b,c,d\n"), "utf-8"),
        (lines('{},"I tried\n5,5,5,5\nand ""lost"", 2 times"', "a,b,c,d,why\n"), "utf-8"),
        (lines("{}", "1,2,3,4\n"), "utf-8"),
        (lines("x,{}") + "Class average,5,3,4,5\nStDev,1,1,1,1\nMax,2,2,2,2\n", "utf-8"),
        (lines("{}", "0,1,2,3\n"), "utf-8"),
        (lines("x,{}", "Name,2,3,5,10\n"), "utf-8"),
        (lines("x,{}", "Name,a,b,c,d\nPoints,4,3,2,1\n"), "utf-8"),
        (lines("{},0", "a,b,c,d,Soldiers left\n"), "utf-8"),
        (lines("{},20", "a,b,c,d,Total\n") + ",,,,0\n" * 9, "utf-8"),
    ],
)
def test_files_as_organisers_have_them(text, encoding):
    field = read(text, encoding)
    assert ([entry.troops for entry in field.entries], field.soldiers) == (TROOPS, 20)


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_names_keep_their_accents(encoding):
    assert read(lines("Zoë {n},{}", "Name,a,b,c,d\n"), encoding).entries[0][:2] == (2, "Zoë 1")


def test_one_foreign_name_among_many_numbers():
    text = "".join(EXAMPLE.read_text().splitlines(True)[:25]).replace("generated 1,", "壶匪闭费,")
    assert read(text).entries[0].name == "壶匪闭费"


def test_a_spreadsheet():
    book = openpyxl.Workbook()
    book.active.append(["Read me"])
    sheet = book.create_sheet("Entries")
    for row in [[], ["id", "a", "b", "c", "d"], *([n, *map(float, row)] for n, row in enumerate(TROOPS))]:
        sheet.append(row)
    sheet.append([9, 0.1 + 0.2, 19.7, "0", 0])
    book.save("field.xlsx")
    entries = blotto.read_field("field.xlsx").entries
    assert [entry.troops for entry in entries] == [*TROOPS, (Fraction("0.3"), Fraction("19.7"), 0, 0)]
    assert entries[0].row == 3
    book.copy_worksheet(sheet)
    book.save("field.xlsx")
    with pytest.raises(InputError, match="--sheet"):
        blotto.read_field("field.xlsx")
    assert blotto.read_field("field.xlsx", sheet="entries").entries == entries


def test_bad_rows_are_listed_and_never_guessed_at():
    bad = {
        "2p,1,6,5": "'2p'",
        "1O,1,4,5": "'1O'",
        "2 3,1,6,5": "'2 3'",
        "-1,10,6,5": "negative",
        "8,,6,5": "column B is empty",
        "8,6,6": "ends before column D",
        "nan,1,6,5": "'nan'",
        "8,1,6,5.00000000000000000001": "over budget: 20.00000000000000000001",
        "2,5,1,6,5": "more numbers",
    }
    field = read(lines("{}") * 3 + "\n".join([*bad, "0.1,0.2,19.7,0"]))
    assert [row for row, _ in field.skipped] == list(range(19, 28))
    assert all(word in reason for word, (_, reason) in zip(bad.values(), field.skipped))
    assert len(field.entries) == 19


def test_an_empty_cell_is_0_where_it_can_be_nothing_else():
    rows = [",,,20", ",9,6,5", ",8,8,4", "2,8,,10", ",7,7,6", ",1,9,10", ",5,5,5"]
    field = read("First name,Last name,a,b,c,d\n" + "".join(f"Ann,L,{row}\n" for row in rows))
    expected = [[int(cell or 0) for cell in row.split(",")] for row in rows[:-1]]
    assert [entry.allocation for entry in field.entries] == expected
    assert (field.entries[0].name, [row for row, _ in field.skipped]) == ("Ann L", [8])


def test_a_wrong_budget_drops_entries_and_never_battles():
    rows = "".join(",".join(map(str, random_allocation(100, 10))) + "\n" for _ in range(200))
    field = read(rows + "9,9,9,9,9,9,9,9,9,9\n", soldiers=90)
    assert (field.battles, len(field.entries), len(field.skipped)) == (10, 1, 200)
    with pytest.raises(InputError, match="over budget"):
        read("b1,b2,b3,b4\n5,5,5,5\n7,7,6,0\n8,1,6,5\n", soldiers=15)


def test_a_thousands_separator_is_not_read_as_a_decimal_comma():
    with pytest.raises(InputError, match="1,000 in row 2 seems to have a thousands separator"):
        read("500;500;1000\n1,000;1000;0\n0;0;2000\n")
    assert "ambiguous" in read("500;500;1000\n1,000;900;0\n0;0;2000\n").skipped[0].reason
    assert read("1\u00a0200,5;799,5\n").entries[0].allocation == [1200.5, 799.5]


def test_numbered_headings_give_the_order_of_battles():
    assert read("Castle 1,Castle 10,Castle 2\n5,3,2\n").entries[0].troops == (5, 2, 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no entries"),
        ("a,b,c\n", "no entries"),
        ("0,0,0\n", "no readable entry has any soldiers"),
        (lines("2026,{}") * 3, "--columns"),
        ('a,b,why\n1,1,"go big\n2,0,\n0,2,6 foot 2"\n1,1,\n', "swallow"),
        ("Name,Castle 1,Castle 2\nx,8%,92%\ny,1%,99%\n", "no entries"),
        (lines('{},"fine') + '1,1,9,9,"so" what\n', "quotation mark"),
    ],
)
def test_what_cannot_be_read_says_why(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("columns", ["B-E", "2-5", "p,q,r,s", "p:s", "b, 3..E"])
def test_naming_the_troop_columns(columns):
    assert [entry.troops for entry in read(lines("7,{}", "o,p,q,r,s\n"), columns=columns).entries] == TROOPS


def a_field(rules, count):
    """With duplicates, fractions and entries under budget."""
    rows = [
        [Fraction(x, 4) for x in random_allocation(4 * rules.soldiers - n % 3, rules.battles)] for n in range(count)
    ]
    rows += [random_allocation(rules.soldiers, rules.battles) for _ in range(count)]
    return Field([Entry(n, "", tuple(row)) for n, row in enumerate(rows + rows[:2])], rules.soldiers)


@pytest.mark.parametrize("victory", ["plurality", "majority", "margin"])
@pytest.mark.parametrize("weights", ["equal", "rising"])
@pytest.mark.parametrize("rf", [0, 0.5, 1])
def test_rank_counter_and_the_proof_match_brute_force(victory, weights, rf):
    rules = blotto.Rules(9, 4, victory, weights, rf)
    field, war = a_field(rules, 6), oracle.under(rules)
    rows = [entry.troops for entry in field.entries]
    points = oracle.round_robin(rules, rows)
    for rank, entry, wins, ties, losses, total in blotto.rank(rules, field):
        signs = np.sign([war(entry.troops, other) for other in rows]).tolist()
        assert (wins, ties + 1, losses, total) == (signs.count(1), signs.count(0), signs.count(-1), points[entry.row])
        assert rank == 1 + sum(other > total for other in points)

    def score(reply):
        return float(sum(1 + war(reply, row) for row in rows))

    most = max(map(score, oracle.allocations(9, 4)))
    enemies, scale, _ = _coarse(rules, *field.scaled)
    reply, proved = prove(rules, enemies, scale, np.array([9, 0, 0, 0]), math.inf)
    assert (score(reply.tolist()), proved, reply.sum()) == (most, True, 9)
    best = (result := blotto.counter(rules, field)).best
    assert (score(best.allocation), best.points, result.proved) == (most, most, True)
    assert best.place == 1 + sum(other > most for other in oracle.round_robin(rules, [*rows, best.allocation]))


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
    assert "exists" in cli("rank table.csv --out table.csv", code=2)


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
def test_the_riddlers_contests(name, count, winner, record, reply):
    field, rules = blotto.read_field(DATA / name), blotto.Rules(100, 10, weights="rising")
    first = blotto.rank(rules, field)[0]
    assert (len(field.entries), first.entry.allocation, first[2:5]) == (count, winner, record)
    result = blotto.counter(rules, field, time_limit=0)
    assert (result.best.points, len(result.alternatives)) == (reply, 4)
