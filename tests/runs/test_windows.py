"""Run folders, with stand-ins for how Windows treats files."""

import errno
import itertools
import os
import subprocess
import sys
from pathlib import Path

import pytest

from evo_blotto import InputError, evolve, parallel, resume
from evo_blotto.games import blotto
from evo_blotto.runs.files import check_writable

DENIED = PermissionError(errno.EACCES, "Access is denied")


def short(out, generations=4):
    return evolve(blotto.toolbox(), 8, generations, 1, out, report=False)


def hold_files(monkeypatch, is_held):
    replace = os.replace

    def replace_unless_held(source, target):
        if is_held(Path(target)):
            raise DENIED
        replace(source, target)

    monkeypatch.setattr(os, "replace", replace_unless_held)


def test_a_run_waits_for_a_program_that_holds_each_file_for_a_moment(monkeypatch):
    short("free")
    turns = itertools.cycle([True, True, False])
    hold_files(monkeypatch, lambda _: next(turns))
    short("held")
    assert sorted(os.listdir("held")) == sorted(os.listdir("free"))
    assert Path("held/checkpoint.npz").read_bytes() == Path("free/checkpoint.npz").read_bytes()


def test_a_file_that_stays_held_is_named_and_the_run_goes_on_later(monkeypatch):
    short("run", 2)
    with monkeypatch.context() as patch:
        patch.setattr("evo_blotto.runs.files.PATIENCE", 0.1)
        hold_files(patch, lambda path: path.name == "checkpoint.npz")
        with pytest.raises(InputError, match=r"checkpoint\.npz"):
            short("run")
    assert not list(Path("run").glob("*.partial"))
    assert resume("run", 4, report=False).logbook == short("whole").logbook


def test_a_folder_that_cannot_be_written_is_tried_once(monkeypatch):
    """There `os.access` calls every folder writable, and tempfile takes the refusal for a name in use."""
    tried = []

    def refuse(path, *_, **__):
        tried.append(path)
        assert len(tried) == 1
        raise DENIED

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", refuse)
        with pytest.raises(InputError, match="Access is denied"):
            check_writable(Path("run"))
    check_writable(Path("run"))
    assert not os.listdir()


def test_a_worker_ends_with_its_parent_though_getppid_never_changes():
    """On Windows os.getppid goes on giving the number of a parent that has died."""
    parent = subprocess.Popen([sys.executable, "-c", "input()"], stdin=subprocess.PIPE)
    watching = f"import os; os.getppid = lambda: {parent.pid}; local.end_with({parent.pid}); print(flush=True); input()"
    command = [sys.executable, "-c", f"from evo_blotto.parallel import local; {watching}"]
    with parent, subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as worker:
        worker.stdout.readline()
        assert worker.poll() is None
        parent.kill()
        assert worker.wait(20) == 1


def test_the_cores_keep_to_a_containers_quota(monkeypatch):
    """The machine has 64 cores, and its cgroup allows the time of two."""
    quota = Path("cpu.max")
    quota.write_text("200000 100000")

    def redirected(function):
        return lambda path, *rest: function(quota if path == "/sys/fs/cgroup/cpu.max" else path, *rest)

    monkeypatch.setattr("builtins.open", redirected(open))
    monkeypatch.setattr(os.path, "exists", redirected(os.path.exists))
    monkeypatch.setattr(os, "cpu_count", lambda: 64)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    assert parallel._usable_cores.__wrapped__() == 2
