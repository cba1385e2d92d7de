"""The rules of Othello, compiled.

A player's discs are a *bitboard*: a 64-bit number in which bit 8 × row + column stands for that
square. `own` is always the player who is to move.
"""

import numpy as np
from numba import njit, uint64
from numba.cpython.unsafe.numbers import leading_zeros, trailing_zeros

# Numba turns a mix of signed and unsigned numbers into floats, so the constants are unsigned.
ONE = np.uint64(1)
FIRST_BLACK = np.uint64(1 << 28 | 1 << 35)
FIRST_WHITE = np.uint64(1 << 27 | 1 << 36)
#: All but the left and the right edge, past which a shift would wrap round to the next row.
INNER_COLUMNS = np.uint64(0x7E7E7E7E7E7E7E7E)


def ray(square, down, right):
    """The squares from this one to the edge in one direction, without itself."""
    row, column = divmod(square, 8)
    squares = 0
    while 0 <= row + down < 8 and 0 <= column + right < 8:
        row += down
        column += right
        squares |= 1 << (8 * row + column)
    return squares


def rays(directions):
    return np.array([[ray(square, *each) for each in directions] for square in range(64)], np.uint64)


#: For each square, its four rays toward higher bits, and its four toward lower ones.
RISING = rays([(0, 1), (1, -1), (1, 0), (1, 1)])
FALLING = rays([(0, -1), (-1, 1), (-1, 0), (-1, -1)])


@njit
def lowest_square(squares):
    return uint64(trailing_zeros(squares))


@njit
def without_lowest(squares):
    return squares & (squares - ONE)


@njit
def count(squares):
    total = 0
    while squares:
        squares = without_lowest(squares)
        total += 1
    return total


@njit
def legal_moves(own, other):
    inner = other & INNER_COLUMNS
    ends = _ends_of_runs(own, other, uint64(8))
    ends |= _ends_of_runs(own, inner, uint64(1))
    ends |= _ends_of_runs(own, inner, uint64(7))
    ends |= _ends_of_runs(own, inner, uint64(9))
    return ends & ~(own | other)


@njit
def _ends_of_runs(own, other, step):
    """The squares just past a run of the other's discs that starts beside one's own."""
    rising = other & (own << step)
    falling = other & (own >> step)
    for _ in range(5):
        rising |= other & (rising << step)
        falling |= other & (falling >> step)
    return (rising << step) | (falling >> step)


@njit(inline="always")
def flips(own, other, square):
    """The discs that a move turns: on each ray, the other's run if one's own disc ends it."""
    turned = uint64(0)
    for direction in range(4):
        squares = RISING[square, direction]
        stops = squares & ~other
        nearest = stops & ~(stops - ONE)
        turned |= squares & (nearest - ONE) if nearest & own else uint64(0)

        squares = FALLING[square, direction]
        stops = squares & ~other
        nearest = stops & (ONE << (uint64(63) - leading_zeros(stops | ONE)))
        turned |= squares & ~(nearest | (nearest - ONE)) if nearest & own else uint64(0)
    return turned


@njit
def after_move(own, other, square):
    """Both players' discs after a move, the mover's first."""
    turned = flips(own, other, square)
    return own | turned | (ONE << square), other & ~turned


@njit
def random_opening(moves):
    """The board after that many random moves. Nobody has to pass within the first eight."""
    own, other = FIRST_BLACK, FIRST_WHITE
    for _ in range(moves):
        choices = legal_moves(own, other)
        for _ in range(np.random.randint(count(choices))):
            choices = without_lowest(choices)
        other, own = after_move(own, other, lowest_square(choices))
    return own, other
