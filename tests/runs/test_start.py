"""Starting a run from given genomes, or from another run's last population."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from plain_games import GENOMES

from evo_blotto import InputError, evolve, load, resume
from evo_blotto.games import blotto, dilemma, party
from setups import SETUPS, contents

QUICK = {"effort": 0, "report": False}
GIVEN = [[5, 5, 5, 5], [20, 0, 0, 0]]


def genes(population):
    return [list(member) for member in population]


def last(folder, side=0):
    return genes(load(folder).populations[side])


@pytest.mark.parametrize("name", SETUPS)
def test_every_game_and_algorithm_starts_from_a_run_or_says_why_not(name):
    first = evolve(SETUPS[name](), 4 if "dilemma" not in name else 16, 0, 1, **QUICK)
    if not isinstance(first.population, list):
        with pytest.raises(InputError, match="has a grid"):
            evolve(SETUPS[name](), start_from=first)
        return
    seen = []
    evolve(SETUPS[name](), None, 1, 2, start_from=first, watch=lambda run: seen.append(run.populations), **QUICK)
    assert [genes(side) for side in seen[0]] == [genes(side) for side in first.populations]


@pytest.mark.parametrize("name", GENOMES)
def test_a_plain_toolbox_starts_from_its_own_individuals_or_a_folder(name):
    make, _, _ = GENOMES[name]
    first = evolve(make(), 4, 1, 1, "first", **QUICK)
    for source in ("first", first.population):
        run = evolve(make(), 4, 0, 2, start_from=source, **QUICK)
        assert genes(run.last.populations[0]) == genes(first.last.populations[0])


def test_given_genomes_come_first_and_the_rest_is_random():
    run = evolve(blotto.toolbox(), 6, 0, 1, start_from=np.array(GIVEN, float))
    assert genes(run.population) == [*GIVEN, *genes(evolve(blotto.toolbox(), 6, 0, 1).population)[2:]]
    assert len({member.id for member in run.population}) == 6
    assert "It started from 2 given genomes, and 4 drawn at random." in run._repr_html_()
    assert evolve(blotto.toolbox(), None, 0, 1, start_from=GIVEN * 40, effort=0).setup["size"] == 80


def test_other_settings_get_the_fittest_repaired_to_fit(capsys):
    first = evolve(blotto.toolbox(), 10, 2, 1)
    run = evolve(blotto.toolbox(blotto.Rules(40, enemy_soldiers=20)), 3, 0, 1, start_from=first, effort=0)
    best = sorted(first.population, key=lambda member: -member.fitness.values[0])[:3]
    assert [genes(side) for side in run.populations] == [(2 * np.array(best)).tolist(), genes(best)]
    assert "3 members of another run had to be repaired" in capsys.readouterr().err


@pytest.mark.parametrize("stop", [0, 3])
def test_it_goes_on_after_a_stop_without_its_source(stop, monkeypatch):
    evolve(blotto.toolbox(), 8, 2, 1, "source", **QUICK)
    toolbox = blotto.toolbox(blotto.Rules(23), algorithm="hall-of-fame")
    evolve(toolbox, None, 6, 2, "whole", start_from="source", **QUICK)
    evolve(toolbox, None, stop, 2, "parts", start_from="source", **QUICK)
    if not stop:  # As a kill before the first checkpoint leaves it.
        Path("parts/checkpoint.npz").unlink()
    shutil.rmtree("source")
    resume("parts", 6, report=False)
    assert contents("parts") == contents("whole")


def test_other_starting_genomes_are_another_run():
    evolve(blotto.toolbox(), 6, 1, 1, "run", start_from=GIVEN, **QUICK)
    evolve(blotto.toolbox(), 6, 2, 1, "run", start_from=GIVEN, **QUICK)
    before = contents("run")
    for other in (None, GIVEN[::-1], GIVEN[:1]):
        with pytest.raises(InputError, match="its starting population is 2 genomes"):
            evolve(blotto.toolbox(), 6, 3, 1, "run", start_from=other, **QUICK)
    assert contents("run") == before
    Path("run/setup.json").write_bytes(before["setup.json"].replace(b"[20, 0,", b"[0, 20,"))
    with pytest.raises(InputError, match="Put back its starting population"):
        resume("run")


@pytest.mark.parametrize(
    ("toolbox", "given", "message"),
    [
        (blotto.toolbox, {"start_from": [5, 5, 5, 5]}, "a list of genomes"),
        (blotto.toolbox, {"start_from": []}, "a list of genomes"),
        (blotto.toolbox, {"start_from": [[10, 10]]}, "genome 1 of start_from doesn't fit this run: .* needs 4"),
        (blotto.toolbox, {"start_from": [GIVEN[0], [1, 1, 1, 1]]}, r"genome 2 .* like it is \[5, 5, 5, 5\]"),
        (blotto.toolbox, {"start_from": [[5, 5, 5, np.nan]]}, "finite numbers"),
        (blotto.toolbox, {"start_from": ["5,5,5,5"]}, "finite numbers"),
        (blotto.toolbox, {"start_from": GIVEN * 2, "size": 3}, "size is only 3"),
        (blotto.toolbox, {"enemy_start_from": GIVEN}, "one population"),
        (blotto.toolbox, {"start_from": "nowhere"}, "not a run folder"),
        (lambda: party.toolbox(party.Rules("1:2,1:2", "1:2,1:2,1:1")), {"start_from": [np.ones((3, 2))]}, "shape"),
        (dilemma.toolbox, {"start_from": [[0, 0, 0, 0]]}, "has a grid"),
    ],
)
def test_a_start_that_does_not_fit_is_refused(toolbox, given, message):
    with pytest.raises(InputError, match=message):
        evolve(toolbox(), out="run", **given)
    assert not Path("run").exists()


def test_the_command_line_takes_genomes_files_and_folders(cli, monkeypatch):
    monkeypatch.setattr("evo_blotto.report.run.page.write_report", lambda *_: None)
    line = "evolve --generations 0 --size 3 --effort 0 --overwrite --out run"
    Path("lines.txt").write_bytes(b"\xef\xbb\xbf5,5,5,5\r\n\r\n[20, 0, 0, 0]\r\n")
    Path("list.json").write_text(json.dumps(GIVEN))
    Path("mix.json").write_text(json.dumps({"strategy": [{"allocation": each, "probability": 0.5} for each in GIVEN]}))
    for source in ("5,5,5,5 --start-from 20,0,0,0", "lines.txt", "list.json", "mix.json"):
        assert "It started from 2 given genomes" in cli(f"{line} --start-from {source}")
        assert last("run")[:2] == GIVEN

    before = last("run")
    cli(f"{line} --start-from run --enemy-soldiers 8 --enemy-start-from 8,0,0,0")
    assert (last("run"), last("run", 1)[0]) == (before, [8, 0, 0, 0])
    assert "can't start one of party" in cli("evolve party --start-from run", code=2)
    assert "no genome, file or run folder" in cli("evolve --start-from nowhere", code=2)

    Path("matrix.json").write_text("[[3, 1], [1, 2]]")
    cli(f"{line} party --party 1:2,1:2 --start-from matrix.json")
    assert last("run")[0] == [3, 1, 1, 2]
