import json
import random
from pathlib import Path

import numpy as np
import pytest
from deap import tools
from hypothesis import given
from hypothesis import strategies as st

import party_oracle
from evo_blotto import InputError, evolve
from evo_blotto.core.individual import assign, genomes
from evo_blotto.core.mixture import Mixture
from evo_blotto.games import party
from evo_blotto.games.party.game import Battles, Party
from evo_blotto.games.party.kernel import fight
from evo_blotto.games.party.pictures import who_targets_whom
from evo_blotto.measures.replies import exploitability


def simulated(rules, first, second, mover, battles=200_000):
    """Wins, losses and both scores, with one side always moving first."""
    pairs = np.column_stack([np.zeros((battles, 2), int), np.arange(battles), np.full(battles, mover)])
    return fight(rules, np.reshape(first, (1, -1)), np.reshape(second, (1, -1)), pairs, 1).mean(axis=0)


@pytest.mark.parametrize(
    ("units", "first", "second", "chance"),
    [
        ("1:1,1:1", None, None, 7 / 8),
        ("1:1,1:1,1:1", None, None, 733 / 972),
        ("1:2,1:2", [[3, 1], [3, 1]], None, 461 / 512),
        ("2:3,1:2", [[1, 3], [2, 1]], [[3, 1], [1, 1]], 481 / 512),
        ("triplets", None, None, 0.641851535),
        ("glass", None, None, 0.686089197),
        pytest.param("mixed", None, None, 0.671670833, marks=pytest.mark.slow),
        pytest.param("boss", None, None, 0.636471942, marks=pytest.mark.slow),
    ],
)
def test_known_odds(units, first, second, chance):
    rules = party.Rules(units)
    first, second = (np.ones(rules.shape(0)) if each is None else each for each in (first, second))
    assert party.odds(rules, first, second) == pytest.approx((chance, 1 - chance), abs=1e-9)
    assert simulated(rules, first, second, 0)[0] == pytest.approx(chance, abs=0.004)


UNITS = st.lists(st.tuples(st.integers(0, 3), st.integers(0, 4)), min_size=1, max_size=3)


@given(UNITS, UNITS, st.booleans(), st.integers(0, 1), st.randoms())
def test_odds_and_simulator_agree_with_trying_every_choice(ours, theirs, simultaneous, mover, rng):
    spelt = [",".join(f"{attack}:{health}" for attack, health in units) for units in (ours, theirs)]
    rules = party.Rules(*spelt, simultaneous, win_score=7, survivor_bonus=3, loss_score=2, kill_bonus=1)
    strategies = [[[rng.randint(1, 9) for _ in b] for _ in a] for a, b in ((ours, theirs), (theirs, ours))]
    expected, sizes = np.zeros(4), (len(ours), len(theirs))
    began = [sum(health > 0 for _, health in units) for units in (ours, theirs)]
    for left, chance in party_oracle.endings((ours, theirs), strategies, mover, simultaneous).items():
        won = [left[s] > 0 and left[1 - s] == 0 for s in (0, 1)]
        scores = [
            7 + 3 * left[s] / sizes[s] if won[s] else 2 + (began[1 - s] - left[1 - s]) / sizes[1 - s] for s in (0, 1)
        ]
        expected += float(chance) * np.array([*won, *scores])
    assert party.odds(rules, *strategies, mover) == pytest.approx(expected[:2])
    assert (np.abs(simulated(rules, *strategies, mover, 20_000) - expected) < [0.015, 0.015, 0.12, 0.12]).all()


def test_a_series_does_not_depend_on_its_batch():
    rules, weights = party.Rules("mixed"), np.random.randint(1, 100, (9, 16))
    pairs = np.column_stack([np.random.randint(9, size=(70, 2)), np.arange(70), np.arange(70) % 2])
    alone = [fight(rules, weights, weights, pair[None], 5)[0] for pair in pairs]
    assert np.array_equal(fight(rules, weights, weights, pairs, 5), alone)


def test_both_sides_estimates_of_a_payoff_are_right():
    rules = party.Rules("2:3,1:2", "1:2,1:1,2:2")
    game, first, second = (
        Battles(rules, 40_000, 40_000),
        np.random.randint(1, 9, (2, 6)),
        np.random.randint(1, 9, (3, 6)),
    )
    exact = np.mean(
        [[[np.subtract(*party.odds(rules, a, b, mover)) for b in second] for a in first] for mover in (0, 1)], axis=0
    )
    assert np.allclose(game.table(0, first, [second], 1), exact, atol=0.02)
    assert np.allclose(
        game.expected(0, first, Mixture(second, np.array([0.7, 0.2, 0.1])), 1), exact @ [0.7, 0.2, 0.1], atol=0.02
    )
    assert np.allclose(game.expected(1, second, Mixture.of(first), 1), -exact.mean(axis=0), atol=0.02)


def test_the_search_finds_the_counter_to_a_spread_attack():
    rules, spread = party.Rules(), [99, 1, 1, 1, 99, 1, 1, 1, 99]
    exploit = exploitability(Party(rules), 0, Mixture.of([spread]))
    known, found = (
        np.mean([np.subtract(*party.odds(rules, reply, spread, mover)) for mover in (0, 1)])
        for reply in ([1e6, 1e3, 1] * 3, exploit.reply)
    )
    assert found > known - 0.02
    assert exploit[:2] == (pytest.approx(found, abs=0.02), False)


def test_without_the_value_exploitability_is_the_mean_of_both_sides():
    run = evolve(party.toolbox(party.Rules("triplets", "5:30,5:30,4:35")), 8, 0, 1)
    first, second = (audit.exploits["champion"] for audit in run.audits)
    assert first.amount == second.amount == pytest.approx((first.payoff + second.payoff) / 2)
    assert first.amount > 0.3
    assert "mean of both sides" in str(first)


@pytest.mark.parametrize("weights", [[[3, -1], [3, -1]], [[1, 1, 1, 1]], [[1, 1], [1]], "uniform"])
def test_odds_checks_its_weights(weights):
    with pytest.raises(InputError, match="the first strategy"):
        party.odds(party.Rules("1:2,1:2"), weights, np.ones((2, 2)))


def test_the_steady_state_ga():
    seen = []

    def check(run):
        population, groups = run.population, run.last.memory["groups0"]
        assert groups.shape == (20, 4)
        assert len(set(groups.flat)) == 80
        assert all(
            each.pedigree.matches > 0 and each.pedigree.matches % 30 == 0 and 1 <= each.fitness.values[0] <= 10
            for each in population
        )
        assert all(type(weight) is int and 1 <= weight <= 99 for each in population for weight in each)
        if seen:
            before, held = seen[-1]
            winners = {max((before[i] for i in group), key=lambda each: each.fitness).id for group in held}
            for group in held:
                (replaced,) = (i for i in group if population[i].id != before[i].id)
                assert before[replaced].fitness == min(before[i].fitness for i in group)
                assert set(population[replaced].parents) <= winners
            for i, (old, new) in enumerate(zip(before, population)):
                assert (new.age, new.pedigree.matches) == (
                    (old.age + 1, old.pedigree.matches + 30 * (i in groups)) if new.id == old.id else (0, 30)
                )
        seen.append((population, groups.tolist()))

    run = evolve(party.toolbox(), generations=5, seed=1, watch=check, effort=0)
    assert np.diff(run.logbook.select("played")).tolist() == [1200] * 5


def test_crossover_swaps_whole_rows():
    mate = party.toolbox(party.Rules("1:1,1:1,1:1", "1:1,1:1")).mate
    assert {tuple(mate([1] * 6, [2] * 6)[0]) for _ in range(30)} == {(1, 1, 2, 2, 2, 2), (1, 1, 1, 1, 2, 2)}


def test_a_child_earns_its_own_fitness_against_the_baseline():
    run = evolve(party.toolbox(evaluation="baseline", series=2000, gene_rate=0.5), 20, 10, 1, effort=0)
    rows = np.column_stack([np.arange(20), np.zeros(20, int), np.arange(20), np.zeros(20, int)])
    true = fight(run.game.rules, genomes(run.population), np.ones((1, 9)), rows, 20_000)[:, 2]
    assert np.allclose([each.fitness.values[0] for each in run.population], true, atol=0.25)
    assert run.logbook[-1]["played"] == 2000 * (20 + 10 * 4)


def test_the_swarm_finds_the_top_of_a_hill_within_its_bounds():
    toolbox, top = party.toolbox(party.Rules("1:1,1:1"), algorithm="pso"), np.array([20.5, 70.25, 120, -5])
    toolbox.register("evaluate", lambda swarm: assign(swarm, -((genomes(swarm) - top) ** 2).sum(axis=1)))
    assert evolve(toolbox, seed=1, effort=0).champion == pytest.approx([20.5, 70.25, 99, 1], abs=0.01)


@pytest.mark.parametrize("method", [{}, {"evaluation": "baseline"}, {"algorithm": "pso"}])
def test_each_method_learns_to_beat_uniform_play(method):
    run = evolve(party.toolbox(**method), generations=100, seed=1, effort=0)
    assert run.logbook[-1]["vs_uniform"] > 0.6


def test_stock_operators_keep_weights_legal():
    toolbox = party.toolbox()
    toolbox.register("mutate", tools.mutGaussian, mu=0, sigma=80, indpb=1)
    toolbox.register("mate", tools.cxBlend, alpha=1)
    weights = [weight for each in evolve(toolbox, 10, 10, 1, effort=0).population for weight in each]
    assert ({*map(type, weights)}, min(weights), max(weights)) == ({int}, 1, 99)


def test_who_targets_whom_in_words():
    assert who_targets_whom(party.Rules("1:2,3:4,5:6"), [1, 99, 10, 1, 99, 10, 5, 5, 5], 0) == (
        "Units 1 and 2 go for enemy 2 (3:4) first, then enemy 3 (5:6). Unit 3 has no clear favourite."
    )


def test_built_in_strategies_focus_on_the_right_unit():
    strategies = Party(party.Rules("5:45,25:9,30:20,4:2,1:1")).measuring.fixed_opponents(0)
    firsts = {name: int(mixture.genomes[0, :5].argmax()) for name, mixture in strategies.items()}
    assert firsts == {"uniform": 0, "weakest": 4, "hardest-hitter": 2, "attack-per-health": 1}


def test_play_tells_wasted_attacks_and_deaths(cli):
    said = cli("play party [[1e9,1],[1e9,1]] [[1,1e9],[1,1e9]] --party 1:1,1:1 --seed 1").splitlines()
    assert [line.split(maxsplit=5)[1:] for line in said[4:7]] == [
        ["first", "1", "second", "1", "dies"],
        ["first", "2", "second", "1", "wasted: already dead"],
        ["second", "2", "first", "2", "dies"],
    ]
    assert said[-1] == "The first side wins with 1 left. Scores: 7.5 and 1.5."


def test_play_tallies_and_computes(cli):
    exact = cli("play party [[3,1],[3,1]] uniform --party 1:2,1:2 --exact --json")
    tally = cli("play party [[3,1],[3,1]] uniform --party 1:2,1:2 --matches 50000 --seed 1 --json")
    assert exact["first_wins_moving_first"] == 461 / 512
    assert tally["first_wins"] == pytest.approx(exact["first_wins"], abs=0.01)
    assert cli("play party uniform uniform --party 0:5,0:0 --matches 9 --json")["ties"] == 1
    assert cli("play party uniform uniform --party 1:1 --simultaneous --exact --json")["ties"] == 1


def test_a_champion_can_be_pasted_into_play(cli):
    result = cli("evolve party --party glass --enemy-party 9:2,9:2 --generations 2 --size 9 --out run --json")
    assert np.shape(result["champion"]) == np.shape(result["enemy_champion"])[::-1] == (5, 2)
    assert "Who targets whom" in Path("run/report.html").read_text()
    pasted = [json.dumps(result[key]) for key in ("champion", "enemy_champion")]
    assert cli("play party --party glass --enemy-party 9:2,9:2 --exact --json", *pasted) == cli(
        "play party run run --exact --json"
    )


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("play party [[1,0],[1,1]] uniform --party 1:1,1:1", "must be positive"),
        ("play party [[1,NaN],[1,1]] uniform --party 1:1,1:1", "must be positive"),
        ("play party [[1,1],[1,1]] uniform", "has the shape 2 × 2, and the first side needs 3 × 3"),
        ("play party [[1,1],[1]] uniform", "must be a matrix"),
        ("play party uniform uniform --exact --party " + ",".join(["1:99"] * 4), "GB of memory"),
        ("evolve party --party=", "party must be"),
        ("evolve party --party 5:-1", "party must be"),
        ("evolve party --party 1:9999", "blows"),
        ("evolve party --party 5", "party must be"),
        ("evolve party --algorithm pso --breeding generational", "means breeding pso"),
        ("evolve party --elitism 0.5", "elitism would have no effect"),
    ],
)
def test_bad_input(cli, line, message):
    assert message in cli(line, code=2)


def test_the_plain_simulator_is_a_fair_baseline():
    random.seed(1)
    wins = [party_oracle.battle([[(1, 1)] * 2] * 2, [[[1, 1]] * 2] * 2, 0)[0] > 0 for _ in range(4000)]
    assert np.mean(wins) == pytest.approx(7 / 8, abs=0.02)
