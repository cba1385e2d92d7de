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


def test_the_benchmarks_can_be_loaded():
    listed = subprocess.run([sys.executable, ROOT / "benchmarks" / "run.py", "none"], capture_output=True, text=True)
    assert {"kernel", "ticks", "workers"} <= set(listed.stderr.split())
