"""A user's `show`: in `play`, in the report, and from the adapters."""

import io
import itertools
import random
import re
from pathlib import Path

import numpy as np
import pytest
from deap import base, tools
from PIL import Image

import evo_blotto
from evo_blotto import InputError, evolve, load
from evo_blotto.adapters.individuals import Genes
from evo_blotto.games import own
from evo_blotto.games.own.show import flipbook

MARKUP = "\n</pre><script>window.ran = 1</script><img src=x> & {{ 7 }}"


def dice(show=None):
    plain = base.Toolbox()
    plain.register("individual", lambda: Genes([random.randrange(1000), random.randrange(1000)]))
    plain.register("mate", tools.cxOnePoint)
    plain.register("mutate", tools.mutUniformInt, low=0, up=999, indpb=0.5)
    plain.register("play", lambda first, second: first[0] - second[0] + random.randrange(100))
    if show:
        plain.register("show", show)
    return plain


def tell(first, second):
    return [f"{first[0]} meets {second[0]}", f"wins {first[0] - second[0] + random.randrange(100)}"]


def test_play_shows_the_match_that_it_has_played(capsys):
    for seed in range(3):
        won = evo_blotto.play(dice(tell), [7, 0], [2, 0], seed=seed)
        assert capsys.readouterr().out == f"7 meets 2\nwins {won:.0f}\n"
    evo_blotto.play(dice(tell), [7, 0], [2, 0], matches=2)
    evo_blotto.play(dice(tell), [7, 0], [2, 0], show=False)
    assert not capsys.readouterr().out


def test_show_can_be_added_to_a_finished_run_and_replays_three_champions():
    plan = {"size": 6, "generations": 20, "seed": 1, "out": "run", "effort": 0, "report": False}
    champions = [each.strategy[0] for each in evolve(dice(), **plan).champions]
    wanted = [f"{champions[generation]} meets {champions[0]}" for generation in (1, 10, 20)]
    for run in (evolve(dice(tell), **plan), load("run", dice(tell))):
        assert [book.frames[1] for book in run.replays().blocks] == wanted
    with pytest.raises(InputError):
        load("run").replays()


def test_bounded_genes_are_shown_against_their_fixed_opponent():
    toolbox = own.toolbox(own.Rules([(1, 5)], stakes=4, opponents={"three": [3]}), lambda a, b: a[0] - b[0])
    toolbox.register("show", lambda a, b: f"{a[0]}:{b[0]}")
    run = evolve(toolbox, size=6, generations=2, seed=1, effort=0)
    assert run.replays().blocks[-1].frames == {1: f"{run.champion[0]}:3"}


def test_a_long_match_keeps_its_ends_and_evenly_spaced_frames():
    frames = flipbook(lambda: map(str, range(1, 4001)), []).frames
    assert frames == {number: str(number) for number in [*range(1, 4000, 4), 4000]}

    def on_one_surface():
        surface = np.zeros((2, 1024, 3), np.uint8)
        for shade in (10, 20):
            surface[:] = shade
            yield surface

    pictures = [Image.open(io.BytesIO(png)) for png in flipbook(on_one_surface, []).frames.values()]
    assert [(each.width, each.getpixel((0, 0))[0]) for each in pictures] == [(512, 10), (512, 20)]


@pytest.mark.parametrize("match", [None, 3, [], [[1, 2]], {"a": "b"}, np.zeros((2, 2, 3)), itertools.repeat("on")])
def test_what_is_no_match_is_refused(match):
    with pytest.raises(InputError, match=r"^show "):
        flipbook(lambda: match, [])


@pytest.mark.slow
def test_the_report_keeps_text_as_text_plays_it_and_outlives_a_failure(page):
    calls = iter([lambda: 1 / 0, lambda: np.zeros((3, 9, 900, 3), np.uint8), lambda: ["one", "\x1b[1mtwo", MARKUP]])
    with pytest.warns(UserWarning, match="ZeroDivisionError"):
        evolve(dice(lambda *_: next(calls)()), size=4, generations=2, seed=1, out="run", effort=0)
    page.set_viewport_size({"width": 360, "height": 700})
    page.goto(Path("run/report.html").resolve().as_uri())
    assert "ZeroDivisionError" in page.inner_text("body")
    assert page.locator(".flipbook img.now").evaluate("image => image.naturalWidth") == 512
    assert page.evaluate("() => [window.ran, document.documentElement.scrollWidth <= 360]") == [None, True]
    book = page.locator(".flipbook").last
    assert book.locator(".now").text_content() == MARKUP
    book.get_by_label("Frame").fill("1")
    assert book.locator("pre:visible").all_text_contents() == ["two"]
    book.get_by_role("button").click()
    book.get_by_text("3 of 3").wait_for()


@pytest.mark.slow
@pytest.mark.parametrize(("game", "policy"), [("kuhn_poker", "network"), ("nim(pile_sizes=1;2;2)", "table")])
def test_openspiel_shows_the_game_whose_payoff_play_returns(game, policy, capsys):
    from evo_blotto.adapters import openspiel

    toolbox = openspiel.toolbox(game, policy)
    for seed in range(8):
        won = evo_blotto.play(toolbox, "uniform", "uniform", seed=seed)
        assert float(re.findall("Returns.*: (.*),", capsys.readouterr().out)[0]) == won


@pytest.mark.slow
def test_pettingzoo_draws_its_own_board_and_is_left_as_it_was():
    from pettingzoo import make

    from evo_blotto.adapters import pettingzoo

    def first_free(_, mask):
        return int(np.argmax(mask))

    env = make("aec", "classic/tictactoe-v3", screen_height=90)
    frames = list(pettingzoo.toolbox(env, has_luck=False).show(first_free, first_free))
    theirs = make("aec", "classic/tictactoe-v3", screen_height=90, render_mode="rgb_array")
    theirs.reset()
    assert (len(frames), env.render_mode) == (7, None)
    for move, frame in enumerate(frames):
        theirs.step(move)
        assert np.array_equal(frame, theirs.render())
    hands = pettingzoo.toolbox(make("parallel", "classic/rps-v2", max_cycles=2), has_luck=False)
    assert [frame.shape for frame in hands.show(lambda *_: 0, lambda *_: 1)] == [(800, 285, 3)] * 2
