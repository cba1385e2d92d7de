"""Judge an Othello player against others. All are n-tuple networks in the Othello League's format.

    python experiments/othello_judge.py PLAYER --inversion FILE... --negation FILE... --openings FILE

It values every board from scratch, just as the format says, and so shares only the rules with the
fast player that is trained. A win counts 1 and a draw ½, and each opening is played with both colours.
"""

import argparse
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numba import njit, uint64
from othello_board import ONE, after_move, count, legal_moves, lowest_square, random_opening, without_lowest

#: The standard heuristic's weights for a quarter of the board.
QUARTER = [[1, -0.25, 0.1, 0.05], [-0.25, -0.25, 0.01, 0.01], [0.1, 0.01, 0.05, 0.02], [0.05, 0.01, 0.02, 0.01]]


class Network(NamedTuple):
    #: A row for each copy of a tuple: its squares, its length, and where its weights start.
    squares: np.ndarray
    lengths: np.ndarray
    starts: np.ndarray
    weights: np.ndarray
    #: As White it swaps the colours and plays as Black. Otherwise it seeks the lowest value.
    inverts: bool


def network(tables, inverts=True):
    """`tables` has a pair for each: the squares of its copies, and its weights."""
    rows = []
    starts = []
    weights = []
    for copies, table in tables:
        rows += copies
        starts += [len(weights)] * len(copies)
        weights += table
    lengths = [len(row) for row in rows]
    squares = [row + [0] * (max(lengths) - len(row)) for row in rows]
    return Network(np.array(squares), np.array(lengths), np.array(starts), np.array(weights, float), inverts)


def heuristic():
    """In hundredths, so that equal boards have exactly equal values."""
    weights = np.pad(np.rint(100 * np.array(QUARTER)), (0, 4), "symmetric").ravel()
    return network([([[square]], [-weight, 0, weight]) for square, weight in enumerate(weights)])


def write_player(tables, path):
    lines = [f"{{ {len(tables)}"]
    for copies, weights in tables:
        lines.append(f"  {{ {len(copies[0])} {len(copies)}")
        lines += ["    { " + " ".join(map(str, numbers)) + " }" for numbers in [*copies, weights]]
        lines.append("  }")
    Path(path).write_text("\n".join([*lines, "}\n"]))


def read_player(path):
    words = iter(Path(path).read_text().replace("{", " ").replace("}", " ").split())
    tables = []
    for _ in range(int(next(words))):
        length = int(next(words))
        copies = [[int(next(words)) for _ in range(length)] for _ in range(int(next(words)))]
        tables.append((copies, [float(next(words)) for _ in range(3**length)]))
    return tables


def read_openings(path):
    """Black's and White's discs, from boards of 64 digits: White is 0, empty 1 and Black 2."""
    digits = np.array(list("".join(Path(path).read_text().split())), int).reshape(-1, 64)
    bits = ONE << np.arange(64, dtype=np.uint64)
    return np.column_stack([(bits * (digits == colour)).sum(axis=1) for colour in (2, 0)])


@njit
def random_openings(number):
    """Always the same ones, each of six moves."""
    np.random.seed(0)
    openings = np.empty((number, 2), np.uint64)
    for opening in openings:
        opening[0], opening[1] = random_opening(6)
    return openings


@njit
def value(player, black, white):
    total = 0.0
    for copy in range(len(player.starts)):
        code = 0
        for place in range(player.lengths[copy]):
            disc = ONE << uint64(player.squares[copy, place])
            code = 3 * code + 1 + (black & disc != 0) - (white & disc != 0)
        total += player.weights[player.starts[copy] + code]
    return total


@njit
def chosen_move(player, own, other, is_black):
    """The best, and at random among equals."""
    moves = legal_moves(own, other)
    best_value = -np.inf
    best_square = lowest_square(moves)
    equals = 0
    while moves:
        square = lowest_square(moves)
        mine, theirs = after_move(own, other, square)
        worth = value(player, mine, theirs) if is_black or player.inverts else -value(player, theirs, mine)
        if worth > best_value:
            best_value = worth
            equals = 0
        if worth == best_value:
            equals += 1
            if np.random.randint(equals) == 0:
                best_square = square
        moves = without_lowest(moves)
    return best_square


@njit
def blacks_lead(black, white, own, other):
    is_black = True
    while legal_moves(own, other) or legal_moves(other, own):
        if legal_moves(own, other):
            square = chosen_move(black if is_black else white, own, other, is_black)
            own, other = after_move(own, other, square)
        own, other = other, own
        is_black = not is_black
    lead = count(own) - count(other)
    return lead if is_black else -lead


@njit
def scores(player, opponent, openings):
    """For each opening, the player's mean score with both colours."""
    np.random.seed(0)
    means = np.empty(len(openings))
    for number, opening in enumerate(openings):
        as_black = np.sign(blacks_lead(player, opponent, opening[0], opening[1]))
        as_white = -np.sign(blacks_lead(opponent, player, opening[0], opening[1]))
        means[number] = 0.5 + (as_black + as_white) / 4
    return means


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("player", type=Path, help="it plays White by inversion")
    for way in ("inversion", "negation"):
        about = f"opponents that play White by {way}"
        parser.add_argument(f"--{way}", type=Path, nargs="+", default=[], metavar="FILE", help=about)
    parser.add_argument("--openings", type=Path, help="boards with Black to move (default: 1,000 random ones)")
    options = parser.parse_args()

    try:
        player = network(read_player(options.player))
        opponents = [("the standard heuristic", heuristic())]
        opponents += [(path.stem, network(read_player(path))) for path in options.inversion]
        opponents += [(path.stem, network(read_player(path), inverts=False)) for path in options.negation]
        openings = read_openings(options.openings) if options.openings else random_openings(1000)
    except (OSError, ValueError, StopIteration) as error:
        parser.error(f"a file can't be read: {str(error) or 'it ends too soon'}")
    for name, opponent in opponents:
        means = scores(player, opponent, openings)
        margin = 1.96 * means.std() / np.sqrt(len(means))
        print(f"{means.mean():.3f} ± {margin:.3f} against {name}")


if __name__ == "__main__":
    main()
