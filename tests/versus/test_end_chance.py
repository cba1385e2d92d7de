"""Matches of the dilemma that end by chance, held against exact means."""

from pathlib import Path

import numpy as np
import pytest

from evo_blotto import evolve, tournament
from evo_blotto.games import dilemma


def exact_score(ours, theirs, noise, end_chance):
    """Of two memory-one strategies, each as its chances of cooperating at first and after CC, CD, DC and DD."""
    ours, theirs = (np.array(each) * (1 - 2 * noise) + noise for each in (ours, theirs))
    theirs = theirs[[0, 1, 3, 2, 4]]
    outcomes = np.array([np.outer([p, 1 - p], [q, 1 - q]).ravel() for p, q in zip(ours, theirs)])
    return outcomes[0] @ np.linalg.solve(np.eye(4) - (1 - end_chance) * outcomes[1:], [3, 0, 5, 1])


MEMORY_ONE = {
    "tit-for-tat": [1, 1, 0, 1, 0],
    "defector": [0, 0, 0, 0, 0],
    "zd-extort-2": [1, 8 / 9, 1 / 2, 1 / 3, 0],
    "joss": [1, 0.9, 0, 0.9, 0],
}


@pytest.mark.parametrize(("noise", "end_chance"), [(0, 0.5), (0.05, 0.1), (0, 1)])
def test_the_means_are_those_of_the_markov_chain(noise, end_chance, monkeypatch):
    monkeypatch.setattr("evo_blotto.versus.tournament.DRAWS", 40)
    found = tournament("dilemma", list(MEMORY_ONE), noise=noise, end_chance=end_chance, matches=40_000, seed=1)
    exact = [
        [exact_score(ours, theirs, noise, end_chance) for theirs in MEMORY_ONE.values()] for ours in MEMORY_ONE.values()
    ]
    low, high = (end.payoffs for end in found.intervals)
    assert (abs(found.payoffs - exact) <= high - low + 1e-9).all()
    assert found.payoffs == pytest.approx(np.array(exact), rel=0.03)
    assert (found.rules["games"], found.rules["end_chance"]) == (None, end_chance)


@pytest.mark.slow
def test_a_file_plays_matches_of_the_same_lengths(cli):
    Path("mine.py").write_text('def move(mine, theirs):\n    return theirs[-1] if theirs else "C"')
    line = "play dilemma --end-chance 0.25 --matches 200 --seed 1 --json"
    result = cli(line, "mine.py", "defector")
    assert result == cli(line, "tit-for-tat", "defector")
    assert [result["first_score"], result["second_score"]] == pytest.approx([3, 8], abs=0.7)


def test_a_told_match_is_as_long_as_its_luck(cli):
    line = "play dilemma defector defector --end-chance 0.5 --json --seed"
    lengths = {cli(line, seed)["first_score"] for seed in range(12)}
    assert min(lengths) == 1 < max(lengths)


def test_it_takes_the_place_of_games_also_of_a_runs(cli):
    toolbox = dilemma.toolbox(dilemma.Rules(side=4, games=7))
    evolve(toolbox, generations=1, seed=1, out="run", report=False)
    assert cli("play dilemma run defector --end-chance 1 --json")["second_score"] in (1, 5)
    assert tournament(toolbox, ["cooperator", "defector"], end_chance=1, matches=10).payoffs[1, 0] == 5
    assert "from 0.00001 to 1" in cli("tournament dilemma --end-chance 0", code=2)
    assert "the limit" in cli("tournament dilemma --end-chance 0.00001 --matches 10000", code=2)


def test_with_games_too_the_chance_starts_at_the_last_of_them(cli):
    line = "play dilemma defector defector --games 10 --json --end-chance"
    assert cli(line, 1)["first_score"] == 10
    assert min(cli(line, 0.5, "--seed", seed)["first_score"] for seed in range(12)) == 10
    assert cli(line, 0.25, "--matches", 40_000, "--seed", 1)["first_score"] == pytest.approx(9 + 4, abs=0.06)
