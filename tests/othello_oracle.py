"""Othello and n-tuple networks in plain Python. A board is 64 digits: White 0, empty 1, Black 2."""

from itertools import product


def after(board, square):
    """The board after Black's move there, or None if that is illegal."""
    if board[square] != 1:
        return None
    changed = list(board)
    for down, right in product((-1, 0, 1), repeat=2):
        row, column = square // 8 + down, square % 8 + right
        run = []
        while 0 <= row < 8 and 0 <= column < 8 and board[8 * row + column] == 0:
            run.append(8 * row + column)
            row, column = row + down, column + right
        if run and 0 <= row < 8 and 0 <= column < 8 and board[8 * row + column] == 2:
            for each in [square, *run]:
                changed[each] = 2
    return changed if changed != board else None


def value(tables, board):
    codes = ((weights, "".join(str(board[square]) for square in copy)) for copies, weights in tables for copy in copies)
    return sum(weights[int(code, 3)] for weights, code in codes)


def disc_lead(first, second, board):
    """The first is Black and moves first. Among equal moves each takes the lowest square."""
    sign = 1
    passes = 0
    while passes < 2:
        boards = [each for square in range(64) if (each := after(board, square))]
        passes = 0 if boards else passes + 1
        tables = first if sign == 1 else second
        board = max(boards, key=lambda each: value(tables, each), default=board)
        board = [2 - digit for digit in board]
        sign = -sign
    return sign * (board.count(2) - board.count(0))
