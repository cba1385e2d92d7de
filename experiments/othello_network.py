"""The Othello player that evolves: an n-tuple network that looks one move ahead.

A *tuple* is a few squares. Their contents, read as a number in base 3, are its *code*, which picks a
weight. The other's disc is 0, an empty square 1, and one's own disc 2. A board is worth the sum of
the weights. The short tuples are all straight runs of four squares and all 2 × 2 blocks, as in
Jaśkowski and Szubert's "Coevolutionary CMA-ES for knowledge-free learning of game position
evaluation" (2016). The long ones are the edges, and the 2 × 4 blocks in the corners.

To play faster, the tuples that overlap along a *strip* of up to eight squares are added up into one
table before the games. A board then takes 55 look-ups.
"""

from itertools import product

import numpy as np
from numba import njit, uint64
from othello_board import after_move, flips, legal_moves, lowest_square, without_lowest
from othello_board import count as count_discs

LENGTH = 4
CODES = 3**LENGTH
BOARD = np.arange(64).reshape(8, 8)
MIRRORS = [BOARD, BOARD[::-1], BOARD[:, ::-1], BOARD[::-1, ::-1]]
SYMMETRIES = MIRRORS + [board.T for board in MIRRORS]


def images(squares, symmetries=SYMMETRIES):
    """The copies of some squares under those symmetries, each set of squares once."""
    found = {}
    for board in symmetries:
        image = board.ravel()[squares].tolist()
        found.setdefault(frozenset(image), image)
    return list(found.values())


def block(rows, columns):
    """Its squares column by column, so that each 2 × 2 block within two rows is four in a row."""
    return BOARD[rows, columns].T.ravel()


#: Each kind of strip: its copies, and the squares from one of its short tuples to the next.
#: The first LONG kinds, the edge and the corner's block, are also tuples as a whole.
STRIPS = [(images(BOARD[0]), 1), (images(block(slice(0, 2), slice(0, 4))), 2)]
LONG = len(STRIPS)
STRIPS += [(images(BOARD[row]), 1) for row in range(1, 4)]
STRIPS += [(images(BOARD.diagonal(offset)), 1) for offset in range(5)]
# The other blocks lie within the four quarters, along the cross between them, and in the centre.
STRIPS += [(images(block(slice(row, row + 2), slice(1, 4)), MIRRORS), 2) for row in (1, 2)]
STRIPS += [(images(block(slice(3, 5), slice(0, 4))), 2), (images(block(slice(3, 5), slice(3, 5))), 2)]


def tuples_along(copies, step):
    """The short tuples of a kind of strip, each as a list of its copies."""
    starts = range(0, len(copies[0]) - LENGTH + 1, step)
    return [[squares[start : start + LENGTH] for squares in copies] for start in starts]


def weights_behind(squares, numbers):
    """The number of the weight for each code of a tuple. Mirror images share one, which `numbers` notes."""
    mirrored = [board.ravel()[squares].tolist() for board in SYMMETRIES]
    weights = []
    for contents in product(range(3), repeat=len(squares)):
        seen = min(sorted(zip(image, contents)) for image in mirrored)
        weights.append(numbers.setdefault(tuple(seen), len(numbers)))
    return weights


SHORT_TUPLES = [copies for strip in STRIPS for copies in tuples_along(*strip)]
LONG_TUPLES = [copies for copies, _ in STRIPS[:LONG]]
_numbers = {}
SHORT_WEIGHTS = np.array([weights_behind(copies[0], _numbers) for copies in SHORT_TUPLES], np.uint16)
LONG_WEIGHTS = np.array([weights_behind(copies[0], _numbers) for copies in LONG_TUPLES], np.uint16)
#: Each tuple's copies, with the number of the weight for each of its codes.
TUPLES = [*zip(SHORT_TUPLES, SHORT_WEIGHTS), *zip(LONG_TUPLES, LONG_WEIGHTS)]
WEIGHTS = len(_numbers)

#: For each kind of strip: its short tuples, and by what factor each makes its table longer.
TUPLE_COUNTS = np.array([len(tuples_along(*strip)) for strip in STRIPS])
GROWTH = np.array([3**step for _, step in STRIPS])
#: All tables lie in one array, each from its start to the next one's.
STARTS = np.cumsum([0] + [3 ** len(copies[0]) for copies, _ in STRIPS])
COPIES = [(start, squares) for start, (copies, _) in zip(STARTS, STRIPS) for squares in copies]
LOOK_UPS = len(COPIES)


def places_and_powers():
    """Each strip's place in the array if it is empty, and what a disc on each square adds to it."""
    # Rows of 64 suit the processor's vector instructions. The spare places stay 0.
    empty = np.zeros(64, np.uint16)
    powers = np.zeros((64, 64), np.uint16)
    for strip, (start, squares) in enumerate(COPIES):
        powers[squares, strip] = 3 ** np.arange(len(squares))[::-1]
        empty[strip] = start + powers[:, strip].sum()
    return empty, powers


EMPTY, POWERS = places_and_powers()
#: Weights are scaled to whole numbers up to this, so that a strip's six add up within 16 bits.
LARGEST = 5400


@njit
def as_whole_numbers(weights):
    """Only the order of the boards' values matters, so scaling changes no move."""
    largest = 1e-9
    for weight in weights:
        largest = max(largest, abs(weight))
    return np.rint(weights * (LARGEST / largest)).astype(np.int16)


@njit
def tables_of(weights):
    """For each strip and each of its codes, the sum of the weights of its tuples."""
    whole = as_whole_numbers(weights)
    tables = np.empty(STARTS[-1], np.int16)
    first = 0
    for strip in range(len(TUPLE_COUNTS)):
        table = tables[STARTS[strip] :]
        last = first + TUPLE_COUNTS[strip] - 1
        for code in range(CODES):
            table[code] = whole[SHORT_WEIGHTS[last, code]]
        length = CODES
        for earlier in range(last - 1, first - 1, -1):
            _put_in_front(table, length, GROWTH[strip], whole, SHORT_WEIGHTS[earlier])
            length *= GROWTH[strip]
        if strip < LONG:
            for code in range(length):
                table[code] += whole[LONG_WEIGHTS[strip, code]]
        first = last + 1
    return tables


@njit
def _put_in_front(table, length, growth, weights, numbers):
    """Lengthen a table by a tuple whose squares are the highest digits of the new codes."""
    for copy in range(1, growth):
        for place in range(uint64(length)):
            table[uint64(copy * length) + place] = table[place]
    run = length * growth // CODES
    for code in range(CODES):
        weight = weights[numbers[code]]
        for place in range(uint64(run)):
            table[uint64(code * run) + place] += weight


@njit(inline="always")
def _add_discs(places, squares, amount):
    while squares:
        square = lowest_square(squares)
        for strip in range(len(places)):
            places[strip] += amount * POWERS[square, strip]
        squares = without_lowest(squares)


@njit(inline="always")
def _make_move(before, after, square, turned):
    """The new disc raises a digit from 1 to 2, and a turned one from 0 to 2."""
    for strip in range(len(before)):
        after[strip] = before[strip] + POWERS[square, strip]
    _add_discs(after, turned, 2)


@njit(inline="always")
def _best_move(tables, own, other, moves, places, trial):
    best_value = -(2**62)
    best_square = uint64(0)
    while moves:
        square = lowest_square(moves)
        _make_move(places, trial, square, flips(own, other, square))
        value = 0
        for strip in range(LOOK_UPS):
            value += tables[trial[strip]]
        if value > best_value:
            best_value = value
            best_square = square
        moves = without_lowest(moves)
    return best_square


@njit
def _places_of(own, other):
    places = EMPTY.copy()
    _add_discs(places, own, 1)
    _add_discs(places, other, -1)
    return places


@njit
def best_of(tables, own, other, moves):
    """The one among these moves that the player likes best."""
    places = _places_of(own, other)
    return _best_move(tables, own, other, moves, places, places.copy())


@njit
def disc_lead(first, second, own, other):
    """Play a board to its end between two players' tables. The first is to move, and has `own`."""
    places = _places_of(own, other)
    trial = places.copy()
    is_firsts_turn = True
    passes = 0
    while passes < 2:
        moves = legal_moves(own, other)
        if moves:
            passes = 0
            if is_firsts_turn:
                square = _best_move(first, own, other, moves, places, trial)
            else:
                square = _best_move(second, own, other, moves, places, trial)
            _make_move(places, trial, square, flips(own, other, square))
            own, other = after_move(own, other, square)
        else:
            passes += 1
            trial[:] = places
        # Each sees the board as Black does. Swapping the colours reflects a code about the empty one.
        for strip in range(len(places)):
            places[strip] = 2 * EMPTY[strip] - trial[strip]
        own, other = other, own
        is_firsts_turn = not is_firsts_turn
    lead = count_discs(own) - count_discs(other)
    return lead if is_firsts_turn else -lead


def as_tables(weights):
    """The network as the League writes one: each tuple's copies, and its weights."""
    whole = as_whole_numbers(weights)
    return [(copies, whole[numbers].tolist()) for copies, numbers in TUPLES]
