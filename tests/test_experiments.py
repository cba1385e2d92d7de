import re
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from evo_blotto.report.study import Measure, Study, interval

EXPERIMENTS = Path(__file__).parents[1] / "experiments"

NAMES = runpy.run_path(EXPERIMENTS / "rebuild.py")["NAMES"]
BUDGETED = ["convergence", "party_swarm", "party_evaluation", "party_counters", "pong_bounds", "pong_cma", "pong_hall"]
BUDGETED += ["tanks_roaming", "algorithms"]


def run(name, line, monkeypatch):
    monkeypatch.syspath_prepend(EXPERIMENTS)
    monkeypatch.setattr(sys, "argv", [name, *line.split()])
    runpy.run_path(str(EXPERIMENTS / f"{name}.py"), run_name="__main__")


def logbooks(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("logbook.csv")}


@pytest.mark.parametrize("name", NAMES)
def test_an_experiment_writes_its_report(name, monkeypatch):
    monkeypatch.setattr("evo_blotto.report.run_page.write_report", lambda *_: None)
    monkeypatch.setattr("evo_blotto.runs.run.FINAL_EFFORT", 1)
    run(name, "--seeds 2 --generations 3 --size 16 --out here", monkeypatch)
    text = Path("here", name, "README.md").read_text()
    figures = re.findall(r"!\[.*]\((.*)\)", text)
    assert "Seeds 1 to 2, population 16" in text
    assert "nan" not in text
    assert ("Unequal budgets" in text) == (name in BUDGETED)
    assert figures
    assert all(Path("here", name, figure).exists() for figure in figures)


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
    assert re.search(r"of 3 there, and place \d of 4 in the next", Path("output/contest/README.md").read_text())


def test_the_interval_is_students():
    # t(0.975, 4) = 2.776, and the standard error is the square root of 1/2.
    assert interval(np.array([1, 2, 3, 4, 5])) == pytest.approx((3, 2.776 * 0.5**0.5), abs=1e-3)


def test_findings_tell_a_real_gap_from_luck():
    study, noise = Study(Path("study"), "Title", "About"), np.random.normal(0, 1, (3, 20))
    results = {"good": noise[0] + 5, "twin|": noise[0][::-1] + 4.99, "bad": noise[2]}
    study.compare(results, [Measure("Score", float, +1)], "variant")
    text = study.write().read_text()
    assert "best is good" in text
    assert r"ahead of all others but twin\|." in text
