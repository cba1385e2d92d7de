import csv
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from evo_blotto.report.study.write_up import NO_ANSWER
from places import ROOT

EXPERIMENTS = ROOT / "experiments"

NAMES = runpy.run_path(EXPERIMENTS / "rebuild.py")["NAMES"]
BUDGETED = ["convergence", "party_swarm", "party_evaluation", "party_counters", "pong_bounds", "pong_cma", "pong_hall"]
BUDGETED += ["tanks_roaming", "algorithms", "methods", "dilemma_field"]

pytestmark = pytest.mark.slow


def read_csv(path):
    return list(csv.DictReader(path.read_text("utf-8").splitlines()))


def run(name, line, monkeypatch):
    monkeypatch.syspath_prepend(EXPERIMENTS)
    monkeypatch.setattr(sys, "argv", [name, *line.split()])
    runpy.run_path(str(EXPERIMENTS / f"{name}.py"), run_name="__main__")


def logbooks(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("logbook.csv")}


@pytest.mark.parametrize("name", NAMES)
def test_an_experiment_writes_its_report(name, monkeypatch):
    monkeypatch.setattr("evo_blotto.report.run.page.write_report", lambda *_: None)
    monkeypatch.setattr("evo_blotto.measures.measure.FINAL_EFFORT", 1)
    more = "--time-limit 0.1" if name == "contest" else ""
    run(name, f"--seeds 2 --generations 3 --size 16 --out here {more}", monkeypatch)
    text = Path("here", name, "README.md").read_text()
    figures = re.findall(r"!\[.*]\((.*)\)", text)
    assert "Seeds 1 to 2, population 16" in text
    assert not re.search(r"\bnan\b", text)
    assert ("Unequal budgets" in text) == (name in BUDGETED)
    assert figures
    assert all(Path("here", name, figure).exists() for figure in figures)
    rows = read_csv(Path("here", name, "results.csv"))
    assert sum(row["played"] != "" for row in rows) == len(list(Path("here/runs").rglob("setup.json")))
    assert len({(row["topic"], row["variant"], row["seed"]) for row in rows}) == len(rows)
    # Two seeds of three generations bear out no claim about evolution. These two make none beforehand.
    assert NO_ANSWER in text or name in ("signature", "contest")


@pytest.mark.parametrize(
    ("line", "used"),
    [("--seeds 2 --generations 300", 2), ("--seeds 2 --generations 0 --size 9000", 1)],
    ids=["whole runs", "matches"],
)
def test_scoop_spreads_what_pays_and_gives_the_same_logbooks(line, used, monkeypatch):
    script = [EXPERIMENTS / "default.py", *line.split(), "--out", "scoop"]
    command = [sys.executable, "-m", "evo_blotto", "cluster", "-n", "5", *script]
    said = subprocess.run(command, capture_output=True, text=True, timeout=300).stderr
    run("default", f"{line} --out plain", monkeypatch)
    assert "Traceback" not in said
    assert logbooks("scoop") == logbooks("plain") != {}
    assert len(set(re.findall(r"seed \d+, on (\S+)", said))) == used


def test_the_contest_experiment_fits_the_first_file(monkeypatch):
    Path("old.csv").write_text("3,1,0\n0,2,2\n")
    Path("new.csv").write_text("3,1,0\n0,2,2\n0,1,3\n")
    run("contest", "old.csv new.csv --seeds 1 --generations 1", monkeypatch)
    assert "places of 4" in Path("output/contest/README.md").read_text()


def test_the_index_is_that_of_the_write_ups_and_every_answer_stands():
    rebuild = runpy.run_path(EXPERIMENTS / "rebuild.py")
    index = (rebuild["OUTPUT"] / "README.md").read_text("utf-8")
    assert NO_ANSWER not in index
    for name in NAMES:
        assert rebuild["summary"](rebuild["OUTPUT"] / name / "README.md") in index
