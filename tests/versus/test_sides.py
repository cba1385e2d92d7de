"""One reader serves `play`, `tournament` and --start-from, and one method plays every match."""

from pathlib import Path

import numpy as np
import pytest

import evo_blotto
from evo_blotto import InputError, check_game, evolve, load, tournament
from evo_blotto.core.game import Game
from evo_blotto.games import blotto, dilemma, party, pong, tanks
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


def test_a_game_without_any_way_to_play_is_refused():
    class Unplayable(Larger):
        outcomes = Game.outcomes

    with pytest.raises(InputError, match="outcomes"):
        check_game(Unplayable(Settings()))
