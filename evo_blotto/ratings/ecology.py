"""What becomes of a field of players in which the successful multiply."""

import numpy as np
from scipy.special import softmax

from evo_blotto.numerics.arrays import Array


def ecology(payoffs: Array, generations: int) -> Array:
    """Each player's share of the population, in a row for the equal start and for each generation.

    These are the ecological rounds of Axelrod (1984), "The Evolution of Cooperation", chapter 2:
    a player's next share is in proportion to its share times what it earns against the population.
    Nobody can have fewer than no offspring, so negative payoffs are counted from the lowest.
    """
    payoffs = payoffs - min(0, payoffs.min())
    shares = np.full((generations + 1, len(payoffs)), 1 / len(payoffs))
    # Kept as logarithms, so that a share too small for a float can still come back.
    log_shares = np.zeros(len(payoffs))
    for generation in range(generations):
        earned = payoffs @ shares[generation]
        if shares[generation] @ earned > 0:  # Where nobody earns anything, nothing changes.
            with np.errstate(divide="ignore"):
                log_shares += np.log(earned / earned.max())
        shares[generation + 1] = softmax(log_shares)
    return shares
