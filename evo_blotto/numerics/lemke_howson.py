"""The Lemke–Howson algorithm finds an equilibrium of a general-sum game for two."""

import numpy as np

from evo_blotto.numerics.arrays import Array
from evo_blotto.numerics.matrix_game import TOLERANCE, magnitude, tidy

#: Smaller differences in the tableau are taken for rounding errors.
ROUNDING = 1e-11
#: A path is given up after this many pivots for each strategy. Few games have longer ones.
MOST_PIVOTS = 20


def bimatrix_equilibrium(firsts: Array, seconds: Array) -> tuple[Array, Array]:
    """Return a mixture of rows and one of columns, given both players' payoffs by row and column.

    They come from the symmetric game in which a player picks a role as well as a strategy.
    """
    rows, columns = firsts.shape
    both_roles = np.zeros((rows + columns, rows + columns))
    both_roles[:rows, rows:] = _positive(firsts)
    both_roles[rows:, :rows] = _positive(seconds.T)
    return _best_of_the_paths(both_roles, firsts, seconds, slice(rows), slice(rows, None))


def symmetric_equilibrium(payoffs: Array) -> Array:
    """Return a mixture that is a best reply to itself, given what each row earns from a column."""
    everyone = slice(None)
    return _best_of_the_paths(_positive(payoffs), payoffs, payoffs.T, everyone, everyone)[0]


def _positive(payoffs: Array) -> Array:
    """Shift each column and scale them all to lie from 1 to 2, which changes no best reply."""
    shifted = payoffs - payoffs.min(axis=0)
    return 1 + shifted / (shifted.max() or 1)


def _best_of_the_paths(
    symmetric: Array, firsts: Array, seconds: Array, rows: slice, columns: slice
) -> tuple[Array, Array]:
    """Rounding can lead a path astray, so each end is checked, and the next label tried if so."""
    ends = []
    for label in range(len(symmetric)):
        weights = _path(symmetric, label)
        if min(weights[rows].max(), weights[columns].max()) <= ROUNDING:
            continue
        first = tidy(weights[rows], ROUNDING)
        second = tidy(weights[columns], ROUNDING)
        gain = max(_relative_gain(firsts, first, second), _relative_gain(seconds.T, second, first))
        if gain <= TOLERANCE:
            return first, second
        ends.append((gain, first, second))
    if not ends:
        raise ArithmeticError(f"no equilibrium was found in a game of the shape {firsts.shape}")
    return min(ends, key=lambda end: end[0])[1:]


def _relative_gain(payoffs: Array, mine: Array, theirs: Array) -> float:
    earned = payoffs @ theirs
    return float(earned.max() - mine @ earned) / (magnitude(payoffs, mine, theirs) or 1)


def _path(payoffs: Array, dropped: int) -> Array:
    """Pivot through w + payoffs @ z = 1, from z = 0 until z * w = 0 again, and return z.

    The tableau's columns are the right-hand side, the slacks w, and then z.
    """
    size = len(payoffs)
    tableau = np.hstack([np.ones((size, 1)), np.eye(size), payoffs])
    basis = 1 + np.arange(size)
    entering = 1 + size + dropped
    for _ in range(MOST_PIVOTS * size):
        row = _leaving_row(tableau, entering)
        pivot_row = tableau[row] / tableau[row, entering]
        tableau -= np.outer(tableau[:, entering], pivot_row)
        tableau[row] = pivot_row
        leaving = basis[row]
        basis[row] = entering
        if (leaving - 1) % size == dropped:
            break
        entering = leaving + size if leaving <= size else leaving - size  # Its complement.
    values = np.zeros(1 + 2 * size)
    values[basis] = tableau[:, 0]
    return values[1 + size :]


def _leaving_row(tableau: Array, entering: int) -> int:
    """The lexicographic minimum ratio test keeps a game with tied payoffs from cycling."""
    column = tableau[:, entering]
    rows = np.flatnonzero(column >= min(ROUNDING, column.max()))
    for tiebreaker in range(1 + len(tableau)):
        ratios = tableau[rows, tiebreaker] / column[rows]
        rows = rows[ratios <= ratios.min() + ROUNDING]
        if len(rows) == 1:
            break
    return int(rows[0])
