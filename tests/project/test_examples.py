"""Each example checks its own result."""

import runpy
import subprocess
import sys
import time
from itertools import pairwise
from pathlib import Path

import numpy as np
import psutil
import pytest

from evo_blotto import load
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
        "neat_players",
    ],
)
def test_an_example_reaches_its_result(name):
    subprocess.run([sys.executable, EXAMPLES / f"{name}.py"], check=True, timeout=600)
    assert list(Path("output/runs").glob("*/report.html"))


@pytest.mark.skipif(not Path("/usr/games/toga2").exists(), reason="needs Debian's toga2")
def test_engine_tuning_finishes_though_engines_and_the_run_are_killed():
    def engines_once(is_ready):
        deadline = time.monotonic() + 120
        while time.monotonic() < deadline and script.poll() is None:
            engines = [each for each in script.children(recursive=True) if name_of(each) == "toga2"]
            if engines and is_ready():
                return engines
            time.sleep(0.05)
        pytest.fail("the run never got that far")

    def name_of(process):
        return process.as_dict(["name"])["name"] if process.is_running() else ""

    command = [sys.executable, EXAMPLES / "engine_tuning.py", "--games", "110", "--out", "run"]
    script = psutil.Popen(command)
    engines_once(lambda: Path("run/checkpoint.npz").exists())[0].kill()
    engines = engines_once(lambda: b"\n2," in Path("run/logbook.csv").read_bytes())
    script.kill()
    script.wait()
    _, alive = psutil.wait_procs(engines, 10)
    assert all(each.status() == psutil.STATUS_ZOMBIE for each in alive)
    saved = load("run").logbook
    subprocess.run(command, check=True, timeout=300)
    assert load("run").logbook[: len(saved)] == saved
    assert load("run").logbook[-1]["played"] == 110


def test_tic_tac_toe_shows_the_games_that_it_plays():
    example = runpy.run_path(EXAMPLES / "tic_tac_toe.py")
    for _ in range(30):
        players = [np.array(example["random_moves"]()) for _ in range(2)]
        frames = list(example["show"](*players))
        lost = sum("parasite" in frame and "wins" in frame for frame in frames)
        assert -lost == example["play"](*players)
        for before, after in pairwise(frame.partition("The")[0] for frame in frames):
            assert after.count(".") == 8 or sum(map(str.__ne__, before, after)) == 1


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
