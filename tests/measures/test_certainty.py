"""A figure claims no more than is known."""

import math
import random
import runpy
from pathlib import Path

import numpy as np
import pytest
from plain_games import bits, creator, more, plain

from evo_blotto import InputError, batched, evolve, load, resume
from evo_blotto.games import blotto, own
from evo_blotto.measures.trend import early_and_late, is_beyond_luck
from evo_blotto.report.run.page import report_blocks
from evo_blotto.report.run.summary import summaries
from places import ROOT

GAMES = runpy.run_path(ROOT / "experiments" / "calibration_games.py")
AFRESH = {"cxpb": 0, "mutpb": 1, "elitism": 0, "effort": 0}


def one_gene(play):
    def mutate(genes):
        genes[0] = min(1.0, max(0.0, genes[0] + random.gauss(0, 0.1)))
        return (genes,)

    return plain(individual=lambda: creator.Bits([random.random()]), mutate=mutate, play=play)


@pytest.mark.parametrize("last", [5, 10, 20, 200])
@pytest.mark.parametrize("draw", ["normal", "exponential", "uniform"])
def test_champions_that_are_drawn_alike_seldom_pass_for_a_trend(last, draw):
    early, late = early_and_late(last)
    strengths = getattr(np.random.default_rng(1), draw)(size=(400, last + 1))
    assert np.mean([is_beyond_luck(each[early], each[late]) for each in strengths]) <= 0.05


@pytest.mark.parametrize("strength", [lambda n: n, lambda n: n > 0, lambda n: -np.minimum(n, 3)])
def test_a_slow_or_a_sudden_change_is_found(strength):
    early, late = (strength(np.array(part)).astype(float) for part in early_and_late(30))
    assert is_beyond_luck(early, late)


def test_random_search_makes_no_progress():
    make = GAMES["without_inheritance"]
    runs = [evolve(make(GAMES["transitive"]), 12, 15, seed, **AFRESH) for seed in range(20)]
    assert sum(run.findings()["progress"] != "unclear" for run in runs) <= 1


def test_the_default_verdict_is_short_and_the_report_has_the_rest():
    run = evolve(blotto.toolbox(), seed=1)
    (verdict,) = summaries(run)
    assert (len(verdict.findings), len(verdict.notes)) == (5, 1)
    assert verdict.findings[0].value == ",".join(map(str, run.champion))
    (details,) = (each for each in report_blocks(run) if each.title == "The figures behind the verdict")
    assert len(details.rows) == 9


def test_hosts_of_one_genome_that_lose_every_match_are_disengaged():
    hosts = plain(individual=lambda: creator.Bits([0, 0]), mutate=lambda genes: (genes,))
    parasites = plain(individual=lambda: creator.Bits([1, 1]), mutate=lambda genes: (genes,))
    assert evolve([hosts, parasites], 6, 10, 1, play=more, effort=0).findings()["disengaged"]


def test_a_cell_is_empty_where_no_search_could_be_afforded_and_keeps_its_column():
    def toolbox():
        return own.toolbox(own.Rules([(0.0, 1.0)] * 20), lambda first, second: (sum(first) - sum(second)) / 20)

    whole = evolve(toolbox(), 20, 30, 1, "whole", report=False)
    assert whole.logbook[0].get("exploitability") is None
    assert whole.series("exploitability")[1].min() > 0
    evolve(toolbox(), 20, 2, 1, "parts", report=False)
    resume("parts", 30, toolbox=toolbox(), report=False)
    assert Path("parts/logbook.csv").read_text() == Path("whole/logbook.csv").read_text()
    assert load("parts").logbook == whole.logbook


def test_the_last_search_finds_most_of_a_known_exploitability():
    """The lead is what one's genes are nearer to 0.3, so the best reply is known."""

    @batched
    def play(first, second):
        return np.abs(second - 0.3).mean(axis=1) - np.abs(first - 0.3).mean(axis=1)

    run = evolve(own.toolbox(own.Rules([(0.0, 1.0)] * 8), play), 20, 5, 1)
    truth = np.abs(np.array(run.champion) - 0.3).mean()
    assert 0.8 * truth <= run.findings()["exploitability"] <= truth


@pytest.mark.parametrize("bests", [(0.1, 0.9), (0.1, 0.5, 0.9)])
def test_nash_conv_is_the_sum_over_unlike_seats(bests):
    def play(*players):
        return [-((player[0] - best) ** 2) for player, best in zip(players, bests)]

    run = evolve(one_gene(play), 20, 10, 1, players=len(bests))
    assert run.findings()["nash_conv"] == pytest.approx(-sum(play(*[run.champion] * len(bests))), rel=0.02)


def test_a_team_with_luck_of_its_own_is_not_called_the_best():
    generator = np.random.default_rng(1)

    def score(first, second):
        return first[0] + second[0] + (generator.normal() if first[0] == second[0] == 1 else 0)

    with pytest.raises(InputError, match="two results"):
        evolve([one_gene(score), one_gene(score)], 10, 15, 1, play=score, cooperative=True).findings()


def test_a_teams_score_follows_the_runs_seed():
    def team_score(seed):
        run = evolve([bits(), bits()], 4, 0, seed, play=lambda first, second: random.random(), cooperative=True)
        return run.findings()["team_score"]

    assert team_score(1) == team_score(1) != team_score(2)


def test_a_figure_with_hidden_luck_is_not_called_exact():
    generator = np.random.default_rng(1)

    def play(first, second):
        luck = generator.random() if {first[0], second[0]} == {98, 99} else 1
        return luck * np.sign(first[0] - second[0])

    with pytest.raises(InputError, match="two results"):
        evolve(own.toolbox(own.Rules([(0, 99)]), play), 4, 1, 1, start_from=[[99]], effort=2).findings()


@pytest.mark.parametrize("forfeit", [1e3, 1e9, 1e30])
@pytest.mark.parametrize("stake", [1e-9, 1])
def test_one_huge_payoff_leaves_nash_memory_its_equilibrium(forfeit, stake):
    def move(genes):
        return math.floor(3.99 * genes[0])

    def play(first, second):
        if 3 in (move(first), move(second)):
            return forfeit * ((move(second) == 3) - (move(first) == 3))
        return stake * [0, 1, -1][(move(first) - move(second)) % 3]

    genomes, probabilities = evolve(one_gene(play), 12, 15, 1, algorithm="nash-memory", effort=0).result().mixture
    assert np.bincount(list(map(move, genomes)), probabilities) == pytest.approx([1 / 3] * 3)
