"""The start-up hook: which commands it takes over, and what happens under SCOOP's own launcher."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

import evo_blotto_hook
from evo_blotto_hook import SWITCH
from launching import SCOOP, finished

OURS = ["-m", "evo_blotto", "cluster"]


@pytest.fixture
def handed_over(monkeypatch):
    """The command that the hook puts in place of `python BEFORE ARGUMENTS`, if any."""
    Path("sub").mkdir()
    for name in ("ours.py", "sub/deep.py", "console-script"):
        Path(name).write_text("from evo_blotto.cli import main")
    Path("theirs.py").write_text("import scoop")
    Path("hosts").write_text("node1")

    def hand_over(before, arguments, first="-m"):
        commands = []
        monkeypatch.setattr(os, "execv", lambda _, command: commands.append(command[1:]))
        monkeypatch.setattr(sys, "orig_argv", ["python", *before.split(), *arguments.split()])
        monkeypatch.setattr(sys, "argv", [first, *arguments.split()])
        evo_blotto_hook.hand_over()
        return commands[0] if commands else None

    return hand_over


@pytest.mark.parametrize(
    "arguments",
    [
        "ours.py",
        "-n 2 ours.py theirs.py",
        "-n2 -vv --tunnel ours.py",
        "--hostfile hosts ours.py",
        "--hostf hosts --prolog theirs.py ours.py",
        "--hosts a b -n 2 console-script evolve",
        "--host a b ours.py",
        "--path sub deep.py",
        "--path=sub deep.py",
        "-psub deep.py",
        "evo-blotto evolve",
    ],
)
def test_our_scripts_are_handed_over(arguments, handed_over, monkeypatch):
    assert handed_over("-m scoop", arguments) == [*OURS, *arguments.split()]
    monkeypatch.setenv(SWITCH, "1")
    assert handed_over("-m scoop", arguments) is None


@pytest.mark.parametrize("arguments", ["", "--help", "missing.py", "theirs.py ours.py", "--prolog ours.py theirs.py"])
def test_other_scripts_are_left_alone(arguments, handed_over):
    assert handed_over("-m scoop", arguments) is None


def test_pythons_own_options_are_kept_and_only_scoop_itself_counts(handed_over):
    assert handed_over("-X utf8 -mscoop", "ours.py") == ["-X", "utf8", *OURS, "ours.py"]
    assert handed_over("-um scoop", "ours.py") == ["-um", *OURS[1:], "ours.py"]
    assert handed_over("-m scoop.launch", "ours.py") is None
    assert handed_over("-m pytest", "-m scoop ours.py") is None
    assert handed_over("scoop", "ours.py", first="scoop") is None


def test_the_hook_imports_nothing_for_another_scoop_program():
    Path("scoop.py").write_text("import sys; print(sorted(sys.modules))")  # It stands in for SCOOP.
    Path("other.py").write_text(Path("scoop.py").read_text())
    modules = [subprocess.check_output([sys.executable, "-m", name, "other.py"]) for name in ("scoop", "other")]
    assert modules[0] == modules[1]


def test_under_scoops_own_launcher_an_import_stops_the_script():
    Path("indirect.py").write_text("import evo_blotto")
    _, out, err = finished(SCOOP, "print('ran')", head="import indirect")
    assert out == ""
    assert err.count("evo-blotto cluster -n 2 script.py") == 1
    assert "Traceback" not in err


def test_the_switch_leaves_the_work_to_scoops_own_launcher(monkeypatch):
    monkeypatch.setenv(SWITCH, "1")
    _, out, err = finished(SCOOP, "others(1)\nprint(list(parallel.spread(lambda x: -x, range(3))))", options="-n 2")
    assert out == "[0, -1, -2]\n"
    assert "Root process is done" in err
