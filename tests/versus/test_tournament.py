"""Tournaments from the command line and from Python, held against the games' oracles."""

import json
import random
from itertools import permutations
from pathlib import Path

import numpy as np
import pytest
from deap import base, creator, tools

import blotto_oracle
import evo_blotto
from evo_blotto import InputError, evolve, tournament
from evo_blotto.games import GAMES, blotto, own, package, pong

#: Each loses to the next.
CYCLE = ["2,2,5", "3,3,3", "1,4,4"]
#: Each one's total against all eight, itself included, over 200 games. Computed with the Axelrod library 4.14.0.
AXELROD = {"cooperator": 3897, "defector": 3216, "tit-for-tat": 4197, "grudger": 3999, "win-stay-lose-shift": 3951}
AXELROD |= {"tit-for-two-tats": 4095, "suspicious-tit-for-tat": 3208, "alternator": 3660}


@pytest.fixture(autouse=True)
def fewer_draws(monkeypatch):
    monkeypatch.setattr("evo_blotto.versus.tournament.DRAWS", 40)


def column(result, key):
    return [player[key] for player in result["players"]]


def short_run(toolbox, out, size=8):
    return evolve(toolbox, size, 2, seed=1, out=out, effort=0, report=False)


def test_a_cycle_gets_thirds_and_a_copy_splits_one(cli):
    result = cli("tournament blotto --json", *CYCLE)
    assert column(result, "name") == CYCLE
    assert column(result, "nash") == pytest.approx([1 / 3] * 3)
    assert column(result, "elo") == [0, 0, 0]
    assert column(result, "rank") == [1, 1, 1]
    assert result["exact"]
    assert not any("interval" in key for key in result["players"][0])

    copied = cli("tournament blotto --json", *CYCLE, "[2, 2, 5]")
    assert column(copied, "nash") == pytest.approx([1 / 6, 1 / 3, 1 / 3, 1 / 6])
    assert column(copied, "rank") == [2, 1, 4, 2]


def test_copies_do_not_tilt_a_game_with_many_equilibria(cli):
    assert column(cli("tournament blotto 2,0 0,2 0,2 0,2 --json"), "nash") == pytest.approx([1 / 2] + [1 / 6] * 3)
    assert column(cli("tournament blotto 2,0 2,0 --json"), "nash") == [0.5, 0.5]


def test_a_player_that_wins_everything(cli):
    result = cli("tournament blotto 3,3,3 9,0,0 0,9,0 --json")
    assert column(result, "nash") == [1, 0, 0]
    assert column(result, "against_nash") == [0, -1, -1]
    assert column(result, "mean_score") == [1, -0.5, -0.5]
    assert column(result, "elo") == pytest.approx(np.array([2, -1, -1]) / 3 * 400 * np.log10(2001))


def test_with_luck_the_order_changes_nothing_and_copies_stay_equal(cli):
    sides = ["uniform", "weakest", "[[1,2,3],[3,2,1],[1,1,9]]", "uniform"]
    forward = cli("tournament party --seed 3 --matches 100 --json", *sides)
    backward = cli("tournament party --seed 3 --matches 100 --json", *sides[::-1])
    assert forward["players"] == backward["players"][::-1]
    assert forward["players"][0] == forward["players"][3]
    assert forward["players"] != cli("tournament party --seed 4 --matches 100 --json", *sides)["players"]


def test_mixtures_are_played_exactly(cli):
    mixed = [{"allocation": [4, 1, 1], "probability": 0.25}, {"allocation": [3, 3, 0], "probability": 0.75}]
    Path("mixed.json").write_text(json.dumps({"shuffled": True, "strategy": mixed}))
    result = cli("tournament blotto uniform 1,2,3 mixed.json --victory margin --weights rising --json")
    rules = blotto.Rules(6, 3, "margin", "rising")
    everyone = blotto_oracle.allocations(6, 3)
    of_mixed = [blotto_oracle.against(rules, each, [(4, 1, 1), (3, 3, 0)], [0.25, 0.75], True) for each in everyone]
    assert result["exact"]
    assert result["payoffs"][0][2] == pytest.approx(np.mean(of_mixed))
    assert result["payoffs"][1][2] == pytest.approx(of_mixed[everyone.index((1, 2, 3))])
    assert result["payoffs"][1][0] == pytest.approx(blotto_oracle.against(rules, (1, 2, 3), everyone, [1 / 28] * 28))


def test_mixtures_too_large_to_list_are_sampled(cli, monkeypatch):
    exact = cli("tournament blotto uniform 3,3,3 --json")["payoffs"][0][1]
    monkeypatch.setattr("evo_blotto.versus.entering.MOST_LISTED", 10)
    result = cli("tournament blotto uniform 3,3,3 --matches 30000 --seed 1 --json")
    assert exact - 0.02 < result["payoffs_low"][0][1] < result["payoffs_high"][0][1] < exact + 0.02


def test_built_in_names_take_the_size_of_the_other_players(cli):
    for sides in permutations(["uniform", "even", "5,1,0"]):
        assert cli("tournament blotto --json", *sides)["rules"]["soldiers"] == 6


def test_with_unequal_sides_each_takes_both(cli):
    run = short_run(blotto.toolbox(blotto.Rules(8, 3, enemy_soldiers=6)), "run")
    result = cli("tournament blotto run run@0 --json")
    first, second, *_, last_first, last_second = (each.strategy for each in run.champions)
    expected = (blotto_oracle.war(last_first, second) - blotto_oracle.war(first, last_second)) / 2
    assert result["payoffs"] == [[0, expected], [-expected, 0]]
    assert "every player takes both" in cli("tournament blotto run 4,4,0", code=2)


def test_party_agrees_with_its_exact_odds(cli):
    exact = cli("play party weakest uniform --exact --json")["payoff"]
    result = cli("tournament party weakest uniform --seed 1 --json")
    low, high = result["payoffs_low"][0][1], result["payoffs_high"][0][1]
    assert low < exact < high < low + 0.05
    assert result["matches"] == 10_000


@pytest.mark.parametrize("game", GAMES)
def test_every_game_plays_its_built_in_strategies(game, cli):
    result = cli(f"tournament {game} --matches 10 --seed 1 --json")
    assert column(result, "name") == list(package(game).NOTATION.names)
    assert sum(column(result, "nash")) == pytest.approx(1)
    assert sum(column(result, "elo")) == pytest.approx(0, abs=1e-4)


def test_networks_of_different_shapes_meet():
    small = short_run(pong.toolbox(pong.Rules(points=2, layers="8-2-1"), algorithm="ga"), "small")
    short_run(pong.toolbox(pong.Rules(points=2), algorithm="ga"), "usual")
    found = tournament("pong", [small, "usual@1", "predictor", "small"], matches=10, seed=1)
    assert found.names == ["small", "usual@1", "predictor", "small"]
    assert found.rules["points"] == 2
    assert found.ranks[2] == 1
    assert found.payoffs[0, 3] == 0
    # A clean sweep of ten matches is not certain.
    assert found.intervals[0].payoffs[2, 0] < found.payoffs[2, 0] == 1


def test_the_dilemma_is_ranked_by_mean_score_as_axelrod_did(cli):
    result = cli("tournament dilemma --games 200 --ecology 1000 --json", *AXELROD)
    assert (result["payoffs"][1][2], result["payoffs"][2][1]) == (204, 199)
    assert column(result, "mean_score") == [total / 8 for total in AXELROD.values()]
    players = {player["name"]: player for player in result["players"]}
    assert players["tit-for-tat"]["rank"] == 1
    assert players["defector"]["rank"] == 7
    assert players["defector"]["elo"] == max(column(result, "elo"))
    assert players["tit-for-tat"]["final_share"] == max(result["ecology"][-1])
    assert players["defector"]["final_share"] < 1e-9


def test_noise_gives_the_dilemma_intervals(cli):
    result = cli("tournament dilemma cooperator defector --games 10 --noise 0.1 --seed 1 --json")
    # Each cooperates 9 times in 10, or once.
    exact = 10 * np.array([[0.9, 0.1], [0.1, 0.9]]) @ [[3, 0], [5, 1]] @ np.array([[0.9, 0.1], [0.1, 0.9]])
    widths = np.subtract(result["payoffs_high"], result["payoffs_low"])
    assert (abs(result["payoffs"] - exact) < widths).all()
    assert (widths < 1).all()


def test_only_pairs_with_chance_have_intervals_and_payoffs_may_be_negative(cli):
    years = "--reward -1 --temptation 0 --sucker -3 --punishment -2"
    result = cli(f"tournament dilemma cooperator defector random {years} --games 10 --ecology 99 --seed 1 --json")
    low, high = np.array([result["payoffs_low"], result["payoffs_high"]])
    assert low[:2, :2].tolist() == high[:2, :2].tolist() == [[-10, -30], [0, -20]]
    assert (low[2] < high[2]).all()
    assert result["payoffs"][2] == pytest.approx([-5, -25, -15], abs=0.4)
    assert column(result, "final_share") == pytest.approx([0, 1, 0], abs=1e-6)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("blotto even", "from 2 to 200 players, not 1"),
        ("blotto" + " even" * 201, "not 201"),
        ("blotto 3,3,3 4,4,4", "4,4,4 has 12 soldiers"),
        ("blotto 3,3,3 4,5", "4,5 has 2 battles"),
        ("blotto 3,3,3 nobody", "nobody is no strategy"),
        ("party --matches 0", "matches must be"),
        ("party --matches 10000000" + "".join(f" [[1,1,{n}],[1,1,1],[1,1,1]]" for n in range(1, 17)), "the limit"),
        ("blotto --out mine.html", "mine.html exists"),
    ],
    ids=range(8),
)
def test_bad_input_is_named(line, message, cli):
    Path("mine.html").write_text("mine")
    assert message in cli(f"tournament {line}", code=2)
    assert Path("mine.html").read_text() == "mine"


def test_python_takes_toolboxes_genomes_and_names():
    players = {"a": [2, 2, 5], "b": np.array([3, 3, 3]), "c": "1,4,4"}
    found = tournament(blotto.toolbox(blotto.Rules(9, 3, "margin")), players)
    assert found.payoffs[1, 0] == pytest.approx(1 / 3)
    assert "the Nash mixture of “a”, “b” and “c”" in repr(found)
    with pytest.raises(InputError, match="try victory"):
        tournament("blotto", CYCLE, victroy="margin")
    with pytest.raises(InputError, match="None is no strategy"):
        tournament("blotto", [None, "even"])


def test_a_toolbox_brings_its_own_scoring_rule():
    toolbox = blotto.toolbox(blotto.Rules(9, 3, scoring=lambda ours, theirs: ours[0]))
    assert tournament(toolbox, CYCLE).ranks == [2, 1, 3]


def test_moving_first_is_no_advantage_in_your_own_game():
    toolbox = own.toolbox(own.Rules([(0, 9)], stakes=20), lambda first, second: 10 + first[0] - second[0])
    run = short_run(toolbox, "run")
    found = tournament(toolbox, [[0], [4], run, "run@0"])
    numbers = np.array([0, 4, run.champion[0], run.champions[0].strategy[0]])
    assert found.payoffs.tolist() == (numbers[:, None] - numbers).tolist()
    assert found.intervals is None


def test_intervals_cover_the_truth_in_your_own_game():
    def duel(first, second):
        strengths = [each() if callable(each) else each[0] for each in (first, second)]
        return 1 if random.random() < strengths[0] / sum(strengths) else -1

    toolbox = own.toolbox(own.Rules([(1, 9)], luck=1, opponents={"weak": [1]}), duel)
    covered = 0
    for seed in range(15):
        (ours, _) = tournament(toolbox, [lambda: 3, "weak"], matches=200, seed=seed).players
        low, high = ours["elo_interval"]
        assert high - low < 80
        covered += low < 400 * np.log10(3) / 2 < high
    assert covered >= 12


def test_a_game_with_two_kinds_of_player_needs_both_from_each():
    rules = own.Rules([(0, 9)], enemy_genome=[(0, 9), (0, 9)], stakes=20)
    toolbox = own.toolbox(rules, lambda first, second: first[0] - sum(second))
    assert tournament(toolbox, [([9], [1, 1]), ([2], [0, 3])]).payoffs[0, 1] == ((9 - 3) - (2 - 2)) / 2
    with pytest.raises(InputError, match="takes each in turn"):
        tournament(toolbox, [[9], [2]])


@pytest.mark.parametrize("weight", [1, -1])
def test_a_plain_toolbox_in_which_both_can_gain(weight):
    creator.create(f"Hunt{weight + 1}", base.Fitness, weights=(weight,))
    creator.create(f"Hunter{weight + 1}", list, fitness=getattr(creator, f"Hunt{weight + 1}"))
    stag_hunt = weight * np.array([[4, 0], [3, 2]])
    toolbox = base.Toolbox()
    toolbox.register("individual", lambda: getattr(creator, f"Hunter{weight + 1}")([random.randrange(2)]))
    toolbox.register("mutate", tools.mutFlipBit, indpb=0.5)
    toolbox.register("play", lambda one, other: (stag_hunt[one[0], other[0]], stag_hunt[other[0], one[0]]))
    found = evo_blotto.tournament(toolbox, {"stag": [0], "hare": [1]}, ecology=100)
    assert found.payoffs.tolist() == [[4, 0], [3, 2]]
    assert [player["mean_score"] for player in found.players] == [2, 2.5]
    assert found.ecology[-1] == pytest.approx([0, 1])


def test_the_page_fits_a_phone_and_keeps_names_as_text(page):
    names = ["<script>throw 1</script>", "$x^$ 中文 _a", "long" * 50]
    path = tournament("blotto", dict(zip(names, CYCLE)), ecology=20).save("page")
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto(path.resolve().as_uri())
    assert page.evaluate("document.documentElement.scrollWidth") <= 390
    assert all(name in page.inner_text("table") for name in names[:2])
    assert Path("page/figures/ecological-rounds.svg").exists()
    again = tournament("blotto", CYCLE)
    assert again.save("page") == path
    assert {file.stem for file in Path("page/figures").iterdir()} == set(again.figures()) == {"elo", "who-beats-whom"}


@pytest.mark.parametrize(("name", "players"), [("x.htm", 12), pytest.param("X.HTML", 14, marks=pytest.mark.slow)])
def test_the_payoffs_stay_a_table_on_any_screen_and_on_paper(page, name, players):
    sides = [*package("dilemma").NOTATION.names, "bully", "[0,0,0,1,1,0,2,1,0,0]"][:players]
    path = tournament("dilemma", sides, games=200, matches=10, seed=1).save(name)
    assert path == Path(name)
    page.goto(path.resolve().as_uri())
    tops = "row => new Set([...row.cells].map(cell => cell.getBoundingClientRect().top)).size"
    hidden = "box => box.scrollWidth - box.clientWidth"
    for width in (1000, 320):
        page.set_viewport_size({"width": width, "height": 800})
        assert page.locator(".matrix tbody tr").last.evaluate(tops) == 1
        assert page.locator(".matrix td:not(:first-child)").count() == players**2
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert (page.locator(".matrix").first.evaluate(hidden) > 0) == (width == 320)


def test_the_dilemmas_limit_on_games_holds_here_too(cli):
    assert "games, and the limit is" in cli("tournament dilemma joss grudger --games 100000 --matches 100000", code=2)


def test_the_textbooks_strategies_play_by_name(cli):
    players = cli("tournament dilemma bully cooperator --games 10 --json")["players"]
    assert players[0]["name"] == "bully"
    assert cli("play dilemma bully cooperator --games 10 --json")["first_score"] == 50
    assert cli("fixation bully cooperator --size 4 --runs 10 --json")
