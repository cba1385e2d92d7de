"""Strategies with chance, and games with other payoffs."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest

import dilemma_oracle as oracle
from evo_blotto import evolve, load, resume
from evo_blotto.core.notation import Player
from evo_blotto.games import dilemma
from evo_blotto.games.dilemma import kernel
from evo_blotto.games.dilemma.machinefile import read_machine
from evo_blotto.games.dilemma.strategies import BY_NAME, show

PRISON = {"reward": -1, "temptation": 0, "sucker": -3, "punishment": -2}


def scores(first, second, count=4000, **rules):
    """Both sides' mean scores, and four standard errors of each."""
    same = np.zeros(count, int)
    both = kernel.machines([first, second])
    each = kernel.matches(dilemma.Rules(**rules), both, both, same, same + 1, 1)[:, :2]
    return each.mean(axis=0), 4 * each.std(axis=0) / count**0.5 + 1e-9


def by_outcome(first, *after):
    states = [{"move": move, "on_cc": 1, "on_cd": 2, "on_dc": 3, "on_dd": 4} for move in (first, *after)]
    return {"start": 0, "states": states}


@pytest.mark.parametrize("noise", [0, 0.1])
def test_the_means_are_those_of_the_markov_chain(noise):
    known = [(BY_NAME[name], chances) for name, chances in oracle.MEMORY_ONE.items()]
    for chances in [*np.random.random((3, 5)).tolist(), (1, 1, 0, 0, 1)]:
        known.append((read_machine(by_outcome(*chances)), chances))
    for (first, ours), (second, theirs) in itertools.product(known, repeat=2):
        means, errors = scores(first, second, games=20, noise=noise)
        assert (abs(means - oracle.markov_scores(ours, theirs, 20, noise)) <= errors).all()


@pytest.mark.parametrize("victim", ["cooperator", "random", "generous-tit-for-tat", "alternator"])
def test_the_extortioner_takes_twice_its_victims_surplus(victim):
    ours, theirs = scores(BY_NAME["zd-extort-2"], BY_NAME[victim], 20, games=50_000)[0] / 50_000
    assert ours - 1 == pytest.approx(2 * (theirs - 1), abs=0.02)
    assert theirs > 1.2


def test_a_number_is_the_chance_of_cooperating(cli):
    for move, chance in [(0.3, 0.3), ("30 %", 0.3), ("1/4", 0.25), (1, 1), (0, 0)]:
        machine = json.dumps({"start": 0, "states": [{"move": move, "on_cooperate": 0, "on_defect": 0}]})
        tally = cli("play dilemma --games 100 --matches 2000 --seed 1 --json", machine, "cooperator")
        assert tally["second_score"] == pytest.approx(300 * chance, abs=1)


def test_every_spelling_of_a_machine_plays_the_same(cli):
    short = json.dumps({"Memory One": ["8/9", 0.5, "1/3", "D"]})
    spellings = ["zd-extort-2", short, json.dumps(by_outcome("C", 8 / 9, 1 / 2, 1 / 3, 0))]
    told = [cli("play dilemma --games 99 --seed 3 --json", each, "joss") for each in spellings]
    told.append(cli("play dilemma --games 99 --seed 3 --json", told[0]["first"], told[0]["second"]))
    assert len({(each["first_score"], each["second_score"]) for each in told}) == 1
    assert {show(each["first"]) for each in told} == {"zd-extort-2"}
    assert show(read_machine({"memory_one": [1, 0.25, 0, 1]})) == "0:C→0/1/2/0 1:25%C→0/1/2/0 2:D→0/1/2/0"


def test_a_referee_knows_whether_luck_plays_a_part():
    assert [dilemma.Referee([Player("grudger"), Player(name)], {}).luck for name in ("joss", "defector")] == [1, 0]


@pytest.mark.parametrize(
    ("machine", "fault"),
    [
        (by_outcome(1, 1, 1, 1, -0.1), "move of state 4 must be"),
        (by_outcome(True, 1, 1, 1, 1), "move of state 0 must be"),
        (by_outcome(1, 1, 1, 1), "on_dd of state 0 must be a state from 0 to 3"),
        ({"start": 0, "states": [{"move": 1, "on_cc": 0}]}, 'has no "on_cd"'),
        ({"start": 0, "states": [{"move": 1, "on_cc": 0, "on_defect": 0}]}, "some of both"),
        ({"memory_one": [1, 0, 1]}, "four chances"),
        ({"memory_one": [1, 0, 1, float("nan")]}, "each entry of memory_one"),
        ({"memory_one": [1, 0, 1, 0], "start": "D"}, 'goes with "first"'),
        ([0, 1.5, 0, 0], "the chance of defecting"),
        ([0, 0.5, 0.5, 0], "on_cooperate of state 0"),
        ([-1, 0, 0.5, 0, 0, 0], "as a list of numbers"),
    ],
)
def test_a_faulty_machine_with_chance_is_explained(machine, fault, cli):
    assert fault in cli("play dilemma defector", json.dumps(machine), code=2)


@pytest.mark.parametrize(("name", "noise"), [("random", 0), ("joss", 0), ("zd-extort-2", 0.05)])
def test_the_grid_pays_as_the_markov_chain_does(name, noise):
    rules = dilemma.Rules(strategies=["generous-tit-for-tat", name], start=[[0] * 100, [1] * 100] * 50, noise=noise)
    toolbox = dilemma.toolbox(rules)
    # Each player of an even row starts ten games against the one below it, who meets others.
    below = np.arange(10_000) // 100 % 2 == 0
    opponents = np.where(below, np.arange(10_000) + 100, np.arange(10_000) ^ 1)
    toolbox.register("match", lambda grid: opponents[:, None].repeat(10, axis=1))
    paid = evolve(toolbox, generations=0, seed=1).population.payouts[below]
    exact, _ = oracle.markov_scores(oracle.MEMORY_ONE["generous-tit-for-tat"], oracle.MEMORY_ONE[name], 10, noise)
    assert paid.mean() == pytest.approx(exact, abs=4 * paid.std() / 5000**0.5)


def test_a_grid_of_coins_tosses_them():
    row = evolve(dilemma.toolbox(dilemma.Rules(strategies="random")), generations=0, seed=1).row(0)
    assert (row["cooperation"], row["mean"] / 15) == pytest.approx((0.5, 2.25), rel=0.02)


def test_a_folder_keeps_its_machines_with_chance(cli):
    Path("mine.json").write_text('{"memory_one": [0.99, 0.1, 0.2, 0.9], "first": 0.7}')
    # A folder may hold a user's own machine under what is now a built-in name.
    rules = dilemma.Rules(side=6, strategies=["mine.json", "zd-extort-2", ("joss", [0, 1, 1, 1, 0, 0, 0])])
    whole = evolve(dilemma.toolbox(rules, mutation_rate=0.2), generations=6, seed=1)
    evolve(dilemma.toolbox(rules, mutation_rate=0.2), generations=3, seed=1, out="run", report=False)
    assert resume("run", 6, report=False).logbook == whole.logbook
    assert load("run").game.rules.genomes == rules.genomes
    assert cli("play dilemma run defector --json")["first"] == whole.champion


def test_years_in_prison_are_typed_as_printed(cli):
    line = "play dilemma tit-for-tat defector --games 5 --reward -1 --temptation 0 --sucker −3 --punishment=-2"
    assert "scores -11, and the second -8." in cli(line)
    assert cli(f"{line} --json")["second_wins"] == 1


@pytest.mark.parametrize(
    "method", [{}, {"learner": "overall"}, {"algorithm": "ga", "selection": "rank"}, {"algorithm": "hall-of-fame"}]
)
def test_raising_every_payoff_to_zero_or_more_changes_no_choice(method):
    raised = {name: payoff + 3 for name, payoff in PRISON.items()}
    evolve(dilemma.toolbox(dilemma.Rules(**PRISON), **method), 36, 1, 1, "run", report=False)
    low = resume("run", 6, report=False)
    high = evolve(dilemma.toolbox(dilemma.Rules(**raised), **method), 36, 6, 1)
    assert low.logbook.select("cooperation") == high.logbook.select("cooperation")
    assert low.champion == high.champion
    assert low.row(-1)["mean"] < 0
    assert " -> -" in low.verdict()  # Its figures are in years, as typed.


@pytest.mark.parametrize("selection", ["proportional", "universal"])
def test_a_wheel_favours_the_shorter_sentence(selection):
    toolbox = dilemma.toolbox(dilemma.Rules(games=1, **PRISON), algorithm="ga", selection=selection, elitism=0)
    assert evolve(toolbox, 60, 20, 1).late("cooperation") < 0.15


def test_the_presets_are_the_games_they_name(cli):
    def late(preset, shares):
        rules = dilemma.Rules(preset=preset, shares=shares)
        toolbox = dilemma.toolbox(rules, matcher="random", learner="overall")
        return evolve(toolbox, generations=120, seed=1).late("cooperator") / 1600

    # Both games have a mixed equilibrium at 2/3. Snowdrift is drawn to it, and the stag hunt flees it.
    assert [late("snowdrift", "1,9"), late("snowdrift", "9,1")] == pytest.approx([2 / 3] * 2, abs=0.04)
    assert [late("stag-hunt", "55,45"), late("stag-hunt", "8,2")] == [0, 1]
    titles = [dilemma.Rules(preset=preset).title for preset in ("stag-hunt", "snowdrift", "nowak-may")]
    assert titles == ["The stag hunt", "The snowdrift game", "The prisoner's dilemma"]
    assert (dilemma.Rules(**PRISON).title, dilemma.Rules(reward=9, sucker=2).title) == (titles[2], "A 2 × 2 game")
    assert cli("play dilemma cooperator defector --preset snowdrift --games 1 --json")["first_score"] == 2


def test_a_runs_payoffs_do_not_override_a_preset_in_silence(cli):
    evolve(dilemma.toolbox(dilemma.Rules(preset="stag-hunt"), algorithm="ga"), 4, 0, 1, "run", report=False)
    assert "Both cooperate: 4 each" in cli("play dilemma run defector")
    assert "Both cooperate: 4 each" in cli("play dilemma run defector --preset stag-hunt")
    assert "give --reward 3 --temptation 4" in cli("play dilemma run defector --preset snowdrift", code=2)
