"""What every game and algorithm must do."""

import os
import random
import re
import subprocess
import sys
from itertools import count
from pathlib import Path

import pytest

import setups
from evo_blotto import evolve, games, load, resume
from evo_blotto.runs import files
from setups import SETUPS, SIZE, contents

every_setup = pytest.mark.parametrize("name", SETUPS)
every_game = pytest.mark.parametrize("game", games.GAMES)


def short(name, out=None, generations=8, **options):
    return evolve(SETUPS[name](), SIZE, generations, out=out, **{"seed": 1, "report": False, "effort": 0} | options)


@every_game
def test_a_game_has_the_usual_shape_and_all_its_algorithms_are_tried(game):
    package = games.package(game)
    modules = {path.stem for path in Path(package.__file__).parent.iterdir()}
    assert modules >= {"rules", "menu", "game", "kernel", "referee"}
    tried = {make().method.algorithm for name, make in SETUPS.items() if name.startswith(game)}
    assert tried == set(package.MENU.algorithms())


@every_setup
def test_genomes_stay_legal_and_ids_unique(name):
    def check(run):
        for side, population in enumerate(run.populations):
            assert len({each.id for each in population}) == len(population) == SIZE
            for each in population:
                toolbox.repair(twin := toolbox.clone(each))
                assert (twin, each.side, each.fitness.valid) == (each, side, True)

    toolbox = SETUPS[name]()
    if toolbox.method.breeding.population:
        pytest.skip("its population is no list of genomes")
    short(name, watch=check)


@pytest.mark.slow
@every_setup
def test_the_seed_alone_decides_and_a_resumed_run_has_the_same_bytes(name):
    whole = short(name, "whole", effort=None, measure_every=4)
    random.seed(99)
    short(name, "parts", 3, effort=None, measure_every=4)
    if whole.game.script:
        short(name, "parts", effort=None, measure_every=4)
    else:
        resume("parts", 8, report=False)
    assert contents("parts") == contents("whole")
    assert (load("parts").logbook, load("parts").champions) == (whole.logbook, whole.champions)
    assert short(name, seed=2).logbook.select("best", "mean") != whole.logbook.select("best", "mean")


@pytest.mark.slow
@every_setup
def test_a_run_survives_sudden_death_at_any_write(name, monkeypatch):
    """A child process dies with no clean-up, in the middle of a table or before a file is put in place."""

    def dying(write, turn):
        def call(*arguments):
            if next(writes) == turn:
                if isinstance(arguments[0], files.Table):
                    arguments[0].file.write(b"9,half a r")
                os._exit(9)
            return write(*arguments)

        return call

    monkeypatch.setattr("evo_blotto.runs.folder.Writer.due", property(lambda _: 0, lambda *_: None), raising=False)
    monkeypatch.setattr("os.fsync", lambda _: None)
    short(name, "whole", threads=1)
    random.seed(name)
    for turn in (random.randrange(5), random.randrange(8), random.randrange(12)):
        if not (child := os.fork()):
            try:
                writes = count()
                files.Table.append, os.replace = dying(files.Table.append, turn), dying(os.replace, turn)
                short(name, "parts", threads=1)
            finally:
                os._exit(0)
        assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 9
    short(name, "parts")
    assert contents("parts") == contents("whole")


@pytest.mark.slow
def test_threads_and_scoop_give_the_same_bytes():
    setups.run_all("one", threads=1)
    setups.run_all("two", threads=2)
    subprocess.run([sys.executable, "-m", "evo_blotto", "cluster", "-n", "2", setups.__file__, "scoop"], check=True)
    assert contents("one") == contents("two") == contents("scoop")
    assert len(contents("one")) >= 4 * len(SETUPS)


@pytest.mark.parametrize("game", [*games.GAMES, "own"])
def test_the_report_is_one_page_that_works_offline(game, monkeypatch):
    monkeypatch.setattr("evo_blotto.measures.measure.FINAL_EFFORT", 1)
    run = short(next(name for name in SETUPS if name.startswith(game)), "run", report=True, effort=None)
    page = Path("run/report.html").read_text("utf-8")
    assert Path("run/fitness.png").read_bytes().startswith(b"\x89PNG")
    assert re.search(r'class="lead">\w', page)
    assert "://" not in page
    assert run.logbook.select("generation") == sorted([*range(9)] * run.game.sides)


COMMANDS = [*(f"evolve {game}" for game in games.GAMES), "solve", "rank example", "counter example", "watch dilemma"]
COMMANDS += ["play blotto 1,2 2,1", "play party uniform uniform", "play pong follower follower", "play tanks idle idle"]
COMMANDS += ["play dilemma grudger grudger", "resume run"]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.slow
def test_nonsense_in_any_option_is_refused_by_name(command, cli):
    short("blotto-1-ga", "run", 0)
    options = re.findall(r"^  (--[\w-]+) (?:N|TEXT)\b", cli(f"{command} --help"), re.MULTILINE)
    assert options
    for option in options:
        for value in ("-7000", "nan", "1e99", "misspelt"):
            error = cli(f"{command} {option}={value}", code=2)
            assert re.search(option[2:].replace("-", "[-_ ]") + f"|{value}", error), error
    assert not Path("output").exists() or not any(path.is_file() for path in Path("output").rglob("*"))


def test_help_is_quick_because_it_compiles_and_draws_nothing():
    lines = [f"{command} {game} --help" for command in ("evolve", "play") for game in games.GAMES]
    lines += [f"{command} --help" for command in ("", "solve", "rank", "counter", "resume", "compare")]
    script = (
        "import sys; from evo_blotto.cli import program\n"
        f"for line in {lines}: program.main(line.split(), standalone_mode=False)\n"
        "sys.exit(bool({'numba', 'matplotlib', 'scipy'} & sys.modules.keys()))"
    )
    subprocess.run([sys.executable, "-c", script], check=True, capture_output=True)
