import math
from pathlib import Path

import numpy as np
import pytest
from deap import tools
from PIL import Image

import tanks_oracle
from evo_blotto import InputError, evolve, load, resume
from evo_blotto.engine.matches import round_robin
from evo_blotto.games import tanks
from evo_blotto.games.tanks import kernel as k
from evo_blotto.games.tanks.replay import record_game, replay

SMALL = tanks.Rules(ticks=60, hidden=2)
RED_BASE = 9


@pytest.mark.parametrize("size", [2, 3, 7])
def test_any_size_works(size):
    run = evolve(tanks.toolbox(SMALL, deals=3), size, 2, 1)
    assert (len(run.population), len(run.champion), run.row(-1)["played"]) == (size, 4 * 84, 540 * math.ceil(size / 4))
    assert 0 <= run.row(-1)["mean"] <= run.row(-1)["best"] < 30


@pytest.mark.parametrize("algorithm", ["ga", "roaming"])
def test_threads_and_resume_give_the_same_run(algorithm):
    evolve(tanks.toolbox(SMALL, algorithm=algorithm), 70, 7, 1, "whole", report=False, threads=1)
    evolve(tanks.toolbox(SMALL, algorithm=algorithm), 70, 3, 1, "parts", report=False, threads=2)
    resume("parts", 7, report=False)
    for name in ("logbook.csv", "champions.csv", "checkpoint.npz"):
        assert Path("whole", name).read_bytes() == Path("parts", name).read_bytes()
    assert len({load("whole").last.memory[f"map{number}"] for number in (0, 1, 5, 7)}) == (
        1 if algorithm == "ga" else 4
    )


def test_stock_operators_and_evaluators_drop_in():
    toolbox = tanks.toolbox(SMALL)
    toolbox.register("select", tools.selTournament, tournsize=2)
    toolbox.register("mate", tools.cxBlend, alpha=2)
    toolbox.register("mutate", tools.mutGaussian, mu=0, sigma=5, indpb=0.5)
    toolbox.register("evaluate", round_robin, toolbox)
    run = evolve(toolbox, 5, 1, 1, effort=1)
    assert np.abs(run.population).max() == 1
    assert (run.row(-1)["played"], run.row(-1)["mean"] + run.row(-2)["mean"]) == (2 * 25 * 60, 10)
    assert len(run.row(0)["beaten_by"]) == len(run.champion)


@pytest.mark.parametrize("name", ["mountains", "ticks", "speed", "hidden", "map", "sigma", "deals", "penalty", "siege"])
def test_bad_options_are_refused(name, cli):
    for value in ("-1", "nan", "1e30"):
        assert f"{name} must be" in cli(f"evolve tanks --{name} {value}", code=2)


def test_settings_without_a_meaning_are_refused(cli):
    assert "even number" in cli("evolve tanks --mountains 5", code=2)
    assert "no effect" in cli("evolve tanks --mutation polynomial --sigma 0.1", code=2)
    assert "at most 12,913" in cli("evolve tanks --generations 13000", code=2)
    assert "no effect" in cli("evolve tanks --archive 5", code=2)
    with pytest.raises(InputError, match="no setting 'symmetry'"):
        tanks.toolbox(symmetry=False)


def test_play_sets_runs_and_built_ins_against_each_other(cli):
    run = evolve(tanks.toolbox(SMALL), 4, 2, 1, "run", report=False)
    evolve(tanks.toolbox(tanks.Rules(ticks=60, hidden=3), algorithm="roaming"), 4, 0, 1, "other", report=False)
    played = cli("play tanks run@1 run --json")
    assert [played["first"], played["second"]] == [run.champions[2].strategy, run.champions[5].strategy]
    assert "Choose with --map" in cli("play tanks run other", code=2)
    assert "on map 7 " in cli("play tanks run other --map 7")
    assert cli("play tanks idle scripted --map new --matches 20 --json")["second_wins"] == 1
    assert cli("play tanks scripted scripted --matches 5 --json")["ties"] == 1
    assert "a tank needs 484" in cli("play tanks [1] idle", code=2)
    assert "a tank needs 124" in cli("play tanks run idle --hidden 3", code=2)
    assert "within ±1" in cli("play tanks [NaN] idle", code=2)
    said = cli("play tanks scripted idle --seed 1 --speed 10 --gif game.gif")
    assert "the red base falls" in said
    with Image.open("game.gif") as gif:
        assert gif.n_frames == pytest.approx(int(said.split("Blue wins after ")[1].split()[0]) / 2, abs=2)


def test_a_replay_shows_cones_cut_by_mountains_shells_and_health():
    film = record_game(tanks.Rules(map=3), np.array([k.SCRIPTED]), np.array([k.IDLE]), 0)
    shown = replay(film)

    def corners(sprite, tick):
        x, y, degrees, scale = shown.poses[tick, sprite]
        return (
            np.array(shown.sprites[sprite].at(tick)) @ [1, 1j] * scale * np.exp(1j * np.radians(degrees)) + x + 1j * y
        )

    reaches = []
    for tick in range(0, len(film.frames), 10):
        apex, *rim = corners(0, tick)
        for corner in rim:
            degrees = 3 * round(np.angle(corner - apex, True) / 3)
            reaches.append(min(350, tanks_oracle.view(film.rocks, apex.real, apex.imag, degrees)))
            assert abs(corner - apex) == pytest.approx(reaches[-1], abs=1)
    assert min(reaches) < 100
    bursts = shown.poses[:, -15:-8:2][film.frames[:, :4, k.TARGET] == RED_BASE]
    assert len(bursts) >= 20
    assert np.abs(bursts[:, :2] @ [1, 1j] - 400) * bursts[:, 3] == pytest.approx(25, abs=0.01)
    bar = [n for n, sprite in enumerate(shown.sprites) if sprite.colour == "#2FD49B"][1]
    assert np.ptp(corners(bar, -20).real) == pytest.approx(film.frames[-20, RED_BASE, k.HEALTH] / 2)
