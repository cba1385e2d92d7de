"""The dilemma's files, run folders and refusals."""

import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from evo_blotto import InputError, evolve, load, resume
from evo_blotto.games import dilemma
from evo_blotto.games.dilemma.grid import operators

STATES = [{"move": "D", "on_cooperate": 1, "on_defect": 0}, {"move": "C", "on_cooperate": 0, "on_defect": 0}]
TEASER = json.dumps({"start": 0, "states": STATES})


def contents(folder):
    with np.load(Path(folder, "checkpoint.npz")) as saved:
        arrays = {name: saved[name].tolist() for name in saved}
    return arrays, [Path(folder, name).read_bytes() for name in ("logbook.csv", "champions.csv", "setup.json")]


@pytest.fixture
def no_reports(monkeypatch):
    monkeypatch.setattr("evo_blotto.report.run.page.write_report", lambda *_: None)


@pytest.mark.parametrize(
    "options",
    [
        "--side 8 --noise 0.05 --mutation-rate 0.05 --rounds 2 --bias 0.5",
        "--size 36 --matcher random --learner overall",
        "--preset nowak-may --side 12 --no-self-play",
        "--algorithm ga --size 12 --noise 0.1",
        "--side 5 --matcher everyone --learner moran --updates 9 --sucker -2 --strategies joss,random,grudger",
        "--side 6 --preset snowdrift --learner local-fermi --beta 3 --updates 20",
        "--against joss,prober,defector --held-out random,bully --size 12",
    ],
)
def test_a_resumed_run_is_an_unbroken_one(options, cli, monkeypatch, no_reports):
    monkeypatch.setattr("evo_blotto.games.dilemma.grid.population.MOST_FRAMES", 4)
    cli(f"evolve dilemma {options} --seed 1 --generations 12 --out whole")
    cli(f"evolve dilemma {options} --seed 1 --generations 5 --out parts")
    cli("resume parts --generations 12")
    assert contents("parts") == contents("whole")


def test_ctrl_c_in_the_middle_of_a_turn_saves_the_turn_before(no_reports, monkeypatch):
    def toolbox():
        made = dilemma.toolbox(dilemma.Rules(side=8, rounds=2, noise=0.1))
        made.register("learn", operators.best_neighbor, radius=2)
        return made

    def interrupt(*_):
        raise KeyboardInterrupt

    def watch(run):
        if run.last.number == 3:
            patch.setattr("evo_blotto.games.dilemma.grid.turn.count_played", interrupt)

    evolve(toolbox(), generations=8, seed=1, out="whole")
    with pytest.raises(KeyboardInterrupt), monkeypatch.context() as patch:
        evolve(toolbox(), generations=8, seed=1, out="parts", watch=watch)
    assert load("parts").last.number == 3
    resume("parts")
    assert contents("parts") == contents("whole")


def test_a_run_with_a_registered_matcher_resumes():
    toolbox = dilemma.toolbox(dilemma.Rules(preset="nowak-may", side=5, games=5), matcher="random", learner="overall")
    toolbox.register("match", operators.anyone, games=7)
    evolve(toolbox, generations=1, seed=1, out="run", report=False)
    assert resume("run", 2, report=False).row(-1)["played"] == 3 * 25 * 7
    toolbox.register("matcher", operators.anyone)
    with pytest.raises(InputError, match="Register it as 'match'"):
        evolve(toolbox)


def test_a_run_folder_needs_none_of_the_files_it_began_with(cli):
    files = {"=Big <b>Teaser.json": TEASER, "grid.csv": "C,D,C\nC,big b teaser,C\nC,C,D\n"}
    for name, text in files.items():
        Path(name).write_text(text)
    line = "evolve dilemma --start grid.csv --bias 1 --generations 1 --out run --strategies"
    cli(line, "cooperator,defector,=Big <b>Teaser.json")
    for name in files:
        Path(name).unlink()
    cli("resume run --generations 2")
    header, first, *_ = (line.split(",") for line in Path("run/logbook.csv").read_text().splitlines())
    assert dict(zip(header[4:7], first[4:7])) == {"cooperator": "6", "defector": "2", "big-b-teaser": "1"}
    assert cli("play dilemma run@0 cooperator --json")["first"] == load("run").champions[0].strategy


def test_runs_are_compared_and_played(cli, no_reports):
    cli("evolve dilemma --side 5 --generations 2 --out grid")
    cli("evolve dilemma --side 6 --generations 2 --strategies grudger --out other")
    champion = cli("evolve dilemma --algorithm ga --size 8 --generations 2 --out ga --json")["champion"]
    assert cli("play dilemma ga grid --json")["first"] == champion
    assert cli("play dilemma other grid --matches 3 --json")["first_score"] >= 14
    page = Path(cli("compare grid other ga --json")["out"]).read_text()
    assert "<h3>Cooperation</h3>" in page
    assert "6 × 6 grid holds: grudger 100%" in page


@pytest.mark.parametrize(
    "content",
    [
        b"C,D,C\nT,T,C\nD,C,C",
        b"CDC\r\nttc\r\nDCC\r\n",
        b"c d c\n\n  tft  TFT c\nd c c\n\n",
        b'\xef\xbb\xbfMy grid;;\n;;\n"Cooperator";Defector; C\nTit for tat;tit_for_tat;C;\nD;C;C\nSaved today\n',
        b",0,1,2\n0,C,D,C\n1,T,T,C\n2,D,C,C\n",
        b"data\nC,D,C\nT,T,C\nD,C,C\n\nC = cooperator\n",
        b"Start\n1 CDC\n2\tTTC,\n3 DCC\t\n",
        b"# Car\nCDC\nTTC\nDCC\nSet\n",
        b"1: C,D,C\n2: T,T,C\n3: D,C,C\n",
        b"Defector\nRow 1: C D C\nRow 2: T T C\nRow 3: D C C\n",
        b"\tC D C\n\tT T C\n\tD C C\n",
        b"A|B|C\nC|D|C\nT|T|C\nD|C|C\n",
        "C\tD\tC\nT\tT\tC\nD\tC\tC\n".encode("utf-16"),
    ],
)
def test_a_grid_reads_the_same_however_it_was_saved(content):
    Path("grid").write_bytes(content)
    run = evolve(dilemma.toolbox(dilemma.Rules(start="grid"), bias=1), generations=0)
    assert run.population.strategies.tolist() == [0, 2, 0, 1, 1, 0, 2, 0, 0]


def test_the_preset_keeps_its_shares_for_its_own_two_strategies():
    assert dilemma.Rules(preset="nowak-may", strategies="defector,cooperator").shares == (1, 9)
    assert dilemma.Rules(preset="nowak-may", strategies="defector,grudger").shares is None


def test_a_run_that_could_outgrow_memory_is_refused_only_on_request():
    rules = dilemma.Rules(side=100)
    with pytest.raises(InputError, match="sure to fit: 165"):
        evolve(dilemma.toolbox(rules, matcher="random", memory_check=True), generations=170)
    assert evolve(dilemma.toolbox(rules, matcher="random"), generations=170, seed=1).finished


def test_the_memory_bound_is_only_for_new_runs_with_a_built_in_matcher(cli, monkeypatch):
    monkeypatch.setattr("evo_blotto.games.dilemma.limits.MOST_MEMORIES", 9000)
    line = "evolve dilemma --side 10 --matcher random --memory-check --out run --generations"
    assert "sure to fit: 2" in cli(f"{line} 5", code=2)
    cli(f"{line} 2")
    assert cli("resume run --generations 5 --json")["generations"] == 5
    toolbox = dilemma.toolbox(dilemma.Rules(side=10), matcher="random", memory_check=True)
    toolbox.register("match", lambda grid: grid.neighbors())
    assert evolve(toolbox, generations=5).finished


def test_a_grid_brings_its_built_in_strategies():
    Path("grid").write_text("tit-for-tat,tit-for-tat\n" * 2)
    assert dilemma.Rules(start="grid").start == ("11", "11")
    Path("grid").write_text("C,WSLS\ngrudger,T")
    rules = dilemma.Rules(start=Path("grid"))
    assert (rules.names[3:], rules.start) == (["grudger", "win-stay-lose-shift"], ("04", "31"))
    Path("grid").write_text("C,C,C\nC,T,C\nC,C,C")
    assert dilemma.Rules(preset="nowak-may", start="grid").names[2:] == ["tit-for-tat"]
    for namesake in ("tit-for-two-tats", ("teaser", json.loads(TEASER))):
        with pytest.raises(InputError, match="'t' is none of the strategies, or fits several"):
            dilemma.Rules(start="grid", strategies=["cooperator", "tit-for-tat", namesake])


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("C,D,C\nC,X,C\nC,C,C", "line 2, cell 2: 'x' is none"),
        ("C,D,C\nC,,C\nC,C,C", "line 2, cell 2: it is empty"),
        ("C,D,C\nC,C\nC,C,C", "line 2: 2 cells, where others have 3"),
        ("Pavlov,C,D\nPavlov,C,C\nPavlov,Pavlov,Pavlov", "line 1, cell 1: 'pavlov' is none"),
        ("C,C,C\nC,C,C\nC,C,C\nD,D", "line 4: 2 cells, where others have 3"),
        ("DDDD\nCCC\nCCC\nCCC", "line 1: 4 cells, where others have 3"),
        ("CXC\nCCC\nCCC", "line 1, cell 2: 'x' is none"),
        ("CDC\nCCC", "2 rows of 3 cells"),
        ("0,1\n1,0", "holds no grid"),
        ("", "holds no grid"),
        ("C", "side must be from 2"),
    ],
)
def test_a_faulty_grid_is_explained(text, fault, cli):
    Path("grid").write_text(text)
    assert fault in cli("evolve dilemma --start grid", code=2)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_strategy_reads_the_same_however_it_was_saved(encoding, cli):
    text = TEASER.replace('"D"', '"defect"').replace('"C"', '" c"').replace("on_defect", "On Defect")
    Path("teaser.json").write_text(text.replace("1", '"1"'), encoding)
    assert cli("play dilemma teaser.json defector --json")["first"] == [0, 1, 1, 0, 0, 0, 0]
    assert dilemma.Rules(strategies="teaser.json").genomes == [(0, 1, 1, 0, 0, 0, 0)]


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        (
            TEASER.replace('"on_cooperate": 1', '"on_cooperate": 2'),
            "on_cooperate of state 0 must be a state from 0 to 1",
        ),
        (TEASER.replace('"C"', "2"), 'move of state 1 must be "C", "D" or the chance of cooperating'),
        (TEASER.replace('"start": 0', '"start": NaN'), "start must be a state"),
        (TEASER.replace("move", "mood"), 'state 0 has no "move"'),
        ('{"start": 0, "states": []}', "from 1 to 256"),
        ("My strategy\n" + TEASER, "not JSON: Expecting value: line 1"),
        ("[" * 10**5, "not JSON"),
    ],
    ids=range(7),
)
def test_a_faulty_strategy_is_explained(text, fault, cli):
    Path("mine.json").write_text(text)
    assert fault in cli("play dilemma mine.json defector", code=2)
    assert fault in cli("evolve dilemma --strategies mine.json", code=2)


@pytest.mark.parametrize("name", ["best", "defector", "2024", "=+"])
def test_a_name_that_would_confuse_the_logbook_is_refused(name):
    with pytest.raises(InputError, match="can't be called"):
        dilemma.Rules(strategies=[(name, json.loads(TEASER))])


@pytest.mark.parametrize(
    ("options", "fault"),
    [
        ("--size 50", "Try 49 or 64"),
        ("--size 2", "Try 4,"),
        ("--size 16 --side 5", "side 5 has 25 players"),
        ("--side 2", "needs a side of 3"),
        ("--side 3", "bias must be 1"),
        ("--side 1000 --matcher random --memory-check", "about 2.5 GB"),
        ("--side 200 --generations 1000 --memory-check", "in 1,000 turns"),
        ("--effort 1", "No such option"),
        ("--side 1000 --games 101", "games in a round"),
        ("--games 1000 --rounds 1000", "games in a turn"),
        ("--algorithm ga --size 20000 --games 200", "Lower size or games"),
        ("--algorithm ga --side 9", "side would have no effect"),
        ("--algorithm ga --bias 1", "bias would have no effect"),
        ("--elitism 0.5", "elitism would have no effect"),
        ("--self-play", "self_play would have no effect"),
        ("--matcher random --learner random --radius 2", "radius would have no effect"),
        ("--preset nowak-may --games 3", "games would have no effect"),
        ("--start lone-defector --shares 1,1,1", "shares would have no effect"),
        ("--start lone-defector --strategies grudger", "needs defector"),
        ("--matcher everyone --games 3", "games would have no effect"),
        ("--matcher everyone --side 101", "games in a round"),
        ("--learner moran --beta 2", "beta would have no effect"),
        ("--learner moran --side 5 --updates 26", "only 25 players"),
        ("--algorithm ga --preset nowak-may", "bred machines have no grid"),
        ("--against joss --algorithm grid", "doesn't go with evaluation field"),
        ("--against joss --evaluation sampled", "against would have no effect"),
        ("--held-out joss", "held_out would have no effect"),
        ("--against textbook --held-out bully", "plays just like it"),
        ("--against saint", "'saint' is no file"),
        ("--start nowhere", "no file 'nowhere'"),
        ("--shares 1,1", "a number for each"),
        ("--shares 0,0,0", "shares must be"),
        ("--strategies grudger,Grudger", "grudger twice"),
        ("--strategies saint", "'saint' is no file"),
    ],
)
def test_a_run_that_cannot_be_is_refused_at_the_start(options, fault, cli):
    assert fault in cli(f"evolve dilemma {options} --out run", code=2)
    assert not Path("run").exists()


def test_every_setting_refuses_nonsense():
    for make, settings in ((dilemma.Rules, dilemma.Rules.declared()), (dilemma.toolbox, dilemma.MENU.all_settings())):
        for name, *_ in settings:
            for value in ("nan", "-1e9", "1e30", "", object()):
                with pytest.raises(InputError, match=name):
                    make(**{name: value})


def test_help_loads_no_heavy_library():
    script = (
        "import sys; from evo_blotto.cli import program\n"
        "for command in ('evolve', 'play', 'watch'): program([command, 'dilemma', '--help'], standalone_mode=False)\n"
        "print('loaded:', {'numba', 'matplotlib'} & set(sys.modules))"
    )
    said = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert said.endswith("loaded: set()\n")
    assert (said.count("--bias"), said.count("--states"), said.count("--archive")) == (2, 1, 1)
