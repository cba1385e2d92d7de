"""A person's games against what evolved: the server's side, and the pages in a browser."""

import json
import shutil
from itertools import permutations, product
from pathlib import Path

import numpy as np
import pytest
from dilemma_serving import running
from playwright.sync_api import expect
from scipy.stats import binom

from evo_blotto import InputError, evolve, load
from evo_blotto.cli.serving import against
from evo_blotto.games import blotto, pong
from evo_blotto.games.blotto.challenge import Tally
from evo_blotto.report.live.server import ChallengePage
from places import ROOT

OLD = ROOT / "tests/format-1"
PHONE = {"width": 360, "height": 700}
expect.set_options(timeout=30_000)  # The first war may have to compile.


def saved(*allocations, name="saved", shuffled=False, enemy=None, **rules):
    """A solution's folder, whose allocations are equally likely."""

    def entries(rows):
        return [{"allocation": row, "probability": 1 / len(rows)} for row in rows]

    document = {"game": "blotto", "rules": rules, "shuffled": shuffled, "strategy": entries(allocations)}
    if enemy:
        document["enemy_strategy"] = entries([enemy])
    Path(name).mkdir()
    Path(name, "strategy.json").write_text(json.dumps(document))
    return name


def plurality(mine, theirs):
    return np.sign(np.sign(np.subtract(mine, theirs)).sum())


@pytest.mark.parametrize(
    ("rules", "mine", "ending", "payoff"),
    [
        ({}, [9, 2, 0, 9], "you win, 3 to 1", "+1"),
        ({"victory": "majority"}, [9, 1, 0, 10], "a tie, 2 to 1", "0"),
        ({"victory": "margin", "weights": "rising"}, [9, 2, 7, 2], "you win, 6 to 4", "+0.20"),
        ({"redistribution": 1}, [0, 2, 9, 9], "you lose, 0 to 3", "-1"),
        ({"scoring": "2-in-a-row"}, [9, 2, 0, 9], "you win, 4 to 0", "+1"),
        ({"ties": "split", "caps": [9]}, [8, 0, 4, 8], "you lose, 1.5 to 2.5", "-1"),
    ],
)
def test_a_war_goes_by_the_folders_rules(rules, mine, ending, payoff):
    scene = against(saved([8, 1, 6, 5], **rules), {}, 1).fight({"allocation": mine})
    assert scene["war"]["ending"] == f"War 1: {ending}."
    assert scene["latest"] == [["1", ",".join(map(str, mine)), "8,1,6,5", payoff]]


def test_an_illegal_allocation_is_refused_and_not_counted():
    challenge = against(saved([8, 1, 6, 5], caps=[9]), {}, 1)
    for mine in (None, "5555", [5, 5, 10], [5, 5, 5, 4], [10, 5, 5, 0], [9, 9, 3, -1], [4.5, 5.5, 5, 5], [[5]] * 4):
        with pytest.raises(InputError):
            challenge.fight({"allocation": mine})
    assert challenge.scene()["score"] == "0 won, 0 tied, 0 lost"


def test_a_shuffled_mixture_is_drawn_anew_and_its_best_reply_is_the_best_of_all():
    allocations = [[4, 2, 0], [3, 2, 1]]
    challenge = against(saved(*allocations, shuffled=True), {}, 1)
    orders = [order for each in allocations for order in permutations(each)]
    every = [mine for mine in product(range(7), repeat=3) if sum(mine) == 6]
    earned = {mine: np.mean([plurality(mine, order) for order in orders]) for mine in every}
    reply = challenge.reply({})["allocation"]
    assert earned[tuple(reply)] == pytest.approx(max(earned.values()))
    assert challenge.at_random.mean() == pytest.approx(np.mean([*earned.values()]), abs=0.02)
    for _ in range(5):
        challenge.fight({"allocation": [5, 1, 0], "wars": 100})
    assert challenge.tally.expected == pytest.approx(500 * earned[5, 1, 0])
    assert challenge.tally.total == pytest.approx(500 * earned[5, 1, 0], abs=50)


@pytest.mark.parametrize("wars", [5, 6, 40])
def test_the_range_of_luck_is_the_binomials(wars):
    tally = Tally(np.array([1.0, -1, -1, -1]), True, True, np.random.default_rng(1))
    for payoff in [1] * wars + [0]:
        tally.add(payoff, 0)
    assert tally.coin_range == 2 * binom.ppf(0.975, wars, 0.5) - wars
    assert tally.random_range == pytest.approx(2 * binom.ppf([0.025, 0.975], wars + 1, 0.25) - wars - 1, abs=2)
    assert tally.verdict().startswith("You lead") == (wars > 5)


def test_against_one_allocation_nothing_is_laid_to_luck():
    challenge = against(saved([8, 1, 6, 5]), {}, 1)
    for mine, result in [([9, 2, 0, 9], "wins"), ([8, 1, 6, 5], "ties"), ([7, 0, 5, 8], "loses")]:
        scene = challenge.fight({"allocation": mine, "wars": 5})
        assert f"always {result}" in scene["verdict"]
    assert "coin" not in str(scene["luck"])
    mixed = against(saved([8, 1, 6, 5], [5, 5, 5, 5], name="mixed"), {}, 1)
    assert "always" not in mixed.fight({"allocation": [9, 2, 0, 9], "wars": 5})["verdict"]


def test_with_unequal_sides_a_person_takes_either():
    challenge = against(saved([4, 4, 4], enemy=[0, 4, 5]), {}, 1)
    assert challenge.fight({"allocation": [5, 4, 0]})["war"]["sent"] == [[5, 4, 0], [4, 4, 4]]
    assert challenge.swap({})["soldiers"] == 12
    scene = challenge.fight({"allocation": challenge.reply({})["allocation"]})
    assert (scene["war"]["sent"][1], scene["score"]) == ([0, 4, 5], "1 won, 0 tied, 0 lost")


def test_a_generation_of_a_run_can_be_met_and_a_folder_may_have_any_name():
    shutil.copytree(OLD / "blotto", "even")
    run = load("even")
    for folder, champion in [("even", run.champion), ("even@1", run.champions_of(0, [1])[0])]:
        challenge = against(folder, {}, 1)
        assert challenge.fight(challenge.scatter({}))["war"]["sent"][1] == list(champion)


def test_a_scoring_file_runs_only_when_the_person_names_it(cli, monkeypatch):
    monkeypatch.setattr("evo_blotto.report.live.server.LiveServer.serve_forever", lambda _: None)
    Path("last.py").write_text("open('ran', 'w').close()\ndef score(mine, theirs):\n    return mine[-1]\n")
    saved([3, 2, 1], scoring="last.py")
    assert "--scoring last.py" in cli("challenge saved --no-browser", code=2)
    assert not Path("ran").exists()
    assert cli("challenge saved --no-browser --scoring last.py").startswith("http://127.0.0.1:")
    challenge = against("saved", {"scoring": blotto.Rules(scoring="last.py").scoring}, 1)
    assert challenge.fight({"allocation": [0, 0, 6]})["war"]["ending"] == "War 1: you win, 6 to 1."


def test_what_cannot_be_challenged_is_refused(cli):
    Path("list.json").write_text("[1]")
    for folder in ("nowhere", ".", "list.json", OLD / "tanks", OLD / "plain-bits", f"{OLD / 'blotto'}@99999"):
        assert Path(folder).name in cli("challenge --no-browser", folder, code=2)


class Follower:
    def tick(self, state):
        return state.ball_y - state.y


def test_a_persons_pong_is_the_match_that_play_makes():
    challenge = against(str(OLD / "pong"), {}, 3)
    rng = np.random.default_rng(3)
    for _ in range(2):
        challenge.opponent.draw(1, rng)
        seed = int(rng.integers(2**62))
    run = load(OLD / "pong")
    wanted = pong.play(Follower(), list(run.champion), run.game.rules, seed)

    request = challenge.start({}) | {"ticks": 1}
    frames, ending = [], {}
    while not ending.get("is_over"):
        answer = challenge.advance(request | {"goal": 0 if ending or not frames else frames[-1][1]})
        frames += answer["frames"]
        ending = answer.get("ending", {})
    assert np.array_equal(frames, wanted.frames)
    assert tuple(ending["score"]) == wanted.score
    assert challenge.results == {np.sign(wanted.score[0] - wanted.score[1]): 1}
    challenge.start({})
    for wrong in ({}, {"match": 2, "ticks": 61}, {"match": 2, "goal": float("nan")}):
        with pytest.raises(InputError):
            challenge.advance(request | wrong)


@pytest.mark.slow
def test_a_person_beats_a_champion_every_time_and_nash_memory_not_in_the_long_run():
    evolve(blotto.toolbox(), seed=1, out="ga", report=False)
    evolve(blotto.toolbox(algorithm="nash-memory"), seed=1, out="nash", report=False)
    for folder, total in [("ga", 100), ("nash", 0)]:
        challenge = against(folder, {}, 1)
        challenge.fight(challenge.reply({}) | {"wars": 100})
        assert challenge.tally.expected == pytest.approx(total, abs=1e-3)


def test_blotto_is_played_by_keys_and_by_touch_on_a_phone(page):
    name = saved([8, 1, 6, 5], name="<img src=x onerror=alert(1)>", redistribution=0.5, weights="rising", ties="split")
    page.set_viewport_size(PHONE)
    with running(ChallengePage(against(name, {}, 1))) as server:
        page.goto(server.url + "?from=editor")
        expect(page.locator("h1")).to_have_text(f"You against {name}")
        page.get_by_label("Battle 1").focus()
        page.keyboard.type("1,9\n2\n7\n9\n")
        expect(page.get_by_role("alert")).to_contain_text("Battle 1")
        page.get_by_label("Battle 1").fill("0")
        page.keyboard.press("ArrowUp")
        expect(page.locator("#left")).to_have_text("1 left to place")
        page.get_by_label("One more in 4").click()
        page.get_by_label("Battle 4").press("Enter")
        expect(page.locator("#latest td")).to_have_text(["1", "1,2,7,10", "8,1,6,5", "-1"])
        expect(page.locator("#war tbody tr")).to_have_count(4)
        assert page.evaluate("() => document.documentElement.scrollWidth") <= PHONE["width"]

        page.get_by_role("button", name="best reply").click()
        page.wait_for_function("() => hint.textContent.includes('+1')")
        page.get_by_role("button", name="100 times").click()
        expect(page.locator("#score")).to_have_text("Score: 100 won, 0 tied, 1 lost")
        page.reload()
        expect(page.locator("#score")).to_have_text("Score: 100 won, 0 tied, 1 lost")


def place(page, server, allocation):
    page.set_viewport_size({"width": 390, "height": 664})
    page.goto(server.url)
    for battle, troops in enumerate(allocation, 1):
        page.locator(f"#battle-{battle}").fill(str(troops))


def placed(page):
    return page.evaluate("() => fields.map(troopsIn)")


def is_in_view(locator):
    """Whether two opposite corners of it are on the screen, with nothing over them."""
    return locator.evaluate("""node => {
      const { left, right, top, bottom } = node.getBoundingClientRect();
      const corners = [[left + 2, top + 2], [right - 2, bottom - 2]];
      return corners.every((at) => node.contains(document.elementFromPoint(...at)));
    }""")


@pytest.mark.parametrize(
    ("theirs", "mine", "rules"),
    [
        ([8, 1, 6, 5], [9, 2, 0, 9], {}),
        ([8, 1, 6, 5], [9, 2, 0, 9], {"redistribution": 0.5, "weights": "rising", "ties": "split"}),
        ([10] * 10, [11] * 9 + [1], {"redistribution": 1, "weights": "rising", "ties": "split"}),
    ],
)
@pytest.mark.slow
def test_on_a_phone_two_taps_are_two_wars_and_a_whole_war_is_in_view(page, theirs, mine, rules):
    with running(ChallengePage(against(saved(theirs, **rules), {}, 1))) as server:
        place(page, server, mine)
        assert page.evaluate("() => battles.scrollHeight <= battles.clientHeight + 4")
        button = page.locator("#fight").bounding_box()
        for wars in (1, 2):
            page.mouse.click(button["x"] + 20, button["y"] + 20)
            expect(page.locator("#score")).to_contain_text(f" {wars} won")
        assert placed(page) == mine
        page.locator("#many").click()
        expect(page.locator("#score")).to_contain_text("102 won")
        for part in ("#score", "#ending", "#war table", "#verdict"):
            assert is_in_view(page.locator(part)), part

        bars = page.locator(".force").evaluate_all(
            "cells => cells.map((cell) => [parseFloat(getComputedStyle(cell).backgroundSize), cell.clientWidth])"
        )
        lengths, room = np.transpose(bars)
        sent = np.column_stack([mine, theirs]).ravel()
        assert lengths == pytest.approx(sent * lengths[0] / sent[0], abs=0.1)
        assert lengths[0] > 20 and all(lengths <= room)


def test_mending_an_allocation_clears_the_error_and_a_reload_keeps_the_numbers(page):
    with running(ChallengePage(against(saved([8, 1, 6, 5]), {}, 1))) as server:
        place(page, server, [9, 2, 0, 8])
        page.locator("#fight").click()
        expect(page.get_by_role("alert")).to_contain_text("19")
        page.get_by_label("One more in 4").click()
        expect(page.locator("#message")).to_be_empty()
        page.reload()
        expect(page.locator("#battle-4")).to_have_value("9")
        assert placed(page) == [9, 2, 0, 9]


def test_a_tab_follows_a_change_of_sides_and_drops_the_war_that_was_meant_for_the_old_one(page):
    challenge = against(saved([4, 4, 4], enemy=[0, 4, 5]), {}, 1)
    with running(ChallengePage(challenge)) as server:
        place(page, server, [5, 4, 0])
        challenge.swap({})  # As another browser would.
        page.locator("#fight").click()
        expect(page.locator("#left")).to_have_text("12 left to place")
        assert not challenge.tally.results

        challenge.swap({})
        page.evaluate("() => new BroadcastChannel('challenge').postMessage('acted')")  # As another tab does.
        expect(page.locator("#about")).to_contain_text("You have 9")
        assert placed(page) == [5, 4, 0]


def test_a_tap_on_the_court_starts_pong_but_leaves_the_final_score(page):
    challenge = against(str(OLD / "pong"), {"points": 1, "rally_ticks": 60}, 1)
    with running(ChallengePage(challenge)) as server:
        page.goto(server.url)
        expect(page.locator("#record")).to_contain_text("0 won, 0 tied, 0 lost")
        page.get_by_label("Speed").select_option("90")
        page.locator("#court").click()
        expect(page.locator("#record")).to_contain_text("1")
        ending = page.evaluate("() => [points.textContent, banner]")
        page.locator("#court").click()
        assert page.evaluate("() => [points.textContent, banner]") == ending
        page.locator("#play").click()
        expect(page.locator("#play")).to_have_text("Pause")
        assert challenge.number == 2


def test_pong_follows_keys_and_the_mouse_and_pauses(page):
    with running(ChallengePage(against(str(OLD / "pong"), {}, 1))) as server:
        page.goto(server.url)
        expect(page.locator("#points")).to_have_text("You 0 : 0 Opponent")
        page.get_by_label("Speed").select_option("90")
        page.keyboard.press("Space")
        expect(page.locator("#play")).to_have_text("Pause")
        page.keyboard.down("ArrowUp")
        page.wait_for_function("() => frames.at(-1)[2] === 131.25")
        page.keyboard.up("ArrowUp")
        box = page.locator("#court").bounding_box()
        page.mouse.move(box["x"] + 50, box["y"] + 0.75 * box["height"])
        page.wait_for_function("() => Math.abs(frames.at(-1)[2] + 76) < 1.5")
        expect(page.locator("#points")).not_to_have_text("You 0 : 0 Opponent")
        page.keyboard.press("Space")
        page.wait_for_function("() => !isAsking && !lastTime")
        expect(page.locator("#play")).to_have_text("Play")
