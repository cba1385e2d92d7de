"""Several copies of one experiment on one folder, and the scheduler's SIGTERM."""

import signal
import subprocess
import sys
import time
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest

from evo_blotto import load
from evo_blotto.experiment import Lab
from evo_blotto.games import blotto
from evo_blotto.runs.files import locked
from launching import started_here

#: While a file hold-SEED exists, that seed crawls on from generation 5.
SCRIPT = """
import os, time
from pathlib import Path
from evo_blotto.experiment import PROGRESS, experiment
from evo_blotto.games import blotto

def make():
    from evo_blotto.runs import folder
    folder.SECONDS = 1000  # So only a signal saves a run that has not ended.
    return blotto.toolbox()

def watch(run):
    seed = run.setup["seed"]
    if run.last.number == 40:
        with open("ended", "a") as log:
            log.write(f"{run.out.parent.name}-{seed} ")
    if run.last.number == 5 and os.path.exists(f"hold-{seed}"):
        Path(f"holder-{seed}-{os.getpid()}").touch()
    if run.last.number >= 5 and os.path.exists(f"hold-{seed}"):
        time.sleep(1)

@experiment()
def main(lab):
    for topic in ("first", "second"):
        results = lab.run({"a": make}, topic, size=8, generations=40, effort=0, report=False, watch=watch)
        lab.score(results, [PROGRESS], topic)

if __name__ == "__main__":
    main()
"""


def files(out):
    return {path.relative_to(out): path.read_bytes() for path in Path(out).rglob("*") if path.is_file()}


def until(condition):
    deadline = time.monotonic() + 100
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def start(*options, launcher=(), folder=Path()):
    (folder / "study.py").exists() or (folder / "study.py").write_text(SCRIPT)
    command = [sys.executable, *launcher, "study.py", "--seeds", "4", "--out", "out", *options]
    return subprocess.Popen(command, cwd=folder, text=True, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)


def ended(process):
    said = process.communicate(timeout=100)[1]
    assert "Traceback" not in said
    return process.returncode


@pytest.fixture(scope="module")
def from_one_copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("one")
    assert ended(start("--threads", "1", folder=folder)) == 0
    return files(folder / "out")


@pytest.fixture
def nothing_left():
    yield
    for process in started_here():
        process.kill()


def test_a_held_run_is_left_for_last_and_keeps_its_place(monkeypatch):
    order = []
    with ExitStack() as other_copy:
        other_copy.enter_context(locked(Path("out/runs/name/a/seed-1")))
        monkeypatch.setattr(time, "sleep", lambda _: (order.append("wait"), other_copy.close()))
        plan = {"size": 4, "generations": 0, "effort": 0, "report": False}
        lab = Lab("name", "", Path("out"), 3, plan)
        results = lab.run({"a": blotto.toolbox}, watch=lambda run: order.append(run.setup["seed"]))
    assert order == [2, 3, "wait", 1]
    assert [run.setup["seed"] for run in results["a"]] == [1, 2, 3]


@pytest.mark.slow
def test_copies_share_the_runs_and_take_up_a_killed_ones(from_one_copy, nothing_left):
    Path("hold-1").touch()
    victim = start("--threads", "1")
    until(lambda: list(Path().glob("holder-1-*")))
    copies = [start("--threads", "1"), start("--workers", "2")]
    until(lambda: Path("ended").exists() and len(Path("ended").read_text().split()) == 3)
    victim.kill()
    assert ended(victim) == -signal.SIGKILL
    Path("hold-1").unlink()
    assert [ended(each) for each in copies] == [0, 0]
    assert files("out") == from_one_copy
    once = [f"{topic}-a-{seed}" for topic in ("first", "second") for seed in (1, 2, 3, 4)]
    assert sorted(Path("ended").read_text().split()) == once


@pytest.mark.slow
@pytest.mark.parametrize(
    ("how", "to_all"), [("alone", False), ("workers", False), ("workers", True), ("cluster", True)]
)
def test_sigterm_saves_every_run_and_the_next_start_ends_the_same(how, to_all, from_one_copy, nothing_left):
    """A scheduler signals all the job's processes, and `kill` only the first."""
    seeds = [1] if how == "alone" else [1, 2]
    for seed in seeds:
        Path(f"hold-{seed}").touch()
    if how == "cluster":
        process = start(launcher=["-m", "evo_blotto", "cluster", "-n", "2"])
    else:
        process = start("--workers", str(len(seeds)))
    until(lambda: len(list(Path().glob("holder-*"))) == len(seeds))
    children = psutil.Process(process.pid).children(recursive=True) if to_all else []
    for each in (process, *children):
        with suppress(psutil.NoSuchProcess):
            each.send_signal(signal.SIGTERM)
    assert ended(process) == 143
    assert not psutil.wait_procs(started_here(), 5)[1]
    assert all(5 <= load(f"out/runs/study/first-a/seed-{seed}").last.number < 40 for seed in seeds)

    for seed in seeds:
        Path(f"hold-{seed}").unlink()
    assert ended(start("--threads", "1")) == 0
    assert files("out") == from_one_copy
