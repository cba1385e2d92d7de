"""Which run `compare` names, against oracles that are worked out here."""

import random
import re
from functools import partial
from html import unescape
from pathlib import Path
from urllib.parse import unquote

import numpy as np
import pytest
from deap import base, creator, tools

from evo_blotto import compare, evolve, load
from evo_blotto.games import blotto, dilemma, own, party, pong

creator.create("ComparedMore", base.Fitness, weights=(1.0,))
creator.create("ComparedLess", base.Fitness, weights=(-1.0,))
creator.create("ComparedGain", list, fitness=creator.ComparedMore)
creator.create("ComparedCost", list, fitness=creator.ComparedLess)
QUICK = {"report": False, "effort": 0}


def drift(genes):
    genes[0] = min(max(genes[0] + random.gauss(0, 0.1), 0), 1)
    return (genes,)


def plain(least=0.0, kind=creator.ComparedGain):
    toolbox = base.Toolbox()
    toolbox.register("individual", lambda: kind([random.uniform(least, 1)]))
    toolbox.register("mutate", drift)
    toolbox.register("select", tools.selTournament, tournsize=3)
    return toolbox


def fixed(gene, play, out=None, sides=1, kind=creator.ComparedGain, **settings):
    """Return a run whose result is that one gene."""
    toolbox = plain(kind=kind) if sides == 1 else [plain(kind=kind), plain(kind=kind)]
    starts = {"start_from": [[gene]] * 4} | ({"enemy_start_from": [[gene]] * 4} if sides > 1 else {})
    return evolve(toolbox, 4, 0, 1, out, play=play, **starts, **QUICK, **settings)


def larger(first, second):
    return first[0] - second[0]


def noisy(first, second):
    return first[0] - second[0] + random.gauss(0, 0.5)


def stag_hunt(first, second):
    both = 4 * first[0] * second[0]
    return both + 3 * (1 - first[0]), both + 3 * (1 - second[0])


def scores(comparison):
    return {label: score.value for label, score in comparison.ranking.scores.items()}


def test_an_optimal_mixture_is_best_and_two_of_them_tie(cli):
    for name in ("ga", "hall-of-fame", "nash-memory"):
        evolve(blotto.toolbox(algorithm=name), seed=4, out=name, report=False)
    assert load("nash-memory").findings()["exploitability"] < 1e-6
    assert cli("compare ga hall-of-fame nash-memory --json")["best"] == "nash-memory"
    assert compare({"one": "nash-memory", "other": "nash-memory", "ga": "ga"}).best is None


def bred_against(entries, generations, **keywords):
    toolbox = blotto.toolbox(blotto.Rules(30, 5))
    typed = [" ".join(map(str, entry)) for entry in entries]
    toolbox.register("evaluate", blotto.against_field, toolbox, entries=typed, **keywords)
    return evolve(toolbox, 6, generations, generations + 1)


def test_runs_on_one_field_go_by_their_points():
    field = np.random.multinomial(30, [0.4, 0.3, 0.1, 0.1, 0.1], 150)
    runs = {
        str(length): bred_against(np.random.permutation(field), length, source=str(length)) for length in (0, 20, 2)
    }
    points = {label: (1 + np.sign(np.sign(run.champion - field).sum(axis=1))).sum() for label, run in runs.items()}
    assert scores(compare(runs)) == points
    assert compare(runs).best == max(points, key=points.get)
    for other in (bred_against(field[:9], 2), bred_against(field, 2, rank_by="mean")):
        assert max(scores(compare(runs["20"], other)).values()) <= 1  # These are exploitabilities.


@pytest.mark.parametrize("effort", [0, 1])
def test_one_allocation_in_three_orders_has_no_best(effort):
    runs = {f"s{seed}": evolve(blotto.toolbox(), generations=10, seed=seed, effort=effort) for seed in (11, 20, 24)}
    assert compare(runs).best is None or len({tuple(sorted(run.champion)) for run in runs.values()}) > 1
    orders = [[1, 2, 3, 4], [2, 3, 4, 1]]  # The second wins three battles of four.
    runs = [
        evolve(blotto.toolbox(blotto.Rules(10, 4)), 4, 0, 1, start_from=[each] * 4, effort=effort) for each in orders
    ]
    assert compare(runs).best is None


@pytest.mark.slow
def test_trained_pong_beats_untrained():
    runs = {str(length): evolve(pong.toolbox(), generations=length, seed=1, **QUICK) for length in (0, 100)}
    assert compare(runs).best == "100"
    assert compare(runs["100"], runs["100"]).best is None


@pytest.mark.slow
def test_the_stag_hunters_earn_more_and_no_hash_is_shown():
    runs = {
        name: evolve(plain(least), 30, 30, 1, name, play=stag_hunt, report=False)
        for name, least in [("hare", 0), ("stag", 0.8)]
    }
    assert [run.champion for run in runs.values()] == [[0], [1]]
    # A hare hunter earns 3 beside a stag hunter, who gets 0. Among their own kind they earn 3 and 4.
    assert re.search("“stag” earns the most.*“hare” earns more", str(compare(runs).ranking))
    for comparison in (compare(runs), compare("hare", "stag")):
        assert comparison.best is None
        assert runs["hare"].setup["behaviour"] not in comparison.save("page").read_text()


def test_a_general_sum_goes_by_earnings_and_a_constant_one_by_matches():
    def own_genes(first, second):
        return first[0], second[0]

    def largest_wins(*players):
        return [(player == max(players)) / players.count(max(players)) for player in players]

    runs = {str(gene): fixed(gene, own_genes, str(gene)) for gene in (0.2, 0.7)}
    assert scores(compare(runs)) == scores(compare("0.2", "0.7")) == {"0.2": 0.2, "0.7": 0.7}
    assert compare({str(gene): fixed(gene, largest_wins, players=3) for gene in (0.2, 0.7, 0.5)}).best == "0.7"


@pytest.mark.parametrize("sides", [1, 2])
def test_matches_name_the_result_that_beats_all_others(sides):
    found = compare({str(gene): fixed(gene, larger, sides=sides) for gene in (0.5, 0.9, 0.1)})
    assert scores(found) == pytest.approx({"0.5": -0.4, "0.9": 0, "0.1": -0.8})
    assert found.best == "0.9"


def test_results_that_beat_each_other_in_a_ring_have_no_best():
    def ring(first, second):
        return [0, 1, -1][(int(3 * first[0]) - int(3 * second[0])) % 3]

    runs = [fixed(gene, ring) for gene in (0.1, 0.5, 0.9)]
    assert compare(runs).best is None
    assert compare(runs[:2]).best == "run 2"


def test_a_lead_under_luck_has_an_interval():
    def by_luck(first, second):
        return first[0] - second[0] + np.random.default_rng(random.getrandbits(32) + int(1e6 * first[0])).normal()

    weak, close, strong = (fixed(gene, by_luck, luck=1) for gene in (0.2, 0.201, 0.6))
    lead = compare(weak, strong).ranking.scores["run 1"]
    assert lead.value == pytest.approx(-0.4, abs=2 * lead.margin_of_error())
    assert (compare(weak, strong).best, compare(weak, close).best) == ("run 2", None)


def test_scripts_that_only_draw_their_individuals_differently_play_one_game():
    def scaled(factor):
        return lambda first, second: factor * larger(first, second)

    low, high = (evolve(plain(least), 2, 0, 1, play=scaled(1), **QUICK) for least in (0, 0.99))
    assert compare(low, high).best == "run 2"
    assert compare(low, evolve(plain(0.99), 2, 0, 1, play=scaled(-1), **QUICK)).best is None


def test_only_a_shared_objective_goes_before_the_matches():
    def near(target):
        return lambda genes: -abs(genes[0] - target)

    runs = {str(gene): fixed(gene, larger, str(gene), objective=near(0)) for gene in (0.2, 0.7)}
    assert compare(runs).best == compare("0.2", "0.7").best == "0.2"
    assert compare(runs | {"0.7": fixed(0.7, larger, objective=near(0.1))}).best == "0.7"


def test_the_luck_of_an_objective_names_no_best_run():
    def lucky(genes):
        return genes[0] + random.gauss(0, 0.1)

    runs = [fixed(gene, larger, str(gene), objective=lucky) for gene in (0.2, 0.201, 0.7)]
    assert (compare(runs[:2]).best, compare(runs).best) == (None, "0.7")


@pytest.mark.parametrize("luck", [0, 1])
@pytest.mark.parametrize(("kind", "best"), [(creator.ComparedGain, "0.7"), (creator.ComparedCost, "0.2")])
def test_teams_go_by_their_score(luck, kind, best):
    def score(first, second):
        return first[0] + second[0] + (random.gauss(0, 1) if luck else 0)

    settings = {"sides": 2, "kind": kind, "cooperative": True} | ({"luck": 1} if luck else {})
    found = compare({str(gene): fixed(gene, score, **settings) for gene in (0.2, 0.7)})
    assert scores(found) == pytest.approx({"0.2": 0.4, "0.7": 1.4}, abs=0.3 * luck + 1e-9)
    assert found.best == best


@pytest.mark.parametrize("luck", [0, 1])
def test_runs_against_one_fixed_opponent_go_by_it(luck):
    settings = {"opponents": {"half": [0.5]}, "evaluation": "fixed"} | ({"luck": 1} if luck else {})
    found = compare({str(gene): fixed(gene, noisy if luck else larger, **settings) for gene in (0.2, 0.7)})
    assert scores(found) == pytest.approx({"0.2": -0.3, "0.7": 0.2}, abs=0.1 * luck + 1e-6)


def test_machines_on_one_field_go_by_their_payout():
    make = partial(dilemma.toolbox, against=["tit-for-tat", "defector"], relatives=0)
    runs = {str(length): evolve(make(), 4, length, 2) for length in (0, 40)}
    payouts = {label: run.champions[-1].fitness * run.game.rules.games for label, run in runs.items()}
    assert scores(compare(runs)) == pytest.approx(payouts)


def test_no_run_is_named_without_a_fair_figure():
    for gene in (0.2, 0.7):
        fixed(gene, larger, str(gene))
    assert compare("0.2", "0.7").best is None
    assert compare(*(load(name, plain(), play=larger) for name in ("0.2", "0.7"))).best == "0.7"
    assert compare([evolve(blotto.toolbox(blotto.Rules(count)), 4, 0, 1) for count in (9, 10)]).best is None
    assert compare([evolve(dilemma.toolbox(dilemma.Rules(side=5)), generations=1, seed=n) for n in (1, 2)]).best is None
    assert compare("0.2").best is None


def test_lower_bounds_rank_nothing():
    toolbox = partial(own.toolbox, own.Rules([(0.0, 1.0)]), larger)
    runs = [evolve(toolbox(), 4, 0, 1, start_from=[[gene]] * 4, effort=2) for gene in (0.2, 0.7)]
    assert scores(compare(runs)) == pytest.approx({"run 1": -0.5, "run 2": 0})
    lines = compare(runs).figure("exploitability-of-the-population").axes[0].lines
    assert [line.get_label() for line in lines] == ["run 1 (at least)", "run 2 (at least)"]


def test_the_page_links_each_report_that_exists():
    for name, report in (("a #1 <b>", True), ("bare", False)):
        evolve(blotto.toolbox(), 4, 0, 1, Path("runs", name), report=report, effort=0)
    path = compare("runs/a #1 <b>", "runs/bare").save("deep/er")
    (address,) = re.findall(r'<a href="([^"]*)"', path.read_text())
    assert (path.parent / unquote(unescape(address))).samefile("runs/a #1 <b>/report.html")
    assert "<b>" not in path.read_text()


@pytest.mark.slow
@pytest.mark.parametrize("width", [390, 1280])
def test_many_differing_settings_stay_a_table(page, width):
    runs = [evolve(party.toolbox(algorithm=name), 4, 1, **QUICK) for name in ("ga", "pso", "cma-es")]
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(compare(runs).save("page").resolve().as_uri())
    table = page.locator("table").last
    assert table.locator("tr").count() > 6
    assert table.evaluate("table => getComputedStyle(table).display") == "table"
    assert page.evaluate("document.documentElement.scrollWidth") <= width
