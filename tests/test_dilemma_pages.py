"""The live page, its server, and the report's film."""

import http.client
import json
import signal
import subprocess
import sys
import threading
from pathlib import Path

import numpy as np
import pytest
from playwright.sync_api import expect

from evo_blotto import InputError, evolve
from evo_blotto.games import dilemma
from evo_blotto.games.dilemma.pictures import keys
from evo_blotto.report.live import LiveServer

LONE = {"preset": "nowak-may", "side": 21, "start": "lone-defector"}


@pytest.fixture
def stage():
    with LiveServer(dilemma.LiveGame(LONE, {}, 1), 0) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()


def ask(port, path, body="{}", **headers):
    connection = http.client.HTTPConnection("127.0.0.1", port, timeout=30)
    connection.request("POST" if body else "GET", path, body, {"Content-Type": "application/json"} | headers)
    answer = connection.getresponse()
    return answer.status, answer.read().decode()


def colour(canvas, row, column, side):
    """Of a square's corner, which its mark leaves free."""
    place = f"({column} + 0.05) * c.width / {side}, ({row} + 0.05) * c.width / {side}"
    return bytes(canvas.evaluate(f"c => [...c.getContext('2d').getImageData({place}, 1, 1).data]")[:3]).hex()


def test_the_show_is_the_run_with_that_seed(monkeypatch):
    monkeypatch.setattr("evo_blotto.games.dilemma.live.MOST_POINTS", 4)
    show = dilemma.LiveGame({"side": 9}, {"mutation_rate": 0.2}, 5)
    run = evolve(dilemma.toolbox(dilemma.Rules(side=9), mutation_rate=0.2), generations=11, seed=5)
    for _ in range(11):
        show.step()
    assert np.array_equal(show.scene().squares.ravel(), run.population.strategies)
    assert show.scene().points == [[g, *map(run.row(g).get, run.population.names)] for g in (0, 4, 8, 11)]


@pytest.mark.parametrize("turns", [0, 3])
def test_a_change_takes_effect_on_the_very_next_turn(turns):
    show = dilemma.LiveGame({"side": 5, "strategies": "tit-for-tat"}, {}, 1)
    for _ in range(turns):
        show.step()
    for values, payout in [({"games": "4"}, 12), ({"rounds": 2}, 24), ({"matcher": "all-neighbors", "radius": 2}, 144)]:
        show.adjust(values)
        with pytest.raises(InputError, match="needs a side of 7"):
            show.adjust({"radius": 3, "rounds": 9})
        show.step()
        assert f"mean payout of {payout}.0" in show.scene().note


def test_games_that_a_change_takes_back_are_not_remembered():
    show = dilemma.LiveGame({"side": 5, "strategies": [("once", [0, 0, 1, 1, 1, 1, 1])]}, {}, 1)
    show.adjust({"matcher": "all-neighbors"})
    show.step()
    # Each pair plays twice in the turn, and cooperates only as strangers.
    assert "50% of moves" in show.scene().note


def test_the_server_answers_only_its_own_page(stage):
    port = stage.server_port
    assert stage.server_address[0] == "127.0.0.1"
    for headers in ({"Host": f"other.example:{port}"}, {"Origin": "http://other.example"}, {"Origin": "null"}):
        assert (ask(port, "/turn", **headers)[0], ask(port, "/", None, **headers)[0]) == (403, 403)
    assert ask(port, "/turn", Origin=f"http://127.0.0.1:{port + 1}")[0] == 403
    assert ask(port, "/turn", **{"Content-Type": "text/plain"})[0] == 400
    assert [ask(port, "/turn", body)[0] for body in ("[1]", "{", '{"bias": null}', '{"rounds": [2]}')] == [400] * 4
    assert (ask(port, "/turn", None)[0], ask(port, "/setup.cfg", None)[0]) == (404, 404)
    status, scene = ask(port, "/turn", Host=f"localhost:{port}", Origin=f"http://localhost:{port}")
    assert (status, json.loads(scene)["points"]) == (200, [[0, 440, 1], [1, 432, 9]])


def test_watch_starts_and_stops_cleanly(stage, cli):
    assert "Choose another" in cli(f"watch dilemma --no-browser --port {stage.server_port}", code=2)
    assert "no live page" in cli("watch pong", code=2)
    assert "live page's limit" in cli("watch dilemma --games 20000", code=2)
    # A test runner in the background would hand down a Ctrl-C that is ignored.
    script = "import signal, evo_blotto.cli as c; signal.signal(signal.SIGINT, signal.default_int_handler); c.main()"
    command = [sys.executable, "-c", script, "watch", "dilemma", "--no-browser", "--side", "5"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        try:
            port = int(process.stdout.readline().strip().rstrip("/").rpartition(":")[2])
            assert ask(port, "/", None)[0] == 200
        finally:
            process.send_signal(signal.SIGINT)
        assert "Traceback" not in process.communicate(timeout=10)[1]
    assert process.returncode == 0


def test_the_page_works_by_keyboard(stage, page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(stage.url)
    turn, legend, squares = page.locator("#turn"), page.locator("#legend li"), page.locator("#squares")
    expect(legend).to_have_text(["C cooperator 440 (99.8%)", "D defector 1 (0.2%)"])
    chart = page.locator("#chart").screenshot()
    page.keyboard.press("Enter")
    expect(legend.last).to_have_text("D defector 9 (2.0%)")
    assert [colour(squares, 9, column, 21) for column in (8, 9)] == ["86d780", "8c1515"]
    assert page.locator("#chart").screenshot() != chart
    page.keyboard.press("Backspace")
    expect(turn).to_have_text("Turn 0")

    page.get_by_label("Rounds per turn").press("Space")
    page.wait_for_function("() => document.getElementById('turn').textContent >= 'Turn 3'")
    page.get_by_label("Rounds per turn").fill("")  # Half typed.
    page.wait_for_timeout(300)
    page.keyboard.type("1")
    page.get_by_role("button", name="Pause").click()
    page.evaluate("() => queue")
    paused = stage.show.last.number
    page.wait_for_timeout(300)
    page.keyboard.press("Enter")
    expect(turn).to_have_text(f"Turn {paused + 1}")
    page.get_by_role("button", name="Reset").press("Enter")
    expect(turn).to_have_text("Turn 0")
    assert all(url.startswith(stage.url) for url in asked)


def test_tabs_share_their_settings(stage, page, browser):
    with browser.new_page() as other:
        for tab in (page, other):
            tab.goto(stage.url)
        other.get_by_label("Rounds per turn").fill("2")
        for turn, tab in enumerate((other, page), 1):
            tab.keyboard.press("Enter")
            expect(tab.locator("#turn")).to_have_text(f"Turn {turn}")
    expect(page.get_by_label("Rounds per turn")).to_have_value("2")
    assert stage.show.values["rounds"] == 2


def test_the_controls_reach_the_simulation_and_bad_values_are_messages(stage, page):
    page.goto(stage.url)
    bias, message, turn = page.get_by_label("Bias"), page.get_by_role("alert"), page.locator("#turn")
    expect(bias).to_be_disabled()
    page.get_by_label("Matcher").select_option("neighborhood")
    bias.fill("7")
    bias.press("Enter")
    expect(message).to_have_text("Bias must be a number from 0 to 1, not '7'.")
    expect(turn).to_have_text("Turn 0")
    bias.fill("0.5")
    page.get_by_label("Learner").select_option("random")
    page.get_by_label("Neighbourhood size").fill("2")
    page.get_by_label("Games per round").fill("7")
    page.get_by_label("Rounds per turn").fill("3")
    page.keyboard.press("Enter")
    expect(turn).to_have_text("Turn 1")
    expect(message).to_be_empty()
    assert stage.show.toolbox.match.keywords == {"games": 7, "radius": 2, "bias": 0.5}
    assert stage.show.toolbox.game.rules.rounds == 3
    assert 150 < stage.show.scene().points[-1][2] < 290
    page.keyboard.press("Backspace")  # It edits the field, and resets nothing.
    expect(page.get_by_label("Rounds per turn")).to_have_value("")
    expect(turn).to_have_text("Turn 1")


def test_the_legend_does_not_rely_on_hue():
    usual = keys(dilemma.Rules().names)
    greys = sorted(np.dot(list(bytes.fromhex(key.colour[1:])), [0.3, 0.59, 0.11]) for key in usual)
    assert np.diff(greys).min() > 50
    for names in ([f"own-{i}" for i in range(12)], ["own", "defector", "other", "alternator"]):
        assert [len(set(looks)) for looks in zip(*keys(names))] == [len(names)] * 4


def test_the_report_replays_the_grid_offline(page):
    run = evolve(dilemma.toolbox(dilemma.Rules(**LONE)), generations=6, out="run")
    page.context.set_offline(True)
    page.goto(Path("run/report.html").resolve().as_uri())
    assert page.locator("h3").all_inner_texts()[:4] == ["The grid", "Strategy shares", "Cooperation", "Payouts"]
    expect(page.locator(".legend li").last).to_contain_text(f"defector {run.row(6)['defector']} ")
    page.get_by_label("Frame").fill("1")
    expect(page.locator("output")).to_have_text("Turn 1")
    assert [colour(page.locator("canvas"), 11, column, 21) for column in (11, 12)] == ["8c1515", "86d780"]
    page.get_by_role("button", name="Play").click()
    expect(page.locator("output")).to_have_text("Turn 6")
    expect(page.get_by_role("button")).to_have_text("Play")
