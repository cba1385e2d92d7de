"""A user's Python stays in the user's process, and on request goes elsewhere with its modules as they are."""

import json
import pickle
import subprocess
import sys
from pathlib import Path

import pytest
from deap import creator

from evo_blotto.parallel.parcel import pickled

GAME = """
import functools, os, threading
JACKPOT = 0
TABLE = {"first": 1}
LOCK = threading.Lock()
LOG = []

class Rules:
    bonus = 0

@functools.cache
def doubled(value):
    return 2 * value

def worth(genes):
    import extra
    rare = JACKPOT * (genes[1] == 9)
    return doubled(genes[0]) * TABLE["first"] + rare + Rules.bonus * genes[2] + extra.FINE * genes[3]

def play(first, second):
    with LOCK:
        LOG.append(1)
    open(f"processes/{os.getpid()}", "w").close()
    return worth(first) - worth(second)
"""
SCRIPT = """
import json, os, sys
import extra, game
from evo_blotto import evolve
from evo_blotto.experiment import experiment
from evo_blotto.games import own
import evo_blotto.parallel.local

def make():
    game.JACKPOT = 100
    return own.toolbox(own.Rules([(0, 9)] * 4, stakes=1000), game.play)

@experiment()
def study(lab):
    runs = lab.run({"one": make}, effort=0, report=False)["one"]
    print(json.dumps([run.logbook.select("best") for run in runs]))

if __name__ == "__main__":
    evo_blotto.parallel.local.WORTH_STARTING = evo_blotto.parallel.local.WORTH_SENDING = 0
    game.TABLE["first"] = 3
    game.Rules.bonus = 5
    extra.FINE = -7
    how = json.loads(sys.argv[2])
    if how.pop("unsendable", False):
        game.TABLE = {"first": 3, "file": open(__file__, "a")}
    if sys.argv[1] == "experiment":
        study(seeds=3, size=40, generations=2, overwrite=True, **how)
    else:
        print(json.dumps(evolve(make(), 40, 2, 1, effort=0, **how).logbook.select("best")))
"""


def run(kind, launcher=(), **how):
    """What the script prints, and how many processes have played."""
    Path("game.py").write_text(GAME)
    Path("extra.py").write_text("FINE = 0")
    Path("script.py").write_text(SCRIPT)
    Path("processes").mkdir(exist_ok=True)
    for mark in Path("processes").iterdir():
        mark.unlink()
    command = [sys.executable, *launcher, "script.py", kind, json.dumps(how)]
    done = subprocess.run(command, capture_output=True, text=True, timeout=120)
    if done.returncode:
        return done.stderr, 0
    return json.loads(done.stdout), len(list(Path("processes").iterdir()))


@pytest.mark.parametrize("kind", ["run", "experiment"])
@pytest.mark.slow
def test_workers_are_used_only_on_request_and_see_what_the_script_has_set(kind):
    expected, processes = run(kind)
    assert processes == 1
    found, processes = run(kind, workers=2)
    assert (found, processes > 1) == (expected, True)
    assert run(kind, ["-m", "evo_blotto", "cluster", "-n", "2"])[0] == expected


def test_what_cannot_be_sent_is_refused_by_its_name():
    assert "the variable game.TABLE can't be sent" in run("run", workers=2, unsendable=True)[0]


def test_a_class_from_creator_comes_back_as_itself_also_once_its_name_is_taken():
    earlier, later = (creator.meta_create("Travelling", list, {}) for _ in range(2))
    assert pickle.loads(pickled([earlier, later])) == [earlier, later]
    assert creator.Travelling is later
