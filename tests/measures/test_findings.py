"""The findings of runs whose truth is known."""

import runpy

import numpy as np
import pytest

import blotto_oracle as oracle
from evo_blotto import batched, evolve, load
from evo_blotto.core.mixture import Mixture
from evo_blotto.games import blotto, own, pong
from evo_blotto.games.blotto.opponents import sampled
from evo_blotto.measures import registry
from evo_blotto.measures.measure import FINAL_EFFORT
from evo_blotto.measures.replies import exploitability
from evo_blotto.report.run.page import champions, report_blocks
from evo_blotto.views.charts import loss_to_gain
from places import ROOT

GAMES = runpy.run_path(ROOT / "experiments" / "calibration_games.py")
DRIFTING = {"sample": 5, "cxpb": 0, "mutpb": 1, "elitism": 0}


@pytest.mark.parametrize(
    ("game", "progress", "cycles"),
    [
        ("transitive", "improved", False),
        ("noisy", "improved", False),
        ("minimised", "improved", False),
        ("general_sum", "improved", False),
        ("backwards", "worse", False),
        ("rock_paper_scissors", "unclear", True),
        ("circle", "unclear", True),
        ("pure_luck", "unclear", False),
    ],
)
def test_progress_and_cycles(game, progress, cycles):
    found = evolve(GAMES[game](), 20, 40, 101, effort=0, elitism=0).findings()
    assert (found["progress"], found["cycles"], found["disengaged"]) == (progress, cycles, False)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_progress_shows_where_the_first_champion_beats_every_random_one(seed):
    more_ones = batched(lambda first, second: np.sign(first.sum(axis=1) - second.sum(axis=1)))
    run = evolve(own.toolbox(own.Rules([(0, 1)] * 100), more_ones), 100, 20, seed, effort=0)
    assert run.findings()["progress"] == "improved"


def test_how_often_a_run_is_measured_changes_no_finding():
    often, seldom = (evolve(blotto.toolbox(), 30, 60, 1, measure_every=gap).findings() for gap in (1, 50))
    assert often == seldom


def test_hosts_that_only_drift_are_disengaged_and_reduced_virulence_saves_them():
    drifting, engaged = (
        evolve(GAMES["hosts_and_parasites"](), 25, 100, 1, effort=0, evaluation=evaluation, **DRIFTING)
        for evaluation in ("sampled", "reduced-virulence")
    )
    assert (drifting.findings()["disengaged"], drifting.findings()["progress"]) == (True, "unclear")
    assert (engaged.findings()["disengaged"], engaged.findings()["progress"]) == (False, "improved")
    assert np.mean(drifting.population) < 60 < 70 < np.mean(engaged.population)


def test_a_collapse_of_diversity():
    copies, varied = (evolve(blotto.toolbox(mutation_rate=rate, crossover_rate=0), 50, 40, 1) for rate in (0, 0.5))
    assert (copies.findings()["collapsed"], varied.findings()["collapsed"]) == (True, False)


def test_the_verdict_goes_by_an_objective():
    run = evolve(GAMES["transitive"](), 20, 30, 1, "run", objective=lambda bits: -sum(bits), report=False)
    assert run.findings()["progress"] == "worse" == load("run").findings()["progress"]
    assert run.logbook[0]["objective"] == -sum(run.champions[0].strategy)


def test_exploitability_is_at_least_what_a_named_opponent_earns():
    password = [7, 1, 4, 9, 2, 8, 5, 3]

    def play(first, second):
        return 0.72 * ((list(first) == password) - (list(second) == password))

    rules = own.Rules([(0, 9)] * 8, opponents={"insider": password})
    found = evolve(own.toolbox(rules, play), 10, 5, 1).findings()
    assert (found["exploitability"], found["exact"]) == (pytest.approx(0.72), False)


def test_every_curve_has_ten_points():
    run = evolve(blotto.toolbox(blotto.Rules(100, 10)), 6, 12, 1)
    assert min(len(run.series(column)[0]) for column in ("vs_uniform", "exploitability")) >= 10


@pytest.mark.parametrize("options", [{}, {"victory": "majority"}, {"weights": "rising"}, {"redistribution": 0.01}])
def test_blottos_search_finds_a_planted_weakness(options):
    """No member has over 14 soldiers in any of the last six battles, so 16 in each wins every war."""
    generator = np.random.default_rng(1)
    weak = generator.integers(8, 15, (300, 6))
    rest = [generator.multinomial(100 - row.sum(), [0.25] * 4) for row in weak]
    game = blotto.toolbox(blotto.Rules(100, 10, **options)).game
    assert exploitability(game, 0, Mixture.of(np.hstack([rest, weak]).tolist())).amount == pytest.approx(1)


@pytest.mark.parametrize("bounds", [(0, 20), (0.0, 20.0)])
def test_the_search_in_a_users_game_finds_a_planted_weakness(bounds):
    """It pays to be near one point, and the target is 4 from it in every gene."""
    point = np.array([3, 15, 8, 12, 5, 10])

    def play(first, second):
        return (np.abs(second - point).sum() - np.abs(first - point).sum()) / 120

    game = own.toolbox(own.Rules([bounds] * 6), play).game
    target = Mixture.of([(point + 4).astype(type(bounds[0])).tolist()])
    assert 0.18 <= exploitability(game, 0, target, effort=FINAL_EFFORT).amount <= 0.2


@pytest.mark.slow
def test_pongs_search_beats_a_paddle_that_stands_still():
    game = pong.toolbox(pong.Rules(points=3, rally_ticks=600)).game
    still = [0.0] * len(game.random_genome(0))
    assert exploitability(game, 0, Mixture.of([still]), effort=FINAL_EFFORT).amount > 0.7


def test_every_generation_has_its_own_fitness_in_the_report():
    run = evolve(blotto.toolbox(), 20, 60, 4)
    listed = []
    for span, _, fitness in champions(run, 0).rows:
        first, _, last = span.partition("–")
        listed += [float(fitness)] * (int(last or first) - int(first) + 1)
    assert listed == run.logbook.select("best")


def test_a_mixture_comes_first_in_its_report():
    run = evolve(blotto.toolbox(algorithm="nash-memory"), 10, 3, 1)
    assert len(report_blocks(run)[0].rows) == len(run.result().mixture.genomes)


def test_payoffs_get_lighter_from_loss_to_gain():
    greys = loss_to_gain()(np.linspace(0, 1, 5))[:, :3] @ [0.3, 0.59, 0.11]
    assert np.diff(greys).min() > 0.1


def test_the_luck_of_an_objective_is_measured():
    def pure_luck(_):
        return np.random.normal()

    runs = [evolve(GAMES["transitive"](), 4, 20, seed, objective=pure_luck, effort=0) for seed in range(20)]
    lucks = [run.findings()["evidence"]["objective"]["luck"] for run in runs]
    assert np.mean(lucks) == pytest.approx(2.2 / np.sqrt(12), rel=0.2)


def test_the_manuals_measure_reaches_the_logbook_the_findings_and_the_report(monkeypatch):
    example = ROOT / "examples" / "upsets.py"
    assert example.read_text("utf-8") in (ROOT / "docs/how-to/extending.md").read_text("utf-8")
    monkeypatch.setattr(registry, "MEASURES", [*registry.MEASURES, runpy.run_path(example)["Upsets"]()])
    run = evolve(blotto.toolbox(), 20, 5, 1, "run", report=False)
    share = np.mean([oracle.under(blotto.Rules())(run.champion, other) < 0 for other in run.population])
    assert 0 < share == run.logbook[-1]["upsets"] == run.findings()["upsets"] == load("run").findings()["upsets"]
    assert "Upsets" in [block.title for block in report_blocks(run)]


def test_blotto_knows_which_fixed_opponents_are_samples():
    assert sampled(blotto.Rules(20, 4)).keys() == {"focused"}
    assert sampled(blotto.Rules(101, 10)).keys() == {"uniform", "even", "focused"}
