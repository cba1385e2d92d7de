"""Near-equilibria of large, dense matrix games, by an interior-point method.

HiGHS is built for sparse programs, and takes seconds a solve once a dense game passes 700 strategies.
Dense LU takes a fraction of that, and a central solution needs fewer rounds of replies than a vertex.
"""

import time

import numpy as np
from scipy.linalg import lu_factor, lu_solve

from evo_blotto.numerics.arrays import Array

MOST_STEPS = 60


def near_equilibrium(
    payoffs: Array, near: list[Array], slack: float, goal: float, deadline: float
) -> list[Array]:
    """Mixtures that no strategy in the matrix beats by more than `goal`, or the best by the deadline.

    `near` holds a starting mixture a side (one for a fair game), off by about `slack`.
    """
    if len(near) == 2:
        # Two sides are one fair game in which each strategy earns against the other side's mixture.
        rows, columns = payoffs.shape
        payoffs = np.block(
            [[np.zeros((rows, rows)), payoffs], [-payoffs.T, np.zeros((columns, columns))]]
        )
    sides = np.repeat(np.eye(len(near)), [len(part) for part in near], axis=0)
    x = np.concatenate(near)
    values = (x * (payoffs @ x)) @ sides
    # Move off the boundary: each probability times its shortfall from the value starts out the same.
    lead = x + payoffs @ x - sides @ values
    root = np.sqrt(lead**2 + 0.04 * slack / len(x))
    x = (root + lead) / 2
    short = (root - lead) / 2
    x /= sides @ (x @ sides)
    # Single precision is twice as fast, and enough until the last digits.
    negated = np.asfortranarray(-payoffs, np.float32 if goal > 1e-5 else np.float64)
    for _ in range(MOST_STEPS):
        x, short, values = _step(payoffs, negated, sides, x, short, values)
        earned = payoffs @ x
        if sum(earned[side > 0].max() for side in sides.T) < goal or time.monotonic() > deadline:
            break
    return [x[side > 0] for side in sides.T]


def _step(
    payoffs: Array, negated: Array, sides: Array, x: Array, short: Array, values: Array
) -> tuple[Array, Array, Array]:
    """One Newton step toward short = value - payoffs @ x and x * short = 0, with both kept positive."""
    ratio = short / x
    residual = sides @ values - payoffs @ x - short
    system = negated.copy(order="F")
    np.fill_diagonal(system, ratio)
    factors = lu_factor(system, overwrite_a=True, check_finite=False)

    def solve(target: Array) -> Array:
        rough = lu_solve(factors, target.astype(negated.dtype), check_finite=False).astype(float)
        error = target - ratio * rough + payoffs @ rough
        return rough + lu_solve(factors, error.astype(negated.dtype), check_finite=False)

    per_value = np.stack([solve(side) for side in sides.T], axis=1)

    def direction(wanted: Array) -> tuple[float, Array, Array, Array]:
        """The step that changes x * short by `wanted`, and how much of it can be taken."""
        move = solve(wanted / x - residual)
        d_values = np.linalg.solve(sides.T @ per_value, move @ sides)
        dx = move - per_value @ d_values
        d_short = (wanted - short * dx) / x
        return 0.95 / max(0.95, (-dx / x).max(), (-d_short / short).max()), dx, d_short, d_values

    # Mehrotra's predictor and corrector, then Gondzio's: solves are cheap beside the factorisation.
    length, dx, d_short, _ = direction(-x * short)
    mean = x @ short / len(x)
    aim = mean * max(0.05, ((x + length * dx) @ (short + length * d_short) / len(x) / mean) ** 3)
    wanted = aim - x * short - length * dx * d_short
    best = direction(wanted)
    for _ in range(3):
        further = min(1, 1.5 * best[0] + 0.1)
        products = (x + further * best[1]) * (short + further * best[2])
        wanted = wanted + np.maximum(np.clip(products, aim / 10, aim * 10) - products, -10 * aim)
        if (tried := direction(wanted))[0] < 1.02 * best[0]:
            break
        best = tried
    length, dx, d_short, d_values = best
    return x + length * dx, short + length * d_short, values + length * d_values
