import csv
import json
import resource
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from deap import tools

from evo_blotto import InputError, evolve, load, resume
from evo_blotto.games import blotto
from places import TESTS
from setups import contents


def short(toolbox=None, generations=6, out="run", **options):
    return evolve(toolbox or blotto.toolbox(), 12, generations, **{"seed": 1, "report": False} | options, out=out)


def test_what_a_folder_holds():
    run = evolve(blotto.toolbox(blotto.Rules(enemy_soldiers=18)), 10, 3, out="run")
    files = contents("run")
    figures = {name for name in files if name.startswith("figures/")}
    tables = {"logbook.csv", "champions.csv"}
    assert set(files) - figures == {
        "setup.json",
        *tables,
        "checkpoint.npz",
        "measures.json",
        "fitness.png",
        "report.html",
    }
    assert {"figures/fitness.svg", "figures/diversity-side-with-18-soldiers.svg"} < figures
    setup = json.loads(files["setup.json"])
    assert (setup["format"], setup["seed"], setup["operators"]["select"]) == (1, run.setup["seed"], "tournament")
    champions = list(csv.DictReader(files["champions.csv"].decode().splitlines()))
    assert [(row["generation"], row["side"]) for row in champions] == [(g, s) for g in "0123" for s in "01"]
    assert [sum(json.loads(row["strategy"])) for row in champions] == [20, 18] * 4
    assert b"Victory by plurality" in files["report.html"]
    assert b"://" not in files["report.html"]
    loaded = load("run")
    assert (loaded.logbook, loaded.champions, loaded.populations) == (run.logbook, run.champions, run.populations)


@pytest.mark.parametrize("folder", sorted((TESTS / "format-1").glob("*/")), ids=lambda path: path.name)
def test_folders_of_format_1_open_and_go_on(folder, cli):
    """These folders were written by a release. Never write them again."""
    shutil.copytree(folder, "old")
    assert load("old").last.number == 3
    if folder.name.startswith(("own", "plain")):  # test_ending.py goes on with their scripts.
        assert "run its script again" in cli("resume old", code=2)
        return
    assert cli("resume old --generations 5 --json")["generations"] == 5
    assert Path("old/logbook.csv").read_bytes().startswith((folder / "logbook.csv").read_bytes())


def test_ctrl_c_saves_and_the_same_call_goes_on():
    def interrupt(run):
        if run.last.number == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt, match="To go on"):
        short(watch=interrupt)
    with open("run/logbook.csv", "a") as logbook:
        logbook.write("4,half a ro")
    bred = []
    short(seed=None, report=True, watch=lambda run: bred.append(run.last.number))
    short(out="whole", report=True)
    assert bred == [4, 5, 6]
    assert contents("run") == contents("whole")


@pytest.mark.parametrize(("size", "room"), [(12, 20_000), (2000, 50_000)], ids=["in a table", "in a checkpoint"])
def test_a_full_disk_leaves_the_last_checkpoint_whole(size, room, cli, monkeypatch):
    line = f"evolve --size {size} --seed 1 --effort 0 --generations"
    monkeypatch.setattr("evo_blotto.report.run.page.write_report", lambda *_: None)
    cli(f"{line} 2 --out run")
    limits, generations = resource.getrlimit(resource.RLIMIT_FSIZE), 10_000 // size
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        assert "To go on" in cli(f"resume run --generations {generations}", code=2)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert 2 <= load("run").last.number < generations
    cli("resume run")
    cli(f"{line} {generations} --out whole")
    assert contents("run") == contents("whole")


def test_a_killed_run_resumes_and_a_live_one_is_locked():
    script = (
        "from evo_blotto import *; from evo_blotto.games import blotto; evolve(blotto.toolbox(), 12, 10**6, 1, 'run')"
    )
    process = subprocess.Popen([sys.executable, "-c", script])
    try:
        while process.poll() is None and not (
            Path("run/checkpoint.npz").exists() and Path("run/logbook.csv").stat().st_size > 5000
        ):
            time.sleep(0.01)
        with pytest.raises(InputError, match="another process"):
            resume("run")
    finally:
        process.kill()
        process.wait()
    generations = load("run").last.number + 20
    resume("run", generations, report=False)
    short(generations=generations, out="whole")
    assert contents("run") == contents("whole")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"seed": 2}, "seed is 1, not 2"),
        ({"generations": 3}, "longer run"),
        ({"toolbox": blotto.toolbox(mutation="swap")}, "mutation is move-many, not swap"),
        ({"toolbox": blotto.toolbox(blotto.Rules(21))}, "soldiers is 20, not 21"),
    ],
)
def test_another_run_is_never_overwritten(change, message):
    short()
    before = contents("run")
    with pytest.raises(InputError, match=message):
        short(**change)
    assert contents("run") == before


def test_a_users_files_are_never_overwritten():
    Path("report.html").write_text("mine")
    with pytest.raises(InputError, match="already holds"):
        short(out=".")
    assert contents(".") == {"report.html": b"mine"}


def test_resume_runs_built_in_operators_only():
    for operator, folder in ((blotto.blend, "ours"), (tools.cxTwoPoint, "stock")):
        toolbox = blotto.toolbox()
        toolbox.register("mate", operator)
        short(toolbox, 3, folder)
        short(toolbox, 6, folder + "-whole")
    resume("ours", 6, report=False)
    with pytest.raises(InputError, match=r"cxTwoPoint.*run its script again"):
        resume("stock", 6)
    short(toolbox, 6, "stock")
    assert (contents("ours"), contents("stock")) == (contents("ours-whole"), contents("stock-whole"))


def pickled(_):
    np.savez("run/checkpoint.npz", generation=np.array([{}]))
    return Path("run/checkpoint.npz").read_bytes()


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("setup.json", lambda old: old[:40], "setup.json is damaged"),
        ("setup.json", lambda old: old.replace(b'"format": 1', b'"format": 99'), "newer evo-blotto"),
        ("setup.json", lambda old: old.replace(b'"blotto"', b'"os"'), "setup.json was edited"),
        ("setup.json", lambda old: old.replace(b'"elitism": 0.1', b'"elitism": 0.2'), "Put back its elitism"),
        ("checkpoint.npz", lambda old: old[:200], "checkpoint.npz is damaged"),
        ("checkpoint.npz", pickled, "checkpoint.npz is damaged"),
        ("checkpoint.npz", None, "checkpoint.npz is missing"),
        ("logbook.csv", lambda old: old.replace(b",", b";"), "logbook.csv was cut short or changed"),
        ("champions.csv", None, "champions.csv is missing"),
    ],
)
def test_a_damaged_folder_is_named_and_left_alone(name, damage, message, cli):
    short()
    path = Path("run", name)
    path.write_bytes(damage(path.read_bytes())) if damage else path.unlink()
    before = contents("run")
    assert message in cli("resume run --generations 9", code=2)
    assert contents("run") == before


@pytest.mark.parametrize("line_end", [b"\r\n", b"\r"])
@pytest.mark.slow
def test_line_ends_do_not_matter(line_end, cli):
    line = "evolve pong --layers 8-1 --points 1 --size 4 --seed 1 --generations"
    cli(f"{line} 2 --out run")
    for path in [*Path("run").glob("*.csv"), Path("run/setup.json")]:
        path.write_bytes(path.read_bytes().replace(b"\n", line_end))
    assert load("run").last.number == 2
    cli("resume run --generations 3")
    cli(f"{line} 3 --out whole")
    assert contents("run") == contents("whole")


def test_an_edited_table_stops_only_what_needs_it(cli):
    run = short()
    Path("run/logbook.csv").write_text("generation;best\n0;1")
    assert cli("play blotto run@2 even --json")["first"] == run.champions[2].strategy
    assert "logbook.csv was cut short or changed" in cli("compare run", code=2)
    with pytest.raises(InputError, match=r"logbook\.csv"):
        load("run").logbook.select("best")
    Path("run/champions.csv").unlink()
    assert cli("play blotto run even --json")["first"] == load("run").champion == run.champion
    assert "champions.csv is missing" in cli("play blotto run@2 even", code=2)


def test_a_run_and_a_solution_never_share_a_folder(cli):
    short()
    assert "is a run folder" in cli("solve --out run", code=2)
    cli("solve --out solved")
    assert "strategy.json" in cli("evolve --out solved", code=2)


def test_a_place_that_takes_no_files_is_refused_before_the_work(cli, monkeypatch):
    monkeypatch.setattr("evo_blotto.games.blotto.solve", None)
    Path("file").touch()
    assert "is a file" in cli("solve --out file/deeper", code=2)
    if Path("/proc/self").exists():
        assert "nothing can be written" in cli("solve --out /proc/self", code=2)
