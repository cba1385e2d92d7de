"""One rule for every command that writes: it replaces only what is ours and unedited."""

import json
import shutil
from functools import partial
from pathlib import Path

import pytest
from PIL import Image

from evo_blotto import InputError, evolve, load
from evo_blotto.cli import program
from evo_blotto.experiment import PROGRESS, experiment
from evo_blotto.games import blotto
from evo_blotto.runs import seals
from evo_blotto.runs.files import locked
from setups import contents

RUN = "evolve --size 4 --generations 1 --seed 1 --effort 0 --out out"
RUN_FILES = ["setup.json", "checkpoint.npz", "logbook.csv", "champions.csv", "report.html", "fitness.png"]
#: By command: its lines, each with the files that it writes in the folder "out".
WRITERS = {
    "evolve": {RUN: RUN_FILES, f"{RUN} --overwrite": RUN_FILES},
    "compare": {"compare run --out out": ["compare.html"], "compare run --out out/a.html": ["a.html"]},
    "tournament": {"tournament blotto even 7,7,6,0 --out out": ["tournament.html"]},
    "rank": {"rank example --out out/a.csv": ["a.csv"], "rank example --out out/a.html": ["a.html"]},
    "solve": {"solve --soldiers 3 --battles 2 --out out": ["strategy.json", "marginals.png"]},
    "play": {"play pong still still --points 1 --rally-ticks 60 --gif out/a.gif": ["a.gif"]},
}
#: These write only into a folder that they have just made, or nothing. `resume` is tested below.
OTHERS = {"watch", "challenge", "fixation", "counter", "cluster", "resume"}
LINES = {line: names for lines in WRITERS.values() for line, names in lines.items()}


def edited(path):
    content = path.read_bytes()
    if path.name == "setup.json":
        return json.dumps(json.loads(content) | {"note": "mine"}).encode()
    if path.name == "checkpoint.npz":
        return content[:-40]
    return content + b"my note\n"


def test_every_command_is_accounted_for():
    assert set(program.commands) == WRITERS.keys() | OTHERS


@pytest.mark.parametrize("line", LINES)
def test_a_command_replaces_only_its_own_unedited_files(line, cli):
    evolve(blotto.toolbox(), 4, 1, 1, "run", report=False, effort=0)
    for name in LINES[line]:
        Path("out").mkdir()
        Path("out", name).write_text("mine")
        assert name in cli(line, code=2)
        assert contents("out") == {name: b"mine"}
        shutil.rmtree("out")

    cli(line)
    if not line.startswith(("solve", "play")):  # These never replace anything.
        cli(line)
    for name in LINES[line]:
        path = Path("out", name)
        ours = path.read_bytes()
        path.write_bytes(edited(path))
        before = contents("out")
        cli(line, code=2)
        if line == RUN:
            cli("resume out --generations 2", code=2)
        assert contents("out") == before
        path.write_bytes(ours)


def test_overwrite_leaves_another_programs_run_alone(cli):
    Path("out").mkdir()
    for name in ("setup.json", "checkpoint.npz", "report.html"):
        Path("out", name).write_text('{"format": 1}')
    before = contents("out")
    cli(f"{RUN} --overwrite", code=2)
    assert contents("out") == before


def test_a_users_report_beside_a_run_without_one_stays():
    run = partial(evolve, blotto.toolbox(), 4, 1, out="out", effort=0)
    run(seed=1, report=False)
    mine = ["report.html", "fitness.png", "lineage.csv"]
    for name in mine:
        Path("out", name).write_text("mine")
    with pytest.raises(InputError, match=r"report\.html"):
        run(seed=2, overwrite=True)
    assert load("out").setup["seed"] == 1
    run(seed=2, overwrite=True, report=False)
    assert [Path("out", name).read_text() for name in mine] == ["mine"] * 3


def test_the_report_of_a_release_without_seals_is_kept(cli):
    cli(RUN)
    old = Path("out/report.html").read_bytes().rpartition(seals.SEAL)[0]
    Path("out/report.html").write_bytes(old)
    Path("out/fitness.png").write_bytes(b"old")
    cli("resume out --generations 2")
    assert Path("out/report-earlier-1.html").read_bytes() == old
    assert Path("out/fitness-earlier-1.png").read_bytes() == b"old"
    with Image.open("out/fitness.png") as plot:
        plot.verify()


def test_two_solves_never_share_a_folder(cli):
    with locked(Path("out")):
        assert "another process" in cli("solve --soldiers 3 --battles 2 --out out", code=2)


def test_rank_never_replaces_its_input(cli):
    cli("rank example --out table.csv")
    before = Path("table.csv").read_bytes()
    for line in ("rank table.csv --out table.csv", "rank example --entry ./table.csv --out table.csv"):
        assert "input" in cli(line, code=2)
    assert Path("table.csv").read_bytes() == before


@pytest.mark.parametrize("name", ["README.md", "results.csv", "pairs.csv"])
def test_an_experiment_is_refused_before_its_runs(name):
    started = []

    @experiment()
    def main(lab):
        started.append(lab)
        lab.score(lab.run({"usual": blotto.toolbox}, report=False, effort=0), [PROGRESS])

    run = partial(main, out="out", seeds=1, size=4, generations=1)
    run()
    path = run().path.with_name(name)
    for content in (edited(path), b"mine"):
        path.write_bytes(content)
        with pytest.raises(InputError, match=name):
            run()
        assert path.read_bytes() == content
    assert len(started) == 2
