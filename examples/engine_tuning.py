"""Tune the chess engine Toga II by self-play, from weights that are far off.

It needs `pip install chess`, and the program toga2, which Debian and Ubuntu have as a package.
If you stop it, or an engine dies, run it again and it goes on.
"""

import functools
import random
import shutil

import chess.engine
import click
import numpy as np

import evo_blotto
from evo_blotto.games import own

OPTIONS = ["Material", "Piece Activity", "Piece Square Activity", "King Safety", "Pawn Structure", "Passed Pawns"]
# A gene is a weight's square root, so that small weights take smaller steps, and still move.
START = np.sqrt([40, 300, 10, 300, 300, 10]).tolist()
DEFAULTS = np.sqrt([100] * 6).tolist()
RULES = own.Rules([(1.0, 20.0)] * 6, name="Toga II at depth 2")
WORTH = {chess.PAWN: 1, chess.KNIGHT: 3, chess.BISHOP: 3, chess.ROOK: 5, chess.QUEEN: 9}
SIMULATOR = {"repeatable": False, "timeout": 30, "retries": 3}
SIZE = 21


@functools.cache
def engines():
    """Each process starts its own two, and keeps them from game to game."""
    program = shutil.which("toga2") or "/usr/games/toga2"
    return [chess.engine.SimpleEngine.popen_uci(program) for _ in range(2)]


def weights(genes):
    return dict(zip(OPTIONS, np.square(genes).round().astype(int).tolist()))


def material(board, colour):
    return sum(worth * len(board.pieces(piece, colour)) for piece, worth in WORTH.items())


def game(white, black):
    """After four random moves the engines play on, until one stays seven pawns ahead."""
    for engine, genes in zip(engines(), (white, black)):
        engine.configure({"OwnBook": False, "Hash": 4} | weights(genes))
    board = chess.Board()
    for _ in range(4):
        board.push(random.choice(list(board.legal_moves)))
    leads = [0]
    while not board.is_game_over() and board.ply() < 200:
        board.push(engines()[board.ply() % 2].play(board, chess.engine.Limit(depth=2), game=board).move)
        leads.append(material(board, chess.WHITE) - material(board, chess.BLACK))
        if min(leads[-6:]) >= 7 or max(leads[-6:]) <= -7:
            return np.sign(leads[-1])
    return {"1-0": 1, "0-1": -1}.get(board.result(), 0)


def play(white, black):
    try:
        return game(white, black)
    except chess.engine.EngineError:  # The next try gets new engines.
        for engine in engines():
            engine.close()
        engines.cache_clear()
        raise


def tune(games, seed, out, **keywords):
    toolbox = own.toolbox(RULES, play, evaluation="twins", sigma=0.22, learning_rate=0.06)
    start = {"start_from": [START] * SIZE, "budget": games}
    return evo_blotto.evolve(toolbox, SIZE, games, seed, out, **start, **SIMULATOR, **keywords)


def averaged(champions):
    """The centre wanders with the luck of the games, so its late mean is better than its end."""
    return np.mean([each.strategy for each in champions[-1 - len(champions) // 4 :]], axis=0).tolist()


def against_the_defaults(genes, games, seed):
    judge = functools.partial(evo_blotto.play, own.toolbox(RULES, play), matches=games // 2, **SIMULATOR)
    return (judge(genes, DEFAULTS, seed=2 * seed) - judge(DEFAULTS, genes, seed=2 * seed + 1)) / 2


@click.command()
@click.option("--games", default=2000, type=click.IntRange(40))
@click.option("--seed", default=1)
@click.option("--workers", default=2)
@click.option("--out", default="output/runs/engine-tuning")
def main(games, seed, workers, out):
    run = tune(games, seed, out, workers=workers, measure_budget=0.25, effort=0)
    tuned = averaged(run.champions)
    print(run.verdict(), weights(tuned), sep="\n\n")
    print(f"Against the defaults, which it never met: {against_the_defaults(tuned, games // 10, seed):+.2f}")


if __name__ == "__main__":
    main()
