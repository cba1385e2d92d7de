import csv
import json
import os
import resource
import shutil
import subprocess
import sys
import time
from fractions import Fraction
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from deap import tools

from evo_blotto import InputError, evolve, load, resume
from evo_blotto.games import blotto
from setups import contents


def short(toolbox=None, generations=6, out="run", **options):
    return evolve(toolbox or blotto.toolbox(), 12, generations, **{"seed": 1, "report": False} | options, out=out)


def test_what_a_folder_holds():
    run = evolve(blotto.toolbox(blotto.Rules(enemy_soldiers=18)), 10, 3, out="run")
    files = contents("run")
    assert set(files) == {"setup.json", "logbook.csv", "champions.csv", "checkpoint.npz", "fitness.png", "report.html"}
    setup = json.loads(files["setup.json"])
    assert (setup["format"], setup["seed"], setup["operators"]["select"]) == (1, run.setup["seed"], "tournament")
    champions = list(csv.DictReader(files["champions.csv"].decode().splitlines()))
    assert [(row["generation"], row["side"]) for row in champions] == [(g, s) for g in "0123" for s in "01"]
    assert [sum(json.loads(row["strategy"])) for row in champions] == [20, 18] * 4
    assert b"Victory by plurality" in files["report.html"]
    assert b"://" not in files["report.html"]
    loaded = load("run")
    assert (loaded.logbook, loaded.champions, loaded.populations) == (run.logbook, run.champions, run.populations)


@pytest.mark.parametrize("folder", sorted(Path(__file__).with_name("format-1").iterdir()), ids=lambda path: path.name)
def test_folders_of_format_1_open_and_go_on(folder, cli):
    """These folders were written by a release. Never write them again."""
    shutil.copytree(folder, "old")
    assert load("old").last.number == 3
    if folder.name == "own":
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
    monkeypatch.setattr("evo_blotto.report.run_page.write_report", lambda *_: None)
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


class Adding:
    def __init__(self, step):
        self.step = step

    def __call__(self, genes, more=0):
        return ([gene + self.step + more for gene in genes],)


def in_a_script(step):
    scope = {"__name__": "script"}
    exec(
        f"STEPS = [{step}]\ndef add(g): return g + STEPS[0]\ndef mutate(genes): return ([add(g) for g in genes],)",
        scope,
    )
    return scope["mutate"]


def in_a_class_with_caches(step):
    scope = {"__name__": "script"}
    source = f"""
import functools
STEP, SEEN = {step}, {{}}
@functools.cache
def add(g): return g + STEP
class Adder:
    def each(self, g):
        SEEN[g] = add(g)
        return SEEN[g]
def mutate(genes): return (list(map(Adder().each, genes)),)
"""
    exec(source, scope)
    return scope["mutate"]


@pytest.mark.parametrize(
    "operator",
    [
        lambda step: lambda genes: ([gene + step for gene in genes],),
        lambda step: partial(Adding(0), more=Fraction(step)),
        Adding,
        in_a_script,
        in_a_class_with_caches,
    ],
)
def test_an_edited_operator_is_another_run(operator):
    def toolbox_with(step):
        toolbox = blotto.toolbox()
        toolbox.register("mutate", operator(step))
        return toolbox

    short(used := toolbox_with(1))
    short(used, 7)
    short(toolbox_with(1), 8)
    with pytest.raises(InputError, match="mutate operator"):
        short(toolbox_with(2), 8)


def test_an_operator_that_reads_sets_is_the_same_in_every_process():
    script = """
import dataclasses, types
from evo_blotto.runs.fingerprint import fingerprint
Deck = dataclasses.make_dataclass("Deck", ["suits"])
SUITS = frozenset("{}")
HOUSE = types.SimpleNamespace(decks=[Deck(set(SUITS))], worth={{SUITS: 1}})
print(fingerprint(lambda: SUITS), fingerprint(lambda: HOUSE))
"""
    first, again, edited = (
        subprocess.check_output([sys.executable, "-c", script.format(suits)], env=os.environ | {"PYTHONHASHSEED": seed})
        for suits, seed in (("abcdef", "1"), ("abcdef", "2"), ("abcdeg", "1"))
    )
    assert first == again
    assert not set(first.split()) & set(edited.split())


def pickled(_):
    np.savez("run/checkpoint.npz", generation=np.array([{}]))
    return Path("run/checkpoint.npz").read_bytes()


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("setup.json", lambda old: old[:40], "setup.json is damaged"),
        ("setup.json", lambda old: old.replace(b'"format": 1', b'"format": 99'), "newer evo-blotto"),
        ("setup.json", lambda old: old.replace(b'"blotto"', b'"os"'), "game must be"),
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
