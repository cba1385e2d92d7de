"""An interior-point method finds near-equilibria of large, dense matrix games.

HiGHS is built for sparse programs, and takes seconds a solve once a dense game passes 700
strategies. Dense LU takes a fraction of that, and a central solution needs fewer rounds of replies
than a vertex.

Each strategy has a probability `x`, and falls `short` of its side's value by some amount. At an
equilibrium one of the two is 0. Newton steps shrink their products while both stay positive, with
the predictor and corrector of Mehrotra (1992) and the further correctors of Gondzio (1996).
"""

import time
from typing import NamedTuple

import numpy as np
from scipy.linalg import lu_factor, lu_solve

from evo_blotto.numerics.arrays import Array

MOST_STEPS = 60


class _Direction(NamedTuple):
    """It holds a Newton step's change to each unknown, and the share of it that can be taken."""

    length: float
    x: Array
    short: Array
    values: Array


def near_equilibrium(
    payoffs: Array, near: list[Array], slack: float, goal: float, deadline: float
) -> list[Array]:
    """Return mixtures that no strategy beats by over `goal`, or the best by the deadline.

    `near` holds a starting mixture a side (one for a fair game), off by about `slack`.
    """
    if len(near) == 2:
        # Two sides are one fair game in which each strategy earns against the other side's mixture.
        rows, columns = payoffs.shape
        payoffs = np.block(
            [[np.zeros((rows, rows)), payoffs], [-payoffs.T, np.zeros((columns, columns))]]
        )
    # A row for each strategy, with a 1 in the column of its side.
    sides = np.repeat(np.eye(len(near)), [len(part) for part in near], axis=0)
    x = np.concatenate(near)
    values = (x * (payoffs @ x)) @ sides
    # Move off the boundary: each probability times its shortfall starts out the same.
    lead = x + payoffs @ x - sides @ values
    root = np.sqrt(lead**2 + 0.04 * slack / len(x))
    x = (root + lead) / 2
    short = (root - lead) / 2
    x /= sides @ (x @ sides)
    # Single precision is twice as fast, and enough until the last digits.
    precision = np.float32 if goal > 1e-5 else np.float64
    negated = np.asfortranarray(-payoffs, precision)
    for _ in range(MOST_STEPS):
        x, short, values = _step(payoffs, negated, sides, x, short, values)
        earned = payoffs @ x
        exploitability = sum(earned[side > 0].max() for side in sides.T)
        if exploitability < goal or time.monotonic() > deadline:
            break
    return [x[side > 0] for side in sides.T]


def _step(
    payoffs: Array, negated: Array, sides: Array, x: Array, short: Array, values: Array
) -> tuple[Array, Array, Array]:
    """Take a Newton step toward short = value - payoffs @ x and x * short = 0, both kept over 0."""
    ratio = short / x
    residual = sides @ values - payoffs @ x - short
    system = negated.copy(order="F")
    np.fill_diagonal(system, ratio)
    factors = lu_factor(system, overwrite_a=True, check_finite=False)

    def solve(target: Array) -> Array:
        """Solve twice, the second time for the rounding error of the first."""
        rough = lu_solve(factors, target.astype(negated.dtype), check_finite=False).astype(float)
        error = target - ratio * rough + payoffs @ rough
        return rough + lu_solve(factors, error.astype(negated.dtype), check_finite=False)

    per_value = np.stack([solve(side) for side in sides.T], axis=1)

    def direction(wanted: Array) -> _Direction:
        """Return the step that changes x * short by `wanted`, and how much of it can be taken."""
        move = solve(wanted / x - residual)
        d_values = np.linalg.solve(sides.T @ per_value, move @ sides)
        dx = move - per_value @ d_values
        d_short = (wanted - short * dx) / x
        # Go at most 95% of the way to where the first number would reach 0.
        length = 0.95 / max(0.95, (-dx / x).max(), (-d_short / short).max())
        return _Direction(length, dx, d_short, d_values)

    # The predictor heads straight for 0. The further it gets, the lower the corrector aims.
    predictor = direction(-x * short)
    predicted_x = x + predictor.length * predictor.x
    predicted_short = short + predictor.length * predictor.short
    mean = x @ short / len(x)
    predicted_mean = predicted_x @ predicted_short / len(x)
    aim = mean * max(0.05, (predicted_mean / mean) ** 3)
    wanted = aim - x * short - predictor.length * predictor.x * predictor.short
    best = direction(wanted)

    # More correctors pull stray products toward the aim. Solves are cheap beside the factorisation.
    for _ in range(3):
        further = min(1, 1.5 * best.length + 0.1)
        products = (x + further * best.x) * (short + further * best.short)
        correction = np.clip(products, aim / 10, aim * 10) - products
        wanted = wanted + np.maximum(correction, -10 * aim)
        tried = direction(wanted)
        if tried.length < 1.02 * best.length:
            break
        best = tried
    length = best.length
    return x + length * best.x, short + length * best.short, values + length * best.values
