"""This module finds the maximum-entropy equilibrium of a symmetric zero-sum game."""

import numpy as np
from scipy.linalg import null_space

from evo_blotto.numerics.arrays import Array

#: Both searches keep clear of the edges by a barrier, whose weight fades to this. The answer is off
#: by about its root at most, and smaller shares of the largest payoff may be taken for 0.
LAST_BARRIER = 1e-14
#: A direction is level if it changes no payoff by more than this share of the largest.
LEVEL = 1e-9
MOST_STEPS = 100


def max_entropy_equilibrium(payoffs: Array) -> Array:
    """Return the Nash mixture of greatest entropy, where `payoffs` is antisymmetric.

    There is exactly one (Balduzzi, Tuyls, Perolat and Graepel 2018, "Re-evaluating evaluation").
    The game's value is 0, so a mixture is an equilibrium if no row earns more than 0 against it.
    """
    payoffs = payoffs / (np.abs(payoffs).max() or 1)
    mixture, losses = _central_equilibrium(payoffs)

    # All equilibria lie in one plane: they play no other rows than this one does, and each of those
    # rows breaks even against them all.
    played = mixture > losses
    equations = np.vstack([payoffs[played][:, played], np.ones(played.sum())])
    directions = null_space(equations, rcond=LEVEL)
    if directions.size:
        gains = payoffs[~played][:, played]
        mixture[played] = _maximise_entropy(mixture[played], losses[~played], gains, directions)
    mixture[~played] = 0
    return mixture / mixture.sum()


def _central_equilibrium(payoffs: Array) -> tuple[Array, Array]:
    """Return an equilibrium in which every row is played or loses, and what each loses to it.

    The simplex method would give a corner, which hides how far the equilibria reach. This follows
    the central path, on which each row's probability times its loss is the same small number
    (Wright 1997, "Primal-Dual Interior-Point Methods"). A loss is counted from `ceiling`, which
    lies above what any row earns, and falls to 0 on the way.
    """
    count = len(payoffs)
    mixture = np.full(count, 1 / count)
    ceiling = 2.0
    losses = ceiling - payoffs @ mixture
    ones = np.ones((count, 1))
    for _ in range(MOST_STEPS):
        barrier = mixture @ losses / count
        if barrier < LAST_BARRIER:
            return mixture, losses
        # Newton's step toward the point on the path with a fifth of this barrier.
        wanted_losses = barrier / 5 / mixture
        equations = np.block([[np.diag(losses / mixture) - payoffs, ones], [ones.T, 0]])
        shortfall = wanted_losses - (ceiling - payoffs @ mixture)
        solution = np.linalg.solve(equations, np.append(shortfall, 1 - mixture.sum()))
        step = solution[:-1]
        change = wanted_losses - losses - losses / mixture * step

        length = _step_length(np.append(step / mixture, change / losses))
        mixture = mixture + length * step
        losses = losses + length * change
        ceiling += length * solution[-1]
    raise ArithmeticError(f"no equilibrium was found in a game of {count} players")


def _step_length(relative_changes: Array) -> float:
    """Return the part of a step that takes nothing more than nine tenths of its way to 0."""
    return 0.9 / max(0.9, -relative_changes.min())


def _maximise_entropy(mixture: Array, losses: Array, gains: Array, directions: Array) -> Array:
    """Move along `directions` to the greatest entropy at which the other rows still lose.

    `losses` are those rows' now, and `gains` are their payoffs. This is the barrier method (Boyd
    and Vandenberghe 2004, "Convex Optimization", chapter 11).
    """
    for barrier in np.geomspace(0.1, LAST_BARRIER, 14):
        for _ in range(MOST_STEPS):
            step = _newton_step(mixture, losses, gains, directions, barrier)
            change = -gains @ step
            relative_changes = np.append(step / mixture, change / losses)
            length = _step_length(relative_changes)
            mixture = mixture + length * step
            losses = losses + length * change
            if np.abs(relative_changes).max() < 1e-3:
                break
    return mixture


def _newton_step(
    mixture: Array, losses: Array, gains: Array, directions: Array, barrier: float
) -> Array:
    """Return Newton's step on the entropy plus a logarithmic barrier of weight `barrier`.

    Its equations are solved as least squares, which loses half as many digits.
    """
    slope = barrier / mixture - np.log(mixture)
    root_of_curvature = np.sqrt(1 / mixture + barrier / mixture**2)
    rows = np.vstack([np.diag(root_of_curvature), -(barrier**0.5) * gains / losses[:, None]])
    targets = np.append(slope / root_of_curvature, np.full(len(losses), barrier**0.5))
    amounts = np.linalg.lstsq(rows @ directions, targets)[0]
    return directions @ amounts
