"""A quick use of each library that we depend on. `make lowest` runs this on the oldest versions allowed."""

import multiprocessing.pool
import os
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path
from types import SimpleNamespace

import openpyxl
import pytest

from evo_blotto import InputError, evolve, load
from evo_blotto.games import blotto, own
from evo_blotto.parallel import local
from evo_blotto.runs.claiming import claimed
from launching import SCOOP, finished
from places import ROOT

ENTRIES = [["Zoë", 5, 5, 5, 5], ["Ben", 8, 1, 6, 5], ["Cy", 0, 7, 7, 6]]


def test_a_run_is_saved_reported_and_continued(cli):
    cli("evolve --algorithm nash-memory --size 10 --generations 3 --seed 1 --out run")
    cli("resume run --generations 5")
    assert load("run").last.number == 5
    assert b"<img" in Path("run/report.html").read_bytes()


def test_a_folder_is_locked_and_the_lock_is_freed():
    claim = partial(claimed, Path("run"), keeps_lineage=False, overwrite=False, report=True)
    with claim(), pytest.raises(InputError), claim():
        pass
    with claim():
        pass


def test_a_progress_bar_is_drawn_on_a_terminal(cli, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    assert "champion" in cli("evolve --size 6 --generations 2 --effort 0 --out run")


def test_a_replay_is_drawn(cli):
    cli("play pong follower still --gif match.gif")
    assert Path("match.gif").read_bytes().startswith(b"GIF89a")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_text_is_decoded(encoding, cli):
    Path("field.csv").write_text("\n".join(",".join(map(str, entry)) for entry in ENTRIES), encoding)
    assert "Zoë" in cli("rank field.csv")


def test_a_spreadsheets_error_and_hidden_sheet_are_seen(cli):
    book = openpyxl.Workbook()
    book.active.sheet_state = "hidden"
    book.active.append(["Old", 20, 0, 0, 0])
    sheet = book.create_sheet("Round 2")
    for entry in [*ENTRIES, ["Di", 10, "#REF!", 4, 6]]:
        sheet.append(entry)
    book.active = sheet
    book.save("field.xlsx")
    table = cli("rank field.xlsx")
    assert "Zoë" in table
    assert "#REF!" in table


def test_the_margin_game_is_solved_on_flows(cli):
    solved = cli("solve --soldiers 24 --battles 5 --victory margin --weights rising --json")
    assert solved["exploitability"] == pytest.approx(0, abs=1e-6)


def test_a_failure_of_the_linear_program_is_not_taken_for_the_time_limit(cli, monkeypatch):
    infeasible = SimpleNamespace(status=2, success=False, message="infeasible")
    monkeypatch.setattr("evo_blotto.games.blotto.solving.flows.linprog", lambda *_, **__: infeasible)
    with pytest.raises(RuntimeError, match="infeasible"):
        cli("solve --soldiers 24 --battles 5 --victory margin --weights rising")


def test_workers_start_and_take_a_scripts_function():
    main = "others(1)\nprint(list(parallel.spread(lambda x: -x, range(3))))\nsys.exit(3)"
    assert finished(SCOOP, main) == (3, "[0, -1, -2]\n", "")


def test_an_experiments_help_fits_a_windows_pipe():
    script = ROOT / "experiments/mutation.py"
    Path("greek.py").write_text(script.read_text("utf-8").replace('"""', '"""σ → ', 1), "utf-8")  # noqa: RUF001
    windows = os.environ | {"PYTHONIOENCODING": "cp1252"}
    assert b"--seeds" in subprocess.check_output([sys.executable, "greek.py", "--help"], env=windows)


def nearer_to_ten(first, second):
    return (abs(second[0] - 10) - abs(first[0] - 10)) / 100


SPAWN = multiprocessing.get_context("spawn")


@pytest.mark.parametrize("make_pool", [lambda: SPAWN.Pool(2), lambda: ProcessPoolExecutor(2, SPAWN)])
@pytest.mark.slow
def test_a_pool_of_processes_gives_the_same_run(make_pool):
    with make_pool() as pool:
        for make in (blotto.toolbox, lambda: own.toolbox(own.Rules([(0, 99)]), nearer_to_ten)):
            toolbox = make()
            toolbox.register("map", pool.map)
            assert evolve(toolbox, 40, 3, 1).logbook == evolve(make(), 40, 3, 1).logbook


def test_a_map_that_loses_the_order_is_refused():
    toolbox = blotto.toolbox()
    with multiprocessing.pool.ThreadPool(1) as pool, pytest.raises(InputError, match="order"):
        toolbox.register("map", pool.imap_unordered)
        evolve(toolbox, 4, 1)


def process_of(_):
    return os.getpid()


def test_local_processes_take_the_work():
    with closing(local.LocalProcesses(2, were_asked_for=True)) as processes:
        assert os.getpid() not in set(processes.map(process_of, list(range(8))))
