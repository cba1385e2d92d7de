"""The simulation behind the live page, and its server."""

import http.client
import io
import itertools
import json
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from dilemma_serving import serving
from PIL import Image

from evo_blotto import InputError, evolve, load, resume
from evo_blotto.cli.serving import save_run
from evo_blotto.games import dilemma
from evo_blotto.games.dilemma.pictures import keys
from evo_blotto.games.dilemma.strategies import BY_NAME
from evo_blotto.report.drawing.film_gif import gif


@pytest.fixture
def stage():
    with serving() as server:
        yield server


@pytest.fixture
def no_reports(monkeypatch):
    monkeypatch.setattr("evo_blotto.report.run.page.write_report", lambda *_: None)


def ask(port, path, body="{}", **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    connection.request("POST" if body else "GET", path, body, {"Content-Type": "application/json"} | headers)
    answer = connection.getresponse()
    return answer.status, answer.read().decode()


def noisy(turns=0):
    show = dilemma.LiveGame({"side": 9, "noise": 0.05}, {"mutation_rate": 0.2}, 5)
    for _ in range(turns):
        show.step()
    return show


def seen(show):
    scene = show.scene()
    return scene.squares.ravel().tolist(), scene.points[-1], scene.note.partition("This is run")[0], scene.values


def test_the_show_is_the_run_with_that_seed(monkeypatch):
    monkeypatch.setattr("evo_blotto.games.dilemma.history.MOST_POINTS", 4)
    show = noisy()
    run = evolve(dilemma.toolbox(dilemma.Rules(side=9, noise=0.05), mutation_rate=0.2), generations=11, seed=5)
    for _ in range(11):
        for values in (
            {"bias": "0.750"},
            {"matcher": "everyone", "reward": 9},
            {"matcher": "neighborhood", "reward": 3},
        ):
            show.adjust(values)
        show.step()
    assert np.array_equal(show.scene().squares.ravel(), run.population.strategies)
    assert show.scene().points == [[g, *map(run.row(g).get, run.population.names)] for g in (0, 4, 8, 11)]
    assert "changes" not in show.recipe().toolbox.method.values


@pytest.mark.parametrize("turns", [0, 3])
def test_a_change_holds_from_the_turn_that_is_shown(turns):
    show = dilemma.LiveGame({"side": 5, "strategies": "tit-for-tat"}, {}, 1)
    for _ in range(turns):
        show.step()
    changes = [({"games": "4"}, 12), ({"rounds": 2}, 24), ({"matcher": "all-neighbors", "radius": 2}, 144)]
    for values, payout in [*changes, ({"reward": "-1"}, -48), ({"noise": 1, "punishment": 2, "reward": 2}, 96)]:
        show.adjust(values)
        with pytest.raises(InputError, match="needs a side of 7"):
            show.adjust({"radius": 3, "rounds": 9})
        assert f"mean payout of {payout}.0" in show.scene().note
        show.step()
        assert f"mean payout of {payout}.0" in show.scene().note


def test_games_that_a_change_takes_back_are_not_remembered():
    show = dilemma.LiveGame({"side": 5, "strategies": [("once", [0, 0, 1, 1, 1, 1, 1])]}, {}, 1)
    show.adjust({"matcher": "all-neighbors"})
    # Each pair plays twice in the turn, and cooperates only as strangers.
    assert "50% of moves" in show.scene().note


def lesson():
    """A run in which much is changed, and what was seen in each of its turns."""
    show = noisy()
    changes = {
        0: {"bias": 0.9, "matcher": "random"},
        2: {"sucker": -2, "learner": "overall"},
        5: {"matcher": "neighborhood", "games": 4, "mutation_rate": 0},
        7: {"matcher": "everyone", "learner": "local-fermi", "updates": 50},
    }
    views = []
    for turn in range(13):
        show.adjust(changes.get(turn, {}))
        if turn in (0, 5, 6):
            show.paint("cooperator", [turn, 40], 3)
            show.paint("defector", [40], 1)
        views.append(seen(show))
        show.step()
    return show, views


@pytest.mark.parametrize("limit", ["MOST_KEPT", "MOST_BYTES"])
def test_any_turn_comes_back_as_it_was_from_bounded_memory(limit, monkeypatch):
    monkeypatch.setattr(f"evo_blotto.games.dilemma.history.{limit}", 3)
    show, views = lesson()
    for turn in [*range(12, -1, -1), 9, 3, 12]:
        show.go_to(turn)
        assert seen(show) == views[turn]
        assert len(show.history.kept) <= 3
    assert show.scene().points == [view[1] for view in views]
    with pytest.raises(InputError, match="from 0 to 13"):
        show.go_to(14)


def test_a_reset_or_a_change_to_the_past_can_be_taken_back():
    show, views = lesson()
    show.go_to(4)
    show.paint("defector", [40], 9)
    assert (show.scene().reached, show.scene().points[-1]) == (4, [4, 0, 0, 81])
    show.restore()
    show.go_to(12)
    show.reset()
    show.reset()
    assert (show.turn, show.scene().reached, show.values) == (0, 0, views[12][3])
    show.restore()
    assert seen(show) == views[12]


def test_restore_undoes_all_the_paint_of_the_latest_turn_and_no_earlier_paint():
    show = noisy(0)
    for _ in range(2):
        before = seen(show)
        for square in (10, 40):
            show.paint("defector", [square], 3)
        painted = seen(show)
        show.restore()
        assert seen(show) == before != painted
        show.restore()
        assert seen(show) == painted
        show.step()
    assert len(show.scene().aside) == 2


def test_the_original_outlasts_any_number_of_tries_and_each_try_can_come_back(monkeypatch):
    monkeypatch.setattr("evo_blotto.games.dilemma.history.MOST_ASIDE", 3)
    show = noisy(6)
    original, tries = seen(show), {}
    for number in range(2, 7):
        show.go_to(3)
        show.adjust({"temptation": 5 + number})
        show.step()
        tries[number] = seen(show)
        show.go_to(4)
    assert [(run.number, run.is_offered) for run in show.scene().aside] == [(1, True), (4, False), (5, False)]
    for number, view, turn in [(None, original, 6), (4, tries[4], 4), (6, tries[6], 4)]:
        show.restore(number)
        show.go_to(turn)
        assert seen(show) == view
    with pytest.raises(InputError):
        show.restore(2)


def test_a_number_is_read_as_it_was_meant_or_refused():
    show = noisy()
    for typed, meant in {"−1": -1, "–2,5": -2.5, "1,9": 1.9, " 0,125 ": 0.125, "5/3": 5 / 3, "1e1": 10}.items():
        show.adjust({"sucker": typed})
        assert show.values["sucker"] == pytest.approx(meant, abs=1e-6)
    for typed in ("1,000", "1,2,3", "1 9", "1.000,5", "5/0", "2−1", "½", "1,", ""):
        with pytest.raises(InputError):
            show.adjust({"sucker": typed})


def test_a_painted_player_forgets():
    show = dilemma.LiveGame({"start": [[0] * 5] * 5, "strategies": "suspicious-tit-for-tat,grudger"}, {}, 1)
    show.adjust({"noise": 0.3, "learner": "moran"})
    show.step()
    show.adjust({"noise": 0})
    show.paint("grudger", [12], 5)
    assert "100% of moves" in show.scene().note


@pytest.mark.parametrize("turn", [0, 6, 12])
def test_a_saved_folder_is_the_run_that_was_shown_and_goes_on(turn, no_reports):
    show, views = lesson()
    show.go_to(turn)
    folder = save_run(Path("run"), show.recipe())
    run = load(folder)
    assert [frame.tolist() for frame in run.population.film] == [view[0] for view in views[: turn + 1]]
    assert all(f"payout of {row['mean']:,.1f}." in view[2] for row, view in zip(run.logbook, views))
    # A change in a later turn is not saved, so the page drops it too before it goes on.
    show.adjust({"rounds": 2})
    show.adjust({"rounds": 1})
    for _ in range(3):
        show.step()
    assert resume(folder, turn + 3).population.strategies.tolist() == seen(show)[0]


def test_changes_are_made_as_they_are_written():
    changes = [{"turn": 1, "paint": {"defector": [6]}}, {"turn": 2, "set": {"temptation": 0}}]
    rules = dilemma.Rules(preset="nowak-may", start=[[0] * 5] * 5)
    run = evolve(dilemma.toolbox(rules, changes=changes), generations=4)
    assert run.logbook.select("defector") == [0, 1, 9, 1, 0]


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ([{"turn": 2}, {"turn": 1}], "in the order of turns"),
        ([{"turn": 1, "set": {"side": 5}}], "no setting 'side'"),
        ([{"turn": 1, "set": {"beta": 5}}], "beta would have no effect in turn 1"),
        ([{"turn": 1, "set": {"games": 100_000}}], "games in a round"),
        ([{"turn": 1, "paint": {"grudger": [0]}}], "that the grid lacks"),
        ([{"turn": 1, "paint": {"defector": [1600]}}], "that the grid lacks"),
        ([{"turn": 1, "paint": {"defector": [-1]}}], "changes must be"),
        ("none", "changes must be"),
    ],
)
def test_faulty_changes_are_refused(changes, fault):
    with pytest.raises(InputError, match=fault):
        dilemma.toolbox(changes=changes)


def test_the_gif_has_every_turn_as_it_was_shown():
    show, views = lesson()
    show.go_to(12)
    film = Image.open(io.BytesIO(gif(show.film())))
    colours = np.array([list(bytes.fromhex(key.colour[1:])) for key in show.keys])
    scale = film.width // 9
    assert film.n_frames == 13
    for turn, view in enumerate(views):
        film.seek(turn)
        corners = np.array(film.convert("RGB"))[24 : 24 + film.width : scale, ::scale]
        assert np.array_equal(corners.reshape(-1, 3), colours[view[0]])


def lab(colour, vision):
    """CIE L*a*b* of a colour, as seen through a matrix on linear RGB."""
    rgb = np.array(list(bytes.fromhex(colour[1:]))) / 255
    linear = np.clip(vision @ np.where(rgb <= 0.04045, rgb / 12.92, ((rgb + 0.055) / 1.055) ** 2.4), 0, 1)
    xyz = np.array([[0.4339, 0.3762, 0.1899], [0.2126, 0.7152, 0.0722], [0.0177, 0.1095, 0.8728]]) @ linear
    x, y, z = np.where(xyz > 0.008856, np.cbrt(xyz), 7.787 * xyz + 16 / 116)
    return np.array([116 * y - 16, 500 * (x - y), 200 * (y - z)])


def test_all_strategies_can_be_told_apart():
    usual = keys(dilemma.Rules().names)
    greys = sorted(np.dot(list(bytes.fromhex(key.colour[1:])), [0.3, 0.59, 0.11]) for key in usual)
    assert np.diff(greys).min() > 50
    # Machado, Oliveira and Fernandes, 2009: the two kinds of red-green blindness.
    protan = [[0.152286, 1.052583, -0.204868], [0.114503, 0.786281, 0.099216], [-0.003882, -0.048116, 1.051998]]
    deutan = [[0.367322, 0.860646, -0.227968], [0.280085, 0.672501, 0.047413], [-0.01182, 0.04294, 0.968881]]
    for names in (list(BY_NAME), [f"own-{i}" for i in range(12)], ["own", "defector", "other", "alternator", "joss"]):
        assert [len(set(looks)) for looks in zip(*keys(names))] == [len(names)] * 4
        for vision, least in ((np.eye(3), 30), (protan, 15), (deutan, 15)):
            places = [lab(key.colour, np.array(vision)) for key in keys(names)]
            assert min(np.linalg.norm(a - b) for a, b in itertools.combinations(places, 2)) > least


def test_the_server_answers_only_its_own_page(stage):
    port = stage.server_port
    assert stage.server_address[0] == "127.0.0.1"
    for headers in ({"Host": f"other.example:{port}"}, {"Origin": "http://other.example"}, {"Origin": "null"}):
        assert (ask(port, "/turn", **headers)[0], ask(port, "/", None, **headers)[0]) == (403, 403)
    assert ask(port, "/turn", Origin=f"http://127.0.0.1:{port + 1}")[0] == 403
    assert ask(port, "/turn", **{"Content-Type": "text/plain"})[0] == 400
    assert [ask(port, "/turn", body)[0] for body in ("[1]", "{", '{"bias": null}', '{"rounds": [2]}')] == [400] * 4
    for path in ("/state", "/save", "/gif", "/paint"):
        assert ask(port, path, Origin="http://other.example")[0] == 403
    strokes = [{}, {"name": "defector", "squares": 1}, {"name": "defector", "squares": [441]}]
    assert [ask(port, "/paint", json.dumps(stroke))[0] for stroke in strokes] == [400] * 3
    assert [ask(port, "/seek", '{"turn": 1}')[0], ask(port, "/restore")[0], ask(port, "/_play")[0]] == [400, 400, 404]
    assert (ask(port, "/?id=1&vscodeBrowserReqId=2", None)[0], ask(port, "/other?/", None)[0]) == (200, 404)
    assert ask(port, "/turn", Simulation="an earlier one")[0] == 409
    assert (ask(port, "/turn", None)[0], ask(port, "/setup.cfg", None)[0]) == (404, 404)
    status, scene = ask(port, "/turn", Host=f"localhost:{port}", Origin=f"http://localhost:{port}")
    assert (status, json.loads(scene)["points"]) == (200, [[0, 440, 1], [1, 432, 9]])


def test_watch_starts_and_stops_cleanly(stage, cli):
    assert "Choose another" in cli(f"watch dilemma --no-browser --port {stage.server_port}", code=2)
    assert "no live page" in cli("watch pong", code=2)
    assert "live page's limit" in cli("watch dilemma --games 20000", code=2)
    # A test runner in the background would hand down a Ctrl-C that is ignored.
    script = "import signal, evo_blotto.cli as c; signal.signal(signal.SIGINT, signal.default_int_handler); c.main()"
    command = [sys.executable, "-c", script, "watch", "--no-browser", "--side", "5"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            port = int(process.stdout.readline().strip().rstrip("/").rpartition(":")[2])
            assert ask(port, "/", None)[0] == 200
        finally:
            process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=10)[1]
    assert process.returncode == 0


def test_a_page_has_no_say_in_where_a_run_is_saved(stage, no_reports):
    for _ in range(2):
        assert ask(stage.server_port, "/save", '{"out": "elsewhere", "folder": "../up"}')[0] == 200
    assert sorted(str(path) for path in Path().rglob("setup.json")) == [f"saved/dilemma-{n}/setup.json" for n in (1, 2)]


def test_a_save_that_fails_says_so_and_loses_nothing(stage, monkeypatch):
    Path("saved").write_text("a file")
    ask(stage.server_port, "/turn")
    status, answer = ask(stage.server_port, "/save")
    assert (status, stage.show.turn) == (400, 1)
    assert "saved is a file" in answer
    monkeypatch.setattr(stage.stage, "write", lambda _: Path("saved").mkdir())
    assert "Errno" not in ask(stage.server_port, "/save")[1]


@pytest.mark.parametrize(
    ("limit", "notice"),
    [("report.live.stage.DESERTED", ""), ("games.dilemma.grid.turn.MOST_MEMORIES", "Paused, since in turn")],
)
def test_play_pauses_when_no_tab_is_left_or_a_limit_is_reached(limit, notice, monkeypatch):
    with serving({"side": 9}) as server:
        monkeypatch.setattr(f"evo_blotto.{limit}", -1)
        server.stage.play({})
        deadline = time.monotonic() + 20
        while (state := server.stage.state)["playing"] or not state["notice"].startswith(notice):
            assert time.monotonic() < deadline
            server.stage.newer_than(state)
        assert server.show.turn == 0
