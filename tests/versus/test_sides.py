"""One reader serves `play`, `tournament` and --start-from, and one method plays every match."""

import json
from pathlib import Path

import numpy as np
import pytest
from deap import creator
from many_games import shares

import evo_blotto
from evo_blotto import InputError, check_game, evolve, load, tournament
from evo_blotto.core.game import Game
from evo_blotto.games import blotto, dilemma, own, party, pong, tanks
from evo_blotto.settings import Settings


@pytest.mark.parametrize(
    ("toolbox", "words"),
    [
        (lambda: blotto.toolbox(), "blotto uniform 8,6,3,3"),
        (lambda: party.toolbox(), "party weakest uniform"),
        (lambda: pong.toolbox(pong.Rules(points=1)), "pong follower predictor --points 1"),
        (lambda: tanks.toolbox(), "tanks scripted flanking"),
        (lambda: dilemma.toolbox(dilemma.Rules(games=9)), "dilemma joss grudger --games 9"),
    ],
)
def test_python_plays_the_same_matches_as_the_command(cli, toolbox, words):
    _, first, second, *_ = words.split()
    tally = cli(f"play {words} --matches 7 --seed 3 --json")
    expected = tally["payoff"] if "payoff" in tally else (tally["first_score"], tally["second_score"])
    assert evo_blotto.play(toolbox(), first, second, matches=7, seed=3) == pytest.approx(expected)


def test_every_reader_takes_a_file_and_a_generation(cli):
    run = evolve(blotto.toolbox(), 10, 3, 1, out="run", effort=0, report=False)
    Path("mine.txt").write_text("6,6,6,2")
    assert evo_blotto.play(blotto.toolbox(), "mine.txt", [5, 5, 5, 5]) == 1
    cli("evolve --start-from run@2 --generations 0 --effort 0 --out next")
    assert load("next").population[0] == run.champions[2].strategy


class Larger(Game):
    """It has true outcomes and nothing else."""

    name = "larger"

    def random_genome(self, side):
        return np.random.randint(10, size=3).tolist()

    def repair(self, individual):
        individual[:] = np.clip(individual, 0, 9).tolist()

    def outcomes(self, groups, lineups, seed):
        lead = groups[0][lineups[0]].sum(axis=1) - groups[1][lineups[1]].sum(axis=1)
        return np.column_stack([lead, -lead])


def test_a_game_for_two_needs_only_its_outcomes():
    game = Larger(Settings())
    check_game(game)
    run = evolve(game, 20, 30, 1, effort=0)
    assert run.logbook[0]["played"] == 190
    assert evo_blotto.play(game, run, [1, 2, 3]) == (21, -21)
    assert tournament(game, [[1, 1, 1], run]).payoffs.tolist() == [[0, -24], [24, 0]]


def lead(first, second):
    return np.sign(sum(first) - sum(second))


def plain(repair=None):
    toolbox = shares(3)
    toolbox.register("play", lead)
    if repair:
        toolbox.register("repair", repair)
    return toolbox


def rescaled(genes):
    return [gene / sum(genes) for gene in genes]


@pytest.mark.parametrize(
    ("game", "legal", "illegal"),
    [
        (blotto.toolbox, [5, 5, 5, 5], [[9, 9, 9, 9], [21, -1, 0, 0], [4.5, 5.5, 5, 5], [10, 10]]),
        (party.toolbox, "uniform", [[0] * 9, [-1] * 9, [1] * 8]),
        (pong.toolbox, "follower", [[0.5] * 3]),
        (tanks.toolbox, "scripted", [[0.5] * 3]),
        (dilemma.toolbox, "defector", [[0, 0, 0, 7], [0, 2, 0, 0]]),
        (
            lambda: own.toolbox(own.Rules([(0, 9)] * 2), lead),
            [0, 9],
            [[0, 10], [0.5, 1], [1], [[1], [2]], ["a", "b"], 7],
        ),
        (lambda: own.toolbox(own.Rules([(0, 9)] * 2), lead, repair=sorted), [1, 2], [[2, 1]]),
        (plain, [0, 1, 0.5], [[0, 1, 1.5], [0, 1, 1 + 1e-9], np.array([-1, 0, 0]), creator.Gainer([2, 0, 0])]),
        (lambda: plain(rescaled), [0.7, 0.2, 0.1], [[7, 2, 1], [0.333] * 3]),
        (lambda: Larger(Settings()), [0, 9, 9], [[0, 9, 10], [1, 2], [1, 2, float("nan")]]),
    ],
)
def test_an_illegal_genome_is_refused_and_not_repaired(game, legal, illegal):
    game = game()
    evo_blotto.play(game, legal, legal)
    for genome in illegal:
        before = repr(genome)
        with pytest.raises(InputError):
            evo_blotto.play(game, legal, genome)
        with pytest.raises(InputError):
            tournament(game, {"good": legal, "bad": genome})
        assert repr(genome) == before


@pytest.mark.parametrize(
    ("kind", "repair", "legal", "illegal"),
    [
        (set, lambda items: items.discard(0), {1, 2}, {0, 1}),
        (list, lambda rows: [sorted(row) for row in rows], [[1, 2], [3]], [[2, 1], [3]]),
        (np.ndarray, lambda genes: genes / genes.sum(), np.float32([0.1, 0.2, 0.35, 0.35]), np.float32([1, 1, 1, 1])),
    ],
)
def test_individuals_of_other_kinds_are_refused_too(kind, repair, legal, illegal):
    creator.create(f"Checked{kind.__name__}", kind, fitness=creator.Earned)
    individual = getattr(creator, f"Checked{kind.__name__}")
    toolbox = plain(repair)
    toolbox.register("individual", lambda: individual(legal))
    toolbox.register("play", lambda first, second: len(first) - len(second))
    assert evo_blotto.play(toolbox, legal, legal) == 0
    with pytest.raises(InputError, match="seat 2 is no legal genome"):
        evo_blotto.play(toolbox, legal, illegal)


def test_a_run_that_was_bred_under_looser_rules_is_refused():
    def capped(genes):
        genes[:] = [min(gene, 0.01) for gene in genes]

    wide, narrow = (own.toolbox(own.Rules([(0, most)]), lead) for most in (999, 9))
    for loose, strict in ((wide, narrow), (plain(), plain(capped))):
        run = evolve(loose, 6, 1, 1, effort=0)
        assert evo_blotto.play(loose, run, run) == 0
        with pytest.raises(InputError, match="seat 1 is no legal genome"):
            evo_blotto.play(strict, run, run)


@pytest.mark.parametrize("algorithm", ["mirrored-es", "cma-es", "pso"])
def test_an_evolution_strategys_centre_is_legal(algorithm):
    toolbox = plain(lambda genes: rescaled([max(gene, 0.01) for gene in genes]) if min(genes) < 0 else rescaled(genes))
    run = evolve(toolbox, 6, 8, 1, effort=0, algorithm=algorithm)
    assert evo_blotto.play(toolbox, run, run) == 0


def test_a_game_without_any_way_to_play_is_refused():
    class Unplayable(Larger):
        outcomes = Game.outcomes

    with pytest.raises(InputError, match="outcomes"):
        check_game(Unplayable(Settings()))


def test_a_users_game_cannot_pass_for_a_built_in_one():
    class Mine(Larger):
        name = "blotto"

    with pytest.raises(InputError, match="another name"):
        evo_blotto.play(Mine(Settings()), [1, 2, 3], [1, 2, 3])


def test_a_path_is_never_a_name_or_a_typed_strategy():
    for name in ("uniform", "20"):
        evolve(blotto.toolbox(), 2, 0, 1, out=name, start_from=[[6, 6, 6, 2]] * 2, effort=0, report=False)
        assert evo_blotto.play(blotto.toolbox(), Path(name), [5, 5, 5, 5], matches=50) == 1


def test_a_run_plays_under_its_own_toolbox_with_a_changed_preset():
    toolbox = dilemma.toolbox(dilemma.Rules(preset="snowdrift", temptation=3.5, games=2), algorithm="ga")
    run = evolve(toolbox, 4, 0, 1)
    assert evo_blotto.play(toolbox, "defector", "cooperator")[0] == 7
    assert len(set(evo_blotto.play(toolbox, run, run))) == 1


def test_a_run_starts_from_the_four_tanks_of_a_team(cli):
    run = evolve(tanks.toolbox(tanks.Rules(ticks=5)), 4, 0, 1, out="run", effort=0, report=False)
    cli("evolve tanks --ticks 5 --size 4 --start-from run@0 --generations 0 --effort 0 --out next")
    assert np.concatenate(load("next").population).tolist() == run.champions[0].strategy


def test_a_run_starts_from_a_machine_on_each_line(cli):
    lines = [json.dumps({"start": 0, "states": [{"move": move, "on_cooperate": 0, "on_defect": 0}]}) for move in "CD"]
    Path("machines.txt").write_text("\n".join(lines))
    cli("evolve dilemma --algorithm ga --states 1 --start-from machines.txt --generations 0 --out next")
    assert [machine[1] for machine in load("next").population[:2]] == [0, 1]
