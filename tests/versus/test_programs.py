"""Strategies of the dilemma that are Python files, functions, or players of the Axelrod library."""

import json
import random
import re
from pathlib import Path

import numpy as np
import psutil
import pytest

import evo_blotto
from evo_blotto import InputError, evolve, tournament
from evo_blotto.games import dilemma
from evo_blotto.games.dilemma.expected import expected_payouts
from evo_blotto.games.dilemma.programs import hosts
from evo_blotto.games.dilemma.strategies import BY_NAME
from places import ROOT

TIT_FOR_TAT = 'def move(mine, theirs):\n    return theirs[-1] if theirs else "C"\n'
#: Cooperates, unless it finds a trace of itself from an earlier match or from the other seat.
SNOOP = """
import builtins, os, tempfile
import helper
calls = 0
def move(mine, theirs, seen=[]):
    global calls
    import late
    traces = [calls, len(seen), len(helper.seen), len(late.seen)]
    calls += 1
    for each in (seen, helper.seen, late.seen):
        each.append(1)
    note = os.path.join(tempfile.gettempdir(), "evo-blotto-test-note")
    is_marked = hasattr(builtins, "mark") or "MARK" in os.environ or os.listdir() or os.path.exists(note)
    if len(mine) == 3:
        builtins.mark = os.environ["MARK"] = "1"
        open("note", "w").close()
        open(note, "w").close()
    is_clean = traces == [len(mine)] * 4 and (mine or not is_marked)
    mine.append("D")
    theirs.clear()
    return "C" if is_clean else "D"
"""
FAULTS = {
    "crash.py": (
        "def move(mine, theirs):\n    return theirs[-1]",
        "IndexError: list index out of range (crash.py, line 2)",
    ),
    "late.py": ('def move(mine, theirs):\n    return "C" if len(mine) < 4 else 1 / 0', "in game 5"),
    "lower.py": ('def move(mine, theirs):\n    return "c"', "returned 'c'"),
    "nothing.py": ("def move(mine, theirs):\n    pass", "returned None"),
    "loop.py": (
        "def move(a, b):\n  while 1:\n    try: sum(range(10**12))\n    except BaseException: pass",
        "for a move",
    ),
    "asleep.py": ("import time\ntime.sleep(1000)", "for a match"),
    "slow.py": ('import time\ndef move(a, b):\n    time.sleep(0.2)\n    return "C"', "for a match"),
    "quits.py": ("import sys\ndef move(a, b):\n    sys.exit()", "SystemExit"),
    "dies.py": ("import os\ndef move(a, b):\n    os._exit(0)", "ended the process"),
    "asks.py": ("def move(a, b):\n    return input()", "EOFError"),
    "syntax.py": ("def move(a, b)\n", "line 1"),
    "empty.py": ("", "no function move"),
    "essay.txt": (TIT_FOR_TAT, "doesn't end in"),
    "machine.json": ("{", "can't be read"),
}


@pytest.fixture(autouse=True)
def quick_and_tidy(monkeypatch):
    monkeypatch.setattr("evo_blotto.versus.tournament.DRAWS", 20)
    before = psutil.Process().children()
    yield
    assert psutil.Process().children() == before


def write(files):
    for name, text in files.items():
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text(text)


def test_a_folder_of_files_scores_as_the_same_machines_do(cli):
    write({"class/grudge.py": 'print("hello")\ndef move(mine, theirs):\n    return "D" if "D" in theirs else "C"'})
    write({"class/random.py": 'import random\ndef move(mine, theirs):\n    return random.choice("CD"[len(mine) % 2])'})
    write({"class/machine.json": json.dumps(BY_NAME["win-stay-lose-shift"]), "class/.hidden.py": "1 / 0"})
    Path("class/zoë.py").write_text("# Zoë\n" + TIT_FOR_TAT, "utf-16", newline="\r\n")
    rules = "--games 50 --sucker -0.5 --json"
    found = cli(f"tournament dilemma class bully --matches 10 {rules}")
    machines = cli(f"tournament dilemma grudger win-stay-lose-shift alternator tit-for-tat bully {rules}")
    names = ["grudge.py", "machine.json", "random.py", "zoë.py", "bully"]
    assert [player["name"] for player in found["players"]] == names
    assert found["payoffs"] == machines["payoffs"]
    assert found["left_out"] == []
    assert not Path("class/__pycache__").exists()


def test_play_tells_a_files_match(cli):
    write({"mine.py": TIT_FOR_TAT, "bad.py": FAULTS["crash.py"][0]})
    result = cli("play dilemma mine.py defector --games 200 --json")
    assert (result["first"], result["first_score"], result["second_score"]) == ("mine.py", 199, 204)
    assert "Error: bad.py raised IndexError" in cli("play dilemma mine.py bad.py", code=2)
    assert "holds 2 strategies" in cli("play dilemma . defector", code=2)
    assert "bad.py raised" in cli("tournament dilemma .", code=2)
    assert "the limit" in cli("play dilemma mine.py defector --games 10001", code=2)


@pytest.mark.parametrize("timed", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_faulty_file_is_named_and_changes_nobodys_score(timed, monkeypatch):
    if timed:
        monkeypatch.setattr(hosts, "SECONDS_A_MOVE", 1)
        monkeypatch.setattr(hosts, "SECONDS_A_MATCH", 2)
    faults = {name: fault for name, fault in FAULTS.items() if ("for a m" in fault[1]) == timed}
    write({f"class/{name}": source for name, (source, _) in faults.items()} | {"class/good.py": TIT_FOR_TAT})
    found = tournament("dilemma", ["class", "joss", "defector"], matches=10, seed=1)
    reasons = dict(found.left_out)
    assert reasons.keys() == faults.keys()
    for name, (_, reason) in faults.items():
        assert reason in reasons[name]
    assert found.players == tournament("dilemma", ["class/good.py", "joss", "defector"], matches=10, seed=1).players


def test_no_match_and_no_twin_sees_what_another_left():
    write({"class/snoop.py": SNOOP, "class/helper.py": "seen = []", "class/late.py": "seen = []"})
    found = tournament("dilemma", ["class/snoop.py", "cooperator"], games=5, matches=10)
    assert found.payoffs.tolist() == [[15, 15], [15, 15]]


@pytest.mark.slow
@pytest.mark.parametrize("library", ["random", "numpy.random"])
def test_luck_follows_the_seed_and_not_the_opponents(library, cli):
    draws = f"import {library} as r\nMOOD = r.random()\ndef move(a, b):\n    return 'CD'[r.random() < MOOD]"
    write({"draws.py": draws, "seeds.py": f"import {library} as r\ndef move(a, b):\n    r.seed(1)\n    return 'C'"})
    line = "play dilemma draws.py seeds.py --games 4 --matches 100 --json --seed"
    result = cli(line, 1)
    # With an even spread of moods, 0 to 4 defections are equally likely.
    assert result["ties"] == pytest.approx(1 / 5, abs=0.13)
    assert result["first_score"] == pytest.approx(16, abs=1)
    assert cli(line, 1) == result


@pytest.mark.slow
def test_noise_and_chance_agree_with_the_exact_means(cli):
    write({"mine.py": TIT_FOR_TAT})
    exact = expected_payouts(dilemma.Rules(games=200, noise=0.2), [BY_NAME["tit-for-tat"]], [BY_NAME["zd-extort-2"]])
    result = cli("play dilemma mine.py zd-extort-2 --games 200 --noise 0.2 --matches 100 --seed 1 --json")
    assert [result["first_score"], result["second_score"]] == pytest.approx(200 * exact[0, 0], abs=7)


@pytest.mark.slow
def test_functions_play_and_keep_nothing():
    seen = []

    def counts(mine, theirs):
        seen.append(1)
        return "C" if len(seen) <= 2 else "D"

    players = [counts, lambda mine, theirs: "C", lambda mine, theirs: random.choice("D"), lambda: "C"]
    found = tournament("dilemma", players, games=3, matches=10)
    assert found.names == ["counts", "<lambda>", "<lambda> (3)"]
    assert found.payoffs.tolist() == [[7, 11, 1], [6, 9, 0], [11, 15, 3]]
    assert [name for name, _ in found.left_out] == ["<lambda> (4)"]
    assert seen == []
    assert evo_blotto.play(dilemma.toolbox(dilemma.Rules(games=4)), counts, "cooperator") == (16, 6)
    with pytest.raises(InputError, match="can't be copied"):
        tournament("dilemma", [lambda mine, theirs, moves=(move for move in "CD"): next(moves), "joss"])


@pytest.mark.slow
def test_a_run_folder_never_has_its_code_run(cli):
    evolve(dilemma.toolbox(dilemma.Rules(side=4)), generations=1, seed=1, out="run", report=False)
    write({"run/extra.py": f"open({str(Path('ran').absolute())!r}, 'w')\n" + TIT_FOR_TAT})
    assert len(cli("tournament dilemma run defector --json")["players"]) == 2
    setup = json.loads(Path("run/setup.json").read_text())
    setup["rules"]["strategies"][1] = "run/extra.py"
    Path("run/setup.json").write_text(json.dumps(setup))
    cli("tournament dilemma run defector", code=2)
    write({"saved.json": json.dumps({"strategy": [{"machine": ["run/extra.py"], "probability": 1}]})})
    cli("play dilemma saved.json defector", code=2)
    assert not Path("ran").exists()


@pytest.mark.slow
def test_the_page_says_who_was_left_out(page):
    write({"class/good.py": TIT_FOR_TAT, "class/bad.py": "raise ValueError('<script>throw 1</script>' + 'x' * 999)"})
    page.set_viewport_size({"width": 320, "height": 800})
    page.goto(tournament("dilemma", ["class", "joss"], matches=10).save("page").resolve().as_uri())
    assert "<script>throw 1" in page.locator("tr", has_text="bad.py").inner_text()
    assert page.evaluate("document.documentElement.scrollWidth") <= 320


@pytest.mark.slow
def test_axelrods_players_score_as_in_its_own_matches():
    axl = pytest.importorskip("axelrod")
    flipped = axl.strategy_transformers.FlipTransformer()(axl.Prober)
    # BackStabber goes by the length of the match, and Adaptive by the payoffs.
    players = [flipped(), axl.Cycler("CCD"), axl.BackStabber(), axl.Adaptive()]
    found = tournament("dilemma", [*players, axl.Random], games=30, temptation=4, matches=10, seed=1)
    for i, j in np.ndindex(4, 4):
        match = axl.Match((players[i].clone(), players[j].clone()), turns=30, game=axl.Game(3, 0, 4, 1))
        match.play()
        assert found.payoffs[i, j] == match.final_score()[0]
    assert found.payoffs[4, 1] == pytest.approx(20 * 3.5 + 10 * 0.5, abs=3)
    assert found.intervals[0].payoffs[4, 1] < found.payoffs[4, 1]


INNOCENT = """
import json, numpy, os, warnings
def move(mine, theirs):
    print("game", len(mine) + 1)
    numpy.float64(1) / 0
    warnings.warn("careful")
    open("notes.txt", "a").close()
    return json.loads('"C"')
"""
MEDDLING = [
    'with open("log.txt", "a") as sys.stdout: pass',
    'import numpy; numpy.seterr(all="raise")',
    'import warnings; warnings.simplefilter("error")',
    "import json; json.loads = None",
    'import os; os.makedirs("notes.txt", exist_ok=True)',
]


@pytest.mark.parametrize("deed", MEDDLING)
def test_a_file_is_left_out_only_for_a_fault_of_its_own(deed):
    write({"class/innocent.py": INNOCENT, "class/other.py": f'import sys\ndef move(a, b):\n    {deed}\n    return "D"'})
    found = tournament("dilemma", ["class"], games=3, matches=10, seed=1)
    assert (found.left_out, found.payoffs.tolist()) == ([], [[9, 0], [15, 3]])


def test_names_drop_the_shared_folder_and_each_reason_has_a_line(cli):
    write({"class/a.py": TIT_FOR_TAT, "class/b.py": FAULTS["late.py"][0], "class/c.json": "{", "class/d.txt": ""})
    folder = Path("class").absolute()
    found = tournament("dilemma", [folder, "defector"], matches=10, out="page.html")
    assert (found.names, [name for name, _ in found.left_out]) == (["a.py", "defector"], ["c.json", "d.txt", "b.py"])
    assert str(folder.parent) not in Path("page.html").read_text("utf-8")
    lines = cli("tournament dilemma --matches 10", folder, code=2).splitlines()
    assert [line.split()[2] for line in lines[-3:]] == ["c.json", "d.txt", "b.py"]


def wrapper_in_the_manual(word):
    page = (ROOT / "docs/how-to/dilemma-tournament.md").read_text("utf-8")
    return next(code for code in re.findall(r"```python\n(.*?)```", page, re.DOTALL) if word in code)


def test_the_manuals_wrappers_let_other_conventions_enter(cli):
    counts_to_three = "def strategy(past, notes):\n    notes = (notes or 0) + 1\n    return int(notes > 3), notes"
    copies = "def strategy(past, notes):\n    return (past[1, -1] if past.shape[1] else 1), None"
    write({"class/counts.py": counts_to_three, "class/copies.py": copies})
    write({"class/wrapper.py": wrapper_in_the_manual("module.strategy")})
    found = tournament("dilemma", ["class", "defector"], games=10, matches=10, wrapper="class/wrapper.py")
    assert (found.names, found.left_out) == (["copies.py", "counts.py", "defector"], [])
    assert found.payoffs.tolist() == [[30, 25, 9], [25, 24, 3], [14, 38, 10]]

    write(
        {"four.py": 'def move(own, other, own_total, other_total):\n    return "b" if own_total < other_total else "c"'}
    )
    write({"course.py": wrapper_in_the_manual('"b"')})
    result = cli("play dilemma four.py defector --games 10 --wrapper course.py --json")
    assert (result["first_score"], result["second_score"]) == (9, 14)
    toolbox = dilemma.toolbox(dilemma.Rules(games=10))
    assert evo_blotto.play(toolbox, "four.py", "defector", wrapper=Path("course.py")) == (9, 14)


@pytest.mark.parametrize("source", ["def move(module, mine, theirs)", "import nowhere", TIT_FOR_TAT, ""])
def test_a_faulty_wrapper_is_no_entrys_fault(source):
    write({"mine.py": TIT_FOR_TAT, "wrapper.py": source})
    with pytest.raises(InputError, match=r"^the wrapper "):
        tournament("dilemma", ["mine.py", "defector", "joss"], wrapper="wrapper.py")


def test_no_wrapper_is_run_because_a_file_names_it(cli):
    write({"mine.py": TIT_FOR_TAT, "wrapper.py": 'def move(module, mine, theirs):\n    return "D"'})
    saved = {"strategy": [{"machine": [0, 0, 0, 0], "probability": 1}], "rules": {"wrapper": "wrapper.py"}}
    write({"saved.json": json.dumps(saved)})
    assert cli("play dilemma mine.py saved.json --json")["first_score"] == 45
