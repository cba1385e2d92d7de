"""Each example checks its own result."""

import subprocess
import sys
from pathlib import Path

import pytest

from places import ROOT

EXAMPLES = ROOT / "examples"

pytestmark = pytest.mark.slow


@pytest.mark.parametrize(
    "name",
    [
        "stag_hunt",
        "sorting_networks",
        "program_trees",
        "tic_tac_toe",
        "first_price_auction",
        "blotto_for_three",
        "cooperating_species",
    ],
)
def test_an_example_reaches_its_result(name):
    subprocess.run([sys.executable, EXAMPLES / f"{name}.py"], check=True, timeout=600)
    assert list(Path("output/runs").glob("*/report.html"))


def test_the_hand_written_loop_gives_one_logbook_with_and_without_scoop():
    logbooks = []
    for launcher in ([], ["-m", "scoop", "-n", "2"]):
        command = [sys.executable, *launcher, EXAMPLES / "deap_loop.py"]
        printed = subprocess.run(command, check=True, timeout=300, capture_output=True, text=True).stdout
        logbooks.append([line.split() for line in printed.splitlines() if line[:1].isdigit()])
    assert logbooks[0] == logbooks[1]
    assert [int(row[0]) for row in logbooks[0]] == list(range(30))
    # A war hands out 2 points, so each of 50 individuals averages 1 against each of the 49 others.
    assert {float(row[1]) for row in logbooks[0]} == {49}


def test_the_benchmarks_can_be_loaded():
    listed = subprocess.run([sys.executable, ROOT / "benchmarks" / "run.py", "none"], capture_output=True, text=True)
    assert {"kernel", "ticks", "workers"} <= set(listed.stderr.split())
