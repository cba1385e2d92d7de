"""Reading a field: every number in a file is a troop, or is named as left out."""

import json
import random
import re
import shlex
import statistics
from fractions import Fraction
from pathlib import Path

import numpy as np
import openpyxl
import pytest
from sample_field import TROOPS, lines

from evo_blotto import InputError
from evo_blotto.contest.reading import EXAMPLE
from evo_blotto.games import blotto
from evo_blotto.games.blotto.operators import random_allocation
from places import TESTS


def read(text, encoding="utf-8", **options):
    Path("field.csv").write_bytes(text.encode(encoding))
    return blotto.read_field("field.csv", **options)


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
        (lines("x,{}") + "Class average,5.6,2.8,3.5,4.7\n", "utf-8"),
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
    with pytest.raises(InputError, match="1,000 seems to have a thousands separator"):
        read("500;500;1000\n1,000;1000;0\n0;0;2000\n")
    with pytest.raises(InputError, match="thousands separator"):
        read("500;500;1000\n1,000;900;0\n0;0;2000\n")
    assert read("1\u00a0200,5;799,5\n").entries[0].allocation == [1200.5, 799.5]


def test_numbered_headings_give_the_order_of_battles():
    assert read("Castle 1,Castle 10,Castle 2\n5,3,2\n").entries[0].troops == (5, 2, 3)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no entries"),
        ("a,b,c\n", "no entries"),
        ("0,0,0\n", "--soldiers"),
        (lines("2026,{}") * 3, "--columns"),
        ('a,b,why\n1,1,"go big\n2,0,\n0,2,6 foot 2"\n1,1,\n', "swallow"),
        ('{"Ann": 87, "Bob": 602, "Cy": 605}', "no entries"),
        ("Team,Castle,Troops\na,1,2\na,2,1\nb,1,3\nb,2,0\nb,2,1\n", "row 6 .* repeats"),
        (lines('{},"fine') + '1,1,9,9,"so" what\n', "quotation mark"),
    ],
)
def test_what_cannot_be_read_says_why(text, message):
    with pytest.raises(InputError, match=message):
        read(text)


@pytest.mark.parametrize("columns", ["B-E", "2-5", "p,q,r,s", "p:s", "b, 3..E"])
def test_naming_the_troop_columns(columns):
    assert [entry.troops for entry in read(lines("7,{}", "o,p,q,r,s\n"), columns=columns).entries] == TROOPS


NAMES = ["Ash", "Birch Lee", "Cedar", "Max", "Average Joe", "Hazel O'Neil", "Ivy", "Team 7", "Zoë", "Mean Machine"]
PLACES = ["North", "South", "East", "West", "Keep", "Moat", "Gate", "Mill", "Ford", "Pass"]


def joined(*parts, sep=","):
    flat = [cell for part in parts for cell in (part if isinstance(part, list | tuple) else [part])]
    return sep.join(map(str, flat))


class Contest:
    """A random field, and the pieces from which files of it are put together."""

    def __init__(self, seed):
        random.seed(seed)
        self.soldiers, self.battles = random.choice([(20, 4), (20, 5), (100, 10), (100, 6), (50, 7), (30, 3)])
        count = random.choice([6, 8, 12, 30])
        self.troops = [random_allocation(self.soldiers, self.battles) for _ in range(count)]
        self.names = [NAMES[n] if n < len(NAMES) else f"Pupil {chr(87 + n)}x" for n in range(count)]
        self.scores = sorted((random.randrange(4, 60) for _ in range(count)), reverse=True)
        self.castles = [f"Castle {n}" for n in range(1, self.battles + 1)]
        self.places = PLACES[: self.battles]

    def each(self, line):
        """A line for each entry, from its place, name, troops and score."""
        rows = zip(range(1, len(self.troops) + 1), self.names, self.troops, self.scores)
        return [line(*row) for row in rows]

    def table(self, top=(), bottom=()):
        return [joined("Name", self.places), *top, *self.each(lambda p, n, t, s: joined(n, t)), *bottom]

    def bare(self):
        return [joined(troops) for troops in self.troops]

    def statistic(self, function, digits=2, rows=None):
        return [round(function(column), digits) for column in zip(*(rows or self.troops))]

    def mean(self, digits=2, rows=None):
        return self.statistic(statistics.fmean, digits, rows)

    def turned(self, labels):
        return [joined(label, list(column)) for label, column in zip(labels, zip(*self.troops))]


def by_class(c):
    rows = c.table()
    first, second = (joined("", c.mean(3, part)) for part in (c.troops[:3], c.troops[3:]))
    return [*rows[:4], first, "", *rows[4:], second]


def all_statistics(c, labels):
    functions = [sum, statistics.fmean, statistics.median, statistics.stdev, min, max]
    return [joined(label, c.statistic(function)) for label, function in zip(labels, functions)]


LAYOUTS = {
    "cells": lambda c: c.table(),
    "bare": Contest.bare,
    "ids and scores": lambda c: c.each(lambda p, n, t, s: joined(p, t, s)),
    "a rank, a name and a record": lambda c: c.each(lambda p, n, t, s: joined(p, n, t, s, s // 2, 60 - s)),
    "nearly the same number beside": lambda c: [
        joined("Name", c.castles, "Confidence"),
        *c.each(lambda p, n, t, s: joined(n, t, 3 + (p == 2))),
    ],
    "totals without a heading": lambda c: c.each(lambda p, n, t, s: joined(n, t, c.soldiers)),
    "titles with numbers": lambda c: ["Blotto 2026", joined("Soldiers", c.soldiers), "", *c.table()],
    "headings twice": lambda c: [*c.table()[:3], *c.table()[:1], *c.table()[3:]],
    "markdown": lambda c: [
        f"| Name | {joined(c.places, sep=' | ')} |",
        "|---" * (c.battles + 1) + "|",
        *c.each(lambda p, n, t, s: f"| {joined(n, t, sep=' | ')} |"),
    ],
    "lined up": lambda c: c.each(lambda p, n, t, s: f"{n:16}" + "".join(f"{x:5}" for x in t)),
    "brackets": lambda c: c.each(lambda p, n, t, s: str(t)),
    "brackets and a score": lambda c: c.each(lambda p, n, t, s: f"{t} {s / 2}"),
    "a score and brackets": lambda c: c.each(lambda p, n, t, s: f"{s}, {t}"),
    "a league table": lambda c: ["Results, round 2", *c.each(lambda p, n, t, s: f"{p}. {n}: {joined(t)} ({s} points)")],
    "tuples and names": lambda c: c.each(lambda p, n, t, s: f"{tuple(t)} - {n}"),
    "numpy": lambda c: c.each(lambda p, n, t, s: str(np.array(t))),
    "python": lambda c: ["entries = [", *c.each(lambda p, n, t, s: f"    {t},  # {n}"), "]"],
    "one line": lambda c: [str([tuple(troops) for troops in c.troops])],
    "a colon and spaces": lambda c: c.each(lambda p, n, t, s: f"{n}: {joined(t, sep=' ')}"),
    "a space and commas": lambda c: c.each(lambda p, n, t, s: f"{n} {joined(t)}"),
    "commas and then a name": lambda c: c.each(lambda p, n, t, s: f"{joined(t, sep=', ')} {n}"),
    "only spaces": lambda c: c.each(lambda p, n, t, s: joined(n.replace("7", "Seven"), t, s, sep=" ")),
    "place, list and score": lambda c: c.each(lambda p, n, t, s: f"{p} {joined(t)} {s}"),
    "a tab and a list": lambda c: c.each(lambda p, n, t, s: f"{n}\t{joined(t, sep=', ')}\t{s}"),
    "a list in a cell": lambda c: ["When,Name,Troops", *c.each(lambda p, n, t, s: f'2026-01-{p:02},{n},"{joined(t)}"')],
    "a spaced list in a cell": lambda c: c.each(lambda p, n, t, s: joined(p, n, joined(t, sep=" "), s)),
    "a form's text box": lambda c: [
        "Name;Answer;Score",
        *c.each(
            lambda p, n, t, s: joined(n, [str(t), joined(t), joined(t, sep=" "), joined(t, sep="-")][p % 4], s, sep=";")
        ),
    ],
    "json": lambda c: [json.dumps(c.troops)],
    "json by name": lambda c: [json.dumps(dict(zip(c.names, c.troops)), indent=2)],
    "json objects": lambda c: [json.dumps(c.each(lambda p, n, t, s: {"id": p, "name": n, "troops": t, "score": s}))],
    "json with the rules": lambda c: [
        json.dumps(
            {
                "soldiers": c.soldiers,
                "weights": list(range(1, c.battles + 1)),
                "contest": {"entries": c.each(lambda p, n, t, s: {"name": n, "plan": {"troops": t}})},
            }
        )
    ],
    "json objects by name": lambda c: [json.dumps(dict(c.each(lambda p, n, t, s: (n, {"troops": t, "score": s}))))],
    "json pairs": lambda c: [json.dumps(c.each(lambda p, n, t, s: [n, t]))],
    "json keys": lambda c: [json.dumps(c.each(lambda p, n, t, s: {"name": n} | dict(zip(c.castles, t))))],
    "json lines": lambda c: c.each(lambda p, n, t, s: json.dumps({"name": n, "troops": joined(t)})),
    "json keys that are numbers": lambda c: [
        json.dumps(dict(c.each(lambda p, n, t, s: (n, {str(k): x for k, x in enumerate(t, 1)}))))
    ],
    "a record beside headed castles": lambda c: [
        joined("Id", "win", "loss", "tie", [f"castle{n}" for n in range(1, c.battles + 1)], "took part"),
        *c.each(lambda p, n, t, s: joined(s, s // 2, 40 - s // 2 - p % 3, p % 3, t, 1)),
    ],
    "a total and a check": lambda c: [
        joined("Name", c.places, "Total", "Off by"),
        *c.each(lambda p, n, t, s: joined(n, t, c.soldiers, 0)),
    ],
    "the long form": lambda c: [
        "Battle;Player;Soldiers",
        *(f"{c.places[k]};{n};{t[k]}" for k in range(c.battles) for n, t in zip(c.names, c.troops)),
    ],
    "dashes": lambda c: c.each(lambda p, n, t, s: joined(n, [x or "–" for x in t], "-")),
    "json by battle": lambda c: [json.dumps(dict(zip(c.castles, zip(*c.troops))))],
    "columns": lambda c: [joined("", c.names), *c.turned(c.places)],
    "bare columns": lambda c: [joined(column) for column in zip(*c.troops)],
    "columns with numbered battles": lambda c: [joined("Castle", c.names), *c.turned(range(1, 11))],
    "columns with totals and means": lambda c: [
        "Our contest",
        joined("Battle", c.names, "Average"),
        *(joined(row, mean) for row, mean in zip(c.turned(c.castles), c.mean())),
        joined("Total", [c.soldiers] * (len(c.names) + 1)),
    ],
    "a mean on top": lambda c: c.table(top=[joined("Mean", c.mean(1))]),
    "a mean above the headings": lambda c: [joined("", c.mean()), *c.table()],
    "a mean amid the entries": lambda c: [*c.table()[:3], joined("", c.mean()), *c.table()[3:]],
    "a mean in another language": lambda c: c.table(bottom=[joined("Keskiarvo", c.mean())]),
    "a rounded mean": lambda c: c.table(bottom=[joined("Average", c.mean(None))]),
    "a rounded mean with no label": lambda c: c.table(bottom=[joined("", c.mean(None))]),
    "a mean with no names at all": lambda c: [*c.bare(), joined(c.mean(15))],
    "a mean of lists": lambda c: [*c.each(lambda p, n, t, s: f"{n}: {t}"), f"Field: {c.mean()}"],
    "a mean for each class": by_class,
    "every statistic": lambda c: c.table(bottom=all_statistics(c, ["Sum", "Mean", "Median", "SD", "Min", "Max"])),
    "every statistic with no label": lambda c: c.table(bottom=all_statistics(c, [""] * 6)),
    "worth": lambda c: c.table(top=[joined("Castle value", list(range(1, c.battles + 1)))]),
    "worth at the end": lambda c: c.table(bottom=[joined("Weights", [2] * c.battles)]),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_field(layout):
    for seed in range(12):
        contest = Contest(seed)
        text = "\n".join(LAYOUTS[layout](contest))
        field = read(text)
        assert ([entry.allocation for entry in field.entries], field.soldiers) == (contest.troops, contest.soldiers), (
            text
        )
        if "Birch Lee" in text and "a form" not in layout:
            assert field.entries[1].name == "Birch Lee"


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("1,2,7\n7,1,2\n2,7,1\n", ["--layout rows", "--layout columns"]),
        ("7,9,2,9\n7,1,6,13\n7,4,4,12\n7,0,17,3\n7,11,8,1\n", ["--columns A-D", "--columns B-D"]),
        ("9,2,9,1,1,18\n1,6,13,7,7,6\n4,4,12,0,20,0\n0,17,3,9,9,2\n8,8,4,2,3,15\n", ["--columns A-F", "--columns D-F"]),
        (
            "a: [9,2,9] [1,1,18]\nb: [1,6,13] [7,7,6]\nc: [4,4,12] [0,20,0]\n",
            ["--columns 'list 1'", "--columns 'list 2'"],
        ),
        ('{"old": [[1,2],[3,0]], "new": [[2,2],[4,0]]}', ["--sheet"]),
        ("Team,3,2,1\nAsh,1,5,3\nElm,7,2,0\nFir,2,3,4\nOak,0,1,8\n", ["--columns D,C,B", "--columns B-D"]),
    ],
)
def test_two_readings_are_refused_with_the_options_that_settle_it(text, options, cli):
    Path("field.txt").write_text(text)
    message = cli("rank field.txt", code=2)
    assert all(option in message for option in options)
    if len(options) == 2:
        first, second = (cli("rank field.txt --json", *shlex.split(option))["entries"] for option in options)
        assert first != second


FIELDS = TESTS / "fields"


@pytest.mark.parametrize(
    "name",
    [
        "control.csv",
        "results-table.csv",
        "left-column.csv",
        "numbered-teams.txt",
        "long-form.csv",
        "dash-for-zero.csv",
        "allocations-as-keys.json",
        "markdown-table.md",
        "percent.csv",
        "aligned-table.txt",
        "average-on-top.csv",
        "average-then-note.csv",
        "average-unlabelled.csv",
        "bracket-lists.txt",
        "bracket-lists-with-score.txt",
        "comment-with-lists.csv",
        "lists.json",
        "name-colon.txt",
        "number-beside.csv",
        "one-cell.csv",
        "transposed.csv",
        "worth-row.csv",
    ],
)
def test_one_field_in_many_files(name):
    field = blotto.read_field(FIELDS / name)
    standings = sorted(blotto.rank(blotto.Rules(field.soldiers, 5), field), key=lambda each: each.entry.row)
    assert [each.points for each in standings] == [2, 8, 5, 9, 4, 2]
    assert field.entries[0].allocation == ([45, 10, 15, 25, 5] if "percent" in name else [9, 2, 3, 5, 1])
    assert field.entries[0].name in ("Ash", "Team 1", "")


def test_keys_that_are_numbers_go_in_numeric_order(cli):
    assert cli("rank --weights rising --json", FIELDS / "sorted-keys.json")["entries"][0]["name"] == "Gus"


def test_the_budget_and_the_battles_narrow_the_readings():
    text = "7,9,2,9\n7,1,6,13\n7,4,4,12\n7,0,17,3\n7,11,8,1\n"
    assert [read(text, soldiers=soldiers).battles for soldiers in (20, 27)] == [3, 4]
    assert [read(text, battles=battles).soldiers for battles in (3, 4)] == [20, 27]


def test_a_range_of_columns_is_all_headings_or_all_places():
    text = lines("{n},{}", "id,A,B,C,D\n")
    assert [entry.troops for entry in read(text, columns="B-E").entries] == TROOPS
    with pytest.raises(InputError, match="--columns 2,3,4,5, and for the places --columns 1,2,3,4"):
        read(text, columns="A-D")


def test_left_is_a_battle_beside_right():
    assert read("Left,Centre,Right\n1,2,7\n5,5,0\n3,3,4\n9,0,1\n").battles == 3


def test_an_entrant_may_equal_the_mean():
    assert len(blotto.read_field(FIELDS / "entrant-at-the-mean.csv").entries) == 5
    last = "Team,B1,B2,B3\nAsh,4,0,2\nBirch,1,3,2\nElm,0,2,4\nFir,5,1,0\nCedar,2.5,1.5,2\nAverage,2.5,1.5,2\n"
    assert [entry.name for entry in read(last).entries] == ["Ash", "Birch", "Elm", "Fir", "Cedar"]
    assert len(read("Name,a,b,c\nAnn,8,2,2\nBob,2,8,2\nCy,2,2,8\nDee,5,3,4\nEd,3,5,4\nMax,4,4,4\n").entries) == 6
    assert len(read("8,2,2\n2,8,2\n2,2,8\n5,3,4\n3,5,4\n4,4,4\n", layout="rows").entries) == 6
    tenths = "A,3.3,3.3,3.4\nB,4.1,4.1,1.8\nC,1.7,4.2,4.1\nD,4.2,1.6,4.2\nE,5.2,4.3,0.5\nF,0.4,5.1,4.5\nG,4.4,0.3,5.3\n"
    assert len(read(tenths).entries) == 7


def test_a_first_row_that_is_mostly_empty_is_an_entry():
    assert read("Ann,20,,,\nBob,9,1,0,10\nCy,6,6,4,4\nDee,5,5,5,5\n").entries[0] == (1, "Ann", (20, 0, 0, 0))


@pytest.mark.parametrize("comment", ["I expect 4,4,4,4,4 or 1,2,3,4,5.\n\nSo I go high.", "Either\n5,5,5,5\n8,1,6,5"])
def test_a_comment_of_several_lines_is_one_cell(comment):
    field = read(lines("{},no", "a,b,c,d,why\n") + f'1,1,9,9,"{comment}"\n')
    assert (len(field.entries), field.skipped) == (7, [])


def test_error_cells_and_hidden_sheets():
    book = openpyxl.Workbook()
    for row in [["Ann", 8, 1, 6, 5], ["Bob", 10, "#REF!", 0, 10], ["Cy", 6, 6, 4, 4]]:
        book.active.append(row)
    book.copy_worksheet(book.active).sheet_state = "hidden"
    book.save("field.xlsx")
    field = blotto.read_field("field.xlsx")
    assert (field.skipped, field.left_out) == ([(2, "not a number: column C is '#REF!'")], ["hidden sheet Sheet Copy"])
    book.active.delete_rows(1, 3)
    book.save("field.xlsx")
    with pytest.raises(InputError, match="no visible sheet"):
        blotto.read_field("field.xlsx")
    assert len(blotto.read_field("field.xlsx", sheet="Sheet Copy").entries) == 2


def test_a_duration_too_long_for_python_gets_a_message():
    book = openpyxl.Workbook()
    book.active.append([5, 5, 1e12])
    book.active["C1"].number_format = "[h]:mm:ss"
    book.save("field.xlsx")
    with pytest.raises(InputError, match="can't be read as a spreadsheet"):
        blotto.read_field("field.xlsx")


def test_bytes_that_are_no_text_name_the_encoding():
    Path("field.csv").write_bytes(b"Ann\x81,1,2\n")
    with pytest.raises(InputError, match="not in the encoding UTF-8"):
        blotto.read_field("field.csv")


def test_the_table_comes_first_and_then_what_was_left_out_by_reason(cli):
    rows = ["Name,a,b,c,Age", "Points,1,2,3,", "A,9,9,9,1", "B,x,1,1,2", "C,9,9,8,3"]
    rows += [f"D{n},{n},{n * n % 5},{12 - n - n * n % 5},{20 + n}" for n in range(8)]
    Path("field.csv").write_text("\n".join(rows))
    assert cli("rank field.csv").splitlines()[-4:] == [
        "Left out of field.csv: 4 rows.",
        "  The battles' worth: row 2 (labelled 'Points'. To play with it, give --weights 1,2,3)",
        "  Over budget: rows 3 (27 soldiers of 12), 5 (26 soldiers of 12)",
        "  Not a number: row 4 (column B is 'x')",
    ]
    assert cli("rank field.csv --json")["left_out"] == ["column E (Age)"]
    assert "table.csv" in cli("rank field.csv --out table.xlsx", code=2)


def test_the_long_form_has_no_battle_for_a_total_and_no_entrant_for_a_spelling():
    clean = (TESTS / "fields" / "long-form.csv").read_text()
    field = read(clean.replace("Ash,1,", "ASH,\uff11,") + "Total,90,120\n")
    assert [entry.troops for entry in field.entries] == [entry.troops for entry in read(clean).entries]
    assert [row for row, _ in field.skipped] == [32]


@pytest.mark.parametrize("name", ["sorted-keys.json", "long-form.csv"])
def test_a_code_fence_changes_nothing(name):
    clean = TESTS / "fields" / name
    Path(name).write_text(f"```text\n{clean.read_text().strip()}\n```\n")
    assert blotto.read_field(name).typed() == blotto.read_field(clean).typed()


def test_broken_json_is_never_one_long_entry():
    text = "The entries\n" + (TESTS / "fields" / "sorted-keys.json").read_text()
    for name, cause in (("field.json", "JSON"), ("field.txt", "one entry|no entries")):
        Path(name).write_text(text)
        with pytest.raises(InputError, match=cause):
            blotto.read_field(name)


@pytest.mark.parametrize("name", ["record-beside.csv", "record-bare.csv"])
def test_a_record_beside_the_troops_is_never_taken_for_battles(name, cli):
    message = cli("rank", FIELDS / name, code=2)
    assert re.findall(r"--columns (\S+)", message) == ["G-I", "B-F", "B-I"]
    assert cli("rank --columns B-F --json", FIELDS / name)["entries"][0]["name"] == "Ash"


@pytest.mark.parametrize("seed", range(20))
def test_the_troops_are_offered_wherever_a_record_stands_and_whoever_misses_the_budget(seed):
    contest = Contest(seed)
    rows = []
    for place, (name, troops) in enumerate(zip(contest.names, contest.troops)):
        record = random_allocation(len(contest.troops) - 1, 3)
        if place == seed % 10:
            troops = [troops[0] + 1, *troops[1:]]
        rows.append(joined(name, record, troops) if seed % 2 else joined(name, troops, record))
    first = 4 if seed % 2 else 1
    right = f"--columns {chr(65 + first)}-{chr(64 + first + contest.battles)} "
    with pytest.raises(InputError, match=right):
        read("\n".join(rows))


def test_headings_that_name_the_battles_settle_it():
    rows = (FIELDS / "record-bare.csv").read_text()
    assert read("Name,Hill 1,Hill 2,Hill 3,Hill 4,Hill 5,W,D,L\n" + rows).battles == 5
    with pytest.raises(InputError, match="--columns B-F"):
        read("Name,Hill 1,Hill 2,Hill 3,Hill 4,Keep\n" + "\n".join(row[:-6] for row in rows.splitlines()))


def test_a_number_amid_the_troops_needs_an_option():
    text = "Name,North,Lucky,South\nAsh,1,7,9\nElm,4,13,6\nFir,8,3,2\n"
    with pytest.raises(InputError, match="--columns"):
        read(text)
    assert read(text, columns="North,South").typed() == ["1 9", "4 6", "8 2"]


def test_no_list_is_lost():
    assert len(blotto.read_field(FIELDS / "wrapped-list.txt").entries) == 5
    assert read("Ash: [9, 2,\n 3, 6]\nElm: [4, 4,\n 4, 8]\nFir: [1, 7, 9, 3]").entries[2] == (5, "Fir", (1, 7, 9, 3))
    with pytest.raises(InputError, match="line 2 "):
        blotto.read_field(FIELDS / "two-on-a-line.txt")


@pytest.mark.parametrize(("name", "place"), [("trailing-comma.json", 168), ("python-dicts.txt", 2)])
def test_what_starts_like_json_is_json(name, place):
    with pytest.raises(InputError, match=f"line 1 column {place} "):
        read((FIELDS / name).read_text())


def test_a_name_is_one_value_of_a_line():
    dicts = "Round 1\n" + (FIELDS / "python-dicts.txt").read_text()
    lines = "Ash, 555 0101, F: [9,2,3]\nBea, 555 0102, A: [4,4,6]\nCarl, 555 0103, B: [0,7,7]"
    for text in (dicts, lines):
        assert [entry.name for entry in read(text).entries] == ["Ash", "Bea", "Carl"]


@pytest.mark.parametrize("name", ["Media", "Sum", "Total", "Class average", "Min", "Points", "Team", "Mode", ""])
def test_a_legal_entry_counts_whatever_its_name(name):
    headings, *rows = (FIELDS / "control.csv").read_text().splitlines()
    for place in (0, 3, 6):
        field = read("\n".join([headings, *rows[:place], f"{name},0,1,9,2,8", *rows[place:]]))
        assert (field.entries[place].name, len(field.entries)) == (name, 7)


def test_a_row_that_may_be_a_mean_or_an_entry_gets_a_message():
    with pytest.raises(InputError, match="row 6 holds the mean"):
        read("Team,B1,B2,B3\nAsh,4,0,2\nBirch,1,3,2\nElm,0,2,4\nFir,5,1,0\nOrtalama,2.5,1.5,2\n")
