"""Machines bred against a field, and the sentences of the runs that only the dilemma has."""

import itertools
import json
from pathlib import Path

import numpy as np
import pytest

import dilemma_oracle as oracle
from dilemma_oracle import as_json
from evo_blotto import evolve, load, resume
from evo_blotto.games import dilemma
from evo_blotto.games.dilemma.expected import expected_payouts
from evo_blotto.games.dilemma.genome import minimised
from evo_blotto.games.dilemma.strategies import BUILT_IN, BY_NAME
from evo_blotto.games.dilemma.textbook import TEXTBOOK
from evo_blotto.report.run.page import report_blocks
from evo_blotto.report.run.summary import summary


def per_game(genome, names, games=15):
    player = oracle.from_json(as_json(genome))
    return np.mean([oracle.match(player, oracle.STRATEGIES[name], games)[2] / games for name in names])


@pytest.mark.parametrize("noise", [0, 0.1])
def test_expected_payouts_are_those_of_the_markov_chain(noise):
    machines = [BY_NAME[name] for name in oracle.MEMORY_ONE]
    found = expected_payouts(dilemma.Rules(games=9, noise=noise), machines, machines).reshape(-1, 2)
    pairs = itertools.product(oracle.MEMORY_ONE.values(), repeat=2)
    assert 9 * found == pytest.approx(np.array([oracle.markov_scores(*pair, 9, noise) for pair in pairs]))


def test_fitness_is_earned_against_the_field_and_the_others_only_judge():
    field, held_out = ["tit-for-tat", "alternator", "defector"], ["grudger", "cooperator"]
    run = evolve(dilemma.toolbox(against=field, held_out=held_out), 10, 5, 1)
    assert [each.fitness.values[0] for each in run.population] == pytest.approx(
        [per_game(each, field) for each in run.population]
    )
    assert run.row(-1)["vs_held_out"] == pytest.approx(per_game(run.champion, held_out), abs=1e-6)
    assert run.row(-1)["vs_built_in"] == pytest.approx(per_game(run.champion, oracle.STRATEGIES), abs=1e-6)
    assert run.row(-1)["played"] == 6 * 10 * 3 * 15
    assert evolve(dilemma.toolbox(against=field, held_out="joss"), 10, 5, 1).champions == run.champions


def test_breeding_finds_the_best_reply_to_a_small_field():
    run = evolve(dilemma.toolbox(against="cooperator,tit-for-tat", states=3), 30, 80, 1)
    # Defect once, and go on only if that goes unpunished.
    assert run.row(-1)["best"] > 3.8


def test_no_judge_gets_into_training_under_another_name():
    assert len({*map(minimised, TEXTBOOK.values()), *map(minimised, BY_NAME.values())}) == 28 + 12
    assert list(dilemma.toolbox(against=[("copycat", BUILT_IN["tit-for-tat"]), "joss"]).game.field.held_out) == [
        name for name in BY_NAME if name not in ("tit-for-tat", "joss")
    ]
    field = dilemma.toolbox(against="two-tits-for-tat,bully", held_out="anti-tit-for-tat", relatives=50).game.field
    ways = set(map(minimised, field.everyone))
    assert len(field.everyone) == 102 and len(ways) > 10
    assert ways.isdisjoint(map(minimised, [*BY_NAME.values(), TEXTBOOK["anti-tit-for-tat"]]))


def test_only_the_textbook_has_relatives_unasked():
    asked = [{"against": "Textbook"}, {"evaluation": "field"}, {"against": "bully"}]
    assert [dilemma.toolbox(**settings).game.field.relatives for settings in asked] == [10, 10, 0]


def test_a_folder_of_entries_is_a_field_and_the_run_keeps_it(cli, monkeypatch):
    monkeypatch.setattr("evo_blotto.report.run.page.write_report", lambda *_: None)
    entries = {"Ann.json": {"memory_one": [1, 0.2, 0, 0.5]}, "Bo.JSON": as_json(BUILT_IN["grudger"])}
    Path("class").mkdir()
    assert "holds no JSON files" in cli("evolve dilemma --against class", code=2)
    for name, machine in entries.items():
        Path("class", name).write_text(json.dumps(machine))
    said = cli("evolve dilemma --against class,bully --relatives 2 --generations 2 --seed 1 --out run")
    assert "a field of 3 strategies, with 2 relatives of each" in said
    whole = evolve(dilemma.toolbox(against=["class", "bully"], relatives=2), generations=4, seed=1)
    Path("class").rename("gone")
    assert resume("run", 4).logbook == whole.logbook
    assert list(load("run").game.field.opponents) == ["ann", "bo", "bully"]


@pytest.mark.parametrize(
    ("field", "held_out", "how"),
    [
        ("cooperator,tit-for-tat", "tit-for-two-tats,win-stay-lose-shift", None),
        ("cooperator", "grudger", "less than the best"),
        ("cooperator", "alternator", None),
        ("bully,prober", "cooperator,suspicious-tit-for-tat", None),
    ],
)
def test_the_verdict_on_a_field_is_true(field, held_out, how):
    run = evolve(dilemma.toolbox(against=field, held_out=held_out, states=3), 30, 40, 1)
    earned = round(per_game(run.champion, held_out.split(",")), 6)
    opponents = [BY_NAME[name] for name in held_out.split(",")]
    rivals = expected_payouts(run.game.rules, list(BY_NAME.values()), opponents)[:, :, 0].mean(axis=1).round(6)
    expected = ["less than the best", "as much as the best", "more than every"][int(np.sign(earned - rivals.max())) + 1]
    headline, (of_field, of_held_out, of_best), _ = summary(run)
    assert f"earns {expected} built-in" in headline and how in (None, expected)
    assert of_field.value == f"{run.row(0)['best']:.3f} → {run.row(-1)['best']:.3f}"
    assert (of_held_out.value[-5:], of_best.value) == (f"{earned:.3f}", f"{rivals.max():.3f}")
    assert f"What {list(BY_NAME)[rivals.argmax()]} earns" in of_best.meaning
    matches = next(block for block in report_blocks(run) if block.title == "Its matches")
    assert [row[:2] for row in matches.rows] == [
        [name, f"{per_game(run.champion, [name]):.2f}"] for name in held_out.split(",")
    ]


def test_a_field_of_every_built_in_strategy_is_not_called_unseen():
    run = evolve(dilemma.toolbox(against=list(BY_NAME)), 4, 1, 1)
    headline, _, notes = summary(run)
    said = " ".join([*notes, *(block.caption for block in report_blocks(run))])
    assert headline.startswith("Nothing was held out") and "vs_held_out" not in run.columns
    assert "no part in training" not in said and "of which the field has cooperator, defector" in said


def test_a_steered_run_says_so():
    changes = [{"turn": 1, "paint": {"defector": [6, 7]}}, {"turn": 2, "set": {"mutation_rate": 0.5}}]
    toolbox = dilemma.toolbox(dilemma.Rules(side=5), changes=[*changes, {"turn": 9, "set": {"noise": 1}}])
    assert "steered" not in " ".join(summary(evolve(toolbox, generations=0)).notes)
    run = evolve(toolbox, generations=3)
    assert (
        "The run was steered: settings were changed in 1 turn and squares were painted in 1 turn." in summary(run).notes
    )
    assert report_blocks(run)[1].rows == [[1, "", "2 squares defector"], [2, "mutation rate 0.5", ""]]
    assert run.game.view.describe().endswith("These are the rules at the start.")
