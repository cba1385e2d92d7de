"""Slime volleyball follows its rules, and its script writes a player."""

import json
import runpy
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from evo_blotto import Network
from places import ROOT

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def rules():
    return runpy.run_path(ROOT / "experiments" / "slime_court.py")


def court_with(ball):
    return np.array([[-12, 1.5, 0, 0], [12, 1.5, 0, 0], ball, [0, 0, 0, 0]], float)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ([5, 20, 3, 0.98], [5.1, 20, 3, 0]),  # Gravity takes 0.98 a tick.
        ([5, 20, 30, 0.98], [5.75, 20, 22.5, 0]),
        ([23.4, 20, 6, 0.98], [23.5 - 0.1 / 30, 20, -6, 0]),
        ([-1.1, 2.5, 6, 0.98], [-1 - 0.1 / 30, 2.5, -6, 0]),
        ([12, 3.55, 0, -8.02], [12, 3.55, 0, 9]),  # It sinks 0.25 into a slime, and takes three steps out.
    ],
)
def test_a_tick_of_the_ball(rules, before, after):
    court = court_with(before)
    assert rules["move_ball"](court) == 0
    assert court[2] == pytest.approx(after)


def test_a_point_goes_to_the_other_side_and_the_serve_is_held(rules):
    court = court_with([5, 2.1, 0, -9])
    assert rules["move_ball"](court) == 1
    for _ in range(30):
        rules["move_ball"](court)
    assert court[2, :2].tolist() == [0, 12]
    rules["move_ball"](court)
    assert court[2, 1] > 12


def test_both_players_see_themselves_on_the_right(rules):
    court = court_with([5, 20, 3, 1])
    rules["move_slime"](court, 0, True, False, True)
    seen = np.zeros(12)
    rules["observe"](court, 0, seen)
    assert 10 * seen == pytest.approx([12 - 17.5 / 30, 1.95, -17.5, 13.5, -5, 20, -3, 1, 12, 1.5, 0, 0])


def test_the_script_writes_a_player_and_replaces_none():
    command = [sys.executable, ROOT / "experiments" / "slime.py", "--time-limit", "1", "--out", "slime"]
    subprocess.run(command, check=True)
    player = json.loads(Path("slime/player.json").read_text())
    assert len(player["weights"]) == Network(player["layers"]).size
    assert subprocess.run(command, capture_output=True).returncode == 2

    # This opponent never presses a button, and the test's brief run gives a poor player too.
    Path("still.json").write_text(json.dumps({"inputs": 8, "recurrent": 7, "weights": [0] * 112}))
    judge = [sys.executable, ROOT / "experiments" / "slime_judge.py", "slime", "still.json", "--matches", "9"]
    subprocess.run(judge, check=True)
    scores = np.loadtxt("slime/curve.csv", delimiter=",", skiprows=1, usecols=2)
    assert len(scores) == 8 and (abs(scores) <= 5).all() and scores.any()
