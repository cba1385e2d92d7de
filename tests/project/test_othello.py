import csv
import importlib
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import othello_oracle as oracle
from places import ROOT

pytestmark = pytest.mark.slow


@pytest.fixture
def modules(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "experiments")
    return [importlib.import_module(f"othello{name}") for name in ("_board", "_network", "_judge", "")]


def digits(black, white):
    return [1 + (int(black) >> square & 1) - (int(white) >> square & 1) for square in range(64)]


def test_the_known_numbers_of_move_sequences(modules):
    board, *_ = modules
    boards = [(board.FIRST_BLACK, board.FIRST_WHITE)]
    for expected in (4, 12, 56, 244, 1396, 8200, 55092):
        following = []
        for own, other in boards:
            moves = board.legal_moves(own, other)
            for square in (square for square in range(64) if moves >> square & 1):
                mine, theirs = board.after_move(own, other, np.uint64(square))
                following.append((np.uint64(theirs), np.uint64(mine)))
        boards = following
        assert len(boards) == expected


def test_the_network_has_every_straight_run_and_block_and_no_favourite_corner(modules):
    _, network, *_ = modules
    tables = network.as_tables(np.random.default_rng(1).normal(size=network.WEIGHTS))
    placed = {frozenset(copy) for copies, _ in tables for copy in copies}
    assert Counter(map(len, placed)) == {4: 130 + 49, 8: 4 + 8}
    board = np.random.default_rng(2).integers(3, size=(8, 8))
    assert len({oracle.value(tables, each.ravel()) for each in (board, board.T, board[::-1])}) == 1


def test_the_choices_that_a_weight_takes_part_in_are_counted_as_by_hand(modules, monkeypatch):
    _, network, *_ = modules
    spreads = importlib.import_module("othello_spreads")
    weights = np.random.default_rng(1).normal(size=network.WEIGHTS)
    boards = spreads.close_calls(network.tables_of(weights))[:40]
    monkeypatch.setattr(spreads, "close_calls", lambda _: boards)
    tables = network.as_tables(weights)
    expected = np.zeros(network.WEIGHTS)
    for best, second in zip(boards[::2], boards[1::2]):
        assert oracle.value(tables, digits(*best)) >= oracle.value(tables, digits(*second))
        for copies, numbers in network.TUPLES:
            for squares in copies:
                codes = [int("".join(str(digits(*board)[each]) for each in squares), 3) for board in (best, second)]
                expected[numbers[codes]] += numbers[codes[0]] != numbers[codes[1]]
    assert spreads.choices_a_game(weights) * spreads.GAMES == pytest.approx(expected)


def test_fast_games_end_as_the_oracles_do_with_the_written_players(modules):
    _, network, judge, _ = modules
    generator = np.random.default_rng(1)
    for black, white in judge.random_openings(12):
        genomes = generator.normal(size=(2, network.WEIGHTS))
        written = []
        for genome in genomes:
            judge.write_player(network.as_tables(genome), "player.txt")
            written.append(judge.read_player("player.txt"))
        lead = network.disc_lead(*map(network.tables_of, genomes), black, white)
        assert lead == oracle.disc_lead(*written, digits(black, white))


def test_the_judge_plays_as_the_oracle_does_by_inversion_and_by_negation(modules):
    *_, judge, _ = modules
    generator = np.random.default_rng(1)
    first, second = (
        [([[square, (square + 9) % 64]], generator.normal(size=9).tolist()) for square in range(64)] for _ in range(2)
    )
    # With its colours swapped and its signs turned, a network negates as the original inverts.
    negating = [(copies, [-weight for weight in weights[::-1]]) for copies, weights in second]
    for black, white in judge.random_openings(5):
        Path("opening.txt").write_text(" ".join(map(str, digits(black, white))))
        assert judge.read_openings("opening.txt").tolist() == [[black, white]]
        expected = oracle.disc_lead(first, second, digits(black, white))
        for opponent in (judge.network(second), judge.network(negating, inverts=False)):
            assert judge.blacks_lead(judge.network(first), opponent, black, white) == expected


def test_the_script_learns_and_writes_its_player_and_curve(modules, monkeypatch):
    *_, judge, script = modules
    evolve = script.evolve
    othello = script.Othello
    monkeypatch.setattr(script, "evolve", lambda *given, **more: evolve(*given, **{"generations": 40} | more))
    monkeypatch.setattr(script, "Othello", lambda near, **_: othello(near, openings=2))
    monkeypatch.setattr(script, "SCOUTING", {"size": 10, "generations": 1})
    monkeypatch.setattr(script, "CURVE_POINTS", 2)
    monkeypatch.setattr(script, "LEARNING_RATE", 0.3)
    monkeypatch.setattr(sys, "argv", ["othello.py", "--size", "400", "--out", "here"])
    Path("here").mkdir()
    Path("here/player.txt").write_text("mine")
    script.main()
    first, last = csv.DictReader(Path("here/curve.csv").read_text().splitlines())
    assert int(last["games"]) == (2 * 5 + 41 * 200) * 8
    assert float(first["the final player"]) < 0.4
    assert len(judge.read_player("here/player.txt")) == 48
    assert Path("here/player-earlier-1.txt").read_text() == "mine"
