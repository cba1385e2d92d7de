"""Any number of players: who meets whom, what that is worth, and the run around it."""

import random
from collections import Counter, defaultdict
from pathlib import Path

import numba
import numpy as np
import pytest
from deap import creator
from many_games import cournot, error, shares, species
from plain_games import tables

import evo_blotto
from evo_blotto import InputError, evolve, load, resume
from evo_blotto.core.game import Game
from evo_blotto.experiment import Measure, experiment
from evo_blotto.games import blotto
from evo_blotto.games.own.play import batched
from evo_blotto.settings import Settings

QUICK = {"effort": 0, "report": False}
FOR_TWO = ("round-robin", "fitness-sharing", "nash-memory", "fictitious-play", "reduced-virulence", "fixed")


def training(toolbox, play, size, **keywords):
    """The run of generation 0, and the lineups that its evaluation has played."""
    calls = []

    def noting(*players):
        calls.append(tuple(player[0] for player in players))
        return play(*players)

    run = evolve(toolbox, size, 0, 1, play=noting, **keywords, **QUICK)
    genes = {member[0] for population in run.populations for member in population}
    of_members = [lineup for lineup in calls if set(lineup) <= genes]
    return run, of_members[: run.row(0)["played"]]


@pytest.mark.parametrize(("aggregate", "of"), [("mean", np.mean), ("best", max), ("worst", min)])
def test_each_side_meets_shared_company_and_its_fitness_is_the_aggregate(aggregate, of):
    run, lineups = training([shares()] * 3, cournot, 7, aggregate=aggregate, sample=4)
    assert len(lineups) == 3 * 7 * 4
    for side, population in enumerate(run.populations):
        met = defaultdict(list)
        for lineup in lineups[28 * side : 28 * (side + 1)]:
            met[lineup[side]].append(lineup)
        companies = {tuple(each[:side] + each[side + 1 :] for each in own) for own in met.values()}
        assert len(companies) == 1
        for member in population:
            earned = [member[0] * (1 - sum(lineup)) for lineup in met[member[0]]]
            assert member.fitness.values[0] == pytest.approx(of(earned))


def test_one_population_takes_every_seat_equally_often_and_nobody_meets_itself():
    run, lineups = training(shares(), lambda *_: (1, 10, 100, 1000), 6, players=4)
    assert len(lineups) == 6 * 12
    assert all(len(set(lineup)) == 4 for lineup in lineups)
    assert Counter(member.fitness.values for member in run.population) == {(1111 / 4,): 6}


def test_a_team_shares_a_population():
    run, lineups = training([shares(), shares()], lambda *_: (1, 2, 6, 5), 5, seats=(0, 0, 0, 1))
    hunters, prey = ({member[0] for member in population} for population in run.populations)
    assert all(set(lineup[:3]) <= hunters and lineup[3] in prey for lineup in lineups)
    assert [population[0].fitness.values for population in run.populations] == [(3,), (5,)]


@pytest.mark.parametrize("sides", [1, 2])
def test_worst_for_two_players_is_over_the_whole_round_robin(sides):
    toolbox = shares() if sides == 1 else [shares(), shares()]
    run = evolve(toolbox, 6, 0, 1, play=lambda a, b: a[0] - 3 * b[0], aggregate="worst", **QUICK)
    for member in run.populations[0]:
        others = [other[0] for other in run.populations[-1] if other != member]
        earned = [member[0] - 3 * other for other in others]
        if sides == 1:
            earned += [3 * member[0] - other for other in others]
        assert member.fitness.values[0] == pytest.approx(min(earned))


def test_worst_finds_a_saddle_point():
    def saddle(x, y):
        return (x[0] - 0.3) ** 2 - (y[0] - 0.6) ** 2

    toolboxes = [shares(kind=creator.Fitter), shares()]
    run = evolve(toolboxes, 16, 20, 1, play=saddle, aggregate="worst", **QUICK)
    assert np.ravel(run.team) == pytest.approx([0.3, 0.6], abs=0.02)


def test_progress_goes_by_the_worst_match_where_fitness_does():
    """Hedging at 0.5 lowers the mean against these tests, and raises the worst case."""

    def tested(design, test):
        return 1 - design[0] if test[0] < 0.8 else design[0]

    starts = {"start_from": [[0.1]] * 12, "enemy_start_from": [[0.1], [0.9]] * 6}
    run = evolve([shares(), shares()], 12, 30, 1, play=tested, aggregate="worst", elitism=0.5, **starts, **QUICK)
    against_random = run.findings()["evidence"]["progress"]["random"]
    assert against_random["start"] == pytest.approx(0.1)
    assert against_random["change"] == "improved"


def test_a_list_of_two_is_the_run_of_the_enemy_aliases():
    one = shares()
    one.register("enemy_individual", shares(2).individual)
    runs = [evolve(given, 8, 4, 1, play=cournot, **QUICK) for given in (one, [shares(), shares(2)])]
    assert runs[0].populations == runs[1].populations


def test_a_toolbox_in_a_list_keeps_its_operators_to_itself():
    free = shares()
    free.unregister("repair")
    run = evolve([shares(), shares(), free], 10, 30, 1, play=lambda *all: [p[0] for p in all], **QUICK)
    assert run.team[0] == run.team[1] == [1.0] and run.team[2][0] > 1.1


@pytest.mark.slow
@pytest.mark.parametrize("keywords", [{"players": 3}, {"seats": (0, 1, 2)}])
def test_firms_find_the_equilibrium_and_the_gains_are_near_the_true_ones(keywords):
    toolbox = shares() if "players" in keywords else [shares()] * 3
    run = evolve(toolbox, 30, 25, 1, play=cournot, report=False, **keywords)
    made = np.ravel(run.team)
    assert made == pytest.approx([1 / 4] * 3, abs=0.05)
    assert run.findings()["earns"] == pytest.approx(made[0] * (1 - made.sum()))

    start = evolve(toolbox, 4, 0, 3, play=cournot, effort=2, report=False, **keywords)
    made = np.ravel(start.team)
    best_replies = np.maximum(0, 1 - made.sum() + made) ** 2 / 4
    true = (best_replies - made * (1 - made.sum())).sum()
    assert true > 0.01
    assert 0.98 * true <= start.findings()["nash_conv"] <= true + 1e-12


@numba.njit
def compiled(a, b, c):
    price = 1 - (a[0] + b[0] + c[0])
    return a[0] * price, b[0] * price, c[0] * price


@pytest.mark.parametrize("form", [tuple, list, np.array, pytest.param(None, marks=pytest.mark.slow)])
def test_batched_and_compiled_play_give_the_same_run(form):
    def in_batches(*firms):
        price = 1 - sum(firm[:, 0] for firm in firms)
        return form([firm[:, 0] * price for firm in firms])

    fast = batched(in_batches) if form else compiled
    runs = [evolve(shares(), 8, 4, 1, play=play, players=3, **QUICK) for play in (cournot, fast)]
    assert runs[0].population == runs[1].population
    assert runs[1].game.script.is_fast


def lucky(*firms):
    return [earned + random.gauss(0, 0.01) for earned in cournot(*firms)]


@pytest.mark.parametrize(
    ("make", "keywords"),
    [
        (shares, {"play": lucky, "players": 4, "algorithm": "hall-of-fame", "luck": 2}),
        (species, {"play": cournot, "algorithm": "hall-of-fame", "aggregate": "worst"}),
        (species, {"play": error, "cooperative": True}),
        (species, {"play": error, "cooperative": True, "aggregate": "mean"}),
    ],
)
def test_a_run_resumes_to_the_same_bytes_and_loads(make, keywords):
    first = evolve(make(), 6, 1, 2, **keywords, **QUICK)
    run = evolve(make(), 6, 6, 1, "whole", start_from=first, **keywords, **QUICK)
    evolve(make(), 6, 3, 1, "parts", start_from=first, **keywords, **QUICK)
    resume("parts", 6, make(), play=keywords["play"], report=False)
    assert tables("parts") == tables("whole") != {}
    assert load("parts").team == load("parts", make(), play=keywords["play"]).team == run.team
    assert load("whole").verdict() == run.verdict()
    assert sum(key.endswith("strategy") for key in run.saved()) == run.sides


@pytest.mark.parametrize(
    "breeding",
    ["generational", "steady-state", "mu-plus-lambda", "crowding", "pso", "cma-es", "mirrored-es"],
)
def test_every_breeding_lets_species_cooperate(breeding):
    run = evolve(species(), 12, 20, 1, play=error, cooperative=True, breeding=breeding, **QUICK)
    assert list(map(len, run.team)) == [1, 2, 3]
    found = run.findings()
    assert found["team_score"] == pytest.approx(error(*run.team))
    assert found["team_score"] < run.row(0)["team_score"] / 2
    assert found["team_score"] == min(run.logbook.select("best"))
    assert found["progress"] == "improved"
    assert [run.result(side).mixture.genomes[0] for side in range(3)] == run.team


def test_each_species_meets_the_best_of_the_others():
    run = evolve(species(), 8, 3, 1, play=error, cooperative=True, **QUICK)
    assert run.row(-1)["played"] == 4 * 3 * 8
    a, b, _ = (champion.strategy for champion in run.champions[-3:])
    c_before = run.champions[-4].strategy
    assert all(each.fitness.values == (error(a, each, c_before),) for each in run.populations[1])
    assert all(each.fitness.values == (error(a, b, each),) for each in run.populations[2])


def test_a_lucky_score_is_not_taken_for_the_teams():
    def noisy(a, b, c):
        return error(a, b, c) + random.gauss(0, 0.05)

    run = evolve(species(), 10, 10, 1, play=noisy, cooperative=True, **QUICK)
    assert run.findings()["team_score"] == pytest.approx(error(*run.team), abs=0.01)


@pytest.mark.slow
def test_workers_give_the_same_run():
    runs = [evolve(shares(), 12, 3, 1, play=lucky, players=3, workers=workers, **QUICK) for workers in (None, 2)]
    assert runs[0].population == runs[1].population


@pytest.mark.slow
@pytest.mark.parametrize("keywords", [{"play": cournot}, {"play": error, "cooperative": True}])
def test_the_report_shows_the_findings(keywords):
    run = evolve(species(), 8, 4, 1, "run", **keywords)
    found = run.findings()
    figure = found["team_score"] if "cooperative" in keywords else found["nash_conv"]
    assert f"{figure:.4g}" in Path("run/report.html").read_text()


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"play": lambda a, b: (1, 2)}, "must take 3 players, and it takes 2"),
        ({"play": lambda a, b, c: (1, 2, 3), "players": None}, "it takes 3.*players=3"),
        ({"play": lambda *_: (1, 2)}, "must return 3 payoffs.*is 2 payoffs"),
        ({"play": lambda *_: 1}, "must return 3 payoffs.*is 1 payoff"),
        ({"play": batched(lambda a, b, c: (a[:, 0], b[:, 0]))}, "3 payoffs.*is 2 payoffs"),
        ({"cooperative": True}, "one finite number.*is 3 payoffs"),
        ({"players": 1}, "players must be"),
        ({"seats": (0, 0, 1)}, "2 populations"),
        ({"aggregate": "median"}, "aggregate must be"),
        ({"evaluation": "best-partners"}, "cooperative=True"),
        *(({"evaluation": name}, "needs two players") for name in FOR_TWO),
    ],
)
def test_mistakes_are_named(keywords, message):
    with pytest.raises(InputError, match=message):
        evolve(shares(), 6, 1, 1, **{"play": cournot, "players": 3} | keywords)


def test_a_game_with_rules_of_its_own_keeps_its_seats():
    with pytest.raises(InputError, match="for 2 players"):
        evo_blotto.evolve(blotto.toolbox(), players=3)


class Market(Game):
    name = "market"

    def __init__(self):
        super().__init__(Settings())
        self.seats = (0, 0, 0)

    def random_genome(self, side):
        return [random.random()]

    def repair(self, individual):
        pass

    def outcomes(self, groups, lineups, seed):
        made = np.column_stack([group[rows, 0] for group, rows in zip(groups, lineups)])
        return made * (1 - made.sum(axis=1, keepdims=True))


def test_a_game_class_can_have_three_seats():
    evo_blotto.check_game(Market())
    run = evolve(Market(), 20, 5, 1, "run", report=False)
    (made,) = run.champion
    assert load("run").findings()["earns"] == pytest.approx(made * (1 - 3 * made))
    assert load("run").findings()["nash_conv"] == pytest.approx(3 * run.findings()["deviation_gain"])


@pytest.mark.slow
@pytest.mark.parametrize("workers", [None, 2])
def test_an_experiment_compares_teams(workers):
    @experiment()
    def main(lab):
        """Species"""
        results = lab.run({"parts": species}, play=error, cooperative=True, size=6, generations=3, report=False)
        (scores,) = lab.compare(results, [Measure("Error", lambda run: run.findings()["team_score"], -1)], "teams")
        assert scores["parts"] == pytest.approx([error(*run.team) for run in results["parts"]])

    assert main(seeds=2, out="results", workers=workers)
