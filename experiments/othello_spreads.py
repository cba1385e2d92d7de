"""How widely each weight of the Othello network is searched.

Some weights sway a choice of move a hundred times as often as others. With one spread for all, those
few would make a sample play badly long before the others had changed a single move. So each weight
gets a spread by which it sways about as many choices as any other, and the rarest are left at 0.
Lehman, Chen, Clune and Stanley's "safe mutations" (2018) do the same for deep networks.
"""

import numpy as np
from numba import njit
from othello_board import ONE, after_move, legal_moves, random_opening
from othello_network import TUPLES, WEIGHTS, best_of, tables_of

#: The games of a player against itself in which the choices are counted.
GAMES = 5000
#: A weight that takes part in fewer choices a game could not be learned.
RAREST = 0.004
#: This is added to each weight's choices a game, so that no spread gets huge.
DAMPING = 0.02


@njit
def close_calls(tables):
    """For each choice in those games, the boards after the best move and after the next best."""
    np.random.seed(0)
    boards = []
    for _ in range(GAMES):
        own, other = random_opening(8)
        while legal_moves(own, other) or legal_moves(other, own):
            moves = legal_moves(own, other)
            if moves:
                best = best_of(tables, own, other, moves)
                others = moves & ~(ONE << best)
                if others:
                    boards.append(after_move(own, other, best))
                    boards.append(after_move(own, other, best_of(tables, own, other, others)))
                own, other = after_move(own, other, best)
            own, other = other, own
    return np.array(boards)


def choices_a_game(weights):
    """For each weight, how often it counts for just one of a player's two best moves."""
    boards = close_calls(tables_of(weights))
    digits = np.empty((64, len(boards)), np.int16)
    for square in range(64):
        own, other = (boards >> np.uint64(square) & ONE).astype(np.int16).T
        digits[square] = 1 + own - other

    counts = np.zeros(WEIGHTS)
    for copies, numbers in TUPLES:
        for squares in copies:
            codes = 0
            for square in squares:
                codes = 3 * codes + digits[square]
            pairs = numbers[codes].reshape(-1, 2)
            differing = pairs[pairs[:, 0] != pairs[:, 1]]
            counts += np.bincount(differing.ravel(), minlength=WEIGHTS)
    return counts / GAMES


def spreads_for(weights):
    """The numbers of the weights that are worth searching near this player, and the spread of each."""
    choices = choices_a_game(weights)
    searched = np.flatnonzero(choices > RAREST)
    return searched, 1 / np.sqrt(choices[searched] + DAMPING)
