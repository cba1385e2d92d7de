"""HiGHS's simplex method finds the equilibrium of a zero-sum game that is given as a matrix."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from evo_blotto.numerics.arrays import Array

if TYPE_CHECKING:
    import highspy

#: The solver's error, as a share of the largest payoff.
TOLERANCE = 1e-7


class Equilibrium(NamedTuple):
    #: The probability of each row, and of each column.
    first: Array
    second: Array
    value: float


def equilibrium(payoffs: Array, near: tuple[Array, Array] | None = None) -> Equilibrium:
    """Rows maximise and columns minimise. `near`, the answer to a similar game, is a warm start.

    The game is solved as a linear program: find the mixture of rows whose worst payoff against any
    column is largest. The columns' mixture is the solution of the dual program.

    The answer has few strategies. It depends on the arguments alone, so a resumed run repeats it.
    """
    import highspy

    rows, columns = payoffs.shape
    solver = _linear_program(payoffs)
    if near:
        solver.setBasis(_basis(*near))
    solver.run()
    if solver.getModelStatus() != highspy.HighsModelStatus.kOptimal:
        if near:  # A basis from another game can be too ill-conditioned to start from.
            return equilibrium(payoffs)
        raise ArithmeticError(
            f"HiGHS could not solve a {rows} by {columns} game: {solver.getModelStatus()}"
        )
    answer = solver.getSolution()
    first = np.array(answer.col_value[:-1])
    second = np.array(answer.row_dual[:-1])
    value = answer.col_value[-1]
    return Equilibrium(tidy(first), tidy(second), value)


def equilibrium_at_any_scale(
    payoffs: Array, near: tuple[Array, Array] | None = None
) -> Equilibrium:
    """Return one whose error is small beside the payoffs among the strategies that it plays.

    One huge payoff, such as a forfeit's, would drown the others in the solver's tolerance. So while
    the answer can be exploited, the largest payoffs are clipped, and the game is solved again.
    """
    sizes = np.abs(payoffs)
    bound = sizes.max() or 1.0
    answers = []
    while bound:
        first, second, _ = equilibrium(payoffs.clip(-bound, bound) / bound, near)
        gap = (payoffs @ second).max() - (first @ payoffs).min()
        answers.append((gap, Equilibrium(first, second, float(first @ payoffs @ second))))
        if gap <= 10 * TOLERANCE * magnitude(payoffs, first, second):
            break
        bound = 1000 * sizes[sizes < bound / 10_000].max(initial=0)
    return min(answers, key=lambda answer: answer[0])[1]


def magnitude(payoffs: Array, first: Array, second: Array) -> float:
    """Return the size of the largest payoff that these two mixtures meet with any real chance."""
    return float(np.abs(payoffs[np.ix_(first > 1e-6, second > 1e-6)]).max())


def _linear_program(payoffs: Array) -> "highspy.Highs":
    """Return a solver that holds the game's program."""
    import highspy

    rows, columns = payoffs.shape
    solver = highspy.Highs()
    solver.setOptionValue("output_flag", False)
    solver.setOptionValue("presolve", "off")

    # Constraints: no column concedes less than the value, and the probabilities sum to 1.
    at_least = np.append(np.zeros(columns), 1)
    at_most = np.append(np.full(columns, np.inf), 1)
    solver.addRows(columns + 1, at_least, at_most, 0, [], [], [])

    # Variables: each row's probability, then the value. HiGHS minimises, so the value costs -1.
    cost = np.append(np.zeros(rows), -1)
    lowest = np.append(np.zeros(rows), -np.inf)
    highest = np.full(rows + 1, np.inf)
    matrix = np.block([[payoffs, np.ones((rows, 1))], [-np.ones((1, columns)), 0]])
    variable, constraint = np.nonzero(matrix)
    starts = np.searchsorted(variable, np.arange(rows + 1))
    values = matrix[variable, constraint]
    solver.addCols(rows + 1, cost, lowest, highest, len(values), starts, constraint, values)
    return solver


def _basis(first: Array, second: Array) -> "highspy.HighsBasis":
    """Return the simplex basis in which just the strategies of these two mixtures are played."""
    import highspy

    free = highspy.HighsBasisStatus.kBasic
    held = highspy.HighsBasisStatus.kLower
    basis = highspy.HighsBasis()
    basis.col_status = [free if probability else held for probability in first] + [free]
    basis.row_status = [held if probability else free for probability in second] + [held]
    return basis


def tidy(probabilities: Array, least: float = 1e-12) -> Array:
    """Return the probabilities without the solver's rounding errors, and summing to 1."""
    kept = np.where(probabilities > least, probabilities, 0)
    return kept / kept.sum()
