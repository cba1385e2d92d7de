"""Run folders, with stand-ins for how Windows treats files."""

import errno
import itertools
import os
from pathlib import Path

import pytest

from evo_blotto import InputError, evolve, resume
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
