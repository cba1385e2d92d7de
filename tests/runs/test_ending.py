"""Runs that end on a condition or on the clock, and loaded runs that show what the live ones did."""

import shutil
from pathlib import Path

import pytest
from old_scripts import SCRIPTS
from plain_games import bits, tables

from evo_blotto import compare, evolve, load, resume
from evo_blotto.games import blotto
from places import TESTS
from setups import SETUPS


def test_until_ends_a_run_whose_folder_is_whole():
    def is_solved(run):
        return sum(run.champion) == 12

    run = evolve(bits(), 20, 500, 1, "run", until=is_solved)
    ones = [sum(champion.strategy) for champion in run.champions]
    assert ones.index(12) == len(ones) - 1 == load("run").setup["generations"]
    assert Path("run/report.html").exists()
    assert evolve(bits(), 20, 500, 1, "run", until=is_solved).last.number == run.last.number
    resume("run", 30, toolbox=bits(), report=False)
    evolve(bits(), 20, 30, 1, "whole", report=False)
    assert tables("run") == tables("whole")


def test_with_a_time_limit_generations_have_no_end(cli, monkeypatch):
    seconds = 0

    def tick(run):
        nonlocal seconds
        seconds += 1

    assert cli("evolve --time-limit 0 --effort 0 --out run --json")["generations"] == 0
    monkeypatch.setattr("time.monotonic", lambda: seconds)
    assert evolve(blotto.toolbox(), 4, time_limit=250, watch=tick, effort=0).last.number == 249
    assert evolve(blotto.toolbox(), 4, 20, time_limit=250, watch=tick, effort=0).last.number == 20
    assert resume("run", time_limit=5, watch=tick, report=False).last.number == 5


@pytest.mark.parametrize("make", [bits, SETUPS["own-2-nash-memory"], lambda: bits(play=lambda a, b: (sum(a), sum(b)))])
def test_a_run_that_is_loaded_without_its_script_shows_the_same(make):
    run = evolve(make(), 12, 13, 1, "run", report=False)
    loaded = load("run")
    assert (loaded.findings(), loaded.verdict()) == (run.findings(), run.verdict())
    assert list(loaded.pictures()) == list(run.pictures())
    assert compare(loaded).save("compared").exists()


@pytest.mark.parametrize("name", SCRIPTS)
@pytest.mark.slow
def test_users_games_of_format_1_open_and_go_on(name):
    """These folders were written by a release. Never write them again."""
    old = (TESTS / "format-1") / name
    shutil.copytree(old, "run")
    make, settings = SCRIPTS[name]
    assert load("run").verdict()
    assert load("run", make()).last.number == 3
    run = resume("run", 12, toolbox=make(), **settings)
    assert Path("run/logbook.csv").read_bytes().startswith((old / "logbook.csv").read_bytes())
    assert load("run").logbook == run.logbook
    assert resume("run", 14, toolbox=make(), report=False).last.number == 14
