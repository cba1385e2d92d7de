"""The contests' scoring rules, caps and steps, against known values and brute force."""

import random
from collections import Counter
from fractions import Fraction
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from deap import tools
from sample_field import FIVE_TEAMS
from scipy.optimize import linprog

import blotto_oracle as oracle
from evo_blotto import InputError, evolve, load
from evo_blotto.contest.field import Entry, Field
from evo_blotto.games import blotto
from evo_blotto.games.blotto.kernel import wars
from evo_blotto.games.blotto.operators import CROSSOVERS, MUTATIONS, random_allocation
from evo_blotto.games.blotto.opponents import opponents
from evo_blotto.games.blotto.replies import allocations
from places import ROOT

DATA = ROOT.parent / "shared" / "data"
TENS = ",".join(["10"] * 10)


def overkill(mine, theirs):
    return sum(k - 0.2 * (a - b) for k, (a, b) in enumerate(zip(mine, theirs), 1) if a > b)


@pytest.mark.parametrize(
    ("options", "war", "totals"),
    [
        ("", [28, 14], [57, 98, 123, 139, 94]),
        ("--ties split", [34.5, 20.5], [74, 107.5, 130.5, 141.5, 96.5]),
        ("--scoring first-to-20", [28, 4], [47, 88, 57, 76, 76]),
        ("--scoring 3-in-a-row", [28, 14], [220, 44, 83, 138, 60]),
    ],
)
def test_known_values(cli, options, war, totals):
    played = cli(f"play blotto {TENS} 15,5,30,5,10,5,0,10,0,20 --weights rising {options} --json")
    assert [played["first_score"], played["second_score"]] == war
    Path("field.csv").write_text(FIVE_TEAMS)
    entries = cli(f"rank field.csv --weights rising {options} --rank-by mean --json")["entries"]
    assert [4 * entry["mean"] for entry in sorted(entries, key=lambda entry: entry["row"])] == totals
    assert [4 * entry["mean"] for entry in entries] == sorted(totals, reverse=True)


def test_play_tells_what_follows_the_decision(cli):
    told = cli(f"play blotto {TENS} 5,10,15,17,8,5,5,15,18,2 --weights rising --scoring 3-in-a-row")
    assert (told.count("first, by its run"), told.endswith("wins the war, 46 to 7.\n")) == (3, True)
    told = cli(f"play blotto {TENS} 15,5,30,5,10,5,0,10,0,20 --weights rising --scoring first-to-20")
    assert told.count("not fought") == 1
    assert "which no side can do here" in cli(f"play blotto {TENS} even --scoring first-to-20")


#: Each needs a kernel for a wider type, which takes seconds to compile.
LARGE_WEIGHTS = [pytest.param(weights, marks=pytest.mark.slow) for weights in ("200,1,700,3,90", "70000,1,2,3,800")]


@pytest.mark.parametrize("scoring", [None, "first-to-3", "first-to-0.75", "first-to-900", "1-in-a-row", "3-in-a-row"])
@pytest.mark.parametrize("weights", ["rising", "0.5,0.25,1,1,3", *LARGE_WEIGHTS])
def test_the_kernel_agrees_with_exact_fractions(scoring, weights):
    for victory, ties in product(["plurality", "majority", "margin"], [None, "split"]):
        rules = blotto.Rules(7, 5, victory, weights, random.choice([0, 0.5]), scoring=scoring, ties=ties)
        rows = np.array([random_allocation(7, 5) for _ in range(9)])
        payoffs = [[float(oracle.under(rules)(a, b)) for b in rows] for a in rows]
        scores = [[oracle.score_under(rules)(a, b) / rules.score_unit for b in rows] for a in rows]
        assert wars.payoffs(rules, rows, rows).tolist() == payoffs
        assert wars.scores(rules, rows, rows).tolist() == scores


@pytest.mark.parametrize("scoring", [None, "first-to-4", "first-to-5", "2-in-a-row"])
def test_a_rule_is_called_monotone_only_if_it_is(scoring):
    """Against one soldier everywhere, 0, 1 and 2 soldiers make every course that a war can take."""
    for victory, ties in product(["plurality", "majority", "margin"], [None, "split"]):
        rules = blotto.Rules(10, 4, victory, "rising", scoring=scoring, ties=ties)
        claims = {oracle.under(rules): rules.victory_rule, oracle.score_under(rules): rules.scoring_rule}
        for result, rule in claims.items():
            table = np.array([result(army, [1] * 4) for army in product(range(3), repeat=4)]).reshape([3] * 4)
            assert not rule.is_monotone or all((np.diff(table, axis=axis) >= 0).all() for axis in range(4))


RULES = [
    {"ties": "split", "victory": "majority"},
    {"scoring": "first-to-4"},
    {"scoring": "first-to-4", "victory": "margin", "ties": "split"},
    {"scoring": "2-in-a-row", "redistribution": 0.5},
    {"caps": "5,1,4,2"},
    {"caps": "5,1,4,2", "victory": "margin"},
    {"caps": "5,1,4,2", "scoring": overkill},
]


@pytest.mark.parametrize("options", RULES)
@pytest.mark.parametrize(("rank_by", "step"), [("points", 1), ("mean", 1), ("points", 0.5), ("mean", 0.5)])
def test_counter_matches_brute_force(options, rank_by, step, monkeypatch):
    for share in ("SEARCH_SHARE", "ESTIMATE_SHARE"):  # So the proof must find the best.
        monkeypatch.setattr(f"evo_blotto.contest.counter.{share}", 0)
    rules = blotto.Rules(6, 4, weights="rising", **options)
    in_thirds = [3 * cap for cap in rules.most_troops]
    rows = [[Fraction(x, 3) for x in random_allocation(18, 4, tuple(in_thirds))] for _ in range(3)]
    rows += [random_allocation(6, 4, rules.caps) for _ in range(4)]
    field = Field([Entry(n, "", tuple(row)) for n, row in enumerate(rows)], 6)
    result = oracle.score_under(rules) if rank_by == "mean" else oracle.under(rules)

    def total(reply, others=rows):
        return round(float(sum(result(reply, row) for row in others if row is not reply)), 6)

    parts = round(1 / step)
    every = oracle.allocations(6 * parts, 4, [cap * parts for cap in rules.most_troops])
    most = max(total([Fraction(x, parts) for x in reply]) for reply in every)
    found = blotto.counter(rules, field, rank_by=rank_by, step=step, time_limit=600)
    best = found.best
    assert (total(best.allocation), found.proved) == (most, True)
    assert tuple(x * parts for x in best.allocation) in every
    assert (7 * best.mean if rank_by == "mean" else best.points - 7) == pytest.approx(most)
    assert best.place == 1 + sum(total(row, [*rows, best.allocation]) > most for row in rows)


def test_no_proof_is_claimed_where_more_soldiers_can_hurt():
    field = Field(blotto.read_field("example").entries[:3], 100)
    rules = blotto.Rules(100, 10, weights="rising", scoring="first-to-20")
    assert blotto.counter(rules, field).proved
    assert not blotto.counter(rules, field, rank_by="mean").proved


def test_a_reply_in_tenths(cli):
    Path("tenths.csv").write_text(
        "3.3,3.3,3.4\n4.1,4.1,1.8\n1.7,4.2,4.1\n4.2,1.6,4.2\n5.2,4.3,0.5\n0.4,5.1,4.5\n4.4,0.3,5.3\n"
    )
    assert cli("counter tenths.csv --json")["points"] == 10
    found = cli("counter tenths.csv --step 0.1 --json")
    assert (found["points"], found["proved"], sum(map(Fraction, map(str, found["allocation"])))) == (12, True, 10)
    assert "don't add up" in cli("counter tenths.csv --step 0.3", code=2)


@pytest.mark.skipif(not DATA.exists(), reason="the Riddler's files are not part of the project")
@pytest.mark.parametrize(
    ("scoring", "winner", "reply"), [("first-to-20", 32_581, 34_411), ("3-in-a-row", 76_107, 76_283)]
)
@pytest.mark.slow
def test_the_riddlers_entries_under_other_rules(scoring, winner, reply):
    field, rules = blotto.read_field(DATA / "riddler-1.csv"), blotto.Rules(100, 10, weights="rising", scoring=scoring)
    assert round(1386 * blotto.rank(rules, field, rank_by="mean")[0].mean) == winner
    assert round(1387 * blotto.counter(rules, field, rank_by="mean", time_limit=0).best.mean) >= reply


def value_by_linear_program(rules):
    first, second = (oracle.allocations(soldiers, rules.battles, rules.caps) for soldiers in rules.budgets)
    payoffs = np.array([[float(oracle.under(rules)(a, b)) for a in first] for b in second])
    below = np.column_stack([-payoffs, np.ones(len(second))])
    bounds = [(0, 1)] * len(first) + [(-1, 1)]
    return -linprog([0] * len(first) + [-1], below, [0] * len(second), [[1] * len(first) + [0]], [1], bounds).fun


@pytest.mark.parametrize(
    "options", [*RULES, {"caps": 3, "weights": "equal"}, {"caps": 3, "weights": "equal", "victory": "margin"}]
)
def test_solve_matches_a_linear_program(options):
    rules = blotto.Rules(6, 4, enemy_soldiers=5, **{"weights": "rising"} | options)
    solution = blotto.solve(rules)
    assert (solution.exact, solution.value) == (True, pytest.approx(value_by_linear_program(rules), abs=1e-6))
    assert (solution.strategy.genomes <= rules.most_troops).all()


def test_the_known_value_with_caps(cli):
    solved = cli("solve --soldiers 10 --enemy-soldiers 8 --caps 6,5,4,3 --json")
    assert (solved["value"], solved["exact"]) == (pytest.approx(22 / 39), True)


@pytest.mark.parametrize("options", RULES)
def test_a_runs_fitness_and_exploitability_follow_the_rules(options):
    rules = blotto.Rules(8, 4, weights="rising", **options)
    run = evolve(blotto.toolbox(rules), 8, 2, 1)
    population = run.last.populations[0]
    assert [one.fitness.values[0] for one in population] == pytest.approx(oracle.round_robin(rules, population))
    exploit = run.audits[0].exploits["champion"]
    assert (exploit.exact, exploit.payoff) == (True, pytest.approx(oracle.best_reply(rules, 8, [run.champion], [1])))


@pytest.mark.parametrize("more", ["", "--enemy-soldiers 17", "--field field.csv"])
@pytest.mark.slow
def test_evolving_for_the_mean_score(cli, more):
    field = [[8, 1, 6, 5], [2.5, 7.5, 5, 5], [0, 0, 10, 10]]
    Path("field.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in field))
    rules = "--weights rising --ties split --scoring first-to-5"
    cli(f"evolve --rank-by mean {rules} {more} --size 6 --generations 1 --out run")
    cli("resume run --generations 2")
    run = load("run")
    score = oracle.score_under(run.game.rules)
    for one in run.last.populations[0]:
        others = field if "field" in more else [other for other in run.last.populations[-1] if other is not one]
        assert one.fitness.values[0] == pytest.approx(float(np.mean([score(one, other) for other in others])))


@pytest.mark.parametrize(("soldiers", "caps"), [(7, (3, 0, 9, 2)), (9, (3, 3, 3)), (6, (3, 3, 3, 3)), (11, (4,) * 5)])
def test_capped_allocations_are_counted_listed_and_drawn_uniformly(soldiers, caps):
    expected = oracle.allocations(soldiers, len(caps), caps)
    assert list(map(tuple, allocations.every(soldiers, len(caps), caps=caps).tolist())) == expected
    assert allocations.count(soldiers, len(caps), caps=caps) == len(expected)
    drawn = Counter(tuple(random_allocation(soldiers, len(caps), caps)) for _ in range(100 * len(expected)))
    assert sorted(drawn) == expected
    assert 60 < min(drawn.values()) <= max(drawn.values()) < 140
    if len(set(caps)) == 1:
        ascending = sorted({tuple(sorted(each)) for each in expected})
        assert list(map(tuple, allocations.every(soldiers, len(caps), True, caps).tolist())) == ascending
        assert allocations.count(soldiers, len(caps), True, caps) == len(ascending)


def test_every_operator_opponent_and_search_keeps_to_the_caps():
    rules = blotto.Rules(100, 10, caps="30,0,5,5,40,10,10,20,1,9")
    toolbox = blotto.toolbox(rules)
    made = [mixture.genomes for mixture in opponents(rules, 0).values()]
    made.append(toolbox.game.measuring.search(0, opponents(rules, 0)["even"], 4, seed=1))
    for mutation in [*MUTATIONS.values(), lambda one: tools.mutGaussian(one, 0, 30, 0.5)]:
        toolbox.register("mutate", mutation)
        made += [toolbox.mutate(toolbox.individual()) for _ in range(50)]
    for crossover in [*CROSSOVERS.values(), tools.cxTwoPoint]:
        toolbox.register("mate", crossover)
        made += [toolbox.mate(toolbox.individual(), toolbox.individual()) for _ in range(50)]
    everything = np.concatenate(made)
    assert (everything <= rules.caps).all()
    assert set(everything.sum(axis=1)) == {100}


def test_what_passes_a_cap_is_named(cli):
    Path("field.csv").write_text("4,3,3\n5,5,0\n2,4,4\n3,3,4\n")
    ranked = cli("rank field.csv --caps 4 --json")
    assert ranked["skipped"] == [{"row": 2, "reason": "over a cap: 5 in battle 1, which takes at most 4"}]
    assert "4.5 in battle 2" in cli("rank field.csv --caps 4 --entry 3,4.5,2.5", code=2)
    assert "6 in battle 2" in cli("play blotto 4,3,3 4,6,0 --caps 5", code=2)
    assert "no room for 20 soldiers" in cli("evolve --caps 4", code=2)
    assert "caps must be 4 numbers" in cli("solve --caps 9,9,9", code=2)
    with pytest.raises(InputError, match="row 2 of the field has 5 in battle 1"):
        blotto.rank(blotto.Rules(10, 3, caps=4), blotto.read_field("field.csv"))


@pytest.mark.parametrize("scoring", ["first-to-0", "0-in-a-row", "2.5-in-a-row", "first-to-", "streaks"])
def test_a_misspelt_rule_is_refused(cli, scoring):
    assert "scoring must be plain, first-to-N" in cli(f"rank example --scoring {scoring}", code=2)
