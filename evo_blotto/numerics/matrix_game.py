"""The equilibrium of a zero-sum game given as a matrix, by HiGHS's simplex method."""

from typing import NamedTuple

import numpy as np

from evo_blotto.numerics.arrays import Array


class Equilibrium(NamedTuple):
    #: The probability of each row, and of each column.
    first: Array
    second: Array
    value: float


def equilibrium(payoffs: Array, near: tuple[Array, Array] | None = None) -> Equilibrium:
    """Rows maximise and columns minimise. `near`, the answer to a similar game, is a warm start.

    The answer has few strategies, and depends on the arguments alone, so a resumed run gets the same.
    """
    import highspy

    rows, columns = payoffs.shape
    # Variables: each row's probability, then the value. Constraints: each column, then the sum of 1.
    matrix = np.block([[payoffs, np.ones((rows, 1))], [-np.ones((1, columns)), 0]])
    variable, constraint = np.nonzero(matrix)
    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("presolve", "off")
    solver.addRows(
        columns + 1, np.r_[np.zeros(columns), 1], np.r_[np.full(columns, np.inf), 1], 0, [], [], []
    )
    cost = np.r_[np.zeros(rows), -1]
    lowest = np.r_[np.zeros(rows), -np.inf]
    starts = np.searchsorted(variable, np.arange(rows + 1))
    values = matrix[variable, constraint]
    solver.addCols(
        rows + 1, cost, lowest, np.full(rows + 1, np.inf), len(values), starts, constraint, values
    )
    if near:
        free = highspy.HighsBasisStatus.kBasic
        held = highspy.HighsBasisStatus.kLower
        basis = highspy.HighsBasis()
        basis.col_status = [free if probability else held for probability in near[0]] + [free]
        basis.row_status = [held if probability else free for probability in near[1]] + [held]
        solver.setBasis(basis)
    solver.run()
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        if near:  # A basis from another game can be too ill-conditioned to start from.
            return equilibrium(payoffs)
        raise ArithmeticError(
            f"HiGHS could not solve a {rows} by {columns} game: {solver.getModelStatus()}"
        )
    answer = solver.getSolution()
    *first, value = answer.col_value
    return Equilibrium(tidy(np.array(first)), tidy(np.array(answer.row_dual[:-1])), value)


def tidy(probabilities: Array, least: float = 1e-12) -> Array:
    """Without the solver's dust, and summing to 1."""
    kept = np.where(probabilities > least, probabilities, 0)
    return kept / kept.sum()
