"""The live page in a browser, and the report's film."""

import re
from pathlib import Path

import numpy as np
import pytest
from dilemma_serving import LONE, serving
from playwright.sync_api import expect

from evo_blotto import evolve, load
from evo_blotto.games import dilemma
from evo_blotto.games.dilemma.strategies import BY_NAME

PHONE = {"width": 390, "height": 700}


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr("evo_blotto.report.live.stage.PACE", 0.02)
    expect.set_options(timeout=30_000)  # The first turn may have to compile.


@pytest.fixture
def stage(page):
    with serving() as server:
        visit(page, server)
        yield server


def visit(page, server):
    page.goto(server.url)
    expect(page.locator("#turn")).to_have_text(f"Turn {server.show.turn}")


def settled(page):
    page.evaluate("async () => { while (waiting) await queue; }")


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    settled(page)


def colour(canvas, row, column, side):
    """Of a square's corner, which its mark leaves free."""
    place = f"({column} + 0.05) * c.width / {side}, ({row} + 0.05) * c.width / {side}"
    return bytes(canvas.evaluate(f"c => [...c.getContext('2d').getImageData({place}, 1, 1).data]")[:3]).hex()


def test_the_page_works_by_keyboard(stage, page):
    turn, legend, squares = page.locator("#turn"), page.locator("#legend li"), page.locator("#squares")
    expect(legend).to_have_text(["C cooperator 440 (99.8%)", "D defector 1 (0.2%)"])
    chart = page.evaluate("() => chart.toDataURL()")
    press(page, "Enter")
    expect(legend.last).to_have_text("D defector 9 (2.0%)")
    assert [colour(squares, 9, column, 21) for column in (8, 9)] == ["86d780", "8c1515"]
    assert page.evaluate("() => chart.toDataURL()") != chart

    press(page, "Backspace")
    assert (stage.show.turn, page.url) == (1, stage.url)
    press(page, "ArrowRight", "ArrowRight", "ArrowLeft")
    expect(turn).to_have_text("Turn 2")
    page.get_by_label("Go to a turn").fill("1")
    expect(legend.last).to_have_text("D defector 9 (2.0%)")
    page.get_by_role("button", name="Reset").press("Enter")
    expect(turn).to_have_text("Turn 0")
    page.get_by_role("button", name="Restore turn 1").click()
    expect(turn).to_have_text("Turn 1")
    expect(page.get_by_label("Go to a turn")).to_have_attribute("max", "3")
    assert "//" not in re.sub(r"// .*", "", page.content())


def test_an_old_tab_says_that_the_server_is_gone_and_takes_up_the_next(page, monkeypatch):
    monkeypatch.setattr("evo_blotto.report.live.stage.PATIENCE", 0.1)
    with serving() as first:
        visit(page, first)
        press(page, "Enter", "Enter")
        page.get_by_label("Rounds per turn").fill("7")
    expect(page.get_by_role("status")).to_contain_text("doesn't answer")
    with serving({"side": 6, "strategies": "grudger,joss,alternator"}, first.server_port) as second:
        expect(page.locator("#legend li")).to_have_text(
            ["G grudger 12 (33.3%)", "J joss 12 (33.3%)", "A alternator 12 (33.3%)"]
        )
        expect(page.get_by_role("status")).to_be_empty()
        expect(page.get_by_label("Rounds per turn")).to_have_value("1")
        press(page, "Enter")
        expect(page.locator("#turn")).to_have_text("Turn 1")
        corner = second.show.keys[second.show.scene().squares[5, 5]]
        assert colour(page.locator("#squares"), 5, 5, 6) == corner.colour[1:].lower()


def test_two_tabs_show_the_same(stage, page, browser):
    with browser.new_page() as other:
        visit(other, stage)
        other.get_by_label("Rounds per turn").fill("2")
        other.locator("#step").click()
        expect(page.locator("#turn")).to_have_text("Turn 1")
        expect(page.get_by_label("Rounds per turn")).to_have_value("2")
        press(other, "Space")
        expect(page.locator("#turn")).not_to_have_text("Turn 1")
        page.get_by_role("button", name="Pause").click()
        settled(page)
        for tab in (page, other):
            expect(tab.locator("#play span")).to_have_text("Play")
            expect(tab.locator("#turn")).to_have_text(f"Turn {stage.show.turn}")


def test_space_takes_up_a_typed_value_and_play_leaves_a_half_typed_one(stage, page):
    rounds, turn = page.get_by_label("Rounds per turn"), page.locator("#turn")
    rounds.fill("3")
    press(page, "Space")
    assert stage.show.history.schedule.values_in(0)["rounds"] == 3
    press(page, "End", "Backspace")
    expect(turn).not_to_have_text(turn.inner_text())
    expect(rounds).to_have_value("")
    assert stage.stage.state["playing"]
    press(page, "2", "Space")
    assert (stage.stage.state["playing"], stage.show.values["rounds"]) == (False, 2)


def test_touching_controls_leaves_the_run_that_evolve_makes(page):
    with serving({"side": 9, "noise": 0.1}, mutation_rate=0.2) as server:
        visit(page, server)
        press(page, "Enter")
        for value in ("0.5", "0.75"):
            page.get_by_label("Bias").fill(value)
            press(page, "Tab")
        for matcher in ("random", "neighborhood"):
            page.get_by_label("Matcher").select_option(matcher)
        page.get_by_label("Games per round").fill("15.0")
        for _ in range(2):
            page.locator("#step").click()
        settled(page)
        run = evolve(dilemma.toolbox(dilemma.Rules(side=9, noise=0.1), mutation_rate=0.2), generations=3, seed=1)
        assert page.evaluate("() => [...squares]") == run.population.strategies.tolist()


def test_on_a_phone_a_second_tap_pauses_and_a_message_is_beside_its_field(stage, page):
    page.set_viewport_size(PHONE)
    places = "() => [...document.querySelectorAll('nav button')].map(b => JSON.stringify(b.getBoundingClientRect()))"
    before, box = page.evaluate(places), page.locator("#play").bounding_box()
    edge = box["x"] + box["width"] - 3, box["y"] + 3
    page.mouse.click(*edge)
    expect(page.locator("#turn")).not_to_have_text("Turn 0")
    assert page.evaluate(places) == before
    page.mouse.click(*edge)
    page.mouse.dblclick(*edge)
    settled(page)
    assert stage.show.turn > 0 and not stage.stage.state["playing"]
    assert page.evaluate("() => document.documentElement.scrollWidth") <= PHONE["width"]

    turn, field, message = stage.show.turn, page.get_by_label("Mutation rate"), page.get_by_role("alert")
    field.fill("7")
    field.evaluate("field => field.scrollIntoView({block: 'end'})")
    press(page, "Enter")
    expect(message).to_have_text("Mutation rate must be a number from 0 to 1, not '7'.")
    said, typed = message.bounding_box(), field.bounding_box()
    assert typed["y"] < said["y"] < typed["y"] + 50 and said["y"] + said["height"] <= PHONE["height"]
    assert stage.show.turn == turn
    press(page, "Escape")
    expect(field).to_have_value("0")
    expect(message).to_be_empty()


def test_the_grid_fills_a_projectors_height_and_twelve_strategies_differ(page):
    page.set_viewport_size({"width": 1920, "height": 1080})
    with serving({"strategies": list(BY_NAME), "start": [[*range(12)]] * 12}) as server:
        visit(page, server)
        squares = page.locator("#squares")
        box = squares.bounding_box()
        assert box["height"] > 1020 and box["y"] + box["height"] <= 1080
        assert page.locator("#legend").bounding_box()["x"] > box["x"] + box["width"]
        shown = [f"#{colour(squares, 3, column, 12).upper()}" for column in range(12)]
        assert shown == [key.colour for key in server.show.keys]


def test_the_preset_keeps_its_self_play_and_every_control_reaches_the_simulation(page):
    with serving(matcher="random") as server:
        visit(page, server)
        expect(page.get_by_label("Self-play")).to_be_disabled()
        page.get_by_label("Matcher").select_option("all-neighbors")
        expect(page.get_by_label("Self-play")).to_be_enabled()
        expect(page.get_by_label("Self-play")).to_be_checked()
        page.locator("#step").click()
        expect(page.locator("#legend li").last).to_have_text("D defector 9 (2.0%)")
        assert server.show.history.grid.payouts[0] == 9
        page.get_by_label("Self-play").uncheck()
        settled(page)
        assert server.show.history.grid.payouts[0] == 8

        typed = {"Reward": -1, "Temptation": 0, "Sucker": -3, "Punishment": -2, "Noise": 0.1, "Neighbourhood size": 2}
        for label, value in typed.items():
            page.get_by_label(label).fill(str(value))
        press(page, "Enter")
        names = ["reward", "temptation", "sucker", "punishment", "noise", "radius"]
        assert [server.show.values[name] for name in names] == list(typed.values())
        assert server.show.history.grid.payouts.max() < 0


def test_a_clash_is_shown_at_the_changed_control_and_a_grey_one_can_mend_it(page):
    with serving({"side": 3}, matcher="random") as server:
        visit(page, server)
        page.get_by_label("Matcher").select_option("neighborhood")
        expect(page.locator("#control-matcher + #message")).to_contain_text("bias must be 1")
        page.get_by_label("Bias").fill("1")
        press(page, "Enter")
        assert (server.show.turn, server.show.values["matcher"]) == (0, "neighborhood")


def test_payoffs_are_taken_as_typed_and_enter_plays_no_turn(stage, page):
    typed = {"Reward": "1,9", "Sucker": "−1", "Temptation": "5/3", "Punishment": "0.25"}
    for label, text in typed.items():
        page.get_by_label(label).select_text()
        page.keyboard.type(text)
        page.keyboard.press("Enter")
    press(page, "ArrowUp")
    assert [stage.show.values[label.lower()] for label in typed] == pytest.approx([1.9, -1, 5 / 3, 0.35])
    assert stage.show.scene().reached == 0

    page.set_viewport_size({"width": 1280, "height": 600})
    page.get_by_label("Punishment").click()
    before = page.evaluate("() => scrollY")
    page.mouse.wheel(0, 100)
    page.wait_for_function(f"() => scrollY > {before}")
    expect(page.get_by_label("Punishment")).to_have_value("0.35")


def test_space_and_arrows_leave_a_clicked_control_alone(stage, page):
    box = page.get_by_label("Self-play")
    box.click()
    press(page, "Space")
    assert stage.stage.state["playing"]
    page.get_by_label("Learner").focus()
    press(page, "Space")
    assert not stage.stage.state["playing"]
    values, turn = stage.show.values, stage.show.turn
    for label in ("Matcher", "Brush width", "Go to a turn"):
        page.get_by_label(label).focus()
        press(page, "ArrowRight")
    assert (stage.show.values, stage.show.turn, values["self_play"]) == (values, turn + 3, False)
    expect(page.get_by_label("Brush width")).to_have_value("1")

    page.get_by_label("Neighbourhood size").click()
    press(page, "Tab", "Space")
    expect(box).to_be_checked()


def test_restore_names_its_run_and_the_list_offers_the_others(stage, page):
    press(page, "Enter", "Enter", "Enter")
    for temptation in ("1.1", "1.2"):
        page.locator("#back").click()
        page.get_by_label("Temptation").fill(temptation)
        page.locator("#step").click()
    page.get_by_role("button", name="Restore turn 2 of run 1").click()
    expect(page.get_by_label("Temptation")).to_have_value(str(dilemma.Rules(**LONE).temptation))
    page.get_by_label("Run to bring back").select_option("2")
    page.get_by_role("button", name="Restore turn 2 of run 2").click()
    expect(page.get_by_label("Temptation")).to_have_value("1.1")


def test_twelve_counts_stay_in_view_and_their_marks_keep_near_their_lines(page):
    page.set_viewport_size({"width": 1280, "height": 800})
    with serving({"strategies": list(BY_NAME), "side": 12}) as server:
        visit(page, server)
        page.get_by_label("Mutation rate").click()
        page.evaluate("() => scrollTo(0, 10000)")
        on_top = """node => { const box = node.getBoundingClientRect();
            return document.elementFromPoint(box.x + 5, box.y + box.height / 2) === node; }"""
        for node in [*page.locator("#legend span").all(), page.locator("#turn"), page.get_by_label("Mutation rate")]:
            assert node.evaluate(on_top)
        assert page.evaluate("() => spreadOut([0, 1, 40, 50, 50, 50, 80, 100, 100], 10, 0, 100)") == [
            *(0, 10), *(32.5, 42.5, 52.5, 62.5), 80, *(90, 100)
        ]  # fmt: skip


def middle(page, row, column):
    box = page.locator("#squares").bounding_box()
    return box["x"] + (column + 0.5) * box["width"] / 21, box["y"] + (row + 0.5) * box["height"] / 21


def test_what_the_mouse_paints_is_played_and_saved(stage, page, monkeypatch):
    monkeypatch.setattr("evo_blotto.report.run.page.write_report", lambda *_: None)
    page.mouse.click(*middle(page, 1, 1))
    press(page, "Enter")
    page.get_by_role("button", name="defector").click()
    page.mouse.move(*middle(page, 2, 3))
    page.mouse.down()
    page.mouse.move(*middle(page, 2, 9))
    page.mouse.up()
    page.mouse.move(*middle(page, 5, 5))
    expect(page.locator("#legend li").last).to_contain_text("defector 16 ")
    assert stage.show.scene().squares[2].nonzero()[0].tolist() == [*range(3, 10)]

    page.get_by_label("Temptation").fill("1.2")
    page.locator("#step").click()
    page.get_by_role("button", name="Save folder").dblclick()
    settled(page)
    assert [folder.name for folder in Path("saved").iterdir()] == ["dilemma-1"]
    expect(page.get_by_role("status")).to_contain_text("Saved up to turn 2 in")
    assert load("saved/dilemma-1").population.strategies.tolist() == page.evaluate("() => [...squares]")

    # A download can't be watched in every browser, so it is caught on its way out.
    page.evaluate("() => { URL.createObjectURL = (blob) => (window.film = blob) && '#'; }")
    page.evaluate("() => { HTMLAnchorElement.prototype.click = function () { window.named = this.download; }; }")
    page.get_by_role("button", name="Save GIF").click()
    settled(page)
    assert page.evaluate("async () => [named, await film.slice(0, 6).text()]") == ["dilemma.gif", "GIF89a"]


def test_a_finger_paints_with_a_brush_and_scrolls_without(browser):
    if browser.browser_type.name != "chromium":
        pytest.skip("only Chromium can be given a moving finger")
    with serving() as server, browser.new_page(viewport=PHONE, has_touch=True, is_mobile=True) as page:
        visit(page, server)
        screen = page.context.new_cdp_session(page)

        def next_frames():
            """The browser takes up a change of brush, and a finger's move, only as it draws."""
            page.evaluate("async () => { for (const _ of 'abc') await new Promise(requestAnimationFrame); }")

        def swipe():
            points = [dict(zip("xy", middle(page, row, 2))) for row in (15, 12, 9, 6)]
            for kind, point in zip(["touchStart"] + ["touchMove"] * 3, points):
                next_frames()
                screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": [point]})
            next_frames()
            screen.send("Input.dispatchTouchEvent", {"type": "touchEnd", "touchPoints": []})

        page.get_by_role("button", name="defector").tap()
        swipe()
        expect(page.locator("#legend li").last).to_contain_text("defector 11 ")
        assert np.flatnonzero(server.show.scene().squares[:, 2]).tolist() == [*range(6, 16)]
        assert page.evaluate("() => scrollY") == 0
        page.get_by_role("button", name="defector").tap()
        swipe()
        page.wait_for_function("() => scrollY > 0")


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
