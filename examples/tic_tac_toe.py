"""Tic-tac-toe that never loses, by coevolution alone: hosts against parasites that seek their weak spots.

A genome has a move for each of the 765 positions up to symmetry. A full search checks the result.
"""

import numba
import numpy as np
from deap import base, creator, tools

from evo_blotto import evolve

LINES = [(0, 1, 2), (3, 4, 5), (6, 7, 8), (0, 3, 6), (1, 4, 7), (2, 5, 8), (0, 4, 8), (2, 4, 6)]
TURNS = [np.rot90(np.arange(9).reshape(3, 3), turns) for turns in range(4)]
SYMMETRIES = [grid.ravel().tolist() for grid in TURNS + [grid.T for grid in TURNS]]


def successors(board):
    """The positions after each legal move, up to symmetry. A board is nine letters."""
    return [] if has_a_line(board) else sorted(set(map(canonical, after_each_move(board))))


def after_each_move(board):
    mark = "X" if board.count(".") % 2 else "O"
    return [board[:square] + mark + board[square + 1 :] for square in range(9) if board[square] == "."]


def canonical(board):
    return min("".join(board[square] for square in order) for order in SYMMETRIES)


def has_a_line(board):
    return any(board[a] == board[b] == board[c] != "." for a, b, c in LINES)


BOARDS = ["." * 9]
for board in BOARDS:
    BOARDS += [following for following in successors(board) if following not in BOARDS]
NEXT = np.zeros((len(BOARDS), 9), int)
CHOICES = np.zeros(len(BOARDS), int)
for position, board in enumerate(BOARDS):
    CHOICES[position] = len(successors(board))
    NEXT[position, : CHOICES[position]] = [BOARDS.index(following) for following in successors(board)]
IS_WON = np.array([has_a_line(board) for board in BOARDS])


@numba.njit
def loses(host, parasite, hosts_turn):
    position = 0
    while CHOICES[position]:
        position = NEXT[position, host[position] if hosts_turn else parasite[position]]
        hosts_turn = not hosts_turn
    return IS_WON[position] and hosts_turn


@numba.njit
def play(host, parasite):
    """One game with each moving first. A draw is as good as a win for the host."""
    return -int(loses(host, parasite, True)) - int(loses(host, parasite, False))


def show(host, parasite):
    """Yield a frame for each move of both games. The report replays them."""
    for players, names in [((host, parasite), ("host", "parasite")), ((parasite, host), ("parasite", "host"))]:
        board = BOARDS[0]
        position = 0
        turn = 0
        while CHOICES[position]:
            position = NEXT[position, players[turn][position]]
            # The genome's position may be turned or mirrored, and the board on show must not be.
            board = next(each for each in after_each_move(board) if canonical(each) == BOARDS[position])
            rows = [" ".join(board[start : start + 3]) for start in (0, 3, 6)]
            event = "wins" if IS_WON[position] else "moves" if CHOICES[position] else "draws"
            yield "\n".join([*rows, f"The {names[turn]} ({'XO'[turn]}) {event}."])
            turn = 1 - turn


def can_lose(host, position, hosts_turn):
    if not CHOICES[position]:
        return IS_WON[position] and hosts_turn
    moves = [host[position]] if hosts_turn else range(CHOICES[position])
    return any(can_lose(host, NEXT[position, move], not hosts_turn) for move in moves)


def random_moves():
    return np.random.randint(np.maximum(1, CHOICES)).tolist()


def redraw(table, genes):
    positions = np.random.randint(len(table), size=genes)
    moves = np.random.randint(np.maximum(1, CHOICES[positions]))
    for position, move in zip(positions.tolist(), moves.tolist()):
        table[position] = move
    return (table,)


creator.create("Payoff", base.Fitness, weights=(1.0,))
creator.create("Table", list, fitness=creator.Payoff)
toolbox = base.Toolbox()
toolbox.register("individual", tools.initIterate, creator.Table, random_moves)
toolbox.register("enemy_individual", tools.initIterate, creator.Table, random_moves)
toolbox.register("mate", tools.cxTwoPoint)
toolbox.register("mutate", redraw, genes=8)
toolbox.register("enemy_mutate", redraw, genes=150)
toolbox.register("select", tools.selTournament, tournsize=3)
toolbox.register("play", play)
toolbox.register("show", show)

if __name__ == "__main__":
    settings = {"algorithm": "fitness-sharing", "past_champions": 200, "mutation_rate": 1, "effort": 0}
    run = evolve(toolbox, 100, 200, 1, "output/runs/tic-tac-toe", name="tic-tac-toe", **settings)
    assert len(BOARDS) == 765
    assert not can_lose(run.champion, 0, True) and not can_lose(run.champion, 0, False)
    print("The champion can't be beaten, whoever moves first.")
