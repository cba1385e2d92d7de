"""A scoring rule of the user's own: run as it is written, its faults, and shared folders."""

import json
from pathlib import Path

import numpy as np
import pytest
from sample_field import FIVE_TEAMS

from evo_blotto import InputError, evolve, load, resume
from evo_blotto.games import blotto
from evo_blotto.games.blotto.kernel import own, wars
from places import ROOT

STREAKS = (ROOT / "examples" / "streaks.py").read_text()
RATIO = "def score(mine, theirs): return sum(a > k * b for k, (a, b) in enumerate(zip(mine, theirs), 1))"
OVERKILL = "def score(m, t): return sum([k - 0.2 * (a - b) for k, (a, b) in enumerate(zip(m, t), 1) if a > b])"


@pytest.mark.parametrize(
    ("source", "war", "totals"),
    [
        (STREAKS, [31, 14], [69, 105, 134, 169, 100]),
        (RATIO, [2, 1], [15, 10, 11, 21, 12]),
        (OVERKILL, [21, 7], [-9, 42.8, 68.4, 92.8, 41.6]),
    ],
)
def test_known_values(cli, source, war, totals):
    Path("rule.py").write_text(source)
    played = cli("play blotto 10,10,10,10,10,10,10,10,10,10 15,5,30,5,10,5,0,10,0,20 --scoring rule.py --json")
    assert [played["first_score"], played["second_score"]] == pytest.approx(war)
    Path("field.csv").write_text(FIVE_TEAMS)
    entries = cli("rank field.csv --scoring rule.py --json")["entries"]
    assert [4 * entry["mean"] for entry in sorted(entries, key=lambda entry: entry["row"])] == totals


ROUNDED = """
def score(mine, theirs):
    return round(mine[0] / 200 + 0.01, 2) + 2 ** (theirs[0] - mine[0])
"""
COMPILED_STREAKS = "import numba\n" + STREAKS.replace("def ", "@numba.njit\ndef ")


def test_a_score_is_compiled_only_on_request():
    rows = np.array([[first, 100 - first] for first in range(60)])
    for source, cost in ((ROUNDED, own.PLAIN_COST), (STREAKS, own.PLAIN_COST), (COMPILED_STREAKS, own.COMPILED_COST)):
        Path("rule.py").write_text(source)
        rules = blotto.Rules(100, 2, scoring="rule.py")
        in_python = {}
        exec(source.replace("@numba.njit", ""), in_python)
        expected = [[float(in_python["score"](a, b)) for b in rows.tolist()] for a in rows.tolist()]
        assert (wars.cost(rules), wars.scores(rules, rows, rows).tolist()) == (cost, expected)
    halves = np.array([[1, 199], [100, 100]])
    assert wars.scores(rules, halves, halves, scale=2).tolist() == [[0, 3], [2, 0]]


def test_small_scores_are_told_apart():
    rules = blotto.Rules(9, 2, scoring=lambda mine, theirs: 1.0 if mine == theirs else 1e-30 * 10 ** -mine[0])
    Path("field.csv").write_text("0,9\n3,6\n5,4\n9,0\n")
    for rank_by in ("points", "mean"):
        table = blotto.rank(rules, blotto.read_field("field.csv"), rank_by=rank_by)
        assert [(each.rank, each.points) for each in table] == [(1, 6), (2, 4), (3, 2), (4, 0)]
        assert [each.mean for each in table] == [1e-30, 1e-33, 1e-35, 1e-39]


@pytest.mark.parametrize("decorator", ["", "@numba.njit"])
@pytest.mark.parametrize("draw", ["random.random()", "np.random.normal()"])
def test_a_score_that_draws_in_one_war_is_refused(decorator, draw, cli):
    body = f"return {draw} if mine[0] + theirs[0] == 97 else 1.0"
    Path("rule.py").write_text(f"import random, numba, numpy as np\n{decorator}\ndef score(mine, theirs): {body}")
    Path("field.csv").write_text("".join(f"{first},{50 - first}\n" for first in range(50)))
    assert "draws random numbers" in cli("rank field.csv --scoring rule.py", code=2)


@pytest.mark.parametrize(
    "source",
    [
        "FINE = np.loadtxt('data/fine.txt')\ndef score(a, b): return a[0]",
        "def score(a, b): return a[0] + (a[0] == 8 and 0 * len(open('data/fine.txt').read()))",
    ],
    ids=["on loading", "in a rare war"],
)
@pytest.mark.slow
def test_an_edit_to_a_data_file_stops_resume(source, cli):
    Path("data").mkdir()
    Path("data/fine.txt").write_text("1")
    Path("rule.py").write_text("import numpy as np\n" + source)
    cli("evolve --scoring rule.py --soldiers 8 --battles 5 --size 10 --generations 30 --effort 0 --seed 1 --out run")
    cli("resume run --scoring rule.py --generations 31")
    Path("data/fine.txt").write_text("2")
    assert "data/fine.txt" in cli("resume run --scoring rule.py --generations 32", code=2)


def test_split_soldiers_are_exact_and_a_file_may_print_and_import(cli):
    Path("rules").mkdir()
    Path("rules/factors.py").write_text("FIRST = 1")
    source = RATIO.replace("theirs), 1)", "theirs), FIRST)")
    Path("rules/ratio.py").write_text(f"from factors import FIRST\nprint('loaded')\n{source}")
    Path("field.csv").write_text("1,8.1,0.9\n1.5,8.2,0.3\n4,3,3\n")
    entries = cli("rank field.csv --scoring rules/ratio.py --json")["entries"]
    assert {entry["row"]: entry["mean"] for entry in entries} == {1: 0.5, 2: 1, 3: 2}
    assert "14/3,1,13/3" in cli("rank field.csv --entry 14/3,1,13/3")


def test_rounding_errors_decide_nothing():
    rules = blotto.Rules(
        3, 2, scoring=lambda mine, _: 0.1 * mine[0] + 0.1 * mine[1] + 0.7 * mine[0] / 7 - 0.1 * mine[0]
    )
    rows = np.array([[0, 3], [1, 2], [2, 1], [3, 0]])
    assert len(set(wars.scores(rules, rows, rows)[:, 0])) > 1
    assert not wars.payoffs(rules, rows, rows).any()
    Path("field.csv").write_text("0,3\n1,2\n2,1\n3,0\n")
    assert {each.rank for each in blotto.rank(rules, blotto.read_field("field.csv"), rank_by="mean")} == {1}


@pytest.mark.parametrize(
    ("body", "fault"),
    [
        ("return mine[0] + 1 // (mine[0] + theirs[0] - 97)", "failed with ZeroDivisionError"),
        ("return mine[mine[0] + theirs[0] == 97 and 2]", "failed with IndexError"),
        ("return float('nan') if mine[0] + theirs[0] == 97 else 1.0", "must return a finite number, and gave nan"),
        ("return None if mine[0] + theirs[0] == 97 else 1", "must return a finite number, and gave None"),
    ],
)
@pytest.mark.parametrize("decorator", ["", "@numba.njit(boundscheck=True)"])
def test_a_fault_names_both_allocations(cli, body, fault, decorator):
    if decorator and "None" in body:
        fault = "failed with TypeError"
    Path("rule.py").write_text(f"import numba\n{decorator}\ndef score(mine, theirs):\n    {body}\n")
    Path("field.csv").write_text("".join(f"{first},{50 - first}\n" for first in range(50)))
    said = cli("rank field.csv --scoring rule.py", code=2)
    assert f"score in rule.py {fault}" in said
    assert said.endswith("for 48,2 against 49,1\n")


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def scores(a, b): return 1", "must define a function score"),
        ("def score(:", "failed with SyntaxError"),
        ("import random\ndef score(a, b): return random.random()", "must always give the same score"),
    ],
)
def test_a_wrong_file_is_refused(cli, source, message):
    Path("rule.py").write_text(source)
    assert message in cli("rank example --scoring rule.py", code=2)
    assert "no scoring file" in cli("rank example --scoring other.py", code=2)


@pytest.mark.slow
def test_a_folder_neither_holds_nor_loads_the_file(cli):
    Path("rule.py").write_text(RATIO + "\nopen('loaded', 'w').close()")
    line = "evolve --scoring rule.py --soldiers 8 --battles 3 --size 6 --seed 1 --out run --generations"
    cli(line, 1)
    cli("solve --scoring rule.py --soldiers 5 --battles 3 --out solved")
    assert not any(b"enumerate(zip" in file.read_bytes() for file in Path("run").rglob("*.*"))
    Path("loaded").unlink()

    assert load("run").last.number == 1
    cli("compare run --out page.html")
    for command in ("resume run --generations 2", "play blotto run even", "play blotto solved even"):
        assert "--scoring rule.py" in cli(command, code=2)
    saved = json.loads(Path("solved/strategy.json").read_text())
    saved["rules"]["scoring"] = str(Path("rule.py").absolute())
    Path("shared.json").write_text(json.dumps(saved))
    assert "never loaded" in cli("play blotto shared.json even", code=2)
    assert not Path("loaded").exists()

    cli("play blotto run even --scoring rule.py")
    cli(line, 2)
    cli("resume run --generations 3 --scoring rule.py")
    assert load("run").last.number == 3
    Path("rule.py").write_text(RATIO + "\nBONUS = 5")
    assert "holds another run" in cli(line, 4, code=2)


def test_a_function_serves_as_the_file_does():
    def first_battle(mine, theirs):
        return mine[0] > theirs[0]

    toolbox = blotto.toolbox(blotto.Rules(6, 2, scoring=first_battle))
    assert evolve(toolbox, 20, 10, 1, out="run", report=False).champion == [6, 0]
    assert load("run").setup["rules"]["scoring"] == "the function first_battle"
    with pytest.raises(InputError, match="would have no effect"):
        blotto.Rules(scoring=first_battle, ties="split")


def test_each_file_gets_its_own_neighbours_and_an_edit_to_one_is_noticed(cli):
    for folder, prize in (("a", 1), ("b", 7)):
        Path(folder).mkdir()
        Path(folder, "prizes.py").write_text(f"PRIZE = {prize}")
        Path(folder, "rule.py").write_text("from prizes import PRIZE\ndef score(mine, theirs): return PRIZE")
        assert cli(f"play blotto 1,2 2,1 --scoring {folder}/rule.py --json")["first_score"] == prize
    cli("evolve --scoring b/rule.py --soldiers 3 --battles 2 --size 4 --generations 1 --out run")
    Path("b/prizes.py").write_text("PRIZE = 7\nRARELY_USED = 1")
    assert "holds another run" in cli("resume run --generations 2 --scoring b/rule.py", code=2)


def test_resume_refuses_a_changed_rule_even_if_it_is_zero():
    evolve(blotto.toolbox(blotto.Rules(redistribution=0.5)), 4, 1, 1, out="run", report=False)
    with pytest.raises(InputError, match="its redistribution is"):
        resume("run", 2, redistribution=0)
